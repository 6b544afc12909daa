import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarinoi_debugger.base import limits
from tarinoi_debugger.formats.tarinoi.parser import parse_call, parse_condition
from tarinoi_debugger.formats.tarinoi.rules.plugin import PLUGIN
from tarinoi_debugger.story.expressions import And, Call, CurrentCard, Entity, ListOption, Literal, Not, Or, Variable

A, B, C = (Variable(f"v.{name}") for name in "abc")


@pytest.mark.parametrize(
    ("source", "tree"),
    [
        ("true", Literal(True)),
        ("Var.v.a || Var.v.b && !Var.v.c", Or((A, And((B, Not(C)))))),
        ("(Var.v.a || Var.v.b) && Var.v.c", And((Or((A, B)), C))),
        ("!!(Var.v.a)", Not(Not(A))),
        (" Var.v.a\r\n&&\tVar.v.b&&Var.v.c ", And((A, B, C))),
        ("Var.lieu.clé_2", Variable("lieu.clé_2")),
        ("Fn.g.F()", Call("g.F", ())),
        (
            'Fn.g.F(42, 3.5, -1, "a, (b) && \\", false)',
            Call("g.F", tuple(map(Literal, [42, 3.5, -1, "a, (b) && \\", False]))),
        ),
        (
            "Fn.g.F(Fn.g.G(Var.v.a), Ent.cast.hero, Ls.l.moods.calm, Card.CurrentContextCard)",
            Call("g.F", (Call("g.G", (A,)), Entity("cast.hero"), ListOption("l.moods", "calm"), CurrentCard())),
        ),
    ],
)
def test_a_condition(source, tree):
    expression = parse_condition(source)
    assert (expression.source, expression.tree, expression.flaw) == (source, tree, None)


@pytest.mark.parametrize(
    ("source", "position", "advice"),
    [
        ("Var.v.a >= 3", 8, "NumberAtLeast"),
        ("Var.v.a & Var.v.b", 8, "&&"),
        ("Var.v.a and Var.v.b", 8, "&&"),
        ("Var.v.a &&", 10, "the end"),
        ("(Var.v.a", 8, ")"),
        ("Var.a", 5, "."),
        ("var.v.a", 0, "Var"),
        ("True", 0, "true"),
        ("Fn.g.F", 6, "("),
        ("Fn.g.F(1,)", 9, "found “)”"),
        ("Fn.g.F(!true)", 7, "found “!”"),
        ('Fn.g.F("open)', 7, "closing quote"),
        ("Fn.g.F(“curly”)", 7, "straight"),
        (f"Fn.g.F({'9' * 400})", 7, "too large"),
    ],
)
def test_a_mistake_has_a_position_and_advice(source, position, advice):
    expression = parse_condition(source)
    assert (expression.tree, expression.flaw.kind, expression.flaw.position) == (None, "malformed", position)
    assert advice in expression.flaw.message


@pytest.mark.parametrize("source", ["Fn.g.F($item)", 'Fn.g.F("5$")'])
def test_a_dollar_anywhere_is_an_unfilled_template(source):
    for expression in (parse_condition(source), parse_call(source)):
        assert (expression.tree, expression.flaw.kind) == (None, "unfilled")


@pytest.mark.parametrize(
    ("parse", "source", "tree"),
    [
        (parse_condition, "1", Literal(1)),
        (parse_condition, '"yes"', Literal("yes")),
        (parse_condition, "Ls.l.ranks.2", ListOption("l.ranks", "2")),
        (parse_call, "Fn.g.F() && Fn.g.G()", Call("g.F", ())),
    ],
)
def test_forms_that_the_plugins_disagree_on_are_read_with_a_warning(parse, source, tree):
    assert (parse(source).tree, parse(source).flaw.kind) == (tree, "unportable")


def test_the_plugins_cannot_read_a_negative_number():
    assert parse_call("Fn.g.F(-1)", PLUGIN.differences).flaw.position == 7
    assert parse_call('Fn.g.F("-1")', PLUGIN.differences).flaw is None


def test_a_selector_must_be_a_call():
    assert parse_call("Var.v.a").flaw.kind == "malformed"


@pytest.mark.parametrize(("opening", "closing"), [("(", ")"), ("!", ""), ("Fn.g.F(", ")")])
def test_nesting_has_a_limit(opening, closing):
    def nested(depth):
        return parse_condition(opening * depth + "true" + closing * depth)

    assert nested(limits.EXPRESSION_DEPTH).flaw is None
    assert "limit" in nested(limits.EXPRESSION_DEPTH + 1).flaw.message
    assert "limit" in nested(limits.EXPRESSION_CHARACTERS).flaw.message


@given(
    st.lists(st.sampled_from(["Fn.g.F(", "Var.v.a", "Ls.l.k.", *'()!,."-1²', "&&", "||", " "]) | st.text(max_size=2))
)
def test_any_text_gives_a_tree_or_a_flaw_within_it(pieces):
    source = "".join(pieces)
    for expression in (parse_condition(source), parse_call(source)):
        assert expression.tree is not None or 0 <= expression.flaw.position <= len(source)
