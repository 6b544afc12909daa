## Passes script errors to the recorder. Godot 4.5 and later.
extends Logger

const Recorder := preload("recorder.gd")

# A call with the wrong arguments is reported by the engine, and not as a script error.
const FAILED_CALL := "Error calling method from 'callv'"
const MOST_FRAMES := 12

var _recorder: Recorder


func _init(recorder: Recorder) -> void:
	_recorder = recorder


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	backtraces: Array[ScriptBacktrace]
) -> void:
	var message := code if rationale.is_empty() else rationale
	if error_type != ERROR_TYPE_SCRIPT and not message.begins_with(FAILED_CALL):
		return
	if OS.get_thread_caller_id() != OS.get_main_thread_id():
		return
	var files := []
	var trace := PackedStringArray()
	for stack in backtraces:
		for frame in mini(stack.get_frame_count(), MOST_FRAMES):
			files.append(stack.get_frame_file(frame))
			var place := [stack.get_frame_function(frame), files[-1], stack.get_frame_line(frame)]
			trace.append("%s (%s:%d)" % place)
	var exception := {"kind": "exception", "message": Recorder.to_value(message)}
	exception["where"] = "%s:%d" % [file, line]
	exception["trace"] = "\n".join(trace)
	_recorder.on_script_error(exception, files)
