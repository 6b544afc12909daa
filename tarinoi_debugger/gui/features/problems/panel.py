"""The Problems panel: what is wrong with the open project, and a way to see each problem happen."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QGuiApplication
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QProgressBar,
    QPushButton,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tarinoi_debugger.analysis.find.matches import words as filter_words
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.app.checking.check import UNKNOWN
from tarinoi_debugger.app.checking.problem_list import Listed
from tarinoi_debugger.gui.features.problems.accepting import Accepting
from tarinoi_debugger.gui.features.problems.checker import Checking
from tarinoi_debugger.gui.features.problems.details import about, overview
from tarinoi_debugger.gui.features.problems.expecting import Expecting
from tarinoi_debugger.gui.features.problems.table import ProblemsTable
from tarinoi_debugger.gui.shell.actions import MenuButton, action
from tarinoi_debugger.gui.shell.tasks import show_progress
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.page import Page
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.widgets.rows import Row, note
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.session import Session

_SHOWN_KINDS = {
    "Everything": (),
    "Dead ends": ("dead end", UNKNOWN),
    "Broken expectations": ("broken",),
    "Errors": ("dead end", "broken", "error"),
    "Warnings": ("warning",),
    "Notes": ("note",),
    "Not fully searched": (UNKNOWN,),
}


class ProblemsPanel(Panel):
    """`way_wanted(witness)`: play it. `save_requested(session)`: ask where to write it."""

    way_wanted = Signal(object)
    save_requested = Signal(object)
    search_wanted = Signal()

    def __init__(
        self, workspace: Workspace, checking: Checking, expecting: Expecting, accepting: Accepting, settings: QMenu
    ) -> None:
        super().__init__(workspace)
        self._checking, self._expecting, self._accepting, self._settings = checking, expecting, accepting, settings
        self._described: tuple[object, list[Row]] = None, []
        self._listed_for: object = None
        self.table = ProblemsTable()
        self.table.chosen.connect(self._describe)
        self.table.opened.connect(self._open)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.table.addAction(action(self, "Copy this problem", lambda: _copy(self.table.current)))
        self.table.addAction(action(self, "Copy all that are listed", lambda: _copy(*self.table.rows)))
        self.page = Page("About the problem")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 0)
        column.setSpacing(4)
        column.addLayout(self._make_bar())
        workspace.project_changed.connect(self.filter.clear)
        halves = QSplitter(childrenCollapsible=False, handleWidth=1)
        halves.addWidget(self.table)
        halves.addWidget(self._make_details())
        halves.setSizes([5200, 4800])
        column.addWidget(halves, 1)
        for signal in (workspace.problems_changed, workspace.board_changed, checking.progressed):
            signal.connect(self.request_refresh)

    def focusInEvent(self, event: QFocusEvent) -> None:
        # A focus proxy that changed with the list would trap Tab.
        (self.table if self.table.rows else self.filter).setFocus(event.reason())

    def _make_bar(self) -> QHBoxLayout:
        self.filter = QLineEdit(placeholderText="Filter problems", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter problems")
        self.kinds = QComboBox()
        self.kinds.setAccessibleName("Which problems to list")
        self.kinds.addItems(list(_SHOWN_KINDS))
        self.this_board = QCheckBox("This board")
        for signal in (self.filter.textChanged, self.kinds.currentIndexChanged, self.this_board.toggled):
            signal.connect(self.request_refresh)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Progress of the search")
        self.progress.setFixedSize(70, 6)
        self.search_button = QToolButton()
        self.search_button.clicked.connect(self._stop_or_search)
        settings = MenuButton(self._settings, "What the search tries")
        settings.show_setting("Settings")
        bar = QHBoxLayout()
        bar.setContentsMargins(6, 0, 6, 0)
        bar.addWidget(self.filter, 1)
        for widget in (self.kinds, self.this_board, self.progress, self.search_button, settings):
            bar.addWidget(widget)
        return bar

    def _make_details(self) -> QWidget:
        self.open_button, self.save_button, self.accept_button = map(QPushButton, ("", "Save as log…", "Accept…"))
        self.open_button.clicked.connect(self._open)
        self.save_button.clicked.connect(self._save)
        self.save_button.setToolTip("Save the way to this problem as a log for replay")
        self.accept_button.clicked.connect(self._accept)
        self.accept_button.setToolTip("Say why this is meant, and stop listing it")
        buttons = QHBoxLayout()
        buttons.setContentsMargins(12, 0, 6, 0)
        buttons.setSpacing(6)
        for button in (self.open_button, self.save_button, self.accept_button):
            button.setStyleSheet("QPushButton { padding: 2px 10px }")
            buttons.addWidget(button)
        buttons.addStretch()
        details = QWidget()
        column = QVBoxLayout(details)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(buttons)
        column.addWidget(self.page, 1)
        return details

    def refresh(self) -> None:
        checking = self._checking
        self.progress.setVisible(checking.running)
        show_progress(self.progress, *checking.doing[1:])
        self.search_button.setText("Stop" if checking.running else "Search again")
        board = self.workspace.board if self.this_board.isChecked() else None
        wanted, kinds = filter_words(self.filter.text()), _SHOWN_KINDS[self.kinds.currentText()]
        if self._listed_for != (self.workspace.problems, board, wanted, kinds):
            self._listed_for = self.workspace.problems, board, wanted, kinds
            rows = self.workspace.problems.rows if wanted else self.workspace.problems.folded
            if kinds or board:
                rows = [row for row in rows if (not kinds or row.kind in kinds) and (not board or row.board == board)]
            for word in wanted:
                rows = [row for row in rows if word in row.words]
            self.table.show_rows(rows)
            self.table.setVisible(bool(rows))
        self._describe()

    def _describe(self) -> None:
        row = self.table.current
        playable = bool(row and _way(row))
        if row and row.members:
            self.open_button.setText("Fold them" if self.table.is_unfolded(row) else "List them")
        else:
            self.open_button.setText("Play it" if playable else "Show the card")
        self.open_button.setVisible(bool(row and (row.board or row.members)))
        self.save_button.setVisible(playable)
        self.accept_button.setVisible(bool(row and row.kind != UNKNOWN))
        self.page.show_rows(self._about(row) if row else self._overview())

    def _about(self, row: Listed) -> list[Row]:
        """Kept, since the panel is refreshed at each step of play."""
        if self._described[0] != (subject := (row, self._checking.check, colors())):
            self._described = subject, list(about(row, self._checking.check, self._expecting))
        return self._described[1]

    def _overview(self) -> list[Row]:
        problems = self.workspace.problems
        if problems.rows and not self.table.rows:
            return [note(f"No problem matches the filter. There are {len(problems.rows):,} others.", space=0)]
        return list(overview(self._checking, self.workspace))

    def _stop_or_search(self) -> None:
        (self._checking.stop if self._checking.running else self.search_wanted.emit)()

    def advance(self, step: int) -> None:
        self.refresh()
        if self.table.rows:
            self.table.advance(step)
            self._open()

    def _open(self) -> None:
        if not (row := self.table.current):
            return
        if row.members:
            self.table.toggle(row)
        elif way := _way(row):
            self.way_wanted.emit(way)
        elif row.finding.card:
            self.workspace.reveal(row.finding.card)

    def _save(self) -> None:
        """The log holds the way alone, wherever the user's own run has gone since."""
        if (row := self.table.current) and row.finding.witness:
            run = Session(self.workspace.story, self._checking.check.world)
            for command in row.finding.witness.commands:
                run.step(command)
            self.save_requested.emit(run)

    def _accept(self) -> None:
        if row := self.table.current:
            self._accepting.ask(*row.findings)


def _way(row: Listed) -> Witness | None:
    """What is broken at the outset has no steps to play."""
    witness = row.finding.witness
    return witness if witness and witness.commands else None


def _copy(*rows: Listed | None) -> None:
    problems = (each for row in rows if row for each in row.members or (row,))
    QGuiApplication.clipboard().setText("\n".join(map(str, {id(each): each for each in problems}.values())))
