import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidgetItemIterator

from tarinoi_debugger.gui.features.boards.panel import BoardsPanel
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tests.builders import document, npc, start, story

LEFT = Qt.MouseButton.LeftButton
EVERYTHING = ["Act 1", "Café <b>", "▷ Morning", "▷ Night", "Far", "▷ Shore", "Notes"]


@pytest.fixture
def panel(qtbot):
    workspace = Workspace(
        story(
            document("collection-manifest", "act", "root", "act", label="Act 1"),
            document("collection-manifest", "board", "act", "cafe", label="Café <b>"),
            document("collection-manifest", "board", "root") | {"is_moved": True},
            start("morning", "a", label="Morning"),
            start("night", "a", label="Night", y=9),
            npc("a"),
            start("shore", "b", label="Shore", board="far"),
            npc("b", board="far"),
            npc("c", board="notes"),
        )
    )
    panel = BoardsPanel(workspace)
    qtbot.addWidget(panel)
    with qtbot.waitActive(panel):
        panel.show()
    return panel


def visible(panel):
    items = (each.value() for each in QTreeWidgetItemIterator(panel.tree))
    return {item.text(0): item for item in items if panel.tree.visualItemRect(item).height()}


def click(qtbot, panel, label, *, double=False):
    position = panel.tree.visualItemRect(visible(panel)[label]).center()
    qtbot.mouseClick(panel.tree.viewport(), LEFT, pos=position)
    if double:
        qtbot.mouseDClick(panel.tree.viewport(), LEFT, pos=position)
        qtbot.mouseRelease(panel.tree.viewport(), LEFT, pos=position)


def test_a_click_shows_without_playing(qtbot, panel):
    assert list(visible(panel)) == EVERYTHING
    click(qtbot, panel, "Notes")
    assert panel.workspace.board == "notes"
    click(qtbot, panel, "▷ Shore")
    assert (panel.workspace.board, panel.workspace.selected) == ("far", "shore")
    assert panel.tree.currentItem().text(0) == "▷ Shore"
    assert panel.workspace.session.now.state.start is None


def test_a_double_click_plays_and_the_mark_moves(qtbot, panel):
    click(qtbot, panel, "▷ Night", double=True)
    assert (panel.workspace.session.now.state.card, panel.workspace.selected) == ("a", None)
    assert "▶ Night" in visible(panel)
    click(qtbot, panel, "Far", double=True)
    assert [label for label in visible(panel) if "▶" in label] == ["▶ Shore"]


def test_a_board_without_a_start_says_so(qtbot, panel):
    with qtbot.waitSignal(panel.workspace.notice) as notice:
        click(qtbot, panel, "Notes", double=True)
    assert "Notes has no start card" in notice.args[0]


def test_filter_then_play_by_keys(qtbot, panel):
    qtbot.keyClicks(panel.filter, "NIGHT cafe")
    assert list(visible(panel)) == ["Act 1", "Café <b>", "▷ Night"]
    qtbot.keyClick(panel.filter, Qt.Key.Key_Down)
    qtbot.keyClick(panel.tree, Qt.Key.Key_Return)
    assert panel.workspace.session.now.state.start == "night"


def test_arrow_keys_show(qtbot, panel):
    panel.tree.setFocus()
    qtbot.keyClick(panel.tree, Qt.Key.Key_Down)
    assert panel.workspace.selected == "morning"


def test_clearing_the_filter_brings_back_the_folds(qtbot, panel):
    visible(panel)["Far"].setExpanded(False)
    qtbot.keyClicks(panel.filter, "shorex")
    assert panel.hint.isVisible()
    assert "“shorex”" in panel.hint.text()
    qtbot.keyClick(panel.filter, Qt.Key.Key_Escape)
    assert list(visible(panel)) == [label for label in EVERYTHING if label != "▷ Shore"]


def test_it_follows_the_board_through_a_long_list(qtbot, panel):
    many = story(*(start(f"s{number}", board=f"scene {number}") for number in range(300)))
    panel.workspace.use(Session(many, EMPTY_WORLD))
    panel.workspace.show_board("scene 250")
    qtbot.waitUntil(lambda: panel.tree.currentItem().text(0) == "Scene 250")
    current = panel.tree.currentItem()
    assert panel.tree.viewport().rect().contains(panel.tree.visualItemRect(current).center())
    assert panel.workspace.selected is None


def test_a_very_long_list_arrives_in_parts_but_is_followed_and_filtered_whole(panel, qtbot):
    many = [start(f"s{number}", board=f"scene {number}") for number in range(1000)]
    panel.workspace.use(Session(story(*many), EMPTY_WORLD))
    panel.workspace.show_board("scene 950")
    qtbot.waitUntil(lambda: panel.tree.currentItem().text(0) == "Scene 950")
    assert panel.tree.topLevelItemCount() == 1000
    panel.workspace.use(Session(story(*many), EMPTY_WORLD))
    qtbot.keyClicks(panel.filter, "999")
    assert "Scene 999" in visible(panel)
    assert "Scene 998" not in visible(panel)
