import re

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QTreeWidget

from tarinoi_debugger.app.opening import SAMPLE, SAMPLE_PLAYBOOK
from tarinoi_debugger.gui.startup import first_window
from tests.builders import card, document, npc, player, start, variable, write_feed
from tests.gui.windows import button, click, dock, open_window, pick, place, press, show

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def feed(tmp_path):
    return write_feed(
        tmp_path / "tale.ndjson",
        start("s", "quiet"),
        card("quiet", "hub", x=300),
        npc("hub", "a", "b", x=600),
        player("a", "end", x=900),
        player("b", "other", x=900, y=200),
        npc("end", "flow:end", x=1200),
        npc("other", "end", x=1200, y=200),
        variable("coins", 0),
    )


@pytest.fixture
def window(qtbot, feed):
    return open_window(qtbot, feed)


def enabled(window):
    return [text for text in ("Start", "Talk again", "Back", "Step", "Next") if button(window, text).isEnabled()]


def test_the_sample_is_played_into_its_dead_end_and_through_it(qtbot):
    window = open_window(qtbot, SAMPLE)
    why, play = dock(window, "Why").panel.page, window.play.page
    click(qtbot, button(window, "Start"))
    press(qtbot, "Space")
    click(qtbot, play.control("What do people hand in?"))
    press(qtbot, "Return", "Return", "1", *["Space"] * 6, "3")
    click(qtbot, button(window, "Next"))
    assert window.status.waiting.text().startswith("The dialogue has ended  ·  visit 1")

    click(qtbot, button(window, "Talk again"))
    press(qtbot, "Space")
    assert window.status.waiting.text().startswith("Dead end  ·  visit 2")
    assert re.search(r"pence is 3\b.*must be at least 5", why.text())
    assert "spent" in why.text()

    click(qtbot, why.control("Set pence to 5"))
    assert "Fivepence. Please find it." in play.text()
    press(qtbot, "Space", "Space")
    assert window.workspace.story.boards[window.workspace.board].label == "The Stacks"
    assert window.status.waiting.text().startswith("Waiting for Next  ·  visit 2")


def test_a_button_is_enabled_only_when_it_does_something(qtbot, window):
    assert enabled(window) == ["Start", "Step"]
    press(qtbot, "F5")
    assert enabled(window) == ["Start", "Talk again", "Back", "Step", "Next"]
    press(qtbot, "Space")
    assert enabled(window) == ["Start", "Talk again", "Back"]


def test_step_stops_at_silent_cards_and_back_undoes_it(qtbot, window):
    places = []
    for text in ("Step", "Step", "Step", "Back"):
        click(qtbot, button(window, text))
        places.append(place(window))
    assert places == ["s", "quiet", "hub", "quiet"]


def test_step_repeats_a_choice_that_was_undone(qtbot, window):
    press(qtbot, "F5", "Space", "2")
    click(qtbot, button(window, "Back"))
    click(qtbot, button(window, "Step"))
    assert place(window) in ("b", "other")


def test_play_from_the_selected_card(window):
    window.workspace.select("other")
    pick(window, "Play", "Play from the selected card")
    assert place(window) == "other"


def test_play_keys_work_after_a_click_in_a_list_but_not_in_a_text_field(qtbot, window):
    press(qtbot, "F5")
    press(qtbot, "K", modifier=CTRL)
    press(qtbot, "Space", "2")
    assert (window.find_box.text(), window.workspace.session.now.state.phase) == (" 2", "line")
    press(qtbot, "Escape")
    dock(window, "Boards").findChild(QTreeWidget).setFocus(Qt.FocusReason.MouseFocusReason)
    press(qtbot, "Return", "2")
    assert place(window) == "other"


def test_a_control_reached_by_keyboard_keeps_space(qtbot, window):
    press(qtbot, "F5", "Space", "2")
    button(window, "Back").setFocus(Qt.FocusReason.TabFocusReason)
    press(qtbot, "Space")
    assert window.workspace.session.now.state.phase == "menu"


def test_a_panel_behind_a_tab_rests_until_its_key_brings_it_forward(qtbot, window):
    world, seen = dock(window, "World").panel, dock(window, "Seen").panel
    assert (world.isVisible(), seen.isVisible()) == (True, False)
    press(qtbot, "4", modifier=CTRL)
    qtbot.waitUntil(lambda: (world.isVisible(), seen.isVisible()) == (False, True))
    assert seen.isAncestorOf(QApplication.focusWidget())


def test_the_layout_is_remembered_and_can_be_reset(qtbot, window, feed):
    window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock(window, "Why"))
    dock(window, "Boards").close()
    window.close()
    again = show(qtbot, first_window(feed, None, None, False, None, interactive=True))

    def layout():
        return again.dockWidgetArea(dock(again, "Why")), dock(again, "Boards").panel.isVisible()

    again.resize(window.size())  # It opened no larger than the screen, and each size has its own layout.
    qtbot.waitUntil(lambda: layout() == (Qt.DockWidgetArea.LeftDockWidgetArea, False))
    pick(again, "Window", "Reset the layout")
    qtbot.waitUntil(lambda: layout() == (Qt.DockWidgetArea.RightDockWidgetArea, True))


def test_it_fits_a_small_screen(window):
    assert window.size().toTuple() == (1366, 700)
    assert window.board.width() > 600
    assert window.find_box.isVisible()


def test_no_two_entries_share_a_key(window):
    entries = {entry for menu in window.findChildren(QMenu) for entry in menu.actions()}
    keys = [key.toString() for entry in entries for key in entry.shortcuts()]
    assert "F5" in keys
    assert len(keys) == len(set(keys))


def test_the_minimap_leaves_the_open_menu_clear(qtbot):
    window = open_window(qtbot, SAMPLE)
    pick(window, "Play", "Start")
    press(qtbot, "Space")
    board = window.board
    for target in window.workspace.story[place(window)].targets():
        shown = board.camera.transform.mapRect(board.scene.rect(board.scene.layout.index[target]))
        assert not shown.toRect().intersects(board.minimap.geometry())


def test_a_mere_note_does_not_open_problems(qtbot, tmp_path):
    window = open_window(qtbot, write_feed(tmp_path / "story.ndjson", start("s"), document("quest", "q", "quests")))
    assert dock(window, "Problems").windowTitle() == "Problems (1)"
    assert not dock(window, "Problems").panel.isVisible()


def test_another_project_opens_with_no_filters(qtbot):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5")
    fields = [window.find_box]
    for name in ("Boards", "Seen", "Stubs", "World", "Problems"):
        dock(window, name).take_focus()
        fields.append(dock(window, name).panel.findChild(QLineEdit))
        qtbot.keyClicks(fields[-1], "pe")
    window.find_box.setText("pe")
    with qtbot.waitSignal(window.opener.arrived):
        window.opener.open(SAMPLE_PLAYBOOK)
    assert [field.text() for field in fields] == [""] * 6


def test_a_screen_no_larger_than_the_window_leaves_no_room_for_its_frame(qtbot, monkeypatch):
    window = open_window(qtbot, SAMPLE)
    monkeypatch.setattr("tarinoi_debugger.gui.window.ROOMY_SIZE", QSize(window.screen().availableSize()))
    window.restore_layout()
    assert window.isMaximized()
