"""What World and Stubs share: a filtered list of names, the undeclared ones included."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu

from tarinoi_debugger.base.sorting import reading_key
from tarinoi_debugger.gui.shell.actions import own_key
from tarinoi_debugger.gui.shell.layouts import side_by_side
from tarinoi_debugger.gui.shell.tasks import Task, read_usage
from tarinoi_debugger.gui.widgets.lazy_list import RowList
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.usage import Usage


class FilterField(QLineEdit):
    """Down or Enter goes on into the list, and Escape or another project clears."""

    def __init__(self, workspace: Workspace, what: str, enter: Callable[[], None], changed: Callable[[], None]) -> None:
        super().__init__(placeholderText="Filter", clearButtonEnabled=True)
        self.setAccessibleName(f"Filter {what}")
        self.textChanged.connect(changed)
        self.returnPressed.connect(enter)
        own_key(self, "Down", enter)
        own_key(self, "Esc", self.clear)
        workspace.project_changed.connect(self.clear)

    def matching(self, texts: Iterable[str]) -> list[str]:
        """Those that hold every word typed, in any letter case."""
        found = list(texts)
        for word in self.text().casefold().split():
            found = [text for text in found if word in text.casefold()]
        return found


class NamesPanel(Panel):
    """A subclass lays out `bar` and `rows`. `usage` is None until every card has been read in the background."""

    noun: str

    def __init__(self, workspace: Workspace, rows: RowList) -> None:
        super().__init__(workspace)
        self.rows = rows
        self.usage: Usage | None = None
        self._task: Task | None = None
        self._names: list[str] = []
        self._listed: set[str] = set()
        self._board: str | None = None
        self.filter = FilterField(workspace, self.noun, rows.enter, self._apply_filter)
        self.used_here = QCheckBox("Used here")
        self.used_here.setToolTip(f"Only the {self.noun} that cards on this board use")
        self.bar = side_by_side((self.filter, 1), self.used_here, margins=(8, 8, 6, 4), spacing=8)
        self.used_here.toggled.connect(self._apply_filter)
        workspace.board_changed.connect(self.request_refresh)

    @abstractmethod
    def declared(self) -> Collection[str]: ...

    @abstractmethod
    def used(self, usage: Usage) -> Collection[str]: ...

    def ordered(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=reading_key)

    def reset(self) -> None:
        story = self.workspace.story
        if self._task:
            self._task.cancel()
        self.usage, self._listed, self._names = None, set(), []
        self._task = Task(partial(read_usage, story), self, self._take_usage)
        self.include(self.declared())
        self._apply_filter()

    def refresh(self) -> None:
        if self.used_here.isChecked() and self._board != self.workspace.board:
            self._apply_filter()
        self.rows.refresh()

    def include(self, names: Iterable[str]) -> None:
        """List these too."""
        if new := [name for name in names if name not in self._listed]:
            self._listed.update(new)
            self._names = self.ordered(self._listed)
            self._apply_filter()

    def add_name_actions(self, menu: QMenu, name: str) -> None:
        menu.addAction("Where is this used?", lambda: self.workspace.find_requested.emit(name))
        menu.addAction("Copy name", lambda: QGuiApplication.clipboard().setText(name))

    def _take_usage(self, usage: Usage) -> None:
        self.usage = usage
        self.include(self.used(usage))
        self.request_refresh()

    def _apply_filter(self) -> None:
        story, names = self.workspace.story, self._names
        self._board = self.workspace.board
        if_empty = f"The {self.noun} that this project declares or uses appear here."
        if self.used_here.isChecked():
            here = set(self.used(Usage(story.cards(self._board) if self._board else (), story.functions)))
            names = [name for name in names if name in here]
            if_empty = f"No card on this board uses any {self.noun}. Switch off “Used here” to see them all."
        self.rows.show_keys(self.filter.matching(names), f"No {self.noun} match the filter." if names else if_empty)
