"""Counters that go one way are decided, however far off their thresholds are."""

import pytest

from tarinoi_debugger.analysis.search.goals import Goal, Settings
from tarinoi_debugger.analysis.search.tarinoi.one_start import search
from tarinoi_debugger.session.run.script import format_command, parse_command, script_for
from tarinoi_debugger.session.run.script_player import Player
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tests.analysis.search.test_one_start import END, add, at_least, dead_ends, hub
from tests.builders import player, story, variable

FAR = 10**9
SECRET = {("secret", "no_connections")}


def equals(number, name="n"):
    return f"Fn.tarinoi.NumberEquals(Var.v.{name}, {number})"


def looping(condition, *laps, topics=0, rules="guide"):
    """A hub with a repeatable option for each lap's effects, and a dead end behind the condition."""
    options = [player(f"lap{index}", "hub", do=effects) for index, effects in enumerate(laps)]
    options += [player("secret", when=condition), player("bye", END)]
    documents = *hub(topics, *(each["document_id"] for each in options)), variable("m", 0), variable("odd", False)
    return story(*documents, *options, rules=rules)


def searched(playable, method=None, **settings):
    """Each dead end's commands are played as `play` would."""
    outcome = search(playable, EMPTY_WORLD, "s", Settings(**settings), method=method)
    for each in outcome.dead_ends:
        replaying = Player(Session(playable))
        for action in script_for(playable, EMPTY_WORLD, each.witness.commands):
            replaying.do(parse_command(format_command(action)))
        assert replaying.session.now.state.prompt == each.ending
    return outcome


@pytest.mark.parametrize("method", [None, "bdd"])
@pytest.mark.parametrize("rules", ["guide", "plugin"])
@pytest.mark.parametrize(
    ("condition", "laps", "expected"),
    [
        (equals(FAR), [add(1)], SECRET),
        (equals(FAR + 1), [add(2)], set()),
        (equals(-FAR), [add(-5)], SECRET),
        (equals(FAR + 0.5), [add(0.5)], SECRET),
        (equals(FAR + 1), [add(3), add(5)], SECRET),
        (equals(FAR + 1), [add(6), add(10)], set()),
        (equals(FAR), [[add(1)] * 3], set()),
        (equals(FAR + 2), [[add(1)] * 3], SECRET),
        (f"{equals(FAR)} && Var.v.odd", [[add(1), "Fn.tarinoi.ToggleFlag(Var.v.odd)"]], set()),
        (f"{equals(FAR)} && {equals(FAR // 7, 'm')}", [add(1), add(1, "m")], SECRET),
        (f"{at_least(FAR)} && {equals(50, 'm')}", [[add(1), add(1, "m")]], set()),
        (at_least(FAR), [["Fn.tarinoi.SetCounter(Var.v.n, 5)", add(1)]], set()),
        (equals(FAR), [[add(1), "Fn.tarinoi.SetCounter(Var.v.m, Var.v.n)"]], SECRET),
    ],
)
def test_a_far_threshold(condition, laps, expected, rules, method):
    assert dead_ends(searched(looping(condition, *laps, rules=rules), method)) == expected


@pytest.mark.parametrize(("extra", "expected"), [(12, SECRET), (13, set())])
def test_topics_make_up_what_the_laps_cannot(extra, expected):
    assert dead_ends(searched(looping(equals(FAR + extra), add(100), topics=12))) == expected


def test_a_way_is_written_out_unless_it_is_too_long_and_then_says_so():
    (near,) = searched(looping(equals(400), add(1))).dead_ends
    assert near.witness.assumptions == ()
    (far,) = searched(looping(equals(FAR), add(1))).dead_ends
    assert len(far.witness.commands) < 100
    assert far.witness.assumptions == (
        "v.n is 999999997 after 999,999,994 more laps through “Line lap0.” "
        "(too many to write out, so the replay sets it)",
    )


def test_counters_that_keep_step_give_no_false_alarm():
    outcome = searched(looping(f"{equals(FAR)} && {equals(FAR // 2, 'm')}", [add(1), add(1, "m")]), budget=1)
    assert not outcome.dead_ends
    assert Goal("secret") in outcome.undecided
