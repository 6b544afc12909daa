"""A quest across three dialogues: whom to talk to, who can open a closed way, and where it was lost."""

import pytest
from PySide6.QtCore import Qt

from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.session.world.game_file import GameFile, StartRule
from tests.builders import write_feed
from tests.gui.stories import RING
from tests.gui.windows import button, click, dock, open_window, place, press, talk_to

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def window(qtbot, tmp_path):
    return open_window(qtbot, str(write_feed(tmp_path / "ring.ndjson", *RING)))


def page(window, name):
    dock(window, name).bring_forward()
    return dock(window, name).panel.page


def marks(window):
    workspace = window.workspace
    return [(talk.title, talk.mark) for talk in workspace.talks.at(workspace.session, workspace.game)]


def test_the_world_is_kept_from_one_dialogue_to_the_next_until_starting_afresh(qtbot, window):
    talk_to(qtbot, window, "priest")
    press(qtbot, "Space", "Space")
    assert "3 dialogues can be started now" in page(window, "Play").text()
    assert marks(window)[2] == ("Priest", "nothing new")
    click(qtbot, page(window, "Play").control("Maud"))
    assert place(window) == "gossip" and "visit 1" in window.status.waiting.text()
    click(qtbot, button(window, "Next"))
    assert marks(window) == [("Priest", "something new"), ("Pawnbroker", "not met yet"), ("Maud", "nothing new")]
    press(qtbot, "1", "Space")
    assert place(window) == "wed" and "visit 2" in window.status.waiting.text()
    click(qtbot, button(window, "Start afresh"))
    press(qtbot, "Space")
    assert place(window) == "bye" and "visit 1" in window.status.waiting.text()


def test_a_dialogue_that_the_game_does_not_allow_is_not_offered(qtbot, window):
    window.workspace.kept_game.change(add=GameFile({"m": StartRule(once=True)}))
    talk_to(qtbot, window, "maud")
    press(qtbot, "Space")
    assert marks(window)[2] == ("Maud", "not now")
    assert "2 dialogues can be started now" in page(window, "Play").text()
    assert "the game starts it only once" in page(window, "Play").text()


def test_why_links_to_who_sets_it_and_a_way_goes_there_and_back(qtbot, window):
    talk_to(qtbot, window, "priest")
    here, why = window.workspace.session.now, page(window, "Why")
    assert "sets it, at “He lent money.”" in why.text()
    with qtbot.waitSignal(window.ways.answered):
        click(qtbot, why.control("Find a way here"))
    assert place(window) == "wed" and window.workspace.session.is_on_branch(here)
    assert dict(window.workspace.session.now.visits) == {"p": 2, "m": 1}
    window.workspace.go_to(here.number)
    click(qtbot, why.control("“He lent money.”"))
    assert (window.workspace.board, window.workspace.selected) == ("inn", "gossip")


def test_a_stuck_quest_names_the_step_that_lost_it(qtbot, window):
    talk_to(qtbot, window, "pawn")
    press(qtbot, "Space", "2", "Space")
    talk_to(qtbot, window, "maud")
    talk_to(qtbot, window, "priest")
    why, banner = page(window, "Why"), window.ways.banner
    assert "No card changes it that way." in why.text()
    with qtbot.waitSignal(window.ways.answered):
        click(qtbot, why.control("Find a way here"))
    assert "impossible at step 4, on choosing “Sell the ring.”, which changes v.ring from true" in banner.text()
    with qtbot.waitSignal(window.ways.answered):
        click(qtbot, banner.control("Play a way from just before it"))
    assert place(window) == "wed" and window.workspace.session.branches


def test_an_ending_offers_the_dialogues_of_its_own_folder_before_others_that_are_not_met(qtbot):
    window = open_window(qtbot, SAMPLE)
    talk_to(qtbot, window, "bench")
    press(qtbot, "Space", "Space", "1", "Space")
    offered = page(window, "Play").text().partition("can be started now")[2]
    assert "Knock at Parcels" in offered and "Ring the bell" not in offered
