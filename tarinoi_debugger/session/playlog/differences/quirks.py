"""What Godot does that no rule set plays, known by its traces in a log."""

import re
from collections.abc import Iterator

from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.turns import Turn
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.story.events import Cause, Ended, Event
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import show

_WHOLE_FLOAT = re.compile(r"selector returned '(-?\d{1,20})\.0'")
_NOT_FOUND = re.compile(r"Card not found: (\S+) in (\S+)")


def godot_quirks(story: Story, turn: Turn, expected: Event | None) -> Iterator[str]:
    """`expected` is what the rules gave in this turn, if the game has just parted from them."""
    hangs = isinstance(expected, Ended) and expected.cause is Cause.HANG
    if hangs and isinstance(turn.stop, records.Said | records.Asked) and not turn.system_line:
        yield "A release build of Godot can play on where a debug build hangs."
    for read in turn.first_reads:
        declared = story.variables.get(read.name)
        if read.value is None and declared and declared.type == "list-reference" and declared.default is not None:
            yield (
                f"Godot’s generated variables start a list reference as unset, so {read.name} did not have its "
                f"default, {show(declared.default)}. Have the game set it."
            )
    for edit in (*turn.before, *(each.edit for each in turn.after)):
        if isinstance(edit, SetVariable) and edit.value is None and edit.name not in story.variables:
            yield f"Godot’s generated variables drop a write to {edit.name}, since it is not declared. Declare it."
    message = turn.stop.message or "" if isinstance(turn.stop, records.Error) else ""
    if number := _WHOLE_FLOAT.search(message):
        yield (
            f"Godot turns the float {number[1]} into “{number[1]}.0”, which is not the pin “{number[1]}”. "
            "Have the selector return an int or text."
        )
    missing = _NOT_FOUND.search(message)
    if missing and turn.system_line and (card := story.card(missing[1])) and card.board != missing[2]:
        yield (
            "After a selector posts a system line, Godot looks for the next card on the board where the dialogue "
            "began. Play had jumped to another board, so it stalled."
        )
