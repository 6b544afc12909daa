"""Turns a runner's calls on its host into requests. The step is suspended until each has its reply."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from greenlet import getcurrent, greenlet

from tarinoi_debugger.api.messages import Answered, Asking, Call, Done, Perform, Request, Resolve, Supply
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.host import FakeHost, Reply
from tarinoi_debugger.story.evaluation import YES_OR_NO
from tarinoi_debugger.story.events import Called, Write
from tarinoi_debugger.story.expressions import Variable, walk
from tarinoi_debugger.story.replies import Replies
from tarinoi_debugger.story.runner import Choices
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Argument, CardRef, EntityRef, Value, VariableRef, is_value

T = TypeVar("T")


def _wait_for_reply(request: Request) -> Any:
    asker = getcurrent().parent
    assert asker is not None, "A host asks only inside `asking`."
    return asker.switch(request)


def asking(attempt: Callable[[Replies], T]) -> Asking[T]:
    """Run `attempt`, and yield each request of its hosts. A greenlet keeps its place meanwhile, with no thread.

    `attempt` must not refer to whatever holds this generator: a cycle through a waiting greenlet is never collected.
    """
    replies: list[Answered] = []
    while True:
        step, home = greenlet(attempt), threading.current_thread()
        outcome: Any = step.switch(Replies(replies))
        while not step.dead:
            replies.append((yield outcome))
            if threading.current_thread() is not home:
                break  # A greenlet cannot change threads, so a new one catches up on the replies so far.
            step.parent = getcurrent()
            outcome = step.switch(replies[-1])
        else:
            result: T = outcome
            return result


def variables_deciding(story: Story, card_id: str | None) -> tuple[str, ...]:
    """Those in the conditions on a card's ways out. They are read together, so that a menu is of one piece."""
    card = story.card(card_id or "")
    if card is None:
        return ()
    targets = filter(None, map(story.card, card.targets()))
    conditions = filter(None, [*card.pins.values(), *(target.condition for target in targets)])
    return tuple({node.name: None for each in conditions for node in walk(each.tree) if isinstance(node, Variable)})


class AskingHost(FakeHost):
    """`world` holds the seen sets and what a simulation wrote. What was read stands until the next effect."""

    def __init__(
        self,
        story: Story,
        world: FakeWorld,
        replies: Replies,
        together: Sequence[str],
        *,
        performs: bool = False,
        rehearsing: bool = False,
    ) -> None:
        super().__init__(story, world, rehearsing=rehearsing)
        self._replies = replies
        self._together = dict.fromkeys(together)
        self._performs = performs
        self._snapshot: dict[str, Value] = {}

    def read(self, variable: str) -> Value:
        if variable in self.world.variables:
            return self.world.variables[variable]
        if variable not in self._snapshot:
            keys = tuple(self._together) if variable in self._together else (variable,)
            answers = self._resolve(Resolve(keys)).answers
            self._snapshot |= {key: _checked(answers.get(key, self.story.default(key))) for key in keys}
        return self._snapshot[variable]

    def write(self, variable: str, value: Value) -> Write:
        if not self._performs:
            return super().write(variable, value)
        self._writes.append(Write(variable, self.read(variable), value))
        return self._writes[-1]

    def call(
        self, function: str, args: tuple[Argument, ...], card: str, choices: Choices, answer: tuple[Value] | None = None
    ) -> Called | None:
        called = super().call(function, args, card, choices)
        if called and self._performs:
            for write in called.writes:
                self._perform(Perform(self._plain_call(function, args, card, choices), (write.variable, write.new)))
        return called

    def improvise(
        self, function: str, args: tuple[Argument, ...], card: str, choices: Choices, answer: tuple[Value] | None
    ) -> Reply | None:
        call = self._plain_call(function, args, card, choices)
        is_effect = choices is None or not self.story.function(function).pure
        if is_effect and self._performs:
            result = self._perform(Perform(call)).result
            return Reply(None if choices is None else _checked(result), "asked")
        if choices is None:
            return Reply(None, "logged")
        if is_effect and self.rehearsing:
            return None
        return Reply(_checked(self._resolve(Resolve((function,), call, is_effect)).answers[function]), "asked")

    def _plain_call(self, function: str, args: tuple[Argument, ...], card: str, choices: Choices) -> Call:
        if choices == () and self.story.function(function).returns == "boolean":
            choices = YES_OR_NO
        return Call(
            function=function,
            args=tuple(map(self._plain, args)),
            variables=tuple(arg.var if isinstance(arg, VariableRef) else None for arg in args),
            card=card,
            choices=choices,
            _references=args,
        )

    def _plain(self, arg: Argument) -> Value:
        match arg:
            case VariableRef(name):
                return self.read(name)
            case EntityRef(name):
                return name
            case CardRef(card):
                return card
            case _:
                return arg

    def _resolve(self, request: Resolve) -> Supply:
        reply: Supply = self._replies.to(_wait_for_reply, request)
        return reply

    def _perform(self, request: Perform) -> Done:
        self._snapshot.clear()
        reply: Done = self._replies.to(_wait_for_reply, request)
        return reply


def objection(request: Request, reply: Answered) -> str:
    """Why this does not answer the request, or nothing."""
    if isinstance(request, Perform) and isinstance(reply, Done):
        results = {} if request.call.choices is None else {request.call.function: reply.result}
    elif isinstance(request, Resolve) and isinstance(reply, Supply):
        results = {key: reply.answers[key] for key in request.keys if key in reply.answers}
        if request.call and not results:
            return f"The answer for {request.call.function} is missing."
    else:
        return waiting_for(request)
    for key, value in results.items():
        if not is_value(value):
            return f"The world gave {value!r:.60} for {key}. It can be true, false, a number, text or unset."
    return ""


def waiting_for(request: Request) -> str:
    if isinstance(request, Perform):
        return f"Play waits for {request.call.function} to be performed."
    return f"Play waits for the world to supply {', '.join(request.keys) or 'its version'}."


def _checked(value: object) -> Value:
    assert is_value(value), "Replies pass `objection` first."
    return value
