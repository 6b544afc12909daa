"""Every verdict under both rule sets, forecast at a line and then read from the record."""

from typing import NamedTuple

import pytest

from tarinoi_debugger.session.explain.why import describe, explain
from tarinoi_debugger.story.events import Verdict
from tests.builders import card, function, jump, npc, player, start, variable
from tests.playing import RULES, send, session_of

WORLD = {
    "stubs": {"game.Roll": {"sequence": ["pass", "fail"]}, "game.Lost": {"unbound": True}},
    "seen": {"s": ["used", "used_npc"]},
}
TARGETS = [
    variable("met", False),
    variable("coins", 3),
    function("Has"),
    player("a"),
    player("b"),
    player("locked", when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"),
    player("used", once=True),
    player("maybe", when="Fn.game.Has()"),
    player("never", when="Var.v.met && Fn.game.Has()"),
    player("far", board="annex"),
    npc("high", y=-10, text="From above."),
    npc("low", y=10),
    npc("maybe_npc", y=-20, when="Fn.game.Has()"),
    npc("locked_npc", "low", when="Var.v.met"),
    npc("used_npc", once=True),
    card("blank", "low"),
    card("note", kind="annotation"),
]


class Hub(NamedTuple):
    """The wires of the line that play stands at, and their verdicts under each rule set."""

    wires: str
    guide: str
    plugin: str
    fields: dict | None = None

    def session(self, rules):
        hub = npc("hub", *self.wires.split(), **(self.fields or {}))
        session = session_of(start("s", "hub"), hub, *TARGETS, rules=rules, **WORLD)
        send(session, "start s")
        return session


ROLL = {"output_selector": "Fn.game.Roll()"}
HUBS = {
    "one line": Hub("low", "taken", "taken"),
    "the end": Hub("flow:end", "taken", "taken"),
    "a menu": Hub("a b", "offered offered", "offered offered"),
    "a lone player line": Hub("a", "taken", "offered"),
    "a false option": Hub("a locked b", "offered condition_false offered", "offered condition_false offered"),
    "all false": Hub("locked locked_npc", "condition_false condition_false", "condition_false condition_false"),
    "a false only way": Hub("locked_npc", "condition_false", "skipped"),
    "a false pin": Hub("low", "condition_false", "taken", {"pins": {"default": "Var.v.met"}}),
    "a spent option": Hub("used a b", "spent offered offered", "spent offered offered"),
    "a spent only way": Hub("used_npc", "spent", "spent"),
    "a selector": Hub("fail>>high pass>>low", "not_selected taken", "not_selected taken", ROLL),
    "a selector astray": Hub("x>>high y>>low", "not_selected not_selected", "not_selected not_selected", ROLL),
    "a selected pin's two wires": Hub("pass>>a pass>>b", "offered offered", "offered dropped", ROLL),
    "default beside a named pin": Hub("high pass>>low", "not_selected taken", "dropped taken", ROLL),
    "a selected false card": Hub("pass>>locked_npc", "condition_false", "skipped", ROLL),
    "an unbound selector": Hub("pass>>low", "not_selected", "unknown", {"output_selector": "Fn.game.Lost()"}),
    "two NPC lines": Hub("low high", "outranked taken", "outranked taken"),
    "a card beside the end": Hub("low flow:end", "taken outranked", "preempted taken"),
    "the end on another pin": Hub("pass>>low fail>>flow:end", "taken not_selected", "preempted taken", ROLL),
    "an NPC line among options": Hub("a low b", "offered offered offered", "offered dropped offered"),
    "a blank among options": Hub("a blank b", "offered offered offered", "offered dropped offered"),
    "a deleted card": Hub("gone", "missing", "missing"),
    "a deleted card among others": Hub("gone low", "missing taken", "missing taken"),
    "another board": Hub("far a", "offered offered", "missing offered"),
    "a note": Hub("note low", "missing taken", "dropped taken"),
    "a question never reached": Hub("never a b", *["condition_false offered offered"] * 2),
    "a repeated wire": Hub("low low", "taken", "taken"),
}


def verdicts(explanation):
    return " ".join(way.verdict for way in explanation.ways)


def last_record(session):
    """At a line Describe looks ahead, so the record is read from the step itself."""
    return " ".join(ruling.verdict for ruling in session.now.decision.rulings)


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("hub", HUBS.values(), ids=HUBS)
def test_the_forecast_and_the_record_agree_with_the_rules(hub, rules):
    session = hub.session(rules)
    forecast = describe(session)
    assert (forecast.card, forecast.forecast, verdicts(forecast)) == ("hub", True, getattr(hub, rules))
    send(session, "step")
    assert last_record(session) == getattr(hub, rules)
    record = next(each for each in explain(session) if each.card == "hub")
    assert [(way.wire, way.sentence) for way in record.ways] == [(way.wire, way.sentence) for way in forecast.ways]


def test_the_cases_cover_every_verdict():
    assert {verdict for hub in HUBS.values() for verdict in hub.plugin.split()} == set(Verdict)


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(("name", "at"), [("a false option", "menu"), ("all false", "ended")])
def test_at_a_menu_or_an_ending_describe_explains_what_led_there(name, at, rules):
    session = HUBS[name].session(rules)
    send(session, "next")
    record = describe(session)
    assert (session.now.state.phase, record.card, record.forecast) == (at, "hub", False)
    assert verdicts(record) == getattr(HUBS[name], rules)


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(
    ("wires", "fields", "forecast", "answer", "record"),
    [
        ("maybe a b", None, "unknown offered offered", "true", "offered offered offered"),
        ("maybe a b", None, "unknown offered offered", "false", "condition_false offered offered"),
        ("maybe_npc low", None, "unknown unknown", "true", "taken outranked"),
        ("maybe_npc low used", None, "unknown unknown spent", "false", "condition_false taken spent"),
        ("x>>high y>>low", {"output_selector": "Fn.game.Has()"}, "unknown unknown", '"y"', "not_selected taken"),
    ],
)
def test_a_verdict_is_unknown_until_the_answer_that_it_needs(wires, fields, forecast, answer, record, rules):
    session = Hub(wires, "", "", fields).session(rules)
    assert verdicts(describe(session)) == forecast
    assert "Has()" in describe(session).ways[0].sentence
    send(session, "next")
    assert verdicts(describe(session)) == forecast
    send(session, f"step answer {answer}")
    assert last_record(session) == record


def test_under_the_plugins_named_pins_are_unknown_until_one_is_picked():
    session = Hub("x>>high y>>low", "", "").session("plugin")
    send(session, "next")
    assert verdicts(describe(session)) == "unknown unknown"
    send(session, "pin y")
    assert last_record(session) == "not_selected taken"


@pytest.mark.parametrize(
    ("target", "guide", "plugin"),
    [("low", "taken", "taken"), ("locked_npc", "condition_false", "skipped"), ("gone", "missing", "missing")],
)
def test_a_jump_is_described_as_one_wire(target, guide, plugin):
    for rules, expected in zip(RULES, (guide, plugin), strict=True):
        session = session_of(start("s", "j"), jump("j", target), *TARGETS, rules=rules)
        send(session, "step start s", "step")
        assert [(way.wire.target, way.verdict) for way in describe(session).ways] == [(target, expected)]


@pytest.mark.parametrize(
    ("name", "rules", "target", "words"),
    [
        ("a false option", "guide", "locked", ["coins is 3", "at least 5"]),
        ("a false pin", "guide", "low", ["default", "met is false"]),
        ("a false only way", "plugin", "locked_npc", ["skip", "met is false"]),
        ("a spent option", "plugin", "used", ["shown once"]),
        ("a selector", "guide", "high", ["Roll()", "“pass”", "“fail”"]),
        ("two NPC lines", "plugin", "low", ["From above."]),
        ("a card beside the end", "plugin", "low", ["at once"]),
        ("another board", "plugin", "far", ["another board"]),
        ("a deleted card", "guide", "gone", ["gone"]),
    ],
)
def test_the_sentence_names_the_cause(name, rules, target, words):
    (sentence,) = (way.sentence for way in describe(HUBS[name].session(rules)).ways if way.wire.target == target)
    assert [word for word in words if word not in sentence] == []
