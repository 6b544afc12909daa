import json

import pytest

from tarinoi_debugger.session.playlog import write_log
from tarinoi_debugger.sources import open_project
from tests import awkward_projects, playbooks
from tests.builders import npc, start, write_feed
from tests.playing import outline, send, session_of


@pytest.mark.parametrize("shape", awkward_projects.SHAPES)
def test_every_command_copes(run, tmp_path, shape):
    feed, log = (
        write_feed(tmp_path / "odd.ndjson", *shape(110 if shape is awkward_projects.wrong_types else 20)),
        tmp_path / "log",
    )
    empty = shape is awkward_projects.no_cards
    played = run("play", feed, "--json", "--record", log, typed="start s\ndescribe\nnext\nchoose 1\nback\n")
    assert (json.loads(played.out.split("\n")[0])["events"][-1]["kind"] == "refused") == empty
    assert run("replay", feed, log).status == 2 * empty
    assert run("play", feed, "--start", "s", typed="why\n\n1\n").status == 2 * empty
    checked = run("check", feed)
    assert checked.status in (0, 1)
    assert "the search failed" not in checked.out
    assert run("reach", feed, "z", "--start", "s").status == 2 * empty
    for suffix in ("dot", "mmd", "yarn"):
        assert run("export", feed, "--board", "board", "--out", tmp_path / f"board.{suffix}").status == 2 * empty


def test_a_chain_far_deeper_than_the_stack_is_played_logged_and_replayed(run, tmp_path):
    chain = awkward_projects.silent_chain(3000)
    session = session_of(*chain)
    assert outline(send(session, "start s")) == "z"
    write_log(tmp_path / "log", session)
    assert run("replay", write_feed(tmp_path / "chain.ndjson", *chain), tmp_path / "log").status == 0


def test_half_a_character_costs_no_card(tmp_path):
    feed = write_feed(tmp_path / "cut.ndjson", npc("a", text="🙂 \\ud83d \ud83d \ude42"))
    story = open_project(feed).story()
    assert story["a"].text == "🙂 \\ud83d � �"
    assert [(each.severity, "half of a character" in each.message) for each in story.problems] == [("warning", True)]


def test_the_terminal_shows_the_front_of_a_huge_line(run, tmp_path):
    feed = write_feed(tmp_path / "long.ndjson", start("s", "a"), npc("a", text="w" * 1_020_000))
    assert "(1,000,000 more characters)" in " ".join(run("play", feed).out.split())


def test_a_value_that_is_not_text_is_refused(run, ferry):
    assert "not UTF-8" in run("play", ferry, "--start", "s", typed=b'set name "\xff"\n').out


def test_lone_carriage_returns_are_named(run, ferry, tmp_path):
    log = tmp_path / "run.playlog"
    run("play", ferry, "--json", "--record", log, typed="start s\nnext\n")
    whole = log.read_bytes()
    for kept in (0, 1):
        log.write_bytes(whole.replace(b"\n", b"\r").replace(b"\r", b"\n", kept))
        status, out, err = run("replay", ferry, log)
        assert (status, "carriage return" in out + err) == (2, True)
    ferry.write_bytes(b"\r".join(ferry.read_bytes().splitlines()))
    assert "carriage return" in run("play", ferry).err


@pytest.mark.parametrize(("typed", "status", "said"), [("1", 0, ""), (" 1.0", 0, ""), ("b", 2, "number of an arm")])
def test_a_draw_written_as_text(run, tmp_path, typed, status, said):
    arms = playbooks.random_choice(playbooks.chance(1), playbooks.chance(2))
    nodes = arms, playbooks.line("One", to=3), playbooks.line("Two", to=3), playbooks.end()
    book, log = playbooks.write_playbook(tmp_path, playbooks.playbook(*nodes)), tmp_path / "run.playlog"
    run("play", book, "--json", "--record", log, typed="start n0\nanswer 1\nnext\n")
    assert '"result":1' in log.read_text("utf-8")
    log.write_text(log.read_text("utf-8").replace('"result":1', f'"result":"{typed}"'), "utf-8")
    replayed = run("replay", book, log)
    assert (replayed.status, said in replayed.out + replayed.err) == (status, True)
