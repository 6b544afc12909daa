import pytest

from tarinoi_debugger.analysis.map.game_map import GameMap
from tarinoi_debugger.analysis.map.variables import VariableFacts
from tests.builders import function, npc, options, start, story, variable


def facts_of(effect):
    told = story(
        *(variable("stage", 0), variable("other", 0), function("Roll", effect="mutation", args=["what"])),
        options("stages", done=9),
        start("s", "a"),
        npc("a", "b", do=effect),
        npc("b", "flow:end", when="Fn.tarinoi.NumberAtLeast(Var.v.stage, 1)"),
        npc("cut", do="Fn.tarinoi.SetCounter(Var.v.stage, 7)"),
    )
    return VariableFacts(GameMap(told, lambda *_: None), "v.stage")


@pytest.mark.parametrize(("given", "value"), [("2", "2"), ("Ls.lists.stages.done", "9")])
def test_each_value_has_its_setters(given, value):
    facts = facts_of(f"Fn.tarinoi.SetCounter(Var.v.stage, {given})")
    assert {each: [use.card for use in uses] for each, uses in facts.values.items()} == {"0": [], value: ["a"]}
    assert ([use.card for use in facts.tests], facts.out_of_reach) == (["b"], ["cut"])
    assert "no value but these" in facts.summary(game_sets=False)
    assert "other values" in facts.summary(game_sets=True)


@pytest.mark.parametrize(
    "effect",
    [
        "Fn.tarinoi.IncrementCounter(Var.v.stage, 1)",
        "Fn.tarinoi.SetCounter(Var.v.stage, Var.v.other)",
        "Fn.game.Roll(Var.v.stage)",
    ],
)
def test_a_list_that_may_be_short_says_so(effect):
    assert "may have other values" in facts_of(effect).summary(game_sets=False)
