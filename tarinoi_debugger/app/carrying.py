"""Carrying the user's run over to the project as it is read again, or under other switches."""

from collections.abc import Callable
from functools import partial

from tarinoi_debugger.app.opening import OpenProject
from tarinoi_debugger.app.replay import Carried, Replayer
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.session.playlog import carry_over
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step


class Carrier:
    """It remembers a run that stopped at a difference, since a later change may mend all of it."""

    def __init__(self) -> None:
        self._cut_short: tuple[Step, Replayer] | None = None

    def work_for(self, run: Session, read: Callable[[Progress], OpenProject]) -> Callable[[Progress], Carried]:
        """The work may be done on any thread. What was cut off comes along, unless the user has added to the run."""
        play: Replayer = partial(carry_over, run)
        if self._cut_short and self._cut_short[0] is run.steps[-1]:
            play = self._cut_short[1]

        def work(progress: Progress) -> Carried:
            opened = read(progress)
            return Carried(opened, play(opened.story, stage(progress, "Playing your run again")), play)

        return work

    def adopt(self, carried: Carried) -> str:
        """The user goes on with this run. Returns what became of it, in words."""
        _, result, play = carried
        mended = self._cut_short is not None and self._cut_short[1] is play
        self._cut_short = (result.session.steps[-1], play) if result.difference else None
        if result.difference:
            return f"Your run no longer goes the same way. It stops at step {result.difference.step:,}."
        if mended:
            return "The difference is gone, and the whole run plays."
        place = ["You are at the same place in your run."] if result.session.now.state.card else []
        return " ".join([*place, *result.notes[-1:]])
