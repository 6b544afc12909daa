# gdlint: disable=function-name
## Takes a player's orders as lines of standard input, and answers each with all that it has seen.
extends "res://game.gd"

var _settings: Dictionary
var _shown := []
var _menu := []
var _reader := Thread.new()


func begin() -> void:
	_settings = JSON.parse_string(options["settings"])
	var runtime := TarinoiRuntime
	runtime.registry.bind_function_collection("game", self)
	if _settings.get("no_history"):
		runtime.history_store = null
	if _settings.get("slow_store"):
		runtime.data = SlowStore.new(content)
	runtime.line_ready.connect(func(line: Dictionary): _see("said %s" % line.get("card_id")))
	runtime.choices_ready.connect(_see_menu)
	runtime.choice_made.connect(func(line: Dictionary): _see("chose %s" % line.get("card_id")))
	runtime.pin_choice_needed.connect(func(_pins: Array): _see("pins"))
	runtime.dialogue_ended.connect(_see.bind("ended"))
	runtime.dialogue_error.connect(func(_message: String): _see("error"))
	if _settings.has("port"):
		play_log = TarinoiPlayLog.attach(runtime, int(_settings["port"]), _settings["log"])
	elif _settings["log"] != null:
		play_log = TarinoiPlayLog.record(runtime, _settings["log"])
	_reader.start(_read_orders)


func Has() -> bool:
	_see("called Has")
	return false


func Roll() -> String:
	_see("called Roll")
	return "pass"


func Same(variable: VarRef) -> VarRef:
	return variable


func Broken() -> Variant:
	return _settings["no such key"]


func _read_orders() -> void:
	var line := OS.read_string_from_stdin(1 << 16)
	while not line.is_empty():
		_answer.call_deferred(JSON.parse_string(line))
		line = OS.read_string_from_stdin(1 << 16)
	_quit.call_deferred()


func _quit() -> void:
	_reader.wait_to_finish()
	get_tree().quit()


func _answer(order: Array) -> void:
	_do(order)
	for frame in 12 if _settings.get("slow_store") else 1:
		await get_tree().process_frame
	print(JSON.stringify({"shown": _shown, "frames": Engine.get_process_frames()}))


func _do(order: Array) -> void:
	var runtime := TarinoiRuntime
	match order[0]:
		"start":
			runtime.start_dialogue("board", order[1])
		"next":
			runtime.advance()
		"choose":
			runtime.select_choice(_menu.find(order[1]))
		"pin":
			runtime.select_pin(order[1])
		"abort":
			runtime.abort_dialogue()
		"eval":
			runtime.eval_expression(order[1])
		"configure":
			runtime.configure()
		"close":
			play_log.close()
		"pause":
			get_tree().paused = true
		"flood":
			for line in 400:
				runtime.eval_expression('Fn.tarinoi.SetText(Var.v.note, "%s")' % "x".repeat(50_000))
		"at_once":
			for each: Array in order.slice(1):
				_do(each)


func _see_menu(choices: Array) -> void:
	_menu = choices.map(func(choice: Dictionary): return choice["card_id"])
	_see("asked " + " ".join(_menu))


func _see(event: String) -> void:
	_shown.append(event)
	_do(_settings.get("reactions", {}).get(event, ["wait"]))


class SlowStore:
	extends TarinoiDataAccess

	var _store: TarinoiDataAccess

	func _init(store: TarinoiDataAccess) -> void:
		_store = store

	func load_card(board: String, card: String) -> Dictionary:
		await Engine.get_main_loop().process_frame
		return _store.load_card(board, card)

	func locate_card(card: String) -> Dictionary:
		await Engine.get_main_loop().process_frame
		return _store.locate_card(card)
