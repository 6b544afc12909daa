"""What Watch and Breakpoints share: a list whose rows can be removed, above a field for an expression."""

from abc import abstractmethod

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QToolButton, QVBoxLayout

from tarinoi_debugger.gui.shell.actions import action
from tarinoi_debugger.gui.widgets.lazy_list import RowList
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.workspace.workspace import Workspace


class ListWithField(Panel):
    def __init__(self, workspace: Workspace, rows: RowList, field_name: str, example: str) -> None:
        super().__init__(workspace)
        self.rows = rows
        rows.hint.setMargin(4)
        self.field = QLineEdit(placeholderText=example)
        self.field.setAccessibleName(field_name)
        delete = action(self, "Remove", self._remove_current, "Del", "Backspace", tip="Remove the selected row")
        delete.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        delete.setEnabled(False)
        rows.addAction(delete)
        rows.selectionModel().currentChanged.connect(lambda index: delete.setEnabled(index.isValid()))
        rows.model().modelReset.connect(lambda: delete.setEnabled(False))
        self.remove_button = QToolButton()
        self.remove_button.setDefaultAction(delete)
        self.footer = QHBoxLayout()
        self.footer.setContentsMargins(8, 2, 6, 4)
        self.footer.setSpacing(4)
        self.footer.addWidget(self.field, 1)
        self.footer.addWidget(self.remove_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 2, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(rows, 1)
        layout.addLayout(self.footer)

    @abstractmethod
    def remove(self, key: str) -> None: ...

    def _remove_current(self) -> None:
        if (key := self.rows.current_key) is not None:
            self.remove(key)
