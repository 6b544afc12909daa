"""The counts of a board's problems and changes, at the end of its row."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from tarinoi_debugger.gui.shell.drawing import draw_pill, pill_size
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.lazy_list import ModelIndex
from tarinoi_debugger.gui.widgets.problem_marks import kind_color

COUNT_ROLE = Qt.ItemDataRole.UserRole + 1
"""Holds "COUNT KIND", the kind being the gravest, or nothing."""
CHANGES_ROLE = COUNT_ROLE + 1
"""Holds how many cards Changes marks, or nothing."""


class CountDelegate(QStyledItemDelegate):
    """Draws a row's `CHANGES_ROLE` and `COUNT_ROLE` at its right end."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        number, _, kind = (index.data(COUNT_ROLE) or "").partition(" ")
        wanted = [(number, kind_color(kind))] if number else []
        if changes := index.data(CHANGES_ROLE):
            wanted.append((f"± {changes:,}", colors().player))
        narrower, pills = QStyleOptionViewItem(option), []
        for text, color in wanted:
            size, room = pill_size(option.fontMetrics, text), narrower.rect
            pill = QRect(room.right() - size.width() - 2, 0, size.width(), min(size.height(), room.height()))
            pill.moveTop(room.top() + (room.height() - pill.height()) // 2)
            narrower.rect = room.adjusted(0, 0, -pill.width() - 6, 0)
            pills.append((pill, text, color))
        if pills and option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colors().selection)
        super().paint(painter, narrower, index)
        for pill, text, color in pills:
            draw_pill(painter, pill, text, color)
