"""What Watch and Breakpoints share: a list whose rows can be removed, above a field for an expression."""

from abc import abstractmethod

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QToolButton

from tarinoi_debugger.gui.shell.actions import action, named
from tarinoi_debugger.gui.shell.layouts import side_by_side, stacked
from tarinoi_debugger.gui.widgets.lazy_list import RowList
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.workspace.workspace import Workspace


class ListWithField(Panel):
    def __init__(self, workspace: Workspace, rows: RowList, field_name: str, example: str) -> None:
        super().__init__(workspace)
        self.rows = rows
        rows.hint.setMargin(4)
        self.field = named(QLineEdit(placeholderText=example), field_name)
        delete = action(self, "Remove", self._remove_current, "Del", "Backspace", tip="Remove the selected row")
        delete.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        delete.setEnabled(False)
        rows.addAction(delete)
        rows.selectionModel().currentChanged.connect(lambda index: delete.setEnabled(index.isValid()))
        rows.model().modelReset.connect(lambda: delete.setEnabled(False))
        self.remove_button = QToolButton()
        self.remove_button.setDefaultAction(delete)
        self.footer = side_by_side((self.field, 1), self.remove_button, margins=(8, 2, 6, 4), spacing=4)
        stacked((rows, 1), self.footer, on=self, margins=(0, 2, 0, 0), spacing=0)

    @abstractmethod
    def remove(self, key: str) -> None: ...

    def _remove_current(self) -> None:
        if (key := self.rows.current_key) is not None:
            self.remove(key)
