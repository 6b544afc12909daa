"""Cloning a Git remote, choosing its branch, and pulling."""

import re
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import stage
from tarinoi_debugger.gui.shell.actions import MenuEntry, action
from tarinoi_debugger.gui.shell.error_dialog import show_failure
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.widgets.labels import plain_label
from tarinoi_debugger.gui.widgets.work_dialog import WorkDialog
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.sources.git import clones


class CloneDialog(WorkDialog):
    """Its button first lists the branches, and then clones the chosen one."""

    cloned = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__("Clone from Git", "List branches", self._submit, parent)
        self.address = QLineEdit(placeholderText="https://example.com/team/story.git")
        self.branch = QComboBox(placeholderText="Listed once the address is given")
        self.branch.setEnabled(False)
        self.form.addRow("&Address", self.address)
        self.form.addRow("&Branch", self.branch)
        self.form.addRow("", plain_label("Your own Git signs in. The clone is kept in the debugger's data folder."))
        self.address.textChanged.connect(self._start_over)
        self.address.setFocus()

    def list_branches(self, preferred: str = "") -> None:
        address = self.address.text()

        def show(names: list[str]) -> None:
            self.branch.addItems(names)
            self.branch.setCurrentText(preferred if preferred in names else names[0])
            self.branch.setEnabled(True)
            self.branch.setFocus()
            self.go.setText("Open")

        self.run(lambda report: clones.branches(address, stage(report, "Asking for the branches…")), show)

    def _start_over(self, typed: str) -> None:
        self.branch.clear()
        self.branch.setEnabled(False)
        self.go.setText("List branches")
        if re.search(r"@[^/]+/.", typed) and clones.without_password(typed) != typed:
            try:
                self.address.setText(clones.accept_address(typed))
                self.say("The sign-in was taken out of the address. It is kept in memory until you quit.")
            except InputError as error:
                self.say(str(error), failure=True)

    def _submit(self) -> None:
        address, branch = self.address.text(), self.branch.currentText()
        if branch:
            self.run(lambda report: clones.clone(address, branch, stage(report, f"Fetching {branch}…")), self._finish)
        else:
            self.list_branches()

    def _finish(self, folder: Path) -> None:
        self.accept()
        self.cloned.emit(folder)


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
        return clones.clone_holding(content) if content else None

    def _enable(self) -> None:
        for entry in (self._pull, self._branch):
            entry.setVisible(self._clone() is not None)

    def _ask(self) -> CloneDialog:
        dialog = CloneDialog(self._window)
        dialog.cloned.connect(lambda folder: self._open(folder, dialog.address.text()))
        dialog.open()
        return dialog

    def _open(self, folder: Path, address: str) -> None:
        is_branch = self._branching == (self._clone(), address)
        (self._opener.open_branch if is_branch else self._opener.open)(folder)

    def _choose_branch(self) -> None:
        if folder := self._clone():
            dialog = self._ask()

            def fill(origin: tuple[str, str]) -> None:
                self._branching = folder, origin[0]
                dialog.address.setText(origin[0])
                dialog.list_branches(origin[1])

            dialog.run(lambda _report: clones.origin(folder), fill)
