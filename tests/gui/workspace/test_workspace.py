import pytest
from PySide6.QtWidgets import QApplication

from tarinoi_debugger.gui.workspace.workspace import QUICK_TO_DECODE
from tarinoi_debugger.story.commands import Next, Start
from tests.builders import card, jump, npc, start, write_feed
from tests.gui.stories import FERRY
from tests.gui.windows import open_window

LONG_ROUTE = [Start("s"), Next(), Next(), Next()] * 300


@pytest.fixture
def window(qtbot, tmp_path):
    return open_window(qtbot, str(write_feed(tmp_path / "ferry.ndjson", *FERRY)))


def test_a_long_route_is_played_while_the_window_goes_on(qtbot, window):
    with qtbot.waitCallback() as arrived:
        window.workspace.play_route(LONG_ROUTE, arrived)
        assert "250 of 1,200 steps" in window.status.notice.text()
    assert arrived.args == [True] and window.workspace.session.now.number == 1200


def test_back_stops_a_long_route(qtbot, window):
    told = []
    window.workspace.play_route(LONG_ROUTE, told.append)
    window.play_actions.back.trigger()
    QApplication.processEvents()
    assert not told and window.workspace.session.now.number == 248  # 249 is the silent start card.


def test_a_start_on_another_board_of_a_large_project_is_found_in_the_background(qtbot, tmp_path):
    crowd = [card(f"c{n}", board=f"crowd{n % 30}") for n in range(QUICK_TO_DECODE)]
    feed = write_feed(tmp_path / "far.ndjson", start("s", "go"), jump("go", "far"), npc("far", board="away"), *crowd)
    window = open_window(qtbot, feed)
    workspace = window.workspace
    with qtbot.waitSignal(workspace.moved):
        workspace.restart("far")
        assert workspace.session.now.number == 0
    assert (workspace.session.now.state.card, workspace.session.now.state.start) == ("far", "s")
