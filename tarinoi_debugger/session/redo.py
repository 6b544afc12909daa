"""Carrying a run over to another version of its story."""

from itertools import pairwise

from tarinoi_debugger.session.session import Session
from tarinoi_debugger.story.commands import Next
from tarinoi_debugger.story.events import Refused
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story


def redo(run: Session, story: Story) -> tuple[Session, bool]:
    """The run's commands so far, given again to `story` until one is refused, and whether all were accepted."""
    session = Session(story, run.moments[0].world)
    for before, moment in pairwise(run.moments[: run.now.number + 1]):
        # The two stories may pass different numbers of silent cards between the same lines.
        silent = before.state.phase is Phase.PAUSED and moment.command == Next()
        command = None if silent and session.now.state.phase is not Phase.PAUSED else moment.command
        if command and any(isinstance(event, Refused) for event in session.step(command)):
            return session, False
        while session.now.state.phase is Phase.PAUSED and moment.state.phase is not Phase.PAUSED:
            session.step(Next())
        session.now.rested = moment.rested
    return session, True
