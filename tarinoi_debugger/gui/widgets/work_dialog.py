"""A form whose button starts long work, and which stays open to show that work's progress or its failure."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QProgressBar,
    QWidget,
)

from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.shell.actions import named
from tarinoi_debugger.gui.shell.error_dialog import failure_text
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.tasks import Task, show_progress
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.labels import plain_label

_WIDTH = 600
_Result = TypeVar("_Result")


class WorkDialog(QDialog):
    """Cancel stops the work if there is any, and otherwise closes the dialog."""

    def __init__(self, title: str, verb: str, submit: Callable[[], None], parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._task: Task | None = None
        self._fields = QWidget()
        self.form = QFormLayout(self._fields)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.message = plain_label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._bar = named(QProgressBar(textVisible=False), "Progress")
        self._bar.hide()
        self._bar.setFixedHeight(6)
        buttons = QDialogButtonBox()
        self.go = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.cancel = buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(submit)
        buttons.rejected.connect(self.reject)
        self._column = stacked(self._fields, (self.message, 1), self._bar, buttons, on=self, margins=None)
        self.go.setDefault(True)
        self.setMinimumWidth(_WIDTH)

    def say(self, text: str, *, failure: bool = False) -> None:
        self.message.setStyleSheet(f"color: {colors().bad.name()}" if failure else "")
        self.message.setText(f"⚠ {text}" if failure else text)
        self.resize(self.width(), self._column.totalHeightForWidth(self.width()))

    def run(self, work: Callable[[Progress], _Result], then: Callable[[_Result], None]) -> None:
        focused = QApplication.focusWidget() or self.go

        def end() -> None:
            self._set_working(False)
            focused.setFocus()
            self.say("")

        def succeed(result: _Result) -> None:
            end()
            then(result)

        def fail(error: Exception) -> None:
            end()
            self.say(failure_text(error), failure=True)

        self._set_working(True)
        self.say("")
        self._task = Task(work, self, succeed, fail)
        self._task.progressed.connect(self._show_progress)

    def reject(self) -> None:
        if self._task and self._task.running:
            self._task.cancel()
            self._set_working(False)
            self.say("Cancelled.")
        else:
            super().reject()

    def _set_working(self, working: bool) -> None:
        self._fields.setEnabled(not working)
        self.go.setEnabled(not working)
        self._bar.setVisible(working)

    def _show_progress(self, label: str, done: int, total: int) -> None:
        self.message.setText(label)
        show_progress(self._bar, done, total)
