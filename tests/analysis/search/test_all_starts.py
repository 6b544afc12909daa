import multiprocessing

import pytest
from msgspec.structs import replace

from tarinoi_debugger.analysis.search import all_starts as checking
from tarinoi_debugger.analysis.search.all_starts import Checker
from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.analysis.search.tarinoi.one_start import search
from tarinoi_debugger.session.run.script import format_command, parse_command, script_for
from tarinoi_debugger.session.run.script_player import Player
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tarinoi_debugger.session.world.world_file import world_from_json
from tests.builders import function, npc, start, story, variable
from tests.generated import generate

CARDS = (
    variable("met", False),
    function("Has"),
    start("s", "a"),
    npc("a", "flow:end", when="Fn.tarinoi.FlagIsSet(Var.v.met) && Fn.game.Has()"),
    start("t", "b", y=1),
    npc("b", "flow:end"),
)


def edited(*documents):
    return story(*{each["document_id"]: each for each in (*CARDS, *documents)}.values())


@pytest.mark.parametrize("rules", ["guide", "plugin"])
@pytest.mark.parametrize("seed", [*range(12), 1118])  # In 1118, shortening changes what a stub answers at the ending.
def test_an_excerpt_gives_what_the_whole_story_gives_and_its_witnesses_play(seed, rules):
    session, settings = generate(seed, cards=10).session(rules), Settings(budget=2, variables="any")
    whole, world = session.story, session.now.world
    [searched] = Checker().check(whole, world, settings, ["c0"])
    direct = search(whole, world, "c0", settings)
    assert "failed" not in searched.outcome.reason
    if direct.complete and searched.outcome.complete:
        assert searched.outcome == direct
    for dead_end in searched.outcome.dead_ends:
        player = Player(Session(whole, world))
        for command in script_for(whole, world, dead_end.witness.commands):
            events = player.do(parse_command(format_command(command)))
        assert events[-1] == dead_end.ending


def test_workers_find_the_same_and_are_gone_afterwards():
    world = world_from_json({"stubs": {"game.Has": {"sequence": [True, False]}}, "seen": {"s": ["a"]}}, "test")
    here, there = ({r.outcome.start: r for r in Checker(n).check(edited(), world, Settings())} for n in (0, 2))
    assert here == there
    assert here["s"].findings
    assert not multiprocessing.active_children()


def test_cancelling_ends_the_workers():
    def interrupt():
        if multiprocessing.active_children():
            raise InterruptedError

    with pytest.raises(InterruptedError):
        list(Checker(2).check(edited(), EMPTY_WORLD, Settings(), progress=interrupt))
    assert not multiprocessing.active_children()


@pytest.mark.parametrize(
    ("documents", "world", "settings", "again"),
    [
        ([variable("other", 1)], {"variables": {"v.other": 2}, "stubs": {"game.Other": {"returns": 1}}}, {}, ""),
        ([npc("b")], {}, {}, "t"),
        ([variable("met", True)], {}, {}, "s"),
        ([function("Has", effect="mutation")], {}, {}, "s"),
        ([], {"variables": {"v.met": True}}, {}, "s"),
        ([], {"stubs": {"game.Has": {"returns": True}}}, {}, "s"),
        ([], {"seen": {"t": ["b"]}}, {}, "t"),
        ([], {}, {"visits": 3}, "st"),
    ],
)
def test_a_result_is_kept_until_something_it_depends_on_changes(documents, world, settings, again):
    checker = Checker()
    before = list(checker.check(edited(), EMPTY_WORLD, Settings()))
    after = checker.check(edited(*documents), world_from_json(world, "test"), replace(Settings(), **settings))
    assert "".join(new.outcome.start for old, new in zip(before, after, strict=True) if new is not old) == again


def test_a_fault_makes_a_start_unknown_until_the_next_check(monkeypatch):
    checker = Checker()
    with monkeypatch.context() as patch:
        patch.setattr(checking, "search", lambda *_: 1 / 0)
        [searched] = checker.check(edited(), EMPTY_WORLD, Settings(), ["t"])
    assert "ZeroDivisionError" in searched.outcome.reason
    assert all(each.outcome.complete for each in checker.check(edited(), EMPTY_WORLD, Settings()))
