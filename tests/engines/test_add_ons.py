"""What the add-ons for Godot and Unity both do, each running in its small game."""

import subprocess
import sys
from contextlib import suppress

import pytest

from tarinoi_debugger import cover
from tarinoi_debugger.gui.features.game.menu import PORT_SETTING
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.session.debug.breakpoints import On
from tarinoi_debugger.session.run.edits import SetVariable
from tests.engines.ends import PATIENCE, brief, until
from tests.engines.jetty import ODD_TEXT, WALK
from tests.gui.windows import click, open_window, pick, place, press

pytestmark = pytest.mark.parametrize("engine", ["godot", "unity"])


def test_a_recording_replays_and_the_game_sees_the_same(launch, engine):
    moves = [*WALK, ["configure"], ["start", "s"], ["abort"], ["start", "door"], ["next"], ["pin", "left"]]
    game = launch()
    assert game.do(*moves)["shown"] == launch(log=None).do(*moves)["shown"]
    header, *records = game.records()
    assert (header["engine"], header["history_store"]) == (engine, True)
    assert header["build"].startswith({"godot": "1.0 (debug", "unity": "1.2.3"}[engine])
    times = [each["t"] for each in records if "t" in each]
    assert times == sorted(times) and times[-1] > 0
    assert brief(records)[:3] == ["start s", "wrote v.met True", "said hub"]
    assert records[2]["text"] == ODD_TEXT
    assert brief(records)[-6:] == ["called game.Has", "said shut", "next", "pin_needed", "pin left", "said poor"]
    assert [each["seen"] for each in records if each["kind"] == "start"] == [[], ["hub", "ask", "pay"], []]
    assert [each.get("aborted") for each in records if each["kind"] == "ended"] == [None, True]
    assert game.difference() is None
    assert game.do(["close"], ["next"])["shown"][-1] == "ended"
    assert game.records() == [header, *records]


def test_what_a_handler_does_is_the_games_doing(launch):
    pay_up = ["eval", "Fn.tarinoi.SetCounter(Var.v.coins, 9.5)"]
    game = launch(reactions={"said hub": ["next"], "chose leave": pay_up, "chose ask": ["abort"]}, no_history=True)
    game.do(["start", "s"], ["choose", "ask"], ["choose", "leave"])
    header, *records = game.records()
    assert header["history_store"] is False
    assert brief(records)[-4:] == ["choose leave", "set v.coins 9.5", "read v.coins 9.5", "said rich"]
    assert "ended" not in brief(records)
    assert game.difference() is None


def test_a_log_that_cannot_be_made_leaves_the_game_running(launch, tmp_path):
    (tmp_path / "game.playlog").write_text("precious")
    assert launch().do(*WALK)["shown"][-1] == "ended"
    assert (tmp_path / "game.playlog").read_text("utf-8") == "precious"


def test_a_late_debugger_gets_the_whole_run_and_then_follows_even_a_paused_game(launch, debugger):
    game = launch(port=debugger.port)
    game.do(*[["eval", f'Fn.tarinoi.SetText(Var.v.note, "{"x" * 30_000}")']] * 5, *WALK[:2], ["pause"])
    assert debugger.attach() == game.records()
    game.do(WALK[2])
    assert debugger.read_to("said") == game.records()[-5:]


def test_a_hold_comes_before_the_effects_and_leaves_the_frames_running(attached, debugger):
    game = attached()
    debugger.send("hold_at", cards=["hub", "pay", "poor"])
    assert game.do(["start", "s"])["shown"] == []
    assert brief(debugger.read_to("held")) == ["start s", "held hub"]
    frames = game.do()["frames"]
    until(lambda: game.do()["frames"] > frames + 10)
    assert debugger.send("next") == ["refused"]
    assert debugger.send("set", variable="v.coins", value=5.5) == ["set v.coins 5.5"]
    assert debugger.send("release") == ["released", "wrote v.met True", "said hub"]
    # To be weighed as a candidate is not to be entered.
    assert debugger.send("next") == ["next", "read v.coins 5.5", "asked"]
    assert debugger.send("choose", card="leave")[-1] == "held poor"
    assert debugger.send("release") == ["released", "said poor"]
    assert game.do()["shown"] == ["said hub", "asked pay ask leave", "chose leave", "said poor"]
    assert game.difference() is None


@pytest.mark.parametrize("settings", [{}, {"slow_store": True}])
def test_holding_everywhere_steps_card_by_card(attached, debugger, settings):
    attached(**settings)
    debugger.send("hold_at", cards=[], all=True)
    stops = [debugger.start("s"), *(debugger.send("release") for _ in range(3)), debugger.send("next")]
    stops += [debugger.send("choose", card="ask"), debugger.send("release")]
    expected = ["held s", "held gate", "held hub", "said hub", "asked", "held ask", "held hub"]
    assert [each[-1] for each in stops] == expected


def test_seen_sets_are_given_and_edited(attached, debugger):
    game = attached()
    debugger.start("s", seen=["ask"])
    debugger.send("next")
    debugger.start("s")
    assert debugger.send("mark_seen", start="s", card="ask", seen=False) == ["mark_seen ask"]
    debugger.send("next")
    assert [each for each in game.do()["shown"] if each.startswith("asked")] == ["asked leave", "asked ask leave"]
    assert game.difference() is None


def test_answers_stand_in_for_functions_and_pins_are_picked(attached, debugger):
    game = attached()
    has = {"function": "game.Has", "result": True, "writes": {"v.note": "2026-01-02"}}
    debugger.send("answers", calls=[has, has])
    assert debugger.start("door")[-1] == "said key"
    assert "called Has" not in game.do()["shown"]
    assert game.records()[-2]["writes"] == has["writes"]
    assert debugger.start("door")[-1] == "said shut"
    debugger.send("next")
    assert debugger.send("pin", pin="up") == ["refused"]
    assert debugger.send("pin", pin="left") == ["pin left", "said poor"]
    assert game.difference() is None


def test_a_look_tells_each_variable_that_exists_once(attached, debugger):
    attached()
    (looked,) = debugger.send("look", variables=["v.met", "v.met", "v.gone", "nowhere.met", "v"])
    assert looked == "read v.met False"


def test_a_command_that_makes_no_sense_is_refused(attached, debugger):
    game = attached(no_history=True)
    for kind, fields in [
        ("free", {}),
        ("eval", {"text": "Fn.game.Has()"}),
        ("pin", {"pin": "left"}),
        ("start", {"card": 5, "board": "board"}),
        ("set", {"variable": "Fn.game.Has()", "value": 1}),
        ("hold_at", {"cards": "hub"}),
        ("next", {}),
        ("choose", {"card": "pay"}),
        ("pin", {"pin": 3}),
        ("start", {"card": "s"}),
        ("start", {"card": "s", "board": "board", "seen": [1]}),
        ("set", {"variable": "nowhere.coins", "value": 1}),
        ("set", {"variable": "v.gone", "value": 1}),
        ("set", {"variable": "v.coins", "value": [1]}),
        ("mark_seen", {"start": "s", "card": "ask", "seen": True}),
        ("answers", {"calls": [{"function": "game.Has", "writes": 3}]}),
        ("answers", {"calls": [None]}),
        ("hold_at", {"cards": [{}]}),
        ("look", {"variables": [2]}),
    ]:
        assert debugger.send(kind, **fields) == ["refused"], (kind, fields)
        assert "threw" not in debugger.answer["reason"]
    assert (game.do()["shown"], len(game.records())) == ([], 1)


def test_a_held_game_goes_on_when_the_debugger_leaves_and_comes_back(attached, debugger):
    game = attached()
    debugger.send("answers", calls=[{"function": "game.Has", "result": True}])
    debugger.send("hold_at", cards=[], all=True)
    debugger.start("door")
    debugger.leave()
    until(lambda: game.do()["shown"] == ["called Has", "said shut"])
    assert debugger.attach() == game.records()
    assert game.difference() is None


@pytest.mark.parametrize("first", [b"HTTP/1.1 400 Bad Request\r\n", b'{"kind":"welcome","protocol":2}\n'])
def test_a_stranger_is_told_nothing(launch, debugger, first):
    debugger.listener.listen()
    game = launch(port=debugger.port)
    debugger.accept()
    debugger.socket.sendall(first + b'{"kind":"start","id":1,"card":"s","board":"board"}\n')
    assert (debugger.rest(), game.do()["shown"]) == (b"", [])


@pytest.mark.parametrize("line", [b"x" * 1_100_000, b'{"a":' * 500 + b"\n", b'{"kind":"abort"}\n'], ids=len)
def test_a_message_past_the_limits_ends_the_connection(attached, debugger, line):
    game = attached()
    with suppress(ConnectionError):
        debugger.socket.sendall(line)
    assert debugger.rest() == b""
    assert game.do(*WALK)["shown"][-1] == "ended"


def test_a_debugger_that_does_not_read_is_left(attached, debugger):
    game = attached()
    assert game.do(["flood"], *WALK)["shown"][-1] == "ended"
    assert len(debugger.rest()) < game.log.stat().st_size / 2


def test_drive_plays_a_log_in_the_game(launch, feed, tmp_path):
    log = tmp_path / "first.playlog"
    expected = launch(log=str(log)).do(*WALK, ["start", "door"], ["next"])["shown"]
    drive = [sys.executable, "-m", "tarinoi_debugger", "drive", feed, log, "--port", "0", "--wait", str(PATIENCE)]
    with subprocess.Popen(drive, stderr=subprocess.PIPE, text=True) as driving:
        game = launch(port=int(driving.stderr.readline().rpartition(":")[2]))
        assert driving.wait(PATIENCE) == 0
    assert game.do()["shown"] == [each for each in expected if each != "called Has"]


def test_drive_plays_a_plan_in_the_game(launch, feed, engine, tmp_path):
    sound = {"rules": engine, "starts": ["s", "door", "dice"]}  # The others call what the test game lacks.
    planned = cover(feed, **sound, plan=tmp_path / "plan")
    drive = [sys.executable, "-m", "tarinoi_debugger", "drive", feed, tmp_path / "plan", "--port", "0"]
    with subprocess.Popen([*drive, "--wait", str(PATIENCE)], stderr=subprocess.PIPE, text=True) as driving:
        game = launch(port=int(driving.stderr.readline().rpartition(":")[2]))
        assert driving.wait(PATIENCE) == 0
    game.do()
    assert planned.left and cover(feed, game.log, **sound).played == planned.left


def test_the_window_follows_holds_and_steers_the_game(qtbot, launch, feed, engine):
    def wait(check):
        qtbot.waitUntil(check, timeout=PATIENCE * 1000)

    settings().setValue(PORT_SETTING, 0)
    window = open_window(qtbot, feed)
    window.workspace.toggle_breakpoint(On.CARD, "leave")
    pick(window, "Game", "Listen")
    attachment = window.game.attachment
    game = launch(port=attachment.listener.port)
    game.do(*WALK[:2])
    wait(lambda: attachment.game is not None and place(window) == "hub")
    press(qtbot, "2")
    wait(lambda: attachment.held_at == "leave" and "held" in window.game.banner.text())
    window.workspace.do(SetVariable("v.coins", 9))
    click(qtbot, window.game.banner.control("Let it go on"))
    wait(lambda: place(window) == "rich")
    assert game.do()["shown"][-2:] == ["chose leave", "said rich"]
    assert (window.workspace.story.rules, len(attachment.follower.partings)) == (engine, 0)
