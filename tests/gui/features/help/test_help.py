"""The tour and the list of shortcuts."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication

from tarinoi_debugger.app.opening import SAMPLE, SAMPLE_PLAYBOOK
from tarinoi_debugger.gui import startup
from tarinoi_debugger.gui.features.help.shortcuts import ShortcutsDialog
from tests.gui.windows import button, click, dock, open_window, pick, press, talk_to

CONTROL, ALT, SHIFT = (getattr(Qt.KeyboardModifier, f"{name}Modifier") for name in ("Control", "Alt", "Shift"))


def stands_at(window, title, target):
    tour = window.tour
    return tour.banner.text().startswith(f"Tour {title}") and tour.ring.isVisible() and tour.ring.parent() is target


def panel(window, name):
    return dock(window, name).widget()


def test_the_whole_tour_by_keyboard(qtbot):
    window = open_window(qtbot, SAMPLE)
    with qtbot.waitSignal(window.problems.checking.finished, timeout=30_000):
        window.problems.checking.begin(None)
    press(qtbot, "F1")
    assert stands_at(window, "Play the board", button(window, "Start"))
    press(qtbot, "F5")
    assert stands_at(window, "Go on", button(window, "Next"))
    press(qtbot, "Space", "2", "Space")
    assert stands_at(window, "Choose", panel(window, "Play"))
    press(qtbot, "Space")
    assert stands_at(window, "Ask why", panel(window, "Why"))
    assert "Ctrl+7" in window.tour.banner.text()
    press(qtbot, "7", modifier=CONTROL)
    for _ in range(12):
        if QApplication.focusWidget().accessibleName() != "Set pence to 5":
            press(qtbot, "Down")
    press(qtbot, "Return")
    assert stands_at(window, "Go back", panel(window, "Timeline"))
    press(qtbot, "Left", modifier=ALT)
    assert stands_at(window, "Find dead ends", panel(window, "Problems"))
    press(qtbot, "F4")
    assert stands_at(window, "Talk to someone else", panel(window, "Play"))
    talk_to(qtbot, window, "The man on the bench")
    assert stands_at(window, "Find a lost quest", panel(window, "Expectations"))
    press(qtbot, "X", modifier=CONTROL | SHIFT)
    press(qtbot, "Return")
    assert stands_at(window, "That is the tour", button(window, "Map"))
    press(qtbot, "F1", modifier=SHIFT)
    assert not window.tour.banner.isVisible() and window.tour.ring is None


def test_it_is_offered_once_and_can_be_taken_skipped_and_left_by_mouse(qtbot):
    window = open_window(qtbot, SAMPLE)
    banner = window.tour.banner
    window.tour.offer()
    click(qtbot, banner.control("Take the tour"))
    click(qtbot, button(window, "Start"))
    click(qtbot, banner.control("Skip"))
    assert stands_at(window, "Choose", panel(window, "Play"))
    click(qtbot, banner.control("Leave the tour"))
    click(qtbot, button(window, "Next"))
    window.tour.offer()
    assert not banner.isVisible() and window.tour.ring is None


def test_it_opens_the_sample_and_ends_with_it(qtbot):
    window = open_window(qtbot, SAMPLE_PLAYBOOK)
    window.tour.offer()
    assert not window.tour.banner.isVisible()
    with qtbot.waitSignal(window.opener.arrived):
        pick(window, "Help", "Take the tour")
    assert window.opener.opened.source == SAMPLE and stands_at(window, "Play the board", button(window, "Start"))
    with qtbot.waitSignal(window.opener.arrived):
        pick(window, "File", "Open the sample playbook")
    assert not window.tour.banner.isVisible()


def test_a_screenshot_neither_shows_the_offer_nor_uses_it_up(qtbot, tmp_path):
    window = startup.first_window(None, None, None, False, None, interactive=False)
    qtbot.addWidget(window)
    startup.save_screenshot(window, tmp_path / "window.png")
    assert window.tour.banner.isHidden()
    window.tour.offer()
    assert "New here?" in window.tour.banner.text()


def listed(dialog):
    groups = [dialog.tree.topLevelItem(index) for index in range(dialog.tree.topLevelItemCount())]
    rows = [group.child(index) for group in groups for index in range(group.childCount())]
    return [(row.text(0), row.text(1)) for row in rows]


def test_every_key_of_the_window_is_listed_and_can_be_looked_up(qtbot):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "Slash", modifier=CONTROL)
    dialog = window.findChild(ShortcutsDialog)
    rows = listed(dialog)
    assert {("Talk again", "F6"), ("Choose", "1 to 9")} <= set(rows) and all(name for name, _ in rows)
    everywhere = [each for each in window.findChildren(QAction) if each.shortcutContext().name == "WindowShortcut"]
    keys = {key.toString(QKeySequence.SequenceFormat.NativeText) for each in everywhere for key in each.shortcuts()}
    assert keys - set("123456789") <= {key for _, text in rows for key in text.split(", ")}
    qtbot.keyClicks(dialog.field, "BUG report")
    assert [name for name, _ in listed(dialog)] == ["Copy bug report"]
    qtbot.keyClick(dialog.field, Qt.Key.Key_Escape)
    assert not dialog.isVisible()
