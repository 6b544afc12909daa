"""A dialog of text to read and copy."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLabel, QPlainTextEdit, QWidget

from tarinoi_debugger.gui.shell.actions import named
from tarinoi_debugger.gui.shell.layouts import stacked


class TextDialog(QDialog):
    """`heading` stands above the text, and `name` says what the text is to a screen reader."""

    def __init__(self, parent: QWidget | None, title: str, heading: str, name: str, text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, parent is not None)
        self.text = named(QPlainTextEdit(text, readOnly=True, tabChangesFocus=True), name)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.buttons.rejected.connect(self.reject)
        above = [QLabel(heading, textFormat=Qt.TextFormat.PlainText, wordWrap=True)] if heading else []
        stacked(*above, self.text, self.buttons, on=self, margins=None)
