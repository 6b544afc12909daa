"""File › Export board."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from tarinoi_debugger.gui.shell.actions import action
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace


class Exporting(QObject):
    def __init__(self, opener: Opener, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._opener, self._workspace, self._window = opener, workspace, window
        self.entry = action(self, "&Export board…", self._ask, "Ctrl+E")
        workspace.story_changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self.entry.setEnabled(self._workspace.board is not None)

    def _ask(self) -> None:
        from tarinoi_debugger.gui.features.export.dialog import ExportDialog

        if (board := self._workspace.board) is not None:
            ExportDialog(self._workspace, board, self._opener.opened.content, self._window).open()
