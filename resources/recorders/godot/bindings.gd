# gdlint: disable=function-name
## The test game's variables, the core functions and the sample's own functions.
extends RefCounted


static func bind(registry: Variant, content: Variant) -> void:
	for group: String in content.variables:
		registry.bind_variable_collection(group, Variables.new(content.variables[group]))
	registry.bind_entity_collection("cast", content)
	registry.bind_function_collection("tarinoi", Core.new())
	registry.bind_function_collection("game", Sample.new())


class Variables:
	var values: Dictionary

	func _init(defaults: Dictionary) -> void:
		values = defaults.duplicate()

	func get_variable(name: String) -> Variant:
		return values.get(name)

	func set_variable(name: String, value: Variant) -> void:
		if values.has(name):
			values[name] = value


class Core:
	func SetFlag(flag: VarRef) -> void:
		flag.set_value(true)

	func ClearFlag(flag: VarRef) -> void:
		flag.set_value(false)

	func ToggleFlag(flag: VarRef) -> void:
		flag.set_value(not FlagIsSet(flag))

	func SetCounter(counter: VarRef, number: Variant) -> void:
		counter.set_value(_number(number))

	func IncrementCounter(counter: VarRef, amount: Variant) -> void:
		counter.set_value(_number(counter) + _number(amount))

	func SetText(variable: VarRef, text: Variant) -> void:
		variable.set_value(_text(text))

	func FlagIsSet(flag: Variant) -> bool:
		return is_same(VarRef.resolve(flag), true)

	func NumberEquals(left: Variant, right: Variant) -> bool:
		return _number(left) == _number(right)

	func NumberAtLeast(left: Variant, right: Variant) -> bool:
		return _number(left) >= _number(right)

	func NumberGreaterThan(left: Variant, right: Variant) -> bool:
		return _number(left) > _number(right)

	func NumberAtMost(left: Variant, right: Variant) -> bool:
		return _number(left) <= _number(right)

	func NumberLessThan(left: Variant, right: Variant) -> bool:
		return _number(left) < _number(right)

	func StringEquals(left: Variant, right: Variant) -> bool:
		return _text(left) == _text(right)

	func _number(given: Variant) -> float:
		var value: Variant = VarRef.resolve(given)
		return float(value) if value is int or value is float else 0.0

	func _text(given: Variant) -> String:
		var value: Variant = VarRef.resolve(given)
		return value if value is String else ""


class Sample:
	var _items := []
	var _friends := []

	func HasItem(item: String) -> bool:
		return item in _items

	func GiveItem(item: String) -> void:
		_items.append(item)

	func IsFriend(who: Dictionary) -> bool:
		return who in _friends

	func Befriend(who: Dictionary) -> void:
		_friends.append(who)

	func CheckSkill(card: Dictionary) -> String:
		return card["output_pins"].pick_random()["name"]

	func TakePayment(pence: float) -> void:
		var player: Object = TarinoiRuntime.registry.get_var_impl("player")
		player.set_variable("pence", player.get_variable("pence") - pence)

	func PlaySound(sound: String) -> void:
		print("Sound: ", sound)

	func ShowAvatar(who: Dictionary, variant: String) -> void:
		print("Avatar: %s, %s" % [who.get("label"), variant])
