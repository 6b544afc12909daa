import csv
import io
import json

import pytest

import tarinoi_debugger
from tarinoi_debugger.cli import drive
from tests.builders import function, npc, player, start, story, variable, write_feed
from tests.stand_in_game import StandInGame

CARDS = [
    variable("paid", False),
    variable("night", False),
    function("Has"),
    start("s", "hub", label="The jetty"),
    npc("hub", "pay", "refuse", "never", "thanks", text="=1+1, or more?"),
    player("pay", "flow:end", once=True, do="Fn.tarinoi.SetFlag(Var.v.paid)"),
    player("refuse", "flow:end", y=1),
    player("never", "flow:end", y=2, when="Var.v.paid && !Var.v.paid"),
    player("thanks", "flow:end", y=3, when="Var.v.paid"),
    start("t", "owl", "key", "shut", label="The gate", board="gate"),
    npc("owl", "flow:end", when="Var.v.night", board="gate"),
    npc("key", "flow:end", y=1, when="Fn.game.Has()", board="gate"),
    npc("shut", "flow:end", y=2, board="gate"),
]


@pytest.fixture
def source(tmp_path):
    return write_feed(tmp_path / "jetty.ndjson", *CARDS)


@pytest.fixture
def log(run, source, tmp_path):
    run("play", source, "--json", "--record", tmp_path / "a.playlog", typed="start s\nnext\nchoose refuse\n")
    return tmp_path / "a.playlog"


def test_text_json_csv_and_python_agree(run, source, log):
    lines = {"played": ["hub", "refuse"], "left": ["key", "owl", "pay", "shut", "thanks"], "never": ["never"]}
    assert json.loads(run("cover", source, log, "--json").out) == lines | {"undecided": []}
    covered = tarinoi_debugger.cover(source, log)
    assert {state: getattr(covered, state) for state in lines} == lines
    rows = {row["card"]: row for row in csv.DictReader(io.StringIO(run("cover", source, log, "--csv").out))}
    assert {card: row["status"] for card, row in rows.items()} == {c: s for s in lines for c in lines[s]}
    assert rows["hub"]["text"] == "'=1+1, or more?"
    assert "Lines: 2 of 7 played (28%), 5 left, 1 never shown." in run("cover", source, log).out


@pytest.mark.parametrize(("least", "status"), [("28.5", 0), (" 29% ", 1), ("101", 2), ("nan", 2), ("most", 2)])
def test_fail_under(run, source, log, least, status):
    assert run("cover", source, log, "--fail-under", least).status == status


def test_a_folder_with_no_log_cannot_pass(run, source, tmp_path):
    (tmp_path / "none").mkdir()
    finished = run("cover", source, tmp_path / "none")
    assert finished.status == 2 and "no play log" in finished.err


@pytest.mark.parametrize("options", [(), ("--visits", 1)])
def test_a_line_that_only_another_start_shows_is_not_called_never(run, tmp_path, options):
    cards = start("s", "late", "early"), start("t", "late", do="Fn.tarinoi.SetFlag(Var.v.met)", y=1)
    lines = npc("late", "flow:end", when="Var.v.met", do="Fn.tarinoi.ClearFlag(Var.v.met)"), npc("early", y=1)
    feed = write_feed(tmp_path / "two.ndjson", variable("met", False), *cards, *lines)
    assert json.loads(run("cover", feed, "--start", "s", "--json", *options).out)["never"] == []


def test_drive_plays_the_plan_and_the_games_own_log_leaves_nothing(run, source, tmp_path, monkeypatch):
    plan = tmp_path / "plan"
    assert run("cover", source, "--rules", "plugin", "--plan", plan).status == 0
    steps = "".join(path.read_text(encoding="utf-8") for path in plan.glob("*.md"))
    assert "Have the game set `v.night`" in steps and "v.paid" not in steps
    left = json.loads(run("cover", source, "--rules", "plugin", "--json").out)["left"]

    game = StandInGame(story(*CARDS, rules="plugin"), {"game.Has": False})
    monkeypatch.setattr(drive, "print_aside", lambda text: game.connect(int(text.rpartition(":")[2])))
    finished = run("drive", source, plan, "--port", 0, "--wait", 5)
    assert finished.status == 0, finished
    assert left and {each["card"] for each in game.log if each["kind"] in ("said", "choose")} == set(left)


def test_a_new_plan_replaces_the_old_but_not_one_that_it_rests_on(run, source, tmp_path):
    plan = tmp_path / "plan"
    plan.mkdir()
    for name in ("playthrough-77.playlog", "notes.md"):
        (plan / name).write_text("")
    written = tarinoi_debugger.cover(source, plan=plan).plan
    assert sorted(plan.glob("*.playlog")) == written and (plan / "notes.md").exists()
    assert run("cover", source, plan, "--fail-under", 100).status == 0
    assert run("cover", source, plan, "--plan", plan).status == 2 and all(log.exists() for log in written)


@pytest.mark.parametrize("bad", [{"variables": "all"}, {"time_limit": 0}, {"rules": "twine"}, {"starts": "nobody"}])
def test_python_names_a_bad_argument(source, bad):
    for search in (tarinoi_debugger.check, tarinoi_debugger.cover):
        with pytest.raises(tarinoi_debugger.InputError):
            search(source, **bad)


def test_python_replay_tells_of_each_log(log, tmp_path):
    edited = write_feed(tmp_path / "edited.ndjson", *CARDS, player("refuse", "flow:end", when="Var.v.paid"))
    changed, missing = tarinoi_debugger.replay(edited, [log, tmp_path / "gone.playlog"])
    assert (changed.status, changed.differences[0].card) == ("changed", "hub")
    assert missing.status == "unusable" and "gone.playlog" in missing.error
