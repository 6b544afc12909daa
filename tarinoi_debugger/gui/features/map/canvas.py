"""The map on the board's canvas: what is selected, and the clicks and keys that act on it."""

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from tarinoi_debugger.analysis.map.folders import CROWDED
from tarinoi_debugger.analysis.map.game_map import Subject
from tarinoi_debugger.gui.board.canvas import Canvas
from tarinoi_debugger.gui.board.geometry.boxes import nearest_toward
from tarinoi_debugger.gui.features.map.layout import HEADER, ROW
from tarinoi_debugger.gui.features.map.overlay import MapOverlay
from tarinoi_debugger.gui.features.map.scene import MapScene
from tarinoi_debugger.gui.shell.keys import ARROWS, ENTER
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.story.phrases import shorten

_LEAST_ZOOM = 0.3
_LEAST_ZOOM_AROUND = 0.6


class MapCanvas(Canvas[MapScene]):
    """`opened(subject)`: a double click or Enter, on a box or on the ground of an unfolded folder.

    `menu_requested(subject or None, place on the screen)`. `hint` is shown while there are no boxes.
    """

    selection_changed = Signal()
    opened = Signal(object)
    back_requested = Signal()
    menu_requested = Signal(object, QPoint)

    def __init__(self, scene: MapScene) -> None:
        super().__init__(scene)
        self.overlay: MapOverlay | None = None
        self.hint = ""
        self._selected: int | None = None
        self._framed: list[Subject] | None = None  # Framed again on a resize, until the user steers.
        self.setAccessibleName("Map")
        self.minimap.setAccessibleName("The whole map")
        self.clicked.connect(lambda point: self._select(self.scene.layout.box_at(point.x(), point.y())))
        self.steered.connect(lambda: setattr(self, "_framed", None))

    @property
    def selected(self) -> Subject | None:
        return None if self._selected is None else self.scene.layout.shown[self._selected].subject

    def show_scene(self, scene: MapScene, selected: Subject | None) -> None:
        self.set_scene(scene)
        self.overlay, self._selected = None, self._place(selected)
        self.redraw()

    def box_rect(self, subject: Subject) -> QRectF | None:
        """Where its box is in the widget, in view or not."""
        place = self._place(subject)
        return None if place is None else self.camera.transform.mapRect(self.scene.rect(place))

    def frame(self, subjects: list[Subject]) -> None:
        """The whole map if it can be read so, or else as much as can be, about these boxes."""
        scene, camera, wanted = self.scene, self.camera, QRectF()
        self._framed = subjects
        for place in map(self._place, subjects):
            wanted |= QRectF() if place is None else scene.rect(place).adjusted(-30, -50, 30, 30)
        least = _LEAST_ZOOM_AROUND if scene.layout.chart.centre else _LEAST_ZOOM
        if not wanted.isNull():
            least = max(least, min(_LEAST_ZOOM_AROUND, camera.zoom_to_hold(wanted)))
        whole = min(1, camera.zoom_to_hold(scene.bounds))
        survey = wanted.isNull() and len(scene.layout.shown) > CROWDED
        camera.zoom = whole if survey else max(whole, least)
        camera.centre_on(scene.bounds.center())
        if camera.zoom > whole and not scene.empty:
            camera.bring_in(scene.bounds)
            camera.bring_in(scene.rect(0).adjusted(-30, -70, 30, 30) if wanted.isNull() else wanted)
            shown = camera.transform.mapRect(scene.bounds)
            under_minimap = shown.right() - (self.width() - self.minimap.room.width())
            camera.offset += QPointF(max(0, min(shown.left(), under_minimap)), 0)
        self.redraw()

    def tip_at(self, position: QPointF) -> str:
        point, layout = self.camera.to_board(position), self.scene.layout
        if (place := layout.box_at(point.x(), point.y())) is None:
            return ""
        box, row = layout.shown[place], (point.y() - self.scene.rect(place).top() - HEADER) // ROW
        if 0 <= row < len(layout.rows[place]):
            link = layout.rows[place][int(row)]
            return (
                f"To {layout.chart.boxes[link.target].title}: {shorten(', '.join(link.words(layout.chart.story)), 400)}"
            )
        return f"{box.title}\n{box.detail}"

    def _place(self, subject: Subject | None) -> int | None:
        layout = self.scene.layout
        if subject and subject == layout.chart.centre:
            return layout.place[0]
        return next((place for place, box in enumerate(layout.shown) if box.subject == subject), None)

    def _select(self, place: int | None) -> None:
        self._selected, self._framed = place, None
        self.setAccessibleDescription("" if place is None else self.scene.layout.shown[place].title)
        self.selection_changed.emit()
        self.update()

    def _subject_at(self, position: QPointF) -> Subject | None:
        point, layout = self.camera.to_board(position), self.scene.layout
        self._select(layout.box_at(point.x(), point.y()))
        folder = layout.folder_at(point.x(), point.y())
        return self.selected or (folder.subject if folder else None)

    def _move_selection(self, dx: int, dy: int) -> None:
        layout = self.scene.layout
        place = layout.place.get(0) if self._selected is None else nearest_toward(layout.boxes, self._selected, dx, dy)
        if place is not None:
            self._select(place)
            self.camera.bring_in(self.scene.rect(place).adjusted(-40, -40, 40, 40))
            self.redraw()

    def _takes(self, event: QKeyEvent) -> bool:
        """Enter and Escape belong to the window's own commands unless a box is selected."""
        if event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return False
        selecting = self._selected is not None and event.key() in (*ENTER, Qt.Key.Key_Escape)
        return selecting or event.key() in (*ARROWS, Qt.Key.Key_Backspace)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._takes(event):
            super().keyPressEvent(event)
        elif event.key() in ARROWS:
            self._move_selection(*ARROWS[event.key()])
        elif event.key() in ENTER:
            self.opened.emit(self.selected)
        elif event.key() == Qt.Key.Key_Escape:
            self._select(None)
        else:
            self.back_requested.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (subject := self._subject_at(event.position())):
            self.opened.emit(subject)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        subject = self._subject_at(QPointF(event.pos())) if by_mouse else self.selected
        self.menu_requested.emit(subject, event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._framed is not None:
            self.frame(self._framed)

    def paintEvent(self, _: object) -> None:
        with QPainter(self) as painter:
            self.paint_scene(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.scene.empty:
                painter.setPen(colors().muted)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.hint)
            elif self.overlay:
                painter.setTransform(self.camera.transform)
                if self._selected is not None:
                    self.overlay.paint_selection(painter, self._selected, self.camera.zoom)
                self.overlay.paint(painter, self.camera.area, self.camera.zoom)
