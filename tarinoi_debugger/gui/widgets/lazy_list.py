"""The list that World, Stubs and Seen share. A row is worked out only when it is on screen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QMenu, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from tarinoi_debugger.gui.shell.drawing import draw_box, draw_pill, pill_size
from tarinoi_debugger.gui.shell.keys import PRESSING
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.text_size import RowHeight
from tarinoi_debugger.gui.shell.theme import colors, isolate_quotes, mix, mono_font, plain_tooltip, small_font
from tarinoi_debugger.gui.widgets.labels import empty_hint

ModelIndex = QModelIndex | QPersistentModelIndex

_ROOT = QModelIndex()
_TRIGGER_KEYS = (*PRESSING, Qt.Key.Key_F2)
_GAP = 6
_BOX = 12


@dataclass(frozen=True, kw_only=True)
class ListRow:
    """`value` stands at the right, in `color`, after a tick box if `flag` is given or inside a pill if `pill`.

    `mark` or the `ticked` box stands before the title. `below` and `below_right` make a second line.
    """

    title: str
    tooltip: str
    value: str = ""
    color: QColor | None = None
    flag: bool | None = None
    pill: bool = False
    mark: str | None = None
    ticked: bool | None = None
    dim: bool = False
    below: str = ""
    below_color: QColor | None = None
    below_right: str = ""


class RowModel(QAbstractListModel):
    def __init__(self, describe: Callable[[str], ListRow], parent: "RowList") -> None:
        super().__init__(parent)
        self.keys: Sequence[str] = ()
        self.describe = describe

    def rowCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.keys)

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if index.isValid() else Qt.ItemFlag.NoItemFlags

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if index.isValid() and role == Qt.ItemDataRole.DisplayRole:
            row = self.describe(self.keys[index.row()])
            before = row.mark if row.ticked is None else "☑" if row.ticked else "☐"
            return " ".join(filter(None, (before, row.title, row.value, row.below, row.below_right)))
        if index.isValid() and role in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleDescriptionRole):
            tooltip = self.describe(self.keys[index.row()]).tooltip
            return plain_tooltip(tooltip) if role == Qt.ItemDataRole.ToolTipRole else tooltip
        return None


class RowDelegate(QStyledItemDelegate):
    def __init__(self, rows: "RowList") -> None:
        super().__init__(rows)
        self.rows = rows

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        row, theme = self.rows.row(index), colors()
        self.rows.painted[index.row()] = row
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_backdrop(painter, option)
        line = option.rect.adjusted(10, 0, -10, 0)
        if row.below:
            line.adjust(0, 4, 0, -line.height() // 2)
            below = line.translated(0, line.height())
            painter.setFont(small_font(option.font))
            below.setRight(_draw_right(painter, below, row.below_right, theme.muted) - _GAP)
            _draw_left(painter, below, row.below, row.below_color or theme.muted, Qt.TextElideMode.ElideRight)
        if row.ticked is not None:
            _draw_tick_box(painter, line.left(), line, row.ticked, theme.accent if row.ticked else theme.muted)
            line.adjust(_BOX + 8, 0, 0, 0)
        elif row.mark is not None:
            painter.setFont(small_font(option.font))
            painter.setPen(row.color or theme.muted)
            painter.drawText(
                QRect(line.left() - 5, line.top(), 14, line.height()), Qt.AlignmentFlag.AlignCenter, row.mark
            )
            line.adjust(11, 0, 0, 0)
        title_font = mono_font() if self.rows.names else option.font
        spare = line.width() - QFontMetrics(title_font).horizontalAdvance(row.title) - _GAP
        room = line.adjusted(line.width() - max(spare, line.width() * 2 // 5), 0, 0, 0)
        line.setRight(self._paint_value(painter, room, row, option.font) - _GAP)
        painter.setFont(title_font)
        # A name's end tells it from its neighbours; a sentence's beginning does.
        elide = Qt.TextElideMode.ElideMiddle if row.mark is not None else Qt.TextElideMode.ElideRight
        _draw_left(painter, line, row.title, theme.muted if row.dim else theme.text, elide)
        painter.restore()

    def _paint_backdrop(self, painter: QPainter, option: QStyleOptionViewItem) -> None:
        theme, state = colors(), option.state
        if state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            focused = state & QStyle.StateFlag.State_Selected and (self.rows.hasFocus() or self.rows.steered)
            fill = theme.selection if focused else mix(theme.panel, theme.text, 0.06)
            painter.fillRect(option.rect, theme.panel)  # The view has painted a selection of its own, with square ends.
            draw_box(painter, option.rect.adjusted(4, 1, -4, -1), 5, fill)

    def _paint_value(self, painter: QPainter, room: QRect, row: ListRow, font: QFont) -> int:
        """Returns the left edge of what it drew."""
        color = row.color or colors().text
        painter.setFont(small_font(font) if row.pill else font)
        if row.pill:
            pill = QRect(room.topLeft(), pill_size(painter.fontMetrics(), row.value))
            pill.moveCenter(room.center())
            pill.moveRight(room.right())
            draw_pill(painter, pill, row.value, color)
            return pill.left()
        left = _draw_right(painter, room, row.value, color)
        if row.flag is not None:
            # Boxes line up, and stay under the pointer, whichever word follows.
            left = room.right() - painter.fontMetrics().horizontalAdvance("false") - _BOX - 5
            _draw_tick_box(painter, left, room, row.flag, color if row.flag or row.color else colors().muted)
        return left


class BareTable(QTableView):
    """A list made of a table of one column, since only that view never walks all of its rows."""

    def __init__(self, title: str) -> None:
        super().__init__(showGrid=False)
        self.setViewport(QWidget())  # To learn the class of one that Qt made, PySide loads every kind of widget.
        self.setAccessibleName(title)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.hint = empty_hint()
        stacked(self.hint, on=self.viewport(), margins=None)


class RowList(BareTable):
    """Its rows are known by key.

    `triggered`: Space, Enter, a double click, or a click on the part of a row that `acts_at` (0 to 1 across).
    `picked`: a click elsewhere on a row. `menu_opening`: fill this menu for this key ("" below the last row).
    """

    triggered = Signal(str)
    picked = Signal(str)
    menu_opening = Signal(QMenu, str)

    def __init__(
        self, title: str, describe: Callable[[str], ListRow], acts_at: tuple[float, float], names: bool, lines: int = 1
    ) -> None:
        super().__init__(title)
        self.names = names
        self.steered = False  # By the keys of a field, so its current row shows though it has no focus.
        self.painted: dict[int, ListRow] = {}
        self._acts_at = acts_at
        self._waiting: tuple[Sequence[str], str] | None = None
        self._model = RowModel(describe, self)
        self.setModel(self._model)
        self.setItemDelegate(RowDelegate(self))
        self.setMouseTracking(True)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        RowHeight(self, 9, lines)

    @property
    def keys(self) -> Sequence[str]:
        return self._model.keys

    @property
    def current_key(self) -> str | None:
        index = self.currentIndex()
        return self.keys[index.row()] if index.isValid() else None

    def row(self, index: ModelIndex) -> ListRow:
        return self._model.describe(self.keys[index.row()])

    def index_of(self, key: str) -> QModelIndex:
        return self._model.index(self.keys.index(key))

    def show_keys(self, keys: Sequence[str], if_empty: str) -> None:
        """The current row and the scroll position stay, where they can."""
        if self.state() == self.State.EditingState:  # New rows would close the editor, so they wait for it.
            self._waiting = keys, if_empty
            return
        self._waiting = None
        self.hint.setText(if_empty)
        self.hint.setVisible(not keys)
        if keys != self.keys:
            current, position = self.current_key, self.verticalScrollBar().value()
            self._model.beginResetModel()
            self._model.keys = keys
            self._model.endResetModel()
            if current is not None and current in keys:
                self.setCurrentIndex(self.index_of(current))
            self.verticalScrollBar().setValue(position)

    def closeEditor(self, editor: QWidget, hint: QStyledItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if self._waiting:
            self.show_keys(*self._waiting)

    def refresh(self) -> None:
        """Rows out of sight are worked out anew when they are scrolled to, so only changes in sight are announced."""
        if self.keys:
            first = max(self.rowAt(0), 0)
            last = min(first + self.viewport().height() // self.rowHeight(first) + 1, len(self.keys) - 1)
            for index in map(self._model.index, range(first, last + 1)):
                if self.painted.get(index.row()) != self.row(index):
                    self._model.dataChanged.emit(index, index)

    def enter(self) -> None:
        """Take the keyboard, at the first row."""
        if self.keys:
            self.setCurrentIndex(self._model.index(0))
            self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._acts_on(event):
            self.triggered.emit(self.current_key)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's search would work out every row. The filter does this job."""

    def _acts_on(self, event: QKeyEvent) -> bool:
        plain = event.modifiers() in (Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.KeypadModifier)
        return plain and event.key() in _TRIGGER_KEYS and self.hasFocus() and self.current_key is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if (key := self._key_under(event)) is not None:
            (self.triggered if self._is_on_control(event) else self.picked).emit(key)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (key := self._key_under(event)) is not None:
            self.triggered.emit(key)

    def _key_under(self, event: QMouseEvent) -> str | None:
        index = self.indexAt(event.position().toPoint())
        return self.keys[index.row()] if index.isValid() and event.button() == Qt.MouseButton.LeftButton else None

    def _is_on_control(self, event: QMouseEvent) -> bool:
        return self._acts_at[0] <= event.position().x() / self.viewport().width() <= self._acts_at[1]

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        index = self.indexAt(event.pos()) if by_mouse else self.currentIndex()
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.menu_opening.emit(menu, self.keys[index.row()] if index.isValid() else "")
        if menu.isEmpty():
            menu.deleteLater()
        else:
            menu.popup(event.globalPos() if by_mouse else self.viewport().mapToGlobal(self.visualRect(index).center()))


def _draw_left(painter: QPainter, rect: QRect, text: str, color: QColor, elide: Qt.TextElideMode) -> None:
    painter.setPen(color)
    fitted = painter.fontMetrics().elidedText(isolate_quotes(text), elide, rect.width())
    painter.drawText(rect, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter, fitted)


def _draw_right(painter: QPainter, rect: QRect, text: str, color: QColor) -> int:
    painter.setPen(color)
    fitted = painter.fontMetrics().elidedText(isolate_quotes(text), Qt.TextElideMode.ElideRight, rect.width())
    painter.drawText(rect, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, fitted)
    return rect.right() - painter.fontMetrics().horizontalAdvance(fitted)


def _draw_tick_box(painter: QPainter, left: int, line: QRect, ticked: bool, color: QColor) -> None:
    top = line.center().y() - _BOX // 2 + 1
    draw_box(painter, QRectF(left + 0.5, top + 0.5, _BOX, _BOX), 3, None, QPen(color, 1))
    if ticked:
        painter.setPen(QPen(color, 1.7, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.drawLine(left + 3, top + 7, left + 5, top + 9)
        painter.drawLine(left + 5, top + 9, left + 10, top + 4)
