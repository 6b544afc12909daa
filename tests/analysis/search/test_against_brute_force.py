"""No false alarm and no false proof, by any method, on projects that use every construct."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tarinoi_debugger.analysis.search.goals import VARIABLE_MODES, Goal, Settings
from tarinoi_debugger.analysis.search.tarinoi import slices
from tarinoi_debugger.analysis.search.tarinoi.one_start import search
from tarinoi_debugger.session.run.session import Session
from tests.analysis.search.brute_force import brute_force, found_by
from tests.builders import npc, start, variable
from tests.generated import generate
from tests.playing import session_of


def compare(seed, rules, variables, most_states=600):
    """Returns whether brute force finished, and so held the search to exactly its answer."""
    session = generate(seed, cards=6 + seed % 9).session(rules)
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


@pytest.mark.parametrize("comparison", ["NumberEquals", "NumberAtLeast", "NumberGreaterThan"])
def test_a_variable_is_tried_around_the_stubbed_result_that_it_is_compared_with(comparison):
    rich = npc("rich", "flow:end", when=f"Fn.tarinoi.{comparison}(Var.v.coins, Fn.game.Count())")
    cards = variable("coins", 0), start("s", "rich", "poor"), rich, npc("poor", "flow:end", y=10)
    session = session_of(*cards, stubs={"game.Count": {"returns": 70}})
    asked = session.story, session.now.world, "s", Settings()
    assert found_by(search(*asked), session.story) == brute_force(*asked, 100)[0] == {Goal("rich"), Goal("poor")}
