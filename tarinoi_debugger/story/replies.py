"""Lets a step stop at a question and go on later, though a runner keeps nothing between steps."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from tarinoi_debugger.story.events import Called
from tarinoi_debugger.story.runner import Choices, Host, Seen
from tarinoi_debugger.story.values import Argument, Value

T = TypeVar("T")


class Replies:
    """A runner cannot wait, so a step that lacks a reply is given up, and later runs again from its beginning.

    The runner is a pure function, so it asks the same things in the same order. It gets the `earlier` replies before
    anything new is asked, and the world hears nothing twice.
    """

    def __init__(self, earlier: Sequence[object] = ()) -> None:
        self.replies = list(earlier)
        self._to_repeat: deque[Any] = deque(earlier)

    def to(self, request: Callable[..., T], *args: object) -> T:
        if self._to_repeat:
            reply: T = self._to_repeat.popleft()
        else:
            reply = request(*args)
            self.replies.append(reply)
        return reply


class Tape(Replies):
    """A host that repeats earlier replies before it turns to the real one. `answer` is for the first new call."""

    def __init__(self, host: Host, replies: tuple[object, ...] = (), answer: tuple[Value] | None = None) -> None:
        super().__init__(replies)
        self._host = host
        self._answer = answer

    def read(self, variable: str) -> Value:
        return self.to(self._host.read, variable)

    def is_bound(self, function: str) -> bool:
        return self.to(self._host.is_bound, function)

    def load_seen(self, start: str) -> Seen:
        return self.to(self._host.load_seen, start)

    def save_seen(self, start: str, seen: Seen) -> None:
        self.to(self._host.save_seen, start, seen)

    def call(
        self, function: str, args: tuple[Argument, ...], card: str, choices: Choices, answer: tuple[Value] | None = None
    ) -> Called | None:
        if not self._to_repeat:
            answer, self._answer = answer or self._answer, None
        called = self.to(self._host.call, function, args, card, choices, answer)
        if called is None:
            self.replies.pop()
        return called
