"""What lint must not report, how often it reports the rest, and that it agrees with play."""

import random
from pathlib import Path

import pytest

from tarinoi_debugger.analysis.lint import lint
from tarinoi_debugger.analysis.lint.catalogue import CODES
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.events import Cause, Ended
from tests.builders import card, function, jump, npc, options, player, start, story, variable
from tests.generated import generate, sensible_move

END = "flow:end"
DECLARED = [
    variable("met", False),
    variable("coins", 0),
    variable("mood", "calm", "list-reference"),
    function("Roll", effect="side-effect"),
    function("Has", args=["item"]),
    options("prices", ferry=5, motto="free"),
]
MET, RICH = "Var.v.met", "Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"


def found(code, *documents, rules="guide"):
    return [finding for finding in lint(story(*DECLARED, *documents, rules=rules)) if finding.code == code]


def cards_with(code, *documents, **more):
    return [finding.card for finding in found(code, *documents, **more)]


@pytest.mark.parametrize("rules", ["guide", "plugin"])
def test_the_sample_has_only_what_its_planted_bugs_warrant(rules):
    sample = open_project(Path(__file__).parents[3] / "resources" / "sample").story(rules)
    assert {(finding.code, finding.card) for finding in lint(sample)} == {
        ("never_read", "R9XRcequulh1Qa3pPvGcH"),
        ("never_written", "wERie1XyKBPG7FhamnWyl"),
        ("never_written", "kFQ5aicK76_7ySlEsrU9s"),
        ("plugin_ends_at_once", "kFQ5aicK76_7ySlEsrU9s"),
    }


@pytest.mark.parametrize(
    ("upper", "lower", "outranked"),
    [
        ({}, {}, True),
        ({"when": "true"}, {"when": MET}, True),
        ({"when": MET}, {"when": f"{RICH} && {MET}"}, True),
        ({"when": f"{MET} && {RICH}"}, {"when": f"{RICH} && {MET}"}, True),
        ({"when": f"{MET} && {RICH}"}, {"when": MET}, False),
        ({"when": MET}, {"when": f"{RICH} || {MET}"}, False),
        ({"once": True}, {}, False),
        ({"when": "Fn.game.Roll()"}, {"when": "Fn.game.Roll()"}, False),
        ({"when": "Fn.game.Has(Card.CurrentContextCard)"}, {"when": "Fn.game.Has(Card.CurrentContextCard)"}, False),
        ({"who": "hero"}, {}, False),
    ],
)
def test_outranked_lines(upper, lower, outranked):
    lines = npc("upper", END, **upper), npc("lower", END, y=9, **lower)
    hubs = card("hub", "lower", "upper"), card("other", "lower", "upper")
    assert cards_with("outranked_line", *hubs, *lines) == ["lower"] * outranked


@pytest.mark.parametrize(
    ("hub", "rules"),
    [
        ({"output_selector": "Fn.game.Roll()"}, "guide"),
        ({"pins": {"a": MET}}, "guide"),
        ({}, "plugin"),
    ],
)
def test_lines_behind_different_pins_do_not_compete(hub, rules):
    cards = card("hub", "a>>upper", "b>>lower", **hub), npc("upper", END), npc("lower", END, y=9)
    assert not found("outranked_line", *cards, rules=rules)


def test_opposite_lines_may_lie_side_by_side():
    assert not found("tied_options", card("hub", "a", "b"), npc("a", END, when=MET), npc("b", END, when=f"!{MET}"))


def test_a_stranded_stretch_is_reported_on_its_first_card():
    ring = npc("a-tail", END), npc("b", "c", x=5), npc("c", "b", "a-tail", x=1)
    (finding,) = found("unreachable", start("s", "j"), jump("j", "far"), npc("far", END, board="far"), *ring)
    assert finding.card == "c"
    assert "2 cards after it" in finding.message


def test_a_loop_is_an_error_only_if_nothing_leads_out():
    way_out = card("a", "x>>b", "y>>out", output_selector="Fn.game.Roll()"), card("b", "a"), npc("out", END)
    assert [finding.severity for finding in found("silent_loop", *way_out)] == ["warning"]
    assert [finding.severity for finding in found("silent_loop", card("a", "a"))] == ["error"]


@pytest.mark.parametrize("rules", ["guide", "plugin"])
def test_a_menu_breaks_a_loop(rules):
    assert not found("silent_loop", card("a", "b", "out"), card("b", "a"), player("out", END), rules=rules)


def test_a_long_silent_chain_needs_no_recursion():
    ring = [card(f"c{number}", f"c{(number + 1) % 3000}") for number in range(3000)]
    assert [finding.code for finding in lint(story(*ring))] == ["unreachable", "silent_loop"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("V.Coins", "v.coins"),
        ("v.cions", "v.coins"),
        ("player.coins", "v.coins"),
        ("v.knwos_17", "v.knows_17"),
        ("v.lantern_is_lit", "v.lantern_lit"),
        ("v.weather", None),
    ],
)
def test_did_you_mean(typed, meant):
    many = [variable("lantern_lit", False), *(variable(f"knows_{number}", False) for number in range(50))]
    (finding,) = found("unknown_variable", *many, npc("a", END, when=f"Var.{typed}"))
    assert finding.message.endswith(f"Did you mean Var.{meant}?" if meant else "create it in Tarinoi.")


@pytest.mark.parametrize(
    ("call", "severity"),
    [
        ("SetFlag(true)", "error"),
        ("SetFlag(Var.v.coins)", "error"),
        ("SetCounter(Var.v.coins, Ls.lists.prices.motto)", "error"),
        ("SetCounter(Var.v.coins, Ent.cast.hero)", "error"),
        ("SetCounter(Var.v.coins, Fn.game.Roll())", "warning"),
        ("SetCounter(Var.v.coins, Fn.game.Undeclared())", None),
        ("SetCounter(Var.v.undeclared, Ls.lists.prices.ferry)", None),
        ("SetText(Var.v.mood, Ls.lists.prices.motto)", None),
    ],
)
def test_argument_types(call, severity):
    findings = found("wrong_argument_type", npc("a", END, do=f"Fn.tarinoi.{call}"))
    assert [finding.severity for finding in findings] == ([severity] if severity else [])


def test_nothing_is_assumed_of_an_undeclared_function():
    cards = start("s", "a", "b"), player("a", END, when=f"Fn.game.New({MET})"), player("b", END, y=9)
    assert [finding.code for finding in lint(story(*DECLARED, *cards))] == ["unknown_function"]


def test_an_input_is_noted_once():
    assert cards_with("never_written", npc("b", END, when=MET), npc("a", END, when=MET)) == ["a"]


def test_an_interrupt_cancels_even_a_clean_story():
    def interrupt():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        list(lint(story(start("s", END)), progress=interrupt))


@pytest.mark.parametrize("rules", ["guide", "plugin"])
@pytest.mark.parametrize("seed", range(25))
def test_on_generated_projects(seed, rules):
    session = generate(seed).session(rules)
    findings = list(lint(session.story))
    assert {finding.code for finding in findings} <= CODES.keys()

    ids = sorted({each.id for reading in (session.story, session.story.counterpart) for each in reading.cards()})
    split = [finding for half in (ids[::2], ids[1::2]) for finding in lint(session.story, half)]
    assert sorted(each.identity for each in split) == sorted(each.identity for each in findings)

    dice = random.Random(seed)
    for _ in range(40):
        session.step(sensible_move(dice, session))
        prompt = session.now.state.prompt
        if rules == "guide" and isinstance(prompt, Ended) and prompt.cause is Cause.LOOP:
            assert "silent_loop" in {finding.code for finding in findings}
