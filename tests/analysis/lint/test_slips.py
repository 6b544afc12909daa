"""Slips that a writer cannot see: a value of another type, a call that is only text, an invisible character."""

import pytest

from tarinoi_debugger.analysis.lint import lint
from tests.builders import npc, start, story, variable


def messages(code, *declared, **card):
    made = story(*declared, start("s", "a"), npc("a", "flow:end", **card))
    return [each.message for each in lint(made) if each.code == code]


@pytest.mark.parametrize(
    ("default", "kind", "said"),
    [
        ("10", "number", "“10”, is text, which the core functions count as 0."),
        ("false", "boolean", "“false”, is text, which the core functions count as false."),
        (1, "boolean", "1, is a number, which the core functions count as false."),
        (7, "string", "7, is a number, which the core functions count as “”."),
        (None, "number", None),
        (2.5, "number", None),
        (3, "list-reference", None),
    ],
)
def test_a_default_of_another_type(default, kind, said):
    found = messages("default_of_wrong_type", variable("x", default, kind), when="Var.v.x")
    assert [said in each for each in found] == ([True] if said else [])


@pytest.mark.parametrize(
    ("written", "cure"),
    [
        (" Fn.tarinoi.SetFlag(Var.v.met)", "Delete the space"),
        ("\u200bFn.game.Bow()", "U+200B"),
        ("\xa0Fn.game.Bow()", "U+00A0"),
        ("FN.game.Bow()", "exactly “Fn.”"),
        ("tarinoi.SetFlag(Var.v.met)", "exactly “Fn.”"),
        ("Fn.tarinoi.SetFlag(Var.v.met)", None),
        ("Ask Sam whether Fn.game.Bow() is ready", None),
        ("// Fn.game.Bow()", None),
        ("smile(wide)", None),
    ],
)
def test_a_call_that_is_only_text(written, cure):
    found = messages("call_as_text", variable("met", False), do=written)
    assert [cure in each for each in found] == ([True] if cure else [])


@pytest.mark.parametrize("sign", "\u200b\u200e\u2060\ufeff\xad")
def test_an_invisible_character_is_named(sign):
    (found,) = messages("malformed_expression", variable("met", False), when=f"Var.v.met{sign}")
    assert f"U+{ord(sign):04X}" in found
