"""Where a board's cards and wires lie. No Qt here, so that a large board can be laid out in the background."""

from array import array
from bisect import bisect_left
from enum import Enum, auto
from math import inf
from typing import NamedTuple

from tarinoi_debugger.gui.board.geometry.auto_layout import arrange
from tarinoi_debugger.gui.board.geometry.auto_layout_bands import Block, Point, Route
from tarinoi_debugger.gui.board.geometry.boxes import Box, BoxIndex, Indexes, enclose, enclose_points, nearest_toward
from tarinoi_debugger.gui.board.geometry.places import authored_places
from tarinoi_debugger.gui.board.geometry.shapes import PORT, pin_heights, shape
from tarinoi_debugger.story.graph import DECORATIONS, END, JUMP_PIN, Card, Wire
from tarinoi_debugger.story.story import Story

TAG_WIDTH = 150
DETOUR = 260
"""How far above or below its ends a back wire may look for a free lane."""
_TAG_GAP, _TAG_PITCH = 24, 26
_SHORT_TAG_WIDTH = 76
_BELOW_PLACED = 80
TONES = ("muted", "player", "npc", "good", "warning", "border", "spent", "text")
"""The theme colours that tell cards apart."""
_KIND_TONES = {
    "start": "good",
    "annotation": "warning",
    "backdrop": "border",
    "choice": "player",
    "random": "spent",
    "branch": "warning",
    "end": "text",
}


class WireEnd(Enum):
    """Where a wire leads. All but the first end in a tag beside their card."""

    CARD = auto()
    END = auto()
    MISSING = auto()
    OTHER_BOARD = auto()
    JUMP = auto()


class PlacedWire(NamedTuple):
    """A wire on the board. `source` and `target` index its cards; a wire to a tag has its source for both."""

    source: int
    target: int
    wire: Wire
    reach: WireEnd


def tone(card: Card) -> str:
    return card.role or _KIND_TONES.get(card.kind, "muted")


class Layout:
    """`boxes`, `lefts`, `tops` and `tones` follow `cards`, and `ends` (x1, y1, x2, y2) follows `links`.

    Cards lie where the author put them. The rest are arranged below those, and the links among them have `routes`.
    `frames` has the title and box of each scene so arranged.
    """

    def __init__(self, story: Story, board: str | None) -> None:
        self.story, self.board = story, board
        # Later cards are painted over earlier ones.
        cards = story.cards(board) if board is not None else ()
        self.cards = sorted(cards, key=lambda card: (card.kind != "backdrop", card.kind != "annotation"))
        self.index = {card.id: number for number, card in enumerate(self.cards)}
        self.backdrops = sum(card.kind == "backdrop" for card in self.cards)
        self.tones = bytes(TONES.index(tone(card)) for card in self.cards)
        self.links: list[PlacedWire] = []
        self._first_link = [0]
        self.routes: dict[int, Route] = {}
        self.frames: list[tuple[str, Box]] = []
        levels = self._connect()
        shapes = [shape(card) for card in self.cards]
        places = self._place(shapes, levels)
        self.boxes: list[Box] = [
            (x, y + drop, x + width, y + height + drop)
            for (x, y), (drop, width, height) in zip(places, shapes, strict=True)
        ]
        self.lefts, self.tops = (array("d", [box[side] for box in self.boxes]) for side in (0, 1))
        self.ends = self._ends(places, levels)
        route_boxes = {link: enclose_points(route) for link, route in self.routes.items()}
        frame_boxes = [box for _, box in self.frames]
        self.card_index, self.frame_index = BoxIndex(self.boxes), BoxIndex(frame_boxes)
        self.link_index = BoxIndex(self._link_boxes(route_boxes))
        self.bounds = enclose([*self.boxes, *self.ends, *route_boxes.values(), *frame_boxes])

    def links_from(self, card_id: str) -> range:
        number = self.index.get(card_id)
        return range(0) if number is None else range(*self._first_link[number : number + 2])

    def card_at(self, x: float, y: float) -> int | None:
        """The topmost card. A backdrop does not count: it is part of the ground."""
        found = self.card_index.touching((x, y, x, y))
        return found[-1] if found and found[-1] >= self.backdrops else None

    def cards_in(self, area: Box) -> Indexes:
        found = self.card_index.touching(area)
        return found[bisect_left(found, self.backdrops) :]

    def neighbour(self, card: int, dx: int, dy: int) -> int | None:
        return nearest_toward(self.boxes, card, dx, dy, self.backdrops)

    def _connect(self) -> list[tuple[float, float]]:
        """Find the links. Gives, for each, how far below its source's `y` it begins, and its target's it ends."""
        levels = []
        for source, card in enumerate(self.cards):
            links = [] if card.kind in DECORATIONS else self._links_of(source, card)
            heights = pin_heights(card)
            # Tags keep out of the way of the wires that go on to other cards.
            drop = _TAG_PITCH if any(link.reach is WireEnd.CARD for link in links) else 0
            tag_y = -inf
            for link in links:
                y = heights.get(link.wire.pin, PORT)
                if link.reach is not WireEnd.CARD:
                    tag_y = max(tag_y + _TAG_PITCH, y + (0 if heights else drop))
                levels.append((y, PORT if link.reach is WireEnd.CARD else tag_y))
            self.links += links
            self._first_link.append(len(self.links))
        return levels

    def _ends(self, places: list[Point], levels: list[tuple[float, float]]) -> list[Box]:
        ends = []
        for (source, target, _, reach), (start, stop) in zip(self.links, levels, strict=True):
            right = self.boxes[source][2]
            left = self.boxes[target][0] if reach is WireEnd.CARD else right + _TAG_GAP
            ends.append((right, places[source][1] + start, left, places[target][1] + stop))
        return ends

    def _place(self, shapes: list[tuple[float, float, float]], levels: list[tuple[float, float]]) -> list[Point]:
        places, numbers = authored_places(self.cards), range(len(self.cards))
        if loose := [number for number in numbers if number not in places]:
            bottoms = (y + shapes[number][0] + shapes[number][2] + _BELOW_PLACED for number, (_, y) in places.items())
            places |= self._arrange(loose, max(bottoms, default=0), shapes, levels)
        return [places[number] for number in numbers]

    def _arrange(
        self, loose: list[int], top: float, shapes: list[tuple[float, float, float]], levels: list[tuple[float, float]]
    ) -> dict[int, Point]:
        loose.sort(key=lambda number: not self.cards[number].is_start)
        position = {number: position for position, number in enumerate(loose)}
        blocks: list[Block] = []
        wired = []
        for number in loose:
            drop, width, height = shapes[number]
            ways: list[tuple[int, float]] = []
            clearance, height = 0, drop + height
            for link in range(*self._first_link[number : number + 2]):
                _, target, _, reach = self.links[link]
                if reach is not WireEnd.CARD:
                    tag = TAG_WIDTH if reach is WireEnd.OTHER_BOARD else _SHORT_TAG_WIDTH
                    clearance, height = max(clearance, _TAG_GAP + tag), max(height, levels[link][1] + _TAG_PITCH / 2)
                elif target in position:
                    wired.append((link, (len(blocks), len(ways))))
                    ways.append((position[target], levels[link][0]))
            blocks.append(Block(width, height, PORT, ways, clearance, self.cards[number].scene))
        corners, routes, frames = arrange(blocks, top)
        self.routes = {link: routes[way] for link, way in wired}
        self.frames = list(frames.items())
        return dict(zip(loose, corners, strict=True))

    def _links_of(self, source: int, card: Card) -> list[PlacedWire]:
        links = []
        for wire in card.wires:
            target = self.index.get(wire.target)
            if target is not None:
                links.append(PlacedWire(source, target, wire, WireEnd.CARD))
            elif wire.target == END:
                # An end card says so itself.
                links += [] if card.kind == "end" else [PlacedWire(source, source, wire, WireEnd.END)]
            else:
                reach = WireEnd.OTHER_BOARD if self.story.card(wire.target) else WireEnd.MISSING
                links.append(PlacedWire(source, source, wire, reach))
        links += [PlacedWire(source, source, Wire(pin, ""), WireEnd.MISSING) for pin in card.broken_wires]
        if card.jump:
            reach = WireEnd.JUMP if self.story.card(card.jump) else WireEnd.MISSING
            links.append(PlacedWire(source, source, Wire(JUMP_PIN, card.jump), reach))
        return links

    def _link_boxes(self, route_boxes: dict[int, Box]) -> list[Box]:
        boxes: list[Box] = []
        for link, (x1, y1, x2, y2) in enumerate(self.ends):
            if link in route_boxes:
                left, top, right, bottom = route_boxes[link]
                boxes.append((left - 16, top - 16, right + 16, bottom + 16))
            else:
                room = 16 + DETOUR * (x2 < x1)
                boxes.append((min(x1, x2) - 60, min(y1, y2) - room, max(x1, x2) + TAG_WIDTH, max(y1, y2) + room))
        return boxes
