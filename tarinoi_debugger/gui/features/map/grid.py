"""The places of a busy map's boxes. Layers would say little of so many links, so they lie in rows, folder by folder."""

from collections.abc import Sequence
from math import sqrt

from tarinoi_debugger.gui.board.geometry.auto_layout_bands import Block, Route
from tarinoi_debugger.gui.board.geometry.boxes import Box

_Pair = tuple[float, float]
_GAP, _FRAME_GAP = (44, 28), (40, 44)
_MARGIN, _TITLE = 20, 56
_ASPECT = 2.2


def in_rows(blocks: Sequence[Block]) -> tuple[list[_Pair], dict[tuple[int, int], Route], dict[str, Box]]:
    """As `arrange`: each block's corner, the route of each way out, and each scene's frame."""
    scenes: dict[str, list[int]] = {}
    for number, block in enumerate(blocks):
        scenes.setdefault(block.scene, []).append(number)
    inner = [_shelve([blocks[number][:2] for number in numbers], _GAP) for numbers in scenes.values()]
    sizes = [(wide + 2 * _MARGIN, high + _TITLE + _MARGIN) for _, (wide, high) in inner]
    corners, frames = [(0.0, 0.0)] * len(blocks), {}
    for scene, (places, _), (wide, high), (left, top) in zip(
        scenes, inner, sizes, _shelve(sizes, _FRAME_GAP)[0], strict=True
    ):
        for number, (x, y) in zip(scenes[scene], places, strict=True):
            corners[number] = left + _MARGIN + x, top + _TITLE + y
        if scene:
            frames[scene] = left, top, left + wide, top + high
    routes = {
        (number, way): [(x + block.width, y + drop), (corners[to][0], corners[to][1] + blocks[to].port)]
        for number, (block, (x, y)) in enumerate(zip(blocks, corners, strict=True))
        for way, (to, drop) in enumerate(block.ways)
    }
    return corners, routes, frames


def _shelve(sizes: Sequence[_Pair], gap: _Pair) -> tuple[list[_Pair], _Pair]:
    """In the order of reading, to about the shape of the canvas. Gives the corners, and the size of the whole."""
    room = sqrt(_ASPECT * sum((wide + gap[0]) * (high + gap[1]) for wide, high in sizes))
    corners = []
    x = y = right = bottom = 0.0
    for wide, high in sizes:
        if x and x + wide / 2 > room:
            x, y = 0, bottom + gap[1]
        corners.append((x, y))
        right, bottom = max(right, x + wide), max(bottom, y + high)
        x += wide + gap[0]
    return corners, (right, bottom)
