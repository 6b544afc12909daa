"""The Unity add-on, running under .NET in a small game."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

from tarinoi_debugger.gui.features.game.menu import PORT_SETTING
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.session.debug.breakpoints import On
from tarinoi_debugger.session.run.edits import SetVariable
from tests.builders import card, function, jump, npc, player, start, story, variable, write_feed
from tests.engines import unity
from tests.engines.ends import PATIENCE, Game, brief, until
from tests.gui.windows import click, open_window, pick, place, press

ENVIRONMENT = {**os.environ, **unity.ENVIRONMENT}
JETTY = (
    variable("coins", 3),
    variable("met", False),
    variable("note", ""),
    function("Has"),
    function("Roll", returns="string", effect="side-effect"),
    start("s", "gate"),
    jump("gate", "hub"),
    npc("hub", "pay", "ask", "leave", do="Fn.tarinoi.SetFlag(Var.v.met)", text="Bell\a \u2028 é"),
    player("pay", "flow:end", when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"),
    player("ask", "hub", y=1, once=True, do="Fn.tarinoi.IncrementCounter(Var.v.coins, 2)"),
    player("leave", "rich", "poor", y=2),
    npc("rich", "flow:end", when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 9)"),
    npc("poor", "flow:end", y=1),
    start("door", "key", "shut"),
    npc("key", "flow:end", when="Fn.game.Has()"),
    npc("shut", "left>>poor", "right>>hub", y=1),
    start("stub", "ghost", "spook", "poor"),
    npc("ghost", "flow:end", when="Fn.game.Unbound()"),
    npc("spook", "flow:end", when="Fn.nowhere.Found()"),
    start("dice", "roll"),
    card("roll", "pass>>poor", output_selector="Fn.game.Roll()"),
    start("bet", "high", "low"),
    player("high", "flow:end", do="Fn.game.Roll()"),
    player("low", "flow:end", do="Fn.game.Roll()", y=1),
    start("skill", "check"),
    card("check", "pass>>poor", output_selector="Fn.plain.Fail()"),
)
WALK = [["start", "s"], ["next"], ["choose", "ask"], ["next"], ["choose", "pay"]]


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    return unity.build(tmp_path_factory.mktemp("unity"), ENVIRONMENT)


@pytest.fixture
def feed(tmp_path):
    return write_feed(tmp_path / "jetty.ndjson", *JETTY)


@pytest.fixture
def launch(command, feed, tmp_path):
    def launch(**settings):
        settings = {"feed": str(feed), "log": str(tmp_path / "game.playlog"), **settings}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        process = running.enter_context(subprocess.Popen([*command, json.dumps(settings)], env=ENVIRONMENT, **pipes))
        running.callback(process.kill)
        return Game(process, tmp_path / "game.playlog", story(*JETTY, rules="unity"))

    with ExitStack() as running:
        yield launch


def test_a_recording_replays_and_the_game_sees_the_same(launch):
    moves = [*WALK, ["set", "v.coins", 0], ["start", "s"], ["abort"], ["start", "door"], ["next"], ["pin", "left"]]
    game = launch(results={"Has": False})
    assert game.do(*moves)["shown"] == launch(log=None, results={"Has": False}).do(*moves)["shown"]
    header, *records = game.records()
    assert (header["engine"], header["build"], header["history_store"]) == ("unity", "1.2.3", True)
    assert [each["t"] for each in records] == sorted(each["t"] for each in records)
    assert brief(records)[-6:] == ["called game.Has", "said shut", "next", "pin_needed", "pin left", "said poor"]
    assert [each["seen"] for each in records if each["kind"] == "start"] == [[], ["hub", "ask", "pay"], []]
    assert game.difference() is None


def test_what_a_handler_does_is_the_games_doing(launch):
    reactions = {"said hub": ["next"], "chose leave": ["set", "v.coins", 9], "chose ask": ["abort"]}
    game = launch(reactions=reactions, no_history=True)
    game.do(["start", "s"], ["choose", "ask"], ["choose", "leave"])
    header, *records = game.records()
    assert header["history_store"] is False
    assert brief(records)[-4:] == ["choose leave", "set v.coins 9", "read v.coins 9", "said rich"]
    assert "ended" not in brief(records)
    assert game.difference() is None


def test_exceptions_and_hangs_are_recorded(launch):
    game = launch(reactions={"called Roll": ["throw", "no dice"], "chose leave": ["throw", "no menu"]})
    game.do(["start", "skill"], ["start", "dice"], ["start", "s"], ["next"], ["choose", "leave"])
    until(lambda: brief(game.records())[-1] == "hung leave")
    records = game.records()[1:]
    assert brief(records)[:8] == [
        *("start skill", "exception plain.Fail", "called plain.Fail", "error"),
        *("start dice", "exception game.Roll", "called game.Roll", "hung roll"),
    ]
    assert (records[1]["message"], records[5]["message"]) == ("no such skill", "InvalidOperationException: no dice")
    assert "Game.cs:" in records[5]["where"]
    game.do(["start", "bet"], ["choose", "low"])
    assert brief(game.records())[-2:] == ["choose low", "hung low"]


def test_a_function_or_a_whole_collection_that_is_not_bound_is_recorded(launch):
    game = launch()
    game.do(["start", "stub"])
    assert brief(game.records()[2:]) == ["unbound game.Unbound", "unbound nowhere.Found", "said poor"]
    assert game.difference() is None


def test_a_log_that_cannot_be_made_leaves_the_game_running(launch, tmp_path):
    (tmp_path / "game.playlog").write_text("precious")
    assert launch().do(*WALK)["shown"][-1] == "ended"
    assert (tmp_path / "game.playlog").read_text() == "precious"


def test_a_release_build_neither_connects_nor_writes(launch, debugger):
    debugger.listener.listen()
    game = launch(port=debugger.port, release=True)
    assert game.do(*WALK, ["start", "door"], ["next"], ["pin", "left"], ["stop"])["shown"][-1] == "said poor"
    debugger.listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        debugger.listener.accept()
    assert not game.log.exists()


def test_a_late_debugger_gets_the_whole_run_and_then_follows(launch, debugger):
    game = launch(port=debugger.port)
    game.do(["set", "v.note", "x" * 200_000], *WALK[:2])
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
    assert debugger.send("set", variable="v.coins", value=5) == ["set v.coins 5"]
    assert debugger.send("release") == ["released", "wrote v.met True", "said hub"]
    # To be weighed as a candidate is not to be entered.
    assert debugger.send("next") == ["next", "read v.coins 5", "asked"]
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
    assert [each[-1] for each in stops] == [
        *("held s", "held gate", "held hub", "said hub", "asked", "held ask", "held hub")
    ]


@pytest.mark.parametrize("by_game", [True, False])
def test_a_held_walk_does_not_outlive_its_visit(attached, debugger, by_game):
    game = attached()
    debugger.send("hold_at", cards=["hub"])
    game.do(["start", "s"])
    if by_game:
        game.do(["start", "door"])
    caused = debugger.send("release") if by_game else debugger.start("door")
    assert caused == ["start s", "held hub", "ended", "released", "start door", "called game.Has", "said shut"]
    assert debugger.send("release") == []
    assert game.do()["shown"][-1] == "said shut"
    assert by_game or game.do()["walk"] == "Canceled"
    assert game.difference() is None


def test_seen_sets_answers_and_pins(attached, debugger):
    game = attached()
    debugger.start("s", seen=["ask"])
    assert debugger.send("next")[-1] == "asked"
    debugger.start("s")
    assert debugger.send("mark_seen", start="s", card="ask", seen=False) == ["mark_seen ask"]
    debugger.send("next")
    assert [each for each in game.do()["shown"] if each.startswith("asked")] == ["asked leave", "asked ask leave"]
    debugger.send("answers", calls=[{"function": "game.Has", "result": True, "writes": {"v.note": "2026-01-02"}}] * 2)
    assert debugger.start("door")[-1] == "said key"
    assert "called Has" not in game.do()["shown"]
    assert game.records()[-2]["writes"] == {"v.note": "2026-01-02"}
    assert debugger.start("door")[-1] == "said shut"
    debugger.send("next")
    assert debugger.send("pin", pin="left") == ["pin left", "said poor"]
    assert debugger.send("look", variables=["v.coins", "v.gone", "gone.x", "v.note"]) == []
    assert game.difference() is None


def test_a_command_that_does_not_fit_does_nothing(attached, debugger):
    game = attached(no_history=True)
    assert debugger.send("look", variables=["v.coins"]) == ["read v.coins 3"]
    for kind, fields in [
        ("eval", {"text": "Fn.game.Has()"}),
        ("next", {}),
        ("choose", {"card": "pay"}),
        ("pin", {"pin": "left"}),
        ("start", {"card": 5, "board": "board"}),
        ("set", {"variable": "v.gone", "value": 1}),
        ("set", {"variable": "Fn.game.Has()", "value": 1}),
        ("set", {"variable": "v.coins", "value": [1]}),
        ("mark_seen", {"start": "s", "card": "ask", "seen": True}),
        ("answers", {"calls": [3]}),
        ("hold_at", {"cards": "hub"}),
    ]:
        assert debugger.send(kind, **fields) == ["refused"]
        assert "threw" not in debugger.answer["reason"]
    assert (game.do()["shown"], len(game.records())) == ([], 2)


def test_a_held_game_goes_on_when_the_debugger_leaves(attached, debugger):
    game = attached()
    debugger.send("hold_at", cards=["hub"])
    debugger.send("answers", calls=[{"function": "game.Has", "result": True}])
    assert debugger.start("s")[-1] == "held hub"
    debugger.leave()
    until(lambda: game.do()["shown"] == ["said hub"])
    assert game.do(*WALK[1:], ["start", "door"])["shown"][-3:] == ["ended", "called Has", "said shut"]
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
    assert game.do(["flood", "v.note"], *WALK)["shown"][-1] == "ended"
    assert len(debugger.rest()) < game.log.stat().st_size / 2


def test_drive_plays_a_log_in_the_game(launch, feed, tmp_path):
    log = tmp_path / "first.playlog"
    expected = launch(log=str(log), results={"Has": True}).do(*WALK, ["start", "door"], ["next"])["shown"]
    drive = [sys.executable, "-m", "tarinoi_debugger", "drive", feed, log, "--port", "0", "--wait", str(PATIENCE)]
    with subprocess.Popen(drive, stderr=subprocess.PIPE, text=True) as driving:
        game = launch(port=int(driving.stderr.readline().rpartition(":")[2]))
        assert driving.wait(PATIENCE) == 0
    assert game.do()["shown"] == [each for each in expected if each != "called Has"]


def test_the_window_follows_holds_and_steers_the_game(qtbot, launch, feed):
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
    assert (window.workspace.story.rules, len(attachment.follower.partings)) == ("unity", 0)
