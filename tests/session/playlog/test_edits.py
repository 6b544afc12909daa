"""A recorded run meets a project that has been edited since."""

import pytest

from tarinoi_debugger.session.explain.why import describe, explain
from tarinoi_debugger.session.playlog import carry_over, read_log, replay, write_log
from tarinoi_debugger.story.events import Verdict
from tarinoi_debugger.story.runner import Phase
from tests.builders import card, function, npc, player, start, story, variable
from tests.playing import outline, send, session_of

KEY, MAP = 'Fn.game.Has("key")', 'Fn.game.Has("map")'
CARDS = [
    start("s", "hello"),
    npc("hello", "hub"),
    card("hub", "a", "b", "c"),
    player("a", "bye", when=KEY),
    player("b", "bye", y=1, do="Fn.game.Wave()"),
    player("c", "bye", y=2, when=MAP),
    npc("bye", "flow:end"),
    npc("other", "flow:end"),
    variable("n", 0),
    function("Has", args=["item"]),
    function("Wave", "void", "side-effect"),
]
TO_THE_END = ("start s", "set v.n 4", "next", "answer true", "answer false", "choose b", "next")


def played(*commands):
    session = session_of(*CARDS)
    send(session, *(commands or TO_THE_END))
    return session


@pytest.fixture
def after(tmp_path):
    """Replays a run on the project with some cards replaced."""

    def replayed(*edits, run=None):
        write_log(tmp_path / "run.playlog", run or played())
        return replay(story(*CARDS, *edits), read_log(tmp_path / "run.playlog"))

    return replayed


def test_a_moved_wire_names_the_step_the_card_and_the_line(after):
    result = after(player("b", "other", y=1))
    difference = result.difference
    assert (difference.step, difference.card, difference.line) == (9, "b", 11)
    assert (difference.recorded, difference.actual) == (
        "the line “Line bye.” (card bye)",
        "the line “Line other.” (card other)",
    )
    assert difference.message.startswith("Step 9, at “Line b.” (card b): ")
    assert describe(result.session).card == "b"


def test_why_shows_the_condition_that_now_turns_the_recorded_line_down(after):
    result = after(start("s", "hello", "x"), npc("hello", "hub", when="false"), card("x", "other", y=5))
    assert result.difference.card == "s"
    assert describe(result.session).ways[0].verdict is Verdict.CONDITION_FALSE


def test_why_keeps_a_decision_that_took_an_answer_from_the_log(after):
    result = after(card("hub", "other"), npc("other", "flow:end", when=KEY))
    assert [each.card for each in explain(result.session) if not each.forecast][-1] == "hub"


@pytest.mark.parametrize(
    ("edit", "actual"),
    [
        (player("a", "bye", when="false"), "the line “Line b.”"),
        (player("c", "bye", y=2), "a menu of"),
        (npc("bye"), "a dead end (no wires)"),
        (player("c", "bye", when='Fn.game.Has("rope")'), "a call of Has(“rope”), which the log has no answer for"),
        (card("s", kind="annotation"), "a refusal"),
    ],
)
def test_a_change_of_flow_is_a_difference(after, edit, actual):
    assert after(edit).difference.actual.startswith(actual)


@pytest.mark.parametrize(
    ("edits", "note"),
    [
        ([npc("bye", "flow:end", text="Farewell.")], "Card bye was reworded: “Line bye.” is now “Farewell.”"),
        ([player("a", "bye", when=KEY, y=9)], "The options a, b now come in the order b, a."),
        ([player("b", "bye", y=1)], "A recorded call of Wave is no longer made."),
        ([npc("bye", "flow:end", do="Fn.game.Wave(1)")], "Card bye calls Wave, which the log does not have there."),
        ([npc("bye", "flow:end", when=KEY)], "Card bye has a new call of Has(“key”). It got its earlier answer, true."),
        ([npc("bye", "x"), card("x", "flow:end")], "The dialogue ended at card bye, and now ends at card x."),
        ([card("hub", "c", "b", "a")], None),
        ([player("a", "bye")], None),
        ([npc("hello", "x"), card("x", "y"), card("y", "hub")], None),
    ],
)
def test_other_changes_are_at_most_noted(after, edits, note):
    result = after(*edits)
    assert (result.difference, result.session.now.state.phase) == (None, Phase.ENDED)
    assert result.notes == ["The project has changed since this log was recorded.", *filter(None, [note])]


def test_after_a_replay_one_can_go_back_and_branch(after):
    session = after().session
    send(session, "start s")
    for _ in range(3):
        session.back()
    assert outline(send(session, "choose a")) == "bye"
    assert (len(session.branches), session.game) == (1, None)


def test_step_and_next_write_the_same_log(tmp_path):
    write_log(tmp_path / "next", played("start s", "next", "answer true", "answer true", "choose b"))
    stepped = played("step start s", "step", "step", "step", "answer true", "answer true", "step choose b", "step")
    write_log(tmp_path / "step", stepped)
    assert (tmp_path / "step").read_text("utf-8") == (tmp_path / "next").read_text("utf-8")


def test_an_edit_between_cards_is_made_at_the_same_card(after):
    run = played("start s", "step", "set v.n 4")
    session = after(npc("hello", "x"), card("x", "hub"), run=run).session
    assert (session.now.state.phase, session.now.state.card, session.value("v.n")) == (Phase.PAUSED, "hub", 4)


def test_carrying_over_keeps_the_place_when_silent_cards_were_added():
    run = played()
    run.back()
    result = carry_over(run, story(*CARDS, npc("hello", "x"), card("x", "hub")))
    session = result.session
    assert (result.difference, session.now.state.card, session.value("v.n")) == (None, "bye", 4)
    assert session.following.state.phase is Phase.ENDED
    session.back()
    assert session.now.state.phase is Phase.MENU


def test_carrying_over_stops_only_where_a_choice_is_gone():
    result = carry_over(played(), story(*CARDS, player("b", "other", y=1)))
    assert (result.difference, result.session.now.state.phase) == (None, Phase.ENDED)
    result = carry_over(played(), story(*CARDS, card("hub", "a", "c", "d"), player("d", y=3)))
    assert result.difference.recorded == "your choice “Line b.” (card b)"
    assert result.difference.step == result.session.now.number


def test_a_change_ahead_of_the_place_is_only_noted():
    run = played()
    run.go_to(2)
    result = carry_over(run, story(*CARDS, player("b", "other", y=1)))
    assert (result.difference, result.session.now.number) == (None, 2)
    assert result.notes[-1] == "Step 10: No longer said: “Line bye.”"
