"""One band of an arranged board: blocks in given columns, stacked so that wires run straight and between them.

A run is a block, its first way on, that one's first way on, and so forth. Runs are laid depth first, each as high as
the ones before it allow. That keeps chains straight and options in order, and nested choices never cross.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

Point = tuple[float, float]
Route = list[Point]
"""The corners of a wire. A slanting leg is drawn as a curve, and stays between two columns."""

_GUTTER, _LEFT_EDGE, _RIGHT_EDGE = 96, 52, 80
TRACK = 12
"""Between wires that run side by side."""
_BLOCK_MARGIN, _LANE_MARGIN = 13, 8
_GUTTER_TRACKS, _GUTTER_TRACK = 4, 7


class Block(NamedTuple):
    """The room that a card takes. Wires come in `port` below its top; each way out is (target, height below its top).

    `clearance` is more room kept free at its right.
    """

    width: float
    height: float
    port: float
    ways: Sequence[tuple[int, float]]
    clearance: float = 0
    scene: str = ""


class Band:
    """The first and last columns hold only the points where wires from and to other bands meet its sides.

    `roots` must lead to every block by ways that go rightward.
    """

    def __init__(self, blocks: Sequence[Block], columns: Sequence[int], last: int, roots: Sequence[int]) -> None:
        self._blocks, self._columns = blocks, columns
        widths = [0.0] * (last + 1)
        for block, column in zip(blocks, columns, strict=True):
            widths[column] = max(widths[column], block.width + block.clearance)
        gutters = [_LEFT_EDGE, *[_GUTTER] * (last - 2), _RIGHT_EDGE]
        self._lefts = [0.0, *accumulate(width + gutter for width, gutter in zip(widths, gutters, strict=False))]
        self._rights = [left + width for left, width in zip(self._lefts, widths, strict=True)]
        self._floor = [0.0] * (last + 1)
        self._tops: dict[int, float] = {}
        self._lanes: dict[tuple[int, int], float] = {}
        self._last_lane: dict[int, tuple[int, float]] = {}
        self._tracks: dict[tuple[int, bool], dict[int, int]] = {}
        for root in roots:
            if root not in self._tops:
                self._stack(root)
        self._lay_back_lanes()
        self.width, self.height = self._lefts[-1], max(self._floor)

    def corner(self, block: int) -> Point:
        return self._lefts[self._columns[block]], self._tops[block]

    def route(self, source: int, way: int) -> Route:
        block = self._blocks[source]
        target, pin = block.ways[way]
        here, there = self._columns[source], self._columns[target]
        start = x1, y1 = self._lefts[here] + block.width, self._tops[source] + pin
        stop = x2, y2 = self._lefts[there], self._tops[target] + self._blocks[target].port
        if there <= here:
            lane = self._lanes[target, -1]
            right = self._rights[here] + 14 + self._track(here, target, leaving=True)
            left = x2 - 18 - self._track(there, target, leaving=False)
            return [start, (right, y1), (right, lane), (left, lane), (left, y2), stop]
        route = [start] if x1 == self._rights[here] else [start, (self._rights[here], y1)]
        if there > here + 1:
            lane = self._lanes[source, way]
            route += [(self._lefts[here + 1], lane), (self._rights[there - 1], lane)]
        return [*route, stop]

    def _track(self, column: int, target: int, *, leaving: bool) -> float:
        """Back wires to one card share a track beside a column, and those to others keep apart from it."""
        tracks = self._tracks.setdefault((column, leaving), {})
        return tracks.setdefault(target, len(tracks)) % _GUTTER_TRACKS * _GUTTER_TRACK

    def _stack(self, root: int) -> None:
        waiting = self._lay_run(root, self._columns[root], 0)[1]
        while waiting:
            source, way = waiting.pop()
            target, pin = self._blocks[source].ways[way]
            first, level = self._columns[source] + 1, self._tops[source] + pin
            if target not in self._tops:
                self._lanes[source, way], more = self._lay_run(target, first, level)
                waiting += more
            elif self._columns[target] > first:
                self._lanes[source, way] = self._lay_lane(target, first, level)

    def _lay_run(self, head: int, first: int, level: float) -> tuple[float, list[tuple[int, int]]]:
        """Lay the run that is entered at column `first`, no higher than `level`.

        Gives the level that it got, and the ways that branch off it, the next to lay last.
        """
        blocks, columns, floor = self._blocks, self._columns, self._floor
        run: list[tuple[int, int, float, int]] = []
        waiting: list[tuple[int, int]] = []
        number, drop = head, 0.0
        while True:
            block, column = blocks[number], columns[number]
            if first < column:
                level = max(level, max(floor[first:column]) + _LANE_MARGIN - drop)
            level = max(level, floor[column] + _BLOCK_MARGIN + block.port - drop)
            onward = [way for way, (target, _) in enumerate(block.ways) if columns[target] > column]
            goes_on = bool(onward) and block.ways[onward[0]][0] not in self._tops
            run.append((number, first, drop, onward[0] if goes_on else -1))
            waiting += [(number, way) for way in reversed(onward[goes_on:])]
            if not goes_on:
                break
            number, pin = block.ways[onward[0]]
            first, drop = column + 1, drop + pin - block.port
        for number, first, drop, way in run:
            block, column = blocks[number], columns[number]
            top = self._tops[number] = level + drop - block.port
            if first < column:
                self._fill(number, first, level + drop)
            floor[column] = top + block.height + _BLOCK_MARGIN
            if way >= 0:
                self._lanes[number, way] = top + block.ways[way][1]
        return level, waiting

    def _lay_lane(self, target: int, first: int, level: float) -> float:
        """A long wire joins the last one to the same card if nothing lies between them."""
        begins, lane = self._last_lane.get(target, (first + 1, 0))
        if begins > first or self._floor[first] != lane + _LANE_MARGIN:
            lane = max(level, max(self._floor[first : self._columns[target]]) + _LANE_MARGIN)
            self._fill(target, first, lane)
        return lane

    def _fill(self, target: int, first: int, lane: float) -> None:
        column = self._columns[target]
        self._floor[first:column] = [lane + _LANE_MARGIN] * (column - first)
        self._last_lane[target] = first, lane

    def _lay_back_lanes(self) -> None:
        """All the wires back to one card share a lane under the columns they pass. Short loops lie inside long ones."""
        columns = self._columns
        furthest: dict[int, int] = {}
        for block, column in zip(self._blocks, columns, strict=True):
            for target, _ in block.ways:
                if columns[target] <= column:
                    furthest[target] = max(column, furthest.get(target, 0))
        for target in sorted(furthest, key=lambda target: furthest[target] - columns[target]):
            first, stop = columns[target], furthest[target] + 1
            lane = self._lanes[target, -1] = max(self._floor[first:stop]) + _LANE_MARGIN
            self._floor[first:stop] = [lane + _LANE_MARGIN] * (stop - first)
