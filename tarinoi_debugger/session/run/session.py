"""A story played against a fake world, with every step kept."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace
from rpds import HashTrieMap, HashTrieSet

from tarinoi_debugger.base.errors import did_you_mean
from tarinoi_debugger.session.run.edits import Command, Edit, ForgetSeen, LoadWorld, SetSeen, SetStub, SetVariable
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.run.timeline import Timeline
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD, FakeWorld
from tarinoi_debugger.session.world.host import FakeHost, Game
from tarinoi_debugger.story.commands import Answer, Move, Next, Reconsider, Start
from tarinoi_debugger.story.events import AnswerNeeded, Decision, Event, Refused, refusal_in
from tarinoi_debugger.story.runner import NOTHING_SEEN, Phase, Seen, State
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Value, is_value

_NEXT = Next()


def past_silent_cards(state: Callable[[], State], until: Callable[[], object] = lambda: False) -> Iterator[Next]:
    """The moves that lead on to whatever the player meets next. `until` is asked at each card whether to stay."""
    while state().phase is Phase.PAUSED and not until():
        yield _NEXT


class FromSave(NamedTuple):
    """The name of the save that a run began from, and the world that the user had chosen before loading it."""

    name: str
    chosen: LoadWorld


class Session(Timeline):
    """A step is one move of the runner, or one edit. `game`, if set, is asked about each call before the stubs are."""

    def __init__(self, story: Story, world: FakeWorld = EMPTY_WORLD) -> None:
        super().__init__(Step(state=story.runner.initial, world=world))
        self.story = story
        self.game: Game | None = None
        self._outdated: set[Step] = set()
        self.changes: dict[Step, list[str]] = {}  # What differs since the run was carried over to this story.
        self.from_save: FromSave | None = None
        self.effects_before = 0  # Those that ran before the save that this run began from.

    def change_game(self, game: Game | None) -> None:
        """The steps so far stay as they are, but repeating one of them now asks the new game."""
        self.game, self._outdated = game, set(self.steps)
        for branch in self.branches:
            self._outdated.update(takewhile(lambda step: step not in self._outdated, branch.backward()))

    def outdate(self, step: Step) -> None:
        """Repeating this step's command now starts a branch."""
        self._outdated.add(step)

    def value(self, variable: str) -> Value:
        return self.now.world.value(variable, self.story)

    def seen(self, start: str) -> Seen:
        """The start card's seen set, with what the visit in progress has added."""
        state = self.now.state
        return state.seen if state.in_visit and state.start == start else self.now.world.seen.get(start, NOTHING_SEEN)

    def forecast(self) -> Decision | None:
        return self.story.runner.forecast(self.now.state, self.spare_host)

    def spare_host(self) -> FakeHost:
        """The world as it is now, to try things on."""
        return FakeHost(self.story, self.now.world, self.game, rehearsing=True)

    def do(self, *commands: Command, single: bool = False, until: Callable[[], object] = lambda: False) -> list[Event]:
        """One action of the user's, which one Back undoes. Play runs on past silent cards, unless `single`.

        `until` is asked at each silent card whether to stay there.
        If a command is refused, the events end with `Refused`, and the commands after it are dropped.
        """
        began = self.now
        events: list[Event] = []
        for command in commands:
            events += self.step(command)
            if refusal_in(events):
                break
        else:
            if commands and self.unsettles(commands[-1]):
                events += self.step(Reconsider())
            if not single and self.now.state.phase is Phase.PAUSED and isinstance(self.now.command, Move):
                events += self.run_on(until)
        for step in self.steps[began.number : self.now.number + 1]:
            step.rested = step is began or step is self.now
        return events

    def run_on(self, until: Callable[[], object] = lambda: False) -> list[Event]:
        return [event for move in past_silent_cards(lambda: self.now.state, until) for event in self.step(move)]

    def step(self, command: Command) -> Sequence[Event]:
        """Exactly one step. Repeating the command that was given here before follows it, and calls nothing twice."""
        if type(command) is Start:
            command = replace(command, card=self.story.card_id(command.card))
        now, following = self.now, self.following
        if following and following not in self._outdated and _is_repeat(command, following):
            self.now = following
            return following.events
        host = FakeHost(self.story, now.world, self.game)
        if type(command) is Answer:
            host.seed = command.seed
        if isinstance(command, Move):
            state, events = self.story.runner.step(now.state, command, host)
        elif objection := self._objection(command):
            return [Refused(objection)]
        else:
            state, events = _edit(command, now.state, host)
        if refusal_in(events):
            return events
        self.add(now.then(self.story, command, state, host.world, events))
        return self.now.events

    def rewind(self) -> list[Edit]:
        """Go to before the first step. Returns the edits that set the world up again as the user had it."""
        edits: dict[object, Edit] = {None: self.from_save.chosen} if self.from_save else {}
        for step in self.steps[: self.now.number + 1]:
            match step.command:
                case LoadWorld() as edit:
                    edits = {None: edit}
                case SetVariable(name, by_game=False, assumed=False) as edit:
                    edits[SetVariable, name] = edit
                case SetStub(function, assumed=False) as edit:
                    edits[SetStub, function] = edit
                case SetSeen(start, card) as edit:
                    edits[start, card] = edit
                case ForgetSeen(start) as edit:
                    edits.pop((ForgetSeen, start), None)
                    edits[ForgetSeen, start] = edit
        self.go_to(0)
        return list(edits.values())

    def amend(self, number: int | None, edits: Sequence[Edit]) -> list[Event]:
        """Have the decision of that step made again, after the edits. With no number, just make the edits."""
        decided = self.now if number is None else self.steps[number]
        if number is None or (decided is self.now and decided.state.phase is Phase.MENU and decided.decision):
            return self.do(*edits)
        # A decision that stopped to ask began some steps earlier.
        began = next(step for step in decided.backward() if not (step.parent and step.parent.state.pending))
        self.go_to(began.number - 1)
        return self.do(*edits, began.command or _NEXT)

    def unsettles(self, command: Command) -> bool:
        """Whether the open menu or question has to be looked at again."""
        if isinstance(command, Move) or (isinstance(command, SetVariable) and command.by_game):
            return False
        phase, prompt = self.now.state.phase, self.now.state.prompt
        if phase is Phase.MENU or (isinstance(prompt, AnswerNeeded) and prompt.shares):
            return True
        return phase in (Phase.PIN, Phase.QUESTION) and isinstance(command, SetStub | LoadWorld)

    def _objection(self, edit: Edit) -> str:
        story, state = self.story, self.now.state
        match edit:
            case SetVariable(name, value) if not is_value(value):
                return f"{name} can hold true, false, a number or text."
            case SetVariable(name, by_game=False) if name not in story.variables:
                if name not in story.usage.reads and name not in story.usage.writes:
                    return f"There is no variable {name}.{did_you_mean(name, story.variables)}"
            case SetSeen(start) | ForgetSeen(start) if state.pending and start in (None, state.start):
                return "Answer the open question before you change this visit's seen set."
        return ""


def _is_repeat(command: Command, step: Step) -> bool:
    """To Python, 1 equals true; their spellings differ."""
    return step.command == command and repr(step.command) == repr(command)


def _edit(edit: Edit, state: State, host: FakeHost) -> tuple[State, list[Event]]:
    world = host.world
    match edit:
        case SetVariable(name, value):
            return state.after_write(), [host.write(name, value)]
        case SetStub(function, stub):
            stubs = world.stubs.insert(function, stub) if stub else world.stubs.discard(function)
            host.world = replace(world, stubs=stubs, positions=world.positions.discard(function))
            host.forget_answers()
            return state, []
        case SetSeen(start, card, seen):
            mark = HashTrieSet.insert if seen else HashTrieSet.discard
            host.save_seen(start, mark(world.seen.get(start, NOTHING_SEEN), card))
            return replace(state, seen=mark(state.seen, card)) if state.start == start else state, []
        case ForgetSeen(start):
            host.world = replace(world, seen=world.seen.discard(start) if start else HashTrieMap())
            return replace(state, seen=NOTHING_SEEN) if start in (None, state.start) else state, []
        case LoadWorld():
            host.world = edit.world
            kept = state.seen if state.pending else edit.world.seen.get(state.start or "", NOTHING_SEEN)
            return replace(state, seen=kept), []
