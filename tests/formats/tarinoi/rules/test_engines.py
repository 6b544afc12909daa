"""Where Godot, Unity and Unreal differ from each other, and what a missing history store does."""

import pytest

from tarinoi_debugger.session.explain.why import explain
from tarinoi_debugger.session.run.edits import SetStub
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import Stub
from tests.builders import card, document, function, npc, player, project, start, variable
from tests.playing import outline, send, session_of

ENGINES = ("godot", "unity", "unreal")
END = "flow:end"
DECLARED = (
    variable("met", False),
    variable("armed", True),
    variable("mood", "calm"),
    function("Pick", returns="number"),
    document("entity", "e-ghost", "c-cast", "ghost", is_player_character=None),
)


def played(*cards, **world):
    sessions = (session_of(*DECLARED, *cards, rules=rules, **world) for rules in ENGINES)
    return [outline(send(session, "start s")) for session in sessions]


def gate(condition):
    return start("s", "yes", "no"), npc("yes", END, when=condition), npc("no", END, y=10)


def altered(made, **payload):
    return {**made, "payload": {**made["payload"], **payload}}


@pytest.mark.parametrize(
    ("condition", "lines"),
    [
        ("Var.v.mood", "no yes yes"),
        ("!Var.v.mood", "yes no no"),
        ("Ent.cast.hero || Card.CurrentContextCard", "no yes yes"),
        ("0", "yes yes no"),
        ("Var.v.ARMED", "no no yes"),
        ("Var.V.armed", "no no no"),
        ("FALSE", "yes yes no"),
        ("Fn.tarinoi.FlagIsSet(Var.v.armed, 1)", "no no no"),
        ("Var.v.é", "yes yes yes"),
        ("false\u00a0&& false", "yes yes yes"),
        ("\u00a0false\u3000", "yes no yes"),
        ("Var.v.", "no no no"),
    ],
)
def test_conditions(condition, lines):
    assert [each.split()[-1] for each in played(*gate(condition))] == lines.split()


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        ({"z": "Fn.tarinoi.SetFlag(Var.v.met)", "a": "Fn.tarinoi.ClearFlag(Var.v.met)"}, "yes no no"),
        ({"a": "Fn.tarinoi.SetFlag(Var.v.met) now"}, "yes yes no"),
        ({"a": "Fn.tarinoi.SetFlag(Var.v.met, true)"}, "no no no"),
    ],
)
def test_effects(data, lines):
    first, *others = gate("Var.v.met")
    assert [each.split()[-1] for each in played(altered(first, data=data), *others)] == lines.split()


@pytest.mark.parametrize(
    ("result", "pins"), [(True, "true True true"), (2, "2 2 2"), (2.0, "2.0 2 2"), (None, "- - -")]
)
def test_the_pin_for_a_result_that_is_no_text(result, pins):
    names = ["true", "True", "2", "2.0"]
    cards = card("s", *(f"{name}>>to{n}" for n, name in enumerate(names)), output_selector="Fn.game.Pick()")
    for rules, pin in zip(ENGINES, pins.split(), strict=True):
        session = session_of(*DECLARED, cards, *(npc(f"to{n}", END) for n in range(4)), rules=rules)
        session.step(SetStub("game.Pick", Stub(returns=result)))
        last = outline(send(session, "start s")).split()[-1]
        assert last == (f"to{names.index(pin)}" if pin in names else "stalled(selector_mismatch@s)")


@pytest.mark.parametrize(
    ("cards", "godot", "others"),
    [
        ([start("s", "a"), npc("a", END, who="ghost")], "stalled(hang@a)", "a"),
        ([start("s", "a"), npc("a", END, who="ghost", line_mode="npc")], "a", "a"),
        ([start("s", "a", "b"), npc("a", END, who="ghost"), player("b", END)], "menu(b)", "menu(b)"),
        ([altered(start("s"), connections=["default>>a", None]), npc("a", END)], "stalled(hang@s)", "a"),
        ([altered(start("s"), connections=[f"default>>{END}", None])], "ended(flow_end@s)", "ended(flow_end@s)"),
        ([start("s", "a"), altered(player("a", END), data=None)], "stalled(hang@a)", "menu(a)"),
        ([start("s", "a", "b"), altered(player("a", END), data=None), player("b", END)], "menu(a,b)", "menu(a,b)"),
        ([start("s", "a", "b"), *(player(id, END, line_mode=None) for id in "ab")], "menu(a)", "menu(a,b)"),
    ],
)
def test_nulls(cards, godot, others):
    assert played(*cards) == [godot, others, others]


@pytest.mark.parametrize(
    ("side", "alone", "beside_an_option"),
    [
        (True, ["menu(a)"] * 3, ["menu(a,b)"] * 3),
        (1, ["menu(a)", "a", "a"], ["menu(a,b)", "menu(b)", "menu(b)"]),
        ("true", ["stalled(hang@a)", "a", "a"], ["menu(b)"] * 3),
    ],
)
def test_a_speaker_who_is_marked_as_the_player(side, alone, beside_an_option):
    cards = document("entity", "e-twin", "c-cast", "twin", is_player_character=side), npc("a", END, who="twin")
    assert played(start("s", "a"), *cards) == alone
    assert played(start("s", "a", "b"), *cards, player("b", END, y=10)) == beside_an_option


def test_no_plugin_makes_a_call_with_the_wrong_number_of_arguments():
    session = session_of(*DECLARED, *gate("Fn.tarinoi.FlagIsSet(Var.v.armed, 1)"), rules="plugin")
    assert outline(send(session, "start s")) == "no"
    assert explain(session)[0].ways[0].sentence.endswith("arguments, so the plugin does not call it.")


@pytest.mark.parametrize(("rules", "played"), [("plugin", "Pick() yes"), *((engine, "no") for engine in ENGINES)])
def test_arguments_for_a_function_that_takes_none(rules, played):
    session = session_of(*DECLARED, *gate("Fn.game.Pick(1)"), rules=rules, stubs={"game.Pick": {"returns": 1}})
    assert outline(send(session, "start s")).endswith(played)


def test_rule_sets_that_share_a_project_each_read_a_card_their_own_way():
    shared = project(start("s", "a"), npc("a", END, once=1))
    godot = shared.story("godot")
    stories = godot, godot.counterpart, godot.counterpart.counterpart, shared.story("unity"), shared.story("unreal")
    assert [each["a"].once for each in stories] == [False, True, True, True, False]


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("Var.v.mood", "mood is “calm”, which in Godot is a script error, and false."),
        ("Fn.game.Pick(1)", "Pick(1) has the wrong number of arguments, so Godot does not call it."),
    ],
)
def test_why_names_the_script_error(condition, words):
    session = session_of(*DECLARED, *gate(condition), rules="godot")
    send(session, "start s")
    assert explain(session)[0].ways[0].sentence == words


@pytest.mark.parametrize("rules", ["guide", "plugin", *ENGINES])
def test_without_a_history_store_a_line_is_shown_once_a_visit_and_why_says_so(rules):
    cards = start("s", "hello", "again"), npc("hello", "hello", "again", once=True), npc("again", END, y=10)
    session = Session(project(*cards).story(rules, history_store=False))
    assert outline(send(session, "start s")) == "hello"
    assert explain(session)[0].ways[0].sentence == "It is open."
    assert outline(send(session, "next", "next", "start s")) == "again ended(flow_end@again) hello"
    assert "was seen at step 2, but the game has no history store" in explain(session)[0].ways[0].sentence
