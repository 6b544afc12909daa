import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tarinoi_debugger.analysis.search.game.search import GameSearch
from tests.builders import npc, player, start, variable, write_feed

MILL = Path(__file__).parents[3] / "docs" / "examples" / "mill.ndjson"
FINISH = {"name": "Finish", "kind": "stays_reachable", "cards": ["mended"]}
MEND = {"name": "Mend", "kind": "reachable", "cards": ["mended"]}
NO_TIME = "--time-limit", 1e-9
IS_ANGRY = "Fn.tarinoi.FlagIsSet(Var.v.angry)"
FEUD = (
    variable("angry", False),
    start("guard", "greet", board="gate"),
    npc("greet", "flow:end", when=f"!{IS_ANGRY}", board="gate"),
    start("thief", "steal"),
    npc("steal", "flow:end", do="Fn.tarinoi.SetFlag(Var.v.angry)"),
)


@pytest.fixture
def game(tmp_path):
    def game(*expect, **more):
        (tmp_path / "game.json").write_text(json.dumps({"expect": expect, **more}))
        return "--game", tmp_path / "game.json"

    return game


@pytest.fixture
def feed(tmp_path):
    return lambda *cards: write_feed(tmp_path / "story.ndjson", *cards)


@pytest.fixture
def check(run):
    def check(*arguments):
        status, out, _ = run("check", *arguments, "--no-lint", "--json")
        return status, json.loads(out)

    return check


def errors(report):
    return [each for each in report["findings"] if each["severity"] == "error"]


def test_a_way_goes_through_a_dialogue_that_is_not_reported(check, feed):
    status, report = check(feed(*FEUD), "--board", "gate")
    [finding] = errors(report)
    assert (status, finding["start"], finding["commands"][0]) == (1, "guard", "start thief")
    assert report["starts"] == [{"card": "guard", "complete": True, "dead_ends_complete": True, "reason": None}]
    assert (report["shown"], report["undecided"], report["expectations"]) == (["greet"], [], [])


def test_from_a_card_that_is_no_start_card_its_dialogue_is_searched_alone(run, check, game):
    assert [each["card"] for each in check(MILL, "--start", "wares")[1]["starts"]] == ["wares"]
    assert "within 2 visits" in run("check", MILL, "--start", "wares").out
    assert json.loads(run("reach", MILL, "ale", "--start", "wares", "--json").out)["commands"][0] == "start wares"
    status, _, err = run("check", MILL, "--start", "wares", *game(FINISH))
    assert status == 2 and "wares is no start card" in err


def test_the_game_file_says_when_a_dialogue_can_start(check, feed, game):
    assert check(feed(*FEUD), *game(starts={"guard": {"when": "not angry"}}))[0] == 0


def test_expectations_are_in_json_junit_and_logs(run, check, game, tmp_path):
    junit, logs = tmp_path / "junit.xml", tmp_path / "logs"
    status, report = check(MILL, *game(FINISH, MEND), "--junit", junit, "--witnesses", logs)
    finish, mend = report["expectations"]
    assert (status, finish["verdict"], finish["commands"][-1]) == (1, "broken", "choose ale")
    assert (mend["verdict"], mend["commands"][-1]) == ("holds", "choose give")
    [finding] = errors(report)
    assert (finding["code"], finding["detail"]) == ("expectation_broken", "Finish")
    assert run("replay", MILL, finding["log"]).status == 0
    cases = {case.get("name"): [each.tag for each in case] for case in ElementTree.parse(junit).iter("testcase")}
    assert (cases["expectation: Finish"], cases["expectation: Mend"]) == (["failure"], ["system-out"])
    assert sum(tags == ["failure"] for tags in cases.values()) == 1


def test_a_baseline_accepts_an_expectation_by_name_until_it_holds(check, game, tmp_path):
    baseline = "--baseline", tmp_path / "baseline.json"
    assert check(MILL, *game(FINISH), *baseline, "--update-baseline", "--reason", "Meant.")[0] == 0
    status, report = check(MILL, *game({**FINISH, "kind": "never"}), *baseline)
    assert (status, errors(report)[0]["accepted"], report["stale"]) == (0, "Meant.", [])
    for not_looked_for in ([], ["--visits", 1], [*game(FINISH), *NO_TIME]):
        assert check(MILL, *baseline, *not_looked_for)[1]["stale"] == []
    assert [each["detail"] for each in check(MILL, *game({**MEND, "name": "Finish"}), *baseline)[1]["stale"]] == [
        "Finish"
    ]


def test_out_of_time_nothing_is_claimed(run, check, game):
    status, report = check(MILL, *game(FINISH), *NO_TIME)
    assert (status, len(report["undecided"]), report["expectations"][0]["verdict"]) == (0, 8, "unknown")
    assert not any(each["dead_ends_complete"] for each in report["starts"])
    status, out, _ = run("check", MILL, *game(FINISH), *NO_TIME, "--fail-on", "unknown")
    assert status == 1 and "Proved" not in out and "Nothing found so far." in out


def test_the_time_limit_bounds_lint_too_and_says_so(run, feed, tmp_path):
    source, baseline = feed(start("s", "a"), npc("a", "nowhere")), ("--baseline", tmp_path / "known.json")
    run("check", source, *baseline, "--update-baseline")
    assert json.loads(run("check", source, *baseline, "--json").out)["linted"]
    report = json.loads(run("check", source, *baseline, *NO_TIME, "--json").out)
    assert (report["linted"], report["findings"], report["stale"]) == (False, [], [])
    assert "not every card was read" in run("check", source, *NO_TIME, "--junit", tmp_path / "junit.xml").out
    assert ElementTree.parse(tmp_path / "junit.xml").find(".//*[@name='every card is read']/skipped") is not None


def test_the_time_limit_also_bounds_dialogues_searched_alone(check):
    assert check(MILL, "--visits", 2, *NO_TIME)[1]["starts"][-1]["reason"] == "the time limit ran out"


def test_ctrl_c_keeps_what_the_search_of_the_game_found(check, feed, monkeypatch):
    run = GameSearch.run

    def until_the_first_finding(self, progress, found):
        def interrupt(finding):
            found(finding)
            raise KeyboardInterrupt

        run(self, progress, interrupt)

    monkeypatch.setattr(GameSearch, "run", until_the_first_finding)
    status, report = check(feed(*FEUD))
    assert (status, [each["code"] for each in report["findings"]]) == (130, ["dead_end"])
    assert {each["card"]: each["reason"] for each in report["starts"]}["guard"] == "the search was stopped"


def test_the_text_folds_a_flood_and_all_unfolds_it(run, feed):
    closed = [player(f"no{n}", "flow:end", when="false", y=n) for n in range(7)]
    hub = npc("hub", *(f"no{n}" for n in range(7)), "bye")
    source = feed(start("s", "hub"), hub, *closed, player("bye", "flow:end", y=9))
    out = run("check", source, "--no-lint").out
    assert "warning: never_shown, 7 times" in out and "And 4 more" in out
    assert "Lines: 2 can be shown, 7 never shown." in out
    assert run("check", source, "--no-lint", "--all").out.count("warning: never_shown, card") == 7


def test_reach_takes_a_condition_and_a_game_file(run, game):
    def way(*arguments):
        status, out, _ = run("reach", MILL, *arguments, "--json")
        return status, json.loads(out)["commands"]

    status, commands = way("--when", "gold < 0")
    assert (status, commands.count("choose ale")) == (0, 3)
    assert way("--when", "gold < 0", *game(starts={"The pedlar": {"once": True}})) == (1, None)
    assert way("--when", "gold = 5") == (0, [])
    assert "true at the outset" in run("reach", MILL, "--when", "gold = 5").out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "--time-limit", 0], "--time-limit takes"),
        (["check", "--game", "absent.json"], "absent.json: cannot read it"),
        (["check", "--game", "game.json", "--visits", 2], "Leave one out"),
        (["reach"], "either a CARD"),
        (["reach", "mended", "--when", "gold < 0"], "either a CARD"),
        (["reach", "--when", "gold < 0", "--visits", 2], "Leave one out"),
        (["reach", "--when", "gld < 0"], "Did you mean gold?"),
    ],
)
def test_unusable_input(run, arguments, words):
    status, out, err = run(arguments[0], MILL, *arguments[1:])
    assert (status, out) == (2, "")
    assert words in err


def test_a_playbook_takes_expectations_about_its_own_keys_and_nothing_else(run, check, game):
    gate = MILL.with_name("gate.playbook.json")
    status, report = check(gate, *game({"name": "Hidden", "kind": "never", "cards": ["n1"]}))
    assert (status, report["expectations"][0]["verdict"]) == (1, "broken")
    misspelt = {"name": "Named", "kind": "always", "holds": "Guest.Nam = 'Ann'"}
    assert "holds: There is no key Guest.Nam. Did you mean" in run("check", gate, *game(misspelt)).err
    assert "a playbook has one run" in run("check", gate, *game(game_sets=["Guest.Name"])).err
