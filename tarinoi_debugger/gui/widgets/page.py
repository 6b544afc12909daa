"""A scrolling column of painted rows. Only new rows are laid out, and only those in view are painted."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QCursor, QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QWidget

from tarinoi_debugger.gui.shell.drawing import draw_box, smooth_painter
from tarinoi_debugger.gui.shell.keys import PRESSING
from tarinoi_debugger.gui.shell.theme import colors, faded, plain_tooltip
from tarinoi_debugger.gui.widgets.focus_ring import FocusRing
from tarinoi_debugger.gui.widgets.rows import RADIUS, Deed, Look, Row, Shape

MARGIN = 8
_SPARE_SHAPES = 150  # Of the rows shown last, since play keeps coming back to a hub.


class _Spot(NamedTuple):
    """Where a row, or a link within one, can be clicked."""

    rect: QRect
    name: str
    deed: Deed
    tip: str
    is_link: bool


class PageControl(QAbstractButton):
    """A clear button over a painted row or link, which gives it a name, a tooltip and a place in the tab order."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.deed: Deed | None = None
        self._tip = ""
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.clicked.connect(self._act)

    def stand_for(self, name: str, deed: Deed, tip: str) -> None:
        self.deed = deed
        self.setAccessibleName(name)
        if tip != self._tip:
            self._tip = tip
            self.setToolTip(plain_tooltip(tip))

    def _act(self) -> None:
        if self.deed:
            self.deed.function(*self.deed.args)

    def paintEvent(self, event: QPaintEvent) -> None:
        # A control that is used again elsewhere counts as under the mouse until the mouse next moves.
        if self.hasFocus() or (self.underMouse() and self.rect().contains(self.mapFromGlobal(QCursor.pos()))):
            with smooth_painter(self) as painter:
                # Not the accent, in which options and buttons are outlined already.
                edge = QPen(colors().text, 1.5) if self.hasFocus() else None
                fill = faded(colors().accent, 0.18 if self.isDown() else 0.08)
                draw_box(painter, QRectF(self.rect()).adjusted(1, 1, -1, -1), RADIUS - 1, fill, edge)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in PRESSING:
            self.click()
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        # The window has shortcuts for these keys, but a control in focus comes first.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and event.key() in PRESSING:
            event.setAccepted(not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier)
            return True
        return super().event(event)


class Page(QAbstractScrollArea):
    """Tab reaches the page; Up and Down then move through its controls, and Enter or Space uses one.

    If `headed`, the first row stays in place and the others scroll beneath it. Buttons share a line if they fit.
    `arranged` gives the height that would show every row.
    """

    arranged = Signal(int)

    def __init__(self, name: str, *, headed: bool = False) -> None:
        super().__init__()
        self.setViewport(QWidget())  # To learn the class of one that Qt made, PySide loads every kind of widget.
        self._headed = headed
        self._head = 0  # The height of what stays in place.
        self.setAccessibleName(name)
        FocusRing(self)
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(24)
        self._rows: Sequence[Row] = ()
        self._shapes: dict[Row, Shape] = {}
        self._measured_for: object = None
        self._placed: list[tuple[int, Shape]] = []
        self._boxes: list[tuple[QRect, int]] = []
        self._spots: list[_Spot] = []
        self._controls: dict[int, PageControl] = {}
        self._spare: list[PageControl] = []
        self._anchor: tuple[int, int] | None = None
        self._arranged_for: object = None
        self._arranging = False

    def text(self) -> str:
        """Everything on the page, a row to a line."""
        return "\n".join(shape.text for _, shape in self._placed)

    def control(self, words: str) -> PageControl:
        """The last control whose name holds these words, scrolled into view."""
        return self._bring_up(max(index for index, spot in enumerate(self._spots) if words in spot.name))

    def show_rows(
        self, rows: Sequence[Row], keep_in_view: tuple[int, int] | None = None, *, from_top: bool = False
    ) -> None:
        """`keep_in_view` is the first and last index of the rows that matter. If they do not fit, the first wins."""
        focused = self._focused()
        deed = None if focused is None else self._spots[focused].deed
        if focused is not None:
            self.setFocus()
        self._rows, self._anchor = rows, keep_in_view
        self._arrange(from_top=from_top)
        self.setAccessibleDescription(self.text())
        again = next((index for index, spot in enumerate(self._spots) if spot.deed == deed), None) if deed else None
        if again is not None and again in self._controls:
            self._controls[again].setFocus()

    def scroll_to_top(self) -> None:
        self.verticalScrollBar().setValue(0)

    def _arrange(self, *, from_top: bool = False) -> None:
        # Room is always left for the scroll bar, so that its coming and going never wraps the text again.
        bar = self.verticalScrollBar()
        width = self.width() - MARGIN - max(MARGIN, bar.sizeHint().width() + 1)
        font = self.font()
        if self._measured_for != (width, font):
            self._shapes.clear()
        self._measured_for, self._placed, self._spots, self._boxes = (width, font), [], [], []

        def measure(row: Row) -> Shape:
            self._shapes[row] = self._shapes.pop(row) if row in self._shapes else Shape(row, width, font)
            return self._shapes[row]

        y = MARGIN
        for tint, rows in groupby(self._rows, lambda row: row.tint):
            top, last = None, None
            for row in rows:
                shape = measure(row)
                if last and last.row.look is row.look is Look.BUTTON:
                    beside = measure(replace(row, indent=last.frame.right() + 1))
                    if beside.height == last.height and beside.frame.width() == shape.frame.width():
                        shape, y = beside, y - last.height - row.space
                last = shape
                y += row.space
                if top is None and tint is not None:
                    top, y = y, y + 4
                self._placed.append((y, shape))
                for rect, name, deed in shape.controls:
                    is_link = deed is not row.deed
                    tip = "" if is_link else row.tip
                    self._spots.append(_Spot(rect.translated(MARGIN, y), name, deed, tip, is_link))
                y += shape.height
            if top is not None and tint is not None:
                y += 8
                self._boxes.append((QRect(MARGIN, top, width, y - top), tint))
        for row in list(self._shapes)[: -len(self._rows) - _SPARE_SHAPES]:
            del self._shapes[row]
        view = self.viewport().height()
        self._arranged_for = self.width(), view, font
        head = self._placed[0][0] + self._placed[0][1].height if self._headed and self._placed else 0
        self._head = head if head < view / 3 else 0
        scrolled = 0 if from_top else bar.value()
        if self._anchor and self._placed:
            (first, _), (final, shape) = (self._placed[index] for index in self._anchor)
            scrolled = min(max(scrolled, final + shape.height + 2 * MARGIN - view), first - MARGIN - self._head)
        self._arranging = True
        bar.setRange(0, max(0, y + MARGIN - view))
        bar.setPageStep(view - self._head)
        bar.setValue(scrolled)
        self._arranging = False
        self._place_controls()
        self.arranged.emit(y + MARGIN)

    def _place_controls(self) -> None:
        """Only the controls in view exist, and they are used again and again."""
        scrolled = self.verticalScrollBar().value()
        view = QRect(0, scrolled + self._head, self.width(), self.viewport().height() - self._head)
        wanted = [index for index, (rect, *_) in enumerate(self._spots) if self._stays(rect) or rect.intersects(view)]
        if (focused := self._focused()) is not None and focused not in wanted:
            self.setFocus()
        kept: dict[Deed | None, list[PageControl]] = defaultdict(list)
        for control in reversed(self._controls.values()):
            kept[control.deed].append(control)
        found = {index: same.pop() for index in wanted if (same := kept.get(self._spots[index].deed))}
        idle = [control for same in kept.values() for control in same]
        self._controls = {}
        for index in wanted:
            rect, name, deed, tip, is_link = self._spots[index]
            pool = idle or self._spare
            control = self._controls[index] = found.get(index) or (pool.pop() if pool else PageControl(self.viewport()))
            if index not in found:  # A link must lie over its row, whatever each control was before.
                (control.raise_ if is_link else control.lower)()
            control.stand_for(name, deed, tip)
            if not self._stays(rect):
                rect = rect.translated(0, -scrolled)
                rect.setTop(max(rect.top(), self._head))
            control.setGeometry(rect)
            control.show()
        for control in idle:
            control.hide()
        self._spare += idle
        self.viewport().update()

    def _stays(self, rect: QRect) -> bool:
        return rect.top() < self._head

    def _focused(self) -> int | None:
        focus = self.window().focusWidget()
        return next((index for index, control in self._controls.items() if control is focus), None)

    def _bring_up(self, index: int) -> PageControl:
        rect, bar = self._spots[index].rect, self.verticalScrollBar()
        least = rect.bottom() + MARGIN - self.viewport().height()
        bar.setValue(min(max(bar.value(), least), rect.top() - MARGIN - self._head))
        return self._controls[index]

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if not self._arranging:  # Only the user's own scrolling lets go of the rows that matter.
            self._anchor = None
            self._place_controls()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._arranged_for != (self.width(), self.viewport().height(), self.font()):
            self._arrange()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self._controls and event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            top = self._placed[self._anchor[0]][0] if self._anchor else 0
            below = (index for index in self._controls if self._spots[index].rect.top() >= top)
            self._controls[next(below, min(self._controls))].setFocus()

    def focusNextPrevChild(self, next: bool) -> bool:
        """The page is one stop for Tab, whichever of its controls has the focus."""
        if self._focused() is not None:
            self.setFocus()
        return super().focusNextPrevChild(next)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = (event.key() == Qt.Key.Key_Down) - (event.key() == Qt.Key.Key_Up)
        if not step or not self._controls:
            super().keyPressEvent(event)
            return
        focused = self._focused()
        index = (min if step > 0 else max)(self._controls) if focused is None else focused + step
        if 0 <= index < len(self._spots):
            self._bring_up(index).setFocus(Qt.FocusReason.TabFocusReason)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), colors().panel)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            scrolled = self.verticalScrollBar().value()
            top, bottom = event.rect().top() + scrolled, event.rect().bottom() + scrolled
            for rect, tint in self._boxes:
                draw_box(painter, rect.translated(0, -scrolled), RADIUS, QColor(tint))
            for y, shape in self._placed:
                if top - shape.height <= y <= bottom:
                    painter.save()
                    painter.translate(MARGIN, y - scrolled)
                    shape.paint(painter)
                    painter.restore()
            if self._head and scrolled:
                painter.fillRect(0, 0, self.width(), self._head, colors().panel)
                painter.fillRect(0, self._head, self.width(), 1, colors().border)
                painter.translate(MARGIN, self._placed[0][0])
                self._placed[0][1].paint(painter)
