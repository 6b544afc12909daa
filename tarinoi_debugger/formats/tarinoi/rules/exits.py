"""The parts of a decision that never vary. They are made once, and shared by all the steps that a run keeps."""

import math
from operator import itemgetter

from msgspec import Struct

from tarinoi_debugger.story.events import Decision, Option, Ruling, Verdict
from tarinoi_debugger.story.graph import Card, Wire
from tarinoi_debugger.story.runner import Seen
from tarinoi_debugger.story.story import Story


def display_order(card: Card) -> float:
    return math.inf if card.y is None else card.y


class Exit(Struct, frozen=True, gc=False):
    """A wire, the card that it names, and its rulings for when no condition is tested."""

    wire: Wire
    target: Card | None
    spent: Ruling
    offered: Ruling
    is_option: bool


class Exits:
    """`foregone` holds, by card, a decision that no state can change and the card that it leads to."""

    def __init__(self, story: Story) -> None:
        self.foregone: dict[str, tuple[Decision, Card]] = {}
        self._story = story
        self._exits: dict[str, tuple[Exit, ...]] = {}
        self._options: dict[tuple[str, bool, bool], tuple[float, Option]] = {}

    def of(self, card: Card) -> tuple[Exit, ...]:
        if card.id not in self._exits:
            self._exits[card.id] = tuple(map(self.along, card.wires))
        return self._exits[card.id]

    def along(self, wire: Wire) -> Exit:
        target = self._story.card(wire.target)
        is_option = target is not None and target.is_option
        return Exit(wire, target, Ruling(wire, Verdict.SPENT), Ruling(wire, Verdict.OFFERED), is_option)

    def options(self, candidates: list[tuple[Card, bool]], seen: Seen) -> tuple[Option, ...]:
        """In display order."""
        placed = []
        for card, available in candidates:
            key = card.id, available, card.id in seen
            if (known := self._options.get(key)) is None:
                known = self._options[key] = display_order(card), Option(card.id, card.text, available, key[2])
            placed.append(known)
        placed.sort(key=itemgetter(0))
        return tuple([option for _, option in placed])
