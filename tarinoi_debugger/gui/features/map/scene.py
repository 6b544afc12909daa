"""The map as a `Drawing`, in the board's looks."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF

from tarinoi_debugger.analysis.map.charts import ChartBox, Link
from tarinoi_debugger.gui.board.painting.faces import Faces, Fonts
from tarinoi_debugger.gui.board.painting.scene import box_of, rect_of
from tarinoi_debugger.gui.board.painting.wires import route_path, wire_color
from tarinoi_debugger.gui.features.map.layout import HEADER, ROW, MapLayout
from tarinoi_debugger.gui.shell.drawing import draw_box
from tarinoi_debugger.gui.shell.theme import colors, faded, isolated, mix
from tarinoi_debugger.story.phrases import count, one_line

ROWS_ZOOM = 0.55
_TITLES_ZOOM = 0.16
_TONES = {"dialogue": "good", "folder": "npc", "variable": "spent", "card": "player"}
_MOST_NAMED = 3


class MapScene:
    def __init__(self, layout: MapLayout) -> None:
        self.layout = layout
        self.fonts = Fonts()
        self.bounds = rect_of(layout.bounds).adjusted(-24, -30, 24, 24)
        self._faces = Faces(layout.chart.story, self.fonts)
        self._paths: dict[int, QPainterPath] = {}

    @property
    def empty(self) -> bool:
        return not self.layout.shown

    def rect(self, place: int) -> QRectF:
        return rect_of(self.layout.boxes[place])

    def paint(self, painter: QPainter, area: QRectF, zoom: float = 1) -> None:
        layout = self.layout
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, zoom >= _TITLES_ZOOM)
        for _, frame in layout.frames:
            self._faces.draw_backdrop(painter, rect_of(frame))
        color = faded(wire_color(), 0.55) if layout.in_grid else wire_color()
        for wire in layout.wire_index.touching(box_of(area, 10)):
            self.draw_wire(painter, wire, QPen(color, 1.5 if zoom >= ROWS_ZOOM else 0))
        if zoom < _TITLES_ZOOM:
            self.paint_rough(painter, area, zoom)
        else:
            for place in layout.box_index.touching(box_of(area, 4)):
                self.draw_box(painter, place, zoom)
        for folder, frame in layout.frames:
            title, rect = f"▾ {folder.path}", rect_of(frame)
            fits = self._faces.title_fits(title, rect, zoom)
            self._faces.draw_title(painter, title if fits else f"▾ {folder.label}", rect, zoom, 40)
        painter.restore()

    def paint_rough(self, painter: QPainter, area: QRectF, zoom: float) -> None:
        for place in self.layout.box_index.touching(box_of(area)):
            painter.fillRect(self.rect(place), mix(colors().canvas, _color(self.layout.shown[place]), 0.5))

    def paint_tiny(self, painter: QPainter, zoom: float) -> None:
        self.paint_rough(painter, self.bounds, zoom)

    def draw_wire(self, painter: QPainter, wire: int, pen: QPen) -> None:
        link, route = self.layout.wires[wire]
        if wire not in self._paths:
            self._paths[wire] = route_path(route)
        draw_arrow(painter, self._paths[wire], link, pen)

    def draw_box(self, painter: QPainter, place: int, zoom: float) -> None:
        """From afar the title takes the whole box, and keeps a size that can be read."""
        c, layout, rect = colors(), self.layout, self.rect(place)
        box, color = layout.shown[place], _color(layout.shown[place])
        fill, edge = mix(c.card, color, 0.08), QPen(mix(c.border, color, 0.5), 1)
        if folded := box.subject.kind == "folder":
            draw_box(painter, rect.translated(3, 3), 8, fill, edge)
        draw_box(
            painter, rect, 8, fill, QPen(color, 2) if layout.place.get(0) == place and layout.chart.centre else edge
        )
        title = "▸ " * folded + box.title
        if zoom < ROWS_ZOOM:
            font = QFont(self.fonts.title)
            font.setPixelSize(min(round(10 / zoom), 34))
            room = rect.adjusted(6, 0, -6, 0)
            wrapping = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            while font.pixelSize() > 16 and not room.contains(QFontMetricsF(font).boundingRect(room, wrapping, title)):
                font.setPixelSize(font.pixelSize() - 3)
            painter.setFont(font)
            painter.setPen(c.text)
            painter.drawText(room, wrapping, one_line(title))
            return
        line = QRectF(rect.left() + 10, rect.top() + 6, rect.width() - 20, ROW)
        _write(painter, line, title, self.fonts.title, c.text)
        _write(painter, line.translated(0, ROW), box.detail, self.fonts.heading, color)
        rows = [self._label(link, line.width()) for link in layout.rows[place]]
        rows += [f"+ {count(layout.more[place], 'more link')}"] * bool(layout.more[place])
        for row, text in enumerate(rows if layout.names_links else ()):
            line.moveTop(rect.top() + HEADER + ROW * row)
            _write(painter, line, text, self.fonts.code, c.muted, Qt.AlignmentFlag.AlignRight)

    def _label(self, link: Link, room: float) -> str:
        words, metrics = link.words(self.layout.chart.story), QFontMetricsF(self.fonts.code)
        for named in range(_MOST_NAMED, 0, -1):
            label = ", ".join(words[:named]) + (f" +{len(words) - named}" if len(words) > named else "")
            if metrics.horizontalAdvance(label) <= room:
                break
        return label


def draw_arrow(painter: QPainter, path: QPainterPath, link: Link, pen: QPen) -> None:
    """Dashed if play itself can go that way, as in the diagrams of a board."""
    pen = QPen(pen)
    pen.setStyle(Qt.PenStyle.DashLine if link.jumps else Qt.PenStyle.SolidLine)
    painter.strokePath(path, pen)
    tip, head = path.currentPosition(), QPainterPath()
    head.addPolygon(QPolygonF([tip, tip + QPointF(-9, -5), tip + QPointF(-9, 5)]))
    painter.fillPath(head, pen.color())


def _color(box: ChartBox) -> QColor:
    color: QColor = getattr(colors(), _TONES[box.subject.kind])
    return color


def _write(
    painter: QPainter,
    rect: QRectF,
    text: str,
    font: QFont,
    color: QColor,
    side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
) -> None:
    painter.setFont(font)
    painter.setPen(color)
    fitted = QFontMetricsF(font).elidedText(one_line(text), Qt.TextElideMode.ElideMiddle, rect.width())
    painter.drawText(rect, side | Qt.AlignmentFlag.AlignVCenter, isolated(fitted))
