"""Every code that lint reports, with its severity. docs/reference/findings.md has an example of each."""

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.lint.differences_words import WORDINGS

CODES = {
    "wire_to_nowhere": "error",
    "jump_to_nowhere": "error",
    "silent_loop": "error",
    "wire_to_note": "warning",
    "no_way_on": "warning",
    "unwired_pin": "warning",
    "repeated_pin": "warning",
    "repeated_wire": "warning",
    "unreachable": "warning",
    "empty_line": "warning",
    "unknown_speaker": "warning",
    "speaker_cannot_speak": "warning",
    "outranked_line": "warning",
    "tied_options": "note",
    "ignored_field": "warning",
    "malformed_expression": "error",
    "unfilled_expression": "error",
    "unportable_expression": "warning",
    "unknown_variable": "warning",
    "unknown_function": "warning",
    "unknown_entity": "warning",
    "unknown_list": "error",
    "unknown_key": "error",
    "wrong_argument_count": "error",
    "wrong_argument_type": "error",
    "effect_in_condition": "warning",
    "call_as_text": "warning",
    "default_of_wrong_type": "warning",
    "never_written": "note",
    "never_read": "note",
    "twin_variables": "warning",
    "uncommitted_deletion": "warning",
    "key_needed_both_ways": "error",
    "fall_through_never_taken": "warning",
    "arm_never_drawn": "warning",
    "menu_may_be_skipped": "note",
    **dict.fromkeys(WORDINGS, "warning"),
    "godot_hangs": "error",
    "engine_list_default": "warning",
    "godot_system_line": "warning",
}


def finding(code: str, card: str, message: str, detail: str = "", *, sure: bool = True) -> Finding:
    """An error is for what is surely broken, so one that is not `sure` is a warning."""
    return Finding(code, CODES[code] if sure else "warning", card, message, detail=detail)
