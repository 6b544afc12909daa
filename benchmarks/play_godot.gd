## Plays lines in the Godot test game, a few each frame, and prints the microseconds for each.
extends "res://game.gd"

const FRAMES := 600
const LINES_IN_A_FRAME := 2

var _lines := 0


func begin() -> void:
	TarinoiRuntime.line_ready.connect(func(_line: Dictionary): _lines += 1)
	if options.has("port"):
		play_log = TarinoiPlayLog.attach(TarinoiRuntime, int(options["port"]), options["log"])
	while options.has("attached") and not play_log.is_attached():
		await get_tree().process_frame
	var idle := await _frames(20 * FRAMES, 0)
	var busy := await _frames(FRAMES, LINES_IN_A_FRAME)
	print(JSON.stringify({"frame": idle, "line": (busy - idle) * FRAMES / _lines, "lines": _lines}))
	get_tree().quit()


# Whole frames are timed, since the add-on sends and checks for a hang between them.
# The median leaves out those in which another program had the processor.
func _frames(count: int, lines: int) -> float:
	var times := []
	for frame in count:
		var began := Time.get_ticks_usec()
		var until := _lines + lines
		while _lines < until:
			_move()
		await get_tree().process_frame
		times.append(Time.get_ticks_usec() - began)
	times.sort()
	return times[count >> 1]


func _move() -> void:
	match TarinoiRuntime.get_state():
		"NPC_LINE":
			TarinoiRuntime.advance()
		"PC_CHOICE":
			TarinoiRuntime.select_choice(0)
		_:
			TarinoiRuntime.start_dialogue("board", "start")
