"""Under an engine's rules, lint speaks of that engine alone."""

import re

import pytest

from tarinoi_debugger.analysis.lint import lint
from tests.builders import card, function, jump, npc, start, story, variable
from tests.engine_quirks import with_quirks
from tests.generated import generate

END = "flow:end"


@pytest.mark.parametrize("engine", ["Godot", "Unity", "Unreal"])
def test_no_warning_names_another_engine(engine):
    stories = (story(*with_quirks(generate(seed).documents, seed), rules=engine) for seed in range(25))
    found = [finding for each in stories for finding in lint(each)]
    assert {name for each in found for name in re.findall("Godot|Unity|Unreal|he plugins", each.message)} == {engine}
    assert any(each.code.startswith("godot_") for each in found) == (engine == "Godot")


@pytest.mark.parametrize(("rules", "severity"), [("plugin", "warning"), ("unity", "error")])
def test_what_stalls_the_chosen_engine_is_an_error(rules, severity):
    cards = start("s", "far"), npc("far", END, board="annex"), start("t", "far", "near"), npc("near", END)
    found = {each.card: each.severity for each in lint(story(*cards, rules=rules)) if each.code == "plugin_other_board"}
    assert found == {"s": severity, "t": "warning"}


def test_a_selector_that_is_back_on_the_board_of_its_start_may_post_a_system_line():
    cards = [function("Pick", "string"), start("s", "out"), jump("out", "back"), jump("back", "pick", board="annex")]
    cards += [card("pick", "pass>>won", output_selector="Fn.game.Pick()"), npc("won", END)]
    assert list(lint(story(*cards, rules="godot"))) == []
    found = lint(story(*cards, start("t", "back", board="annex"), rules="godot"))
    assert [(each.code, each.card) for each in found] == [("godot_system_line", "pick")]


def test_effects_whose_order_cannot_matter_are_not_reported():
    add = "Fn.tarinoi.IncrementCounter(Var.v.coins, {})".format
    data = {"z": add(1), "m": "Fn.tarinoi.SetFlag(Var.v.met)", "a": add(2)}
    cards = variable("met", False), variable("coins", 0), card("s", END, kind="start", data=data)
    assert {each.code for each in lint(story(*cards, rules="godot"))} == {"never_read"}


@pytest.mark.parametrize("engine", ["Godot", "Unity", "Unreal"])
def test_generated_variables_lose_an_undeclared_write_and_the_default_of_a_list_reference(engine):
    cards = variable("mood", "calm", "list-reference"), start("s", END, do="Fn.tarinoi.SetText(Var.v.typo, Var.v.mood)")
    found = {each.code: each.message for each in lint(story(*cards, rules=engine))}
    assert f"In {engine} the generated variables lack it, so it stays unset" in found["unknown_variable"]
    assert f"In {engine} v.mood starts unset" in found["engine_list_default"]


@pytest.mark.parametrize(
    ("before", "effects", "warned"),
    [
        ("Var.v.met", [], False),
        ("Var.v.late && Var.v.met", [], False),
        ("Var.v.late || Var.v.met", [], True),
        ("Var.v.met", ["Fn.tarinoi.ClearFlag(Var.v.met)"], True),
        (None, [], True),
    ],
)
def test_a_card_is_not_skipped_if_the_line_before_has_just_passed_its_condition(before, effects, warned):
    cards = start("s", "ask", "bye"), npc("ask", "tell", when=before, do=effects), npc("tell", END, when="Var.v.met")
    found = lint(story(variable("met", False), variable("late", False), *cards, npc("bye", END, y=9)))
    assert any(each.code == "plugin_skips_card" for each in found) == warned
