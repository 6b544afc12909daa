"""The scene cut into cached squares, so that panning and stepping only copy pixels."""

from collections import OrderedDict
from functools import reduce
from itertools import product
from math import ceil, floor
from time import perf_counter

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF
from PySide6.QtGui import QPainter, QPen, QPixmap, QPolygonF

from tarinoi_debugger.gui.board.camera import Camera
from tarinoi_debugger.gui.board.painting.drawing import Drawing
from tarinoi_debugger.gui.board.painting.faces import WORDS_ZOOM
from tarinoi_debugger.gui.shell.theme import colors, mix

TILE = 256
"""In device pixels, so that tiles meet exactly at any screen scale."""
_SCREENS_KEPT = 4
_SHARPENING_SECONDS = 0.006
_DOT_PITCH = 32

TileKey = tuple[int, int]


class Tiles:
    """While `rough`, the last sharp view is scaled to stand in for the tiles that are missing."""

    def __init__(self, scene: Drawing) -> None:
        self._scene = scene
        # Following play, the zoom goes to and fro between a hub and its lines.
        self._tiles: OrderedDict[tuple[float, TileKey], QPixmap] = OrderedDict()
        self._zoom = 0.0
        self._look: tuple[float, int] | None = None
        self._last_sharp: tuple[float, dict[TileKey, QPixmap]] = 1, {}
        self.rough = False

    def paint(self, painter: QPainter, camera: Camera, ratio: float, *, sharpen: bool) -> None:
        """A rough view gains a few tiles each time that `sharpen` allows, until it has them all."""
        look = ratio, colors().canvas.rgb()
        if look != self._look:
            self.rough, self._look = False, look
            self._tiles.clear()
        self._zoom = zoom = camera.zoom
        left, top = round(camera.offset.x() * ratio), round(camera.offset.y() * ratio)
        columns = range(left // TILE, ceil((left + camera.size.width() * ratio) / TILE))
        rows = range(top // TILE, ceil((top + camera.size.height() * ratio) / TILE))
        places = list(product(columns, rows))
        if not self.rough:
            self._render_all(columns, rows, ratio)
        elif sharpen:
            self._render_some(columns, rows, ratio)
        shown = {place: self._tiles[zoom, place] for place in places if not self._lacks(place)}
        self.rough = len(shown) < len(places)
        if self.rough:
            self._paint_stand_in(painter, camera, ratio)
        else:
            self._last_sharp = camera.zoom, shown
        for (column, row), tile in shown.items():
            self._tiles.move_to_end((zoom, (column, row)))
            painter.drawPixmap(QPointF(column * TILE - left, row * TILE - top) / ratio, tile)
        while len(self._tiles) > _SCREENS_KEPT * len(places):
            self._tiles.popitem(last=False)

    def _lacks(self, place: TileKey) -> bool:
        return (self._zoom, place) not in self._tiles

    def _render_all(self, columns: range, rows: range, ratio: float) -> None:
        missing = [place for place in product(columns, rows) if self._lacks(place)]
        # Tiles are painted in blocks, since a card that lies across several is then drawn once.
        whole = {column for column in columns if all(self._lacks((column, row)) for row in rows)}
        for block in ([p for p in missing if p[0] in whole], [p for p in missing if p[0] not in whole]):
            if block:
                self._render(block, self._zoom, ratio)

    def _render_some(self, columns: range, rows: range, ratio: float) -> None:
        """A column at a time, from the middle outward."""
        deadline = perf_counter() + _SHARPENING_SECONDS
        for column in sorted(columns, key=lambda column: abs(2 * column - columns[0] - columns[-1])):
            if block := [(column, row) for row in rows if self._lacks((column, row))]:
                self._render(block, self._zoom, ratio)
                if perf_counter() > deadline:
                    return

    def _paint_stand_in(self, painter: QPainter, camera: Camera, ratio: float) -> None:
        zoom, tiles = self._last_sharp
        side = TILE / ratio * camera.zoom / zoom
        view = QRectF(QPointF(), camera.size).toAlignedRect()

        def corner(column: int, row: int) -> QPoint:
            return (QPointF(column, row) * side - camera.offset).toPoint()

        rects = [QRect(corner(column, row), corner(column + 1, row + 1) - QPoint(1, 1)) for column, row in tiles]
        if not reduce(QRect.united, rects, QRect()).contains(view):
            painter.fillRect(view, colors().canvas)
            painter.save()
            painter.setTransform(camera.transform)
            self._scene.paint_rough(painter, camera.area, camera.zoom)
            painter.restore()
        for rect, tile in zip(rects, tiles.values(), strict=True):
            if rect.intersects(view):
                painter.drawPixmap(rect, tile)

    def _render(self, places: list[TileKey], zoom: float, ratio: float) -> None:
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
            tile = self._tiles[zoom, (column, row)] = sheet.copy(column * TILE - left, row * TILE - top, TILE, TILE)
            tile.setDevicePixelRatio(ratio)


def _paint_dots(painter: QPainter, area: QRectF, ratio: float) -> None:
    left, top = (floor(edge / _DOT_PITCH) * _DOT_PITCH for edge in (area.left(), area.top()))
    column = QPolygonF([QPointF(left, y) for y in range(top, ceil(area.bottom()), _DOT_PITCH)])
    pen = QPen(mix(colors().canvas, colors().muted, 0.3), round(ratio))
    pen.setCosmetic(True)
    painter.setPen(pen)
    for _ in range(left, ceil(area.right()), _DOT_PITCH):
        painter.drawPoints(column)
        column.translate(_DOT_PITCH, 0)
