"""Holding a search of a whole game to what brute force found, and its witnesses to the rules of a playthrough."""

from contextlib import suppress
from typing import NamedTuple

from tarinoi_debugger.analysis.findings import DEAD_END, EXPECTATION_BROKEN, NEVER_SHOWN, NO_WAY_OUT
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Start
from tarinoi_debugger.story.events import Called, refusal_in
from tarinoi_debugger.story.runner import Phase
from tests.analysis.search.game.brute_force import AT_REST, Place, TooManyStates, exposed_by, shown_in


class Replay(NamedTuple):
    """`before` is where play stood before the last whole move, if there was one."""

    shown: list
    before: Place | None
    end: Place


def replay(truth, world, witness):
    """Fails unless an ordinary session takes every command, and the game would let each happen."""
    game, story = truth.game, truth.game.story
    session, started, shown, before, exposed = Session(story, world), frozenset(), [], None, []
    for command in witness.commands:
        state, world = session.now.state, session.now.world
        is_set = isinstance(command, SetVariable)
        by_a_function = (
            is_set and command.name in exposed and (state.in_visit or command.name not in game.values.settable)
        )
        if state.phase is not Phase.PAUSED and not by_a_function:
            before = Place(state, world, started)
        if is_set and not by_a_function:
            assert not state.in_visit and command.name in game.values.settable, f"{command} is not the game's to do"
        if isinstance(command, Start):
            assert not state.in_visit and game.may_start(command.card, world, started), f"{command} is not allowed"
            started = game.having_started(command.card, started)
        events = session.step(command)
        assert not refusal_in(events), command
        if not is_set:
            state = session.now.state
            calls = [event for event in events if isinstance(event, Called)] + [state.prompt] * bool(state.pending)
            exposed = [name for call in calls for name in exposed_by(story, world, call.function, call.args)]
            shown += filter(None, [shown_in(state)])
    return Replay(shown, before, Place(session.now.state, session.now.world, started))


def assert_agrees(result, truth, world):
    """Exactly, if brute force finished. Otherwise, as far as it got."""
    story = truth.game.story
    lines = {card.id for card in story.reached_from(list(result.starts)) if card.kind == "line"}
    found = {code: [each for each in result.findings if each.code == code] for code in (DEAD_END, NO_WAY_OUT)}
    dead_ends = {(each.start, each.card, each.cause) for each in found[DEAD_END]}
    traps = {each.start for each in found[NO_WAY_OUT]}
    verdicts = {each.expectation.name: each.verdict for each in result.judgements}
    settled = {start for start, status in result.starts.items() if not status.dead_ends}

    assert not (truth.shown & lines) - result.shown - result.undecided, "a line that is shown was proved never to be"
    assert not {each for each in truth.dead_ends - dead_ends if each[0] in settled}, "a dead end was proved away"
    assert not (truth.no_way_out - traps) & settled, "a trap was proved away"
    for name, verdict in verdicts.items():
        assert verdict == "unknown" or truth.verdicts[name] in (None, verdict), f"{name}: it is not {verdict}"
    for finding in found[DEAD_END]:
        state = replay(truth, world, finding.witness).end.state
        assert (state.start, state.prompt.card, state.prompt.cause) == (finding.start, finding.card, finding.cause)
    for finding in found[NO_WAY_OUT]:
        end = replay(truth, world, finding.witness).end
        with suppress(TooManyStates):
            assert end.state.start == finding.start and not truth.game.can_end(end), "there is a way out"
    for finding in result.findings:
        if finding.witness and finding.code not in found:
            replay(truth, world, finding.witness)
    for judgement in result.judgements:
        _assert_shown_by_its_witness(judgement, truth, world)

    never = {each.card for each in result.findings if each.code == NEVER_SHOWN}
    assert never == lines - result.shown - result.undecided
    broken = {each.detail for each in result.findings if each.code == EXPECTATION_BROKEN}
    assert broken == {name for name, verdict in verdicts.items() if verdict == "broken"}
    if truth.whole:
        assert result.shown <= truth.shown and dead_ends <= truth.dead_ends and traps <= truth.no_way_out
        assert len(dead_ends) == len(found[DEAD_END]) and list(verdicts) == list(truth.verdicts)


def unsettled(result):
    """Each reason that the search gives for not knowing."""
    reasons = {status.reason for status in result.starts.values()} | {each.reason for each in result.judgements}
    unknown = result.undecided or any(each.verdict == "unknown" for each in result.judgements)
    return reasons - {""} or ({"no reason was given"} if unknown else set())


def _assert_shown_by_its_witness(judgement, truth, world):
    expectation, game = judgement.expectation, truth.game
    kind, cards = expectation.kind, expectation.cards
    if judgement.verdict != ("holds" if kind == "reachable" else "broken"):
        return
    assert judgement.witness, f"{expectation.name} has no witness"
    shown, before, end = replay(truth, world, judgement.witness)
    showings = [index for index, card in enumerate(shown) if card in cards]
    message = f"{expectation.name}: {judgement.witness.commands}"
    assert end.state.phase in (*AT_REST, Phase.QUESTION, Phase.PIN), f"It stops within a move. {message}"
    if kind == "always":
        assert end.state.phase in AT_REST and not game.holds(expectation.holds, end.world), message
        assert game.holds(expectation.holds, world) or not judgement.witness.commands, message
    elif kind == "stays_reachable":
        with suppress(TooManyStates):
            assert not showings and not game.can_show(end, cards), f"It is not lost. {message}"
            assert before is None or game.can_show(before, cards), f"It was lost earlier. {message}"
    else:
        assert len(showings) > (kind == "at_most_once"), message
        assert not set(shown[: showings[0]]) & set(expectation.first), message
