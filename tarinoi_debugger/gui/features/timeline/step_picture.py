"""How a row of the Timeline looks."""

from functools import lru_cache

from msgspec import Struct
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPixmap

from tarinoi_debugger.gui.shell.drawing import draw_box, smooth_painter
from tarinoi_debugger.gui.shell.theme import colors, mix, mono_font, small_font
from tarinoi_debugger.session.run.history import Summary

_GAP = 12
_KIND_COLORS = {
    "set": "warning",
    "game": "warning",
    "edit": "warning",
    "asks": "warning",
    "chose": "accent",
    "menu": "good",
    "start": "good",
    "end": "good",
    "dead end": "bad",
    "halted": "bad",
}


class StepRow(Struct, frozen=True, kw_only=True):
    """`digits` is the length of the run's last number. `stops` means that a breakpoint is hit."""

    number: int
    digits: int
    summary: Summary
    marks: tuple[str, ...]
    current: bool
    ahead: bool
    focused: bool
    stops: bool


@lru_cache(maxsize=32)
def picture_of(row: StepRow, size: QSize, ratio: float, font: QFont, ground: int) -> QPixmap:
    """A step scrolls every row, but changes few."""
    picture = QPixmap(size * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(QColor(ground))
    with smooth_painter(picture) as painter:
        _paint(painter, QRect(QPoint(), size), row, font)
    return picture


def _paint(painter: QPainter, rect: QRect, row: StepRow, plain: QFont) -> None:
    theme, summary = colors(), row.summary
    box, line = rect.adjusted(5, 1, -5, -1), rect.adjusted(_GAP + 10, 0, -_GAP, 0)
    if row.current:
        draw_box(painter, box, 5, theme.selection, theme.accent if row.focused else theme.selection)
    elif row.marks:
        draw_box(painter, box, 5, mix(theme.panel, theme.warning, 0.12))
    if row.stops:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.bad)
        painter.drawEllipse(line.left() - 12, line.center().y() - 3, 8, 8)

    def write(text: str, font: QFont, color: QColor, room: int, *, column: bool = False) -> None:
        painter.setFont(font)
        painter.setPen(mix(color, theme.panel, 0.45) if row.ahead else color)
        fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
        painter.drawText(QRect(line.left(), line.top(), room, line.height()), Qt.AlignmentFlag.AlignVCenter, fitted)
        line.setLeft(line.left() + (room if column else painter.fontMetrics().horizontalAdvance(fitted)) + _GAP)

    metrics, bold, changes = QFontMetrics(plain), small_font(plain), ",  ".join(summary.changes[:20])
    bold.setBold(True)
    write(
        str(row.number), small_font(plain), theme.muted, metrics.horizontalAdvance("0") * (row.digits + 1), column=True
    )
    kind_color = getattr(theme, _KIND_COLORS.get(summary.kind, "muted"))
    write(summary.kind, bold, kind_color, metrics.horizontalAdvance("dead end") + 6, column=True)
    if row.marks:
        write("  ".join(row.marks), bold, theme.warning, line.width() * 3 // 5)
    kept = min(QFontMetrics(mono_font()).horizontalAdvance(changes) + 2 * _GAP, line.width() * 3 // 5) if changes else 0
    if summary.text:
        write(summary.text, plain, theme.text, line.width() - kept)
    if changes:
        write(changes, mono_font(), theme.accent, line.width())
