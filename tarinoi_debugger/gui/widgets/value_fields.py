"""Values as a writer types them, and the fields to type them in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QComboBox, QLineEdit

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.shell.keys import ENTER, keeps_key
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.values import Value, bare_value, is_number, same, show

FLAGS: dict[str, Value] = {"true": True, "false": False}

_QUOTES = '"“”'
# A comma inside quotes, where a backslash keeps the next character, separates nothing.
_ITEM = re.compile(r'\s*(["“](?:\\.|[^"”\\])*["”]\s*(?=,|$)|[^,]+)', re.DOTALL)
_LONGEST_TEXT = 2**24


@dataclass(frozen=True)
class ValueType:
    """`name` is a declared type; `choices` are values to offer, by what to call them.

    Whatever the type, `read(write(value))` is that value: what would be misread is put in quotes.
    """

    name: str
    choices: Mapping[str, Value] = field(default_factory=dict)

    def key_of(self, value: Value) -> str | None:
        return next((key for key, each in self.choices.items() if same(each, value)), None)

    def write(self, value: Value, *, listed: bool = False) -> str:
        """`listed` if it will stand among others, between commas."""
        key = self.key_of(value)
        if key is not None and not (listed and "," in key):
            return key
        if not isinstance(value, str):
            return show(value)
        bare = value == value.strip() and value not in self.choices and not value.startswith(tuple(_QUOTES))
        if bare and not isinstance(bare_value(value), str):
            bare = self.name == "string" and not listed
        return value if bare and value and not (listed and "," in value) else quote(value)

    def read(self, text: str, *, listed: bool = False) -> Value:
        text = text.strip()
        if text in self.choices:
            return self.choices[text]
        if len(text) > 1 and text[0] in _QUOTES and text[-1] in _QUOTES:
            return re.sub(r"\\(.)", r"\1", text[1:-1], flags=re.DOTALL)
        value = bare_value(text)
        if self.name == "string" and not listed:
            return text
        if self.name == "number" and isinstance(value, str):
            raise InputError(f"“{shorten(text)}” is not a number. Type digits, with a point for decimals: 3 or -2.5.")
        if self.name == "boolean" and isinstance(value, str):
            raise InputError(f"“{shorten(text)}” is neither true nor false.")
        return value


def read_seed(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,15}", text.strip()):
        raise InputError("A seed is a whole number of up to 15 digits, such as 7.")
    return int(text)


def quote(text: str) -> str:
    return '"' + re.sub(r'(["”\\])', r"\\\1", text) + '"'


def split_items(text: str) -> list[str]:
    return [item.strip() for item in _ITEM.findall(text) if item.strip()]


class ValueLine(QLineEdit):
    """In a number, Up and Down count."""

    def __init__(self, value_type: ValueType) -> None:
        super().__init__(maxLength=_LONGEST_TEXT)
        self._counts = value_type.name == "number"

    def keyPressEvent(self, event: QKeyEvent) -> None:
        change = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}.get(Qt.Key(event.key()))
        number = bare_value(self.text().strip() or "0")
        if self._counts and change and is_number(number):
            self.setText(show(round(number + change, 12)))
        else:
            super().keyPressEvent(event)


class ValueBox(QComboBox):
    """Offers choices, and takes any other text as typed."""

    def __init__(self, choices: list[str]) -> None:
        super().__init__()
        self.line = QLineEdit(maxLength=_LONGEST_TEXT)
        self.setLineEdit(self.line)
        self.setInsertPolicy(self.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.addItems(choices)
        self.setCurrentIndex(-1)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        # Whoever closes the list without picking wants to type a value instead.
        if event.reason() == Qt.FocusReason.PopupFocusReason:
            self.line.selectAll()

    def event(self, event: QEvent) -> bool:
        return keeps_key(event, ENTER) or super().event(event)


def value_field(value_type: ValueType) -> ValueLine | ValueBox:
    return ValueBox(list(value_type.choices)) if value_type.choices else ValueLine(value_type)


def line_of(editor: object) -> QLineEdit:
    """Where the text of a `value_field` is."""
    line = editor.line if isinstance(editor, ValueBox) else editor
    assert isinstance(line, QLineEdit)
    return line
