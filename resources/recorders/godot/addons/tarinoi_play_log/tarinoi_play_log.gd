## Records a Godot 4 game's Tarinoi dialogue as a play log, and attaches it to Tarinoi Debugger.
##
## Put this folder in your project's addons. After TarinoiRuntime.configure(), and after you set
## its history_store, add one of these lines:
## [codeblock]
## TarinoiPlayLog.attach(TarinoiRuntime)  # Records and attaches. Does nothing in a release build.
## TarinoiPlayLog.record(TarinoiRuntime)  # Only records, in any build.
## [/codeblock]
## Logs go to user://playlogs. From then on TarinoiRuntime.data is a wrapper, so if your game has
## a data provider with methods of its own, keep a reference to it.
class_name TarinoiPlayLog
extends RefCounted

const Link := preload("link.gd")
const LogFile := preload("log_file.gd")
const Recorder := preload("recorder.gd")
const Remote := preload("remote.gd")
const Taps := preload("taps.gd")

const DEFAULT_PORT := 47163
## The plugin has no public hook for starts and calls, so these are checked before they are used.
const RUNTIME_MEMBERS := [
	"_choices",
	"_current_card_data",
	"_session_start_card_id",
	"_session_visited_choices",
	"_state",
	"_visited",
]
const COMMITTED_ONLY := "tarinoi/behaviour/committed_only"
## The runtime holds the log under this name, so the game need not keep it.
const KEPT_AS := &"tarinoi_play_log"

## The file being written, or "" if there is none.
var file_path := ""

var _runtime: Variant
var _file: LogFile
var _recorder: Recorder
var _link: Link
var _script_errors: Variant


## Starts a log. [param path] must not exist yet; by default it is named by the time.
static func record(runtime: Node, path := "") -> TarinoiPlayLog:
	var play_log := TarinoiPlayLog.new()
	play_log._begin(runtime, path, 0)
	return play_log


## Starts a log, and connects whenever a debugger listens at [param port] on this computer.
static func attach(runtime: Node, port := DEFAULT_PORT, path := "") -> TarinoiPlayLog:
	var play_log := TarinoiPlayLog.new()
	if OS.is_debug_build():
		play_log._begin(runtime, path, port)
	return play_log


## Call this just before select_pin() to tell apart pins that lead to the same card. Without it,
## the first such pin is recorded.
func picking_pin(pin: String) -> void:
	if _recorder != null:
		_recorder.on_pin(pin)


## Whether a debugger is connected now.
func is_attached() -> bool:
	return _link != null and _link.is_attached()


## Stops recording, and detaches. Each line is flushed as it is written, so a game need not call it.
func close() -> void:
	if _recorder == null:
		return
	_recorder.note_hang()
	if _link != null:
		_link.stop()
	if _script_errors != null:
		OS.call("remove_logger", _script_errors)
	_recorder.stop()
	_file.close()
	_recorder = null
	_link = null
	_script_errors = null
	Taps.remove(_runtime)
	_runtime.tree_exiting.disconnect(close)
	_runtime.remove_meta(KEPT_AS)


func _begin(runtime: Node, path: String, port: int) -> void:
	if runtime.has_meta(KEPT_AS):
		runtime.get_meta(KEPT_AS).close()
	_runtime = runtime
	_file = LogFile.new()
	var problem := _problem_with(runtime)
	if problem.is_empty():
		problem = _file.open(path)
	if not problem.is_empty():
		push_warning("The play log is not being recorded: " + problem)
		return
	file_path = _file.path
	_file.write(_header())
	_recorder = Recorder.new(runtime, _file)
	var remote: Remote = null
	if port != 0:
		remote = Remote.new(runtime, _recorder)
		_link = Link.new(port, _file, remote)
	Taps.install(runtime, _recorder, remote)
	# Godot has had loggers since 4.5, and an older one could not compile that file.
	if ClassDB.class_exists("Logger"):
		var folder: String = get_script().resource_path.get_base_dir()
		_script_errors = load(folder.path_join("script_errors.gd")).new(_recorder)
		OS.call("add_logger", _script_errors)
	runtime.set_meta(KEPT_AS, self)
	runtime.tree_exiting.connect(close)


func _problem_with(runtime: Node) -> String:
	if runtime.get("_dispatcher") == null:
		return "call TarinoiRuntime.configure() first."
	for member: String in RUNTIME_MEMBERS:
		if not member in runtime:
			return "this version of the Tarinoi plugin has no %s." % member
	return ""


func _header() -> Dictionary:
	var version := str(ProjectSettings.get_setting("application/config/version", ""))
	var kind := "debug" if OS.is_debug_build() else "release"
	return {
		"kind": "play_log",
		"version": 1,
		"rules": "plugin",
		"engine": "godot",
		"engine_version": Engine.get_version_info()["string"],
		"build": ("%s (%s, %s)" % [version, kind, OS.get_name()]).strip_edges(),
		"started": Time.get_datetime_string_from_system(true) + "Z",
		"history_store": _runtime.history_store != null,
		"committed_only": ProjectSettings.get_setting(COMMITTED_ONLY, false) == true,
		"project": str(ProjectSettings.get_setting("application/config/name", "")),
		"recorder": "tarinoi_play_log.gd",
	}
