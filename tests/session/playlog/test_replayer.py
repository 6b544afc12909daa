"""A replay that is given one record at a time, as by a game that is still running."""

import pytest

from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.records import Asked, Called, Choose, Ended, Next, Option, Read, Said, Start
from tarinoi_debugger.session.playlog.replaying import Replayer
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tarinoi_debugger.story import events
from tests.builders import function, npc, player, start, story, variable

CARDS = [
    start("s", "one"),
    npc("one", "two"),
    npc("two", "three"),
    npc("three", "a", "b", when="Fn.game.Has()"),
    player("a", "four"),
    player("b", "other", y=1),
    npc("four", "flow:end"),
    npc("other", "flow:end"),
    function("Has"),
    variable("coins", 0),
]
TO_THE_MENU = [
    *(Start("s"), Said("one"), Next(), Said("two")),
    *(Next(), Called("game.Has", result=True), Said("three")),
    *(Next(), Asked([Option("a"), Option("b")])),
]
LOG = [*TO_THE_MENU, Choose("a"), Said("four"), Next(), Ended()]


def following(log, *edits):
    replayer = Replayer(story(*CARDS, *edits, rules="plugin"), EMPTY_WORLD)
    for line, record in enumerate(log, 2):
        replayer.take(record, line)
    return replayer


def heard(replayer):
    steps = replayer.session.steps[: replayer.session.now.number + 1]
    return " ".join(e.card for step in steps for e in step.events if isinstance(e, events.Said | events.Chosen))


def test_each_line_is_played_as_soon_as_the_log_has_it():
    for length, lines in [(1, ""), (2, "one"), (3, "one"), (4, "one two"), (len(LOG), "one two three a four")]:
        replayer = following(LOG[:length])
        assert (heard(replayer), replayer.differences, replayer.left_out, replayer.notes) == (lines, [], [], {})


def test_the_end_of_the_log_plays_a_command_that_was_left_open():
    replayer = following(LOG[:3])
    replayer.take(None)
    assert heard(replayer) == "one two"


def test_a_first_read_counts_from_its_own_turn_and_leaves_earlier_steps_alone():
    replayer = following(LOG[:2], npc("two", "three", when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"))
    earlier = [(step, step.world) for step in replayer.session.steps]
    for record in (Next(), Read("v.coins", 7), Said("two")):
        replayer.take(record)
    assert (heard(replayer), replayer.differences, replayer.session.value("v.coins")) == ("one two", [], 7)
    assert [(step, step.world) for step in replayer.session.steps[: len(earlier)]] == earlier


def test_a_first_read_does_not_undo_what_the_dialogue_wrote():
    earning = npc("one", "two", do="Fn.tarinoi.IncrementCounter(Var.v.coins, 2)")
    assert following([*LOG[:3], Read("v.coins", 7), Said("two")], earning).session.value("v.coins") == 2


@pytest.mark.parametrize(
    ("edits", "lines"),
    [
        ([npc("one", "new"), npc("new", "two")], "one new two three a four"),
        ([npc("one", "x"), npc("x", "y"), npc("y", "two")], "one x y two three a four"),
        ([npc("one", "three")], "one three a four"),
        ([npc("one", "new"), npc("new", "three")], "one new three a four"),
        ([npc("three", "a", "b", "c", when="Fn.game.Has()"), player("c", y=2)], "one two three a four"),
    ],
    ids=["a line added", "two lines added", "a line removed", "a line replaced", "an option added"],
)
def test_play_goes_on_past_a_change_which_is_listed_once(edits, lines):
    replayer = following(LOG, *edits)
    assert (heard(replayer), len(replayer.differences)) == (lines, 1)
    assert isinstance(replayer.session.now.state.prompt, events.Ended)
    assert not any(turn.decides for turn, _ in replayer.left_out)


def test_each_change_is_listed_once_play_is_back_in_step():
    edits = start("s", "new"), npc("new", "two"), npc("three", "a", "b", "c"), player("c", y=2), player("a", "other")
    found = following(LOG, *edits).differences
    assert [(each.line, each.card) for each in found] == [(3, "s"), (10, "three"), (12, "a")]


def test_a_choice_that_is_gone_is_left_out_and_the_next_visit_is_followed():
    edits = npc("three", "b", "c"), player("c", y=2)
    replayer = following([*LOG, Start("s"), Said("two")], *edits)
    assert [turn.line for turn, _ in replayer.left_out if turn.decides] == [11]
    assert ([each.line for each in replayer.differences], heard(replayer)) == ([10, 16], "one two three one")


def test_going_back_to_before_a_difference_is_in_step_again():
    log = [*TO_THE_MENU, Choose("a"), Said("other"), records.GoTo(1), Next(), Said("other")]
    assert [each.card for each in following(log).differences] == ["a", "one"]
