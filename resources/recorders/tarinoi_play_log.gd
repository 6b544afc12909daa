## Records a Godot 4 game's Tarinoi dialogue as a play log, which Tarinoi Debugger opens at the
## step that went wrong.
##
## Put this file in your project. After TarinoiRuntime.configure(), and before your own code
## connects to the runtime's signals:
## [codeblock]
## var play_log := TarinoiPlayLog.record(TarinoiRuntime)
## [/codeblock]
## If your game answers pin_choice_needed, call play_log.picking_pin(pin) just before
## select_pin(pin). Logs go to user://playlogs.
##
## The game's bindings and history store stay as they are. The recorder listens in the runtime's
## dispatcher, and reads no variable and calls no function of its own accord.
class_name TarinoiPlayLog
extends RefCounted

## Replay computes these itself, so only what they read and write is recorded.
const CORE_FUNCTIONS := [
	"tarinoi.SetFlag",
	"tarinoi.ClearFlag",
	"tarinoi.ToggleFlag",
	"tarinoi.SetCounter",
	"tarinoi.IncrementCounter",
	"tarinoi.SetText",
	"tarinoi.FlagIsSet",
	"tarinoi.NumberEquals",
	"tarinoi.NumberAtLeast",
	"tarinoi.NumberGreaterThan",
	"tarinoi.NumberAtMost",
	"tarinoi.NumberLessThan",
	"tarinoi.StringEquals",
]
## The plugin has no public hook for starts and calls, so these are checked before they are used.
const RUNTIME_MEMBERS := ["_state", "_session_start_card_id", "_session_visited_choices"]
const COMMITTED_ONLY := "tarinoi/behaviour/committed_only"
const IDLE := 0

## The file being written, or "" if it could not be made.
var file_path := ""

var _runtime: Variant
var _file: FileAccess
# The values recorded in this step. Each step records its first read of a variable afresh, so that
# replay can tell a change made between lines from one that a function made behind its back.
var _known := {}
var _in_visit := false
# The runtime makes a new dictionary for each visit, which is the only sign of a start.
var _visit_seen: Variant
# Set while a line is on show. The runtime does not announce advance().
var _owes_next := false
# Whether play has moved since it last waited for the player. An ending that finds it has not is
# an abort.
var _moved := false
var _open_pins := []
var _call_depth := 0
# What the game's function that is now running has set; null outside one.
var _writes: Variant


## Starts a log. [param path] must not exist yet; by default it is named by the time.
static func record(runtime: Node, path := "") -> TarinoiPlayLog:
	var play_log := TarinoiPlayLog.new()
	play_log._runtime = runtime
	var problem := play_log._open(path)
	if not problem.is_empty():
		push_warning("The play log is not being recorded: " + problem)
	return play_log


## Call this just before select_pin(), for which the runtime has no signal.
func picking_pin(pin: String) -> void:
	if _in_visit and pin in _open_pins:
		_open_pins = []
		_write_in_step({"kind": "pin", "pin": pin})


## Stops recording. Each line is flushed as it is written, so a game need not call this.
func close() -> void:
	_file = null


func _open(path: String) -> String:
	var dispatcher: Variant = _runtime.get("_dispatcher")
	if dispatcher == null:
		return "call TarinoiRuntime.configure() first."
	for member: String in RUNTIME_MEMBERS:
		if not member in _runtime:
			return "this version of the Tarinoi plugin has no %s." % member
	if path.is_empty():
		var time := Time.get_datetime_string_from_system(false, true).replace(":", ".")
		path = "user://playlogs/%s %d.playlog" % [time, Time.get_ticks_msec()]
	if FileAccess.file_exists(path):
		return "%s already exists." % path
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	_file = FileAccess.open(path, FileAccess.WRITE)
	if _file == null:
		return "%s: %s." % [path, error_string(FileAccess.get_open_error())]
	file_path = path
	_write(
		{
			"kind": "play_log",
			"version": 1,
			"rules": "plugin",
			"committed_only": ProjectSettings.get_setting(COMMITTED_ONLY, false) == true,
			"project": str(ProjectSettings.get_setting("application/config/name", "")),
			"recorder": "tarinoi_play_log.gd",
		}
	)
	_visit_seen = _runtime._session_visited_choices
	_runtime.line_ready.connect(_on_line)
	_runtime.choices_ready.connect(_on_choices)
	_runtime.choice_made.connect(_on_choice_made)
	_runtime.pin_choice_needed.connect(_on_pins)
	_runtime.dialogue_ended.connect(_on_ended)
	_runtime.dialogue_error.connect(_on_error)
	# The runtime holds the tap and the tap holds this log, so the game need not keep it.
	var tap := DispatcherTap.new(_runtime.registry)
	tap.play_log = self
	tap.set_lists(dispatcher._lists)
	tap.set_context_card(dispatcher._context_card)
	_runtime._dispatcher = tap
	return ""


func _is_in_visit() -> bool:
	if _file == null or not is_instance_valid(_runtime):
		return false
	if not (_runtime._dispatcher is DispatcherTap and _runtime._dispatcher.play_log == self):
		push_warning("The play log has stopped, because configure() or record() was called again.")
		close()
		return false
	if not is_same(_visit_seen, _runtime._session_visited_choices):
		_visit_seen = _runtime._session_visited_choices
		_in_visit = true
		_known.clear()
		_owes_next = false
		var card: String = _runtime._session_start_card_id
		var store: Variant = _runtime.history_store
		var seen: Array = [] if store == null else store.get_visited(card)
		_write_in_step({"kind": "start", "card": card, "seen": seen})
	return _in_visit


# The runtime is idle while it walks between two things shown. At other times it is the game
# that asks.
func _is_walking() -> bool:
	return _is_in_visit() and _runtime._state == IDLE


func _on_line(line: Dictionary) -> void:
	_show({"kind": "said", "card": line.get("card_id"), "text": line.get("line")})
	_owes_next = true


func _on_choices(choices: Array) -> void:
	var options := []
	for choice: Dictionary in choices:
		options.append({"card": choice.get("card_id"), "text": choice.get("line")})
	_show({"kind": "asked", "options": options})


func _on_pins(pins: Array) -> void:
	_show({"kind": "pin_needed", "pins": pins})
	_open_pins = pins.duplicate()


func _on_choice_made(line: Dictionary) -> void:
	if _is_in_visit():
		_write_in_step({"kind": "choose", "card": line.get("card_id")})
		_moved = false


func _on_ended() -> void:
	# After an abort from inside a function, the runtime walks on all the same.
	if _call_depth > 0 or not _is_in_visit():
		return
	_in_visit = false
	_write({"kind": "ended"} if _moved else {"kind": "ended", "aborted": true})


func _on_error(message: String) -> void:
	if _is_walking():
		_in_visit = false
		_write_in_step({"kind": "error", "message": message})


func _on_read(variable: String, value: Variant) -> void:
	var text := JSON.stringify(_to_value(value), "", false, true)
	if _is_walking() and _known.get(variable, "") != text:
		_known[variable] = text
		_write_in_step({"kind": "read", "variable": variable, "value": _to_value(value)})


func _on_write(variable: String, value: Variant) -> void:
	var now: Variant = _to_value(value)
	if not _is_walking():
		_write({"kind": "set", "variable": variable, "value": now, "by_game": true})
		return
	_known[variable] = JSON.stringify(now, "", false, true)
	if _writes != null:
		_writes[variable] = now
	else:
		_write_in_step({"kind": "wrote", "variable": variable, "value": now})


# What a function evaluates for itself is its own affair.
func _is_dialogue_calling() -> bool:
	return _call_depth == 0 and _is_walking()


func _show(shown: Dictionary) -> void:
	if _is_in_visit():
		_write_in_step(shown)
	_known.clear()
	_moved = false
	_open_pins = []


func _note_move() -> void:
	_moved = true
	if _owes_next:
		_owes_next = false
		_write({"kind": "next"})


func _write_in_step(entry: Dictionary) -> void:
	_note_move()
	_write(entry)


func _write(entry: Dictionary) -> void:
	if _file == null:
		return
	_file.store_line(JSON.stringify(entry, "", false, true))
	_file.flush()


func _to_value(value: Variant) -> Variant:
	if value is float and not is_finite(value):
		return null
	if value == null or value is bool or value is int or value is float:
		return value
	return str(value)


func _to_argument(node: Variant, value: Variant) -> Variant:
	if node is Dictionary and node.get("prefix", "") in ["Var", "Ent"]:
		var key := "var" if node["prefix"] == "Var" else "entity"
		return {key: "%s.%s" % [node["collection"], node["name"]]}
	# A card's payload holds no id.
	if value is Dictionary or value is Array or value is Object:
		return {}
	return _to_value(value)


class DispatcherTap:
	extends Dispatcher

	var play_log: Variant

	func set_context_card(card: Dictionary) -> void:
		super(card)
		if play_log._is_walking():
			play_log._note_move()

	func has_call(expr: String) -> bool:
		var bound: bool = super(expr)
		if not bound:
			_note_unbound(_get_call_ast(expr))
		return bound

	func _note_unbound(node: Dictionary) -> void:
		if not node.is_empty() and play_log._is_dialogue_calling():
			var function := "%s.%s" % [node["collection"], node["name"]]
			play_log._write_in_step({"kind": "unbound", "function": function})

	func _resolve_ref(node: Dictionary) -> Variant:
		var resolved: Variant = super(node)
		if not (node.get("prefix", "") == "Var" and resolved is VarRef):
			return resolved
		var tap := VariableTap.new(resolved._impl, resolved.collection, resolved.name)
		tap.play_log = play_log
		return tap

	func _dispatch_fn(node: Dictionary) -> Variant:
		var game: Object = _registry.get_fn_impl(node["collection"])
		if game == null or not game.has_method(node["name"]):
			_note_unbound(node)
			return super(node)
		# The arguments are evaluated here, once, and handed on as literals, so that a call among
		# them is not taken for one that the function makes.
		var evaluated := node.duplicate()
		var literals := []
		var args := []
		for argument: Variant in node["args"]:
			var value: Variant = _eval_node(argument)
			literals.append({"type": "string_literal", "value": value})
			args.append(play_log._to_argument(argument, value))
		evaluated["args"] = literals
		var function := "%s.%s" % [node["collection"], node["name"]]
		var recorded: bool = play_log._is_dialogue_calling() and not function in CORE_FUNCTIONS
		if recorded:
			# A crash inside the function should leave the command that led to it.
			play_log._note_move()
			play_log._writes = {}
		play_log._call_depth += 1
		var result: Variant = super(evaluated)
		play_log._call_depth -= 1
		if recorded:
			var entry := {"kind": "called", "function": function, "args": args}
			entry["result"] = play_log._to_value(result)
			entry["writes"] = play_log._writes
			play_log._writes = null
			play_log._write(entry)
		return result


class VariableTap:
	extends VarRef

	var play_log: Variant

	func get_value() -> Variant:
		var value: Variant = super()
		play_log._on_read("%s.%s" % [collection, name], value)
		return value

	func set_value(value: Variant) -> void:
		super(value)
		play_log._on_write("%s.%s" % [collection, name], value)
