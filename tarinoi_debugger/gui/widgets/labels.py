"""Labels whose text is never taken for markup."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel

from tarinoi_debugger.gui.shell.theme import small_font


def plain_label(text: str = "", color: QPalette.ColorRole = QPalette.ColorRole.PlaceholderText) -> QLabel:
    """It wraps, and is muted unless given another colour."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    label.setForegroundRole(color)
    return label


def small_note(text: str = "") -> QLabel:
    label = plain_label(text)
    label.setMinimumWidth(1)
    label.setFont(small_font(label.font()))
    return label


def empty_hint(text: str = "") -> QLabel:
    """Says what would fill an empty panel."""
    label = plain_label(text)
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    label.setMargin(16)
    return label
