"""The whole board in a corner, with the part in view outlined."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from tarinoi_debugger.gui.board.painting.drawing import Drawing
from tarinoi_debugger.gui.shell.drawing import clear_pixmap, draw_box, smooth_painter
from tarinoi_debugger.gui.shell.theme import colors, faded

_WIDTH, _PAD = 156, 6
_LOWEST, _HIGHEST = 44, 104


class Minimap(QWidget):
    """`pointed` gives the place on the board that was clicked or dragged to. `current` is marked with a dot."""

    pointed = Signal(QPointF)

    def __init__(self, scene: Drawing, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("Map of the board")
        self.setToolTip("Click or drag to move about the board")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._area = QRectF()
        self.current: QRectF | None = None
        self.set_scene(scene)

    def set_scene(self, scene: Drawing) -> None:
        self._scene, bounds = scene, scene.bounds
        self._picture = QPixmap()
        self._look: tuple[float, int] | None = None
        height = round((_WIDTH - 2 * _PAD) * bounds.height() / bounds.width()) + 2 * _PAD
        self.setFixedSize(_WIDTH, min(max(height, _LOWEST), _HIGHEST))
        scale = min((_WIDTH - 2 * _PAD) / bounds.width(), (self.height() - 2 * _PAD) / bounds.height())
        shift = QRectF(self.rect()).center() - bounds.center() * scale
        self._transform = QTransform(scale, 0, 0, scale, shift.x(), shift.y())

    @property
    def room(self) -> QSize:
        """What it takes of the board. On a small one it takes nothing, since it would cover too much."""
        board = self.parentWidget()
        fits = board and board.width() >= 3 * _WIDTH and board.height() >= 2.5 * self.height()
        return self.size() if fits else QSize(0, 0)

    def point_out(self, area: QRectF) -> None:
        self._area = area
        useful = not self._scene.empty and not area.adjusted(-9, -9, 9, 9).contains(self._scene.bounds)
        self.setVisible(useful and not self.room.isEmpty())
        self.update()

    def paintEvent(self, _: object) -> None:
        c = colors()
        look = self.devicePixelRatioF(), c.canvas.rgb()
        if look != self._look:
            self._look, self._picture = look, self._render(look[0])
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            shown = self._transform.mapRect(self._area).adjusted(-1, -1, 1, 1)
            shown &= QRectF(self.rect()).adjusted(2.5, 2.5, -2.5, -2.5)
            draw_box(painter, shown, 2, faded(c.accent, 0.1), c.accent)
            if self.current:
                painter.setBrush(c.text)
                painter.drawEllipse(self._transform.map(self.current.center()), 2.5, 2.5)

    def _render(self, ratio: float) -> QPixmap:
        picture = clear_pixmap(self.size() * ratio, ratio)
        with smooth_painter(picture) as painter:
            draw_box(painter, QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, colors().panel, colors().border)
            painter.setTransform(self._transform)
            self._scene.paint_tiny(painter, self._transform.m11() * ratio)
        return picture

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.pointed.emit((event.position() - self._transform.map(QPointF())) / self._transform.m11())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()  # The board beneath would take it for a click on its ground.
