"""Accepting a problem as meant, with a reason."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QInputDialog, QWidget

from tarinoi_debugger.analysis.findings import Finding, Identity
from tarinoi_debugger.gui.checking import Checking


class Accepting(QObject):
    def __init__(self, checking: Checking, parent: QWidget) -> None:
        super().__init__(parent)
        self._checking, self._parent = checking, parent
        self._reasons: dict[Identity, str] = {}
        self.entries: tuple[QAction, ...] = ()

    def ask(self, finding: Finding) -> None:
        dialog = QInputDialog(self._parent)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Accept this problem")
        dialog.setLabelText("Why is it fine as it is?")
        dialog.textValueSelected.connect(partial(self._accept, finding))
        dialog.open()

    def _accept(self, finding: Finding, reason: str) -> None:
        self._reasons[finding.identity] = reason
        self._checking.leave_out(self._reasons)
