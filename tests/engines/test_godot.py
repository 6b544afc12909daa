"""The Godot add-on, running in headless Godot in a small game."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

from tarinoi_debugger.base.files import resource
from tests.builders import card, document, function, jump, npc, player, start, story, variable, write_feed
from tests.engines import godot
from tests.engines.ends import PATIENCE, Game, brief, until

ODD_TEXT = "Bell\a \v \\v \\\\v \u2028 é"
JETTY = (
    variable("coins", 3),
    variable("met", False),
    variable("note", ""),
    function("Has"),
    function("Broken"),
    function("Same", args=["flag"]),
    function("Roll", returns="string", effect="side-effect"),
    document("entity", "e-bob", "c-cast", "bob", is_player_character=None),
    start("s", "gate"),
    jump("gate", "hub"),
    npc("hub", "pay", "ask", "leave", do="Fn.tarinoi.SetFlag(Var.v.met)", text=ODD_TEXT),
    player("pay", "flow:end", when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"),
    player("ask", "hub", y=1, once=True, do="Fn.tarinoi.IncrementCounter(Var.v.coins, 2)"),
    player("leave", "rich", "poor", y=2),
    npc("rich", "flow:end", when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 9)"),
    npc("poor", "flow:end", y=1),
    start("door", "key", "shut"),
    npc("key", "flow:end", when="Fn.game.Has()"),
    npc("shut", "left>>poor", "right>>hub", y=1),
    start("dice", "roll"),
    card("roll", "pass>>poor", "2>>key", "2.0>>shut", output_selector="Fn.game.Roll()"),
    start("odd", "same", "ghost", "five"),
    npc("same", "flow:end", when="Fn.game.Same(Var.v.met)"),
    npc("ghost", "flow:end", when="Fn.game.Unbound()"),
    npc("five", "empty", y=1, text=5),
    document("card", "empty", "board", base_ref="line", line_mode="npc", data=None, connections=["default>>flow:end"]),
    start("broken", "throws", "bob"),
    npc("throws", "flow:end", when="Fn.game.Broken()"),
    start("hang", "hello"),
    npc("hello", "bob"),
    npc("bob", "flow:end", who="bob", y=1),
)
WALK = [["start", "s"], ["next"], ["choose", "ask"], ["next"], ["choose", "pay"]]


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    return godot.build(tmp_path_factory.mktemp("godot")) or pytest.skip(
        "needs Godot 4.5 or later, as godot on the PATH"
    )


@pytest.fixture
def feed(tmp_path):
    return write_feed(tmp_path / "jetty.ndjson", *JETTY)


@pytest.fixture
def launch(command, feed, tmp_path):
    def launch(**settings):
        settings = {"log": str(tmp_path / "game.playlog"), **settings}
        arguments = [*command, f"--project={feed}", f"--settings={json.dumps(settings)}"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors, "encoding": "utf-8"}
        process = running.enter_context(subprocess.Popen(arguments, env=environment, **pipes))
        running.callback(process.kill)
        return Game(process, tmp_path / "game.playlog", story(*JETTY, rules="godot"))

    environment = {**os.environ, "XDG_DATA_HOME": str(tmp_path)}
    with (tmp_path / "errors").open("w") as errors, ExitStack() as running:
        yield launch
    # A script error does not stop Godot.
    complaints = (tmp_path / "errors").read_text(encoding="utf-8")
    print(complaints)
    assert not [line for line in complaints.splitlines() if " at: " in line and "tarinoi_play_log/" in line]


def test_a_recording_replays_and_the_game_sees_the_same(launch):
    moves = [*WALK, ["configure"], ["start", "s"], ["abort"], ["start", "door"], ["next"], ["pin", "left"]]
    game = launch()
    assert game.do(*moves)["shown"] == launch(log=None).do(*moves)["shown"]
    header, *records = game.records()
    assert (header["engine"], header["build"][:10], header["history_store"]) == ("godot", "1.0 (debug", True)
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


def test_odd_lines_and_results_are_recorded_as_replay_can_read_them(launch):
    game = launch()
    game.do(["start", "odd"], ["next"], ["next"])
    kept = [each for each in brief(game.records()) if each.startswith(("said", "unbound"))]
    assert kept == ["unbound game.Unbound", "said five", "said empty"]
    assert [each["result"] for each in game.records() if each["kind"] == "called"] == [False]
    assert game.difference() is None


def test_what_a_handler_does_is_the_games_doing(launch):
    pay_up = ["eval", "Fn.tarinoi.SetCounter(Var.v.coins, 9)"]
    game = launch(reactions={"said hub": ["next"], "chose leave": pay_up, "chose ask": ["abort"]}, no_history=True)
    game.do(["start", "s"], ["choose", "ask"], ["choose", "leave"])
    header, *records = game.records()
    assert header["history_store"] is False
    assert brief(records)[-4:] == ["choose leave", "set v.coins 9.0", "read v.coins 9.0", "said rich"]
    assert "ended" not in brief(records)
    assert game.difference() is None


def test_a_slow_store_is_no_hang_and_walks_on_after_an_abort(launch):
    game = launch(slow_store=True)
    game.do(["start", "s"], ["next"], ["at_once", ["choose", "leave"], ["abort"]], ["next"])
    assert brief(game.records())[-5:] == ["choose leave", "read v.coins 3.0", "said poor", "next", "ended"]
    assert game.difference() is None


def test_script_errors_and_hangs_are_recorded(launch):
    game = launch()
    game.do(["start", "broken"])
    until(lambda: brief(game.records())[-1] == "hung bob")
    records = game.records()[1:]
    assert brief(records)[:3] == ["start broken", "exception game.Broken", "called game.Broken"]
    assert "no such key" in records[1]["message"] and "godot_player.gd:" in records[1]["where"]
    for then in (["abort"], ["start", "door"]):
        before = len(game.records())
        game.do(["start", "hang"], ["at_once", ["next"], then])
        assert brief(game.records()[before:])[:5] == ["start hang", "said hello", "next", "exception", "hung bob"]
    assert game.difference() is None


def test_a_log_that_cannot_be_made_leaves_the_game_running(launch, tmp_path):
    (tmp_path / "game.playlog").write_text("precious")
    assert launch().do(*WALK)["shown"][-1] == "ended"
    assert (tmp_path / "game.playlog").read_text() == "precious"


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
    assert debugger.send("set", variable="v.coins", value=5) == ["set v.coins 5.0"]
    assert debugger.send("release") == ["released", "wrote v.met True", "said hub"]
    # To be weighed as a candidate is not to be entered.
    assert debugger.send("next") == ["next", "read v.coins 5.0", "asked"]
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


def test_a_held_walk_does_not_outlive_its_visit(attached, debugger):
    game = attached()
    debugger.send("hold_at", cards=["hub"])
    door = ["start door", "called game.Has", "said shut"]
    debugger.start("s")
    assert debugger.start("door") == ["released", "ended", *door]
    debugger.start("s")
    game.do(["start", "door"])
    assert debugger.send("release") == ["released", *door]
    assert "said hub" not in game.do()["shown"]
    assert game.difference() is None


def test_seen_sets_answers_pins_and_looks(attached, debugger):
    game = attached()
    looked = debugger.send("look", variables=["v.coins", "v.coins", "v.gone", "nowhere.coins", "v"])
    assert looked == ["read v.coins 3.0"]
    debugger.start("s", seen=["ask"])
    debugger.send("next")
    debugger.start("s")
    assert debugger.send("mark_seen", start="s", card="ask", seen=False) == ["mark_seen ask"]
    debugger.send("next")
    assert [each for each in game.do()["shown"] if each.startswith("asked")] == ["asked leave", "asked ask leave"]
    has = {"function": "game.Has", "result": True, "writes": {"v.note": '"result":2}'}}
    debugger.send("answers", calls=[{"function": "game.Roll", "result": 2}, has, has, {**has, "result": False}])
    assert debugger.start("dice")[-1] == "said key"
    assert game.records()[-2]["writes"] == has["writes"]
    debugger.send("answers", calls=[{"function": "game.Roll", "result": 2.0}])
    assert debugger.start("dice")[-1] == "said shut"
    assert not [each for each in game.do()["shown"] if each.startswith("called")]
    debugger.send("next")
    assert debugger.send("pin", pin="up") == ["refused"]
    assert debugger.send("pin", pin="left") == ["pin left", "said poor"]
    assert debugger.start("dice")[-1] == "said poor"
    assert debugger.start("broken")[-1] == "hung bob"
    assert game.difference() is None


def test_a_command_that_makes_no_sense_is_refused(attached, debugger):
    game = attached(no_history=True)
    for kind, fields in [
        ("free", {}),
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
    assert len(game.records()) == 1


def test_a_held_game_goes_on_when_the_debugger_leaves_and_comes_back(attached, debugger):
    game = attached()
    debugger.send("answers", calls=[{"function": "game.Has", "result": True}])
    debugger.send("hold_at", cards=[], all=True)
    debugger.start("door")
    debugger.leave()
    until(lambda: game.do()["shown"] == ["called Has", "said shut"])
    assert debugger.attach() == game.records()
    assert game.difference() is None


def test_whatever_is_not_the_protocol_is_dropped(attached, debugger):
    game = attached()
    with suppress(ConnectionError):
        debugger.socket.sendall(b"x" * (2 << 20))
    assert debugger.rest() == b""
    for greeting in (b"HTTP/1.1 400 Bad Request\r\n", b'{"kind":"welcome","protocol":2}\n'):
        debugger.leave()
        debugger.accept()
        debugger.socket.sendall(greeting)
        assert debugger.rest() == b""
    assert game.do(*WALK)["shown"][-1] == "ended"


def test_a_debugger_that_does_not_read_is_left(attached, debugger):
    game = attached()
    assert game.do(["flood"], *WALK)["shown"][-1] == "ended"
    assert len(debugger.rest()) < game.log.stat().st_size / 2


def test_drive_plays_the_samples_findings_in_the_game_as_it_is_shipped(command, tmp_path):
    run = [sys.executable, "-m", "tarinoi_debugger"]
    sample, ways = resource("sample"), tmp_path / "ways"
    subprocess.run([*run, "check", sample, "--rules", "godot", "--witnesses", ways], capture_output=True, check=False)
    assert list(ways.iterdir())
    command = godot.build(tmp_path / "game", resource("recorders", "godot", "game.gd"))
    drive = [*run, "drive", sample, ways, "--port", "0", "--wait", str(PATIENCE)]
    with subprocess.Popen(drive, stderr=subprocess.PIPE, text=True) as driving:
        port = int(driving.stderr.readline().rpartition(":")[2])
        arguments = [*command, f"--project={sample}", f"--port={port}", f"--log={tmp_path / 'game.playlog'}"]
        with subprocess.Popen(arguments, env={**os.environ, "XDG_DATA_HOME": str(tmp_path)}) as game:
            try:
                assert driving.wait(PATIENCE) == 0
            finally:
                game.kill()
    assert '"kind":"said"' in (tmp_path / "game.playlog").read_text(encoding="utf-8")
