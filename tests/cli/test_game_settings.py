"""The game file's engine and history store, on the command line."""

import json

import pytest
from typer.testing import CliRunner

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.cli.commands import app
from tarinoi_debugger.session.world.game_file import game_from_json
from tests.builders import npc, start, variable, write_feed


@pytest.mark.parametrize(
    ("game", "flags", "causes"),
    [
        ({}, [], ["spent"]),
        ({"history_store": False}, [], []),
        ({"Engine": "Godot", "history_store": None}, [], ["conditions_false"]),
        ({"engine": "godot"}, ["--rules", "unity"], ["spent"]),
    ],
)
def test_check_plays_as_the_game_file_says(tmp_path, game, flags, causes):
    lines = npc("a", "flow:end", once=True, when="Var.v.mood"), npc("b", "flow:end", when="false")
    feed = write_feed(tmp_path / "game.ndjson", variable("mood", "calm"), start("s", "a", "b"), *lines)
    (file := tmp_path / "game.json").write_text(json.dumps(game))
    common = [str(feed), "--game", str(file), "--json", *flags]
    report = json.loads(CliRunner().invoke(app, ["check", *common, "--variables", "fixed"]).stdout)
    dead_ends = [each for each in report["findings"] if each["code"] == "dead_end"]
    assert [each["cause"] for each in dead_ends] == causes
    for each in dead_ends:
        played = CliRunner().invoke(app, ["play", *common], input="\n".join(each["commands"]) + "\n")
        assert json.loads(played.stdout.splitlines()[-1])["events"][-1]["cause"] == each["cause"]


@pytest.mark.parametrize(
    ("game", "words"), [({"engine": "godo"}, "Did you mean godot"), ({"history_store": "no"}, "true or false")]
)
def test_a_setting_that_means_nothing_is_refused(game, words):
    with pytest.raises(InputError, match=words):
        game_from_json(game, "game.json")
