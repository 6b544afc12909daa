"""Carrying the user's run over to the project as it is read again, or under other switches."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tarinoi_debugger.app.logs.replay import Carried, Replayer
from tarinoi_debugger.app.opening import OpenProject
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.session.playlog import Replay, carry_over
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.phrases import count


class _Original(NamedTuple):
    """`play` is the run as the user made it. `ends` and `place` tell whether they have done anything since."""

    play: Replayer
    ends: frozenset[Step]
    place: Step | None


class Carrier:
    """It remembers a run that has changed, so that its marks outlast the next edit, and a later one may mend it."""

    def __init__(self) -> None:
        self._original: _Original | None = None

    def work_for(self, run: Session, read: Callable[[Progress], OpenProject]) -> Callable[[Progress], Carried]:
        """The work may be done on any thread. What was cut off comes along, unless the user has added to the run."""
        play: Replayer = partial(carry_over, run)
        if (original := self._original) and original.ends == _ends(run) and original.place in (None, run.now):
            play = original.play

        def work(progress: Progress) -> Carried:
            opened = read(progress)
            return Carried(opened, play(opened.story, stage(progress, "Playing your run again")), play)

        return work

    def adopt(self, carried: Carried) -> str:
        """The user goes on with this run. Returns what became of it, in words."""
        _, result, play = carried
        run, lossy = result.session, bool(result.difference) or not result.whole
        was_cut = self._original is not None and self._original.play is play and self._original.place is None
        self._original = _Original(play, _ends(run), None if lossy else run.now) if lossy or run.changes else None
        if was_cut and not lossy:
            return "The difference is gone, and the whole run plays."
        return _outcome(result)


def _ends(run: Session) -> frozenset[Step]:
    return frozenset((*run.branches, run.steps[-1]))


def _outcome(result: Replay) -> str:
    run = result.session
    if result.difference:
        return f"Your run no longer goes the same way. It stops at step {result.difference.step:,}."
    if not run.changes:
        return "You are at the same place in your run." if run.now.state.card else ""
    place = "You are at the same place in your run" if result.whole else "Your run goes another way now"
    here = sum(map(run.is_on_branch, run.changes))
    return f"{place}. The Timeline marks {count(here, 'changed step') if here else 'changes on another branch'}."
