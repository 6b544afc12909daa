"""The few shapes that several panels draw."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetrics, QPaintDevice, QPainter, QPen, QPixmap

from tarinoi_debugger.gui.shell.theme import colors, mix

Fill = QColor | QBrush | None
Edge = QColor | QPen | None


def draw_box(painter: QPainter, rect: QRect | QRectF, radius: float, fill: Fill, edge: Edge = None) -> None:
    """A rounded rectangle. The painter keeps its pen and brush."""
    painter.setPen(Qt.PenStyle.NoPen if edge is None else edge)
    painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else fill)
    painter.drawRoundedRect(rect, radius, radius)


def smooth_painter(device: QPaintDevice) -> QPainter:
    painter = QPainter(device)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return painter


def clear_pixmap(pixels: QSize, ratio: float) -> QPixmap:
    pixmap = QPixmap(pixels)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap


def pill_size(font_metrics: QFontMetrics, text: str) -> QSize:
    """Room for `draw_pill` with the same font. A single digit gets a circle."""
    height = font_metrics.height() + 4
    return QSize(height if len(text) == 1 else max(height, font_metrics.horizontalAdvance(text) + 16), height)


def draw_pill(painter: QPainter, rect: QRect | QRectF, text: str, color: QColor) -> None:
    """An opaque, outlined label in the painter's font."""
    shape = QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    draw_box(painter, shape, shape.height() / 2, mix(colors().panel, color, 0.08), QPen(color, 1))
    painter.drawText(shape, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()
