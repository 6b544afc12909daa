## The test game's data provider: a feed or a project folder, in memory. It knows no drafts.
extends TarinoiDataAccess

var starts := []
var entities := {}
var lists := {}
## Each group's variables, with their defaults.
var variables := {}

var _cards := {}


func _init(path: String) -> void:
	var documents := _read(path.simplify_path())
	var groups := {}
	for document: Dictionary in documents:
		groups[document["document_id"]] = document.get("identifier")
	for document: Dictionary in documents:
		var payload: Dictionary = document["payload"]
		var board: String = document["collection_id"]
		var group := str(groups.get(board))
		match document["document_type"]:
			"card":
				_cards[document["document_id"]] = {"collection_id": board, "card": payload}
				if payload.get("base_ref") == "start":
					var label := str(payload["data"].get("label"))
					starts.append({"card": document["document_id"], "board": board, "label": label})
			"entity":
				entities[document["identifier"]] = payload
			"list-spec":
				lists[group + "/" + document["identifier"]] = payload["list_options"]
			"variable-declaration":
				var declared: Dictionary = variables.get_or_add(group, {})
				declared[document["identifier"]] = payload.get("default_value")


func get_entity(identifier: String) -> Dictionary:
	return entities.get(identifier, {})


func load_card(collection_id: String, card_id: String) -> Dictionary:
	var located: Dictionary = _cards.get(card_id, {})
	return located["card"] if located.get("collection_id") == collection_id else {}


func locate_card(card_id: String) -> Dictionary:
	return _cards.get(card_id, {})


func _read(path: String) -> Array:
	var documents := []
	if DirAccess.dir_exists_absolute(path):
		for entry in DirAccess.get_directories_at(path) + DirAccess.get_files_at(path):
			documents.append_array(_read(path.path_join(entry)))
	elif path.get_extension() == "ndjson":
		for line in FileAccess.get_file_as_string(path).split("\n", false):
			documents.append(JSON.parse_string(line))
	elif path.get_file() == "collection.json":
		documents.append(JSON.parse_string(FileAccess.get_file_as_string(path)))
	elif path.get_file().begins_with("b-"):
		documents = JSON.parse_string(FileAccess.get_file_as_string(path)).values()
	return documents
