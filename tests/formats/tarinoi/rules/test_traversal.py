"""The traversal table, row by row: the same cards under `guide` and under `plugin`."""

import pytest

from tarinoi_debugger.story.events import Called
from tarinoi_debugger.story.values import CardRef
from tests.builders import card, draft, jump, npc, player, start, variable
from tests.playing import RULES, outline, send, session_of, warnings

END = "flow:end"
YES, NO, PICK = "Fn.game.Yes()", "Fn.game.No()", "Fn.game.Pick()"
ACT = "Fn.game.Act()"
WORLD = {
    "stubs": {
        "game.Yes": {"returns": True},
        "game.No": {"returns": False},
        "game.Pick": {"returns": "left"},
        "game.Default": {"returns": "default"},
        "game.Lost": {"unbound": True},
    },
    "seen": {"s": ["used"]},
}
A, B = npc("a", END), npc("b", END, y=10)
P, Q = player("p", END), player("q", END, y=10)


def row(name, cards, guide, plugin=None):
    """What `start s` comes to. Without `plugin`, both rule sets agree."""
    return pytest.param(cards, {"guide": guide, "plugin": plugin or guide}, id=name)


def wired(id, *connections, **more):
    document = start(id, **more)
    document["payload"]["connections"] = list(connections)
    return document


def selecting(selector, *wires, **more):
    return [start("s", *wires, output_selector=selector, **more), A, B, P, Q]


MISMATCH = "selector_mismatch@s)"
ROWS = [
    row("silent cards", [start("s", "k", do=ACT), card("k", "m"), card("m", "a", kind="media"), A], "Act() a"),
    row("a kind we do not know", [start("s", "k"), card("k", "a", kind="hologram", do=ACT), A], "Act() a"),
    row("no wires", selecting(PICK), "ended(no_connections@s)"),
    row("no wire has a target", [wired("s", "default")], "ended(no_target@s)"),
    row("a pin's condition", [start("s", "a", pins={"default": NO}), A], "No() ended(conditions_false@s)", "a"),
    row(
        "a pin's condition, for each wire and before the entry's",
        [start("s", "p", "q", pins={"default": YES}), player("p", when=NO), Q],
        "Yes() No() Yes() q",
        "No() menu(q)",
    ),
    row(
        "spent comes before every condition",
        [start("s", "used", "a", pins={"default": YES}), npc("used", once=True, when=NO), A],
        "Yes() a",
        "a",
    ),
    row("the end beside a card", [start("s", "a", END), npc("a", when=YES)], "Yes() a", "ended(flow_end@s)"),
    row(
        "the end when nothing survives",
        [start("s", "a", END), npc("a", when=NO)],
        "No() ended(flow_end@s)",
        "ended(flow_end@s)",
    ),
    row(
        "the end behind a false pin",
        [start("s", f"x>>{END}", pins={"x": NO})],
        "No() ended(conditions_false@s)",
        "ended(flow_end@s)",
    ),
    row("a selector", selecting(PICK, "right>>a", "left>>b", pins={"left": NO}), "Pick() b"),
    row("a selected pin's wires", selecting(PICK, "left>>q", "left>>p"), "Pick() menu(p,q)", "Pick() menu(q)"),
    row("a selector and default wires", selecting(PICK, "a"), f"Pick() ended({MISMATCH}", "a"),
    row(
        "default selected", selecting("Fn.game.Default()", "a", "x>>b"), "Default() a", f"Default() stalled({MISMATCH}"
    ),
    row("the wrong case", selecting(PICK, "Left>>a"), f"Pick() ended({MISMATCH}", f"Pick() stalled({MISMATCH}"),
    row("a malformed selector", selecting("Fn.game.Pick(", "x>>a"), f"ended({MISMATCH}", "pins(x)"),
    row("an unfilled selector", selecting("Fn.game.Pick($it)", "x>>a"), f"ended({MISMATCH}", "pins(x)"),
    row("an unbound selector", selecting("Fn.game.Lost()", "x>>a"), f"ended({MISMATCH}", "pins(x)"),
    row("named pins, no selector", selecting(None, "y>>q", "a", "x>>p"), "menu(a,p,q)", "pins(y,x)"),
    row(
        "a false only way",
        [start("s", "k"), npc("k", "a", when=NO, do=ACT), A],
        "No() ended(conditions_false@s)",
        "No() a",
    ),
    row(
        "a false jump card",
        [start("s", "j"), jump("j", "a", when=NO), A],
        "No() ended(conditions_false@s)",
        "No() ended(no_connections@j)",
    ),
    row(
        "a jump to a false card",
        [start("s", "j"), jump("j", "k"), npc("k", "a", when=NO), A],
        "No() ended(conditions_false@j)",
        "No() a",
    ),
    row(
        "a spent only way",
        [start("s", "used"), npc("used", once=True, when=YES)],
        "ended(spent@used)",
        "Yes() ended(spent@used)",
    ),
    row(
        "spent and false", [start("s", "used"), npc("used", "a", once=True, when=NO), A], "ended(spent@used)", "No() a"
    ),
    row("a spent blank", [start("s", "used"), card("used", "a", once=True), A], "ended(spent@used)", "a"),
    row("a jump to a spent card", [start("s", "j"), jump("j", "used"), npc("used", once=True)], "ended(spent@used)"),
    row("a blank among several", [start("s", "k", "q"), card("k", when=YES), Q], "Yes() menu(k,q)", "menu(q)"),
    row("a missing card among several", [start("s", "gone", "a"), A], "a"),
    row("a missing only way", [start("s", "gone")], "ended(missing_card@s)", "stalled(missing_card@s)"),
    row("all missing", [start("s", "gone", "lost")], "ended(missing_card@s)", "ended(no_target@s)"),
    row("a wire to another board", [start("s", "a"), npc("a", board="annex")], "a", "stalled(missing_card@s)"),
    row("another board among several", [start("s", "a", "b"), npc("a", board="annex"), B], "a", "b"),
    row("a wire to a note", [start("s", "k"), card("k", "a", kind="annotation"), A], "ended(missing_card@s)", "a"),
    row("a backdrop among several", [start("s", "k", "a"), card("k", kind="backdrop"), A], "a"),
    row(
        "none survives, one spent",
        [start("s", "used", "k"), npc("used", once=True), npc("k", when=NO)],
        "No() ended(spent@s)",
    ),
    row("none survives", [start("s", "k", "gone"), npc("k", when=NO)], "No() ended(conditions_false@s)"),
    row("no line among several", [start("s", "k", "m"), card("k"), card("m")], "menu(k,m)", "ended(no_target@s)"),
    row("the topmost NPC line", [start("s", "b", "a"), A, B], "a"),
    row("lines of nobody", [start("s", "k", "a"), npc("k", who=None, y=5), A], "menu(a,k)", "a"),
    row("line_mode npc wins", [start("s", "k", "b"), player("k", line_mode="npc"), B], "k"),
    row("line_mode pc wins", [start("s", "k", "q"), npc("k", line_mode="pc"), Q], "menu(k,q)"),
    row("NPC lines among options", [start("s", "a", "p", "q"), A, P, Q], "menu(a,p,q)", "menu(p,q)"),
    row(
        "one survivor of several",
        [start("s", "k", "m"), npc("k", when=YES), npc("m", when=NO)],
        "Yes() No() k",
        "Yes() No() Yes() k",
    ),
    row("a lone player line", [start("s", "p"), player("p", do=ACT)], "Act() p", "menu(p)"),
    row(
        "tested in wire order, shown by y",
        [start("s", "k", "m", "q", "p"), player("k", y=None, when=YES), player("m", y=10, when=f"!{NO}"), P, Q],
        "Yes() No() menu(p,m,q,k)",
    ),
    row("repeated wires", [start("s", "p", "p", "q"), player("p", when=YES), Q], "Yes() menu(p,q)"),
    row("two pins to one card", [start("s", "x>>p", "y>>p", "x>>q"), P, Q], "menu(p,q)", "pins(x,y)"),
    row(
        "a negative number",
        [start("s", "a"), npc("a", when="Fn.tarinoi.NumberAtMost(0, -1)")],
        "NumberAtMost() ended(conditions_false@s)",
        "a",
    ),
    row("a jump to another board", [start("s", "j"), jump("j", "a", do=ACT), npc("a", board="annex")], "Act() a"),
    row(
        "a jump in the guide's spelling",
        [start("s", "j"), card("j", kind="jump", data={"target_collection_id": "board", "target_card_id": "a"}), A],
        "a",
        "stalled(bad_jump@j)",
    ),
    row("a jump to nothing", [start("s", "j"), jump("j", None)], "ended(bad_jump@j)", "stalled(bad_jump@j)"),
    row("a jump to a lost card", [start("s", "j"), jump("j", "gone")], "ended(bad_jump@j)", "stalled(bad_jump@j)"),
    row("a start card's condition", [start("s", "a", when=NO, do=ACT), A], "Act() a", "No() a"),
    row(
        "a silent loop",
        [start("s", "k"), card("k", "m", do=ACT), card("m", "k")],
        "Act() ended(loop@k)",
        "Act() stalled(loop@k)",
    ),
    row(
        "an uncommitted tombstone",
        [start("s", "a"), A, draft(A, is_tombstone=True)],
        "ended(missing_card@s)",
        "a",
    ),
    row("a malformed condition passes", [start("s", "a"), npc("a", when="false &&")], "a"),
    row("an unfilled condition passes", [start("s", "a"), npc("a", when='Fn.game.No("$")')], "a"),
    row("unusable effects", [start("s", "a", do=["Fn.game.Act(", "Fn.game.Act($x)", f" {ACT}"]), A], "a"),
    row("an unbound effect", [start("s", "a", do=f"Fn.game.Lost({YES})"), A], "a"),
    row("an unbound condition", [start("s", "k", "b"), npc("k", when=f"Fn.game.Lost({YES})"), B], "b"),
    row("short circuits", [start("s", "a"), npc("a", when=f"{NO} && {ACT} || {YES} || {ACT}")], "No() Yes() a"),
    row("a nested call comes first", [start("s", "a", do=f"Fn.game.Act({YES})"), A], "Yes() Act() a"),
    row(
        "props order the effects",
        [start("s", "a", do=[YES, NO, ACT], props=[{"name": "effect2"}, {"name": "effect1"}]), A],
        "Act() No() Yes() a",
    ),
]


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(("cards", "expected"), ROWS)
def test_row(cards, expected, rules):
    assert outline(send(session_of(*cards, rules=rules, **WORLD), "start s")) == expected[rules]


@pytest.mark.parametrize("rules", RULES)
def test_an_option_runs_and_is_seen_only_when_chosen(rules):
    cards = start("s", "hub"), npc("hub", "p", "q", "r"), player("p", "hub", do=ACT), Q, player("r", "hub", once=True)
    session = session_of(*cards, rules=rules)
    assert outline(send(session, "start s", "next")) == "hub menu(p,r,q)"
    assert set(session.now.state.seen) == {"hub"}
    assert outline(send(session, "choose p", "next", "choose r", "next")) == "Act() hub menu(p,r,q) hub menu(p,q)"
    assert [(option.card, option.available, option.visited) for option in session.now.state.prompt.options] == [
        ("p", True, True),
        ("r", False, True),
        ("q", True, False),
    ]


@pytest.mark.parametrize(
    ("rules", "wires", "offered", "flaw"),
    [
        ("guide", ["pass>>a"], ("pass", "fail"), "that pin has no wire"),
        ("plugin", ["pass>>a"], ("pass", "fail"), "that pin has no wire"),
        ("plugin", ["a", "pass>>a", "fail>>a"], ("pass", "fail", "default"), "the plugins never follow that pin"),
    ],
)
def test_a_selector_is_offered_the_pins_that_lead_nowhere_last(rules, wires, offered, flaw):
    check = card("k", *wires, pins={"default": None, "fail": None}, output_selector=PICK)
    session = session_of(start("s", "k"), check, A, rules=rules)
    assert send(session, "start s")[-1].choices == offered
    assert flaw in send(session, f'answer "{offered[-1]}"')[-1].message


def test_a_pin_prompt_does_not_reset_the_loop_guard():
    session = session_of(start("s", "k"), card("k", "again>>k"), rules="plugin")
    assert outline(send(session, "start s", "pin again")) == "pins(again) stalled(loop@k)"


@pytest.mark.parametrize(
    ("rules", "first", "second"), [("guide", ["s", "j", "a"], "s"), ("plugin", [None, "s", "s"], "a")]
)
def test_the_context_card(rules, first, second):
    show = "Fn.game.Show(Card.CurrentContextCard)"
    session = session_of(start("s", "j", do=show), jump("j", "a", do=show), npc("a", END, do=show), rules=rules)
    calls = [event.args for event in send(session, "start s", "next", "start s") if isinstance(event, Called)]
    assert calls[:4] == [(CardRef(card),) for card in [*first, second]]


@pytest.mark.parametrize(("rules", "second_visit"), [("guide", "ended(spent@a)"), ("plugin", "a")])
def test_a_stalled_game_loses_the_seen_set(rules, second_visit):
    session = session_of(start("s", "a"), npc("a", "gone", once=True), rules=rules)
    send(session, "start s", "next")
    assert set(session.now.state.seen) == {"a"}
    assert outline(send(session, "start s")) == second_visit


@pytest.mark.parametrize("rules", RULES)
def test_each_start_card_keeps_its_own_seen_set(rules):
    cards = start("s", "k"), start("t", "j"), jump("j", "k"), card("k", "a"), npc("a", END, once=True)
    session = session_of(*cards, rules=rules)
    assert outline(send(session, "start s")) == "a"
    assert outline(send(session, "start s")) == "ended(spent@a)", "a visit that is cut short is saved too"
    assert outline(send(session, "start k")) == "ended(spent@a)", "any other card borrows the nearest start's"
    assert outline(send(session, "start t")) == "a"


@pytest.mark.parametrize("rules", RULES)
def test_a_flaw_is_reported_once_with_its_position(rules):
    session = session_of(variable("n", 0), start("s", "a"), npc("a", "a", when="Var.v.n > 1"), rules=rules)
    (warning,) = warnings(send(session, "start s", "next", "next"))
    assert "character 9" in warning
