"""How a problem shows outside its panel: a badge on its card, and a count on its board, beside that of changes."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from tarinoi_debugger.gui.shell.drawing import draw_pill, pill_size
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.lazy_list import ModelIndex
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.graph import Card

COUNT_ROLE = Qt.ItemDataRole.UserRole + 1
"""Holds "COUNT KIND", the kind being the gravest, or nothing."""
CHANGES_ROLE = COUNT_ROLE + 1
"""Holds how many cards Changes marks, or nothing."""

SIGNS = {"dead end": "✕", "broken": "✕", "error": "✕", "unknown": "?", "warning": "!", "note": "•"}


def kind_color(kind: str) -> QColor:
    current = colors()
    return {"✕": current.bad, "•": current.muted}.get(SIGNS.get(kind, ""), current.warning)


def mark_card(workspace: Workspace, painter: QPainter, card: Card, rect: QRectF) -> None:
    if rows := workspace.problems.on_card.get(card.id):
        kind, font = rows[0].kind, QGuiApplication.font()
        font.setPixelSize(12)
        font.setBold(True)
        painter.setFont(font)
        # Play may stand on this card with ways open.
        words = {"dead end": "can be a dead end", "broken": "breaks an expectation"}.get(kind, kind)
        text = f"{SIGNS[kind]} {words}" + (f" +{len(rows) - 1}" if len(rows) > 1 else "")
        size = pill_size(painter.fontMetrics(), text)
        badge = QRectF(rect.right() - size.width() - 6, rect.top() - size.height() + 6, size.width(), size.height())
        draw_pill(painter, badge, text, kind_color(kind))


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
