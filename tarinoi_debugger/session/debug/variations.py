"""Playing variations of a finished run. The game is never called: it answers as it did in that run."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from tarinoi_debugger.session.run.edits import Command
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.recorded_game import RecordedGame
from tarinoi_debugger.story.commands import Answer, Choose, Next, PickPin, Reconsider, Start
from tarinoi_debugger.story.events import AnswerNeeded, Called, Ended, PinNeeded
from tarinoi_debugger.story.runner import Phase, State

# The fake world gives these again by itself. Any other call was answered by a game.
_WORLD_ORIGINS = ("builtin", "stub", "asked", "logged")


class AnsweredCommand(Struct, gc=False):
    """A command given at `before`, and the game's answers from there to the next line, menu, question or ending."""

    command: Command
    before: Step
    calls: list[Called]


def place(state: State) -> Hashable:
    """Equal for the same line, the same menu, the same question, or the same ending at the same card."""
    match state.prompt:
        case Ended(card, cause):
            return card, cause
        case AnswerNeeded(function, args, card):
            return card, function, args
    return state.phase, state.card, state.open_options


def actions_to(end: Step) -> list[AnsweredCommand]:
    actions: list[AnsweredCommand] = []
    for before, step in pairwise([*end.backward()][::-1]):
        command = step.command or Next()
        silent = isinstance(command, Next) and before.state.phase is Phase.PAUSED
        if not silent and not isinstance(command, Reconsider):
            actions.append(AnsweredCommand(command, before, []))
        if actions:
            actions[-1].calls += (e for e in step.events if isinstance(e, Called) and e.origin not in _WORLD_ORIGINS)
    return actions


class Retracer(Session):
    """Goes on from any step and keeps no timeline. `played` counts its steps. The `goal` is else the run's ending."""

    def __init__(self, run: Session, goal: Callable[[Step], bool] | None = None) -> None:
        super().__init__(run.story)
        actions = actions_to(run.now)
        self.played = 0
        calls = (call for action in actions for call in action.calls)
        self.game = self._recalled = RecordedGame(
            calls, run.game.is_bound if run.game else lambda _: None, by_value=True
        )
        ending = place(run.now.state)
        self.arrived = goal or (lambda step: place(step.state) == ending)
        self._given: dict[Hashable, dict[str, AnsweredCommand]] = {}
        for action in actions:
            if isinstance(action.command, Start | Next | Choose | PickPin | Answer):
                variant = repr((action.command, [call.result for call in action.calls]))
                self._given.setdefault(self._occasion(action.before.state), {}).setdefault(variant, action)

    @property
    def following(self) -> None:
        return None

    def add(self, step: Step) -> None:
        self.now = step
        self.played += 1

    def act(self, step: Step, action: AnsweredCommand) -> Step:
        """Where the action leads: the same step if it is refused."""
        self.now = step
        self._recalled.expect(action.calls)
        self.step(action.command)
        if self.now is not step and self.unsettles(action.command):
            self.step(Reconsider())
        self.run_on(lambda: self.now is step or self.arrived(self.now))
        return self.now

    def ways_on(self, step: Step) -> Iterator[AnsweredCommand]:
        """What the run did in this place, then what else a player could do. Starts and answers are never made up."""
        state = step.state
        given = self._given.get(self._occasion(state), {}).values()
        yield from given
        commands: list[Command] = [*map(Choose, state.open_options)]
        if isinstance(state.prompt, PinNeeded):
            commands += map(PickPin, state.prompt.pins)
        elif state.phase in (Phase.LINE, Phase.PAUSED):
            commands.append(Next())
        known = {action.command for action in given}
        yield from (AnsweredCommand(command, step, []) for command in commands if command not in known)

    def follow(self, step: Step, actions: Sequence[AnsweredCommand], most_steps: int) -> Step | None:
        """The run's ending, if these actions reach it in time. Any that no longer fit are passed over."""
        waiting = iter(actions)
        action = next(waiting, None)
        while step.number <= most_steps:
            if self.arrived(step):
                return step
            if action and self._fits(action, step.state):
                step, action = self.act(step, action), next(waiting, None)
            elif action and isinstance(action.command, Next):
                action = next(waiting, None)
            elif step.state.phase in (Phase.LINE, Phase.PAUSED):
                step = self.act(step, AnsweredCommand(Next(), step, []))
            elif step.state.phase is Phase.QUESTION and (answer := self._an_answer(step)):
                step = self.act(step, answer)
            elif action:
                action = next(waiting, None)
            else:
                break
        return None

    def _an_answer(self, step: Step) -> AnsweredCommand | None:
        return next((action for action in self.ways_on(step) if isinstance(action.command, Answer)), None)

    def _fits(self, action: AnsweredCommand, state: State) -> bool:
        match action.command:
            case Start():
                # A tester may have no way to walk out of a dialogue, except where this run did.
                return not state.in_visit or place(state) == place(action.before.state)
            case Choose(card):
                return card in state.open_options
            case Next() | PickPin() | Answer():
                return place(state) == place(action.before.state)
        return True

    @staticmethod
    def _occasion(state: State) -> Hashable:
        return place(state) if state.in_visit else None
