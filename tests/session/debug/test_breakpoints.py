import pytest

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.debug.breakpoints import Breakpoint, Breakpoints, On, run_backward, run_forward
from tarinoi_debugger.session.debug.watches import Watch
from tarinoi_debugger.session.run.edits import LoadWorld
from tarinoi_debugger.session.run.history import History
from tarinoi_debugger.session.world.world_file import world_from_json
from tests.builders import card, function, npc, options, player, start, variable
from tests.playing import RULES, send, session_of

ADD = "Fn.tarinoi.IncrementCounter(Var.v.coins, 1)"
DOCUMENTS = (
    variable("coins", 3),
    variable("met", False),
    variable("class", "thief"),
    function("Lucky"),
    function("Roll", effect="side-effect"),
    start("s", "hello"),
    npc("hello", "quiet"),
    card("quiet", "hub", do=ADD),
    npc("hub", "again", "leave"),
    player("again", "hello"),
    player("leave"),
)


def hits(session, *breakpoints):
    return [step for step in session.steps if Breakpoints(breakpoints).hit(session, step)]


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(
    ("card", "times"), [("s", 1), ("hello", 2), ("quiet", 2), ("hub", 2), ("again", 1), ("leave", 1)]
)
def test_a_card_hits_once_each_time_play_reaches_it(rules, card, times):
    session = session_of(*DOCUMENTS, rules=rules)
    send(session, "start s", "next", "next", "choose again", "next", "next", "choose leave")
    assert [step.state.card for step in hits(session, Breakpoint(On.CARD, card))] == [card] * times
    assert not hits(session, Breakpoint(On.CARD, card, enabled=False))
    assert hits(session, Breakpoint(On.DEAD_END)) == [session.now]


def test_a_variable_hits_only_when_it_changes():
    session = session_of(*DOCUMENTS)
    send(session, "set v.coins 3", "set v.coins 4")
    session.do(LoadWorld(world_from_json({}, "test")))
    assert [step.number for step in hits(session, Breakpoint(On.VARIABLE, "v.coins"))] == [2, 3]


def test_runs_follow_the_record_and_then_play_on():
    session, breakpoints = session_of(*DOCUMENTS), Breakpoints([Breakpoint(On.CARD, "hub", "coins = 5")])
    send(session, "start s")
    assert "A menu is open" in list(run_forward(session, breakpoints, {}))[-1]
    send(session, "choose again", "next", "next", "choose leave")
    list(run_backward(session, breakpoints))
    stop = session.now
    assert (stop.state.card, session.value("v.coins")) == ("hub", 5)
    assert "first step" in list(run_backward(session, breakpoints))[-1]
    list(run_forward(session, breakpoints, {}))
    assert session.now is stop
    assert "last step" in list(run_forward(session, breakpoints, {}))[-1]
    assert not session.branches


def test_the_history_follows_branches():
    session, history = session_of(*DOCUMENTS), History()
    send(session, "set v.coins 1", "set v.coins 2", "set v.met true")
    history.follow(session)
    session.go_to(1)
    send(session, "set v.met true")
    history.follow(session)
    assert (history.writes("v.coins"), history.writes("v.met")) == ([1], [2])
    session.switch_to(session.branches[0])
    history.follow(session)
    assert (history.writes("v.coins"), history.writes("v.met")) == ([1, 2], [3])


def read(text, session=None):
    session = session or session_of(*DOCUMENTS)
    return Watch(session.story, text).read(session.now.world, None)


@pytest.mark.parametrize("text", ["coins", " Coins ", "v.coins", "Var.v.coins", "var.V.COINS"])
def test_a_variable_is_found_however_it_is_named(text):
    assert read(text) == 3


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Fn.tarinoi.NumberAtLeast(Var.v.coins, 3)", True),
        ("NumberAtLeast(coins, 4)", False),
        ("coins ≥ 3 AND not met", True),
        ("coins>-1&&!met", True),
        ("met || coins != 3", False),
        ("class = “thief”", True),
        ("class == 'a = b'", False),
        ("met = 0", False),
    ],
)
def test_conditions_in_either_spelling(text, value):
    assert read(text) is value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("coinz", "There is no variable coinz. Did you mean coins?"),
        ("Var.v.coinz", "Did you mean v.coins?"),
        ("Luky()", "Did you mean Lucky?"),
        ("Lucky()", "Give it a stub"),
        ("Roll()", "Roll has an effect"),
        (ADD, "IncrementCounter has an effect"),
        ("class > 2", "“thief” is not one"),
        ("coins >", "cannot be read"),
        ("coins + 1", "cannot be read"),
        ("!" * 100 + "met", "nested deeper"),
        ("(" * 5000, "cannot be read"),
    ],
)
def test_mistakes_are_explained(text, message):
    with pytest.raises(InputError) as error:
        read(text)
    assert message in str(error.value)


def test_a_lists_option_is_named_as_cards_show_it():
    lists = options("trades", thief="thief", cook="chef", coins=0), options("jobs", thief="thief", cook="cook")
    session = session_of(*DOCUMENTS, *lists)
    assert read("class = thief", session) is True
    assert read("coins", session) == 3
    with pytest.raises(InputError, match=r"Write Ls\.lists\.jobs\.cook or Ls\.lists\.trades\.cook\."):
        read("class = cook", session)


def test_reading_never_moves_a_stub():
    session = session_of(*DOCUMENTS, stubs={"game.Lucky": {"sequence": [True, False]}})
    assert [read("Lucky()", session) for _ in range(2)] == [True, True]
