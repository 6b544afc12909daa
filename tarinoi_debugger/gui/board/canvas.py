"""A scene in a widget that pans and zooms."""

from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QPointF, QSize, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QGestureEvent, QPinchGesture, QToolTip, QWidget

from tarinoi_debugger.gui.board.camera import MAX_ZOOM, Camera
from tarinoi_debugger.gui.board.minimap import Minimap
from tarinoi_debugger.gui.board.painting.drawing import Drawing
from tarinoi_debugger.gui.board.tiles import Tiles
from tarinoi_debugger.gui.shell.theme import plain_tooltip

_ZOOM_STEP = 1.25
_WHEEL_NOTCH = 120
_GESTURE_MILLISECONDS = 30
_DRAG_BUTTONS = Qt.MouseButton.LeftButton | Qt.MouseButton.MiddleButton

Shown = TypeVar("Shown", bound=Drawing)


class Canvas(QWidget, Generic[Shown]):
    """`clicked` gives a point on the board. `steered` follows each move of the camera that the user made."""

    clicked = Signal(QPointF)
    steered = Signal()

    def __init__(self, scene: Shown) -> None:
        super().__init__()
        self.scene, self._tiles = scene, Tiles(scene)
        self.camera = Camera()
        self.minimap = Minimap(scene, self)
        self.minimap.pointed.connect(self._centre_on)
        self._grip: QPointF | None = None
        self._dragging = False
        # Tiles painted between the steps of one zoom would be thrown away at the next.
        self._zooming = QTimer(self, singleShot=True, interval=_GESTURE_MILLISECONDS)
        self._next_frame = QTimer(self, singleShot=True, interval=0)
        for timer in (self._zooming, self._next_frame):
            timer.timeout.connect(self.update)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(160, 90)
        self.grabGesture(Qt.GestureType.PinchGesture)

    def sizeHint(self) -> QSize:
        return QSize(900, 600)

    @property
    def sharp(self) -> bool:
        """False from a step of a zoom until the board has been painted afresh at that zoom."""
        return not self._tiles.rough

    def fit(self) -> None:
        self.camera.zoom = min(1, self.camera.zoom_to_hold(self.scene.bounds))
        self._centre_on(self.scene.bounds.center())

    def zoom_in(self) -> None:
        self._zoom(self.camera.middle, _ZOOM_STEP)

    def zoom_out(self) -> None:
        self._zoom(self.camera.middle, 1 / _ZOOM_STEP)

    def zoom_to_actual(self) -> None:
        self.camera.zoom_about(self.camera.middle, 1)
        self._after_steering()

    def pan(self, distance: QPointF) -> None:
        self.camera.offset += distance
        self._after_steering()

    def set_scene(self, scene: Shown) -> None:
        self.scene, self._tiles = scene, Tiles(scene)
        self.minimap.set_scene(scene)

    def redraw(self) -> None:
        """Call this after moving the camera."""
        # Tiles land on whole pixels, and what is painted over them must agree.
        ratio = self.devicePixelRatioF()
        offset = self.camera.offset * ratio
        self.camera.offset = QPointF(round(offset.x()), round(offset.y())) / ratio
        self.minimap.move(self.width() - self.minimap.width() - 10, self.height() - self.minimap.height() - 10)
        self.minimap.point_out(self.camera.area)
        self.update()

    def paint_scene(self, painter: QPainter) -> None:
        resting = not self._zooming.isActive()
        self._tiles.paint(painter, self.camera, self.devicePixelRatioF(), sharpen=resting)
        if resting and not self.sharp:
            self._next_frame.start()

    def tip_at(self, position: QPointF) -> str:
        raise NotImplementedError

    def _takes(self, event: QKeyEvent) -> bool:
        """Whether the key is the canvas's own, even if a command of the window has it too."""
        raise NotImplementedError

    def _centre_on(self, point: QPointF) -> None:
        self.camera.centre_on(point)
        self._after_steering()

    def _zoom(self, point: QPointF, factor: float) -> None:
        least = min(0.2, self.camera.zoom_to_hold(self.scene.bounds) / 2)
        self.camera.zoom_about(point, min(max(self.camera.zoom * factor, least), MAX_ZOOM))
        self._tiles.rough = True
        self._zooming.start()
        self._after_steering()

    def _after_steering(self) -> None:
        self.camera.keep_near(self.scene.bounds)
        self.steered.emit()
        self.redraw()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._takes(event):
            event.accept()
            return True
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), plain_tooltip(self.tip_at(QPointF(event.pos()))), self)
            return True
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self._zoom(event.position(), 1 + event.value())
            return True
        if isinstance(event, QGestureEvent):
            pinch = event.gesture(Qt.GestureType.PinchGesture)
            if isinstance(pinch, QPinchGesture):
                self._zoom(self.mapFromGlobal(pinch.centerPoint()), pinch.scaleFactor())
                return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.camera.size = QSizeF(event.size())
        self.redraw()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a touchpad pan, since they can pinch to zoom."""
        turn, keys = event.angleDelta(), event.modifiers()
        fingers = event.deviceType() == QInputDevice.DeviceType.TouchPad and not event.pixelDelta().isNull()
        if fingers and not keys & Qt.KeyboardModifier.ControlModifier:
            self.pan(-QPointF(event.pixelDelta()))
        elif keys & Qt.KeyboardModifier.ShiftModifier or not turn.y():
            self.pan(QPointF(-(turn.x() or turn.y()), 0))
        else:
            self._zoom(event.position(), _ZOOM_STEP ** (turn.y() / _WHEEL_NOTCH))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() & _DRAG_BUTTONS:
            self._grip, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None or not event.buttons() & _DRAG_BUTTONS:
            return
        distance = self._grip - event.position()
        if self._dragging or distance.manhattanLength() >= QApplication.startDragDistance():
            self._grip, self._dragging = event.position(), True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.pan(distance)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None and not self._dragging and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self.camera.to_board(event.position()))
        self._grip, self._dragging = None, False
        self.unsetCursor()
