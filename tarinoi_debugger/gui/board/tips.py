"""What hovering over a card or a wire says, as plain text."""

from collections.abc import Sequence

from tarinoi_debugger.gui.board.geometry.layout import WireEnd
from tarinoi_debugger.gui.board.geometry.listing import is_listed, way_label
from tarinoi_debugger.gui.board.painting.faces import heading
from tarinoi_debugger.gui.board.painting.overlay import Overlay
from tarinoi_debugger.gui.board.painting.scene import Scene
from tarinoi_debugger.story.events import Verdict
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import (
    VERDICT_LABELS,
    flaw_text,
    jump_destination,
    phrase,
    quote_card,
    shorten,
    start_title,
)

_MOST_LINES, _LONGEST_LINE = 24, 2000
_ROLES = {"entry": "Only if", "effect": "Effect:", "selector": "Pin picked by"}


def card_tip(scene: Scene, overlay: Overlay, number: int, problems: Sequence[str]) -> str:
    story, card = scene.layout.story, scene.layout.cards[number]
    lines = [f"{heading(card)}: {card.text}" if card.text else heading(card)]
    if card.kind == "jump":
        lines.append(f"Goes to {jump_destination(story, card)}")
    for role, expression in card.expressions():
        if role in _ROLES:
            lines.append(f"{_ROLES[role]} {phrase(story, expression)}")
        lines.append(flaw_text(expression))
    for pin, condition in card.pins.items():
        if condition:
            lines.append(f"{_way_name(card, pin)} is open if {phrase(story, condition)}")
        elif pin in card.labels:
            lines.append(_way_name(card, pin))
    if card.opens:
        lines.append(f"A start point: {start_title(story, card.id)}")
    if card.once:
        lines.append("Shown once, and now spent." if overlay.dimmed(number) is Verdict.SPENT else "Shown once.")
    if card.draft:
        lines.append("A draft: not committed yet.")
    return _join([*lines, *problems])


def wire_tip(scene: Scene, overlay: Overlay, link: int) -> str:
    story = scene.layout.story
    source, _, wire, reach = scene.layout.links[link]
    card = scene.layout.cards[source]
    if reach is WireEnd.END:
        route = "ends the dialogue"
    elif reach is WireEnd.MISSING:
        route = f"leads to a card that does not exist ({wire.target})" if wire.target else "names no card to lead to"
    else:
        board = (
            "" if reach is WireEnd.CARD else f" on {story.boards[story[wire.target].board].label}. Click to go there"
        )
        route = f"leads to {quote_card(story, wire.target)}{board}"
    lines = [f"{quote_card(story, card.id)} {route}."]
    if way := overlay.way(link):
        return _join([f"{VERDICT_LABELS[way.verdict].capitalize()}: {way.sentence}", *lines])
    if len(card.pins) > 1:
        lines.append(f"{_way_name(card, wire.pin)}." if is_listed(card) else f"From pin “{wire.pin}”.")
    target = story.card(wire.target)
    conditions = card.pins.get(wire.pin), target.condition if target else None
    lines += [f"Only if {phrase(story, condition)}" for condition in conditions if condition]
    return _join([*lines, "Taken in this visit." if overlay.walked(link) else ""])


def _way_name(card: Card, pin: str) -> str:
    if not is_listed(card):
        return f"Pin “{pin}”"
    return f"“{label}”" if (label := way_label(card, pin)) else f"Way {pin}"


def _join(lines: list[str]) -> str:
    kept = [line if len(line) <= _LONGEST_LINE else shorten(line, _LONGEST_LINE) for line in lines if line]
    return "\n".join(kept if len(kept) <= _MOST_LINES else [*kept[:_MOST_LINES], "…"])
