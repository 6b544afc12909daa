"""A board as the author left it, painted on any `QPainter`, with less detail the further away it is."""

from bisect import bisect_left

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from tarinoi_debugger.gui.board.geometry.boxes import MOST_ONE_BY_ONE, Box, Indexes
from tarinoi_debugger.gui.board.geometry.layout import TONES, Layout, WireEnd
from tarinoi_debugger.gui.board.geometry.shapes import WIDTH
from tarinoi_debugger.gui.board.painting.faces import WORDS_ZOOM, Faces, Fonts
from tarinoi_debugger.gui.board.painting.wires import Wires, wire_color
from tarinoi_debugger.gui.shell.theme import colors, mix
from tarinoi_debugger.story.graph import Card

_BLOCKS_ZOOM, _SPECKS_ZOOM = 0.3, 0.1
_SMALL_BOARD = 500
_MANY_WIRES = 400
_MOST_BLOCKS = 3000
_TITLE_ROOM = 56


def box_of(rect: QRectF, margin: float = 0) -> Box:
    return rect.left() - margin, rect.top() - margin, rect.right() + margin, rect.bottom() + margin


def rect_of(box: Box) -> QRectF:
    left, top, right, bottom = box
    return QRectF(left, top, right - left, bottom - top)


class Scene:
    """A board as a `Drawing`."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.fonts = Fonts()
        self.faces = Faces(layout.story, self.fonts)
        self.wires = Wires(layout, self.fonts)
        self.bounds = rect_of(layout.bounds).adjusted(-40, -40, 80, 40)

    @property
    def empty(self) -> bool:
        return not self.layout.cards

    def rect(self, card: int) -> QRectF:
        return rect_of(self.layout.boxes[card])

    def cards_in(self, area: QRectF) -> list[tuple[Card, QRectF]]:
        return [(self.layout.cards[number], self.rect(number)) for number in self.layout.cards_in(box_of(area))]

    def shows_cards(self, zoom: float) -> bool:
        """Whether cards are drawn one by one at this zoom, and not as a crowd."""
        return zoom >= _BLOCKS_ZOOM or len(self.layout.cards) <= _SMALL_BOARD

    def paint(self, painter: QPainter, area: QRectF, zoom: float = 1) -> None:
        """Paint all that touches `area`, with the detail that suits `zoom`."""
        layout = self.layout
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.shows_cards(zoom))
        # A backdrop's title may stand above its frame.
        reach = (*box_of(area, 6)[:3], area.bottom() + 30 / zoom)
        found = layout.card_index.touching(reach)
        backdrops = bisect_left(found, layout.backdrops)
        for backdrop in found[:backdrops]:
            note = layout.cards[backdrop]
            self.faces.draw_backdrop(painter, self.rect(backdrop))
            self.faces.draw_title(painter, note.text + "  ·  draft" * note.draft, self.rect(backdrop), zoom)
        frames = [layout.frames[frame] for frame in layout.frame_index.touching(reach)]
        for _, box in frames:
            self.faces.draw_backdrop(painter, rect_of(box))
        cards = found[backdrops:]
        if self.shows_cards(zoom):
            self._paint_wires(painter, area, zoom)
            for card in cards:
                self.faces.draw(painter, layout.cards[card], self.rect(card), zoom)
        elif zoom >= _SPECKS_ZOOM or len(layout.cards) <= 4 * _SMALL_BOARD:
            painter.setPen(QPen(wire_color(), 0))
            painter.drawLines(self.wires.lines(layout.link_index.touching(box_of(area))))
            self.paint_blocks(painter, cards)
        else:
            self.paint_specks(painter, cards, area, zoom)
        # Last, because wires run between the scenes, where a title stands when seen from afar.
        for title, box in frames:
            self.faces.draw_title(painter, title, rect_of(box), zoom, _TITLE_ROOM)
        painter.restore()

    def pin_titles(self, painter: QPainter, area: QRectF, zoom: float) -> None:
        """A scene that begins left of the view keeps its title at the view's edge, where it is whole."""
        edge = (area.left(), area.top(), area.left(), area.bottom())
        for frame in self.layout.frame_index.touching(edge):
            title, box = self.layout.frames[frame]
            rect = rect_of(box)
            rect.setLeft(area.left())
            self.faces.draw_title(painter, title, rect, zoom, _TITLE_ROOM, backed=True)

    def _paint_wires(self, painter: QPainter, area: QRectF, zoom: float) -> None:
        links = self.layout.link_index.touching(box_of(area, 2))
        # Hairlines cost a fraction of what wider strokes do.
        width = 0 if len(links) > _MANY_WIRES or zoom < 0.66 else 1.5
        plain, dangling = QPen(wire_color(), width), QPen(colors().bad, width, Qt.PenStyle.DotLine)
        for link in links:
            reach = self.layout.links[link].reach
            self.wires.draw(painter, link, dangling if reach is WireEnd.MISSING else plain)
            if reach is not WireEnd.CARD and area.intersects(self.wires.tag_rect(link)):
                self.wires.draw_tag(painter, link, worded=zoom >= WORDS_ZOOM)

    def paint_rough(self, painter: QPainter, area: QRectF, zoom: float) -> None:
        if self.shows_cards(zoom):
            painter.setOpacity(0.25)  # Cards are paler than blocks, which would flash.
        self.paint_crowd(painter, self.layout.cards_in(box_of(area)), area, zoom)

    def paint_tiny(self, painter: QPainter, zoom: float) -> None:
        self.paint_specks(painter, range(self.layout.backdrops, len(self.layout.cards)), self.bounds, zoom)

    def paint_crowd(self, painter: QPainter, cards: Indexes, area: QRectF, zoom: float) -> None:
        """Cards without wires or words, in whichever way is quicker for so many."""
        if len(cards) <= _MOST_BLOCKS:
            self.paint_blocks(painter, cards)
        else:
            self.paint_specks(painter, cards, area, zoom)

    def paint_blocks(self, painter: QPainter, cards: Indexes) -> None:
        """Plain rectangles, in one call for each colour."""
        boxes, tones = self.layout.boxes, self.layout.tones
        rects: list[list[QRectF]] = [[] for _ in TONES]
        for card in cards:
            left, top, right, bottom = boxes[card]
            rects[tones[card]].append(QRectF(left, top, right - left, bottom - top))
        painter.setPen(Qt.PenStyle.NoPen)
        for color, alike in zip(_block_colors(), rects, strict=True):
            painter.setBrush(color)
            painter.drawRects(alike)

    def paint_specks(self, painter: QPainter, cards: Indexes, area: QRectF, zoom: float) -> None:
        """Cards of a few pixels each, and never less than one."""
        layout, inks = self.layout, _block_colors()
        wide, high = max(1, round(WIDTH * zoom)), max(1, round(WIDTH * zoom / 3))
        if len(layout.cards) > MOST_ONE_BY_ONE:
            from tarinoi_debugger.gui.board.painting.specks import paint_specks

            paint_specks(painter, layout, cards, area, zoom, (wide, high), inks)
            return
        for card in cards:
            speck = QRectF(layout.lefts[card], layout.tops[card], wide / zoom, high / zoom)
            painter.fillRect(speck, inks[layout.tones[card]])


def _block_colors() -> list[QColor]:
    return [mix(colors().canvas, getattr(colors(), tone), 0.6) for tone in TONES]
