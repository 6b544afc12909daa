"""Places for cards that have none: a layered drawing that reads like a page.

Each scene runs left to right in columns, folded into several bands if it is long. Scenes lie one under another, in
as many stacks as keep the whole near the shape of a screen. A wire to another band leaves at the right, returns
beneath its band, and follows a track in the stack's left margin. All the wires to one card share their track.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from math import ceil, isqrt, sqrt
from typing import NamedTuple

from tarinoi_debugger.gui.board.geometry.auto_layout_bands import TRACK, Band, Block, Point, Route

_FOLD_AT = 14
_ASPECT = 1.6
_TITLE, _PADDING, _SCENE_GAP, _STACK_GAP = 38, 10, 50, 60
_MOST_TRACKS = 24


class Arrangement(NamedTuple):
    """A top left corner for each block, a route for each (block, way), and each scene's left, top, right and bottom."""

    corners: list[Point]
    routes: dict[tuple[int, int], Route]
    frames: dict[str, tuple[float, float, float, float]]


@dataclass
class _Row:
    """A band on the board. Each dict gives the band's own number for a block, or for the wires to one."""

    band: Band
    members: dict[int, int]
    inlets: dict[int, int]
    outlets: dict[int, int]
    stack: int = 0
    x: float = 0
    y: float = 0
    turns: dict[int, Point] = field(default_factory=dict)
    """For each outlet, how far right of `x` its wires turn down, and the level at which they return."""

    def route(self, source: int, way: int) -> Route:
        return [(x + self.x, y + self.y) for x, y in self.band.route(source, way)]


def arrange(blocks: Sequence[Block], top: float = 0) -> Arrangement:
    """Earlier blocks are preferred as beginnings. Nothing lies above or left of (0, `top`)."""
    groups = _groups(blocks)
    folds = [_fold(blocks, group) for group in groups]
    band_of = {number: id(columns) for bands in folds for columns in bands for number in columns}
    entered = {
        target for number, block in enumerate(blocks) for target, _ in block.ways if band_of[target] != band_of[number]
    }
    scenes = [[_row(blocks, columns, entered) for columns in bands] for bands in folds]
    _stack_scenes(scenes, [bool(blocks[group[0]].scene) for group in groups], top)
    rows = [row for scene in scenes for row in scene]
    row_of = {number: row for row in rows for number in row.members}
    tracks = _spread_stacks(rows, row_of)
    corners = [(0.0, 0.0)] * len(blocks)
    routes = {}
    for row in rows:
        for number, member in row.members.items():
            x, y = row.band.corner(member)
            corners[number] = x + row.x, y + row.y
            for way, (target, _) in enumerate(blocks[number].ways):
                route = routes[number, way] = row.route(member, way)
                if target not in row.members:
                    route += _between(row, route[-1][1], row_of[target], target, tracks, top)
    frames = {
        title: (rows[0].x, rows[0].y - _TITLE, rows[0].x + _width(rows), rows[-1].y + rows[-1].band.height + _PADDING)
        for group, rows in zip(groups, scenes, strict=True)
        if (title := blocks[group[0]].scene)
    }
    return Arrangement(corners, routes, frames)


def _groups(blocks: Sequence[Block]) -> list[list[int]]:
    """The blocks of each scene. Those of no scene are grouped by what is wired together."""
    leaders = list(range(len(blocks)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    for number, block in enumerate(blocks):
        for target, _ in () if block.scene else block.ways:
            if not blocks[target].scene:
                leaders[leader(target)] = leader(number)
    groups: dict[str | int, list[int]] = {}
    for number, block in enumerate(blocks):
        groups.setdefault(block.scene or leader(number), []).append(number)
    return list(groups.values())


def _layers(blocks: Sequence[Block], group: list[int]) -> dict[int, int]:
    """Each block's longest distance from a beginning, not counting wires that close a loop. In reading order."""
    inside = set(group)
    onward = {number: [target for target, _ in blocks[number].ways if target in inside] for number in group}
    reached = {target for targets in onward.values() for target in targets}
    layers: dict[int, int] = {}
    finished: dict[int, int] = {}
    for root in (group[0], *(number for number in group if number not in reached), *group):
        if root in layers:
            continue
        layers[root] = 0
        path = [(root, iter(onward[root]))]
        while path:
            for target in path[-1][1]:
                if target not in layers:
                    layers[target] = 0
                    path.append((target, iter(onward[target])))
                    break
            else:
                finished[path.pop()[0]] = len(finished)
    for number, when in reversed(finished.items()):
        for target in onward[number]:
            if finished[target] < when:
                layers[target] = max(layers[target], layers[number] + 1)
    return layers


def _fold(blocks: Sequence[Block], group: list[int]) -> list[dict[int, int]]:
    """For each band of a group, its blocks and their columns, from 1."""
    layers = _layers(blocks, group)
    depth = max(layers.values()) + 1
    length = ceil(depth / ceil(depth / max(_FOLD_AT, isqrt(len(group)))))
    bands: list[dict[int, int]] = [{} for _ in range(0, depth, length)]
    for number, layer in layers.items():
        bands[layer // length][number] = layer % length + 1
    return bands


def _row(blocks: Sequence[Block], columns: dict[int, int], entered: set[int]) -> _Row:
    members = {number: member for member, number in enumerate(columns)}
    inlets = {number: inlet for inlet, number in enumerate((n for n in columns if n in entered), len(members))}
    outlets: dict[int, int] = {}

    def renumber(target: int) -> int:
        if target in members:
            return members[target]
        return outlets.setdefault(target, len(members) + len(inlets) + len(outlets))

    own = [
        Block(*block[:3], [(renumber(target), pin) for target, pin in block.ways], block.clearance)
        for block in map(blocks.__getitem__, columns)
    ]
    own += [Block(0, 0, 0, [(members[number], 0)]) for number in inlets] + [Block(0, 0, 0, ())] * len(outlets)
    last = max(columns.values()) + 1
    roots = [inlets.get(number, members[number]) for number, column in columns.items() if column == 1]
    places = [*columns.values(), *[0] * len(inlets), *[last] * len(outlets)]
    return _Row(Band(own, places, last, [*roots, *inlets.values()]), members, inlets, outlets)


def _width(scene: list[_Row]) -> float:
    return max(row.band.width for row in scene)


def _depth(row: _Row) -> float:
    """With the wires that return beneath it."""
    return row.band.height + (2 * _PADDING + TRACK * len(row.outlets) if row.outlets else 0)


def _stack_scenes(scenes: list[list[_Row]], titled: list[bool], top: float) -> None:
    """Give each row its `stack`, `y` and `turns`."""
    heights = [
        sum(map(_depth, scene)) + (_TITLE + _SCENE_GAP if title else _PADDING)
        for scene, title in zip(scenes, titled, strict=True)
    ]
    area = sum(height * _width(scene) for scene, height in zip(scenes, heights, strict=True))
    stacks = max(1, int(sum(heights) / sqrt(area / _ASPECT))) if scenes else 1
    # Wires from one stack to another pass above them all.
    top += _MOST_TRACKS * TRACK if stacks > 1 and any(titled) else 0
    limit, stack, used = sum(heights) / stacks, 0, 0.0
    for scene, height, title in zip(scenes, heights, titled, strict=True):
        if used and used + height / 2 > limit and stack + 1 < stacks:
            stack, used = stack + 1, 0
        y, width = top + used + _TITLE * title, _width(scene)
        used += height
        for row in scene:
            row.stack, row.y = stack, y
            # The lowest outlet turns first, so that they do not cross.
            for turn, target in enumerate(sorted(row.outlets, key=lambda n: -row.band.corner(row.outlets[n])[1]), 1):
                row.turns[target] = width + 4 + TRACK * turn, y + row.band.height + _PADDING + 4 + TRACK * turn
            y += _depth(row)


def _spread_stacks(rows: list[_Row], row_of: dict[int, _Row]) -> dict[tuple[int, int], int]:
    """Give each row its `x`. Returns the track, from 1, that the wires to a block take beside a stack."""
    count = rows[-1].stack + 1 if rows else 0
    levels: list[dict[int, list[float]]] = [{} for _ in range(count)]
    widths = [0.0] * count
    for row in rows:
        widths[row.stack] = max(widths[row.stack], row.band.width, *(x for x, _ in row.turns.values()))
        for target, inlet in row.inlets.items():
            levels[row.stack].setdefault(target, []).append(row.y + row.band.corner(inlet)[1])
        for target, (_, level) in row.turns.items():
            levels[row.stack].setdefault(target, []).append(level)
            if row_of[target].stack != row.stack:
                for stack in (row.stack, row_of[target].stack):
                    levels[stack].setdefault(target, []).append(0)
    tracks, lefts, x = {}, [], 0.0
    for stack, width in enumerate(widths):
        shared = _share_tracks({target: (min(ys), max(ys)) for target, ys in levels[stack].items()})
        tracks.update({(stack, target): track for target, track in shared.items()})
        lefts.append(x + TRACK * (max(shared.values(), default=-1) + 1))
        x = lefts[-1] + width + _STACK_GAP
    for row in rows:
        row.x = lefts[row.stack]
    return tracks


def _share_tracks(spans: dict[int, tuple[float, float]]) -> dict[int, int]:
    """Spans that overlap get different tracks, as far as there are enough."""
    busy: list[tuple[float, int]] = []
    free: list[int] = []
    tracks = {}
    for target, (top, bottom) in sorted(spans.items(), key=lambda item: item[1]):
        while busy and busy[0][0] + TRACK < top:
            heappush(free, heappop(busy)[1])
        track = heappop(free) if free else len(busy)
        heappush(busy, (bottom, track))
        tracks[target] = track % _MOST_TRACKS + 1
    return tracks


def _between(
    source: _Row, level: float, row: _Row, target: int, tracks: dict[tuple[int, int], int], top: float
) -> Route:
    """From an outlet of `source`, at `level`, to the block `target` of another row."""
    turn, back = source.turns[target]
    out, home = (each.x - 4 - TRACK * tracks[each.stack, target] for each in (source, row))
    route = [(source.x + turn, level), (source.x + turn, back), (out, back)]
    if source.stack != row.stack:
        above = top + TRACK * (_MOST_TRACKS - 2 - (tracks[row.stack, target] + row.stack * 5) % (_MOST_TRACKS - 2))
        route += [(out, above), (home, above)]
    rest = row.route(row.inlets[target], 0)
    return [*route, (home, rest[0][1]), *rest]
