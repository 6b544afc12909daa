"""The dialog that clones a Git remote."""

import re
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import stage
from tarinoi_debugger.gui.widgets.labels import plain_label
from tarinoi_debugger.gui.widgets.work_dialog import WorkDialog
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
