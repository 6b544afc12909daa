## The connection to the debugger, worked once a frame. It never waits for the socket.
extends RefCounted

enum State { APART, CONNECTING, GREETING, ATTACHED }

const LogFile := preload("log_file.gd")
const Remote := preload("remote.gd")

const HOST := "127.0.0.1"
const PROTOCOL := 1
const RETRY_MSEC := 1000
const GREETING_MSEC := 5000
## After this much of a frame, further commands wait for the next.
const COMMANDS_USEC := 4000
const LONGEST_MESSAGE := 1 << 20
const MOST_WAITING := 8 << 20
const CHUNK := 1 << 16
const NEWLINE := 10

# JSON.parse() reads 2 as 2.0, and a selector that returns 2.0 picks another pin.
static var _whole_result := RegEx.create_from_string('"result"(?=\\s*:\\s*-?\\d{1,15}\\s*[,}])')

var _port: int
var _file: LogFile
var _remote: Remote
var _socket := StreamPeerTCP.new()
var _state := State.APART
# When to connect again, or to give up on a greeting.
var _due := 0
var _received := PackedByteArray()
var _sending := PackedByteArray()
var _waiting := PackedByteArray()
# What was logged before the debugger came is sent from the file, so that no copy is kept.
var _past: FileAccess
var _past_left := 0
# The id of the command that is being carried out, or null.
var _unanswered: Variant


func _init(port: int, file: LogFile, remote: Remote) -> void:
	_port = port
	_file = file
	_remote = remote
	_remote.told.connect(_send)
	# Unlike a node's _process(), this goes on while the game is paused.
	Engine.get_main_loop().process_frame.connect(_on_frame)


func is_attached() -> bool:
	return _state == State.ATTACHED


func stop() -> void:
	Engine.get_main_loop().process_frame.disconnect(_on_frame)
	if is_attached():
		_flush()
	_drop()


func _on_frame() -> void:
	if _state == State.APART:
		if Time.get_ticks_msec() < _due:
			return
		_socket.connect_to_host(HOST, _port)
		_state = State.CONNECTING
		_due = Time.get_ticks_msec() + GREETING_MSEC
	_socket.poll()
	var late := _state != State.ATTACHED and Time.get_ticks_msec() > _due
	var status := _socket.get_status()
	if status == StreamPeerTCP.STATUS_CONNECTING and not late:
		return
	if status != StreamPeerTCP.STATUS_CONNECTED or late or _waiting.size() > MOST_WAITING:
		_drop()
		return
	if _state == State.CONNECTING:
		_socket.set_no_delay(true)
		_sending = LogFile.encode({"kind": "hello", "protocol": PROTOCOL})
		_state = State.GREETING
	_take_messages()
	_flush()


func _take_messages() -> void:
	var until := Time.get_ticks_usec() + COMMANDS_USEC
	while _state != State.APART:
		if is_attached() and not _remote.come_to_rest():
			return
		if _unanswered != null:
			_send({"kind": "done", "id": _unanswered})
			_unanswered = null
		var message: Variant = _next_message() if Time.get_ticks_usec() < until else null
		if message == null:
			return
		if is_attached():
			_take_command(message)
		else:
			_take_welcome(message)


# Null if no whole line has come. What is not JSON reads as an empty message.
func _next_message() -> Variant:
	var end := _received.find(NEWLINE)
	while end < 0 and _received.size() <= LONGEST_MESSAGE:
		var available := _socket.get_available_bytes()
		if available <= 0:
			return null
		var searched := _received.size()
		_received.append_array(_socket.get_partial_data(mini(available, CHUNK))[1])
		end = _received.find(NEWLINE, searched)
	if end < 0 or end > LONGEST_MESSAGE:
		return {}
	var line := _received.slice(0, end).get_string_from_utf8()
	_received = _received.slice(end + 1)
	var json := JSON.new()
	var parsed := json.parse(_whole_result.sub(line, '"whole_result"', true))
	return json.data if parsed == OK and json.data is Dictionary else {}


func _take_welcome(message: Dictionary) -> void:
	var spoken := is_same(message.get("protocol"), float(PROTOCOL))
	if spoken and is_same(message.get("kind"), "welcome"):
		_past = FileAccess.open(_file.path, FileAccess.READ)
	if _past == null:
		_drop()
		return
	_past_left = _file.size()
	_state = State.ATTACHED
	_file.written.connect(_queue)
	_send({"kind": "caught_up"})


func _take_command(command: Dictionary) -> void:
	if not command.get("id") is float:
		_drop()
		return
	var id := int(command["id"])
	var reason := _remote.carry_out(command)
	if not is_attached():
		return
	if reason.is_empty():
		_unanswered = id
	else:
		_send({"kind": "refused", "id": id, "reason": reason})


func _send(message: Dictionary) -> void:
	if is_attached():
		_queue(LogFile.encode(message))


# The limit is judged at the next frame, since closing ends a hold and a walk may be under way.
func _queue(line: PackedByteArray) -> void:
	if _waiting.size() <= MOST_WAITING:
		_waiting.append_array(line)


func _flush() -> void:
	while _state != State.APART and _waiting.size() <= MOST_WAITING:
		if _sending.is_empty():
			_sending = _next_chunk()
		if _sending.is_empty():
			return
		var sent: int = _socket.put_partial_data(_sending)[1]
		_sending = _sending.slice(sent)
		if not _sending.is_empty():
			return


func _next_chunk() -> PackedByteArray:
	var chunk: PackedByteArray
	if _past_left > 0:
		chunk = _past.get_buffer(mini(_past_left, CHUNK))
		_past_left -= chunk.size()
	else:
		chunk = _waiting.slice(0, CHUNK)
		_waiting = _waiting.slice(chunk.size())
	return chunk


func _drop() -> void:
	if is_attached():
		_file.written.disconnect(_queue)
	_socket.disconnect_from_host()
	_state = State.APART
	_due = Time.get_ticks_msec() + RETRY_MSEC
	_received.clear()
	_sending.clear()
	_waiting.clear()
	_past = null
	_past_left = 0
	_unanswered = null
	_remote.forget()
