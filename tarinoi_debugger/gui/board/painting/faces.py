"""How each kind of card looks."""

from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication, QPainter, QPen, QTextLayout, QTextOption

from tarinoi_debugger.gui.board.geometry.layout import tone
from tarinoi_debugger.gui.board.geometry.listing import ROW, WAY_GAP, entries, is_listed
from tarinoi_debugger.gui.board.geometry.shapes import FOOT, HEADER, is_pill, pill_text, rows
from tarinoi_debugger.gui.shell.drawing import draw_box
from tarinoi_debugger.gui.shell.speaker_colors import speaker_color
from tarinoi_debugger.gui.shell.theme import colors, faded, mix, mono_font, runs_right_to_left
from tarinoi_debugger.story.events import Verdict
from tarinoi_debugger.story.expressions import Expression
from tarinoi_debugger.story.graph import DEFAULT_PIN, Card
from tarinoi_debugger.story.phrases import card_title, jump_destination, phrase, shorten
from tarinoi_debugger.story.story import Story

WORDS_ZOOM = 0.42
_GLIMPSE_ZOOM, _GLIMPSE_SCALE = 0.22, 1.9
_PAD = 13
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignAbsolute
_KIND_SIGNS = {
    "start": "▶ ",
    "jump": "→ ",
    "media": "♪ ",
    "choice": "☰ ",
    "random": "⚄ ",
    "branch": "◆ ",
    "control": "⚙ ",
}
_KIND_NAMES = {"annotation": "Note", "random": "Random choice"}
_TINTED = frozenset({"annotation", "start", "choice", "random", "branch", "end"})


class Fonts:
    """Sized in board units and unhinted, so that words keep their place at every zoom."""

    def __init__(self) -> None:
        self.body = _sized(QGuiApplication.font(), 13)
        self.title = _sized(QGuiApplication.font(), 13, bold=True)
        self.heading = _sized(QGuiApplication.font(), 11, bold=True)
        self.code = _sized(mono_font(), 11)


def _sized(font: QFont, pixels: int, *, bold: bool = False) -> QFont:
    font.setPixelSize(pixels)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def heading(card: Card) -> str:
    if card.kind == "line":
        return card.speaker.label if card.speaker else "Line"
    if card.kind == "blank":
        forks = card.pins.keys() - {DEFAULT_PIN}
        return "Check" if card.selector else "Effect" if card.effects else "Branch" if forks else "Blank"
    return _KIND_NAMES.get(card.kind) or card.kind.title()


def _title_scale(zoom: float) -> float:
    return max(1, 0.85 / zoom)


def corner_radius(card: Card, rect: QRectF) -> float:
    return rect.height() / 2 if is_pill(card) else 3 if card.kind == "annotation" else 8


class Faces:
    def __init__(self, story: Story, fonts: Fonts) -> None:
        self._story, self._fonts = story, fonts

    def draw_backdrop(self, painter: QPainter, rect: QRectF) -> None:
        draw_box(painter, rect, 14, faded(colors().muted, 0.06), QPen(faded(colors().muted, 0.22), 0))

    def draw_title(
        self, painter: QPainter, title: str, rect: QRectF, zoom: float, room: float = 0, *, backed: bool = False
    ) -> None:
        """From afar titles are all that can be read, so they keep their size and move above the frame.

        `room` is how far down into the frame they may then reach. A `backed` title covers what lies under it.
        """
        c = colors()
        scale = _title_scale(zoom)
        if rect.width() / scale > 60:
            painter.save()
            painter.translate(rect.topLeft())
            painter.scale(scale, scale)
            row = QRectF(14, 8, rect.width() / scale - 28, ROW)
            if scale > 2:
                row.translate(-12, room / scale - 27)
            if scale > 2 or backed:
                wide = min(row.width(), QFontMetricsF(self._fonts.title).horizontalAdvance(title[:400]))
                backing = QRectF(0, row.top() + 1, row.left() + wide, ROW - 1)
                painter.fillRect(backing, mix(c.canvas, c.muted, 0.03 if scale > 2 else 0.06))
            _write(painter, row, title, self._fonts.title, c.muted)
            painter.restore()

    def title_fits(self, title: str, rect: QRectF, zoom: float) -> bool:
        return QFontMetricsF(self._fonts.title).horizontalAdvance(title) <= rect.width() / _title_scale(zoom) - 28

    def draw(self, painter: QPainter, card: Card, rect: QRectF, zoom: float, out: Verdict | None = None) -> None:
        """`out` is the verdict that rules the card out, which dims it."""
        c = colors()
        color: QColor = speaker_color(self._story, card) if card.speaker else getattr(c, tone(card))
        worded = zoom >= WORDS_ZOOM
        tint = 0.3 if zoom < _GLIMPSE_ZOOM else 0.13 if card.kind in _TINTED else 0
        fill = mix(c.card if card.kind in ("line", "start") else mix(c.card, c.canvas, 0.35), color, tint)
        edge = mix(c.border, color, 0.35) if tint else c.border
        style = Qt.PenStyle.DashLine if card.draft else Qt.PenStyle.SolidLine
        pen = QPen(c.good, 1.5) if card.opens else QPen(c.warning if card.draft else edge, 1, style)
        draw_box(painter, rect, corner_radius(card, rect), mix(fill, c.canvas, 0.7) if out else fill, pen)
        if card.kind != "annotation" and not is_pill(card):
            bar = QRectF(rect.left() + 1.5, rect.top() + 8, 3 if worded else 7, rect.height() - 16)
            painter.fillRect(bar, faded(color, 0.45) if out else color)
        if not worded:
            if zoom >= _GLIMPSE_ZOOM:
                self._glimpse(painter, card, rect, c.muted if out else color if is_pill(card) else c.text)
            return
        inner = rect.adjusted(_PAD, 0, -_PAD + 2, 0)
        if card.kind == "annotation":
            lines = max(1, int((rect.height() - 2 * FOOT) // ROW))
            text = ("Draft: " if card.draft else "") + card.text
            self._paragraph(painter, _row(inner, FOOT), text, lines, mix(c.text, color, 0.3))
        elif is_pill(card):
            row = QRectF(inner.left() + 3, rect.center().y() - ROW / 2, inner.width() - 3, ROW)
            self._marks(painter, card, row)
            if scene := self._scene_entered(card):
                _write(painter, row.translated(0, -7), pill_text(card), self._fonts.body, c.muted if out else c.text)
                _write(painter, row.translated(0, 8), f"to {scene}", self._fonts.heading, c.muted)
            else:
                _write(painter, row, pill_text(card), self._fonts.title, color)
        else:
            self._contents(painter, card, inner, color, out)

    def _scene_entered(self, card: Card) -> str:
        target = self._story.card(card.wires[0].target) if card.kind == "control" and card.wires else None
        return target.scene if target and target.opens else ""

    def _glimpse(self, painter: QPainter, card: Card, rect: QRectF, color: QColor) -> None:
        """The first few words, large enough to read from afar."""
        inner = QRectF(0, 0, (rect.width() - 24) / _GLIMPSE_SCALE, rect.height() / _GLIMPSE_SCALE)
        lines = max(1, min(int(inner.height() // ROW), 3))
        painter.save()
        painter.translate(rect.left() + 18, rect.top())
        painter.scale(_GLIMPSE_SCALE, _GLIMPSE_SCALE)
        words = pill_text(card) if is_pill(card) else card_title(self._story, card.id)
        self._paragraph(painter, _row(inner, 1), words, lines, color)
        painter.restore()

    def _contents(self, painter: QPainter, card: Card, inner: QRectF, color: QColor, out: Verdict | None) -> None:
        c = colors()
        row = _row(inner, 7)
        self._marks(painter, card, row)
        title = _KIND_SIGNS.get(card.kind, "") + heading(card)[:100].upper()
        _write(painter, row, title, self._fonts.heading, mix(color, c.canvas, 0.25) if out else color)
        if is_listed(card):
            self._listing(painter, card, inner, color, out)
            return
        text, pins, code = rows(card)
        words = jump_destination(self._story, card) if card.kind == "jump" else card.text
        self._paragraph(painter, _row(inner, HEADER - 1), words, text, c.muted if out else c.text)
        self._pins(painter, card, _row(inner, HEADER + text * ROW), pins)
        row = _row(inner, inner.height() - code * ROW - 4)
        if code:
            painter.fillRect(QRectF(row.left(), row.top() - 2, row.width(), 1), c.border)
        more = f"  +{len(card.effects) - 1} more" if len(card.effects) > 1 else ""
        for sign, expression, ink, tail in (
            ("if", card.condition, c.bad if out is Verdict.CONDITION_FALSE else mix(c.muted, c.text, 0.5), ""),
            ("+", card.effects[0] if card.effects else None, c.muted, more),
            ("?", card.selector, c.warning, ""),
        ):
            if expression:
                room = QRectF(row)
                _write_last(painter, room, tail, self._fonts.code, ink)
                self._code(painter, room, sign, expression, ink)
                row.translate(0, ROW)

    def _listing(self, painter: QPainter, card: Card, inner: QRectF, color: QColor, out: Verdict | None) -> None:
        c = colors()
        for number, (style, content, top, lines, pin) in enumerate(entries(card)):
            row = _row(inner, top)
            if isinstance(content, Expression):
                self._code(painter, row, style, content, mix(c.muted, c.text, 0.5) if style == "if" else c.muted)
            else:
                self._paragraph(painter, QRectF(row), content, lines, c.muted if out or style == "aside" else c.text)
            if pin and number:
                painter.fillRect(QRectF(row.left(), row.top() - WAY_GAP / 2, row.width(), 1), faded(c.muted, 0.25))
            if pin and len(card.pins) > 1:
                _pin(painter, row, color)

    def _marks(self, painter: QPainter, card: Card, row: QRectF) -> None:
        c = colors()
        marks = (card.once, "once", c.spent), (card.draft, "draft", c.warning), (card.opens, "▶ start", c.good)
        for shown, word, color in marks:
            if shown:
                _write_last(painter, row, word, self._fonts.heading, color)

    def _pins(self, painter: QPainter, card: Card, row: QRectF, room: int) -> None:
        c = colors()
        for number, (name, condition) in zip(range(1, room + 1), card.pins.items(), strict=False):
            rest = QRectF(row)
            if number == room < len(card.pins):
                _write_last(painter, rest, f"{len(card.pins) - room + 1:,} more pins", self._fonts.body, c.muted)
            else:
                _write_last(painter, rest, shorten(name, 14 if condition else 28), self._fonts.heading, c.text)
                if condition:
                    self._code(painter, rest, "if", condition, c.muted)
            _pin(painter, row, c.muted)
            row.translate(0, ROW)

    def _code(self, painter: QPainter, row: QRectF, sign: str, expression: Expression, color: QColor) -> None:
        text = f"{'⚠' if expression.flaw else sign} {phrase(self._story, expression)}"
        _write(painter, row, text, self._fonts.code, colors().bad if expression.flaw else color)

    def _paragraph(self, painter: QPainter, row: QRectF, text: str, lines: int, color: QColor) -> None:
        text = text[: lines * 400]
        # Each line is drawn alone, so it has to be told which way the whole runs.
        mark, align = ("\u200f", _RIGHT) if runs_right_to_left(text) else ("\u200e", _LEFT)
        for line in _wrap(text, self._fonts.body, row.width(), lines):
            _write(painter, row, mark + line, self._fonts.body, color, align)
            row.translate(0, ROW)


def _row(inner: QRectF, top: float) -> QRectF:
    return QRectF(inner.left(), inner.top() + top, inner.width(), ROW)


def _pin(painter: QPainter, row: QRectF, color: QColor) -> None:
    painter.setPen(QPen(color, 1.2))
    painter.setBrush(colors().card)
    painter.drawEllipse(QPointF(row.right() + _PAD - 2, row.center().y()), 3.5, 3.5)


def _write(
    painter: QPainter, row: QRectF, text: str, font: QFont, color: QColor, align: Qt.AlignmentFlag = _LEFT
) -> None:
    painter.setPen(color)
    _line(text[:400], font, row.width(), align).draw(painter, row.topLeft())


@lru_cache(maxsize=1024)
def _line(text: str, font: QFont, width: float, align: Qt.AlignmentFlag) -> QTextLayout:
    """Shaping costs more than drawing, and holds at every zoom."""
    fitted = QFontMetricsF(font).elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, width + 1)
    layout, option = QTextLayout(fitted, font), QTextOption(align)
    option.setWrapMode(QTextOption.WrapMode.NoWrap)
    option.setTextDirection(Qt.LayoutDirection.LayoutDirectionAuto)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    line = layout.createLine()
    line.setLineWidth(width)
    line.setPosition(QPointF(0, (ROW - line.height()) / 2))
    layout.endLayout()
    return layout


def _write_last(painter: QPainter, row: QRectF, text: str, font: QFont, color: QColor) -> None:
    """Write at the right of the row, and take that room from it."""
    if text:
        _write(painter, row, text, font, color, _RIGHT)
        row.setRight(row.right() - QFontMetricsF(font).horizontalAdvance(text) - 8)


@lru_cache(maxsize=4096)
def _wrap(text: str, font: QFont, width: float, most: int) -> list[str]:
    """Up to `most` lines, the last of which holds all that is left."""
    text = " ".join(text.split())
    layout = QTextLayout(text, font)
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    starts: list[int] = []
    while len(starts) < most and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        starts.append(2 * line.textStart())
    layout.endLayout()
    units = text.encode("utf-16-le", "replace")  # Qt counts in these.
    return [units[start:stop].decode("utf-16-le") for start, stop in zip(starts, [*starts[1:], None], strict=False)]
