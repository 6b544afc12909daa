"""The face of a card whose ways out have words of their own: a list, with each way beside its pin.

Such cards are always placed by us, so they may be as tall as they need.
"""

from itertools import islice
from typing import Literal, NamedTuple

from tarinoi_debugger.story.expressions import Expression
from tarinoi_debugger.story.graph import DEFAULT_PIN, Card

ROW = 18
WAY_GAP = 6
_TOP = 27
_LETTERS_IN_ROW = 30
_MOST_TEXT_ROWS, _MOST_LABEL_ROWS, _MOST_EFFECTS, _MOST_WAYS = 6, 3, 6, 40
_LISTED_KINDS = frozenset({"choice", "random", "branch", "control"})

Style = Literal["text", "way", "aside", "if", "+"]


class ListedEntry(NamedTuple):
    """`top` is below the card's own. One with a `pin` begins that way out."""

    style: Style
    content: str | Expression
    top: float
    rows: int = 1
    pin: str = ""

    @property
    def bottom(self) -> float:
        return self.top + ROW * self.rows


def text_rows(text: str) -> int:
    # Scripts with wide letters also take more bytes.
    return -(-len(text[:1000].encode(errors="replace")) // _LETTERS_IN_ROW)


def is_listed(card: Card) -> bool:
    return card.x is None and card.selector is None and (card.kind in _LISTED_KINDS or bool(card.labels))


def entries(card: Card) -> list[ListedEntry]:
    listed: list[ListedEntry] = []

    def add(style: Style, content: str | Expression, most: int = 1, pin: str = "") -> None:
        top = listed[-1].bottom + WAY_GAP * bool(pin) if listed else _TOP
        rows = min(most, text_rows(content)) if isinstance(content, str) else 1
        listed.append(ListedEntry(style, content, top, rows, pin))

    if card.text:
        add("text", card.text, _MOST_TEXT_ROWS)
    if card.condition:
        add("if", card.condition)
    for effect in card.effects[:_MOST_EFFECTS]:
        add("+", effect)
    if len(card.effects) > _MOST_EFFECTS:
        add("aside", f"{len(card.effects) - _MOST_EFFECTS:,} more effects")
    for number, (pin, condition) in enumerate(islice(card.pins.items(), _MOST_WAYS), 1):
        if number == _MOST_WAYS < len(card.pins):
            add("aside", f"{len(card.pins) - number + 1:,} more ways", pin=pin)
        elif label := way_label(card, pin):
            add("aside" if pin == DEFAULT_PIN else "way", label, _MOST_LABEL_ROWS, pin)
            if condition:
                add("if", condition)
        elif condition:
            add("if", condition, pin=pin)
    return listed


def way_label(card: Card, pin: str) -> str:
    """Empty where the way's condition says it all, or it is the only way on."""
    label = card.labels.get(pin, "")
    if pin == DEFAULT_PIN:
        return "otherwise" if len(card.pins) > 1 else ""
    if card.kind in ("line", "control"):
        return f"→ {label or 'go on'}"
    return label or ("(no words)" if card.kind == "choice" else "")


def way_at(card: Card, depth: float) -> str | None:
    """The pin of the way that is listed this far below the card's top."""
    above = [entry.pin for entry in entries(card) if entry.pin and entry.top - WAY_GAP / 2 <= depth]
    hidden = len(above) == _MOST_WAYS < len(card.pins)
    return above[-1] if above and not hidden else None
