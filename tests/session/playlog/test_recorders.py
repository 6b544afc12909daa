"""Logs as the engine recorders write them. unity_sample.playlog is the C# recorder's own output."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from tarinoi_debugger.base.files import resource
from tarinoi_debugger.session.playlog import read_log, replay
from tarinoi_debugger.sources import open_project
from tests.builders import card, function, npc, start, story, variable

RECORDING = Path(__file__).with_name("unity_sample.playlog")
SCHEMA = json.loads(resource("schemas", "play-log.schema.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def sample():
    return open_project(resource("sample")).story("plugin")


def recorded():
    return [json.loads(line) for line in RECORDING.read_text(encoding="utf-8").splitlines()]


def replayed(played, records, tmp_path):
    path = tmp_path / "game.playlog"
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return replay(played, read_log(path))


def test_the_unity_recording_fits_the_schema():
    validator = jsonschema.validators.validator_for(SCHEMA)(SCHEMA)
    assert [error.message for record in recorded() for error in validator.iter_errors(record)] == []


def test_the_unity_recording_replays_with_the_values_the_game_had(sample):
    result = replay(sample, read_log(RECORDING))
    assert (result.difference, result.notes) == (None, [])
    assert result.session.now.state.prompt.cause == "flow_end"
    expected = {"player.pence": 1, "stacks.saw_gate": True, "office.outcome": "left", "office.claim_filed": True}
    assert {name: result.session.value(name) for name in expected} == expected


def test_the_recorded_answer_decides_the_line(sample, tmp_path):
    records = recorded()
    next(record for record in records if record.get("function") == "game.HasItem")["result"] = True
    assert replayed(sample, records, tmp_path).difference.line == 23


def test_a_change_by_the_game_after_a_stall_is_kept(tmp_path):
    played = story(
        variable("met", False),
        function("Show", returns="void", effect="side-effect"),
        start("broken", "effects"),
        card("effects", "gone", do=["Fn.game.Show()", "Fn.tarinoi.ClearFlag(Var.v.met)"]),
        start("again", "hello"),
        npc("hello", "flow:end", when="Var.v.met"),
        rules="plugin",
    )
    records = [
        {"kind": "play_log", "version": 1, "rules": "plugin"},
        {"kind": "start", "card": "broken", "seen": []},
        {"kind": "called", "function": "game.Show", "args": [], "result": None},
        {"kind": "wrote", "variable": "v.met", "value": False},
        {"kind": "error", "message": "No such card."},
        {"kind": "set", "variable": "v.met", "value": True, "by_game": True},
        {"kind": "start", "card": "again", "seen": []},
        {"kind": "said", "card": "hello"},
    ]
    assert replayed(played, records, tmp_path).difference is None


@pytest.mark.parametrize("name", ["unity/Recorder.Answers.cs", "godot/addons/tarinoi_play_log/taps.gd"])
def test_a_recorder_leaves_out_exactly_the_functions_that_replay_computes(name, sample):
    source = resource("recorders", name).read_text(encoding="utf-8")
    listed = re.search(r"(?:CoreFunctions =|CORE_FUNCTIONS :=).*?\n\s*[}\]]", source, re.DOTALL)[0]
    left_out = {f"tarinoi.{each}" for each in re.findall(r'(\w+)"', listed)}
    assert left_out == {each.name for each in sample.functions.values() if each.builtin}
