"""What only the Godot add-on does."""

import os
import subprocess
import sys

import pytest

from tarinoi_debugger.base.files import resource
from tests.engines import godot
from tests.engines.ends import PATIENCE, brief, until


@pytest.fixture
def engine():
    return "godot"


def test_odd_lines_and_results_are_recorded_as_replay_can_read_them(launch):
    game = launch()
    game.do(["start", "odd"], ["next"], ["next"])
    kept = [each for each in brief(game.records()) if each.startswith(("said", "unbound"))]
    assert kept == ["unbound game.Unbound", "said five", "said empty"]
    assert [each["result"] for each in game.records() if each["kind"] == "called"] == [False]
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


@pytest.mark.usefixtures("godot_game")
def test_drive_plays_the_samples_findings_in_the_game_as_it_is_shipped(tmp_path):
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


def test_a_whole_number_is_answered_as_one_and_a_hang_is_told(attached, debugger):
    game = attached()
    has = {"function": "game.Has", "result": True, "writes": {"v.note": '"result":2}'}}
    debugger.send("answers", calls=[{"function": "game.Roll", "result": 2}, has, has, {**has, "result": False}])
    assert debugger.start("dice")[-1] == "said key"
    assert game.records()[-2]["writes"] == has["writes"]
    debugger.send("answers", calls=[{"function": "game.Roll", "result": 2.0}])
    assert debugger.start("dice")[-1] == "said shut"
    assert not [each for each in game.do()["shown"] if each.startswith("called")]
    assert debugger.start("dice")[-1] == "said poor"
    assert debugger.start("broken")[-1] == "hung bob"
    assert game.difference() is None
