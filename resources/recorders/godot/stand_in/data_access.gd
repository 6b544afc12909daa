## What the runtime asks of a data provider.
class_name TarinoiDataAccess


func _setup(_db: Variant, _runtime: Node) -> void:
	pass


func get_document(_document: String, _board: String = "") -> Dictionary:
	return {}


func get_entity(_identifier: String) -> Dictionary:
	return {}


func load_card(_board: String, _card: String) -> Dictionary:
	return {}


func locate_card(_card: String) -> Dictionary:
	return {}


func query_start_cards(_filter: String) -> Array:
	return []
