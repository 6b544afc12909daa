"""A way on from any step of a run, however it was meddled with, is found just where brute force finds one."""

import os
import random
from collections import Counter
from copy import copy

import pytest

from tarinoi_debugger.analysis.search.game.from_here import way_from
from tarinoi_debugger.analysis.search.game.ways import MANY_DIALOGUES, way_in_game
from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.app.checking.routes import turn_in_words
from tarinoi_debugger.session.run.edits import SetSeen, SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.game_file import GameFile, StartRule
from tarinoi_debugger.story.commands import Answer, Choose, Next, PickPin, Start
from tarinoi_debugger.story.events import AnswerNeeded, PinNeeded, refusal_in
from tests import builders
from tests.analysis.search.game.brute_force import EveryPlaythrough, Place, TooManyStates, shown_in
from tests.analysis.search.game.small_games import small_game, untidy_game
from tests.builders import npc, player, start, variable

SEEDS = range(*map(int, os.environ.get("FROM_HERE_SEEDS", "30").split()))


def wander(dice, story, world):
    """It heeds no game file, edits the world, and sometimes starts in mid-dialogue."""
    session = Session(story, world)
    lines = [card.id for card in story.cards() if card.kind == "line"]
    for _ in range(dice.randint(2, 14)):
        state, luck = session.now.state, dice.random()
        if luck < 0.1:
            name = dice.choice(sorted(story.usage.reads.keys() & story.variables.keys() or story.variables))
            old = session.value(name)
            value = not old if type(old) is bool else "red" if type(old) is str else dice.randrange(-1, 6)
            session.do(SetVariable(name, value, by_game=dice.random() < 0.3))
        elif luck < 0.13 and lines and state.start:
            session.do(SetSeen(state.start, dice.choice(lines), dice.random() < 0.7))
        elif luck < 0.17 and lines:
            session.step(Start(dice.choice(lines)))
        elif not state.in_visit:
            session.step(Start(dice.choice(story.starts)))
        elif isinstance(state.prompt, PinNeeded):
            session.step(PickPin(dice.choice(state.prompt.pins)))
        elif isinstance(state.prompt, AnswerNeeded):
            session.step(Answer(dice.choice(state.prompt.choices or (1, 2))))
        else:
            session.step(Choose(dice.choice(state.open_options)) if state.open_options else Next())
    return session


def can_show(small, story, step, card):
    every = EveryPlaythrough(story, step.world, small.game, small.variables, 1500)
    started = frozenset(each for each, rule in small.game.starts.items() if rule.once and each in step.visits)
    return every.can_show(Place(step.state, step.world, started), [card])


def compare(seed):
    small, dice = (untidy_game if seed % 5 == 4 else small_game)(seed), random.Random(seed)
    story = small.story()
    session = wander(dice, story, small.world())
    now, lines = session.now, [card.id for card in story.cards() if card.kind == "line"]
    for card in dice.sample(lines, min(4, len(lines))):
        try:
            possible = shown_in(now.state) == card or can_show(small, story, now, card)
            way = way_from(story, now, small.game, Settings(variables=small.variables, budget=5), card)
            if not way.complete:
                yield way.reason
                continue
            assert (way.witness is not None) == possible, (seed, card)
            if way.turn:
                assert can_show(small, story, session.steps[way.turn.step - 1], card), (seed, card)
                since = session.steps[way.turn.step :]
                assert not any(can_show(small, story, step, card) for step in since), (seed, card)
            elif way.obstacles:
                since = session.steps[sum(not step.visit for step in session.steps) - 1 :]
                assert not any(can_show(small, story, step, card) for step in since), (seed, card)
        except TooManyStates:
            continue
        if way.witness:
            onward = copy(session)
            onward.steps, onward.branches = list(session.steps), []
            assert not any(refusal_in(onward.step(command)) for command in way.witness.commands), (seed, card)
            assert shown_in(onward.now.state) == card, (seed, card)
        yield "way" if way.witness else "turn" if way.turn else "never" if way.obstacles else "lost"


def test_it_agrees_with_brute_force():
    met = Counter(outcome for seed in SEEDS for outcome in compare(seed))
    assert min(met["way"], met["turn"], met["never"]) >= 5
    assert met["way"] + met["turn"] + met["never"] > 0.85 * met.total()


def play(session, *commands):
    for command in commands:
        assert not refusal_in(session.do(command))


@pytest.fixture
def story():
    return builders.story(
        start("s", "hub"),
        npc("hub", "keep", "sell"),
        player("keep", "flow:end"),
        player("sell", "flow:end", y=1, do="Fn.tarinoi.ClearFlag(Var.v.ring)"),
        start("t", "wed", board="church"),
        npc("wed", "flow:end", board="church", when="Var.v.ring"),
        variable("ring", True),
    )


def test_it_names_the_step_and_what_that_changed(story):
    session = Session(story)
    play(session, Start("s"), Next(), Choose("sell"), Start("s"))
    turn = way_from(story, session.now, GameFile(), Settings(), "wed").turn
    assert (session.steps[turn.step].command, turn.change) == (Choose("sell"), "changes v.ring from true to false")


@pytest.mark.parametrize("idle_visits", range(4))
def test_a_way_that_an_edit_gave_back_for_a_moment_is_lost_anew(story, idle_visits):
    session = Session(story)
    play(session, Start("s"), Next(), Choose("sell"), SetVariable("v.ring", True))
    session.do(SetVariable("v.ring", False))
    edited = session.now.number
    for _ in range(idle_visits):
        play(session, Start("s"), Next(), Choose("keep"))
    assert way_from(story, session.now, GameFile(), Settings(), "wed").turn.step == edited


def test_a_way_from_a_menu_makes_no_needless_choice():
    story = builders.story(
        start("s", "hub"),
        npc("hub", "chat", "leave"),
        player("chat", "hub"),
        player("leave", "flow:end", y=1),
        start("t", "far", board="church"),
        npc("far", "flow:end", board="church"),
    )
    session = Session(story)
    play(session, Start("s"), Next())
    assert way_from(story, session.now, GameFile(), Settings(), "far").witness.commands[0] == Choose("leave")


def test_a_line_that_spends_itself_is_named_once():
    cards = npc("hub", "ask", "bye"), player("ask", "flow:end", once=True), player("bye", "flow:end", y=1)
    session = Session(story := builders.story(start("s", "hub"), *cards))
    play(session, Start("s"), Next(), Choose("ask"))
    turn = way_from(story, session.now, GameFile(), Settings(), "ask").turn
    assert turn_in_words(story, session.now, turn) == ", on choosing “Line ask.”, which is shown only once."


def test_a_start_that_was_used_up_stays_so(story):
    session = Session(story)
    play(session, Start("s"), Next(), Choose("keep"))
    assert way_from(story, session.now, GameFile(), Settings(), "sell").witness
    turn = way_from(story, session.now, GameFile({"s": StartRule(once=True)}), Settings(), "sell").turn
    assert session.steps[turn.step].command == Choose("keep")


@pytest.mark.parametrize("card", ["line7", "wed"])
def test_among_many_dialogues_a_way_is_found_in_the_cards_own_or_through_another(card):
    others = [
        each
        for n in range(MANY_DIALOGUES)
        for each in (start(f"s{n}", f"line{n}", board=f"b{n}"), npc(f"line{n}", "flow:end", board=f"b{n}"))
    ]
    story = builders.story(
        *others,
        start("shop", "buy"),
        npc("buy", "flow:end", do="Fn.tarinoi.SetFlag(Var.v.ring)"),
        start("church", "wed", board="church"),
        npc("wed", "flow:end", board="church", when="Var.v.ring"),
        variable("ring", False),
    )
    session = Session(story)
    anew = way_in_game(story, session.now.world, GameFile(), Settings(), card)
    play(session, Start("s3"))
    onward = way_from(story, session.now, GameFile(), Settings(), card)
    for run, way in [(Session(story), anew), (session, onward)]:
        assert not any(refusal_in(run.step(command)) for command in way.witness.commands)
        assert shown_in(run.now.state) == card
