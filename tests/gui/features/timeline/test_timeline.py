"""The Timeline, Breakpoints and Watch panels, in the whole window."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.session.debug import breakpoints
from tests.builders import card, npc, player, start, variable, write_feed
from tests.gui.features.world import world_driving as rows
from tests.gui.windows import button, click, dock, open_window, pick, place, press

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def feed(tmp_path):
    return write_feed(
        tmp_path / "story.ndjson",
        variable("coins", 3),
        start("s", "hello"),
        npc("hello", "quiet", x=200, text="<b>Hi</b>"),
        card("quiet", "hub", x=200, y=150, do="Fn.tarinoi.IncrementCounter(Var.v.coins, 1)"),
        npc("hub", "again", "leave", x=480),
        player("again", "hello", x=760),
        player("leave", x=760, y=150),
    )


@pytest.fixture
def window(qtbot, feed):
    return open_window(qtbot, feed)


def play_twice_round(qtbot):
    press(qtbot, "F5", "Space", "Space", "1", "Space", "Space")


def step(window):
    return window.workspace.session.now.number


def listed(view):
    return [view.model().index(row).data() for row in range(view.model().rowCount())]


def panel(window, name):
    pick(window, "Window", name)
    QApplication.processEvents()
    return dock(window, name).panel


def card_menu(window, card, label):
    window.board.fit()
    at = window.board.card_rect(card).center().toPoint()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, window.board.mapToGlobal(at))
    QApplication.sendEvent(window.board, event)
    rows.pick(QApplication.activePopupWidget(), label)


def test_click_keys_and_slider_go_to_a_step(qtbot, window):
    timeline = window.time.timeline.panel
    assert timeline.steps.hint.isVisible()
    assert window.board.height() > 400
    press(qtbot, "F5", "Space", "Space")
    lines = listed(timeline.steps)
    assert lines[1] == "2 line: Keeper: <b>Hi</b>"
    assert lines[2].endswith("v.coins  3 → 4")
    assert lines[-1] == "5 menu: 2 offered, 0 ruled out"
    row = timeline.steps.visualRect(timeline.steps.model().index(3))
    qtbot.mouseClick(timeline.steps.viewport(), Qt.MouseButton.LeftButton, pos=row.center())
    assert step(window) == 4
    press(qtbot, "Up", "Up")
    assert (place(window), window.workspace.session.value("v.coins")) == ("hello", 3)
    assert ["(ahead)" in line for line in listed(timeline.steps)] == [False, False, True, True, True]
    press(qtbot, "End")
    assert step(window) == 5
    slider, left = timeline.slider, Qt.MouseButton.LeftButton
    qtbot.mousePress(slider, left, pos=QPoint(slider.width() - 7, slider.height() // 2))
    qtbot.mouseMove(slider, QPoint(0, slider.height() // 2))
    assert step(window) == 0
    qtbot.mouseRelease(slider, left)


def test_acting_in_the_past_keeps_the_old_branch(qtbot, window):
    timeline = window.time.timeline.panel
    press(qtbot, "F5", "Space", "Space", "1")
    click(qtbot, button(window, "Back"))
    press(qtbot, "2")
    assert "dead end" in listed(timeline.steps)[-1]
    assert timeline.branch_button.text().startswith("Branches: 2")
    timeline.branches.popup(QPoint())
    rows.pick(timeline.branches, "From step 6: chose · Line again.")
    assert place(window) == "hello"
    assert listed(timeline.steps)[5] == "6 chose: Line again."


def test_a_variables_history_and_last_write(qtbot, window):
    play_twice_round(qtbot)
    world, timeline = panel(window, "World"), window.time.timeline.panel
    rows.click_row(world, "v.coins", 0.2)
    press(qtbot, "F7")
    assert step(window) == 8
    press(qtbot, "F7", "F7")
    assert step(window) == 3
    assert window.status.notice.text() == "No earlier step wrote v.coins."
    rows.pick_in_menu(world, "v.coins", "Show its history")
    assert [line[-5:] for line in listed(timeline.steps)] == ["3 → 4", "4 → 5"]
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Down)
    assert step(window) == 8
    click(qtbot, timeline.all_steps)
    assert len(listed(timeline.steps)) == 10


def test_next_stops_at_a_silent_card_with_a_red_dot(qtbot, window):
    card_menu(window, "quiet", "Breakpoint")
    corner = window.board.card_rect("quiet").topLeft().toPoint() + QPoint(1, 1)
    assert window.board.grab().toImage().pixelColor(corner) == colors().bad
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    press(qtbot, "F5", "Space")
    assert place(window) == "quiet"
    assert window.time.hit_label.text().startswith("● Breakpoint: Play reaches")
    press(qtbot, "Space")
    assert place(window) == "hub"
    assert not window.time.hit_label.isVisible()
    press(qtbot, "F9")
    assert not list(window.workspace.breakpoints)


def test_a_condition_is_edited_switched_off_and_removed(qtbot, window):
    play_twice_round(qtbot)
    card_menu(window, "hub", "Stop here only if")
    window.activateWindow()
    listing = window.time.breakpoints.panel
    qtbot.waitUntil(listing.field.hasFocus)
    rows.press("coinz", Qt.Key.Key_Return)
    assert "Did you mean coins?" in rows.text(listing, "card hub")
    rows.press(Qt.Key.Key_Backspace, "s = 4", Qt.Key.Key_Return)
    press(qtbot, "F8", modifier=SHIFT)
    assert step(window) == 4
    assert window.time.hit_label.text().endswith("if coins = 4")
    rows.click_row(listing, "card hub", 0.02)
    assert rows.text(listing, "card hub").startswith("☐")
    assert not window.time.hit_label.isVisible()
    press(qtbot, "Delete")
    assert listing.rows.hint.isVisible()


@pytest.mark.parametrize(
    ("name", "key", "label", "said"),
    [
        ("World", "v.coins", "Stop when it changes", "v.coins changes"),
        ("Stubs", "tarinoi.IncrementCounter", "Stop when it is called", "IncrementCounter is called"),
    ],
)
def test_run_stops_at_a_change_or_a_call(qtbot, window, name, key, label, said):
    rows.pick_in_menu(panel(window, name), key, label)
    click(qtbot, button(window, "Run to breakpoint"))
    qtbot.waitUntil(lambda: place(window) == "quiet")
    assert window.time.hit_label.text().endswith(said)
    click(qtbot, button(window, "Run to breakpoint"))
    qtbot.waitUntil(lambda: "A menu is open" in window.status.notice.text())


def test_an_endless_loop_of_lines_can_be_stopped(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(breakpoints, "MOST_NEW_STEPS", 10**9)
    window = open_window(qtbot, write_feed(tmp_path / "loop.ndjson", start("s", "a"), npc("a", "b"), npc("b", "a")))
    press(qtbot, "F8")
    click(qtbot, button(window, "Stop running"))
    assert window.status.notice.text() == "Stopped."
    monkeypatch.setattr(breakpoints, "MOST_NEW_STEPS", 50)
    before = step(window)
    press(qtbot, "F8")
    qtbot.waitUntil(lambda: "for ever" in window.status.notice.text())
    assert step(window) == before + 50


def test_play_shows_earlier_entries_when_scrolled_to_its_top(qtbot, tmp_path):
    lines = [npc(f"n{n}", f"n{n + 1}") for n in range(60)]
    window = open_window(qtbot, write_feed(tmp_path / "long.ndjson", start("s", "n0"), *lines))
    press(qtbot, "F8")
    qtbot.waitUntil(lambda: "n59" in window.play.page.text())
    assert "Line n0." not in window.play.page.text()
    qtbot.keyClick(window.play.page.verticalScrollBar(), Qt.Key.Key_Home)
    qtbot.waitUntil(lambda: "Line n0." in window.play.page.text())


def test_watches_follow_the_step_and_are_remembered_with_breakpoints(qtbot, window, feed, tmp_path):
    press(qtbot, "F5", "F9")
    watch = panel(window, "Watch")
    rows.press("coins", Qt.Key.Key_Return, "gold > 1", Qt.Key.Key_Return)
    assert listed(watch.rows) == ["coins 3", "gold > 1 ⚠ There is no variable gold."]
    click(qtbot, button(window, "Step"))
    assert rows.text(watch, "coins") == "coins 3 → 4"
    qtbot.mouseDClick(watch.rows.viewport(), Qt.MouseButton.LeftButton, pos=rows.point(watch, "gold > 1", 0.5))
    rows.press(*[Qt.Key.Key_Backspace] * 8, "coins > 1", Qt.Key.Key_Return)
    assert listed(watch.rows)[1:] == ["coins > 1 true"]
    window.close()
    again = open_window(qtbot, feed)
    assert again.time.watch.panel.texts == ["coins", "coins > 1"]
    assert [each.target for each in again.workspace.breakpoints] == ["hello"]
    with qtbot.waitSignal(again.opener.changed):
        again.opener.open(write_feed(tmp_path / "other.ndjson", start("s")))
    assert not again.time.watch.panel.texts
    assert not list(again.workspace.breakpoints)
