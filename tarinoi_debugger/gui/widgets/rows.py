"""The rows that the Play and Why panels are made of: plain values, and how each is measured and painted."""

from collections.abc import Callable, Hashable
from enum import Enum, auto
from functools import cache, lru_cache

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QTextCharFormat, QTextLayout, QTextOption

from tarinoi_debugger.gui.shell.drawing import draw_box, draw_pill, pill_size
from tarinoi_debugger.gui.shell.theme import (
    colors,
    faded,
    isolate_quotes,
    mix,
    mono_font,
    runs_right_to_left,
    small_font,
)
from tarinoi_debugger.gui.workspace.avatars import Picture
from tarinoi_debugger.story.phrases import initials, shorten

AVATAR = 30
RADIUS = 7
LONGEST_TEXT = 3000


class Deed(Struct, frozen=True):
    """What a click does. Unlike a closure it compares by value, so an unchanged row keeps its layout."""

    function: Callable[..., object]
    args: tuple[Hashable, ...] = ()


class TextSpan(Struct, frozen=True):
    """Text in one style, never markup. `color` is an RGB number, since a QColor cannot be hashed."""

    text: str
    color: int
    bold: bool = False
    mono: bool = False
    small: bool = False
    link: Deed | None = None
    italic: bool = False
    struck: bool = False
    underlined: bool = False
    shaded: bool = False


class Look(Enum):
    """How a row is framed."""

    PLAIN = auto()
    OPTION = auto()
    TAKEN_OPTION = auto()
    RULED_OUT = auto()
    BUTTON = auto()
    RULE = auto()


class Lead(Enum):
    """How the mark at the start of a row is drawn."""

    SIGN = auto()
    PILL = auto()
    AVATAR = auto()


class Row(Struct, frozen=True, kw_only=True, cache_hash=True):
    """`heading` stands above the text and `aside` to its right. `space` is left free above the row.

    Neighbours with the same `tint` share one box. `authored` text runs in its own direction, and ours left to right.
    """

    runs: tuple[TextSpan, ...]
    heading: TextSpan | None = None
    aside: TextSpan | None = None
    mark: TextSpan | None = None
    lead: Lead = Lead.SIGN
    picture: Picture | None = None
    look: Look = Look.PLAIN
    indent: int = 0
    space: int = 0
    tint: int | None = None
    authored: bool = False
    deed: Deed | None = None
    tip: str = ""

    @property
    def text(self) -> str:
        """The row as it would be read aloud."""
        mark = None if self.lead is Lead.AVATAR else self.mark
        before = [run.text for run in (mark, self.heading) if run and run.text]
        return " ".join([*before, "".join(run.text for run in self.runs), *([self.aside.text] if self.aside else [])])


def words(text: str, color: QColor, *, bold: bool = False, mono: bool = False, small: bool = False) -> TextSpan:
    text = text if len(text) <= LONGEST_TEXT else shorten(text, LONGEST_TEXT)
    return TextSpan(text, color.rgb(), bold, mono, small)


def link(text: str, function: Callable[..., object], *args: Hashable) -> TextSpan:
    return TextSpan(text, colors().accent.rgb(), link=Deed(function, args))


def note(text: str, *more: TextSpan, indent: int = 0, space: int = 4) -> Row:
    return Row(runs=(words(text, colors().muted), *more), indent=indent, space=space)


def outcome(heading: str, text: str, sign: str, color: QColor, deed: Deed | None) -> Row:
    """An ending or a failure, in a box of its colour."""
    title, mark, tint = words(heading, color, bold=True), words(sign, color, bold=True), mix(colors().panel, color, 0.1)
    return Row(runs=(words(text, colors().text),), heading=title, mark=mark, tint=tint.rgb(), space=8, deed=deed)


def button(text: str, deed: Deed, *, indent: int = 0, tint: int | None = None, tip: str = "") -> Row:
    runs = (words(text, colors().text),)
    return Row(runs=runs, look=Look.BUTTON, deed=deed, indent=indent, space=6, tint=tint, tip=tip)


class Shape:
    """A row laid out for one width. Its rectangles are relative to the row's top left."""

    def __init__(self, row: Row, width: int, font: QFont) -> None:
        self.row = row
        self.text = row.text
        framed = row.look not in (Look.PLAIN, Look.RULE)
        side, edge = (12, 6) if framed else (6, 3 if row.deed else 1)
        left, right, top = row.indent + side, width - side, edge
        if row.look is Look.BUTTON:
            left += 6
        line = QFontMetrics(font).height()

        self._mark_font = _font(row.mark, font) if row.mark else font
        self._mark, sign = QRect(left, top, 0, 0), QFontMetrics(self._mark_font)
        if row.mark:
            if row.lead is Lead.AVATAR:
                self._mark = QRect(left, top + 2, AVATAR, AVATAR)
            elif row.lead is Lead.PILL:
                self._mark.setSize(pill_size(sign, row.mark.text))
                top += max(0, (self._mark.height() - line) // 2)
            else:
                self._mark = QRect(left, top, max(12, sign.horizontalAdvance(row.mark.text)), sign.height())
            left += self._mark.width() + (10 if row.lead is Lead.AVATAR else 7)

        self._texts: list[_Text] = []
        room = max(right - left, 24)
        if row.heading:
            self._texts.append(_Text((row.heading,), font, left, top, room))
            top = self._texts[-1].bottom
        aside = QFontMetrics(_font(row.aside, font)).horizontalAdvance(row.aside.text) + 12 if row.aside else 0
        beside = aside <= room * 0.42
        self._body = _Text(row.runs, font, left, top, room - aside if beside else room, authored=row.authored)
        self._texts.append(self._body)
        if row.aside:
            level = top + 1 if beside else self._body.bottom
            self._texts.append(_Text((row.aside,), font, left, level, room, right=True))

        if row.mark and row.lead is Lead.SIGN:
            # Small or fixed-width text has another baseline than the sign's font.
            self._mark.translate(0, round(self._texts[0].layout.lineAt(0).ascent()) - sign.ascent())
        self.height = max(self._mark.bottom() + 1, *(text.bottom for text in self._texts)) + edge
        self.frame = QRect(row.indent, 0, width - row.indent, self.height)
        if row.look is Look.BUTTON:
            self.frame = QRect(left - side, 0, self._body.used + 2 * side, self.height)
        self.controls = [(self.frame, self.text, row.deed)] if row.deed else []
        self.controls += [found for text in self._texts for found in text.links()]

    def paint(self, painter: QPainter) -> None:
        self._paint_frame(painter)
        if mark := self.row.mark:
            painter.setFont(self._mark_font)
            color = QColor(mark.color)
            if picture := self.row.picture:
                painter.drawPixmap(self._mark, picture.disc(AVATAR, painter.device().devicePixelRatioF()))
            elif self.row.lead is Lead.AVATAR:
                draw_pill(painter, self._mark, initials(mark.text), color)
            elif self.row.lead is Lead.PILL:
                draw_pill(painter, self._mark, mark.text, color)
            else:
                painter.setPen(color)
                painter.drawText(self._mark, Qt.AlignmentFlag.AlignCenter, mark.text)
        for text in self._texts:
            text.layout.draw(painter, QPointF())

    def _paint_frame(self, painter: QPainter) -> None:
        c, frame = colors(), QRectF(self.frame).adjusted(0.5, 0.5, -0.5, -0.5)
        match self.row.look:
            case Look.RULE:
                painter.setPen(c.border)
                middle, start = self.height // 2 + 0.5, self.frame.left() + self._body.used + 16
                painter.drawLine(QPointF(min(start, self.frame.right()), middle), QPointF(self.frame.right(), middle))
            case Look.RULED_OUT:
                draw_box(painter, frame, RADIUS, None, QPen(mix(c.border, c.muted, 0.25), 1, Qt.PenStyle.DashLine))
            case Look.TAKEN_OPTION:
                draw_box(painter, frame, RADIUS, mix(c.panel, c.selection, 0.35), mix(c.border, c.accent, 0.3))
            case Look.OPTION | Look.BUTTON:
                draw_box(painter, frame, RADIUS, c.selection, c.accent)


class _Text:
    """Runs wrapped to a width, with their top left at (x, y)."""

    def __init__(
        self,
        runs: tuple[TextSpan, ...],
        font: QFont,
        x: int,
        y: int,
        width: int,
        authored: bool = False,
        right: bool = False,
    ) -> None:
        # A link is kept on one line, so that it has one rectangle to click.
        pieces = [run.text.replace(" ", "\u00a0") if run.link else run.text.replace("\n", "\u2028") for run in runs]
        pieces = pieces if authored else [isolate_quotes(piece) for piece in pieces]
        styles = [_style(run, font) for run in runs]
        self.layout = QTextLayout("".join(pieces), styles[0].font() if len(runs) == 1 else font)
        self._links: list[tuple[int, int, str, Deed]] = []
        formats, start = [], 0
        for run, piece, style in zip(runs, pieces, styles, strict=True):
            span = QTextLayout.FormatRange()
            span.start, span.length, span.format = start, qt_length(piece), style
            formats.append(span)
            if run.link:
                self._links.append((start, start + span.length, run.text, run.link))
            start += span.length
        backward = authored and runs_right_to_left(self.layout.text())
        self.layout.setTextOption(_wrapping(right=right or backward, backward=backward))
        self.layout.setFormats(formats)
        self.layout.setCacheEnabled(True)
        self.layout.beginLayout()
        self.used, self.bottom = 0, y
        while (line := self.layout.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(x, self.bottom))
            self.bottom += round(line.height())
            self.used = max(self.used, round(line.naturalTextWidth()))
        self.layout.endLayout()

    def links(self) -> list[tuple[QRect, str, Deed]]:
        found = []
        for start, end, text, deed in self._links:
            line = self.layout.lineForTextPosition(start)
            if line.isValid():
                left, right = sorted(line.cursorToX(position)[0] for position in (start, end))  # type: ignore[index]
                area = QRectF(left, line.y(), right - left, line.height()).adjusted(-4, -1, 4, 2)
                found.append((area.toRect(), text, deed))
        return found


@cache
def _wrapping(*, right: bool, backward: bool) -> QTextOption:
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    option = QTextOption(side | Qt.AlignmentFlag.AlignAbsolute)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setTextDirection(Qt.LayoutDirection.RightToLeft if backward else Qt.LayoutDirection.LeftToRight)
    return option


def _style(run: TextSpan, base: QFont) -> QTextCharFormat:
    return _style_of(replace(run, text="", link=None), base, colors().warning.rgb())


@lru_cache(maxsize=256)
def _style_of(run: TextSpan, base: QFont, shade: int) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setFont(_font(run, base))
    style.setForeground(QColor(run.color))
    if run.shaded:
        style.setBackground(faded(QColor(shade), 0.2))
    return style


def _font(run: TextSpan, base: QFont) -> QFont:
    font = mono_font() if run.mono else QFont(base)
    font.setBold(run.bold)
    font.setItalic(run.italic)
    font.setStrikeOut(run.struck)
    font.setUnderline(run.underlined)
    return small_font(font) if run.small else font


def qt_length(text: str) -> int:
    """Qt counts UTF-16 units, in which an emoji is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
