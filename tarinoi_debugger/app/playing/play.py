"""A user's run: what each of their actions does to the session."""

import random
from collections.abc import Callable, Sequence
from copy import copy
from typing import Protocol

from tarinoi_debugger.app.playing.talks import Talks
from tarinoi_debugger.session.debug.breakpoints import BreakpointHit, Breakpoints
from tarinoi_debugger.session.explain.why import Explanation, explain
from tarinoi_debugger.session.run.edits import Command, Edit, LoadWorld, as_assumed
from tarinoi_debugger.session.run.history import History
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.commands import Answer, PickPin, Start
from tarinoi_debugger.story.events import Decision, PinNeeded, refusal_in
from tarinoi_debugger.story.story import Story


class Snapshot(Session):
    """A run as it stood, for another thread to read. It has no game, so reading it runs none of the user's code."""

    def __init__(self, run: Session) -> None:
        vars(self).update(vars(run), steps=list(run.steps), branches=list(run.branches), game=None)
        self._forecasts = {run.now: run.forecast()}  # Only the game may know what comes next.

    def forecast(self) -> Decision | None:
        return self._forecasts[self.now] if self.now in self._forecasts else super().forecast()

    def add(self, step: Step) -> None:
        raise RuntimeError("A snapshot cannot be played on.")


class RunningGame(Protocol):
    """A real game, whose run only it may add to."""

    def owns(self, session: Session) -> bool: ...

    def takes(self, commands: Sequence[Command], *, single: bool) -> bool:
        """Whether the commands are now the game's business. If not, they are played on a copy of its run."""


class Play:
    """`refused` is told why a command was not carried out. To hear of each move, extend `announce_move`."""

    def __init__(self, story: Story, refused: Callable[[str], object] = lambda _reason: None) -> None:
        self.session = Session(story)
        self.standing_pins: dict[str, str] = {}  # By card: the pin that the user said to pick always.
        self.breakpoints = Breakpoints()
        self.talks = Talks()
        self.running_game: RunningGame | None = None
        self._refused = refused
        self._history = History()
        self._explanations: list[Explanation] | None = None

    @property
    def story(self) -> Story:
        return self.session.story

    @property
    def explanations(self) -> list[Explanation]:
        """Each decision since the last line or menu, in order; the last is the one at hand."""
        if self._explanations is None:
            self._explanations = explain(self.session)
        return self._explanations

    @property
    def history(self) -> History:
        self._history.follow(self.session)
        return self._history

    def hit(self) -> BreakpointHit | None:
        """The breakpoint that the current step meets."""
        return self.breakpoints.hit(self.session, self.session.now)

    def snapshot(self) -> Session:
        return Snapshot(self.session)

    def take_up(self, session: Session) -> None:
        """Go on with another run, of this story or another."""
        self.session, self._explanations = session, None

    @property
    def follows_game(self) -> bool:
        return self.running_game is not None and self.running_game.owns(self.session)

    def leave_game(self) -> None:
        """If the run is a running game's, go on with a copy of it."""
        if self.follows_game:
            run = copy(self.session)
            run.steps, run.branches, run.changes = list(run.steps), list(run.branches), dict(run.changes)
            self.take_up(run)

    def _game_takes(self, commands: Sequence[Command], *, single: bool = False) -> bool:
        if self.running_game and self.follows_game and self.running_game.takes(commands, single=single):
            return True
        self.leave_game()
        return False

    def do(self, *commands: Command, single: bool = False) -> None:
        """One action of the user's. With `single`, play pauses at the next card, even a silent one."""
        if self._game_takes(commands, single=single):
            return
        events = self.session.do(*commands, single=single, until=self.hit)
        if reason := refusal_in(events):
            self._refused(reason)
        while not single and events and isinstance(asked := events[-1], PinNeeded) and asked.card in self.standing_pins:
            if self.hit():
                break
            events = self.session.do(PickPin(self.standing_pins[asked.card]), until=self.hit)
        self.announce_move()

    def draw(self) -> None:
        """Settle a random choice by chance. The step keeps its seed, so playing it again draws the same."""
        self.do(Answer(None, random.getrandbits(32)))

    def afresh(self, start: Start) -> None:
        """Start in the world as the user set it up, undoing what play has changed."""
        self.leave_game()
        self.do(*self.session.rewind(), start)

    def set_up_world(self) -> FakeWorld:
        """The world as the user set it up, without what play or a route has changed. Routes begin in it."""
        trial = Session(self.story, self.session.steps[0].world)
        trial.do(*copy(self.session).rewind())
        return trial.now.world

    def chosen_world(self) -> LoadWorld:
        """`set_up_world`, under the name of the world that was last loaded."""
        loads = (edit.name for edit in copy(self.session).rewind() if isinstance(edit, LoadWorld))
        return LoadWorld(self.set_up_world(), next(loads, ""))

    def rewind(self) -> None:
        """Stand in `set_up_world`, before any start."""
        self.leave_game()
        self.session.do(*self.session.rewind())

    def follow_route(self, commands: Sequence[Command]) -> str:
        """One command a step, with no game: a route brings its own answers. Gives the reason if one is refused."""
        self.leave_game()
        session, refusal, game = self.session, "", self.session.game
        if game:
            session.change_game(None)
        for command in commands:
            events = session.step(as_assumed(command))
            if reason := refusal_in(events):
                refusal = f"This route no longer holds after step {session.now.number:,}. {reason}"
                break
            if isinstance(command, Edit):
                session.now.rested = False
        if game:
            session.change_game(game)
        session.now.rested = True
        return refusal

    def back(self) -> None:
        self.session.back()
        self.announce_move()

    def go_to(self, step: int) -> None:
        self.session.go_to(step)
        self.announce_move()

    def amend(self, explanation: Explanation, edits: Sequence[Edit]) -> None:
        """Change the world just before a decision, and have it made again."""
        if explanation.forecast and self._game_takes(edits):
            return
        self.leave_game()
        self.session.amend(None if explanation.forecast else explanation.step, edits)
        self.announce_move()

    def announce_move(self) -> None:
        """Call this after moving the session directly."""
        self._explanations = None
