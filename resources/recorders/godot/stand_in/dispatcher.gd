## Evaluates well-formed expressions. Its methods and nodes have the names that the add-on expects.
class_name Dispatcher

static var _token := RegEx.create_from_string('"[^"]*"|[\\w.]+|&&|\\|\\||\\S')

var _registry: Variant
var _lists := {}
var _context_card := {}
var _parsed := {}
# The tokens still to be parsed, with the next one last.
var _tokens := []


func _init(registry: Variant) -> void:
	_registry = registry


func set_lists(lists: Dictionary) -> void:
	_lists = lists


func set_context_card(card: Dictionary) -> void:
	_context_card = card


func has_call(expr: String) -> bool:
	return _is_bound(_get_call_ast(expr))


func eval_call(expr: String) -> Variant:
	return _eval_node(_get_call_ast(expr))


func eval_value(expr: String) -> Variant:
	return _eval_node(_get_call_ast(expr))


func eval_condition(expr: String) -> bool:
	return _holds(_get_call_ast(expr))


func _get_call_ast(expr: String) -> Dictionary:
	if not _parsed.has(expr):
		_tokens = _token.search_all(expr).map(func(found: RegExMatch): return found.get_string())
		_tokens.reverse()
		_parsed[expr] = _parse_chain("||")
	return _parsed[expr]


func _take(token: String) -> bool:
	return not _tokens.is_empty() and _tokens[-1] == token and _tokens.pop_back() != null


func _parse_chain(operator: String) -> Dictionary:
	var parts := []
	while parts.is_empty() or _take(operator):
		parts.append(_parse_chain("&&") if operator == "||" else _parse_term())
	return parts[0] if parts.size() == 1 else {"type": operator, "parts": parts}


func _parse_term() -> Dictionary:
	if _take("!"):
		return {"type": "!", "part": _parse_term()}
	if _take("("):
		var inner := _parse_chain("||")
		_take(")")
		return inner
	var token: String = _tokens.pop_back()
	var names := token.split(".")
	if names[0] == "Card":
		return {"type": "card"}
	if not names[0] in ["Fn", "Var", "Ent", "Ls"]:
		return {"type": "string_literal", "value": str_to_var(token)}
	var node := {"prefix": names[0], "collection": names[1], "name": names[2], "key": names[-1]}
	node["type"] = "call" if _take("(") else "ref"
	node["args"] = []
	while node["type"] == "call" and not _take(")"):
		node["args"].append(_parse_term())
		_take(",")
	return node


func _holds(node: Dictionary) -> bool:
	var value: Variant = VarRef.resolve(_eval_node(node))
	return (value is bool or value is int or value is float) and bool(value)


func _eval_node(node: Variant) -> Variant:
	var value: Variant = node.get("value", _context_card)
	match node["type"]:
		"||":
			value = node["parts"].any(_holds)
		"&&":
			value = node["parts"].all(_holds)
		"!":
			value = not _holds(node["part"])
		"call":
			value = _dispatch_fn(node)
		"ref":
			value = _resolve_ref(node)
	return value


func _is_bound(node: Dictionary) -> bool:
	var game: Object = _registry.get_fn_impl(node["collection"])
	return game != null and game.has_method(node["name"])


func _dispatch_fn(node: Dictionary) -> Variant:
	if not _is_bound(node):
		return false
	var game: Object = _registry.get_fn_impl(node["collection"])
	return game.callv(node["name"], node["args"].map(_eval_node))


func _resolve_ref(node: Dictionary) -> Variant:
	var group: String = node["collection"]
	if node["prefix"] == "Var":
		return VarRef.new(_registry.get_var_impl(group), group, node["name"])
	if node["prefix"] == "Ent":
		return _registry.get_ent_impl(group).get_entity(node["name"])
	for option: Dictionary in _lists.get(group + "/" + node["name"], []):
		if option["key"] == node["key"]:
			return option["option_value"]
	return null
