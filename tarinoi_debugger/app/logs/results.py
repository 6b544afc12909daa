"""What became of one log, as data."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from tarinoi_debugger.app.logs.renaming import Rename
from tarinoi_debugger.session.explain.why import Explanation, describe
from tarinoi_debugger.session.playlog import Difference, PlayLog, Replay
from tarinoi_debugger.session.playlog.differences.effects import ChangedEffect
from tarinoi_debugger.session.playlog.incidents import Incident
from tarinoi_debugger.session.playlog.recording import Recording
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story import phrases
from tarinoi_debugger.story.events import Verdict
from tarinoi_debugger.story.runner import Phase

_MOST_EXPLAINED = 50


class Failing(StrEnum):
    """What can be made to fail a log besides a changed flow. A hang is a dead end too."""

    DEAD_END = "dead-end"
    ENGINE_ERROR = "engine-error"
    EFFECT = "effect"


class Reason(Struct):
    target: str
    title: str
    verdict: Verdict
    why: str


class ExplainedDifference(Difference, frozen=True):
    why: Sequence[Reason] = ()


class LogResult(Struct):
    """The fields are those of `replay --json`."""

    log: str
    status: Literal["same", "changed", "accepted", "unusable"] = "same"
    rules: str | None = None
    steps: int = 0
    cut_off: bool = False
    difference: ExplainedDifference | None = None
    notes: list[str] = []
    error: str | None = None
    written: list[str] = []
    differences: list[ExplainedDifference] = []
    incidents: list[Incident] = []
    effects: list[ChangedEffect] = []
    renames: list[Rename] = []
    recording: Recording = Recording()

    def fails(self, also: Collection[Failing] = ()) -> bool:
        met = {Failing.DEAD_END if each.stops_play else Failing.ENGINE_ERROR for each in self.incidents}
        if self.effects and self.status != "accepted":
            met.add(Failing.EFFECT)
        return self.status == "changed" or not met.isdisjoint(also)


def take_in(result: LogResult, log: PlayLog, outcome: Replay) -> Session:
    """Returns the run, standing at its end or at what came of its first difference."""
    session, through = outcome.session, outcome.played_through
    result.notes, result.recording = outcome.notes, log.recording
    result.incidents, result.effects = list(outcome.incidents), outcome.effects
    if found := outcome.difference:
        result.status, result.difference = "changed", _explained(session, found)
        result.differences = [result.difference]
        # Replay stands before the decision, but a report should end with what came of it.
        while session.following and (session.now.number < found.step or session.now.state.phase is Phase.PAUSED):
            session.go_to(session.now.number + 1)
    for later, at in list(outcome.differences.items())[1:]:
        if through and len(result.differences) < _MOST_EXPLAINED:
            through.stand_at(at)
            result.differences.append(_explained(through, later))
        else:
            result.differences.append(ExplainedDifference(**asdict(later)))
    result.rules, result.steps, result.cut_off = session.story.rules, session.now.number, bool(log.cut_off)
    return session


def _explained(session: Session, found: Difference) -> ExplainedDifference:
    """With the ways out of the card that decided otherwise, or where play stopped at a question."""
    step = session.steps[min(found.step, len(session.steps) - 1)]
    explanation = Explanation(session, step.decision, step, forecast=False) if step.decision else describe(session)
    ways = explanation.ways if explanation and explanation.card == found.card else ()
    why = [Reason(way.wire.target, phrases.shorten(way.title, 80), way.verdict, way.sentence) for way in ways]
    return ExplainedDifference(**asdict(found), why=why)
