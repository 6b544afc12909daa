"""The whole window and its dialogs, as a screen reader and a keyboard meet them."""

import re

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QApplication, QDialog, QDockWidget, QFileDialog, QMenu, QWidget

from tarinoi_debugger.app.opening import SAMPLE, SAMPLE_PLAYBOOK
from tarinoi_debugger.gui.widgets.focus_ring import FocusRing
from tests.gui.windows import open_window, press

Role = QAccessible.Role
CONTROLS = {
    *(Role.Button, Role.ButtonMenu, Role.ButtonDropDown, Role.CheckBox, Role.RadioButton, Role.ComboBox, Role.Slider),
    *(Role.EditableText, Role.SpinBox, Role.List, Role.Tree, Role.Table, Role.ProgressBar, Role.PageTabList),
}


def unnamed(root):
    """The controls that would be read out with no word for a name."""
    found = []
    for widget in root.findChildren(QWidget):
        face = QAccessible.queryAccessibleInterface(widget)
        takes_keys = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        control = widget.isVisibleTo(root) and (takes_keys or face.role() in CONTROLS)
        if control and not re.search(r"\w", face.text(QAccessible.Text.Name)):
            found.append(f"{type(widget).__name__} {widget.objectName()} in {type(widget.parent()).__name__}")
    return found


def dialog_entries(window):
    menus = window.findChildren(QMenu)
    return [each for menu in menus for each in menu.actions() if re.search("…|About|shortcuts", each.text())]


@pytest.fixture
def window(qtbot):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5", "Space")
    return window


@pytest.mark.parametrize("source", [SAMPLE, SAMPLE_PLAYBOOK], ids=["project", "playbook"])
def test_every_control_in_every_panel_has_a_name(qtbot, source):
    window, found = open_window(qtbot, source), set()
    press(qtbot, "F5", "Space")
    for each in window.findChildren(QDockWidget):
        each.take_focus()
        QApplication.processEvents()
        found.update(unnamed(window))
    assert not found


def test_every_dialog_has_named_controls_and_closes_on_escape(qtbot, window):
    found = {}

    def inspect():
        for dialog in window.findChildren(QDialog):
            if dialog.isVisible():
                found[dialog.windowTitle()] = [] if isinstance(dialog, QFileDialog) else unnamed(dialog)
                qtbot.keyClick(dialog, Qt.Key.Key_Escape)
                assert not dialog.isVisible()

    for entry in dialog_entries(window):
        QTimer.singleShot(0, inspect)  # Some dialogs return only once they are closed.
        entry.trigger()
        QApplication.processEvents()
    assert not {title: nameless for title, nameless in found.items() if nameless}
    assert {"Clone from Git", "Save world as"} <= found.keys()


@pytest.mark.parametrize("modifier", [Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier])
def test_tab_comes_round_from_every_panel(qtbot, window, modifier):
    for each in window.findChildren(QDockWidget):
        each.take_focus()
        QApplication.processEvents()
        assert each.isAncestorOf(QApplication.focusWidget()), each.objectName()
        for _ in range(60):
            if not window.board.hasFocus():
                press(qtbot, "Tab", modifier=modifier)
        assert window.board.findChild(FocusRing).isVisible(), (each.objectName(), QApplication.focusWidget())


def test_no_two_entries_of_a_menu_share_a_letter(window):
    for menu in (window.menuBar(), *window.findChildren(QMenu)):
        letters = [found.lower() for each in menu.actions() for found in re.findall(r"&(\w)", each.text())]
        assert len(letters) == len(set(letters)), " | ".join(each.text() for each in menu.actions())
