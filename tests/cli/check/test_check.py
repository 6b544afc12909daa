import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tarinoi_debugger.analysis.search import all_starts
from tarinoi_debugger.analysis.search.tarinoi.one_start import StartResult
from tests.builders import card, function, jump, npc, player, start, variable, write_feed

VERSION_1 = Path(__file__).parent / "fixtures" / "baseline-v1.json"
CARDS = (
    start("s", "hub", label="Café"),
    npc("hub", "ask", "bye"),
    player("ask", "hub", once=True),
    player("bye", "flow:end", once=True, y=1),
    start("t", "fine", board="yard"),
    npc("fine", "flow:end", board="yard"),
)
HIDDEN_LINE = (
    variable("met", False),
    start("s", "hello", do="Fn.tarinoi.SetFlag(Var.v.met)"),
    npc("hello", "stranger", "friend"),
    npc("stranger", "flow:end", when="!Fn.tarinoi.FlagIsSet(Var.v.met)"),
    npc("friend", "flow:end", y=1),
)


@pytest.fixture
def feed(tmp_path):
    return lambda *cards: write_feed(tmp_path / "story.ndjson", *{each["document_id"]: each for each in cards}.values())


@pytest.fixture
def check(run):
    def check(*arguments):
        status, out, _ = run("check", *arguments, "--json")
        return status, json.loads(out)

    return check


def out_of_time(_story, _world, start, *_):
    return StartResult(start, (), frozenset(), frozenset(), "the time budget ran out")


def found(report):
    return [(each["code"], each["card"]) for each in report["findings"]]


def test_a_dead_end_is_told_with_the_way_there(run, feed):
    status, out, _ = run("check", feed(*CARDS))
    assert status == 1
    assert "error: dead_end, card hub" in out
    assert "Way there: start “Café” → " in out
    assert "Proved for 2 of 2 starts: no other dead end" in out


def test_a_dead_end_that_two_starts_lead_to_is_told_once_but_listed_for_each(run, check, feed):
    source = feed(*CARDS, start("u", "hub", label="Back door"))
    _, out, _ = run("check", source, "--no-lint")
    assert out.count("dead_end, card hub") == 1
    assert "    Also from “Back door”:\n      Way there: start “Back door” → " in out
    assert "\n1 error.\n" in out
    assert [each["start"] for each in check(source, "--no-lint")[1]["findings"]] == ["s", "u"]


def test_json_names_findings_starts_and_lines(check, feed):
    _, report = check(feed(*CARDS), "--no-lint")
    assert [(f["severity"], f["card"], f["cause"], f["start"]) for f in report["findings"]] == [
        ("error", "hub", "spent", "s")
    ]
    assert [(each["card"], each["complete"]) for each in report["starts"]] == [("s", True), ("t", True)]
    assert report["shown"] == ["ask", "bye", "fine", "hub"]
    assert check(feed(*CARDS), "--visits", 1)[0] == 0


def test_step_is_used_only_where_a_set_falls_between_silent_cards(run, check, feed):
    path = feed(
        variable("paid", False),
        function("Pay", "void", "mutation", ["purse"]),
        start("s", "hello"),
        npc("hello", "till"),
        card("till", "gate", do="Fn.game.Pay(Var.v.paid)"),
        card("gate", "bye"),
        npc("bye", "flow:end", when="!Fn.tarinoi.FlagIsSet(Var.v.paid)"),
    )
    [finding] = check(path, "--no-lint")[1]["findings"]
    assert finding["commands"] == ["start s", "step", "set v.paid true", "next"]
    assert "assumes that v.paid is true after Pay has run" in finding["message"]
    last = run("play", path, "--json", typed="\n".join(finding["commands"])).out.splitlines()[-1]
    assert json.loads(last)["events"][-1]["cause"] == "conditions_false"


def test_a_line_is_never_shown_only_if_every_start_that_reaches_it_says_so(check, feed):
    status, report = check(feed(*HIDDEN_LINE, npc("loose", "flow:end")), "--no-lint")
    assert (status, found(report)) == (0, [("never_shown", "stranger")])
    assert "within 2 visits" in check(feed(*HIDDEN_LINE), "--no-lint", "--visits", 2)[1]["findings"][0]["message"]
    assert check(feed(*HIDDEN_LINE), "--no-lint", "--fail-on", "warning")[0] == 1
    path = feed(*HIDDEN_LINE, start("t", "j", board="yard"), jump("j", "hello", board="yard"))
    assert found(check(path, "--no-lint")[1]) == found(check(path, "--no-lint", "--start", "s")[1]) == []


def test_an_incomplete_search_claims_nothing_and_fails_only_on_request(run, check, feed, monkeypatch):
    monkeypatch.setattr(all_starts, "search", out_of_time)
    arguments = feed(*HIDDEN_LINE), "--no-lint", "--visits", 2, "--baseline", VERSION_1
    status, report = check(*arguments)
    assert (status, found(report), report["stale"]) == (0, [], [])
    assert report["starts"] == [
        {"card": "s", "complete": False, "dead_ends_complete": False, "reason": "the time budget ran out"}
    ]
    status, out, _ = run("check", *arguments, "--fail-on", "unknown")
    assert status == 1
    assert "Proved" not in out


@pytest.mark.parametrize(
    ("flags", "status", "starts"),
    [(["--board", "YARD"], 0, ["t"]), (["--start", "café"], 1, ["s"]), (["--start=s", "--board=yard"], 1, ["s", "t"])],
)
def test_the_work_can_be_split(check, feed, flags, status, starts):
    result, report = check(feed(*CARDS, npc("ask", "hub", "gone")), *flags)
    assert (result, [each["card"] for each in report["starts"]]) == (status, starts)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--board", "yards"], "Did you mean"),
        (["--start", "nobody"], "no card nobody"),
        (["--visits", "0"], "--visits"),
        (["--budget", "nan"], "--budget"),
        (["--update-baseline"], "needs --baseline"),
        (["--baseline", "absent.json"], "no such baseline"),
    ],
)
def test_unusable_flags(run, feed, flags, words):
    status, out, err = run("check", feed(*CARDS), *flags)
    assert (status, out) == (2, "")
    assert words in err


def test_a_broken_document_is_a_finding(check, feed):
    path = feed(*CARDS[4:])
    path.write_text(path.read_text("utf-8") + "{oops\n", "utf-8")
    status, report = check(path)
    assert (status, found(report)) == (1, [("load_problem", None)])
    assert "line" in report["findings"][0]["place"]


def test_witnesses_replay_and_junit_lists_findings_and_starts(run, feed, tmp_path):
    path, logs, junit = feed(*CARDS), tmp_path / "logs", tmp_path / "out" / "junit.xml"
    run("check", path, "--no-lint", "--witnesses", logs, "--junit", junit)
    assert [[child.tag for child in case] for case in ElementTree.parse(junit).iter("testcase")] == [
        ["failure"],
        [],
        [],
    ]
    assert run("replay", path, logs).status == 0
    assert run("replay", feed(*CARDS, player("bye", "flow:end", y=1)), logs).status == 1


def test_ctrl_c_keeps_what_was_found_and_leaves_the_baseline(check, feed, monkeypatch, tmp_path):
    search = all_starts.search

    def interrupted(story, world, start, *rest):
        if start == "t":
            raise KeyboardInterrupt
        return search(story, world, start, *rest)

    monkeypatch.setattr(all_starts, "search", interrupted)
    update = "--baseline", tmp_path / "b.json", "--update-baseline"
    status, report = check(feed(*CARDS), "--no-lint", "--visits", 2, *update)
    assert (status, found(report)) == (130, [("dead_end", "hub")])
    assert [each["complete"] for each in report["starts"]] == [True, False]
    assert not (tmp_path / "b.json").exists()


def test_a_baseline_outlasts_rewording_and_lets_only_new_findings_fail(check, feed):
    status, report = check(feed(*CARDS, npc("hub", "ask", "bye", text="Reworded.")), "--baseline", VERSION_1)
    assert (status, report["stale"]) == (0, [])
    assert check(feed(*CARDS, npc("fine", board="yard")), "--baseline", VERSION_1)[0] == 1


def test_updating_needs_a_reason_keeps_old_ones_and_drops_only_what_was_looked_for(run, check, feed, tmp_path):
    baseline = tmp_path / "baseline.json"
    update = "--no-lint", "--baseline", baseline, "--update-baseline"
    status, _, err = run("check", feed(*CARDS), *update)
    assert status == 1
    assert "until it has a reason" in err
    assert check(feed(*CARDS), *update, "--reason", "The game closes this café after one visit.")[0] == 0
    check(feed(*CARDS), *update, "--reason", "Another.")
    check(feed(*CARDS), *update, "--board", "yard")
    assert baseline.read_bytes() == VERSION_1.read_bytes()
    mended = feed(*CARDS, player("bye", "flow:end", y=1))
    assert "Stale: the baseline lists dead_end hub spent" in run("check", mended, "--baseline", baseline).out
    check(mended, *update)
    assert json.loads(baseline.read_bytes())["accepted"] == []


def test_a_baseline_as_people_save_it(check, feed, tmp_path):
    text = VERSION_1.read_text(encoding="utf-8").replace('"reason"', '"detail": null, "Reason"').replace("\n", "\r\n")
    (tmp_path / "b.json").write_bytes(text.encode("utf-8-sig"))
    assert check(feed(*CARDS), "--baseline", tmp_path / "b.json")[0] == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"version": 2, "other": 1}', "version 2"),
        ('{"version": 1,\n,}', "line 2"),
        ('{"variables": {}}', "not a baseline"),
        ('{"version": 1, "accepted": [{"code": "a", "raeson": "b"}]}', "raeson"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_an_unusable_baseline_is_refused_and_kept(run, feed, tmp_path, text, words):
    path = tmp_path / "b.json"
    path.write_text(text)
    status, _, err = run("check", feed(*CARDS), "--baseline", path, "--update-baseline")
    assert (status, path.read_text("utf-8")) == (2, text)
    assert words in err


def test_an_authors_text_cannot_drive_the_terminal(run, feed):
    out = run("check", feed(start("s", "a"), npc("a", text="\x1b[2J\n::error::"))).out
    assert "\x1b" not in out
    assert "\n::error" not in out
