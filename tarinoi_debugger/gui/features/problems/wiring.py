"""Problems in the window: the background check, its panels, the marks on cards and the line in the status bar."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QToolButton, QWidget

from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.features.problems.checker import Checking
from tarinoi_debugger.gui.features.problems.expectations_panel import ExpectationsPanel
from tarinoi_debugger.gui.features.problems.expecting import Expecting
from tarinoi_debugger.gui.features.problems.panel import ProblemsPanel
from tarinoi_debugger.gui.shell import docks
from tarinoi_debugger.gui.widgets.problem_marks import mark_card
from tarinoi_debugger.gui.workspace.workspace import Workspace


class Problems(QObject):
    """`summary` belongs in the status bar."""

    def __init__(self, workspace: Workspace, board: BoardView, places: docks.Docks, window: QWidget) -> None:
        super().__init__(places)
        self._workspace = workspace
        self._unread: set[str] = set()
        self.checking = Checking(workspace, self)
        self.expecting = Expecting(workspace, window)
        self.panel = ProblemsPanel(workspace, self.checking, self.expecting)
        self.dock = places.add("Problems", self.panel, docks.BOTTOM, key="Ctrl+Shift+M")
        places.put_after(self.dock, "Timeline")
        self.panel.wanted.connect(self.dock.bring_forward)
        self.expectations = ExpectationsPanel(workspace, self.checking, self.expecting)
        self.expectations.way_wanted.connect(self.panel.play)
        listing = places.add("Expectations", self.expectations, docks.BOTTOM, key="Ctrl+Shift+X")
        places.put_after(listing, "Problems")
        self.expecting.added.connect(listing.bring_forward)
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
        self.panel.accepting.recall(source)
        unread = {problem.message for problem in self._workspace.story.problems if problem.severity != "note"}
        if unread - self._unread:
            self.dock.bring_forward()
        self._unread = unread

    def _show_counts(self) -> None:
        found = self._workspace.problems.count
        self.dock.setWindowTitle(f"Problems ({found:,})" if found else "Problems")
        self.summary.setText(self.checking.summary)
