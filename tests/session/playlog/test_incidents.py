"""What went wrong in a game's log, and what the engines' recorders write when a game misbehaves."""

import json

import pytest

from tarinoi_debugger.session.explain.why import explain
from tarinoi_debugger.session.playlog import read_log, replay, write_log
from tests.builders import card, document, function, jump, npc, player, project, start, variable

GODOT = {"kind": "play_log", "version": 1, "rules": "plugin", "engine": "godot"}
START, NEXT, END = {"kind": "start", "card": "s", "seen": []}, {"kind": "next"}, {"kind": "ended"}
ABORT = {"kind": "ended", "aborted": True}
PLAIN = [start("s", "a"), npc("a", "b"), npc("b", "flow:end")]
NULL_SPEAKER = [document("entity", "e-bob", "c-cast", "bob", is_player_character=None), npc("b", "flow:end", who="bob")]
SELECTING = [npc("a", "pass>>b", output_selector="Fn.game.Pick()"), function("Pick", "string")]
SET_FLAG = "Fn.tarinoi.SetFlag(Var.v.f)"


def said(card):
    return {"kind": "said", "card": card}


def asked(*cards):
    return {"kind": "asked", "options": [{"card": card} for card in cards]}


def value(kind, value, name="f", **more):
    return {"kind": kind, "variable": f"v.{name}", "value": value, **more}


def pick(result):
    return {"kind": "called", "function": "game.Pick", "args": [], "result": result}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.playlog"


@pytest.fixture
def replayed(path):
    def play(*lines, cards=(), **header):
        text = "".join(json.dumps(line) + "\n" for line in (GODOT | header, *lines))
        path.write_text(text.replace("\\u001b", "\x1b"))
        log = read_log(path)
        documents = {each["document_id"]: each for each in (*PLAIN, *cards)}
        return replay(log.story_in(project(*documents.values())), log)

    return play


def met(result):
    return [(each.kind, each.card, each.cause, each.step) for each in result.incidents]


@pytest.mark.parametrize(
    "after", [[], [ABORT], [{"kind": "hung", "card": "b"}], [{"kind": "exception", "message": "x"}]]
)
def test_a_hang_is_recorded_or_inferred_from_the_engines_rules(replayed, path, after):
    result = replayed(*[START, said("a"), NEXT, *after] * 2, cards=NULL_SPEAKER)
    assert (result.difference, result.notes) == (None, [])
    assert met(result) == [("hang", "b", "hang", 3), ("hang", "b", "hang", 6)]
    assert all("is_player_character" in each.message for each in result.incidents)
    write_log(path, result.session)
    assert met(replay(result.session.story, read_log(path))) == met(result)


def test_playing_on_where_godot_hangs_is_put_down_to_a_release_build(replayed):
    result = replayed(START, said("a"), NEXT, said("b"), cards=NULL_SPEAKER)
    assert result.difference.cause == "A release build of Godot can play on where a debug build hangs."


def test_a_hang_that_no_rule_foresees_is_a_difference_with_the_games_error(replayed):
    thrown = {"kind": "exception", "message": "Invalid index", "where": "res://addons/tarinoi/store.gd:7", "t": 61.5}
    result = replayed(START, said("a"), NEXT, thrown)
    [hang] = result.incidents
    assert (result.difference.recorded, hang.kind, hang.seconds) == ("a hang", "hang", 61.5)
    assert "store.gd:7: Invalid index." in hang.message


@pytest.mark.parametrize(
    "engine, thrown",
    [("godot", {"kind": "exception", "message": "Oh", "where": "res://store.gd:7"}), ("unity", {"kind": "hung"})],
)
def test_a_hang_in_the_games_own_code_is_no_change(replayed, engine, thrown):
    cards = [variable("f", False), npc("b", "flow:end", do=SET_FLAG)]
    result = replayed(START, said("a"), NEXT, thrown, START, said("a"), cards=cards, engine=engine)
    assert (result.difference, result.effects, met(result)) == (None, [], [("hang", "a", "hang", 2)])
    assert result.session.value("v.f") is False


def test_a_hang_in_a_function_is_a_change_only_if_the_call_is_gone(replayed):
    thrown = {"kind": "exception", "message": "no dice", "function": "game.Pick"}
    lines = START, said("a"), NEXT, thrown, pick(None), {"kind": "hung", "card": "b"}
    cards = [function("Pick", "boolean"), npc("a", "b", "c"), npc("b", when="Fn.game.Pick()"), npc("c", y=1)]
    result = replayed(*lines, cards=cards, engine="unity")
    assert (result.difference, met(result)) == (None, [("hang", "b", "hang", 2)])
    assert "Pick failed: no dice." in next(iter(result.incidents)).message
    assert replayed(*lines, cards=cards[:1], engine="unity").difference


@pytest.mark.parametrize("rest", [[], [ABORT], [START, said("a")]])
def test_silence_alone_is_no_hang(replayed, rest):
    result = replayed(START, said("a"), NEXT, *rest)
    assert (result.difference, met(result)) == (None, [])


def test_an_exception_explains_the_dead_end_that_it_led_to(replayed):
    thrown = {"kind": "exception", "message": "no such skill", "function": "game.Pick"}
    lines = START, said("a"), NEXT, thrown, pick(None), {"kind": "error", "message": "no pin ''"}
    result = replayed(*lines, cards=SELECTING, engine="unity")
    assert met(result) == [("engine_error", "a", "exception", 3), ("dead_end", "a", "selector_mismatch", 3)]
    assert all("Pick failed: no such skill." in each.message for each in result.incidents)
    assert explain(result.session)[-1].selector.trace.failure == "no such skill"


def test_an_error_that_play_survives_is_listed_and_changes_nothing(replayed):
    thrown = {"kind": "exception", "message": "Nonexistent 'bool' constructor.", "where": "res://addons/tarinoi/d.gd:7"}
    result = replayed(START, said("a"), thrown, NEXT, {"kind": "error", "message": "Odd"}, said("b"))
    assert (result.difference, met(result)) == (
        None,
        [("engine_error", "a", "exception", 2), ("engine_error", "b", "error", 3)],
    )
    assert "Godot counted it as false" in next(iter(result.incidents)).message


def test_a_dead_end_is_found_in_the_middle_of_a_log_and_just_past_a_change(replayed):
    lines = START, said("a"), NEXT, said("b"), NEXT, END, START, said("a")
    assert met(replayed(*lines, cards=[npc("b")])) == [("dead_end", "b", "no_connections", 4)]
    assert met(replayed(*lines, cards=[start("s", "b"), npc("b")])) == [("dead_end", "b", "no_connections", 3)]
    assert met(replayed(*lines, cards=[npc("a")])) == []  # That one is today's, and a difference.


def test_one_change_hides_no_other_before_the_next_choice(replayed):
    lines = [START, *(each for name in "abcde" for each in (said(name), NEXT)), END]
    cards = npc("a", "c"), npc("c", "d"), npc("d", "new"), npc("new", "e"), npc("e", "flow:end")
    assert [(each.card, each.line) for each in replayed(*lines, cards=cards).differences] == [("a", 5), ("d", 11)]


def test_an_abort_at_a_system_line_runs_no_later_effect(replayed):
    cards = *SELECTING, npc("b", "flow:end", do=SET_FLAG), variable("f", False)
    result = replayed(START, said("a"), NEXT, pick("pass"), said("__system__"), ABORT, START, said("a"), cards=cards)
    assert (result.difference, result.session.value("v.f"), result.session.branches) == (None, False, [])


def test_play_that_goes_on_after_an_abort_is_followed(replayed):
    cards = start("s", "x", "y"), player("x", "a"), player("y", y=1)
    lines = START, asked("x", "y"), {"kind": "choose", "card": "x"}, ABORT, said("a"), NEXT, said("b")
    result = replayed(*lines, cards=cards)
    assert (result.difference, result.session.now.state.card) == (None, "b")


def test_a_visit_left_at_an_open_question_does_not_keep_the_next_from_its_seen_set(replayed):
    asking = npc("a", "b", do="Fn.tarinoi.SetText(Var.v.f, Fn.game.Pick())")
    cards = start("s", "x", "y"), player("x", "a", once=True), player("y", y=1), asking
    lines = START, asked("x", "y"), {"kind": "choose", "card": "x"}, START, asked("x", "y")
    assert replayed(*lines, cards=cards).difference is None


@pytest.mark.parametrize("edit", [value("set", False, by_game=True), value("read", False)])
def test_the_games_write_within_a_step_comes_after_the_dialogues(replayed, edit):
    silent = card("x", "yes", "b", do=["Fn.game.Ping()", SET_FLAG])
    cards = start("s", "x"), silent, npc("yes", when="Var.v.f", y=-1), variable("f", False)
    ping = {"kind": "called", "function": "game.Ping"}
    result = replayed(START, ping, value("wrote", True), edit, said("b"), cards=cards)
    assert (result.difference, result.effects) == (None, [])


def test_a_seen_set_edited_during_a_hold_does_not_advance_twice(replayed):
    mark = {"kind": "mark_seen", "start": "s", "card": "x", "seen": True}
    result = replayed(START, said("a"), NEXT, mark, said("b"))
    assert (result.difference, "x" in result.session.seen("s")) == (None, True)


@pytest.mark.parametrize("line", [{"text": "a\x1bb"}, {"text": 5.0}, {"card": None, "text": None}])
def test_what_the_first_godot_recorder_wrote_for_an_odd_card_is_read(replayed, line):
    result = replayed(START, said("a") | line, NEXT, said("b"), engine=None, recorder="tarinoi_play_log.gd")
    assert (result.difference, result.session.story.rules) == (None, "godot")


def test_what_only_godot_does_is_named(replayed):
    far = [npc("a", "pass>>b", output_selector="Fn.game.Pick()", board="far"), npc("b", board="far")]
    error = {"kind": "error", "message": "Card not found: b in board"}
    lines = START, said("a"), NEXT, pick("pass"), said("__system__"), NEXT, error
    assert "system line" in replayed(*lines, cards=[start("s", "j"), jump("j", "a"), *far]).difference.cause

    numbered = [start("s", "2>>a", output_selector="Fn.game.Pick()")]
    lines = START, pick(2.0), {"kind": "error", "message": "Switch mismatch on card s: selector returned '2.0'"}
    assert "the float 2" in next(iter(replayed(*lines, cards=numbered).incidents)).message
    assert replayed(START, pick(2), said("a"), cards=numbered).difference is None

    lines = START, value("wrote", True), value("read", None), said("a")
    assert "drop a write to v.f" in replayed(*lines, cards=[start("s", "a", do=SET_FLAG)]).notes[0]
    listed = [variable("f", "calm", "list-reference")]
    assert "list reference" in replayed(START, value("read", None), said("a"), cards=listed).notes[0]


@pytest.mark.parametrize(
    ("claimed", "seen", "store"), [(None, [], False), (False, [], False), (True, [], True), (False, ["x"], True)]
)
def test_a_log_shows_whether_there_is_a_history_store_and_replays_so(replayed, path, claimed, seen, store):
    visit = said("a"), NEXT, END
    cards = [npc("a", "flow:end", once=True)]
    result = replayed(START, *visit, START | {"seen": seen}, *visit, cards=cards, history_store=claimed)
    assert (result.difference, result.session.story.history_store) == (None, store)
    write_log(path, result.session)
    assert (read_log(path).recording.history_store is not False) == store


def test_a_log_tells_of_its_game(replayed, path):
    facts = {"engine_version": "4.6", "build": "1.2", "started": "2026-03-01T14:05:00Z", "history_store": True}
    replayed(START, said("a") | {"t": 125}, **facts)
    told = "Recorded in Godot 4.6, build 1.2, begun 2026-03-01T14:05:00Z, 2:05 long, with a history store."
    assert read_log(path).recording.in_words() == told


LOOK = value("read", False, looked=True)
GATED = [npc("yes", when="Var.v.f", y=-1), variable("f", False)]


@pytest.mark.parametrize("edit", [value("set", True, by_game=True), value("read", True)])
def test_a_look_within_a_step_is_no_use_of_the_variable(replayed, edit):
    result = replayed(START, said("a"), NEXT, LOOK, edit, said("yes"), cards=[npc("a", "yes", "b"), *GATED])
    assert (result.difference, result.effects) == (None, [])


def test_what_a_look_finds_after_a_stall_did_not_cause_it(replayed):
    stall = value("read", False), {"kind": "error"}
    cards = start("s", "yes", "x"), card("x", "gone"), *GATED
    result = replayed(START, *stall, value("read", True, looked=True), START, said("yes"), cards=cards)
    assert (result.difference, result.effects) == (None, [])
