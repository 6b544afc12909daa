"""Cloning a Git remote, choosing its branch, and pulling."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from tarinoi_debugger.base.progress import stage
from tarinoi_debugger.gui.shell.actions import MenuEntry, action
from tarinoi_debugger.gui.shell.error_dialog import show_failure
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.sources.git.clone_folder import clone_holding

if TYPE_CHECKING:
    from tarinoi_debugger.gui.features.project.clone_dialog import CloneDialog


class GitRemotes(QObject):
    def __init__(self, opener: Opener, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._opener, self._workspace, self._window = opener, workspace, window
        self._pulling: Task | None = None
        self._branching: tuple[Path, str] | None = None  # The clone whose branches were listed, and its address.
        self._pull = action(self, "&Pull", self.pull, "Ctrl+Shift+P")
        self._branch = action(self, "Choose &another branch…", self._choose_branch)
        self.entries: list[MenuEntry] = [action(self, "Clone from &Git…", self._ask), self._pull, self._branch]
        opener.changed.connect(self._enable)
        self._enable()

    def pull(self) -> None:
        from tarinoi_debugger.sources.git import clones

        folder = self._clone()
        if folder is None or (self._pulling and self._pulling.running):
            return

        def show(pulled: clones.Pulled) -> None:
            if pulled is clones.Pulled.NOTHING:
                self._workspace.notice.emit(pulled.value)
            elif self._clone() == folder:
                self._opener.reload(pulled.value.removesuffix("."))

        failed = partial(show_failure, self._window, "Nothing was pulled")
        self._pulling = Task(lambda report: clones.pull(folder, stage(report, "Pulling")), self, show, failed)
        self._workspace.working.emit(self._pulling)

    def _clone(self) -> Path | None:
        content = self._opener.opened.content
        return clone_holding(content) if content else None

    def _enable(self) -> None:
        for entry in (self._pull, self._branch):
            entry.setVisible(self._clone() is not None)

    def _ask(self) -> "CloneDialog":
        from tarinoi_debugger.gui.features.project.clone_dialog import CloneDialog

        dialog = CloneDialog(self._window)
        dialog.cloned.connect(lambda folder: self._open(folder, dialog.address.text()))
        dialog.open()
        return dialog

    def _open(self, folder: Path, address: str) -> None:
        is_branch = self._branching == (self._clone(), address)
        (self._opener.open_branch if is_branch else self._opener.open)(folder)

    def _choose_branch(self) -> None:
        from tarinoi_debugger.sources.git import clones

        if folder := self._clone():
            dialog = self._ask()

            def fill(origin: tuple[str, str]) -> None:
                self._branching = folder, origin[0]
                dialog.address.setText(origin[0])
                dialog.list_branches(origin[1])

            dialog.run(lambda _report: clones.origin(folder), fill)
