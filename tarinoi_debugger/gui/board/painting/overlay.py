"""Where play stands, painted over the scene: the path so far, each wire's verdict, the current card."""

from collections.abc import Sequence
from math import inf

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from tarinoi_debugger.gui.board.geometry.layout import WireEnd
from tarinoi_debugger.gui.board.painting.faces import corner_radius
from tarinoi_debugger.gui.board.painting.scene import Scene, box_of
from tarinoi_debugger.gui.shell.drawing import draw_box, draw_pill, pill_size
from tarinoi_debugger.gui.shell.theme import colors, faded, verdict_color
from tarinoi_debugger.session.explain.why import ExplainedWire, Explanation
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.events import OPEN_VERDICTS, Asked, Verdict
from tarinoi_debugger.story.phrases import VERDICT_LABELS, percent

_MOST_WIRES = 120
_PILLS_ZOOM = 0.3
_PILL_GAP = 3
_LEAST_OUTLINE = 24
_UNDIMMED = OPEN_VERDICTS | {Verdict.UNKNOWN}
_SIGNS = {Verdict.CONDITION_FALSE: "✕ ", Verdict.MISSING: "✕ ", Verdict.UNKNOWN: "? "}


class Overlay:
    """`verdicts` and `labels` are by link number; `ruled_out` and `current` by card number."""

    def __init__(self, scene: Scene, now: Step, explanations: Sequence[Explanation]) -> None:
        self.scene, self._now = scene, now
        layout = scene.layout
        self.current = layout.index.get(now.state.card or "")
        self.verdicts: dict[int, Verdict] = {}
        self.labels: dict[int, str] = {}
        self.ruled_out: dict[int, Verdict] = {}
        self._reasons: dict[int, tuple[Explanation, int]] = {}
        self._pills: dict[int, QRectF] = {}
        self._pills_zoom = 0.0
        for explanation in explanations:
            self._note(explanation, at_hand=explanation is explanations[-1])

    def _note(self, explanation: Explanation, *, at_hand: bool) -> None:
        layout, prompt, rulings = self.scene.layout, self._now.state.prompt, explanation.decision.rulings
        options = prompt.options if at_hand and isinstance(prompt, Asked) else ()
        numbers = {(option.card, option.pin): str(n) for n, option in enumerate((o for o in options if o.available), 1)}
        links = {layout.links[link].wire: link for link in layout.links_from(explanation.card)}
        opened = {ruling.wire.target for ruling in rulings if ruling.verdict in _UNDIMMED}
        for position, ruling in enumerate(rulings):
            link, verdict, target = links.get(ruling.wire), ruling.verdict, ruling.wire.target
            if link is None:
                continue
            self._reasons[link] = explanation, position
            self.verdicts[link] = verdict
            number = numbers.get((target, ruling.wire.pin)) or numbers.get((target, ""))
            if verdict is Verdict.TAKEN:
                self.labels[link] = "next" if explanation.forecast else "taken" if len(rulings) > 1 else ""
            elif verdict is Verdict.OFFERED and number:
                self.labels[link] = number
            elif ruling.share is not None and verdict is not Verdict.CONDITION_FALSE:
                self.labels[link] = percent(ruling.share)
            else:
                self.labels[link] = _SIGNS.get(verdict, "") + VERDICT_LABELS[verdict]
            if target in opened:
                self.ruled_out.pop(layout.index.get(target, -1), None)
            elif target in layout.index:
                self.ruled_out[layout.index[target]] = verdict

    def way(self, link: int) -> ExplainedWire | None:
        if link not in self._reasons:
            return None
        explanation, position = self._reasons[link]
        return explanation.ways[position]

    def walked(self, link: int) -> bool:
        source, _, wire, _ = self.scene.layout.links[link]
        return (self.scene.layout.cards[source].id, wire.target) in self._now.walked

    def dimmed(self, number: int) -> Verdict | None:
        if number == self.current:
            return None
        card = self.scene.layout.cards[number]
        return self.ruled_out.get(number) or (Verdict.SPENT if card.once and card.id in self._now.state.seen else None)

    def paint(self, painter: QPainter, area: QRectF, zoom: float) -> None:
        scene = self.scene
        judged = self.affordable(list(self.verdicts), area)
        path: list[int] = []
        if scene.shows_cards(zoom):
            in_view = scene.layout.link_index.touching(box_of(area))
            path = self.affordable([link for link in in_view if link not in self.verdicts and self.walked(link)], area)
            for number in scene.layout.cards_in(box_of(area)):
                if verdict := self.dimmed(number):
                    card, rect = scene.layout.cards[number], scene.rect(number)
                    scene.faces.draw(painter, card, rect, zoom, verdict)
        for link in path:
            scene.wires.draw(painter, link, stroke(colors().accent, 3, zoom))
        for link in sorted(judged, key=lambda link: self.verdicts[link] in OPEN_VERDICTS):
            pen = self._pen(link, zoom)
            if len(self.verdicts) > _MOST_WIRES and self.verdicts[link] is not Verdict.TAKEN:
                pen.setWidth(0)  # Wide strokes would merge into one band, at many times the cost.
            scene.wires.draw(painter, link, pen)
        if self.current is not None:
            outline(painter, scene, self.current, stroke(faded(colors().accent, 0.2), 8, zoom), 2)
            outline(painter, scene, self.current, stroke(colors().accent, 2.5, zoom), 0)
        if zoom >= _PILLS_ZOOM:
            for link in judged:
                if self.labels[link] and area.intersects(self.pill_rect(link, zoom)):
                    self._pill(painter, link, zoom)

    def pill_rect(self, link: int, zoom: float) -> QRectF:
        if zoom != self._pills_zoom:
            self._pills_zoom, self._pills = zoom, self._parted_pills(zoom)
        if link not in self._pills:
            self._pills[link] = self._place_pill(link, zoom)
        return self._pills[link]

    def _parted_pills(self, zoom: float) -> dict[int, QRectF]:
        """Where wires run together, their pills move to the cards that they are about, and stack if they still meet."""
        links = [link for link, label in self.labels.items() if label]
        wanted = {link: self._place_pill(link, zoom) for link in links} if len(links) <= _MOST_WIRES else {}
        layout, placed = self.scene.layout, dict[int, QRectF]()
        for link, spot in wanted.items():
            rect = QRectF(spot)
            crowded = any(other != link and spot.intersects(each) for other, each in wanted.items())
            if crowded and layout.links[link].reach is WireEnd.CARD:
                x, y = layout.ends[link][2:]
                rect.moveCenter(QPointF(x - _PILL_GAP - rect.width() / 2, y))
            while under := next((each for each in placed.values() if each.intersects(rect)), None):
                rect.moveTop(under.bottom() + 1)
            placed[link] = rect
        return placed

    def _place_pill(self, link: int, zoom: float) -> QRectF:
        rect = QRectF(QPointF(), self._pill_size(self._pill_text(link, zoom), zoom))
        _, target, _, reach = self.scene.layout.links[link]
        if reach is not WireEnd.CARD:
            tag = self.scene.wires.tag_rect(link)
            rect.moveCenter(QPointF(tag.left() + rect.width() / 2, tag.center().y()))
            left, right = self._room_at_tag(link, rect.width())
            rect.moveLeft(max(left, min(rect.left(), right - rect.width())))
            return rect | tag
        rect.moveCenter(self.scene.wires.label_point(link))
        if rect.intersects(card := self.scene.rect(target)):
            rect.moveRight(min(rect.right(), card.left() - _PILL_GAP))
        return rect

    def _pill_size(self, text: str, zoom: float) -> QSizeF:
        """Pills shrink less than the board does, to stay readable."""
        return QSizeF(pill_size(QFontMetrics(self.scene.fonts.heading), text)) * _pill_scale(zoom)

    def _room_at_tag(self, link: int, width: float) -> tuple[float, float]:
        """From the wire's card to the next that a pill of this width would cover, and that the tag does not."""
        layout, tag = self.scene.layout, self.scene.wires.tag_rect(link)
        near = layout.cards_in((tag.left(), tag.top() - 6, tag.left() + width + _PILL_GAP, tag.bottom() + 6))
        lefts = (layout.boxes[card][0] for card in near if layout.boxes[card][0] >= tag.right())
        return layout.ends[link][0] + _PILL_GAP, min(lefts, default=inf) - _PILL_GAP

    def _pill_text(self, link: int, zoom: float) -> str:
        """A wire to a tag is too short for a pill, so the pill takes the tag's place and says both.

        Where the next card is too near for that, only the tag's sign is kept.
        """
        if self.scene.layout.links[link].reach in (WireEnd.CARD, WireEnd.MISSING):
            return self.labels[link]
        tag, label = self.scene.wires.tag(link), self.labels[link]
        both = f"{tag}  ·  {label}"
        left, right = self._room_at_tag(link, width := self._pill_size(both, zoom).width())
        return both if width <= right - left else f"{tag[0]} {label}"

    def pill_at(self, point: QPointF, zoom: float) -> int | None:
        links = self.affordable(list(self.labels), QRectF(point, point)) if zoom >= _PILLS_ZOOM else []
        return next((link for link in links if self.labels[link] and self.pill_rect(link, zoom).contains(point)), None)

    def affordable(self, links: list[int], area: QRectF) -> list[int]:
        """Of a great fan of wires, only those that end nearby can be told apart."""
        if len(links) <= _MOST_WIRES:
            return links
        ends, x, y = self.scene.layout.ends, area.center().x(), area.center().y()
        return sorted(links, key=lambda link: abs(ends[link][2] - x) + abs(ends[link][3] - y))[:_MOST_WIRES]

    def _pen(self, link: int, zoom: float) -> QPen:
        verdict = self.verdicts[link]
        if verdict is Verdict.TAKEN and not self._reasons[link][0].forecast:
            return stroke(colors().accent, 3, zoom)
        pen = stroke(verdict_color(verdict), 2.2 if verdict in OPEN_VERDICTS else 1.7, zoom)
        if verdict not in OPEN_VERDICTS:
            pen.setDashPattern([3.5, 2.5])
        return pen

    def _pill(self, painter: QPainter, link: int, zoom: float) -> None:
        rect, scale, label = self.pill_rect(link, zoom), _pill_scale(zoom), self._pill_text(link, zoom)
        painter.save()
        painter.translate(rect.topLeft())
        painter.scale(scale, scale)
        painter.setFont(self.scene.fonts.heading)
        draw_pill(painter, QRectF(0, 0, rect.width() / scale, rect.height() / scale), label, self._pen(link, 1).color())
        painter.restore()


def _pill_scale(zoom: float) -> float:
    return max(1, 0.8 / zoom)


def stroke(color: QColor, width: float, zoom: float) -> QPen:
    """A pen that never thins out of sight."""
    return QPen(color, width * max(1, 0.6 / zoom), Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)


def outline(painter: QPainter, scene: Scene, number: int, pen: QPen, gap: float) -> None:
    rect = scene.rect(number)
    if (lacking := _LEAST_OUTLINE / painter.transform().m11() - rect.width()) > 0:
        gap += lacking / 2  # On a large board seen whole, a card is a speck.
    radius = corner_radius(scene.layout.cards[number], rect) + gap
    draw_box(painter, rect.adjusted(-gap, -gap, gap, gap), radius, None, pen)
