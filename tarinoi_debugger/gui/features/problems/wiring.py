"""Problems in the window: the background check, its panels, the marks on cards and the line in the status bar."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QToolButton, QWidget

from tarinoi_debugger.app.checking.beginning import from_the_beginning
from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.features.problems.accepting import Accepting
from tarinoi_debugger.gui.features.problems.checker import Checking
from tarinoi_debugger.gui.features.problems.expecting import Expecting
from tarinoi_debugger.gui.features.problems.settings_menu import SettingsMenu
from tarinoi_debugger.gui.shell import docks
from tarinoi_debugger.gui.shell.actions import action
from tarinoi_debugger.gui.widgets.problem_marks import mark_card
from tarinoi_debugger.gui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
    from tarinoi_debugger.gui.features.problems.expectations_panel import ExpectationsPanel
    from tarinoi_debugger.gui.features.problems.panel import ProblemsPanel


class Problems(QObject):
    """`summary` belongs in the status bar. `played`: play stands at a problem. `save_requested`: as the panel's."""

    played = Signal()
    save_requested = Signal(object)

    def __init__(self, workspace: Workspace, board: BoardView, places: docks.Docks, window: QWidget) -> None:
        super().__init__(places)
        self._workspace = workspace
        self._unread: set[str] = set()
        self.checking = Checking(workspace, self)
        self.expecting = Expecting(workspace, window)
        self._accepting = Accepting(workspace, self.checking, window)
        self._settings = SettingsMenu(self.checking, window)
        self.dock = places.add("Problems", self._build_problems, docks.BOTTOM, key="Ctrl+Shift+M")
        places.put_after(self.dock, "Timeline")
        self._listing = places.add("Expectations", self._build_expectations, docks.BOTTOM, key="Ctrl+Shift+X")
        places.put_after(self._listing, "Problems")
        self.expecting.adding.connect(lambda: self._listing.panel)  # It must be there to see which entry is new.
        self.expecting.added.connect(self._listing.bring_forward)
        self._stop = action(self, "&Stop searching", self.checking.stop)
        self.entries = (
            action(self, "&Next problem", lambda: self._advance(1), "F4"),
            action(self, "&Previous problem", lambda: self._advance(-1), "Shift+F4"),
            None,
            action(self, "Search &again", self._search_again),
            self._stop,
            self._settings,
            None,
            self.expecting.file_menu,
            *self._accepting.entries,
        )
        board.card_menu_opening.connect(self.expecting.fill_card_menu)
        self.summary = QToolButton()
        self.summary.setStyleSheet("QToolButton { padding: 0 7px }")
        self.summary.setToolTip("Show the problems")
        self.summary.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.summary.clicked.connect(self.dock.take_focus)
        board.marks.append(partial(mark_card, workspace))
        workspace.problems_changed.connect(board.update)
        self.checking.progressed.connect(self._show_counts)
        self._show_counts()

    def follow_project(self, source: str) -> None:
        """Only a document that newly fails to load brings the panel forward: findings never interrupt play."""
        self._accepting.recall(source)
        unread = {problem.message for problem in self._workspace.story.problems if problem.severity != "note"}
        if unread - self._unread:
            self.dock.bring_forward()
        self._unread = unread

    def _build_problems(self) -> "ProblemsPanel":
        from tarinoi_debugger.gui.features.problems.panel import ProblemsPanel

        panel = ProblemsPanel(self._workspace, self.checking, self.expecting, self._accepting, self._settings)
        panel.way_wanted.connect(self._play)
        panel.search_wanted.connect(self._search_again)
        panel.save_requested.connect(self.save_requested)
        return panel

    def _build_expectations(self) -> "ExpectationsPanel":
        from tarinoi_debugger.gui.features.problems.expectations_panel import ExpectationsPanel

        panel = ExpectationsPanel(self._workspace, self.checking, self.expecting)
        panel.way_wanted.connect(self._play)
        return panel

    def _advance(self, step: int) -> None:
        self.dock.bring_forward()
        self.dock.panel.advance(step)

    def _search_again(self) -> None:
        self._workspace.kept_game.follow(self._workspace.story)
        self.checking.search_again()
        self._workspace.game_changed.emit()
        self._accepting.read_again()

    def _play(self, way: "Witness") -> None:
        self._workspace.select(None)  # With nothing selected, the Card panel follows play.
        commands = from_the_beginning(self._workspace, self.checking.check.world, way)
        self._workspace.play_route(commands, self._note_arrival)

    def _note_arrival(self, held: bool) -> None:
        if held:
            self.played.emit()

    def _show_counts(self) -> None:
        self._stop.setEnabled(self.checking.running)
        found = self._workspace.problems.count
        self.dock.setWindowTitle(f"Problems ({found:,})" if found else "Problems")
        self.summary.setText(self.checking.summary)
