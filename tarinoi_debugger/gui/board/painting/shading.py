"""Coverage on one board. Played cards are ticked and the rest hatched; from afar, played ones are the bright ones."""

from math import ceil

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QPainter, QPen, QPixmap

from tarinoi_debugger.analysis.coverage import Coverage
from tarinoi_debugger.gui.board.painting.faces import corner_radius
from tarinoi_debugger.gui.board.painting.overlay import stroke
from tarinoi_debugger.gui.board.painting.scene import Scene, box_of
from tarinoi_debugger.gui.shell.drawing import clear_pixmap, draw_box, draw_pill, smooth_painter
from tarinoi_debugger.gui.shell.theme import colors, faded
from tarinoi_debugger.story.graph import DECORATIONS, Card

_MOST_CURVES = 150
_MOST_LINES = 3000
_TICK = 20


class Shading:
    """`cards` and `links` say, by their number in the layout, which have been played."""

    def __init__(self, scene: Scene, coverage: Coverage) -> None:
        self.scene, self.coverage = scene, coverage
        self.cards = np.zeros(len(scene.layout.cards), bool)
        self.links = np.zeros(len(scene.layout.links), bool)
        self._cards_read = self._wires_read = 0
        self._look = 1.0, 1.0, 0
        self._stamps: dict[tuple[bool, int, int, float], QPixmap] = {}

    def catch_up(self) -> None:
        layout, coverage = self.scene.layout, self.coverage
        for card in coverage.cards[self._cards_read :]:
            if card in layout.index:
                self.cards[layout.index[card]] = True
        wires = set(coverage.wires[self._wires_read :])
        for source in {source for source, _ in wires}:
            for link in layout.links_from(source):
                self.links[link] |= (source, layout.links[link].wire.target) in wires
        self._cards_read, self._wires_read = len(coverage.cards), len(coverage.wires)

    def paint_ground(self, painter: QPainter, area: QRectF, zoom: float) -> None:
        """The wires, and the cards too where they are drawn as a crowd. This comes before any `mark`."""
        look = zoom, painter.device().devicePixelRatioF(), colors().canvas.rgb()
        if look != self._look:
            self._look, self._stamps = look, {}
        scene, layout = self.scene, self.scene.layout
        crowd = not scene.shows_cards(zoom)
        painter.save()
        if crowd:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.fillRect(area, faded(colors().canvas, 0.75))
        links = np.asarray(layout.link_index.touching(box_of(area)), np.intp)
        links = links[self.links[links]]
        if not crowd and len(links) <= _MOST_CURVES:
            pen = stroke(faded(colors().good, 0.6), 6, zoom)
            for link in links.tolist():
                scene.wires.draw(painter, link, pen)
        elif len(links) <= _MOST_LINES:
            painter.setPen(QPen(colors().good, 0))
            painter.drawLines(scene.wires.lines(links.tolist()))
        if crowd:
            cards = np.asarray(layout.cards_in(box_of(area)), np.intp)
            scene.paint_crowd(painter, cards[self.cards[cards]].data, area, zoom)
        painter.restore()

    def mark(self, painter: QPainter, card: Card, rect: QRectF) -> None:
        if card.kind in DECORATIONS:
            return
        played = bool(self.cards[self.scene.layout.index[card.id]])
        kind = played, round(rect.width()), round(rect.height()), corner_radius(card, rect)
        if kind not in self._stamps:
            self._stamps[kind] = self._stamp(*kind)
        transform = painter.transform()
        painter.resetTransform()
        painter.drawPixmap(transform.map(rect.topLeft()), self._stamps[kind])
        painter.setTransform(transform)

    def _stamp(self, played: bool, width: int, height: int, radius: float) -> QPixmap:
        """Cards come in few sizes, and copying a mark costs far less than painting it."""
        c, (zoom, ratio, _) = colors(), self._look
        pixels = QSize(ceil((width + _TICK / 2) * zoom * ratio), ceil((height + _TICK / 2) * zoom * ratio))
        stamp = clear_pixmap(pixels, ratio)
        with smooth_painter(stamp) as painter:
            painter.scale(zoom, zoom)
            fill = faded(c.good, 0.16) if played else QBrush(faded(c.muted, 0.4), Qt.BrushStyle.BDiagPattern)
            draw_box(painter, QRectF(0, 0, width, height), radius, fill)
            if played:
                painter.setFont(self.scene.fonts.heading)
                draw_pill(painter, QRectF(width - 14, height - 14, _TICK, _TICK), "✓", c.good)
        return stamp
