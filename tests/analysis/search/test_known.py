"""A core function, a rule set or a format that the search has not been taught plays, and gives no proof."""

import pytest
from msgspec.structs import replace

from tarinoi_debugger.analysis.lint import lint
from tarinoi_debugger.analysis.search.all_starts import Checker, never_shown
from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.analysis.search.route import find_way
from tarinoi_debugger.export.yarn.script import yarn
from tarinoi_debugger.formats.tarinoi.core_functions import CORE_FUNCTIONS, declare
from tarinoi_debugger.formats.tarinoi.project import TarinoiStory
from tarinoi_debugger.formats.tarinoi.rules.plugin import PLUGIN, PluginWalk
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tarinoi_debugger.story.format import TARINOI
from tarinoi_debugger.story.operations import ADD, Operation
from tests.builders import npc, player, project, start, story, variable
from tests.playing import outline, send, session_of

END = "flow:end"
SETTINGS = Settings(variables="fixed")


def check(tale):
    (searched,) = Checker(0).check(tale, EMPTY_WORLD, SETTINGS)
    return searched


def shop(effect, broke):
    """Each lap of the hub has the effect, until the hub has no way on."""
    return (
        variable("coins", 0),
        start("s", "hub"),
        npc("hub", "buy"),
        player("buy", "hub", when=f"!Fn.tarinoi.{broke}", do=f"Fn.tarinoi.{effect}"),
        npc("lost", END, when="false"),
    )


@pytest.fixture
def decrement(monkeypatch):
    subtract = Operation(ADD.types, lambda counter, amount: counter - amount, writes=True, sign="-=")
    monkeypatch.setitem(CORE_FUNCTIONS, "tarinoi.DecrementCounter", declare("DecrementCounter", subtract))


def test_a_new_operation_plays_and_its_near_dead_end_is_found(decrement):
    cards = shop("DecrementCounter(Var.v.coins, 1)", "NumberAtMost(Var.v.coins, -3)")
    assert outline(send(session_of(*cards), "start s", *["next"] * 7)).endswith("(conditions_false@hub)")
    assert [finding.card for finding in check(story(*cards)).findings] == ["hub"]


def test_a_new_operation_gives_no_proof(decrement):
    tale = story(*shop("DecrementCounter(Var.v.coins, 1)", "NumberAtMost(Var.v.coins, -100000)"))
    assert check(tale).outcome.reason == "the search does not know what tarinoi.DecrementCounter does"


def test_yarn_leaves_a_new_operation_to_the_game(decrement):
    script, _ = yarn(story(*shop("DecrementCounter(Var.v.coins, 1)", "NumberAtMost(Var.v.coins, -1)")), "board")
    assert "DecrementCounter" in script
    assert "<<set" not in script


def test_a_new_name_for_a_known_operation_is_proved(monkeypatch):
    monkeypatch.setitem(CORE_FUNCTIONS, "tarinoi.Earn", declare("Earn", ADD))
    searched = check(story(*shop("Earn(Var.v.coins, 1)", "NumberAtMost(Var.v.coins, -1)")))
    assert searched.outcome.complete
    assert not searched.findings


class ForgetfulWalk(PluginWalk):
    def is_spent(self, card):
        return card.once


GATED = start("s", "a", "b"), npc("a", END, once=True), npc("b", END, when="false")


@pytest.mark.parametrize("change", [{"traversal": ForgetfulWalk}, {"differences": frozenset({"text is false"})}])
def test_a_new_rule_set_gives_no_proof(monkeypatch, change):
    monkeypatch.setitem(RULE_SETS, "third", replace(PLUGIN, name="third", **change))
    tale = story(*GATED, rules="third")
    searched = check(tale)
    assert searched.outcome.reason == "the search does not know the third rules"
    assert [finding.card for finding in searched.findings] == ["s"]
    assert never_shown(tale, [searched], SETTINGS) == []
    assert "does not know the third rules" in find_way(tale, EMPTY_WORLD, "b", SETTINGS).reason


def test_a_new_rule_set_plays_by_its_own_traversal_and_is_compared_with_the_guide(monkeypatch):
    monkeypatch.setitem(RULE_SETS, "third", replace(PLUGIN, name="third", traversal=ForgetfulWalk))
    assert outline(send(session_of(*GATED, rules="third"), "start s")) == "ended(spent@s)"
    whole = project(start("s", "a"), npc("a", END, when="Fn.tarinoi.NumberAtMost(0, -1)"))
    for rules, other in [("plugin", "guide"), ("third", "guide"), ("guide", "plugin")]:
        tale = whole.story(rules)
        assert tale.counterpart.rules == other
        assert (tale["a"].condition.tree is not None) == (rules == "guide")
        assert "plugin_negative_number" in [finding.code for finding in lint(tale)]


def test_a_new_format_gets_neither_tarinois_search_nor_its_lint(monkeypatch):
    cards = start("s", "a"), npc("a", "gone", when="Var.v.undeclared")
    assert {finding.code for finding in lint(story(*cards))} >= {"wire_to_nowhere", "unknown_variable"}
    monkeypatch.setattr(TarinoiStory, "format", replace(TARINOI, name="Ink"))
    tale = story(*cards)
    assert [finding.code for finding in lint(tale)] == ["wire_to_nowhere"]
    assert check(tale).outcome.reason == "there is no search for the Ink format"
    assert find_way(tale, EMPTY_WORLD, "a", SETTINGS).reason == "there is no search for the Ink format"
