"""Help › Keyboard shortcuts. The list is read from the menus each time, so it cannot go stale."""

from collections.abc import Iterator, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QHeaderView, QLineEdit, QMainWindow, QMenu, QTreeWidget, QTreeWidgetItem

from tarinoi_debugger.gui.shell.actions import named
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.theme import colors

_NATIVE = QKeySequence.SequenceFormat.NativeText
# These are no actions: each goes to the widget that has the focus.
_FOCUS_KEYS = {
    "On the board": [
        ("Select a card", "Arrows"),
        ("Pan", "Shift+Arrows"),
        ("Play from the selected card", "Enter"),
        ("Open the selected card’s menu", "Menu"),
        ("Select nothing", "Esc"),
    ],
    "In a panel": [
        ("Go to the next or previous control", "Tab, Shift+Tab"),
        ("Move between rows, links and buttons", "Up, Down"),
        ("Use one", "Enter, Space"),
    ],
}


class ShortcutsDialog(QDialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Keyboard shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(520, min(680, window.height() - 40))
        self.field = QLineEdit(placeholderText="Filter by command or key", clearButtonEnabled=True)
        self.field.setAccessibleName("Filter shortcuts")
        self.field.textChanged.connect(self._list)
        self.tree = named(QTreeWidget(), "Shortcuts")
        self.tree.setHeaderLabels(["Command", "Keys"])
        self.tree.setHeaderHidden(True)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        stacked(self.field, self.tree, on=self, margins=None)
        contents = {menu.menuAction(): menu.actions() for menu in window.findChildren(QMenu)}
        menus = {_title(entry): list(_keys_under(entry, contents)) for entry in window.menuBar().actions()}
        self._groups = menus | _FOCUS_KEYS
        self._list("")

    def _list(self, typed: str) -> None:
        self.tree.clear()
        wanted, bold = typed.casefold().split(), self.tree.font()
        bold.setBold(True)
        for name, rows in self._groups.items():
            if kept := [row for row in rows if all(word in " ".join((name, *row)).casefold() for word in wanted)]:
                group = QTreeWidgetItem(self.tree, [name])
                group.setFont(0, bold)
                for row in kept:
                    QTreeWidgetItem(group, list(row)).setForeground(1, colors().accent)
        if not self.tree.topLevelItemCount():
            QTreeWidgetItem(self.tree, ["No command or key has these words."])
        self.tree.expandAll()


def _keys_under(entry: QAction, contents: Mapping[QAction, list[QAction]]) -> Iterator[tuple[str, str]]:
    inside = contents.get(entry, [])
    if inside and all(each.shortcut().toString().isdigit() for each in inside):
        # The replies of the moment, which are one command to the reader.
        yield _title(entry), f"{inside[0].shortcut().toString()} to {inside[-1].shortcut().toString()}"
        return
    if keys := entry.shortcuts():
        yield _title(entry), ", ".join(key.toString(_NATIVE) for key in keys)
    for each in inside:
        yield from _keys_under(each, contents)


def _title(entry: QAction) -> str:
    return entry.text().replace("&", "").removesuffix("…")
