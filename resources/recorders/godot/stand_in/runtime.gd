## Stands in for the Tarinoi plugin's runtime, with the signals, methods and members that the
## add-on relies on. It plays tidy projects as the plugin does, and is no use in a real game.
extends Node

signal line_ready(line: Dictionary)
signal choices_ready(choices: Array)
signal choice_made(line: Dictionary)
signal pin_choice_needed(pins: Array)
signal dialogue_ended
signal dialogue_error(message: String)

enum State { IDLE, NPC_LINE, PC_CHOICE, AWAITING_PIN }

var registry := Registry.new()
var data: TarinoiDataAccess
var history_store: Variant

var _state := State.IDLE
var _dispatcher: Dispatcher
var _choices := []
var _current_card_data := {}
var _session_start_card_id := ""
var _session_visited_choices := {}
var _visited := {}
var _content: Variant


func configure() -> void:
	_content = data if _content == null else _content
	_dispatcher = Dispatcher.new(registry)
	_dispatcher.set_lists(_content.lists)
	data._setup(null, self)


func get_state() -> String:
	return State.keys()[_state]


func eval_expression(expression: String) -> Variant:
	return _dispatcher.eval_value(expression)


func start_dialogue(board: String, card: String) -> void:
	_state = State.IDLE
	_visited = {}
	_session_start_card_id = card
	_session_visited_choices = {}
	for seen: String in [] if history_store == null else history_store.get_visited(card):
		_session_visited_choices[seen] = true
	_enter(board, card)


func advance() -> void:
	if _resume_from(State.NPC_LINE):
		_leave(_current_card_data)


func select_choice(index: int) -> void:
	if _resume_from(State.PC_CHOICE):
		var place: Dictionary = _choices[index]
		_session_visited_choices[place["card_id"]] = true
		_run_effects(place["card"])
		choice_made.emit(place)
		_leave(place)


func select_pin(pin: String) -> void:
	if _resume_from(State.AWAITING_PIN):
		_enter(_current_card_data["board"], _wires(_current_card_data["card"])[pin][0])


func abort_dialogue() -> void:
	_end()


func _resume_from(state: State) -> bool:
	if _state != state:
		return false
	_state = State.IDLE
	return true


func _end() -> void:
	_state = State.IDLE
	if history_store != null:
		history_store.save_visited(_session_start_card_id, _session_visited_choices.keys())
	dialogue_ended.emit()


# A board of "" is wherever the card lies.
func _enter(board: String, id: String) -> void:
	if _visited.has(id):
		dialogue_error.emit("Play has come round again to " + id)
		return
	_visited[id] = true
	var found := {"collection_id": board}
	if board.is_empty():
		found = await data.locate_card(id)
	else:
		found["card"] = await data.load_card(board, id)
	if found.get("card", {}).is_empty():
		dialogue_error.emit("There is no card " + id)
	else:
		_play(_place(found["collection_id"], id, found["card"]))


func _play(place: Dictionary) -> void:
	var card: Dictionary = place["card"]
	if not _passes(card):
		_leave(place)
	elif card["base_ref"] == "jump":
		_run_effects(card)
		_enter("", card["data"]["target"])
	elif card["base_ref"] != "line":
		_run_effects(card)
		_leave(place)
	elif _is_spent(place):
		_end()
	else:
		# As in the plugin, a null here is a script error, and the dialogue hangs.
		var by_player: bool = _is_players(card)
		if by_player:
			_ask([place])
			return
		_run_effects(card)
		_session_visited_choices[place["card_id"]] = true
		_current_card_data = place
		_visited = {}
		_state = State.NPC_LINE
		line_ready.emit(place)


func _leave(place: Dictionary) -> void:
	_dispatcher.set_context_card(place["card"])
	var wires := _wires(place["card"])
	var ends := wires.values().any(func(targets: Array): return "flow:end" in targets)
	var plain: Array = wires.get("default", [])
	wires.erase("default")
	var selector: Variant = place["card"].get("output_selector")
	if ends or (plain.is_empty() and wires.is_empty()):
		_end()
	elif wires.is_empty() and plain.size() == 1:
		_enter(place["board"], plain[0])
	elif wires.is_empty():
		_pick_among(place["board"], plain)
	elif selector and _dispatcher.has_call(selector):
		var pin := str(_dispatcher.eval_call(selector))
		if wires.has(pin):
			_enter(place["board"], wires[pin][0])
		else:
			dialogue_error.emit("No wire leaves by the pin " + pin)
	else:
		_current_card_data = place
		_state = State.AWAITING_PIN
		pin_choice_needed.emit(wires.keys())


func _pick_among(board: String, ids: Array) -> void:
	var open := []
	for id: String in ids:
		var card: Dictionary = await data.load_card(board, id)
		var place := _place(board, id, card)
		if card.get("base_ref") == "line" and not _is_spent(place) and _passes(card):
			place["order"] = [card["geo"]["y"], open.size()]
			open.append(place)
	open.sort_custom(func(one: Dictionary, other: Dictionary): return one["order"] < other["order"])
	var menu := open.filter(func(place: Dictionary): return _is_players(place["card"]))
	if open.is_empty():
		_end()
	elif menu.size() > 1:
		_ask(menu)
	else:
		_enter(board, (menu + open)[0]["card_id"])


func _ask(places: Array) -> void:
	_choices = places
	_visited = {}
	_state = State.PC_CHOICE
	choices_ready.emit(places)


func _place(board: String, id: String, card: Dictionary) -> Dictionary:
	var place := {"board": board, "card_id": id, "card": card}
	place["line"] = card["data"].get("line") if card.get("data") else null
	place["entity_label"] = _speaker(card).get("label", "")
	return place


func _speaker(card: Dictionary) -> Dictionary:
	return _content.entities.get(card.get("entity_ref"), {})


func _is_players(card: Dictionary) -> Variant:
	if card.get("line_mode") in ["pc", "npc"]:
		return card["line_mode"] == "pc"
	return _speaker(card).get("is_player_character", false)


func _is_spent(place: Dictionary) -> bool:
	return place["card"].get("shown_once", false) and place["card_id"] in _session_visited_choices


func _passes(card: Dictionary) -> bool:
	var condition: Variant = card.get("input_pin", {}).get("condition")
	return not condition or _dispatcher.eval_condition(condition)


func _run_effects(card: Dictionary) -> void:
	for value: Variant in card["data"].values() if card.get("data") else []:
		if str(value).begins_with("Fn.") and _dispatcher.has_call(value):
			_dispatcher.eval_call(value)


func _wires(card: Dictionary) -> Dictionary:
	var wires := {}
	for wire: String in card.get("connections", []):
		wires.get_or_add(wire.get_slice(">>", 0), []).append(wire.get_slice(">>", 1))
	return wires


class Registry:
	var _bound := {}

	func bind_function_collection(group: String, functions: Object) -> void:
		_bound["Fn." + group] = functions

	func bind_variable_collection(group: String, variables: Object) -> void:
		_bound["Var." + group] = variables

	func bind_entity_collection(group: String, entities: Object) -> void:
		_bound["Ent." + group] = entities

	func get_fn_impl(group: String) -> Object:
		return _bound.get("Fn." + group)

	func get_var_impl(group: String) -> Object:
		return _bound.get("Var." + group)

	func get_ent_impl(group: String) -> Object:
		return _bound.get("Ent." + group)
