"""Mistakes that writers make across dialogues, and sound stories that look like them, as `check` reports them."""

import json
from itertools import pairwise

import pytest

from tests.builders import card, function, npc, options, player, start, variable, write_feed

END = "flow:end"


@pytest.fixture
def checked(run, tmp_path):
    """The report of a search that settled everything, or with `text` its words."""

    def check(*documents, expect=None, rules="guide", text=False):
        arguments = ["check", str(write_feed(tmp_path / "quest.ndjson", *documents)), "--no-lint", "--rules", rules]
        (game := tmp_path / "game.json").write_text(
            json.dumps({"expect": [{"name": "It", **expect}] if expect else []})
        )
        if text:
            return run(*arguments, "--game", str(game)).out
        report = json.loads(run(*arguments, "--game", str(game), "--json").out)
        assert report["starts"] and all(each["complete"] for each in report["starts"])
        return report["findings"]

    return check


def core(name, *args):
    return f"Fn.tarinoi.{name}({', '.join(map(str, args))})"


def at_stage(number):
    return core("NumberEquals", "Var.v.stage", number)


def to_stage(number):
    return core("SetCounter", "Var.v.stage", number)


def starts_of(finding):
    return [command.split()[1] for command in finding["commands"] if command.startswith("start ")]


def errand():
    """Sound in any order."""
    yield from (variable("stage", 0), start("smith", "asks", "waits", "thanks"), start("mine", "finds", "empty"))
    yield npc("asks", END, when=at_stage(0), do=to_stage(1))
    yield from (npc("waits", END, when=at_stage(1)), npc("thanks", END, when=at_stage(2)))
    yield from (npc("finds", END, when=at_stage(1), do=to_stage(2)), npc("empty", END, y=9))


def test_a_variable_holds_only_what_play_makes_of_it(checked):
    assert checked(*errand()) == []


def test_a_dead_end_that_another_dialogue_causes_says_what_the_conditions_met(checked):
    (found,) = checked(*errand(), start("inn", "hires"), npc("hires", END, do=to_stage(7)))
    assert (found["code"], found["card"], starts_of(found)) == ("dead_end", "smith", ["inn", "smith"])
    assert found["message"].endswith("By then v.stage is 7.")


def test_a_dead_end_on_a_late_visit(checked):
    tales = [npc(f"tale{n}", END, when=at_stage(n), do=to_stage(n + 1)) for n in range(5)]
    (found,) = checked(variable("stage", 0), start("s", *(f"tale{n}" for n in range(5))), *tales)
    assert (found["code"], starts_of(found)) == ("dead_end", ["s"] * 6)


@pytest.mark.parametrize("other", ["Var.v.price", "Var.v.laps"])
@pytest.mark.parametrize("compare", ["NumberAtLeast", "NumberEquals"])
@pytest.mark.parametrize(("effect", "codes"), [("pure", []), ("side-effect", ["dead_end"])])
def test_a_test_and_its_negation_cover_everything_if_the_answer_stands(checked, other, compare, effect, codes):
    declared = variable("price", 5), variable("laps", 0), function("Count", "number", effect)
    test = core(compare, "Fn.game.Count()", other)
    lap = start("s", "yes", "no", do=core("IncrementCounter", "Var.v.laps", 1))
    findings = checked(*declared, lap, npc("yes", END, when=test), npc("no", END, when=f"!{test}"))
    assert [each["code"] for each in findings] == codes


def test_numbers_that_the_game_sets_can_stand_in_any_order(checked):
    rising = " && ".join(core("NumberLessThan", f"Var.v.{a}", f"Var.v.{b}") for a, b in pairwise("abcde"))
    cards = start("s", "rare", "plain"), npc("rare", END, when=rising), npc("plain", END, y=9)
    assert checked(*(variable(name, 0) for name in "abcde"), *cards) == []


def test_a_number_can_lie_beyond_a_large_answer(checked):
    day = "Fn.game.Day()"
    above = f"{core('NumberGreaterThan', day, 100)} && {core('NumberLessThan', day, 'Var.v.due')}"
    cards = start("s", "rare", "plain"), npc("rare", END, when=above), npc("plain", END, y=9)
    assert checked(variable("due", 0), function("Day", "number"), *cards) == []


def test_a_line_for_each_value_of_a_list_leaves_no_gap(checked):
    declared = variable("sky", "Rain", "list-reference"), options("weather", wet="Rain", dry="Sun")
    lines = [npc(key, END, when=core("StringEquals", "Var.v.sky", f"Ls.lists.weather.{key}")) for key in ("wet", "dry")]
    assert checked(*declared, start("s", "wet", "dry"), *lines) == []


@pytest.mark.parametrize(("rules", "wires", "answer"), [("guide", [], "fail"), ("plugin", ["fail>>a", "a"], "default")])
def test_a_selector_that_names_a_pin_which_leads_nowhere(checked, rules, wires, answer):
    roll = card("roll", "pass>>a", *wires, pins={"fail": None}, output_selector="Fn.game.Roll()")
    (found,) = checked(function("Roll", "string", "side-effect"), start("s", "roll"), roll, npc("a", END), rules=rules)
    assert (found["cause"], found["commands"][-1]) == ("selector_mismatch", f'answer "{answer}"')


def test_a_broken_rule_is_laid_at_the_card_that_broke_it(checked):
    pay = player("pay", "thanks", do=core("IncrementCounter", "Var.v.gold", -2))
    cards = start("s", "pay", "bye"), pay, player("bye", END), npc("thanks", END)
    findings = checked(variable("gold", 1), *cards, expect={"kind": "always", "holds": "gold >= 0"})
    (found,) = (each for each in findings if each["code"] == "expectation_broken")
    assert (found["card"], found["message"]) == ("pay", "“It” is broken: v.gold is -1 after choosing “Line pay.”")


def test_what_the_game_has_to_set_is_said_plainly(checked):
    documents = (
        variable("night", False),
        start("s", "owl", "lark"),
        npc("owl", END, when="Var.v.night"),
        npc("lark", END, y=9),
    )
    (found,) = checked(*documents, expect={"kind": "never", "cards": ["owl"]})
    assert found["message"].endswith("assumes that the game sets v.night to true before visit 1.")
    said = {
        line: checked(*documents, expect={"kind": "reachable", "cards": [line]}, text=True) for line in ("owl", "lark")
    }
    assert "1 met. The way found for “It” needs the game to set v.night, which no card does." in said["owl"]
    assert said["lark"].endswith("1 met.\n")


def test_a_way_assumes_the_likeliest_number_and_counts_visits_that_repeat(checked):
    affords = core("NumberAtLeast", "Var.v.gold", "Var.v.price")
    sale = npc("sale", END, when=affords, do=core("IncrementCounter", "Var.v.gold", -5))
    documents = variable("gold", 22), variable("price", 5), start("s", "sale", "poor"), sale, npc("poor", END, y=9)
    said = checked(*documents, expect={"kind": "always", "holds": "gold >= 0"}, text=True)
    assert "v.gold is -3 after" in said and "sets v.price to -" not in said
    assert "Way there: start “Start” (this visit 5 times)\n" in said
