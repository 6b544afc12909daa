"""The middle of the window, which shows either the board or the map."""

from functools import cached_property
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QMenu, QStackedWidget

from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.shell.actions import action, ticked
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.graph import DECORATIONS

if TYPE_CHECKING:
    from tarinoi_debugger.gui.features.map.canvas import MapCanvas
    from tarinoi_debugger.gui.features.map.panel import MapPanel


class Stage(QStackedWidget):
    """The map is built when it is first asked for, and then sent with `map_built`.

    `map_shown` tells whether it is in front. `played`: the user has made a move while it was.
    """

    map_built = Signal(object)
    map_shown = Signal(bool)
    played = Signal()

    def __init__(self, opener: Opener, workspace: Workspace, board: BoardView) -> None:
        super().__init__()
        self._opener, self._workspace, self._board = opener, workspace, board
        self._run, self._step = workspace.session, workspace.session.now
        self.addWidget(board)
        tip = "Show how the dialogues bear on one another"
        self.entry = ticked(
            action(self, "&Map", lambda: self.show_map(self.entry.isChecked()), "Ctrl+M", image="map", tip=tip)
        )
        board.card_menu_opening.connect(self._add_to_menu)
        workspace.moved.connect(self._notice_play)
        workspace.reveal_requested.connect(self._give_way)
        workspace.board_requested.connect(self._give_way)
        workspace.variable_page_requested.connect(lambda name: self._show_around("variable", name))

    @cached_property
    def map(self) -> "MapPanel":
        from tarinoi_debugger.gui.features.map.panel import MapPanel

        panel = MapPanel(self._opener, self._workspace)
        self.addWidget(panel)
        self.map_built.emit(panel)
        return panel

    def canvas(self) -> "BoardView | MapCanvas":
        return self._board if self.currentWidget() is self._board else self.map.canvas

    def show_map(self, shown: bool) -> None:
        self.entry.setChecked(shown)
        if (wanted := self.map if shown else self._board) is not self.currentWidget():
            self.setCurrentWidget(wanted)
            # What hands the keys back to the board then hands them to the map.
            self._board.setFocusProxy(self.map.canvas if shown else None)  # type: ignore[arg-type]
            wanted.setFocus()
            self.map_shown.emit(shown)

    def _notice_play(self) -> None:
        """A reload brings another run, and is no move of the user's."""
        run = self._workspace.session
        has_moved = run is self._run and run.now is not self._step
        self._run, self._step = run, run.now
        if has_moved and self.entry.isChecked():
            self.played.emit()

    def _give_way(self) -> None:
        """The panel that asked keeps the keys, so that its arrows go on to the next row."""
        asking = QApplication.focusWidget()
        self.show_map(False)
        if asking and not self.isAncestorOf(asking):
            asking.setFocus()

    def _show_around(self, kind: Literal["variable", "dialogue", "card"], key: str) -> None:
        from tarinoi_debugger.analysis.map.game_map import Subject

        self.show_map(True)
        self.map.open(Subject(kind, key))

    def _add_to_menu(self, menu: QMenu, card: str) -> None:
        if self._workspace.story[card].kind not in DECORATIONS:
            is_start = self._workspace.story[card].is_start
            menu.addAction("Show on the map", lambda: self._show_around("dialogue" if is_start else "card", card))
