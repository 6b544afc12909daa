"""The fake world: stubs, questions, and changes under an open menu."""

import pytest

from tarinoi_debugger.session.explain.why import describe
from tarinoi_debugger.session.run.edits import SetStub, SetVariable
from tarinoi_debugger.session.world.fake_world import Stub
from tarinoi_debugger.story.events import Called, Invalidated
from tests.builders import function, npc, player, start, variable
from tests.playing import RULES, outline, send, session_of, warnings

DECLARED = [variable("met", False), variable("n", 0), function("Has"), function("Lucky", effect="side-effect")]
HAS_KEY = 'Fn.game.Has("key")'
COUNT = "Fn.tarinoi.IncrementCounter(Var.v.n, 1)"


def results(stub, *arguments):
    session = session_of(*DECLARED, start("s", do=[f"Fn.game.F({each})" for each in arguments]), stubs={"game.F": stub})
    return [event.result for event in send(session, "start s") if isinstance(event, Called)]


def hub(*conditions, rules="guide", effect=(), **world):
    """A line, then a menu of `stay`, `wait` and one option for each condition. All lead back to the line."""
    options = [player(f"o{index}", "hub", when=when, y=1) for index, when in enumerate(conditions)]
    line = npc("hub", "stay", "wait", *(option["document_id"] for option in options))
    cards = start("s", "hub"), line, player("stay", "hub"), player("wait", "hub", do=effect), *options
    session = session_of(*DECLARED, *cards, rules=rules, **world)
    send(session, "start s")
    return session


def test_a_constant_may_be_null():
    assert results({"returns": 4}, "", "1") == [4, 4]
    assert outline(send(hub(HAS_KEY, stubs={"game.Has": {"returns": None}}), "next")) == "Has() menu(stay,wait)"


def test_a_sequence_starts_over():
    assert results({"sequence": ["a", "b"]}, "", "", "") == ["a", "b", "a"]


def test_cases_answer_by_argument():
    spellings = [["key"], [1], [True], [{"var": "v.n"}], [{"entity": "cast.hero"}], [{"card": "s"}]]
    stub = {"cases": [{"args": args, "returns": index} for index, args in enumerate(spellings)], "returns": "other"}
    arguments = ['"key"', "1.0", "true", "Var.v.n", "Ent.cast.hero", "Card.CurrentContextCard", '"key", 1', "0"]
    assert results(stub, *arguments) == [0, 1, 2, 3, 4, 5, "other", "other"]


def test_with_no_matching_case_it_asks():
    session = hub(HAS_KEY, 'Fn.game.Has("map")', stubs={"game.Has": {"cases": [{"args": ["key"], "returns": True}]}})
    assert outline(send(session, "next")) == "Has() Has?"
    assert session.now.state.prompt.args == ("map",)


def test_a_function_can_behave_as_a_core_one():
    stubs = {"game.Mark": {"as": "tarinoi.SetFlag"}, "game.Has": {"as": "tarinoi.FlagIsSet"}}
    session = hub("Fn.game.Has(Var.v.met)", effect="Fn.game.Mark(Var.v.met)", stubs=stubs)
    assert outline(send(session, "next")) == "Has() menu(stay,wait)"
    assert outline(send(session, "choose wait", "next")) == "Mark() hub Has() menu(stay,wait,o0)"


def test_a_stub_overrides_a_core_function():
    session = hub("Fn.tarinoi.FlagIsSet(Var.v.met)", stubs={"tarinoi.FlagIsSet": {"returns": True}})
    assert outline(send(session, "next")) == "FlagIsSet() menu(stay,wait,o0)"


def test_an_unbound_function_is_false_and_evaluates_no_argument():
    events = send(hub("!Fn.game.Has(Fn.game.Lucky())", stubs={"game.Has": {"unbound": True}}), "next")
    assert outline(events) == "menu(stay,wait,o0)"
    assert "game.Has" in warnings(events)[0]


def test_only_a_result_that_is_used_is_asked_for():
    session = session_of(start("s", "flow:end", do=["Fn.game.Wave()", "Fn.game.Give(Fn.game.Count())"]))
    assert outline(send(session, "start s")) == "Wave() Count?"
    assert outline(send(session, "answer 2")) == "Count() Give() ended(flow_end@s)"


def test_describe_and_back_leave_a_sequence_where_it_was():
    session = hub("Fn.game.Lucky()", stubs={"game.Lucky": {"sequence": [True, False]}})
    assert [describe(session).ways[-1].verdict for _ in range(2)] == ["offered", "offered"]
    send(session, "next")
    session.back()
    assert outline(send(session, "set v.n 1", "next")) == "Lucky() menu(stay,wait,o0)"
    assert outline(send(session, "start s", "next")) == "hub Lucky() menu(stay,wait)", "it carries over a visit"


@pytest.mark.parametrize("rules", RULES)
class TestQuestions:
    def test_a_pure_function_is_asked_once_for_the_same_arguments(self, rules):
        session = hub(HAS_KEY, f"!{HAS_KEY}", 'Fn.game.Has("map")', rules=rules)
        assert outline(send(session, "next", "answer true")) == "Has? Has() Has() Has?"
        assert outline(send(session, "answer false")) == "Has() menu(stay,wait,o0)"
        assert outline(send(session, "choose stay", "next")) == "hub Has() Has() Has() menu(stay,wait,o0)"

    @pytest.mark.parametrize("change", [["choose wait"], ["choose stay", "set v.n 1"], ["start s"]])
    def test_an_effect_a_set_or_a_new_visit_ends_the_answer(self, rules, change):
        session = hub(HAS_KEY, rules=rules, effect="Fn.game.Wave()")
        send(session, "next", "answer true", *change)
        assert outline(send(session, "next")) == "Has?"

    def test_any_other_function_is_asked_every_time(self, rules):
        session = hub("Fn.game.Lucky()", "Fn.game.Lucky()", rules=rules)
        events = send(session, "next", "answer false", "answer true")
        assert outline(events) == "Lucky? Lucky() Lucky? Lucky() menu(stay,wait,o1)"

    def test_a_question_in_mid_step_repeats_no_call(self, rules):
        effects = [COUNT, "Fn.game.Roll()", "Fn.game.Give(Fn.game.Lucky(), Fn.game.Lucky())", COUNT]
        cards = start("s", "a"), npc("a", do=effects)
        session = session_of(*DECLARED, *cards, rules=rules, stubs={"game.Roll": {"sequence": [1, 2, 3]}})
        assert outline(send(session, "start s")) == "IncrementCounter() Roll() Lucky?"
        assert outline(send(session, "answer true")) == "Lucky() Lucky?"
        assert outline(send(session, "answer false")) == "Lucky() Give() IncrementCounter() a"
        assert (session.value("v.n"), session.now.world.positions["game.Roll"]) == (2, 1)

    def test_a_new_stub_answers_the_open_question(self, rules):
        session = hub(HAS_KEY, rules=rules)
        send(session, "next")
        assert outline(session.do(SetStub("game.Has", Stub(returns=True)))) == "Has() menu(stay,wait,o0)"


@pytest.mark.parametrize("rules", RULES)
class TestSetUnderAMenu:
    def menu(self, rules, *conditions):
        options = [player(f"o{index}", when=when) for index, when in enumerate(conditions)]
        line = npc("hub", *(option["document_id"] for option in options), do=COUNT)
        session = session_of(*DECLARED, start("s", "hub"), line, *options, rules=rules)
        send(session, "start s", "next")
        return session

    def test_the_menu_is_withdrawn_and_the_effects_stand(self, rules):
        session = self.menu(rules, None, None, "Var.v.met")
        events = send(session, "set v.met true")
        assert Invalidated() in events
        assert (outline(events), session.value("v.n")) == ("menu(o0,o1,o2)", 1)

    def test_a_lone_survivor_stays_a_menu(self, rules):
        assert outline(send(self.menu(rules, None, "!Var.v.met"), "set v.met true")) == "menu(o0)"

    def test_with_no_survivor_it_ends_and_one_back_undoes_it(self, rules):
        session = self.menu(rules, "!Var.v.met", "!Var.v.met")
        before = session.now
        assert outline(send(session, "set v.met true")) == "ended(conditions_false@hub)"
        session.back()
        assert session.now is before

    def test_a_write_by_the_game_withdraws_nothing(self, rules):
        session = self.menu(rules, None, "!Var.v.met")
        menu = session.now.state.prompt
        assert Invalidated() not in session.do(SetVariable("v.met", True, by_game=True))
        assert session.now.state.prompt is menu

    def test_the_selectors_answer_stands(self, rules):
        fork = start("s", "a>>p", "a>>q", "b>>r", output_selector="Fn.game.Roll()")
        stubs = {"game.Roll": {"sequence": ["a", "b"]}}
        session = session_of(*DECLARED, fork, player("p"), player("q"), player("r"), rules=rules, stubs=stubs)
        menu = "menu(p,q)" if rules == "guide" else "menu(p)"
        assert outline(send(session, "start s", "set v.met true")) == f"Roll() {menu} {menu}"


@pytest.mark.parametrize("stub", [{}, {"unbound": False}, {"sequence": []}])
def test_a_stub_that_says_nothing_leaves_a_core_function_computed(stub):
    session = session_of(*DECLARED, start("s", do="Fn.tarinoi.SetFlag(Var.v.met)"), stubs={"tarinoi.SetFlag": stub})
    send(session, "start s")
    assert session.value("v.met") is True
