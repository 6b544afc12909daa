## A play log on disk: one line of JSON for each record, flushed as it is written.
extends RefCounted

signal written(line: PackedByteArray)

# JSON.stringify() leaves most control characters raw, and writes one as \v, which is not JSON.
static var _unsafe := RegEx.create_from_string("[\\x00-\\x1f]|\\\\[v\\\\]")

var path := ""

var _file: FileAccess
var _began := Time.get_ticks_msec()


static func encode(entry: Dictionary) -> PackedByteArray:
	var line := JSON.stringify(entry, "", false, true)
	var matches := _unsafe.search_all(line)
	if matches.is_empty():
		return (line + "\n").to_utf8_buffer()
	var parts := PackedStringArray()
	var copied := 0
	for found in matches:
		var text := found.get_string()
		if text != "\\\\":
			parts.append(line.substr(copied, found.get_start() - copied))
			parts.append("\\u%04x" % (11 if text == "\\v" else text.unicode_at(0)))
			copied = found.get_end()
	parts.append(line.substr(copied) + "\n")
	return "".join(parts).to_utf8_buffer()


## Returns why the file could not be made, or "".
func open(wanted: String) -> String:
	path = wanted
	if path.is_empty():
		var time := Time.get_datetime_string_from_system(false, true).replace(":", ".")
		path = "user://playlogs/%s %d.playlog" % [time, Time.get_ticks_usec()]
	if FileAccess.file_exists(path):
		return "%s already exists." % path
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	_file = FileAccess.open(path, FileAccess.WRITE)
	if _file == null:
		return "%s: %s." % [path, error_string(FileAccess.get_open_error())]
	return ""


func write(entry: Dictionary) -> void:
	if _file == null:
		return
	var line := encode(entry)
	_file.store_buffer(line)
	_file.flush()
	written.emit(line)


func write_timed(entry: Dictionary) -> void:
	entry["t"] = (Time.get_ticks_msec() - _began) / 1000.0
	write(entry)


func size() -> int:
	return _file.get_position()


func close() -> void:
	_file = null
