## A variable, as a function is given it.
class_name VarRef

var collection: String
var name: String

var _impl: Object


func _init(group: Object, group_name: String, variable: String) -> void:
	_impl = group
	collection = group_name
	name = variable


static func resolve(given: Variant) -> Variant:
	return given.get_value() if given is VarRef else given


func get_value() -> Variant:
	return _impl.get_variable(name)


func set_value(value: Variant) -> void:
	_impl.set_variable(name, value)
