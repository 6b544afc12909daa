"""Changes in the window: the comparison, its panel and the marks on cards."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF
from PySide6.QtGui import QAction, QGuiApplication, QPainter

from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.features.changes.comparing import Comparing
from tarinoi_debugger.gui.shell import docks
from tarinoi_debugger.gui.shell.actions import action
from tarinoi_debugger.gui.shell.drawing import draw_pill, pill_size
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.graph import Card

if TYPE_CHECKING:
    from tarinoi_debugger.gui.features.changes.panel import ChangesPanel


def add_changes(comparing: Comparing, workspace: Workspace, board: BoardView, places: docks.Docks) -> QAction:
    """Gives the menu's entry. The comparison goes on behind another tab, and stops when the panel is closed."""

    def build() -> "ChangesPanel":
        from tarinoi_debugger.gui.features.changes.panel import ChangesPanel

        return ChangesPanel(workspace, comparing)

    dock = places.add("Changes", build, docks.BOTTOM, open_by_default=False, key="Ctrl+Shift+D")
    dock.visibilityChanged.connect(lambda seen: comparing.switch(seen or not dock.isHidden()))
    board.marks.append(partial(_mark_card, workspace))
    workspace.changes_marked.connect(board.update)
    return action(dock, "What c&hanged", dock.take_focus)


def _mark_card(workspace: Workspace, painter: QPainter, card: Card, rect: QRectF) -> None:
    """Under the card, since problems have the top."""
    marks, c = workspace.changes, colors()
    edit = marks.edited.get(card.id, "")
    pills = [(f"✎ {edit}", c.player)] * bool(edit) + [("cut off", c.bad)] * (card.id in marks.lost)
    pills += [("can now be shown", c.good)] * (card.id in marks.gained and edit != "added")
    if pills:
        font, left = QGuiApplication.font(), rect.left() + 6
        font.setPixelSize(12)
        font.setBold(True)
        painter.setFont(font)
        for text, color in pills:
            size = pill_size(painter.fontMetrics(), text)
            draw_pill(painter, QRectF(left, rect.bottom() - 2, size.width(), size.height()), text, color)
            left += size.width() + 4
