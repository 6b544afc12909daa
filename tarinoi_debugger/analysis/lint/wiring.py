"""What is wrong with the wires, pins and jump of one card."""

from collections.abc import Iterator

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.lint.catalogue import finding
from tarinoi_debugger.story.graph import DECORATIONS, DEFAULT_PIN, END, Card
from tarinoi_debugger.story.phrases import quote_card, shorten
from tarinoi_debugger.story.story import Story

_PLAIN_PINS = (DEFAULT_PIN, "")


def leads_nowhere(story: Story, card: Card) -> Iterator[Finding]:
    if card.kind == "jump":
        yield from _jump(story, card)
        return
    if not card.wires and not card.broken_wires:
        message = "No wire leaves this card, so the dialogue breaks off here. Wire it to another card, or to the end."
        yield finding("no_way_on", card.id, message)
    for text in card.broken_wires:
        message = f"The wire “{shorten(text)}” names no card to go to. Delete it and draw it again."
        yield finding("wire_to_nowhere", card.id, message, text)
    for wire in card.wires:
        target = story.card(wire.target)
        if target is None and wire.target != END:
            which = f"a card that is not in the project ({shorten(wire.target)})" if wire.target else "no card"
            message = f"{_wire(wire.pin)} leads to {which}. Wire it to another card, or delete it."
            yield finding("wire_to_nowhere", card.id, message, wire.target or f"{wire.pin}>>")
        elif target is not None and target.kind in DECORATIONS:
            message = (
                f"{_wire(wire.pin)} leads to {quote_card(story, target.id)}, a note or a backdrop, which is not part "
                "of the dialogue. Wire it to another card, or delete it."
            )
            yield finding("wire_to_note", card.id, message, target.id)


def _wire(pin: str) -> str:
    return "A wire" if pin in _PLAIN_PINS else f"A wire from the pin “{shorten(pin)}”"


def _jump(story: Story, card: Card) -> Iterator[Finding]:
    target = story.card(card.jump or "")
    if not card.jump:
        trouble = "has no destination"
    elif target is None:
        trouble = f"leads to a card that is not in the project ({shorten(card.jump)})"
    elif target.kind in DECORATIONS:
        trouble = "leads to a note or a backdrop"
    else:
        return
    yield finding("jump_to_nowhere", card.id, f"This jump {trouble}. Choose the card that it should lead to.")


def misleading_pins(story: Story, card: Card) -> Iterator[Finding]:
    if len(card.pins) < 2 or not card.wires or card.kind == "jump":
        return
    wired = {wire.pin for wire in card.wires}
    for pin, condition in card.pins.items():
        # A plain pin left over beside named ones promises nothing.
        if pin not in wired and (condition or pin not in _PLAIN_PINS):
            outcome = ", so the dialogue breaks off if the selector names it" if card.selector else ""
            message = f"The pin “{shorten(pin)}” has no wire{outcome}. Wire it, or remove the pin."
            yield finding("unwired_pin", card.id, message, pin)
    if card.selector:
        return
    open_pins = {wire.target: wire.pin for wire in card.wires if card.pins[wire.pin] is None}
    for wire in card.wires:
        if card.pins[wire.pin] and wire.target in open_pins and wire.target != END:
            message = (
                f"The condition on the pin “{shorten(wire.pin)}” does not guard {quote_card(story, wire.target)}, "
                f"because the pin “{shorten(open_pins[wire.target])}” leads there too and has none. "
                "Delete one of the two wires."
            )
            yield finding("repeated_wire", card.id, message, f"{wire.pin}>>{wire.target}")
