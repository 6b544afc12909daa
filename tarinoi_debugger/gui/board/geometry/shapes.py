"""How much room a card takes and how it is shared out. This is estimated without fonts, to be quick."""

from typing import NamedTuple

from tarinoi_debugger.gui.board.geometry.listing import ROW, entries, is_listed, text_rows
from tarinoi_debugger.story.graph import Card

WIDTH, MAX_HEIGHT = 240, 130
HEADER, FOOT = 29, 11
PORT = 36
"""Wires meet a card this far below its top, so that they run straight along a row of cards."""
START_HEIGHT = 38
_ROWS = (MAX_HEIGHT - HEADER - FOOT) // ROW
_LARGEST = 100_000


class Rows(NamedTuple):
    """From the top: words, named pins, then one row each for condition, effects and selector."""

    text: int
    pins: int
    code: int


def rows(card: Card) -> Rows:
    code = bool(card.condition) + bool(card.effects) + bool(card.selector)
    text = 2 if card.kind == "jump" else text_rows(card.text)
    pins = min(len(card.pins), _ROWS - code - bool(text)) if _shows_pins(card) else 0
    return Rows(min(text, _ROWS - code - pins), pins, code)


def _shows_pins(card: Card) -> bool:
    return len(card.pins) > 1 or card.selector is not None or any(card.pins.values())


def is_pill(card: Card) -> bool:
    """A start, an end or a bare jump, with nothing to show but its name."""
    return card.kind in ("start", "end", "control") and not (card.condition or card.effects or _shows_pins(card))


def pill_text(card: Card) -> str:
    if card.kind == "control":
        return f"→ {next(iter(card.labels.values()), 'go on')}"
    return f"■ {card.text or 'End'}" if card.kind == "end" else f"▶ {card.text or 'Start'}"


def shape(card: Card) -> tuple[float, float, float]:
    """How far below its `y` the card begins, its width and its height."""
    if card.kind == "backdrop":
        return 0, _sane(card.width, 2 * WIDTH), _sane(card.height, 2 * MAX_HEIGHT)
    if card.kind == "annotation":
        height = min(text_rows(card.text) or 1, 12) * ROW + 2 * FOOT
        return 0, _sane(card.width, WIDTH), _sane(card.height, height)
    if is_pill(card):
        letters = len(pill_text(card)[2:42].encode(errors="replace")) + 6 * (card.draft + card.once) + 7 * card.opens
        width = WIDTH if card.kind == "control" and card.labels else min(WIDTH, 48 + 7.2 * letters)
        return PORT - START_HEIGHT / 2, width, START_HEIGHT
    if is_listed(card):
        return 0, WIDTH, max([PORT, *(entry.bottom for entry in entries(card))]) + FOOT
    return 0, WIDTH, max(2 * PORT, HEADER + ROW * sum(rows(card)) + FOOT)


def _sane(size: float | None, default: float) -> float:
    return min(max(size, 40), _LARGEST) if size and size > 0 else default


def pin_heights(card: Card) -> dict[str, float]:
    """How far below the card's `y` each named pin is. Those that find no room share the last row."""
    if not _shows_pins(card):
        return {}
    if is_listed(card):
        heights = {entry.pin: entry.top + ROW / 2 for entry in entries(card) if entry.pin}
        last = max(heights.values(), default=PORT)
        return {pin: heights.get(pin, last) for pin in card.pins}
    text, pins, _ = rows(card)
    return {pin: HEADER + ROW * (text + min(row, pins - 1) + 0.5) for row, pin in enumerate(card.pins)}
