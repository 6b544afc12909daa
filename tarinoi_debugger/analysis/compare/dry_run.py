"""Makes a step again on a throw-away host, and keeps only what a player and a game would notice of it."""

from collections import defaultdict, deque

from msgspec import Struct

from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.host import FakeHost, Reply
from tarinoi_debugger.story.commands import Choose, Move, Next
from tarinoi_debugger.story.events import Called, Cause, Chosen, Decision, Ended, Said
from tarinoi_debugger.story.runner import Phase, State
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Argument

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
        self._host = FakeHost(story, setting.world, _SameAnswers(setting), rehearsing=True)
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
        for _ in range(_MOST_SILENT_STEPS):
            if self.line or self.state.phase is not Phase.PAUSED:
                return
            self.make(Next())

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
        return [_key(call.function, call.args) for call in self.effects]

    def is_like(self, other: "Rehearsal") -> bool:
        return self.arrival == other.arrival and self.calls == other.calls


class _SameAnswers:
    """Stands in for the user or the game, who must not be asked again. What they never answered is left to stubs."""

    def __init__(self, setting: StepInputs) -> None:
        self._unbound = setting.unbound
        self._answers: defaultdict[str, deque[Called]] = defaultdict(deque)
        for call in setting.answers:
            self._answers[_key(call.function, call.args)].append(call)

    def is_bound(self, function: str) -> bool | None:
        return False if function in self._unbound else None

    def reply(self, function: str, args: tuple[Argument, ...], card: str, host: FakeHost) -> Reply | None:
        answers = self._answers.get(_key(function, args)) if self._answers else None
        if not answers:
            return None
        call = answers[0]
        if len(answers) > 1 or not host.story.function(function).pure:
            answers.popleft()
        if stub := host.world.stubs.get(function):
            # A sequence moves on in the throw-away world, as it did in the real one.
            host.stubbed(function, stub, args)
        for write in call.writes:
            host.write(write.variable, write.new)
        return Reply(call.result, call.origin)


def _key(function: str, args: tuple[Argument, ...]) -> str:
    # To Python, 1 equals true; their spellings differ.
    return f"{function}{args!r}"
