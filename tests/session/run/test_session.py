"""What holds for every project and every way of playing it."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarinoi_debugger.session.explain.why import describe, explain
from tarinoi_debugger.story.commands import Answer, Next
from tarinoi_debugger.story.events import Asked, Called, Cause, Decision, Ended, Refused, Verdict
from tarinoi_debugger.story.runner import Phase
from tests.generated import any_command, generate, sensible_move
from tests.playing import RULES

pytestmark = pytest.mark.parametrize("rules", RULES)
seeds = st.integers(0, 2**32)
COMMANDS = 40


def begin(seed, rules, **more):
    return generate(seed, **more).session(rules), random.Random(seed)


def act(dice, session):
    return session.do(any_command(dice, session), single=dice.random() < 0.3)


def position(session):
    """As text too, since 1 equals true."""
    return session.now.state, session.now.world, repr(sorted(session.now.world.variables.items()))


@given(seed=seeds)
def test_no_commands_raise_or_leave_the_story(rules, seed):
    session, dice = begin(seed, rules)
    cards = {card.id for card in session.story.cards()}
    for _ in range(COMMANDS):
        before = session.now
        events = act(dice, session)
        state = session.now.state
        if events and isinstance(events[-1], Refused):
            assert (len(events), session.now) == (1, before)
        assert state.card in cards or state.phase is Phase.IDLE
        assert (state.prompt is None) == (state.phase in (Phase.IDLE, Phase.PAUSED))
        if isinstance(state.prompt, Asked):
            options = [option.card for option in state.prompt.options]
            assert len(options) == len(cards.intersection(options))
            assert any(option.available for option in state.prompt.options)


@given(seed=seeds)
def test_describe_changes_nothing(rules, seed):
    (watched, dice), (unwatched, same_dice) = begin(seed, rules), begin(seed, rules)
    for _ in range(COMMANDS):
        assert act(dice, watched) == act(same_dice, unwatched)
        for explanation in explain(watched):
            assert explanation.summary
            assert all(way.sentence.endswith(".") and way.title and way.hint for way in explanation.ways)
        assert watched.now.world == unwatched.now.world
        assert (watched.now.number, watched.now.state.seen) == (unwatched.now.number, unwatched.now.state.seen)


@given(seed=seeds)
def test_back_restores_state_and_world_exactly(rules, seed):
    session, dice = begin(seed, rules)
    earlier = []
    for _ in range(COMMANDS):
        before, was = session.now, position(session)
        if earlier and dice.random() < 0.3:
            assert session.back()
            assert position(session) == earlier.pop()
            continue
        act(dice, session)
        if session.now is not before:
            earlier.append(was)
    while session.back():
        assert position(session) == earlier.pop()
    assert not earlier


@given(seed=seeds)
def test_a_forecast_equals_what_then_happens(rules, seed):
    session, dice = begin(seed, rules, questions=False)
    for _ in range(COMMANDS):
        if session.now.state.phase in (Phase.LINE, Phase.PAUSED):
            forecast = describe(session)
            session.do(Next(), single=True)
            assert forecast.forecast
            assert forecast.decision == session.now.decision
        else:
            session.do(sensible_move(dice, session), single=True)


@given(seed=seeds)
def test_what_a_forecast_is_sure_of_holds_whatever_the_answers(rules, seed):
    session, dice = begin(seed, rules)
    for _ in range(COMMANDS):
        if session.now.state.phase not in (Phase.LINE, Phase.PAUSED):
            session.do(sensible_move(dice, session), single=True)
            continue
        forecast = describe(session)
        events = session.do(Next(), single=True)
        while session.now.state.phase is Phase.QUESTION:
            events += session.do(sensible_move(dice, session), single=True)
        (record,) = (event for event in events if isinstance(event, Decision))
        for expected, actual in zip(forecast.decision.rulings, record.rulings, strict=True):
            assert expected.wire == actual.wire
            assert expected.verdict in (actual.verdict, Verdict.UNKNOWN)


@given(seed=seeds)
def test_being_asked_makes_the_same_calls_as_having_stubs(rules, seed):
    """Only the functions that are not pure go without stubs, since a pure one is asked just once."""
    project = generate(seed, questions=False)
    stubbed, dice = project.session(rules), random.Random(seed)
    stubs = {name: stub for name, stub in project.world["stubs"].items() if name not in ("game.Lucky", "game.Roll")}
    asking = project._replace(world={"stubs": stubs}).session(rules)
    for _ in range(COMMANDS):
        move = sensible_move(dice, stubbed)
        expected = [event for event in stubbed.do(move) if isinstance(event, Called)]
        events = asking.do(move)
        while asking.now.state.phase is Phase.QUESTION:
            events += asking.do(Answer(expected[sum(isinstance(event, Called) for event in events)].result))
        calls = [event for event in events if isinstance(event, Called)]
        assert [(call.function, call.args) for call in calls] == [(call.function, call.args) for call in expected]
        assert (asking.now.state.prompt, asking.now.state.seen) == (stubbed.now.state.prompt, stubbed.now.state.seen)
        assert asking.now.world.variables == stubbed.now.world.variables


def test_generated_projects_reach_every_verdict_and_ending(rules):
    verdicts, causes = set(), set()
    for seed in range(80):
        session, dice = begin(seed, rules)
        for _ in range(COMMANDS):
            causes |= {event.cause for event in act(dice, session) if isinstance(event, Ended)}
            verdicts |= {ruling.verdict for each in explain(session) for ruling in each.decision.rulings}
    plugin_only = {Verdict.DROPPED, Verdict.PREEMPTED, Verdict.SKIPPED}
    assert verdicts == set(Verdict) - (plugin_only if rules == "guide" else set())
    playbook_only = {Cause.LEADS_NOWHERE, Cause.KEY_NEEDED_BOTH_WAYS, Cause.INVALID_WEIGHT}
    assert causes == set(Cause) - playbook_only - {Cause.HANG}  # Only an engine hangs.
