## Stand between the runtime and its dispatcher, variables and cards, and pass every call on.
extends RefCounted

const Recorder := preload("recorder.gd")
const Remote := preload("remote.gd")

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


## [param remote] is null in a game that only records.
static func install(runtime: Variant, recorder: Recorder, remote: Remote) -> void:
	var cards := CardTap.new()
	cards.store = runtime.data
	cards.runtime = runtime
	cards.recorder = recorder
	cards.remote = remote
	cards.tap_dispatcher()
	runtime.data = cards


static func remove(runtime: Variant) -> void:
	if runtime.data is CardTap:
		runtime.data = runtime.data.store
	if runtime._dispatcher is DispatcherTap:
		runtime._dispatcher.untapped.set_lists(runtime._dispatcher._lists)
		runtime._dispatcher = runtime._dispatcher.untapped


class CardTap:
	extends TarinoiDataAccess

	var store: TarinoiDataAccess
	var runtime: Variant
	var recorder: Recorder
	var remote: Remote

	func tap_dispatcher() -> void:
		var tap := DispatcherTap.new(runtime.registry)
		tap.untapped = runtime._dispatcher
		tap.recorder = recorder
		tap.remote = remote
		tap.set_lists(tap.untapped._lists)
		tap._context_card = tap.untapped._context_card
		runtime._dispatcher = tap

	# configure() calls this, having made a new dispatcher.
	func _setup(db: Variant, configured: Node) -> void:
		store._setup(db, configured)
		tap_dispatcher()

	func get_document(document_id: String, collection_id: String = "") -> Dictionary:
		return await store.get_document(document_id, collection_id)

	func get_entity(identifier: String) -> Dictionary:
		return store.get_entity(identifier)

	func query_start_cards(active_filter: String) -> Array:
		return await store.query_start_cards(active_filter)

	func load_card(collection_id: String, card_id: String) -> Dictionary:
		var visit: int = await _come_to(card_id)
		var card: Dictionary = await store.load_card(collection_id, card_id)
		recorder.end_load(visit)
		return card

	func locate_card(card_id: String) -> Dictionary:
		var visit: int = await _come_to(card_id)
		var located: Dictionary = await store.locate_card(card_id)
		recorder.end_load(visit)
		return located

	func _come_to(card: String) -> int:
		# A menu's candidates are loaded too. Only a card that play enters has just been marked
		# in the runtime's guard against loops, which looks at its keys alone.
		var entering := is_same(runtime._visited.get(card), true)
		if entering:
			runtime._visited[card] = "entered"
		var visit := recorder.begin_load(card, entering)
		if visit != 0 and remote != null and remote.has_breakpoints:
			if not recorder.chosen.is_empty():
				await remote.hold_if_asked(recorder.chosen)
			if entering:
				await remote.hold_if_asked(card)
		if visit != 0:
			recorder.chosen = ""
		return visit


class DispatcherTap:
	extends Dispatcher

	var untapped: Dispatcher
	var recorder: Recorder
	var remote: Remote
	# The effect or selector being evaluated, whose result counts as text.
	var _outermost: Variant

	func set_context_card(card: Dictionary) -> void:
		super(card)
		recorder.on_leaving(card)

	func has_call(expr: String) -> bool:
		var bound: bool = super(expr)
		var node := _get_call_ast(expr)
		if not bound and not node.is_empty():
			recorder.on_unbound(_name_of(node))
		return bound

	func eval_call(expr: String) -> Variant:
		_outermost = _get_call_ast(expr)
		return super(expr)

	# Only the game evaluates through this.
	func eval_value(expr: String) -> Variant:
		recorder.begin_call("")
		var value: Variant = super(expr)
		recorder.end_call()
		return value

	func _resolve_ref(node: Dictionary) -> Variant:
		var resolved: Variant = super(node)
		if not (node.get("prefix", "") == "Var" and resolved is VarRef):
			return resolved
		var tap := VariableTap.new(resolved._impl, resolved.collection, resolved.name)
		tap.recorder = recorder
		return tap

	func _dispatch_fn(node: Dictionary) -> Variant:
		var function := _name_of(node)
		var game: Object = _registry.get_fn_impl(node["collection"])
		if game == null or not game.has_method(node["name"]):
			recorder.on_unbound(function)
			return super(node)
		var as_text := is_same(node, _outermost)
		# The arguments are evaluated here, once, and handed on as literals, so that a call among
		# them is not taken for one that the function makes.
		var evaluated := node.duplicate()
		var literals := []
		for argument: Variant in node["args"]:
			literals.append({"type": "string_literal", "value": _eval_node(argument)})
		evaluated["args"] = literals
		var recorded := not function in CORE_FUNCTIONS and recorder.is_dialogue_calling()
		recorder.begin_call(function, recorded)
		var result: Variant
		if recorded and remote != null and remote.has_answer(function):
			result = remote.take_answer(function)
		else:
			result = super(evaluated)
		if not recorded:
			recorder.end_call()
			return result
		var args := []
		for index in literals.size():
			args.append(_to_argument(node["args"][index], literals[index]["value"]))
		# In a condition or an argument, a variable that is returned stands for its value.
		var meant: Variant = result if as_text else VarRef.resolve(result)
		var called := {"kind": "called", "function": function, "args": args}
		called["result"] = Recorder.to_value(meant)
		recorder.end_call(called)
		return result

	func _name_of(node: Dictionary) -> String:
		return "%s.%s" % [node["collection"], node["name"]]

	func _to_argument(node: Variant, value: Variant) -> Variant:
		if node is Dictionary and node.get("prefix", "") in ["Var", "Ent"]:
			return {"var" if node["prefix"] == "Var" else "entity": _name_of(node)}
		# A card's payload holds no id.
		if value is Dictionary or value is Array or value is Object:
			return {}
		return Recorder.to_value(value)


class VariableTap:
	extends VarRef

	var recorder: Recorder

	func get_value() -> Variant:
		var value: Variant = super()
		recorder.on_read(collection + "." + name, value)
		return value

	func set_value(value: Variant) -> void:
		super(value)
		recorder.on_write(collection + "." + name, value)
