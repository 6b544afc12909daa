"""No false alarm and no false proof, by any method, on projects that use every construct."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tarinoi_debugger.analysis.search.goals import VARIABLE_MODES, Goal, Settings
from tarinoi_debugger.analysis.search.tarinoi import slices
from tarinoi_debugger.analysis.search.tarinoi.one_start import search
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.events import Cause
from tests.analysis.search.brute_force import brute_force, found_by
from tests.builders import npc, start, variable
from tests.generated import generate
from tests.playing import session_of

ENGINES = ("godot", "unity", "unreal")


def compare(seed, rules, variables, most_states=600, *, history_store=True):
    """Returns whether brute force finished, and so held the search to exactly its answer."""
    made = generate(seed, cards=6 + seed % 9)
    session = (made.for_engines(seed) if rules in ENGINES else made).session(rules, history_store=history_store)
    story, world = session.story, session.now.world
    asked = Settings(variables=variables, visits=1 + seed % 3)
    truth, whole_truth = brute_force(story, world, "c0", asked, most_states)
    if not whole_truth:
        asked = replace(asked, budget=0.3)
    for method in (None, "enumeration", "bdd"):
        outcome = search(story, world, "c0", asked, method=method)
        found = found_by(outcome, story)
        assert truth <= found | outcome.undecided, method
        if whole_truth and "game.Count has no stub" not in outcome.reason:
            assert (found, outcome.reason) == (truth, ""), method
        for dead_end in outcome.dead_ends:
            replayed = Session(story, world)
            for command in dead_end.witness.commands:
                replayed.step(command)
            assert replayed.now.state.prompt == dead_end.ending
            assert replayed.now.visit <= asked.visits
    return whole_truth


@pytest.mark.parametrize("variables", VARIABLE_MODES)
@pytest.mark.parametrize("rules", ["guide", "plugin"])
@settings(max_examples=25)
@given(seed=st.integers(0, 10**6))
def test_every_method_agrees_with_brute_force(seed, rules, variables):
    compare(seed, rules, variables)


@pytest.mark.parametrize("rules", ["guide", "plugin"])
@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), variables=st.sampled_from(VARIABLE_MODES))
def test_slices_agree_with_brute_force(seed, rules, variables):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(slices, "LARGEST_SHARE", 1)
        compare(seed, rules, variables)


@pytest.mark.parametrize("rules", [*ENGINES, "guide"])
@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), variables=st.sampled_from(VARIABLE_MODES), history_store=st.booleans())
def test_every_engine_agrees_with_brute_force_with_a_history_store_or_none(seed, rules, variables, history_store):
    compare(seed, rules, variables, history_store=history_store)


def test_the_generated_projects_tell_the_engines_apart():
    def truth(seed, rules, history_store=True):
        session = generate(seed, 6 + seed % 9).for_engines(seed).session(rules, history_store=history_store)
        return brute_force(session.story, session.now.world, "c0", Settings(variables="fixed", visits=2), 100)[0]

    for one, other in combinations([*ENGINES, "plugin"], 2):
        assert any(truth(seed, one) != truth(seed, other) for seed in range(100)), (one, other)
    assert any(truth(seed, "godot") != truth(seed, "godot", history_store=False) for seed in range(100))
    assert any(goal.cause is Cause.HANG for seed in range(100) for goal in truth(seed, "godot"))


@pytest.mark.parametrize("comparison", ["NumberEquals", "NumberAtLeast", "NumberGreaterThan"])
def test_a_variable_is_tried_around_the_stubbed_result_that_it_is_compared_with(comparison):
    rich = npc("rich", "flow:end", when=f"Fn.tarinoi.{comparison}(Var.v.coins, Fn.game.Count())")
    cards = variable("coins", 0), start("s", "rich", "poor"), rich, npc("poor", "flow:end", y=10)
    session = session_of(*cards, stubs={"game.Count": {"returns": 70}})
    asked = session.story, session.now.world, "s", Settings()
    assert found_by(search(*asked), session.story) == brute_force(*asked, 100)[0] == {Goal("rich"), Goal("poor")}
