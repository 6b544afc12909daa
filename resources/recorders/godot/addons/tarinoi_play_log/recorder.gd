## Turns what the runtime does into the records of a play log.
##
## The runtime announces what it shows, but not a start, an advance, a pin, an abort or a hang.
## Those are told from what the taps see. A walk is the runtime's way from a command to the next
## thing that it shows.
extends RefCounted

## The game has aborted a visit that was held, or has started another.
signal cut_short

const LogFile := preload("log_file.gd")

const IDLE := 0
const MOST_EXCEPTIONS_IN_A_STEP := 20
const LONGEST_TEXT := 100_000

## Set by whoever holds the walk.
var held := false
## Whether the walk waits for a card, as it does while held or with a slow data provider.
var loading := false
## Whether a visit has begun whose seen set the runtime has not stored yet.
var unfinished := false
## The option just chosen from a menu. The runtime enters it without loading it.
var chosen := ""

var _runtime: Variant
var _file: LogFile
# The values recorded in this step. Each step records its first read of a variable afresh, so that
# replay can tell a change made between lines from one that a function made behind its back.
var _known := {}
# The last value recorded of each variable, in any step.
var _latest := {}
var _in_visit := false
# The runtime makes a new dictionary for each visit, which is the only sign of a start.
var _visit_seen: Dictionary
var _visits := 0
var _last_card: Variant
# Set while a line is on show.
var _owes_next := false
# Whether play has moved since it last waited for the player. An ending that finds it has not is
# an abort.
var _moved := false
var _will_check := false
var _options := []
# Where each pin leads, while a card waits for one.
var _pins := {}
# Set while the game's handlers of choice_made run, in the middle of a walk.
var _choosing := false
var _owes_choice := false
# The functions now running, outermost first. "" is an expression that the game evaluates.
var _calls: Array[String] = []
# What the game's function that is now running has set; null outside one.
var _writes: Variant
var _exceptions := 0


func _init(runtime: Node, file: LogFile) -> void:
	_runtime = runtime
	_file = file
	_visit_seen = _runtime._session_visited_choices
	var handlers := _handlers()
	for event: Signal in handlers:
		# Ours comes first, since a handler of the game's may advance at once.
		var others := event.get_connections()
		event.connect(handlers[event])
		for other: Dictionary in others:
			event.disconnect(other["callable"])
			event.connect(other["callable"], other["flags"])


static func to_value(value: Variant) -> Variant:
	if value is float and not is_finite(value):
		return null
	if value == null or value is bool or value is int or value is float:
		return value
	return str(value).left(LONGEST_TEXT)


func stop() -> void:
	var handlers := _handlers()
	for event: Signal in handlers:
		event.disconnect(handlers[event])
	_runtime = null


## Whether the runtime itself is at work, and not the game or one of its functions.
func is_dialogue_calling() -> bool:
	return _calls.is_empty() and _is_walking()


## Records a hang if a walk has stopped with nothing to show for it. Never call it during one.
func note_hang() -> void:
	_will_check = false
	if _runtime != null and _runtime._state == IDLE:
		_end_if_hung()


## Returns the visit's number if the walk asks for this card, and 0 if the game does.
func begin_load(card: String, entering: bool) -> int:
	if not is_dialogue_calling():
		return 0
	if entering:
		_last_card = card
		_note_pin(card)
	_note_move()
	loading = true
	return _visits


func end_load(visit: int) -> void:
	if visit == _visits:
		loading = false
		_check_later()


## The walk is about to follow this card's wires.
func on_leaving(card: Dictionary) -> void:
	_choosing = false
	if _owes_choice:
		_owes_choice = false
		for option: Dictionary in _options:
			if is_same(option["card"], card):
				_note_choice(option["card_id"])
	if _is_walking():
		_note_move()


func on_pin(pin: String) -> void:
	if _in_visit and _pins.has(pin):
		_pins.clear()
		_file.write_timed({"kind": "pin", "pin": pin})


func on_read(variable: String, value: Variant) -> void:
	if not _is_walking():
		return
	var now: Variant = to_value(value)
	if not (_known.has(variable) and is_same(_known[variable], now)):
		_known[variable] = now
		_latest[variable] = now
		_write_answer({"kind": "read", "variable": variable, "value": now})


## The debugger has asked for this variable.
func on_look(variable: String, value: Variant) -> void:
	var now: Variant = to_value(value)
	if not is_same(_latest.get(variable), now):
		_latest[variable] = now
		_file.write({"kind": "read", "variable": variable, "value": now, "looked": true})


func on_write(variable: String, value: Variant) -> void:
	var now: Variant = to_value(value)
	_latest[variable] = now
	if not _is_walking():
		_known.erase(variable)
		_file.write_timed({"kind": "set", "variable": variable, "value": now, "by_game": true})
		return
	_known[variable] = now
	if _writes != null:
		_writes[variable] = now
	else:
		_write_answer({"kind": "wrote", "variable": variable, "value": now})


func on_seen_marked(start: String, card: String, seen: bool) -> void:
	_file.write_timed({"kind": "mark_seen", "start": start, "card": card, "seen": seen})


func on_unbound(function: String) -> void:
	if is_dialogue_calling():
		_write_answer({"kind": "unbound", "function": function})


## [param recorded] is whether end_call() will be given a record of this call.
func begin_call(function: String, recorded := false) -> void:
	if recorded:
		# A crash inside the function should leave the command that led to it.
		_note_move()
		_writes = {}
	_calls.append(function)


func end_call(called := {}) -> void:
	_calls.pop_back()
	if not called.is_empty():
		called["writes"] = _writes
		_writes = null
		_file.write(called)


## [param files] are the scripts that were running. An error that has nothing to do with the
## dialogue is left out.
func on_script_error(exception: Dictionary, files: Array) -> void:
	if not _is_in_visit() or _exceptions >= MOST_EXCEPTIONS_IN_A_STEP:
		return
	if _is_walking():
		_note_move()
	elif not _runtime.get_script().resource_path in files:
		return
	_exceptions += 1
	if not _calls.is_empty() and not _calls[0].is_empty():
		exception["function"] = _calls[0]
	_file.write_timed(exception)


func _handlers() -> Dictionary:
	return {
		_runtime.line_ready: _on_line,
		_runtime.choices_ready: _on_choices,
		_runtime.choice_made: _on_choice_made,
		_runtime.pin_choice_needed: _on_pins,
		_runtime.dialogue_ended: _on_ended,
		_runtime.dialogue_error: _on_error,
	}


func _is_in_visit() -> bool:
	if _runtime == null:
		return false
	if not is_same(_visit_seen, _runtime._session_visited_choices):
		_begin_visit()
	return _in_visit


func _begin_visit() -> void:
	_end_if_hung()
	cut_short.emit()
	_visit_seen = _runtime._session_visited_choices
	_visits += 1
	_in_visit = true
	unfinished = true
	loading = false
	_choosing = false
	_rest()
	var card: String = _runtime._session_start_card_id
	_file.write_timed({"kind": "start", "card": card, "seen": _visit_seen.keys()})
	_note_move()


# The runtime is idle during a walk. At other times it is the game that asks.
func _is_walking() -> bool:
	return _is_in_visit() and _runtime._state == IDLE and not loading and not _choosing


# An abort does not stop a walk that is under way.
func _walks_on() -> bool:
	return loading or _choosing or not _calls.is_empty()


func _end_if_hung() -> void:
	if _in_visit and _moved and not _walks_on():
		_in_visit = false
		_file.write_timed({"kind": "hung", "card": _last_card})


func _on_line(line: Dictionary) -> void:
	# The line's own dictionary is empty if the runtime met a script error in making it.
	var said := _shown_card(_runtime._current_card_data.get("card_id"), line.get("line"))
	_show({"kind": "said"}, said)
	_owes_next = _in_visit


func _on_choices(choices: Array) -> void:
	var options := []
	for choice: Dictionary in choices:
		options.append(_shown_card(choice.get("card_id"), choice.get("line")))
	_show({"kind": "asked", "options": options})
	_options = choices.duplicate()


func _on_pins(pins: Array) -> void:
	_show({"kind": "pin_needed", "pins": pins})
	# The runtime takes "default" too, though it does not offer it.
	for pin: String in pins + ["default"]:
		for wire: Variant in _runtime._current_card_data["card"]["connections"]:
			if str(wire).begins_with(pin + ">>") and not _pins.has(pin):
				_pins[pin] = str(wire).get_slice(">>", 1)


func _on_choice_made(line: Dictionary) -> void:
	if not _is_in_visit():
		return
	_choosing = true
	_owes_choice = not line.has("card_id")
	if not _owes_choice:
		_note_choice(line["card_id"])


func _on_ended() -> void:
	var was_held := held
	if was_held:
		cut_short.emit()
		loading = false
	elif _walks_on():
		return
	unfinished = false
	if not _is_in_visit():
		return
	if was_held or not _moved:
		_file.write_timed({"kind": "ended", "aborted": true})
	elif _is_aborting():
		_end_if_hung()
	else:
		_file.write_timed({"kind": "ended"})
	_in_visit = false


# Only a debug build keeps a stack to ask.
func _is_aborting() -> bool:
	for frame: Dictionary in get_stack().slice(0, 5):
		if frame["function"] == "abort_dialogue":
			return true
	return false


func _on_error(message: String) -> void:
	if _is_walking():
		# A pin that closes a loop loads no card. The message ends with the card's id.
		_note_pin(message.get_slice(" ", message.get_slice_count(" ") - 1))
		_note_move()
		_in_visit = false
		_file.write_timed({"kind": "error", "message": message})


func _note_choice(card: String) -> void:
	_note_move()
	_last_card = card
	chosen = card if _options.size() > 1 else ""
	_file.write_timed({"kind": "choose", "card": card})


func _note_pin(target: String) -> void:
	var pin: Variant = _pins.find_key(target)
	if pin != null:
		on_pin(pin)


func _shown_card(card: Variant, text: Variant) -> Dictionary:
	if text is String and text.length() <= LONGEST_TEXT:
		return {"card": card, "text": text}
	return {"card": card}


func _show(shown: Dictionary, more := {}) -> void:
	if _is_in_visit():
		_note_move()
		shown.merge(more)
		_file.write_timed(shown)
	_rest()


func _rest() -> void:
	_known.clear()
	_owes_next = false
	_moved = false
	_pins.clear()
	_exceptions = 0
	chosen = ""


func _note_move() -> void:
	_moved = true
	_check_later()
	if _owes_next:
		_owes_next = false
		_file.write_timed({"kind": "next"})


func _check_later() -> void:
	if not _will_check:
		_will_check = true
		note_hang.call_deferred()


func _write_answer(entry: Dictionary) -> void:
	_note_move()
	_file.write(entry)
