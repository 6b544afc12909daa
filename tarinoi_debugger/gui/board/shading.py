"""Coverage on one board. Played cards are ticked and the rest hatched; from afar, played ones are the bright ones."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QPainter, QPen

from tarinoi_debugger.analysis.coverage import Coverage
from tarinoi_debugger.gui.board.faces import corner_radius
from tarinoi_debugger.gui.board.overlay import stroke
from tarinoi_debugger.gui.board.scene import Scene, box_of
from tarinoi_debugger.gui.theme import colors, draw_pill, faded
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
        """The wires, and the cards too where they are drawn as a crowd."""
        scene, layout = self.scene, self.scene.layout
        crowd = not scene.shows_cards(zoom)
        painter.save()
        if crowd:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.fillRect(area, faded(colors().canvas, 0.75))
        links = layout.link_index.touching(box_of(area))
        links = links[self.links[links]]
        if not crowd and len(links) <= _MOST_CURVES:
            for link in links.tolist():
                scene.wires.draw(painter, link, stroke(faded(colors().good, 0.6), 6, zoom))
        elif len(links) <= _MOST_LINES:
            painter.setPen(QPen(colors().good, 0))
            painter.drawLines(scene.wires.lines(links))
        if crowd:
            cards = layout.cards_in(box_of(area))
            cards = cards[self.cards[cards]]
            if len(cards) <= _MOST_LINES:
                scene.paint_blocks(painter, cards)
            else:
                scene.paint_specks(painter, cards, area, zoom)
        painter.restore()

    def mark(self, painter: QPainter, card: Card, rect: QRectF) -> None:
        if card.kind in DECORATIONS:
            return
        c, radius = colors(), corner_radius(card, rect)
        painter.setPen(Qt.PenStyle.NoPen)
        if self.cards[self.scene.layout.index[card.id]]:
            painter.setBrush(faded(c.good, 0.16))
            painter.drawRoundedRect(rect, radius, radius)
            painter.setFont(self.scene.fonts.heading)
            draw_pill(painter, QRectF(rect.right() - 14, rect.bottom() - 14, _TICK, _TICK), "✓", c.good)
        else:
            painter.setBrush(QBrush(faded(c.muted, 0.4), Qt.BrushStyle.BDiagPattern))
            painter.drawRoundedRect(rect, radius, radius)
