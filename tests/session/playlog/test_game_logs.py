"""Logs as a game's recorder writes them, knowing little."""

import json

import pytest

from tarinoi_debugger.session.playlog import read_log, replay, write_log
from tarinoi_debugger.session.playlog.accepting import accept_changes
from tarinoi_debugger.story.runner import Phase
from tests.builders import card, function, npc, start, story, variable

RICH = "Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"
CARDS = [
    start("s", "hello"),
    npc("hello", "rich", "poor"),
    npc("rich", "flow:end", when=RICH, once=True),
    npc("poor", "flow:end", y=1),
    variable("coins", 0),
    function("Pay", "void", "mutation"),
]
START, NEXT = {"kind": "start", "card": "s", "seen": []}, {"kind": "next"}


def said(card):
    return {"kind": "said", "card": card}


def coins(kind, value, **more):
    return {"kind": kind, "variable": "v.coins", "value": value, **more}


@pytest.fixture
def replayed(tmp_path):
    """Each log must also survive being saved again by the debugger."""

    def play(*lines, edits=()):
        path, tale = tmp_path / "game.playlog", story(*CARDS, *edits, rules="plugin")
        header = {"kind": "play_log", "version": 1, "rules": "plugin"}
        path.write_text("".join(json.dumps(line) + "\n" for line in (header, *lines)))
        result = replay(tale, read_log(path))
        write_log(path, result.session)
        again = replay(tale, read_log(path))
        assert (again.difference, again.session.now.state) == (None, result.session.now.state)
        return result

    return play


def test_a_first_read_is_the_starting_value_and_next_is_implied(replayed):
    result = replayed(START, said("hello"), coins("read", 7.0), said("rich"), {"kind": "ended"})
    assert (result.difference, result.notes) == (None, [])
    assert repr(result.session.steps[0].world.variables["v.coins"]) == "7"


@pytest.mark.parametrize("change", [[coins("set", 9, by_game=True), NEXT], [NEXT, coins("read", 9)]])
def test_the_game_changes_a_variable_between_lines(replayed, change):
    result = replayed(START, coins("read", 1), said("hello"), *change, said("rich"))
    assert (result.difference, result.session.value("v.coins")) == (None, 9)
    result.session.back()
    assert (result.session.now.state.card, result.session.value("v.coins")) == ("hello", 1)


@pytest.mark.parametrize(
    "payment",
    [
        [{"kind": "called", "function": "game.Pay", "args": [{}], "writes": {"v.coins": 9}}],
        [{"kind": "called", "function": "game.Pay"}, coins("read", 9)],
    ],
)
def test_a_games_function_writes_a_variable(replayed, payment):
    edits = [start("s", "rich", "poor", do="Fn.game.Pay(Ent.cast.hero)")]
    result = replayed(START, coins("read", 1), *payment, said("rich"), edits=edits)
    assert (result.difference, result.session.steps[1].writer("v.coins")) == (None, "s")


def test_core_functions_run_once_and_an_edit_to_them_shows(replayed):
    earning = {"kind": "called", "function": "tarinoi.IncrementCounter", "writes": {"v.coins": 5}}
    lines = START, coins("read", 3), earning, said("hello"), NEXT, coins("read", 5), said("rich")
    result = replayed(*lines, edits=[start("s", "hello", do="Fn.tarinoi.IncrementCounter(Var.v.coins, 2)")])
    assert (result.difference, result.session.value("v.coins")) == (None, 5)
    assert replayed(*lines).difference.card == "hello"


def test_each_start_brings_the_games_seen_set(replayed):
    spent = {**START, "seen": ["rich"]}, said("hello"), NEXT, said("poor")
    fresh = START, said("hello"), NEXT, coins("read", 9), said("rich")
    assert replayed(*spent, *fresh, *spent).difference is None


def test_system_lines_and_aborts_are_no_part_of_the_flow(replayed):
    lines = START, said("hello"), NEXT, said("__system__"), NEXT, said("poor"), {"kind": "ended", "aborted": True}
    result = replayed(*lines)
    assert (result.difference, result.session.now.state.card) == (None, "poor")


def test_an_error_with_nothing_after_it_is_a_stall(replayed):
    lines = START, said("hello"), NEXT, {"kind": "error", "message": "Card not found"}, NEXT
    result = replayed(*lines, edits=[npc("hello", "gone")])
    assert (result.difference, result.session.now.state.prompt.stalled) == (None, True)
    assert replayed(*lines).difference.recorded == "a stall with the error “Card not found”"
    assert replayed(*lines[:-1], said("poor")).difference is None


def test_an_unbound_function_asks_for_a_pin(replayed):
    edits = [start("s", "x"), card("x", "win>>hello", output_selector="Fn.game.Roll()")]
    unbound, pin = {"kind": "unbound", "function": "game.Roll"}, {"kind": "pin", "pin": "win"}
    assert replayed(START, unbound, {"kind": "pin_needed"}, pin, said("hello"), edits=edits).difference is None


def test_a_log_that_stops_in_the_middle_of_a_command_says_so(replayed):
    result = replayed(START, said("hello"), NEXT, edits=[npc("poor", when="Fn.game.Has()")])
    assert (result.difference, result.session.now.state.phase) == (None, Phase.QUESTION)
    assert result.notes == ["The log does not say how its last step (line 4) ended. It plays as far as it goes."]


@pytest.mark.parametrize("record", [coins("read", "7"), coins("set", "7", by_game=True)])
def test_a_difference_names_the_values_that_the_log_has_in_the_wrong_type(replayed, record):
    result = replayed(START, said("hello"), record, said("rich"))
    assert result.difference
    assert result.notes == ["The log sets v.coins to “7”, but it is declared as a number."]


def test_accepting_keeps_what_the_game_wrote_in_the_middle_of_a_step(tmp_path):
    header, pay = {"kind": "play_log", "version": 1, "rules": "plugin"}, {"kind": "called", "function": "game.Pay"}
    lines = header, START, said("gone"), NEXT, coins("read", 1), pay, coins("read", 9), said("rich")
    (tmp_path / "log").write_text("".join(json.dumps(line) + "\n" for line in lines))
    tale = story(*CARDS, npc("hello", "till"), card("till", "rich", "poor", do="Fn.game.Pay()"), rules="plugin")
    accepted = accept_changes(tale, read_log(tmp_path / "log"))
    assert (accepted.session.now.state.card, accepted.losses) == ("rich", [])


def test_the_starting_world_has_each_dialogues_first_seen_set(replayed):
    visits = [({**START, "seen": seen}, said("hello")) for seen in (["rich"], ["poor"])]
    assert set(replayed(*visits[0], *visits[1]).session.steps[0].world.seen["s"]) == {"rich"}
