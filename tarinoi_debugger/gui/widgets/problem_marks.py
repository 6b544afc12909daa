"""How a problem shows outside its panel: its sign, its colour, and a badge on its card."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QGuiApplication, QPainter

from tarinoi_debugger.gui.shell.drawing import draw_pill, pill_size
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.graph import Card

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
