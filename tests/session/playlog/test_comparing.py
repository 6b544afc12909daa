"""Each thing that a log holds is compared, and nothing that it leaves out."""

import pytest

from tarinoi_debugger.session.playlog.records import (
    AnswerNeeded,
    Asked,
    Called,
    Ended,
    Error,
    Halted,
    Option,
    Paused,
    PinNeeded,
    Said,
    Start,
    Unbound,
)
from tarinoi_debugger.session.playlog.replaying import Replayer
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tests import playbooks
from tests.builders import card, function, npc, player, start, story

PROJECT = story(
    *(start("line", "hello"), npc("hello")),
    *(start("menu", "a", "b", "c"), player("a"), player("b", y=1), player("c", y=2, when="false")),
    *(start("pins", "roll"), card("roll", "win>>hello", "lose>>hello", output_selector="Fn.game.Roll()")),
    *(start("end", "last"), card("last", "flow:end")),
    *(start("dead", "loose"), card("loose")),
    start("stall", "gone"),
    *(start("door", "inside"), npc("inside", when='Fn.game.Has("key")')),
    function("Has", args=["item"]),
    rules="plugin",
)
PLAYBOOK = playbooks.project_of(
    playbooks.playbook(
        playbooks.choice(playbooks.option(1, "Wait"), playbooks.option(2, "Leave")),
        playbooks.control(playbooks.command("Ring"), to=2),
        playbooks.end(),
    )
).story()
WAIT, LEAVE = Option("n1", "Wait", pin="1"), Option("n2", "Leave", pin="2")
A, B, C = Option("a"), Option("b"), Option("c")
JAMMED = Called("Ring", failure="jammed")


def replayed(begin, *lines):
    replayer = Replayer(PROJECT if PROJECT.card(begin) else PLAYBOOK, EMPTY_WORLD)
    for record in (Unbound("game.Roll"), Start(begin), *lines, None):
        replayer.take(record)
    return replayer


@pytest.mark.parametrize(
    ("begin", "alike", "unlike"),
    [
        ("line", [Said("hello"), Said("hello", "Line hello.", "Keeper")], [Said("a"), Halted("hello"), Error()]),
        (
            "menu",
            [Asked([A, B]), Asked([A, B, Option("c", available=False)])],
            [Asked([A]), Asked([A, C]), Asked([A, B, C]), Asked([A, Option("b", available=False)]), Ended()],
        ),
        (
            "n0",
            [Asked([WAIT, LEAVE]), Asked([WAIT, LEAVE, Option("n9", "Run", False, "3")])],
            [Asked([WAIT]), Asked([WAIT, Option("n9", "Run", pin="2")]), Asked([WAIT, LEAVE, Option("n2", pin="3")])],
        ),
        (
            "pins",
            [PinNeeded(), PinNeeded(["lose", "win"], "roll")],
            [PinNeeded(card="a"), PinNeeded(["win"]), PinNeeded(["win", "lose", "draw"]), PinNeeded(["win", "draw"])],
        ),
        (
            "end",
            [Ended(), Ended("last", "flow_end", False)],
            [Ended(cause="no_connections"), Ended(stalled=True), Error(), Said("last")],
        ),
        (
            "dead",
            [Ended(), Ended("loose", "no_connections", False), Error()],
            [Ended("a"), Ended(cause="flow_end"), Ended(cause="spent"), Ended("loose", "no_connections", True)],
        ),
        ("stall", [Ended(), Ended(stalled=True), Error()], [Ended(stalled=False)]),
    ],
)
def test_what_counts_as_a_difference(begin, alike, unlike):
    for stop in alike:
        replayer = replayed(begin, stop)
        assert (replayer.differences, replayer.notes) == ([], {}), stop
    for stop in unlike:
        assert len(replayed(begin, stop).differences) == 1, stop


def test_a_failed_effect_is_compared_by_its_card():
    assert not replayed("n1", JAMMED, Halted("n1")).differences
    assert replayed("n1", JAMMED, Halted("n0")).differences
    assert replayed("n1", Called("Ring"), Halted("n1")).differences


@pytest.mark.parametrize(
    ("call", "fits"),
    [
        (Called("game.Has", ["key"], True), True),
        (Called("game.Has", None, True), True),
        (Called("game.Has", [{}], True), True),
        (Called("game.Has", ["key"], False), False),
        (Called("game.Has", ["map"], True), False),
        (Called("game.Has", ["key", "map"], True), False),
        (Called("game.Has", [{"card": "key"}], True), False),
        (Called("game.Had", ["key"], True), False),
    ],
)
def test_an_answer_is_only_for_the_same_function_and_arguments(call, fits):
    assert bool(replayed("door", call, Said("inside")).differences) is not fits


@pytest.mark.parametrize(
    ("begin", "stop", "note"),
    [
        ("line", Said("hello", "Hi."), "Card hello was reworded: “Hi.” is now “Line hello.”"),
        ("line", Said("hello", speaker="Cook"), "Card hello was said by Cook, and is now by Keeper."),
        ("menu", Asked([A, Option("b", "Hi.")]), "Card b was reworded: “Hi.” is now “Line b.”"),
        ("menu", Asked([B, A]), "The options b, a now come in the order a, b."),
        ("n0", Asked([WAIT, Option("n2", "Go", pin="2")]), "An option was reworded: “Go” is now “Leave”."),
        ("n0", Asked([LEAVE, WAIT]), "The options now come in the order “Wait”, “Leave”."),
        ("end", Ended("a"), "The dialogue ended at card a, and now ends at card last."),
        ("line", Paused("gone"), "Play no longer comes to a pause at card gone, and went on to what is shown next."),
        ("line", AnswerNeeded("game.Has"), "Play no longer comes to a call of Has that waits for its answer"),
    ],
)
def test_what_is_only_noted(begin, stop, note):
    replayer = replayed(begin, stop)
    assert not replayer.differences
    assert [each[: len(note)] for each in replayer.notes] == [note]


def test_an_open_question_is_compared_by_its_function():
    assert not replayed("door", AnswerNeeded("game.Has")).differences
    assert replayed("door", AnswerNeeded("game.Had")).differences
