"""The playthrough, problems, coverage and the selection, painted over the map."""

from collections import defaultdict
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from tarinoi_debugger.analysis.map.marks import Marks
from tarinoi_debugger.gui.board.painting.overlay import stroke
from tarinoi_debugger.gui.board.painting.scene import box_of
from tarinoi_debugger.gui.board.painting.wires import curve
from tarinoi_debugger.gui.features.map.layout import PORT
from tarinoi_debugger.gui.features.map.scene import ROWS_ZOOM, MapScene, draw_arrow
from tarinoi_debugger.gui.shell.drawing import draw_box, draw_pill, pill_size
from tarinoi_debugger.gui.shell.theme import colors, faded
from tarinoi_debugger.gui.widgets.problem_marks import SIGNS, kind_color

_BADGES_ZOOM = 0.16
_MOST_TURNS = 3
_MOST_LIT = 300


class MapOverlay:
    """`turns` and `problems` go by a box's place in the layout."""

    def __init__(self, scene: MapScene, marks: Marks) -> None:
        self._scene, self._marks = scene, marks
        places = defaultdict(list)
        for place, box in enumerate(scene.layout.shown):
            for name in box.dialogues or [("card", box.subject.name)] * (box.subject.kind == "card"):
                places[name].append(place)
        self.turns: dict[int, list[int]] = defaultdict(list)
        self.problems: dict[int, list[str]] = defaultdict(list)
        for turn, dialogue in enumerate(marks.path, 1):
            for place in places[dialogue]:
                self.turns[place].append(turn)
        for card, kind in marks.problems:
            for place in (*places[marks.game.home.get(card, "")], *places["card", card]):
                self.problems[place].append(kind)
        self.current = places[marks.path[-1]] if marks.path else []
        self._hops = {(a, b) for one, two in set(pairwise(marks.path)) for a in places[one] for b in places[two]}

    def paint(self, painter: QPainter, area: QRectF, zoom: float) -> None:
        scene, layout, c = self._scene, self._scene.layout, colors()
        if self._hops:
            for wire, (link, _) in enumerate(layout.wires):
                if (layout.place[link.source], layout.place[link.target]) in self._hops:
                    scene.draw_wire(painter, wire, stroke(c.accent, 2.5, zoom))
        seen = layout.box_index.touching(box_of(area, 40))
        for place in seen:
            rect = scene.rect(place)
            if (share := self._marks.share(layout.shown[place].dialogues)) and share[1]:
                bar = QRectF(rect.left() + 8, rect.bottom() - 3, rect.width() - 16, max(5, 2 / zoom))
                painter.fillRect(bar, c.border)
                painter.fillRect(QRectF(bar.left(), bar.top(), bar.width() * share[0] / share[1], bar.height()), c.good)
            if place in self.turns:
                pen = stroke(c.accent, 3 if place in self.current else 1.2, zoom)
                draw_box(painter, rect.adjusted(-2, -2, 2, 2), 10, faded(c.accent, 0.08), pen)
            if place in self.problems and zoom < _BADGES_ZOOM:
                painter.fillRect(rect, kind_color(self.problems[place][0]))
        for place in seen if zoom >= _BADGES_ZOOM else ():
            self._paint_badges(painter, place, zoom)

    def paint_selection(self, painter: QPainter, place: int, zoom: float) -> None:
        """With all its links, even those that a busy map leaves out."""
        scene, layout, c = self._scene, self._scene.layout, colors()
        wires = {id(link): wire for wire, (link, _) in enumerate(layout.wires)}
        own = [each for each in layout.chart.links if place in map(layout.place.get, (each.source, each.target))]
        for link in own[:_MOST_LIT]:
            if id(link) in wires:
                scene.draw_wire(painter, wires[id(link)], stroke(c.text, 1.8, zoom))
            elif not layout.chart.centre:
                start, end = scene.rect(link.source), scene.rect(link.target)
                path = curve(start.right(), start.bottom() - 12, end.left(), end.top() + PORT)
                draw_arrow(painter, path, link, QPen(faded(c.text, 0.35), 0))
        draw_box(painter, scene.rect(place).adjusted(-5, -5, 5, 5), 12, None, stroke(c.text, 1.5, zoom))

    def _paint_badges(self, painter: QPainter, place: int, zoom: float) -> None:
        rect = self._scene.rect(place)
        if turns := self.turns.get(place):
            text = "… " * (len(turns) > _MOST_TURNS) + ", ".join(map(str, turns[-_MOST_TURNS:]))
            self._badge(painter, rect.topLeft(), "▶ " * (place in self.current) + text, colors().accent, zoom, 0)
        if kinds := self.problems.get(place):
            self._badge(painter, rect.topRight(), f"{SIGNS[kinds[0]]} {len(kinds)}", kind_color(kinds[0]), zoom, 1)

    def _badge(self, painter: QPainter, corner: QPointF, text: str, color: QColor, zoom: float, side: int) -> None:
        painter.save()
        painter.setFont(self._scene.fonts.heading)
        size, scale = pill_size(painter.fontMetrics(), text), min(max(1, 0.75 / zoom), 2.2)
        painter.translate(corner)
        painter.scale(scale, scale)
        # From afar a title fills its box, so the badge moves out onto the corner.
        left = -size.width() * (side if zoom >= ROWS_ZOOM else 0.65 * side)
        draw_pill(painter, QRectF(left, 6 - size.height(), size.width(), size.height()), text, color)
        painter.restore()
