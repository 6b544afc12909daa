"""Speech in its styles. The styles come from runs, never from the text, and links and images are only named."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace
from PySide6.QtGui import QColor

from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.rows import LONGEST_TEXT, TextSpan, words
from tarinoi_debugger.story.graph import DEFAULT_PIN, Card
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.styled_text import Runs

_LONGEST_DETAIL = 80
_MOST_QUERIES_TOLD = 10


def speech(text: str, runs: Runs, color: QColor, *, remarks: bool = True) -> tuple[TextSpan, ...]:
    """Without `remarks`, it is as a player reads it. It is empty if there is nothing to read."""
    if not runs:
        return (words(text, color),) if text else ()
    shown: list[TextSpan] = []
    room = LONGEST_TEXT
    for piece in _pieces(runs, color, remarks):
        if len(piece.text) > room:
            return (*shown, replace(piece, text=shorten(piece.text, room) if room else "…"))
        if piece.text:
            shown.append(piece)
            room -= len(piece.text)
    return tuple(shown)


def filled_queries(runs: Runs) -> str:
    """Which words came from the world, for a tooltip."""
    filled = {run.detail: run.text for run in runs if run.kind == "query"}
    told = list(filled.items())[:_MOST_QUERIES_TOLD]
    return "\n".join(f"“{shorten(text)}” is the value of {shorten(key)} in World." for key, text in told)


def has_arms(card: Card) -> bool:
    """Whether its pins are only numbered, and not named by the author."""
    return card.kind in ("choice", "random", "branch") or "divert" in card.pins


def pin_name(card: Card, pin: str) -> str:
    """A way out as the script words it. Where a card's pins have names of their own, that is the name."""
    if not has_arms(card):
        return pin
    return card.labels.get(pin) or {DEFAULT_PIN: "otherwise", "divert": "jump"}.get(pin, f"arm {pin}")


def _pieces(runs: Runs, color: QColor, remarks: bool) -> Iterator[TextSpan]:
    def remark(text: str) -> TextSpan:
        return words(text if remarks else "", colors().muted, small=True)

    for link, linked in groupby(runs, lambda run: run.link):
        for run in linked:
            style = TextSpan(run.text, color.rgb(), run.bold, italic=run.italic, struck=run.strikethrough)
            style = replace(style, underlined=link is not None, shaded=remarks and run.kind == "query")
            if run.kind == "image":
                yield replace(style, text=f"[image: {run.text.strip()}]" if run.text.strip() else "[image]")
                yield remark(f" ({shorten(run.detail, _LONGEST_DETAIL)})")
            elif run.kind == "tag":
                yield remark(f" #{shorten(run.detail, _LONGEST_DETAIL)} ")
            else:
                yield style
        if link is not None:
            yield remark(f" ({shorten(link, _LONGEST_DETAIL)})")
