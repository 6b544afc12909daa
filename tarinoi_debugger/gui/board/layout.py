"""Where a board's cards and wires lie. No Qt here, so that a large board can be laid out in the background."""

from collections.abc import Sequence
from enum import Enum, auto
from math import isfinite, isqrt
from typing import NamedTuple

import numpy as np

from tarinoi_debugger.gui.board.boxes import Box, BoxIndex, Floats, Indexes
from tarinoi_debugger.gui.board.shapes import PORT, pin_heights, shape
from tarinoi_debugger.story.graph import DECORATIONS, END, JUMP_PIN, Card, Wire
from tarinoi_debugger.story.story import Story

PITCH = (340, 160)
TAG_WIDTH = 150
DETOUR = 260
"""How far above or below its ends a back wire may look for a free lane."""
_TAG_GAP, _TAG_PITCH = 24, 26
_WIDEST_GAP = 20_000
TONES = ("muted", "player", "npc", "good", "warning", "border")
"""The theme colours that tell cards apart."""
_KIND_TONES = {"start": "good", "annotation": "warning", "backdrop": "border"}


class Reach(Enum):
    """Where a wire leads. All but the first end in a tag beside their card."""

    CARD = auto()
    END = auto()
    MISSING = auto()
    OTHER_BOARD = auto()
    JUMP = auto()


class Link(NamedTuple):
    """A wire on the board. `source` and `target` index its cards; a wire to a tag has its source for both."""

    source: int
    target: int
    wire: Wire
    reach: Reach


def tone(card: Card) -> str:
    return card.role or _KIND_TONES.get(card.kind, "muted")


class Layout:
    """`boxes` and `tones` have a row for each of `cards`; `ends` (x1, y1, x2, y2) has one for each of `links`."""

    def __init__(self, story: Story, board: str | None) -> None:
        self.story, self.board = story, board
        # Later cards are painted over earlier ones.
        cards = story.cards(board) if board is not None else ()
        self.cards = sorted(cards, key=lambda card: (card.kind != "backdrop", card.kind != "annotation"))
        self.index = {card.id: number for number, card in enumerate(self.cards)}
        self.backdrops = sum(card.kind == "backdrop" for card in self.cards)
        self.tones = np.array([TONES.index(tone(card)) for card in self.cards], np.intp)
        shapes = np.array([shape(card) for card in self.cards], float).reshape(-1, 3)
        places = _places(self.cards, shapes[:, 2])
        self.boxes = np.hstack([places, places + shapes[:, 1:]])
        self.boxes[:, 1::2] += shapes[:, :1]
        self.links: list[Link] = []
        self._first_link = [0]
        self.ends = self._connect(places[:, 1].tolist())
        self.card_index = BoxIndex(self.boxes)
        self.link_index = BoxIndex(self._link_boxes())
        self.bounds = _enclose(np.vstack([self.boxes, self.ends])) if self.cards else (0.0, 0.0, 1.0, 1.0)

    def links_from(self, card_id: str) -> range:
        number = self.index.get(card_id)
        return range(0) if number is None else range(*self._first_link[number : number + 2])

    def card_at(self, x: float, y: float) -> int | None:
        """The topmost card. A backdrop does not count: it is part of the ground."""
        found = self.card_index.touching((x, y, x, y))
        return int(found[-1]) if len(found) and found[-1] >= self.backdrops else None

    def cards_in(self, area: Box) -> Indexes:
        found = self.card_index.touching(area)
        return found[found >= self.backdrops]

    def neighbour(self, card: int, dx: int, dy: int) -> int | None:
        """The nearest card in a direction, preferring one straight ahead."""
        corners = self.boxes[self.backdrops :, :2] - self.boxes[card, :2]
        ahead, aside = corners @ (dx, dy), np.abs(corners @ (dy, dx))
        cost = np.where(ahead > 20, ahead + 3 * aside, np.inf)
        return int(cost.argmin()) + self.backdrops if np.isfinite(cost).any() else None

    def _connect(self, tops: list[float]) -> Floats:
        lefts, rights = self.boxes[:, 0].tolist(), self.boxes[:, 2].tolist()
        ends: list[Box] = []
        for source, card in enumerate(self.cards):
            links = [] if card.kind in DECORATIONS else self._links_of(source, card)
            heights = pin_heights(card)
            # Tags keep out of the way of the wires that go on to other cards.
            drop = _TAG_PITCH if any(link.reach is Reach.CARD for link in links) else 0
            tag_y = -np.inf
            for link in links:
                x, y = rights[source], tops[source] + heights.get(link.wire.pin, PORT)
                if link.reach is Reach.CARD:
                    ends.append((x, y, lefts[link.target], tops[link.target] + PORT))
                else:
                    tag_y = max(tag_y + _TAG_PITCH, y + (0 if heights else drop))
                    ends.append((x, y, x + _TAG_GAP, tag_y))
            self.links += links
            self._first_link.append(len(self.links))
        return np.array(ends, float).reshape(-1, 4)

    def _links_of(self, source: int, card: Card) -> list[Link]:
        links = []
        for wire in card.wires:
            target = self.index.get(wire.target)
            if target is not None:
                links.append(Link(source, target, wire, Reach.CARD))
            elif wire.target == END:
                links.append(Link(source, source, wire, Reach.END))
            else:
                reach = Reach.OTHER_BOARD if self.story.card(wire.target) else Reach.MISSING
                links.append(Link(source, source, wire, reach))
        links += [Link(source, source, Wire(pin, ""), Reach.MISSING) for pin in card.broken_wires]
        if card.jump:
            reach = Reach.JUMP if self.story.card(card.jump) else Reach.MISSING
            links.append(Link(source, source, Wire(JUMP_PIN, card.jump), reach))
        return links

    def _link_boxes(self) -> Floats:
        starts, stops = self.ends[:, :2], self.ends[:, 2:]
        boxes = np.hstack([np.minimum(starts, stops) - (60, 16), np.maximum(starts, stops) + np.array([TAG_WIDTH, 16])])
        boxes[stops[:, 0] < starts[:, 0]] += (0, -DETOUR, 0, DETOUR)
        return boxes


def _enclose(boxes: Floats) -> Box:
    xs, ys = boxes[:, 0::2], boxes[:, 1::2]
    return float(xs.min()), float(ys.min()), float(xs.max()), float(ys.max())


def arrange(cards: Sequence[Card]) -> Floats:
    """An (x, y) from (0, 0) onward for each of the cards that have no place of their own."""
    rows, columns = np.divmod(np.arange(len(cards)), isqrt(len(cards) // 2) + 1)
    return np.column_stack([columns * PITCH[0], rows * PITCH[1]]).astype(float)


def _places(cards: Sequence[Card], heights: Floats) -> Floats:
    """Cards lie where the author put them. Those with no place, or hidden right under another, go below the rest."""
    places = np.zeros((len(cards), 2))
    taken: dict[tuple[float, float, bool], int] = {}
    for number, card in enumerate(cards):
        x, y = card.x, card.y
        if x is not None and y is not None and isfinite(x) and isfinite(y):
            taken.setdefault((x, y, card.kind == "backdrop"), number)
    placed = list(taken.values())
    loose = np.setdiff1d(np.arange(len(cards)), placed)
    corner = (0.0, 0.0)
    if taken:
        authored = np.array(list(taken), float)
        places[placed] = np.column_stack([_close_gaps(authored[:, 0]), _close_gaps(authored[:, 1])])
        corner = places[placed, 0].min(), (places[placed, 1] + heights[placed]).max() + PITCH[1] / 2
    places[loose] = arrange([cards[number] for number in loose.tolist()]) + corner
    return places


def _close_gaps(values: Floats) -> Floats:
    """The same order from zero, with any vast emptiness shrunk: one stray card must not make the rest a speck."""
    distinct, position = np.unique(values, return_inverse=True)
    gaps = np.diff(distinct / 2)  # Halved, since the gap between the largest numbers is itself too large.
    gaps[gaps > _WIDEST_GAP / 2] = PITCH[0]
    return np.concatenate([[0], np.cumsum(gaps * 2)])[position]
