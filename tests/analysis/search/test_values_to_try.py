"""What the game is assumed to set or answer: enough to open every way that can open, and nothing that it cannot be."""

from itertools import pairwise

import pytest

from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.analysis.search.tarinoi.one_start import search
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tests.builders import card, function, npc, options, player, start, story, variable

END = "flow:end"


@pytest.fixture(params=["enumeration", "bdd"])
def searched(request):
    """The lines that are shown, and the dead ends."""

    def run(*documents, rules="guide"):
        outcome = search(story(*documents, rules=rules), FakeWorld(), "s", Settings(visits=1), method=request.param)
        assert outcome.complete, outcome.reason
        return set(outcome.entered), {(each.ending.card, each.ending.cause) for each in outcome.dead_ends}

    return run


def guarded(*tests, do=()):
    when = " && ".join(tests)
    return start("s", "hub"), npc("hub", "rare", "bye", do=do), player("rare", END, when=when), player("bye", END, y=9)


def less(a, b):
    return f"Fn.tarinoi.NumberLessThan({', '.join(f'Var.v.{x}' if isinstance(x, str) else str(x) for x in (a, b))})"


def equal(a, b):
    return f"Fn.tarinoi.StringEquals(Var.v.{a}, {b})"


@pytest.mark.parametrize(
    ("row", "holds"),
    [("abcd", True), ((100, *"abc"), True), ((*"abc", 7), True), ((0.25, *"abc", 0.5), True), ("abca", False)],
)
def test_numbers_compared_with_each_other_can_stand_in_any_order(searched, row, holds):
    shown, _ = searched(*(variable(name, 0) for name in "abcd"), *guarded(*(less(*pair) for pair in pairwise(row))))
    assert ("rare" in shown) == holds


@pytest.mark.parametrize(
    "tests",
    [
        ["!" + equal(a, f"Var.v.{b}") for a, b in ("ab", "ac", "ad", "bc", "bd", "cd")],
        [*(equal(a, f"Var.v.{b}") for a, b in pairwise("abcd")), equal("d", '"rose"')],
    ],
)
def test_texts_compared_with_each_other_can_all_differ_or_all_agree(searched, tests):
    assert "rare" in searched(*(variable(name, "") for name in "abcd"), *guarded(*tests))[0]


@pytest.mark.parametrize(("step", "test"), [(10, less("gold", "price")), (-10, less("price", "gold"))])
def test_a_price_can_lie_beyond_what_cards_add_up_to(step, test):
    cards = guarded(test, do=[f"Fn.tarinoi.IncrementCounter(Var.v.gold, {step})"] * 3)
    assert (
        "rare" in search(story(variable("gold", 0), variable("price", 0), *cards), FakeWorld(), "s", Settings()).entered
    )


def test_a_price_can_equal_what_cards_add_up_to():
    earn = [f"Fn.tarinoi.{name}(Var.v.gold, {n})" for name, n in [("SetCounter", 0), *[("IncrementCounter", 30)] * 2]]
    sides = npc("rich", END, when=less("price", "gold")), npc("poor", END, when=less("gold", "price"))
    tale = story(variable("gold", 0), variable("price", 0), start("s", "a"), npc("a", "rich", "poor", do=earn), *sides)
    assert [each.ending.card for each in search(tale, FakeWorld(), "s", Settings(budget=1)).dead_ends] == ["a"]


@pytest.mark.parametrize(
    ("compare", "values"), [("StringEquals", ["Ex", "Why", "Zed"]), ("NumberEquals", [10, 20, 30])]
)
@pytest.mark.parametrize("covered", ["xy", "xyz"])
def test_a_list_reference_holds_the_values_that_cards_compare(searched, compare, values, covered):
    declared = variable("l", values[0], "list-reference"), options("k", **dict(zip("xyz", values, strict=True)))
    lines = [npc(key, END, when=f"Fn.tarinoi.{compare}(Var.v.l, Ls.lists.k.{key})") for key in covered]
    shown, dead_ends = searched(*declared, start("s", "hub"), npc("hub", *covered), *lines)
    assert shown >= set(covered)
    assert dead_ends == (set() if covered == "xyz" else {("hub", "conditions_false")})


@pytest.mark.parametrize("effect", ["pure", "side-effect"])
@pytest.mark.parametrize(
    ("wires", "spare", "breaks_under"),
    [(["pass>>a"], "fail", "guide plugin"), (["pass>>a"], "default", ""), (["pass>>a", "a"], "pass", "plugin")],
)
@pytest.mark.parametrize("rules", ["guide", "plugin"])
def test_a_selector_may_name_any_wired_pin_and_any_declared_but_default(
    searched, rules, wires, spare, breaks_under, effect
):
    check = card("check", *wires, pins={spare: None}, output_selector="Fn.game.Check()")
    _, dead_ends = searched(function("Check", "string", effect), start("s", "check"), check, npc("a", END), rules=rules)
    assert dead_ends == ({("check", "selector_mismatch")} if rules in breaks_under else set())
