"""Lets a step stop at a question and go on later, though a runner keeps nothing between steps."""

from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from tarinoi_debugger.story.events import Called
from tarinoi_debugger.story.runner import Choices, Host, Seen
from tarinoi_debugger.story.values import Argument, Value

T = TypeVar("T")


class Tape:
    """A host that repeats earlier replies before it turns to the real one, so that no call is made twice."""

    def __init__(self, host: Host, replies: tuple[object, ...] = (), answer: tuple[Value] | None = None) -> None:
        self.replies = list(replies)
        self._host = host
        self._to_repeat: deque[Any] = deque(replies)
        self._answer = answer

    def read(self, variable: str) -> Value:
        return self._reply(self._host.read, variable)

    def is_bound(self, function: str) -> bool:
        return self._reply(self._host.is_bound, function)

    def load_seen(self, start: str) -> Seen:
        return self._reply(self._host.load_seen, start)

    def save_seen(self, start: str, seen: Seen) -> None:
        self._reply(self._host.save_seen, start, seen)

    def call(
        self, function: str, args: tuple[Argument, ...], card: str, choices: Choices, answer: tuple[Value] | None = None
    ) -> Called | None:
        if self._to_repeat:
            repeated: Called = self._to_repeat.popleft()
            return repeated
        answer, self._answer = answer or self._answer, None
        called = self._host.call(function, args, card, choices, answer)
        if called is not None:
            self.replies.append(called)
        return called

    def _reply(self, request: Callable[..., T], *args: object) -> T:
        if self._to_repeat:
            reply: T = self._to_repeat.popleft()
        else:
            reply = request(*args)
            self.replies.append(reply)
        return reply
