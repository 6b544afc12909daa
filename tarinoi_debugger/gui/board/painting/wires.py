"""The course of each wire, and the tags that end those which reach no card on the board."""

from bisect import bisect_left, bisect_right
from heapq import nsmallest
from itertools import pairwise
from math import dist

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPainterPathStroker, QPen

from tarinoi_debugger.gui.board.geometry.auto_layout_bands import Route
from tarinoi_debugger.gui.board.geometry.boxes import Indexes
from tarinoi_debugger.gui.board.geometry.layout import DETOUR, TAG_WIDTH, Layout, WireEnd
from tarinoi_debugger.gui.board.painting.faces import Fonts
from tarinoi_debugger.gui.shell.drawing import draw_pill
from tarinoi_debugger.gui.shell.theme import colors, mix

_CORNER = 12
_CLEARANCE = 13
_LABEL_FROM_END = 80
_LABEL_GAP = 44
_MOST_TESTED = 200
_SLIGHT = 0.01
_TAGS = {WireEnd.END: "■ end", WireEnd.MISSING: "✕ missing", WireEnd.JUMP: "→"}


def wire_color() -> QColor:
    return mix(colors().canvas, colors().muted, 0.55)


class _Lanes:
    """The heights at which a wire can pass some cards: just above or just below each."""

    def __init__(self, layout: Layout, cards: tuple[int, ...]) -> None:
        self.cards = cards
        self._tops, self._bottoms = (sorted([layout.boxes[card][side] for card in cards]) for side in (1, 3))
        beside = {y - _CLEARANCE for y in self._tops} | {y + _CLEARANCE for y in self._bottoms}
        self._lanes = sorted([(self._crossed(y), y) for y in beside])

    def best(self, y1: float, y2: float, highest: float, lowest: float) -> float:
        """Of those that cross the fewest cards, the shortest way."""
        fewest = min(self._crossed(highest), self._crossed(lowest))
        lanes = [y for y in (highest, lowest) if self._crossed(y) == fewest]
        for crossed, y in self._lanes:
            if crossed > fewest:
                break
            if highest < y < lowest:
                if crossed < fewest:
                    fewest, lanes = crossed, []
                lanes.append(y)
        # The way grows on either side of `y1`, so only the nearest lane above it and below it can be the shortest.
        lanes.sort()
        below = bisect_left(lanes, y1)
        return min(lanes[max(below - 1, 0) : below + 1], key=lambda y: 1.1 * abs(y - y1) + abs(y - y2))

    def _crossed(self, y: float) -> int:
        """The cards that begin above it, less those that also end above it."""
        return bisect_left(self._tops, y + 6) - bisect_right(self._bottoms, y - 6)


class Wires:
    """Wires are known by their number in the layout's `links`, and routed when first needed."""

    def __init__(self, layout: Layout, fonts: Fonts) -> None:
        self._layout, self._fonts = layout, fonts
        self._paths: dict[int, QPainterPath] = {}
        self._label_points: dict[int, QPointF] = {}
        self._lanes: _Lanes | None = None

    def path(self, link: int) -> QPainterPath:
        if link not in self._paths:
            x1, y1, x2, y2 = self._layout.ends[link]
            route = self._layout.routes.get(link)
            if route is None:
                self._paths[link] = curve(x1, y1, x2, y2) if x2 >= x1 else self._detour(link)
            else:
                self._paths[link] = route_path(route)
        return self._paths[link]

    def lines(self, links: Indexes) -> list[QLineF]:
        """For a view from afar: no curves, and no detours but those that `arrange` planned."""
        routes, lines = self._layout.routes, []
        for link in links:
            if link in routes:
                lines += [QLineF(*start, *stop) for start, stop in pairwise(routes[link])]
            else:
                lines.append(QLineF(*self._layout.ends[link]))
        return lines

    def label_point(self, link: int) -> QPointF:
        """Where a verdict goes: near the card it is about, where the wires of a fan have parted."""
        if link not in self._label_points:
            self._label_points[link] = self._find_label_point(link)
        return self._label_points[link]

    def _find_label_point(self, link: int) -> QPointF:
        x1, y1, x2, y2 = self._layout.ends[link]
        path = self.path(link)
        if len(route := self._layout.routes.get(link, [])) > 2:
            # Further on, it may share its course with others.
            return QPointF(x1 + _LABEL_GAP, y1) if route[1][1] == y1 else curve(x1, y1, *route[1]).pointAtPercent(0.6)
        if x2 < x1:
            return path.pointAtPercent(path.percentAtLength(min(150, path.length() / 2)))
        if abs(y2 - y1) < 60:
            return path.pointAtPercent(0.5)
        # In a tall fan, a share of the way would lie beside some other wire's card.
        return path.pointAtPercent(max(0.62, path.percentAtLength(path.length() - _LABEL_FROM_END)))

    def at(self, point: QPointF, reach: float) -> int | None:
        """The wire within `reach` of a point; of several, the one that ends nearest."""
        x, y = point.x(), point.y()
        near = self._layout.link_index.touching((x - reach, y - reach, x + reach, y + reach))
        stroker = QPainterPathStroker()
        stroker.setWidth(2 * reach)
        for link in nsmallest(_MOST_TESTED, near, lambda link: dist(self._layout.ends[link][2:], (x, y))):
            tagged = self._layout.links[link].reach is not WireEnd.CARD and self.tag_rect(link).contains(point)
            if tagged or stroker.createStroke(self.path(link)).contains(point):
                return link
        return None

    def draw(self, painter: QPainter, link: int, pen: QPen) -> None:
        painter.strokePath(self.path(link), pen)
        x2, y2 = self._layout.ends[link][2:]
        if self._runs_back(link):  # Only a wire that runs against the reading direction needs an arrow.
            arrow = QPainterPath(QPointF(x2, y2))
            arrow.lineTo(x2 - 9, y2 - 5)
            arrow.lineTo(x2 - 9, y2 + 5)
            painter.fillPath(arrow, pen.color())

    def _runs_back(self, link: int) -> bool:
        xs = [x for x, _ in self._layout.routes.get(link, ())] or self._layout.ends[link][::2]
        return any(after < before for before, after in pairwise(xs))

    def tag_rect(self, link: int) -> QRectF:
        x, y = self._layout.ends[link][2:]
        return QRectF(x, y - 10, QFontMetricsF(self._fonts.heading).horizontalAdvance(self.tag(link)) + 16, 20)

    def draw_tag(self, painter: QPainter, link: int, *, worded: bool) -> None:
        color = colors().bad if self._layout.links[link].reach is WireEnd.MISSING else colors().muted
        painter.setFont(self._fonts.heading)
        draw_pill(painter, self.tag_rect(link), self.tag(link) if worded else "", color)

    def tag(self, link: int) -> str:
        _, _, wire, reach = self._layout.links[link]
        if reach in _TAGS:
            return _TAGS[reach]
        story = self._layout.story
        text = "→ " + " ".join(story.boards[story[wire.target].board].label[:100].split())
        return QFontMetricsF(self._fonts.heading).elidedText(text, Qt.TextElideMode.ElideRight, TAG_WIDTH - 20)

    def _detour(self, link: int) -> QPainterPath:
        """A back wire leaves to the right, runs home along a lane between the cards, and enters from the left."""
        x1, y1, x2, y2 = self._layout.ends[link]
        top, bottom = min(y1, y2), max(y1, y2)
        highest, lowest = top - DETOUR + _CLEARANCE, bottom + DETOUR - _CLEARANCE
        cards = tuple(self._layout.cards_in((x2, highest, x1, lowest))[:_MOST_TESTED])
        if self._lanes is None or self._lanes.cards != cards:  # The wires of a great fan pass the same cards.
            self._lanes = _Lanes(self._layout, cards)
        lane = self._lanes.best(y1, y2, highest, lowest)
        right, left = x1 + 22, x2 - 26
        return _rounded([(x1, y1), (right, y1), (right, lane), (left, lane), (left, y2), (x2, y2)])


def curve(x1: float, y1: float, x2: float, y2: float) -> QPainterPath:
    pull = max((x2 - x1) * 0.55, min(abs(y2 - y1) / 3, 40))
    path = QPainterPath(QPointF(x1, y1))
    path.cubicTo(x1 + pull, y1, x2 - pull, y2, x2, y2)
    return path


def route_path(route: Route) -> QPainterPath:
    """Slanting legs become curves, and square corners are rounded."""
    path, square = QPainterPath(QPointF(*route[0])), route[:1]
    for (x1, y1), (x2, y2) in pairwise(route):
        if abs(x2 - x1) > _SLIGHT < abs(y2 - y1):
            if square[0] != square[-1]:
                path.connectPath(_rounded(square))
            path.connectPath(curve(x1, y1, x2, y2))
            square = []
        square.append((x2, y2))
    if square[0] != square[-1]:
        path.connectPath(_rounded(square))
    return path


def _rounded(points: Route) -> QPainterPath:
    legs = [QLineF(*start, *stop) for start, stop in pairwise(points) if start != stop]
    path = QPainterPath(legs[0].p1())
    for before, after in pairwise(legs):
        radius = min(_CORNER, before.length() / 2, after.length() / 2)
        path.lineTo(before.pointAt(1 - radius / before.length()))
        path.quadTo(before.p2(), after.pointAt(radius / after.length()))
    path.lineTo(legs[-1].p2())
    return path
