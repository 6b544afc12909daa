import json

import pytest
from PySide6.QtCore import Qt

from tarinoi_debugger.gui.features.game.menu import PORT_SETTING
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.session.debug.breakpoints import Breakpoint, On
from tarinoi_debugger.session.run.edits import SetSeen, SetVariable
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.runner import Phase
from tests.builders import card, npc, player, start, story, variable, write_feed
from tests.gui.windows import click, dock, open_window, pick, place, press
from tests.stand_in_game import StandInGame

CONTROL = Qt.KeyboardModifier.ControlModifier


def jetty(fare=5, wage=2):
    return (
        variable("coins", 3),
        variable("tide", "low"),
        start("s", "gate"),
        card("gate", "hub"),
        npc("hub", "pay", "ask", "leave"),
        player("pay", "flow:end", when=f"Fn.tarinoi.NumberAtLeast(Var.v.coins, {fare})"),
        player("ask", "wage", y=1, once=True),
        card("wage", "done", do=f"Fn.tarinoi.IncrementCounter(Var.v.coins, {wage})"),
        npc("done", "hub"),
        player("leave", "flow:end", y=2),
    )


def game_of(**changes):
    return StandInGame(story(*jetty(**changes), rules="plugin"))


@pytest.fixture
def window(qtbot, tmp_path):
    settings().setValue(PORT_SETTING, 0)  # A free one.
    return open_window(qtbot, write_feed(tmp_path / "jetty.ndjson", *jetty()))


@pytest.fixture
def attach(qtbot, window):
    def attach(game):
        if not window.game.attachment.listener:
            pick(window, "Game", "Listen")
        game.connect(window.game.attachment.listener.port)
        qtbot.waitUntil(lambda: "Following the game" in banner(window) and window.game.attachment.game is not None)
        return game

    return attach


@pytest.fixture
def until(qtbot, window):
    def until(card, phase=Phase.LINE):
        qtbot.waitUntil(lambda: (place(window), window.workspace.session.now.state.phase) == (card, phase))

    return until


def banner(window):
    return window.game.banner.text() if window.game.banner.isVisible() else ""


def coins(window):
    return window.workspace.session.value("v.coins")


def test_it_is_off_until_turned_on(window):
    assert (window.game.attachment.listener, banner(window)) == (None, "")
    pick(window, "Game", "Listen")
    assert f"Listening on 127.0.0.1:{window.game.attachment.listener.port}" in banner(window)
    pick(window, "Game", "Listen")
    assert (window.game.attachment.listener, banner(window)) == (None, "")


def test_it_follows_a_game_that_began_earlier_and_the_user_looks_back(qtbot, window, attach, until):
    game = game_of()
    game.world = type(game.world)(variables=game.world.variables.insert("v.tide", "high"))
    game.play("start", card="s")
    attach(game)
    until("hub")
    assert window.workspace.story.rules == "plugin"
    qtbot.waitUntil(lambda: window.workspace.session.value("v.tide") == "high")
    game.play("next")
    until("hub", Phase.MENU)
    window.workspace.go_to(1)
    game.play("choose", card="ask")
    qtbot.waitUntil(lambda: window.workspace.session.steps[-1].state.card == "done")
    assert (place(window), coins(window)) == ("s", 3)
    assert "Looking back" in banner(window)
    press(qtbot, "End", modifier=CONTROL)
    assert (place(window), coins(window)) == ("done", 5)
    assert "✕" not in banner(window)


def test_the_usual_controls_act_in_the_game(qtbot, window, attach, until):
    game = attach(game_of())
    press(qtbot, "F5")
    until("hub")
    dock(window, "World").panel.set_value("v.coins", 9)
    qtbot.waitUntil(lambda: coins(window) == 9)
    press(qtbot, "Space")
    until("hub", Phase.MENU)
    press(qtbot, "1")
    until("pay", Phase.ENDED)
    assert (game.value("v.coins"), game.state.card) == (9, "pay")
    window.workspace.do(SetSeen("s", "ask", True))
    qtbot.waitUntil(lambda: "ask" in window.workspace.session.seen("s"))
    assert "ask" in game.world.seen["s"]


def test_acting_in_the_past_leaves_the_game_alone(qtbot, window, attach, until):
    game = attach(game_of())
    game.play("start", card="s")
    game.play("next")
    game.play("choose", card="ask")
    until("done")
    window.workspace.back()
    press(qtbot, "2")
    assert place(window) == "leave"
    assert "This is your own run" in banner(window)
    game.play("next")
    click(qtbot, window.game.banner.control("Go to the game"))
    until("hub")
    assert not window.workspace.session.branches
    assert "choose" not in [order["kind"] for order in game.orders]


def test_a_difference_is_said_at_its_step_and_the_game_is_followed(qtbot, window, attach, until):
    game = attach(game_of(fare=1))
    game.play("start", card="s")
    game.play("next")
    until("hub", Phase.MENU)
    assert window.workspace.session.now.state.open_options == ("pay", "ask", "leave")
    assert "Step 4: The game offers “Line pay.”, which the debugger does not." in banner(window)
    press(qtbot, "1")
    until("pay", Phase.ENDED)
    assert len(window.game.attachment.follower.partings) == 1
    click(qtbot, window.game.banner.control("Why it was expected"))
    assert "coins" in window.workspace.explanations[-1].ways[0].sentence
    assert window.workspace.session.now.state.open_options == ("ask", "leave")


def test_another_value_written_is_a_difference_and_world_shows_the_games(window, attach, until):
    game = attach(game_of(wage=7))
    for move in ({"kind": "start", "card": "s"}, {"kind": "next"}, {"kind": "choose", "card": "ask"}):
        game.play(**move)
    until("done")
    assert coins(window) == 10
    assert "v.coins set to 10, but the debugger expected 5" in banner(window)


def test_a_breakpoint_holds_the_game_until_it_is_let_go(qtbot, window, attach, until):
    window.workspace.toggle_breakpoint(On.CARD, "wage")
    window.workspace.breakpoints.put(Breakpoint(On.CARD, "gate", "v.coins > 50"))
    game = attach(game_of())
    press(qtbot, "F5")
    until("hub")
    press(qtbot, "Space")
    until("hub", Phase.MENU)
    press(qtbot, "1")
    qtbot.waitUntil(lambda: "The game is held before" in banner(window))
    assert (window.workspace.selected, game.value("v.coins"), coins(window)) == ("wage", 3, 3)
    window.workspace.do(SetVariable("v.coins", 20))
    qtbot.waitUntil(lambda: coins(window) == 20)
    press(qtbot, "F10")
    qtbot.waitUntil(lambda: window.game.attachment.held_at == "done")
    assert coins(window) == 22
    press(qtbot, "Space")
    until("done")
    assert (coins(window), game.value("v.coins"), window.workspace.session.branches) == (22, 22, [])
    assert "✕" not in banner(window)


def test_a_variables_breakpoint_holds_once_and_stopping_lets_the_game_go(qtbot, window, attach):
    window.workspace.toggle_breakpoint(On.VARIABLE, "v.coins")
    game = attach(game_of())
    for move, shown in ((Start("s"), Phase.LINE), (Next(), Phase.MENU)):
        window.workspace.do(move)
        qtbot.waitUntil(lambda shown=shown: window.workspace.session.now.state.phase is shown)
    window.workspace.do(Choose("ask"))
    qtbot.waitUntil(lambda: "v.coins changes" in banner(window))
    assert window.game.attachment.held_at == "done"
    click(qtbot, window.game.banner.control("Stop"))
    assert game.gone.wait(5)
    assert (game.held, game.log[-1]["card"]) == (None, "done")


def test_a_run_waits_for_the_game_and_is_played_in_it(qtbot, window, attach, until):
    window.workspace.play_route([Start("s"), Next(), Next(), Next(), Choose("ask"), Next(), Next()])
    pick(window, "Game", "Play this")
    assert "as soon as the game attaches" in banner(window)
    game = attach(game_of())
    qtbot.waitUntil(lambda: "The game played your run: 3 moves" in banner(window))
    until("done")
    assert game.state.card == "done"
    click(qtbot, window.game.banner.control("My own run"))
    assert (place(window), window.workspace.story.rules) == ("done", "guide")


def test_an_edit_on_disk_keeps_the_window_with_the_game(qtbot, window, attach, until, tmp_path):
    game = attach(game_of(fare=1))
    game.play("start", card="s")
    game.play("next")
    qtbot.waitUntil(lambda: "✕" in banner(window))
    write_feed(tmp_path / "jetty.ndjson", *jetty(fare=1))
    pick(window, "File", "Reload")
    qtbot.waitUntil(lambda: "Following" in banner(window) and "✕" not in banner(window))
    game.play("choose", card="pay")
    until("pay", Phase.ENDED)


def test_after_the_game_leaves_play_goes_on_here_and_it_can_come_back(qtbot, window, attach, until):
    game = attach(game_of())
    game.play("start", card="s")
    until("hub")
    game.quit()
    qtbot.waitUntil(lambda: game.gone.is_set() and "The game has left" in banner(window))
    press(qtbot, "Space")
    assert (window.workspace.session.now.state.phase, game.state.phase) == (Phase.MENU, Phase.LINE)
    attach(game)
    until("hub")


def test_a_growing_file_is_followed_through_half_lines_and_a_new_beginning(qtbot, window, until, tmp_path):
    game, path = game_of(), tmp_path / "game.playlog"
    game.play("start", card="s")
    path.write_text("")
    window.game.follow_file(path)
    first = "".join(json.dumps(each) + "\r\n" for each in game.log)
    path.write_text(first + '{"kind":"ne', encoding="utf-8-sig")
    until("hub")
    known = len(game.log) + 1
    game.play("next")
    with path.open("a") as file:
        file.write('xt"}\n' + "".join(json.dumps(each) + "\n" for each in game.log[known:]))
    until("hub", Phase.MENU)
    path.write_text(first)
    until("hub")
    with path.open("a") as file:
        file.write("rubbish\n")
    qtbot.waitUntil(lambda: "no longer followed" in banner(window) and "not valid JSON" in banner(window))
