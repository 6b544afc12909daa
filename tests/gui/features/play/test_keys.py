import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTabBar

from tarinoi_debugger.app.opening import SAMPLE
from tests.gui.windows import dock, open_window, press

CTRL = Qt.KeyboardModifier.ControlModifier


def test_space_plays_on_after_starting_from_a_text_field(qtbot):
    window = open_window(qtbot, SAMPLE)
    dock(window, "Boards").panel.filter.setFocus()
    press(qtbot, "F5", "Space")
    assert window.status.waiting.text().startswith("Waiting for your choice")


def click_tab(qtbot, window, name):
    for bar in window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
        for index in range(bar.count()):
            if bar.isVisible() and bar.tabText(index) == name:
                qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(index).center())
    qtbot.waitUntil(dock(window, name).panel.isVisible)


@pytest.mark.parametrize(("left", "entered"), [("World", "Seen"), ("Stubs", "World"), ("Watch", "Timeline")])
def test_space_plays_on_after_the_panel_with_the_keyboard_is_put_away(qtbot, left, entered):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5")
    dock(window, left).take_focus()
    click_tab(qtbot, window, entered)
    press(qtbot, "Space")
    assert window.status.waiting.text().startswith("Waiting for your choice")


def test_the_export_key_works_in_a_text_field(qtbot):
    window = open_window(qtbot, SAMPLE)
    dock(window, "Boards").take_focus()
    press(qtbot, "E", modifier=CTRL)
    assert [each.windowTitle() for each in window.findChildren(QDialog) if each.isVisible()] == ["Export board"]
