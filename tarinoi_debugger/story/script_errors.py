"""What a script error inside Godot's plugin means to a writer."""

_ODD_SPEAKER = (
    "A line’s speaker has null or text for is_player_character. If play was entering that line, the dialogue hangs. "
    "Set that field of the speaker, or give the line a mode of its own."
)
_NO_TRUTH = (
    "A condition came to text, an entity or a card where true or false is needed, and Godot counted it as false. "
    "Compare it with something instead."
)
_NULL_FIELD = (
    "A card has null where Godot’s plugin needs a value: a wire, its data or its line mode. "
    "The dialogue hangs there, or offers the wrong lines."
)
_MISCOUNTED = "A card calls a function with the wrong number of arguments, so Godot did not call it."


def is_in_plugin(place: str) -> bool:
    return "addons/tarinoi/" in place or "TarinoiRuntime" in place


def script_error_meaning(message: str, place: str) -> str:
    """`place` is the file, or the trace. An error in the game's own scripts means nothing that we know."""
    if "'callv'" in message and "argument(s)" in message:
        return _MISCOUNTED
    if not is_in_plugin(place):
        return ""
    if "'bool' constructor" in message:
        return _NO_TRUTH
    if any(f"'{kind}' to a variable of type 'bool'" in message for kind in ("Nil", "String")):
        return _ODD_SPEAKER
    return _NULL_FIELD if "Nil" in message else ""
