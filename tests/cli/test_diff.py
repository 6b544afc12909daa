import json
from xml.etree import ElementTree

import pytest

from tarinoi_debugger.session.playlog import write_log
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Choose, Next, Start
from tests import playbooks
from tests.builders import card, complete, draft, npc, player, start, story, variable, write_feed
from tests.sources.repositories import git, needs_git
from tests.sources.writers import as_folder

FIND = "Fn.tarinoi.SetFlag(Var.v.key)"
CARDS = [
    variable("key", False),
    start("yard", "search", label="The yard"),
    npc("search", "flow:end", do=FIND),
    start("door", "hub", label="The door", board="house"),
    npc("hub", "unlock", "leave", board="house"),
    player("unlock", "inside", when="Var.v.key", board="house"),
    npc("inside", "flow:end", board="house"),
    player("leave", "flow:end", y=100, board="house"),
]
NO_KEY = npc("search", "flow:end", do="Fn.tarinoi.ClearFlag(Var.v.key)")


def edited(*changed, without=()):
    documents = {each["document_id"]: each for each in (*CARDS, *changed)}
    return [each for id, each in documents.items() if id not in without]


@pytest.fixture
def feeds(tmp_path):
    def feeds(*changed, without=()):
        new = edited(*changed, without=without)
        return write_feed(tmp_path / "old.ndjson", *CARDS), write_feed(tmp_path / "new.ndjson", *new)

    return feeds


@pytest.fixture
def diff(run):
    def diff(*arguments):
        finished = run("diff", *arguments, "--json")
        return finished.status, json.loads(finished.out)

    return diff


def changes(report):
    return {each["card"]: each["changes"] for each in report["cards"]}


def test_an_edit_on_one_board_cuts_off_lines_on_another(run, diff, feeds):
    old, new = feeds(NO_KEY)
    status, report = diff(old, new)
    assert (status, changes(report), report["complete"]) == (1, {"search": ["logic"]}, True)
    assert report["lines"] == {"lost": ["inside", "unlock"], "gained": []}
    for way in report["ways"]["lost"]:
        assert (way["behind"], way["changed"]) == ("unlock", ["search"])
        assert f"Line {way['card']}." in run("play", old, "--json", typed="\n".join(way["commands"])).out
    text = run("diff", old, new).out
    assert "“Line unlock.” (unlock), and 1 more line behind it" in text
    assert text.endswith("1 card changed: 2 lines can no longer be shown.\n")

    status, report = diff(new, old)
    assert (status, report["lines"]) == (0, {"lost": [], "gained": ["inside", "unlock"]})


@pytest.mark.parametrize(
    ("changed", "kinds"),
    [
        (npc("search", "flow:end", do=FIND, text="A key!"), ["reworded"]),
        (npc("search", "hub", do=FIND), ["rewired"]),
        (npc("search", "flow:end", do=FIND, when="true"), ["logic"]),
        (npc("search", "flow:end", do=FIND, who="hero"), ["logic", "data"]),
        (npc("search", "flow:end", do=FIND, x=500), None),
    ],
)
def test_what_was_done_to_a_card(diff, feeds, changed, kinds):
    status, report = diff(*feeds(changed))
    assert (status, changes(report)) == (0, {"search": kinds} if kinds else {})


def test_a_new_dead_end_fails_and_an_old_one_does_not(run, diff, feeds, tmp_path):
    old, new = feeds(player("leave", y=100, board="house"))
    status, report = diff(old, new, "--witnesses", tmp_path / "ways", "--junit", tmp_path / "diff.xml")
    (found,) = (each for each in report["findings"]["new"] if each["code"] == "dead_end")
    assert (status, found["card"], found["changed"]) == (1, "leave", ["leave"])
    assert run("replay", new, found["log"]).status == 0
    assert ElementTree.parse(tmp_path / "diff.xml").findall(".//failure")

    status, report = diff(new, old)
    assert (status, report["findings"]["new"]) == (0, [])
    assert "dead_end" in {each["code"] for each in report["findings"]["fixed"]}

    reworded = write_feed(tmp_path / "third.ndjson", *edited(player("leave", y=100, board="house", text="Bye.")))
    status, report = diff(new, reworded)
    assert (status, report["findings"]) == (0, {"new": [], "fixed": []})


def test_a_deleted_line_is_lost_and_does_not_fail(diff, feeds):
    status, report = diff(*feeds(player("unlock", "flow:end", when="Var.v.key", board="house"), without=["inside"]))
    assert (status, report["lines"]["lost"], changes(report)["inside"]) == (0, ["inside"], ["removed"])


def test_a_cut_wire_is_told_once(run, feeds):
    finished = run("diff", *feeds(player("unlock", "flow:end", when="Var.v.key", board="house")))
    assert finished.status == 1 and finished.out.endswith("1 card changed: 1 line can no longer be shown.\n")


def test_a_broken_expectation_is_new(diff, feeds, tmp_path):
    game = tmp_path / "game.json"
    game.write_text(json.dumps({"version": 1, "expect": [{"name": "In", "kind": "reachable", "cards": ["inside"]}]}))
    _, report = diff(*feeds(NO_KEY), "--game", game)
    assert [each["detail"] for each in report["findings"]["new"] if each["code"] == "expectation_broken"] == ["In"]


@pytest.mark.parametrize("how", [(), ("--visits", "2")])
def test_undecided_lines_are_neither_lost_nor_gained(run, diff, feeds, how):
    old, new = feeds(npc("search", "flow:end", do=FIND, text="A key!"))
    status, report = diff(old, new, "--time-limit", "0.000001", *how)
    assert (status, report["lines"], report["complete"]) == (0, {"lost": [], "gained": []}, False)
    finished = run("diff", old, new, "--time-limit", "0.000001", "--fail-on", "unknown", *how)
    assert finished.status == 1 and "proved" not in finished.out


def test_one_board_is_reported_whichever_was_edited(diff, feeds):
    assert diff(*feeds(NO_KEY), "--board", "House")[1]["lines"]["lost"] == ["inside", "unlock"]
    status, report = diff(*feeds(NO_KEY), "--start", "The yard")
    assert (status, report["lines"]["lost"]) == (0, [])


def test_a_renamed_variable_keeps_its_value_in_the_world(diff, feeds, tmp_path):
    renamed = variable("key", False) | {"identifier": "latchkey"}
    users = (json.loads(json.dumps(each).replace("v.key", "v.latchkey")) for each in CARDS[1:])
    (world := tmp_path / "world.json").write_text('{"variables": {"v.key": true}}')
    status, report = diff(*feeds(renamed, *users), "--world", world)
    assert (status, report["variables"]["renamed"]) == (0, {"v.key": "v.latchkey"})
    assert report["lines"] == {"lost": [], "gained": []}


def test_cards_that_only_take_up_a_new_name_are_listed_last(run, feeds):
    renamed = variable("key", False) | {"identifier": "latchkey"}
    users = (json.loads(json.dumps(each).replace("v.key", "v.latchkey")) for each in CARDS[1:])
    out = run("diff", *feeds(renamed, *users, card("zzz", "flow:end"))).out
    assert out.index("(zzz): added") < out.index("logic changed")


def test_drafts_against_the_committed_layer(run, diff, tmp_path):
    feed = write_feed(tmp_path / "story.ndjson", *CARDS, draft(NO_KEY), draft(card("spare", "flow:end")))
    status, report = diff(feed, "--drafts")
    assert (status, changes(report)) == (1, {"search": ["logic"], "spare": ["added"]})
    assert "has no drafts" in run("diff", write_feed(feed, *CARDS), "--drafts").out


@pytest.mark.parametrize("as_feed", [False, True])
def test_a_revision_is_read_without_touching_the_checkout(run, diff, tmp_path, as_feed):
    (repository := tmp_path / "game").mkdir()
    source = repository / ("story.ndjson" if as_feed else "dialogue")

    def write(documents):
        return write_feed(source, *documents) if as_feed else as_folder(source, complete(*documents))

    def files():
        return {path: path.read_bytes() for path in repository.rglob("*") if path.is_file()}

    git(repository, "init")
    write(CARDS)
    git(repository, "add", ".")
    git(repository, "commit", "-m", "First")
    assert run("diff", source, "--since", "HEAD").out == "Nothing has changed.\n"
    write(edited(NO_KEY))
    before = files()
    assert diff(source, "--since", "HEAD")[1]["lines"]["lost"] == ["inside", "unlock"]
    assert files() == before
    finished = run("diff", source, "--since", "HEAD~1")
    assert finished.status == 2 and "knows no revision" in finished.err


def test_the_logs_that_it_breaks_are_grouped(run, diff, feeds, tmp_path):
    opening = [Start("yard"), Next(), Start("door"), Next(), Choose("unlock")]
    (logs := tmp_path / "logs").mkdir()
    for name, commands in (("a", opening), ("b", opening), ("c", [Start("door"), Next()])):
        session = Session(story(*CARDS))
        for command in commands:
            session.do(command)
        write_log(logs / f"{name}.playlog", session)
    old, new = feeds(player("unlock", "tale", when="Var.v.key", board="house"), npc("tale", "inside", board="house"))
    status, report = diff(old, new, "--logs", logs)
    assert (status, len(report["logs"]["broken"]), len(report["logs"]["groups"])) == (0, 2, 1)
    finished = run("diff", old, new, "--logs", logs, "--fail-on", "log")
    assert finished.status == 1 and "It breaks 2 of 3 logs." in finished.out


def test_a_playbook_line_is_followed_though_its_number_changes(diff, tmp_path):
    def write(name, *texts):
        lines = [playbooks.line(text, to=number) for number, text in enumerate(texts, 1)]
        return playbooks.write_playbook(tmp_path, playbooks.playbook(*lines, playbooks.end()), f"{name}.playbook.json")

    status, report = diff(write("old", "One.", "Two.", "Three."), write("new", "One.", "New.", "Two.", "Three."))
    assert (status, report["lines"]) == (0, {"lost": [], "gained": ["n1"]})


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ((), "Say what to compare"),
        (("--drafts", "--since", "HEAD"), "Say what to compare"),
        (("--drafts", "--committed-only"), "Leave one out"),
        (("--drafts", "--fail-on", "log"), "needs --logs"),
        pytest.param(("--since", "HEAD"), "not in a Git checkout", marks=needs_git),
    ],
)
def test_what_cannot_be_compared(run, ferry, more, said):
    finished = run("diff", ferry, *more)
    assert finished.status == 2 and said in finished.err
