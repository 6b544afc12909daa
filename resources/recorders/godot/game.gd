## Plays a project with a button for each move. After `--` on the command line, it takes
## --project=FEED_OR_FOLDER, --port=NUMBER and --log=FILE.
extends MarginContainer

const Bindings := preload("bindings.gd")
const Content := preload("content.gd")

var options := {"project": ProjectSettings.globalize_path("res://").path_join("../../sample")}
var content: Content
var play_log: TarinoiPlayLog

var _rows := VBoxContainer.new()


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		var parts := argument.trim_prefix("--").split("=", true, 1)
		options[parts[0]] = parts[-1]
	content = Content.new(options["project"])
	Bindings.bind(TarinoiRuntime.registry, content)
	TarinoiRuntime.data = content
	TarinoiRuntime.history_store = TarinoiHistoryStore.InMemory.new()
	TarinoiRuntime.configure()
	add_child(_rows)
	begin()


func begin() -> void:
	var port := int(options.get("port", TarinoiPlayLog.DEFAULT_PORT))
	play_log = TarinoiPlayLog.attach(TarinoiRuntime, port, options.get("log", ""))
	TarinoiRuntime.line_ready.connect(_show_line)
	TarinoiRuntime.choices_ready.connect(_show_choices)
	TarinoiRuntime.pin_choice_needed.connect(_show_pins)
	TarinoiRuntime.dialogue_ended.connect(_show_starts)
	TarinoiRuntime.dialogue_error.connect(_show_starts)
	_show_starts()


func _show_starts(heading := "Where to?") -> void:
	_clear(heading)
	for start: Dictionary in content.starts:
		_offer(start["label"], TarinoiRuntime.start_dialogue.bind(start["board"], start["card"]))


func _show_line(line: Dictionary) -> void:
	_clear("%s\n%s" % [line.get("entity_label", ""), line.get("line", "")])
	_offer("Next", TarinoiRuntime.advance)


func _show_choices(choices: Array) -> void:
	_clear("You")
	for index in choices.size():
		_offer(str(choices[index]["line"]), TarinoiRuntime.select_choice.bind(index))


func _show_pins(pins: Array) -> void:
	_clear("Which way?")
	for pin: String in pins:
		_offer(pin, TarinoiRuntime.select_pin.bind(pin))


func _clear(heading: String) -> void:
	for row in _rows.get_children():
		row.queue_free()
	var label := Label.new()
	label.text = heading
	label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_rows.add_child(label)


func _offer(text: String, move: Callable) -> void:
	var button := Button.new()
	button.text = text
	button.alignment = HORIZONTAL_ALIGNMENT_LEFT
	button.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	button.pressed.connect(move)
	_rows.add_child(button)
