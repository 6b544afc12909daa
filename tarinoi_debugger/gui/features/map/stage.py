"""The middle of the window, which shows either the board or the map."""

from PySide6.QtWidgets import QMenu, QStackedWidget

from tarinoi_debugger.analysis.map.game_map import Subject
from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.features.map.canvas import MapCanvas
from tarinoi_debugger.gui.features.map.panel import MapPanel
from tarinoi_debugger.gui.shell.actions import action, ticked
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.graph import DECORATIONS


class Stage(QStackedWidget):
    def __init__(self, opener: Opener, workspace: Workspace, board: BoardView) -> None:
        super().__init__()
        self._workspace, self._board = workspace, board
        self.map = MapPanel(opener, workspace)
        self.addWidget(board)
        self.addWidget(self.map)
        tip = "Show how the dialogues bear on one another"
        self.entry = ticked(
            action(self, "&Map", lambda: self.show_map(self.entry.isChecked()), "Ctrl+M", image="map", tip=tip)
        )
        board.card_menu_opening.connect(self._add_to_menu)
        workspace.reveal_requested.connect(lambda: self.show_map(False))
        workspace.variable_page_requested.connect(lambda name: self._show_around(Subject("variable", name)))

    def canvas(self) -> BoardView | MapCanvas:
        return self.map.canvas if self.currentWidget() is self.map else self._board

    def show_map(self, shown: bool) -> None:
        self.entry.setChecked(shown)
        if (wanted := self.map if shown else self._board) is not self.currentWidget():
            self.setCurrentWidget(wanted)
            # What hands the keys back to the board then hands them to the map.
            self._board.setFocusProxy(self.map.canvas if shown else None)  # type: ignore[arg-type]
            wanted.setFocus()

    def _show_around(self, subject: Subject) -> None:
        self.show_map(True)
        self.map.open(subject)

    def _add_to_menu(self, menu: QMenu, card: str) -> None:
        if self._workspace.story[card].kind not in DECORATIONS:
            subject = Subject("dialogue" if self._workspace.story[card].is_start else "card", card)
            menu.addAction("Show on the map", lambda: self._show_around(subject))
