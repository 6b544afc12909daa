"""Makes a step again on a throw-away host, and keeps only what a player and a game would notice of it."""

from itertools import islice

from msgspec import Struct

from tarinoi_debugger.session.run.session import past_silent_cards
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.host import FakeHost
from tarinoi_debugger.session.world.recorded_game import RecordedGame
from tarinoi_debugger.story.commands import Choose, Move
from tarinoi_debugger.story.events import Called, Cause, Chosen, Decision, Ended, Said
from tarinoi_debugger.story.runner import Phase, State
from tarinoi_debugger.story.story import Story

_MOST_SILENT_STEPS = 50


class StepInputs(Struct, frozen=True):
    """A step as it was made: `answers` are the calls that were answered in it, `unbound` those that nobody took."""

    state: State
    world: FakeWorld
    move: Move
    answers: tuple[Called, ...] = ()
    unbound: frozenset[str] = frozenset()


class Rehearsal:
    """A menu of one is taken at once, since that is no different from speaking its line."""

    def __init__(self, story: Story, setting: StepInputs) -> None:
        self.story = story
        self.state = setting.state
        self.line: str | None = None
        self.effects: list[Called] = []
        self.decision: Decision | None = None
        pure = (call for call in setting.answers if story.function(call.function).pure)
        game = RecordedGame(pure, lambda function: False if function in setting.unbound else None, by_value=False)
        game.expect(setting.answers)
        self._host = FakeHost(story, setting.world, game, rehearsing=True)
        self.make(setting.move)

    def make(self, move: Move) -> None:
        self.state, events = self.story.runner.step(self.state, move, self._host)
        for event in events:
            if isinstance(event, Called) and not self.story.function(event.builtin or event.function).pure:
                self.effects.append(event)
            elif isinstance(event, Said | Chosen) and self.story[event.card].kind == "line":
                self.line = event.card
            elif isinstance(event, Decision):
                self.decision = self.decision or event
        if len(options := self.state.open_options) == 1:
            self.make(Choose(options[0]))

    def after(self, move: Move) -> "Rehearsal":
        """A further step, which leaves this one as it is."""
        return Rehearsal(self.story, StepInputs(self.state, self._host.world, move))

    def run_on(self) -> None:
        """Past silent cards, to whatever the player meets next."""
        for move in islice(past_silent_cards(lambda: self.state, lambda: self.line), _MOST_SILENT_STEPS):
            self.make(move)

    @property
    def arrival(self) -> tuple[object, ...]:
        """Two dead ends are alike whatever their causes, unless one of them stalls the game."""
        state = self.state
        if self.line:
            return Phase.LINE, self.line
        if isinstance(state.prompt, Ended):
            return Phase.ENDED, state.prompt.cause is Cause.FLOW_END, state.prompt.stalled
        return state.phase, state.open_options or state.card, state.skipped and state.phase is Phase.PAUSED

    @property
    def calls(self) -> list[str]:
        # To Python, 1 equals true; their spellings differ.
        return [f"{call.function}{call.args!r}" for call in self.effects]

    def is_like(self, other: "Rehearsal") -> bool:
        return self.arrival == other.arrival and self.calls == other.calls
