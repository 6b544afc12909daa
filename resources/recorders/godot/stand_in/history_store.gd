## Where seen sets are kept between visits.
class_name TarinoiHistoryStore


class InMemory:
	var _sets := {}

	func get_visited(start: String) -> Array:
		return _sets.get(start, [])

	func save_visited(start: String, cards: Array) -> void:
		_sets[start] = cards
