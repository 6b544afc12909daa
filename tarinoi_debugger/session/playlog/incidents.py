"""What went wrong in a logged run: dead ends, hangs and the engine's errors."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from msgspec import Struct

from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.turns import Turn
from tarinoi_debugger.session.run.history import calls_in
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.events import Cause, Ended
from tarinoi_debugger.story.phrases import full_stop, leaf, one_line, quote_card, shorten
from tarinoi_debugger.story.script_errors import is_in_plugin, script_error_meaning
from tarinoi_debugger.story.story import Story

_QUOTED = 300


class IncidentKind(StrEnum):
    DEAD_END = "dead_end"
    HANG = "hang"
    ENGINE_ERROR = "engine_error"

    @property
    def label(self) -> str:
        return self.replace("_", " ")


class Incident(Struct, frozen=True):
    """`cause` is that of the ending, or else `hang`, `exception` or `error`. `seconds` is the time in the log."""

    kind: IncidentKind
    card: str | None
    cause: str
    step: int
    line: int
    seconds: float | None
    message: str

    @property
    def stops_play(self) -> bool:
        return self.kind is not IncidentKind.ENGINE_ERROR


def incident_title(story: Story, incident: Incident) -> str:
    place = f" at {quote_card(story, incident.card)}" if incident.card else ""
    return incident.kind.label.capitalize() + place


def dead_end_of(step: Step) -> Ended | None:
    """The bad ending that this very step came to."""
    ending = step.state.prompt
    is_new = isinstance(ending, Ended) and any(event is ending for event in step.events)
    return ending if is_new and isinstance(ending, Ended) and ending.cause is not Cause.FLOW_END else None


def games_own_hang(turn: Turn, engine: str) -> bool:
    """No card hangs Unity's plugin. Some hang Godot's, which plays on after an error in one of the game's functions."""
    if not isinstance(turn.stop, records.Hung):
        return False
    thrown = next((each for _, each in reversed(turn.troubles) if isinstance(each, records.Thrown)), None)
    if thrown is None or engine == "unity":
        return engine == "unity"
    return engine != "godot" if thrown.function else bool(thrown.where and not is_in_plugin(thrown.where))


def incidents_in(
    turn: Turn, began: Step, steps: Sequence[Step], *, agreed: bool, quirk: str
) -> Iterator[tuple[Incident, Step]]:
    """Each with its step. `agreed`: the `steps` came to what the log shows. `quirk` is the engine's part in it."""
    last = steps[-1] if steps else began
    ended = next(filter(dead_end_of, steps), None) if agreed else None
    hung = isinstance(turn.stop, records.Hung)
    thrown = [each for _, each in turn.troubles if isinstance(each, records.Thrown)]
    for line, trouble in turn.troubles:
        if isinstance(trouble, records.Thrown):
            if hung and trouble is thrown[-1]:
                continue
            at, card = _place_of(trouble, began if line < turn.line else last, steps)
            cause, message = "exception", _thrown_in_words(trouble)
        elif ended or hung:
            continue
        else:
            at, card = last, last.state.card
            stalled = ", and the dialogue stalled" if trouble is turn.stop else ""
            cause, message = "error", f"The engine reported an error{stalled}: {_quoted(trouble.message)} {quirk}"
        yield Incident(IncidentKind.ENGINE_ERROR, card, cause, at.number, line, trouble.t, message.strip()), at
    why = _thrown_in_words(thrown[-1]) if thrown else ""
    if ended and (found := ending_incident(turn, ended, f"{why} {quirk}".strip())):
        yield found, ended
    elif isinstance(turn.stop, records.Hung):
        message = f"The game hung: it showed nothing more. {why or 'The log has no error that says why.'}"
        card, line = turn.stop.card or last.state.card, turn.stop_line
        yield Incident(IncidentKind.HANG, card, Cause.HANG, last.number, line, turn.stop.t, message), last


def ending_incident(turn: Turn, step: Step, why: str = "") -> Incident | None:
    """A log that shows nothing here agrees with a stall or a hang, and says nothing of any other ending."""
    ending = dead_end_of(step)
    if ending is None or not (turn.stop or ending.stalled):
        return None
    hung = ending.cause is Cause.HANG or isinstance(turn.stop, records.Hung)
    kind, lead = (IncidentKind.HANG, "The game hung here.") if hung else (IncidentKind.DEAD_END, "")
    message, seconds = f"{lead} {ending.message} {why}".strip(), turn.stop.t if turn.stop else None
    return Incident(kind, ending.card, ending.cause, step.number, turn.stop_line or turn.line, seconds, message)


def _place_of(thrown: records.Thrown, otherwise: Step, steps: Sequence[Step]) -> tuple[Step, str | None]:
    for step in steps if thrown.function else ():
        for call in calls_in(step):
            if call.failure and leaf(call.function) == leaf(thrown.function or ""):
                return step, call.card
    return otherwise, otherwise.state.card


def _thrown_in_words(thrown: records.Thrown) -> str:
    who = f"The game’s function {shorten(leaf(thrown.function))} failed" if thrown.function else "The game met an error"
    where = f" in {shorten(thrown.where, 120)}" if thrown.where else ""
    meaning = script_error_meaning(thrown.message, f"{thrown.where or ''} {thrown.trace or ''}")
    return f"{who}{where}: {_quoted(thrown.message)} {meaning}".strip()


def _quoted(message: str | None) -> str:
    return full_stop(shorten(one_line(message or "it gave no reason"), _QUOTED).rstrip("."))
