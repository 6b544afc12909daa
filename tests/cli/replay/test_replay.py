import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.builders import function, npc, player, start, write_feed

RUN = "start s\nnext\nchoose chat\nnext\nchoose pay\nnext\nanswer true\nnext\n"
CARDS = (
    function("Has"),
    start("s", "hub"),
    npc("hub", "chat", "pay"),
    player("chat", "hub"),
    player("pay", "thanks", y=1),
    npc("thanks", "bye"),
    npc("bye", "flow:end", when="Fn.game.Has()"),
    npc("scold", "flow:end"),
)


@pytest.fixture
def edit(tmp_path):
    """Writes the project with these cards replaced or added."""
    return lambda *cards: write_feed(
        tmp_path / "story.ndjson", *{card["document_id"]: card for card in (*CARDS, *cards)}.values()
    )


@pytest.fixture
def log(run, edit, tmp_path):
    path = tmp_path / "logs" / "pay.playlog"
    path.parent.mkdir()
    assert "refused" not in run("play", edit(), "--json", "--record", path, typed=RUN).out
    return path


def records(log, kind):
    return [each.get("card") for each in map(json.loads, log.read_text("utf-8").splitlines()) if each["kind"] == kind]


def test_a_recorded_run_holds_and_rewording_is_only_noted(run, edit, log):
    assert run("replay", edit(), log).status == 0
    status, out, _ = run("replay", edit(npc("thanks", "bye", text="Ta.")), log)
    assert status == 0
    assert "“Line thanks.” is now “Ta.”" in out


def test_a_moved_wire_fails_and_names_the_step_and_card(run, edit, log):
    source = edit(npc("thanks", "scold"))
    status, out, _ = run("replay", source, log)
    assert status == 1
    assert "changed at step 9, card thanks" in out
    assert "Recorded: the line “Line bye.”" in out
    assert "Actual:   the line “Line scold.”" in out
    [result] = json.loads(run("replay", source, log, "--json").out)["logs"]
    assert (result["status"], result["difference"]["step"], result["difference"]["card"]) == ("changed", 9, "thanks")


def test_the_difference_comes_with_why(run, edit, log):
    out = run("replay", edit(npc("thanks", "bye", when="false")), log).out
    assert "false: “Line thanks.” (thanks). The condition says false, whatever happens." in out


def test_the_report_of_a_changed_log_ends_with_what_is_shown_instead(run, edit, log, tmp_path):
    run("replay", edit(npc("thanks", "scold")), log, "--report", tmp_path)
    report = (tmp_path / "pay.md").read_text(encoding="utf-8")
    assert "The line “Line scold.” (`scold`)" in report
    assert "the log has the line “Line bye.”" in report


def test_each_log_keeps_its_rules_unless_they_are_given(run, edit, log):
    run("play", edit(), "--json", "--rules", "plugin", "--record", log.with_name("game.jsonl"), typed="start s")

    def rules(*flags):
        return [each["rules"] for each in json.loads(run("replay", edit(), log.parent, "--json", *flags).out)["logs"]]

    assert rules() == ["plugin", "guide"]
    assert rules("--rules", "guide") == ["guide", "guide"]


def test_a_bad_log_hides_no_other_and_junit_survives_control_characters(run, edit, log, tmp_path):
    log.with_name("broken.playlog").write_text("nonsense\n")
    log.with_name("notes.txt").write_text("Not a log.")
    run("play", edit(), "--json", "--record", log.with_name("short.playlog"), typed="start s")
    source, report = edit(npc("thanks", "scold"), npc("scold", text="<b>\x00\x1b\uffff")), tmp_path / "ci/out.xml"
    status, out, err = run("replay", source, log.parent, log, "--junit", report)
    assert status == 2
    assert "broken.playlog, line 1" in err
    assert "3 logs: 1 unusable, 1 changed, 1 same." in out
    assert "\x1b" not in out
    suite = ElementTree.parse(report).find("testsuite")
    assert [suite.get(total) for total in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert "<b>\\u0000\\u001b\\uffff" in suite.find("testcase/failure").text


@pytest.mark.parametrize("name", ["empty", "missing"])
def test_nothing_to_replay_is_no_pass(run, edit, tmp_path, name):
    (tmp_path / "empty").mkdir()
    status, _, err = run("replay", edit(), tmp_path / name)
    assert status == 2
    assert name in err


@pytest.mark.parametrize(
    ("cards", "said"),
    [
        ([player("chat", "new"), npc("new", "hub")], ["hub", "new", "hub", "thanks", "bye"]),
        ([npc("thanks", "new"), npc("new", "bye")], ["hub", "hub", "thanks", "new", "bye"]),
        ([player("pay", "bye", y=1)], ["hub", "hub", "bye"]),
        ([npc("hub", "chat", "pay", "new"), player("new", y=2)], ["hub", "hub", "thanks", "bye"]),
    ],
)
def test_accepting_carries_the_rest_of_the_log_over(run, edit, log, cards, said):
    source = edit(*cards)
    assert run("replay", source, log).status == 1
    assert run("replay", source, log, "--accept").status == 0
    assert (records(log, "said"), records(log, "ended")) == (said, ["bye"])
    assert list(log.parent.iterdir()) == [log]
    assert run("replay", source, log).status == 0


@pytest.mark.parametrize(
    "cards",
    [
        [player("chat", "scold")],
        [player("pay", y=1)],
        [function("New"), npc("thanks", "bye", when="Fn.game.New()")],
    ],
)
def test_accepting_keeps_the_original_when_the_rest_no_longer_fits(run, edit, log, cards):
    original, source = log.read_bytes(), edit(*cards)
    assert "kept as pay.playlog.original" in run("replay", source, log, "--accept", "--accept-dead-ends").out
    assert log.with_name("pay.playlog.original").read_bytes() == original
    assert run("replay", source, log.parent).status == 0


def test_accepting_follows_the_branch_that_a_log_ends_on(run, edit, log):
    run("play", edit(), "--json", "--record", log, typed="start s\nnext\nchoose chat\nback\nchoose pay\n")
    assert "only the branch" in run("replay", edit(player("pay", "scold", y=1)), log, "--accept").out
    assert (records(log, "choose"), records(log, "said")) == (["pay"], ["hub", "scold"])


def test_a_games_log_is_shortened_and_reported_without_being_overwritten(run, edit, tmp_path):
    menu = {"kind": "asked", "options": [{"card": "chat"}, {"card": "pay"}]}
    hub = [{"kind": "said", "card": "hub"}, menu]
    lines = [
        {"kind": "play_log", "version": 1, "rules": "plugin"},
        {"kind": "start", "card": "s"},
        *[*hub, {"kind": "choose", "card": "chat"}] * 3,
        *hub,
        {"kind": "choose", "card": "pay"},
        {"kind": "said", "card": "thanks"},
        {"kind": "called", "function": "game.Has", "args": [], "result": True},
        {"kind": "said", "card": "bye"},
    ]
    log = tmp_path / "game.playlog"
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert run("replay", edit(), log, "--shorten", tmp_path, "--report", tmp_path).status == 0
    assert len(records(log, "choose")) == 4
    assert records(tmp_path / "game-2.playlog", "choose") == ["pay"]
    assert run("replay", edit(), tmp_path / "game-2.playlog").status == 0
    assert "Here Has() returns true." in (tmp_path / "game.md").read_text(encoding="utf-8")


def test_recording_never_replaces_another_kind_of_file(run, edit):
    source = edit()
    before = source.read_bytes()
    assert run("play", source, "--record", source).status == 2
    assert source.read_bytes() == before


def test_a_run_that_is_killed_has_its_log(run, edit, log):
    command = [sys.executable, "-m", "tarinoi_debugger", "play", edit(), "--json", "--record", log, "--start", "s"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
    assert records(log, "said") == ["hub"]


def test_a_file_whose_name_begins_with_a_tilde_is_no_home_folder(run, edit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("play", edit(), "--json", "--record", "~new run.playlog", typed=RUN).status == 0
    assert (
        run("replay", edit(), "~new run.playlog", "--report", "~new reports", "--junit", "~new junit.xml").status == 0
    )
    assert run("bindings", edit(), "--out", "~new bindings").status == 0
    assert len(list(tmp_path.glob("~new *"))) == 4


def test_a_log_is_recorded_into_a_folder_that_is_not_there_yet(run, edit, tmp_path):
    log = tmp_path / "logs" / "today" / "run.playlog"
    assert run("play", edit(), "--json", "--record", log, typed=RUN).status == 0
    assert run("replay", edit(), log).status == 0


def test_accept_refuses_another_projects_log_and_leaves_it_alone(run, log, tmp_path):
    other = write_feed(tmp_path / "other.ndjson", start("door", "knock"), npc("knock", "flow:end"))
    before = log.read_bytes()
    status, _, message = run("replay", other, log, "--accept")
    assert (status, "another project's" in message) == (2, True)
    assert (log.read_bytes(), list(log.parent.iterdir())) == (before, [log])
    status, out, _ = run("replay", other, log)
    assert (status, "may be another project" in out) == (1, True)
