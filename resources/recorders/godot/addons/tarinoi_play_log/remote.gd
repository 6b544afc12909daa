## Carries out the debugger's commands, and keeps its breakpoints and answers.
##
## A name that it receives is only ever looked up among variables and cards.
extends RefCounted

signal told(message: Dictionary)

const Recorder := preload("recorder.gd")

## The fields that each command must have.
const FIELDS := {
	"start": {"card": TYPE_STRING, "board": TYPE_STRING},
	"next": {},
	"choose": {"card": TYPE_STRING},
	"pin": {"pin": TYPE_STRING},
	"abort": {},
	"set": {"variable": TYPE_STRING},
	"look": {"variables": TYPE_ARRAY},
	"mark_seen": {"start": TYPE_STRING, "card": TYPE_STRING, "seen": TYPE_BOOL},
	"answers": {"calls": TYPE_ARRAY},
	"hold_at": {"cards": TYPE_ARRAY},
	"release": {},
}

var has_breakpoints := false

var _runtime: Variant
var _recorder: Recorder
var _breakpoints := {}
var _holds_everywhere := false
# For each function, its answers, with the next one last.
var _answers := {}
var _gate: Gate


func _init(runtime: Node, recorder: Recorder) -> void:
	_runtime = runtime
	_recorder = recorder
	_recorder.cut_short.connect(_end_hold.bind(false))


## Returns why the command was refused, or "".
func carry_out(command: Dictionary) -> String:
	var kind := str(command.get("kind"))
	if not FIELDS.has(kind):
		return "The game does not know this command."
	for field: String in FIELDS[kind]:
		if typeof(command.get(field)) != FIELDS[kind][field]:
			return "The command's %s is missing, or of the wrong type." % field
	if _gate != null and kind in ["next", "choose", "pin"]:
		return "The dialogue is held."
	var handlers := {
		"start": _start,
		"next": _next,
		"choose": _choose,
		"pin": _pin,
		"abort": _abort,
		"set": _set_variable,
		"look": _look,
		"mark_seen": _mark_seen,
		"answers": _queue_answers,
		"hold_at": _hold_at,
		"release": _release,
	}
	return handlers[kind].call(command)


## Whether play waits for the player, has ended, has hung or is held. A hang is recorded first.
func come_to_rest() -> bool:
	_recorder.note_hang()
	return _gate != null or not _recorder.loading


## The debugger has gone.
func forget() -> void:
	_hold_at({"cards": []})
	_answers.clear()
	_end_hold(true)


func hold_if_asked(card: String) -> void:
	if _holds_everywhere or _breakpoints.has(card):
		_gate = Gate.new()
		_recorder.held = true
		told.emit({"kind": "held", "card": card})
		await _gate.opened


func has_answer(function: String) -> bool:
	return not _answers.get(function, []).is_empty()


func take_answer(function: String) -> Variant:
	var answer: Dictionary = _answers[function].pop_back()
	var writes: Dictionary = answer["writes"]
	for variable: String in writes:
		_write(variable, writes[variable])
	return answer["result"]


func _start(command: Dictionary) -> String:
	var seen: Variant = command.get("seen")
	if seen != null and not _are_names(seen):
		return "The seen set is not a list of cards."
	_abort(command)
	if seen != null and _runtime.history_store != null:
		_runtime.history_store.save_visited(command["card"], seen)
	_runtime.start_dialogue(command["board"], command["card"])
	return ""


func _next(_command: Dictionary) -> String:
	if _runtime.get_state() != "NPC_LINE":
		return "No line is on show."
	_runtime.advance()
	return ""


func _choose(command: Dictionary) -> String:
	if _runtime.get_state() != "PC_CHOICE":
		return "No menu is open."
	for index: int in _runtime._choices.size():
		if _runtime._choices[index]["card_id"] == command["card"]:
			_runtime.select_choice(index)
			return ""
	return "The menu has no such option."


func _pin(command: Dictionary) -> String:
	if _runtime.get_state() != "AWAITING_PIN":
		return "No pin is asked for."
	for wire: Variant in _runtime._current_card_data["card"]["connections"]:
		if str(wire).begins_with(command["pin"] + ">>"):
			_recorder.on_pin(command["pin"])
			_runtime.select_pin(command["pin"])
			return ""
	return "The card has no such pin."


func _abort(_command: Dictionary) -> String:
	if _recorder.unfinished or _runtime.get_state() != "IDLE":
		_runtime.abort_dialogue()
	return ""


func _set_variable(command: Dictionary) -> String:
	if not _is_value(command.get("value")):
		return "The value is not true, false, a number, text or null."
	return "" if _write(command["variable"], command.get("value")) else "There is no such variable."


func _look(command: Dictionary) -> String:
	if not _are_names(command["variables"]):
		return "The variables are not a list of names."
	for variable: String in command["variables"]:
		var group := _group_of(variable)
		var value: Variant = group.get_variable(variable.get_slice(".", 1)) if group else null
		if value != null:
			_recorder.on_look(variable, value)
	return ""


func _group_of(variable: String) -> Object:
	if variable.count(".") != 1 or variable.ends_with("."):
		return null
	return _runtime.registry.get_var_impl(variable.get_slice(".", 0))


func _write(variable: String, value: Variant) -> bool:
	var name := variable.get_slice(".", 1)
	var group := _group_of(variable)
	if group == null:
		return false
	# Every number arrives as a float.
	if value is float and value == int(value) and group.get_variable(name) is int:
		value = int(value)
	group.set_variable(name, value)
	# A typed field converts the value, and a write to a name that it lacks is lost.
	var now: Variant = group.get_variable(name)
	if now == null and value != null:
		return false
	_recorder.on_write(variable, now)
	return true


func _mark_seen(command: Dictionary) -> String:
	var start: String = command["start"]
	var card: String = command["card"]
	var store: Variant = _runtime.history_store
	var is_latest: bool = _runtime._session_start_card_id == start
	if store == null and not (is_latest and _recorder.unfinished):
		return "The game has no history store, and is not in that dialogue."
	if store != null:
		var stored: Array = store.get_visited(start).duplicate()
		stored.erase(card)
		if command["seen"]:
			stored.append(card)
		store.save_visited(start, stored)
	if is_latest and command["seen"]:
		_runtime._session_visited_choices[card] = true
	elif is_latest:
		_runtime._session_visited_choices.erase(card)
	_recorder.on_seen_marked(start, card, command["seen"])
	return ""


func _queue_answers(command: Dictionary) -> String:
	var answers := {}
	for given: Variant in command["calls"]:
		if not (given is Dictionary and given.get("function") is String):
			return "An answer names no function."
		var result: Variant = given.get("result")
		if given.get("whole_result") is float:
			result = int(given["whole_result"])
		var writes: Variant = {} if given.get("writes") == null else given["writes"]
		if not (_is_value(result) and writes is Dictionary and writes.values().all(_is_value)):
			return "An answer holds something that is not a value."
		if not answers.has(given["function"]):
			answers[given["function"]] = []
		answers[given["function"]].append({"result": result, "writes": writes})
	for queue: Array in answers.values():
		queue.reverse()
	_answers = answers
	return ""


func _hold_at(command: Dictionary) -> String:
	if not _are_names(command["cards"]):
		return "The breakpoints are not a list of cards."
	_breakpoints.clear()
	for card: String in command["cards"]:
		_breakpoints[card] = true
	_holds_everywhere = is_same(command.get("all"), true)
	has_breakpoints = _holds_everywhere or not _breakpoints.is_empty()
	return ""


func _release(_command: Dictionary) -> String:
	_end_hold(true)
	return ""


# A walk that is not to go on is never resumed, and is freed with the gate that it waits at.
func _end_hold(go_on: bool) -> void:
	if _gate == null:
		return
	var gate := _gate
	_gate = null
	_recorder.held = false
	told.emit({"kind": "released"})
	if go_on:
		gate.opened.emit()
	gate.free()


func _is_value(value: Variant) -> bool:
	return not (value is Array or value is Dictionary)


func _are_names(names: Variant) -> bool:
	return names is Array and names.all(func(name: Variant) -> bool: return name is String)


class Gate:
	extends Object

	signal opened
