"""The scene cut into cached squares, so that panning and stepping only copy pixels."""

from collections import OrderedDict
from itertools import product
from math import ceil, floor

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPen, QPixmap

from tarinoi_debugger.gui.board.camera import Camera
from tarinoi_debugger.gui.board.faces import WORDS_ZOOM
from tarinoi_debugger.gui.board.scene import Scene
from tarinoi_debugger.gui.theme import colors, mix

TILE = 256
"""In device pixels, so that tiles meet exactly at any screen scale."""
_SCREENS_KEPT = 4
_DOT_PITCH = 32

Place = tuple[int, int]


class Tiles:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._tiles: OrderedDict[Place, QPixmap] = OrderedDict()
        self._look: tuple[float, float, int] | None = None

    def paint(self, painter: QPainter, camera: Camera, ratio: float) -> None:
        look = camera.zoom, ratio, colors().canvas.rgb()
        if look != self._look:
            self._look = look
            self._tiles.clear()
        left, top = round(camera.offset.x() * ratio), round(camera.offset.y() * ratio)
        columns = range(left // TILE, ceil((left + camera.size.width() * ratio) / TILE))
        rows = range(top // TILE, ceil((top + camera.size.height() * ratio) / TILE))
        places = list(product(columns, rows))
        missing = [place for place in places if place not in self._tiles]
        # Tiles are painted in blocks, since a card that lies across several is then drawn once.
        whole = {column for column in columns if all((column, row) not in self._tiles for row in rows)}
        for block in ([p for p in missing if p[0] in whole], [p for p in missing if p[0] not in whole]):
            if block:
                self._render(block, camera.zoom, ratio)
        for column, row in places:
            self._tiles.move_to_end((column, row))
            painter.drawPixmap(QPointF(column * TILE - left, row * TILE - top) / ratio, self._tiles[column, row])
        while len(self._tiles) > _SCREENS_KEPT * len(places):
            self._tiles.popitem(last=False)

    def _render(self, places: list[Place], zoom: float, ratio: float) -> None:
        columns, rows = zip(*places, strict=True)
        left, top = min(columns) * TILE, min(rows) * TILE
        sheet = QPixmap((max(columns) + 1) * TILE - left, (max(rows) + 1) * TILE - top)
        sheet.fill(colors().canvas)
        scale = zoom * ratio
        area = QRectF(left / scale, top / scale, sheet.width() / scale, sheet.height() / scale)
        with QPainter(sheet) as painter:
            painter.translate(-left, -top)
            painter.scale(scale, scale)
            if zoom >= WORDS_ZOOM:
                _paint_dots(painter, area, ratio)
            self._scene.paint(painter, area, zoom)
        for column, row in places:
            tile = self._tiles[column, row] = sheet.copy(column * TILE - left, row * TILE - top, TILE, TILE)
            tile.setDevicePixelRatio(ratio)


def _paint_dots(painter: QPainter, area: QRectF, ratio: float) -> None:
    xs, ys = np.meshgrid(
        np.arange(floor(area.left() / _DOT_PITCH) * _DOT_PITCH, area.right(), _DOT_PITCH, dtype=float),
        np.arange(floor(area.top() / _DOT_PITCH) * _DOT_PITCH, area.bottom(), _DOT_PITCH, dtype=float),
    )
    pen = QPen(mix(colors().canvas, colors().muted, 0.3), round(ratio))
    pen.setCosmetic(True)
    painter.setPen(pen)
    painter.drawPointsNp(xs.ravel(), ys.ravel())
