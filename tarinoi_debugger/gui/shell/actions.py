"""Actions, menus and toolbar buttons, made in one line each."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QCursor, QIcon, QKeySequence, QMouseEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialogButtonBox,
    QInputDialog,
    QMenu,
    QMessageBox,
    QPushButton,
    QToolButton,
    QWidget,
)

from tarinoi_debugger.base.files import resource
from tarinoi_debugger.gui.shell.theme import plain_tooltip

MenuEntry = QAction | QMenu | None
"""One line of a menu. None is a separator."""
_Widget = TypeVar("_Widget", bound=QWidget)


def icon(name: str) -> QIcon:
    return QIcon(str(resource("icons", f"{name}.svg")))


def action(owner: QObject, text: str, run: Callable[[], object], *keys: str, tip: str = "", image: str = "") -> QAction:
    made = QAction(text, owner)
    made.setShortcuts([QKeySequence(key) for key in keys])
    made.triggered.connect(lambda: run())
    if image:
        made.setIcon(icon(image))
        made.setIconVisibleInMenu(False)
    if tip:
        set_tip(made, tip)
    return made


def own_key(widget: QWidget, key: str, run: Callable[[], object]) -> None:
    """A key that works only while the widget has the keyboard."""
    made = action(widget, "", run, key)
    made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    widget.addAction(made)


def ticked(entry: QAction, checked: bool = False) -> QAction:
    entry.setCheckable(True)
    entry.setChecked(checked)
    return entry


def tool_button(text: str, run: Callable[[], object], tip: str = "", name: str = "") -> QToolButton:
    """`name` is for a screen reader, where the text is only a sign."""
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tip)
    button.clicked.connect(lambda: run())
    return named(button, name)


def push_button(text: str, run: Callable[[], object]) -> QPushButton:
    button = QPushButton(text)
    button.clicked.connect(lambda: run())
    return button


def named(widget: _Widget, name: str) -> _Widget:
    """With what a screen reader calls it."""
    widget.setAccessibleName(name)
    return widget


def set_tip(target: QAction, tip: str) -> None:
    key = target.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    target.setToolTip(plain_tooltip(f"{tip}  ({key})" if key else tip))


def with_native_keys(sentence: str) -> str:
    """Our own words, with each key as the menus spell it: Ctrl+K is ⌘K on a Mac."""
    native = QKeySequence.SequenceFormat.NativeText
    return re.sub(r"\b((Ctrl|Alt|Shift)\+)+\w+", lambda key: QKeySequence(key[0]).toString(native) or key[0], sentence)


def menu_text(text: str) -> str:
    """A menu would take an author's `&` for a mnemonic, and a tab for the start of a shortcut."""
    return text.replace("&", "&&").replace("\t", " ")


def close_menus() -> None:
    while isinstance(menu := QApplication.activePopupWidget(), QMenu) and menu.close():
        pass


def fill(menu: QMenu, entries: Iterable[MenuEntry]) -> QMenu:
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, QMenu):
            menu.addMenu(entry)
        else:
            menu.addAction(entry)
    return menu


class ChoiceMenu(QMenu):
    """One of several, by key."""

    def __init__(self, title: str, choose: Callable[[str], object], parent: QWidget) -> None:
        super().__init__(title, parent)
        self._group = QActionGroup(self)
        self._group.triggered.connect(lambda chosen: choose(chosen.data()))

    def offer(self, labels: Mapping[str, str], current: str) -> None:
        if list(labels) != [each.data() for each in self.actions()]:
            self.clear()
            for key, label in labels.items():
                self._group.addAction(ticked(self.addAction(label))).setData(key)
        for entry in self.actions():
            entry.setChecked(entry.data() == current)


class MenuButton(QToolButton):
    """A toolbar button that names a setting and drops down its menu."""

    def __init__(self, menu: QMenu, tip: str) -> None:
        super().__init__()
        self.setMenu(menu)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setToolTip(plain_tooltip(tip))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        # The menu has closed by now. Qt sends no leave event for a mouse that left while it was open.
        self.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, self.rect().contains(self.mapFromGlobal(QCursor.pos())))
        self.update()

    def show_setting(self, text: str) -> None:
        self.setText(f"{menu_text(text)} ▾")
        self.setAccessibleName(text)


def ask_for_words(parent: QWidget, title: str, question: str, verb: str, take: Callable[[str], object]) -> None:
    """Returns at once. The `verb` button waits until something is typed."""
    dialog = QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setOkButtonText(verb)
    (buttons,) = dialog.findChildren(QDialogButtonBox)
    done = buttons.button(QDialogButtonBox.StandardButton.Ok)
    done.setEnabled(False)
    dialog.textValueChanged.connect(lambda text: done.setEnabled(bool(text.strip())))
    dialog.textValueSelected.connect(take)
    dialog.open()


def show_error(parent: QWidget, headline: str, message: str) -> None:
    """Returns at once. The text can be selected and copied."""
    box = QMessageBox(QMessageBox.Icon.Warning, headline, f"{headline}.\n\n{message}", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def confirm(parent: QWidget, title: str, question: str, verb: str, then: Callable[[], object]) -> None:
    """Returns at once. It is for what cannot be undone, so Enter cancels."""
    box = QMessageBox(QMessageBox.Icon.Question, title, question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: then())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()
