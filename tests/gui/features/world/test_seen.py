import pytest
from PySide6.QtCore import Qt

from tarinoi_debugger.gui.features.world.seen_panel import SeenPanel
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.commands import Choose, Next, Start
from tests.builders import jump, npc, player, start, story
from tests.gui.features.world.world_driving import click, click_row, pick_in_menu, press, show, text


@pytest.fixture
def panel(qtbot):
    tale = story(
        start("s", "hub", label="Dock"),
        npc("hub", "ask", "stay", "go"),
        player("ask", "hub", once=True),
        player("stay", "hub"),
        player("go", "j"),
        jump("j", "far"),
        npc("far", "flow:end", board="other"),
        start("t", "stay", label="Again"),
    )
    return show(qtbot, SeenPanel(Workspace(tale)))


def offered(panel):
    return [option.card for option in panel.workspace.session.now.state.prompt.options if option.available]


def test_a_spent_option_is_marked_and_unticking_brings_it_back(panel, qtmodeltester):
    qtmodeltester.check(panel.rows.model())
    assert text(panel, panel.rows.keys[0]) == "☐ Line ask. once"
    for move in (Start("s"), Next(), Choose("ask"), Next()):
        panel.workspace.do(move)
    assert (text(panel, "ask"), panel.summary.text()) == ("☑ Line ask. spent", "2 lines seen, 1 spent")
    click_row(panel, "ask", 0.06)
    assert "ask" in offered(panel)
    press(Qt.Key.Key_Space)
    assert "ask" not in offered(panel)


def test_each_start_has_its_own_set_and_all_can_be_forgotten(panel):
    session = panel.workspace.session
    click_row(panel, "hub", 0.06)
    panel.starts.setFocus()
    press(Qt.Key.Key_Down)
    click_row(panel, "ask", 0.06)
    click_row(panel, "go", 0.06)
    assert (set(session.seen("s")), set(session.seen("t"))) == ({"hub"}, {"ask", "go"})
    pick_in_menu(panel, "ask", "Forget this dialogue")
    assert (set(session.seen("s")), set(session.seen("t"))) == ({"hub"}, set())
    click(panel.forget_button)
    assert not session.seen("s")
    assert not panel.forget_button.isEnabled()


def test_it_follows_play_and_lists_lines_met_on_other_boards(panel):
    panel.workspace.do(Start("t"))
    assert panel.starts.currentText() == "Again · Board"
    for move in (Start("s"), Next(), Choose("go")):
        panel.workspace.do(move)
    panel.filter.setText("FAR")
    assert [text(panel, key) for key in panel.rows.keys] == ["☑ Line far."]
    click_row(panel, "far", 0.5)
    assert (panel.workspace.selected, panel.workspace.board) == ("far", "other")
