"""The fake world as a runner's host: it answers calls from stubs and core functions, and collects the changes."""

import random
from typing import Protocol

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import replace
from rpds import HashTrieMap

from tarinoi_debugger.session.world.fake_world import FakeWorld, Stub
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.events import Called, Write
from tarinoi_debugger.story.operations import Operation
from tarinoi_debugger.story.phrases import count, leaf
from tarinoi_debugger.story.runner import NOTHING_SEEN, Choices, Seen
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import (
    TYPE_NAMES,
    Argument,
    Value,
    VariableRef,
    is_number,
    read_as,
    same,
    show,
    type_of,
)


class Reply(Struct, frozen=True, gc=False):
    """The part of a `Called` event that whoever answers decides."""

    result: Value
    origin: str
    builtin: str | None = None
    warning: str = ""
    failure: str = ""


class Game(Protocol):
    """Someone who is asked before the stubs are. None leaves the matter to them."""

    def is_bound(self, function: str) -> bool | None: ...

    def reply(self, function: str, args: tuple[Argument, ...], card: str, host: "FakeHost") -> Reply | None: ...


class FakeHost:
    """Serves one step. `world` is replaced as the step changes it; a host that is `rehearsing` is thrown away."""

    def __init__(self, story: Story, world: FakeWorld, game: Game | None = None, *, rehearsing: bool = False) -> None:
        self.story = story
        self.world = world
        self.rehearsing = rehearsing
        self.answered = False  # Whether the user has answered the call in progress.
        self.seed = 0  # For a draw that the user asks for.
        self._game = game
        self._writes: list[Write] = []

    def read(self, variable: str) -> Value:
        return self.world.value(variable, self.story)

    def values(self, args: tuple[Argument, ...]) -> tuple[Argument, ...]:
        return tuple([self.read(arg.var) if type(arg) is VariableRef else arg for arg in args])

    def write(self, variable: str, value: Value) -> Write:
        self._writes.append(Write(variable, self.read(variable), value))
        self.world = replace(self.world, variables=self.world.variables.insert(variable, value))
        self.forget_answers()
        return self._writes[-1]

    def forget_answers(self) -> None:
        if self.world.answers:
            self.world = replace(self.world, answers=HashTrieMap())

    def is_bound(self, function: str) -> bool:
        if self._game and (bound := self._game.is_bound(function)) is not None:
            return bound
        stub = self.world.stubs.get(function)
        return stub is None or not stub.unbound

    def load_seen(self, start: str) -> Seen:
        self.forget_answers()
        return self.world.seen.get(start, NOTHING_SEEN)

    def save_seen(self, start: str, seen: Seen) -> None:
        self.world = replace(self.world, seen=self.world.seen.insert(start, seen))

    def call(
        self, function: str, args: tuple[Argument, ...], card: str, choices: Choices, answer: tuple[Value] | None = None
    ) -> Called | None:
        values = self.values(args)
        self._writes.clear()
        self.answered = answer is not None
        reply = (
            (self._game and self._game.reply(function, args, card, self))
            or self._stand_in(function, args, values)
            or self.improvise(function, args, card, choices, answer)
        )
        if reply and function == DRAW and choices and not any(same(reply.result, arm) for arm in choices):
            # One stub serves every random choice, and this one may lack the arm that it names.
            reply = self.improvise(function, args, card, choices, answer)
        if reply is None:
            return None
        if self.world.answers and not self.story.function(reply.builtin or function).pure:
            self.forget_answers()
        return Called(
            function,
            args,
            reply.result,
            card,
            values,
            tuple(self._writes),
            reply.origin,
            reply.builtin,
            reply.warning,
            reply.failure,
        )

    def _stand_in(self, function: str, args: tuple[Argument, ...], values: tuple[Argument, ...]) -> Reply | None:
        if stub := self.world.stubs.get(function):
            if reply := self.stubbed(function, stub, args):
                return reply
            if stub.behaves_as is None:
                return None
            function = stub.behaves_as
        builtin = self.story.function(function).builtin
        return self._compute(function, builtin, args, values) if builtin else None

    def stubbed(self, function: str, stub: Stub, args: tuple[Argument, ...]) -> Reply | None:
        if stub.fails:
            return Reply(None, "stub", failure=stub.fails)
        for case in stub.cases:
            if len(case.args) == len(args) and all(map(same, case.args, args)):
                return Reply(case.returns, "stub")
        if stub.sequence:
            position = self.world.positions.get(function, 0) % len(stub.sequence)
            following = (position + 1) % len(stub.sequence)
            self.world = replace(self.world, positions=self.world.positions.insert(function, following))
            return Reply(stub.sequence[position], "stub")
        if stub.seed is not None and function == DRAW:
            return Reply(self._draw(stub.seed, args), "stub")
        return None if stub.returns is UNSET else Reply(stub.returns, "stub")

    def _draw(self, seed: int, weights: tuple[Argument, ...]) -> Value:
        """The seed and the number of draws so far decide, so going back and playing on draws the same again."""
        position = self.world.positions.get(DRAW, 0)
        self.world = replace(self.world, positions=self.world.positions.insert(DRAW, position + 1))
        arms = {arm: weight for arm, weight in enumerate(weights, 1) if is_number(weight) and weight > 0}
        return random.Random(f"{seed} {position}").choices([*arms], [*arms.values()])[0] if arms else None

    def _compute(
        self, name: str, builtin: Operation, args: tuple[Argument, ...], values: tuple[Argument, ...]
    ) -> Reply:
        fit = tuple(map(type_of, values)) == builtin.types
        operands, warning = (values, "") if fit else _made_to_fit(name, builtin, args, values)
        result = builtin.compute(*operands)
        if not builtin.writes:
            return Reply(result, "builtin", name, warning)
        if args and isinstance(args[0], VariableRef):
            self.write(args[0].var, result)
        else:
            warning = f"{leaf(name)} was given no variable, so it changes nothing."
        return Reply(None, "builtin", name, warning)

    def improvise(
        self, function: str, args: tuple[Argument, ...], card: str, choices: Choices, answer: tuple[Value] | None
    ) -> Reply | None:
        """A call that the world leaves open: it is just logged, or takes the user's answer, or has to ask."""
        if choices is None:
            return Reply(None, "logged")
        if function == DRAW and answer == (None,):
            return Reply(self._draw(self.seed, args), "asked")
        if not self.story.function(function).pure:
            return Reply(answer[0], "asked") if answer else None
        question = msgspec.json.encode((function, args))
        if answer:
            self.world = replace(self.world, answers=self.world.answers.insert(question, answer[0]))
        return Reply(self.world.answers[question], "asked") if question in self.world.answers else None


def _made_to_fit(
    name: str, builtin: Operation, args: tuple[Argument, ...], values: tuple[Argument, ...]
) -> tuple[tuple[Argument, ...], str]:
    """The operands of a core function that was given too few, too many or the wrong kind, and a warning."""
    operands, warning = [], ""
    if len(values) != len(builtin.types):
        warning = f"{leaf(name)} takes {count(len(builtin.types), 'argument')}, but was given {len(values)}."
    for position, expected in enumerate(builtin.types):
        value = values[position] if position < len(values) else None
        operands.append(read_as(expected, value))
        if value is not None and operands[-1] is not value:
            given = show(value) if value is args[position] else f"{show(args[position])}, {show(value)},"
            warning = f"{leaf(name)} needs {TYPE_NAMES[expected]}, so {given} reads as {show(operands[-1])}."
    return tuple(operands), warning
