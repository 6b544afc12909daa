import json
import threading

import pytest

from tarinoi_debugger.cli import drive
from tests.builders import card, function, npc, player, start, story, variable, write_feed
from tests.stand_in_game import StandInGame


def jetty(fare=5, wage=2):
    return (
        variable("coins", 3),
        function("Has"),
        start("s", "gate"),
        card("gate", "hub"),
        npc("hub", "pay", "ask", "leave"),
        player("pay", "flow:end", when=f"Fn.tarinoi.NumberAtLeast(Var.v.coins, {fare})"),
        player("ask", "hub", y=1, once=True, do=f"Fn.tarinoi.IncrementCounter(Var.v.coins, {wage})"),
        player("leave", "flow:end", y=2),
        start("t", "key", "shut", y=1),
        npc("key", "flow:end", when="Fn.game.Has()"),
        npc("shut", "flow:end", y=1),
    )


WORK = [
    {"kind": "start", "card": "s"},
    {"kind": "next"},
    {"kind": "choose", "card": "ask"},
    {"kind": "next"},
    {"kind": "asked", "options": [{"card": "pay"}, {"card": "leave"}]},
    {"kind": "choose", "card": "pay"},
    {"kind": "ended"},
]
KEY = [
    {"kind": "start", "card": "t"},
    {"kind": "called", "function": "game.Has", "result": True},
    {"kind": "said", "card": "key"},
]
SET_AT_A_MENU = [
    {"kind": "start", "card": "s"},
    {"kind": "next"},
    {"kind": "set", "variable": "v.coins", "value": 9},
    {"kind": "reconsider"},
    {"kind": "choose", "card": "pay"},
]


@pytest.fixture
def driven(run, tmp_path, monkeypatch):
    """Runs `drive` on the logs. The game connects to the port that the command says it picked."""

    def driven(game, *logs, options=()):
        (tmp_path / "logs").mkdir()
        for number, records in enumerate(logs):
            lines = [{"kind": "play_log", "version": 1, "rules": "plugin"}, *records]
            (tmp_path / "logs" / f"{number}.playlog").write_text("".join(json.dumps(each) + "\n" for each in lines))
        monkeypatch.setattr(drive, "print_aside", lambda text: game and game.connect(int(text.rpartition(":")[2])))
        source = write_feed(tmp_path / "jetty.ndjson", *jetty())
        return run("drive", source, tmp_path / "logs", "--port", 0, "--wait", 5, *options)

    return driven


def test_each_log_gets_its_own_variables_seen_sets_and_answers(driven):
    game = StandInGame(story(*jetty(), rules="plugin"), {"game.Has": False})
    finished = driven(game, WORK, WORK, KEY, SET_AT_A_MENU)
    assert finished.status == 0, finished
    assert "4 logs: 4 same." in finished.out
    assert [each["card"] for each in game.log if each["kind"] == "choose"] == ["ask", "pay", "ask", "pay", "pay"]
    assert {"kind": "said", "card": "key", "text": "Line key.", "speaker": "Keeper"} in game.log


def test_a_difference_names_its_step_its_line_and_both_sides(driven):
    finished = driven(StandInGame(story(*jetty(fare=6), rules="plugin")), WORK, KEY, options=["--json"])
    changed, same = json.loads(finished.out)["logs"]
    assert (finished.status, changed["status"], same["status"]) == (1, "changed", "same")
    difference = changed["difference"]
    assert (difference["step"], difference["card"], difference["line"]) == (7, "hub", 6)
    assert "(card pay)" in difference["recorded"]
    assert "(card pay)" not in difference["actual"]
    assert [way["verdict"] for way in difference["why"]] == ["offered", "spent", "offered"]


def test_another_value_written_is_a_note_while_the_flow_holds(driven):
    finished = driven(StandInGame(story(*jetty(wage=4), rules="plugin")), WORK)
    assert finished.status == 0
    assert "the game has set v.coins to 7, and the run to 5." in finished.out


def test_no_game_is_no_pass(driven):
    finished = driven(None, WORK, KEY, options=["--wait", 0.2])
    assert finished.status == 2
    assert finished.err.count("No game attached") == 2


def test_a_log_with_no_dialogue_is_no_pass(driven):
    assert driven(StandInGame(story(*jetty(), rules="plugin")), []).status == 2


def test_a_game_that_freezes_is_reported(driven):
    thaw = threading.Event()

    class Freezing(StandInGame):
        def _move(self, move, record):
            thaw.wait(5)

    finished = driven(Freezing(story(*jetty(), rules="plugin")), WORK, options=["--wait", 0.5])
    thaw.set()
    assert finished.status == 2
    assert "lost at move 1 of 5. It did not answer for 0.5 seconds" in finished.err
