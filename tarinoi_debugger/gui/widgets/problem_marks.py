"""How a problem shows outside its panel: a badge on its card, and a count on its board."""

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
    """Draws a row's `COUNT_ROLE` at its right end."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        if not (counted := index.data(COUNT_ROLE)):
            super().paint(painter, option, index)
            return
        number, _, kind = counted.partition(" ")
        size = pill_size(option.fontMetrics, number)
        pill = QRect(option.rect.right() - size.width() - 2, 0, size.width(), min(size.height(), option.rect.height()))
        pill.moveTop(option.rect.top() + (option.rect.height() - pill.height()) // 2)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colors().selection)
        narrower = QStyleOptionViewItem(option)
        narrower.rect = option.rect.adjusted(0, 0, -pill.width() - 6, 0)
        super().paint(painter, narrower, index)
        draw_pill(painter, pill, number, kind_color(kind))
