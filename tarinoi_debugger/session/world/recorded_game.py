"""Stands in for a user or a game who must not be asked again: it answers calls as they were answered before."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable

from tarinoi_debugger.session.world.host import FakeHost, Reply
from tarinoi_debugger.story.events import Called
from tarinoi_debugger.story.values import Argument, Value, same


class RecordedGame:
    """Each expected call answers once, in order. Then the last such call in `standing` does, and then the stubs.

    With `by_value`, two calls are only alike if the variables among their arguments hold the same.
    """

    def __init__(self, standing: Iterable[Called], is_bound: Callable[[str], bool | None], *, by_value: bool) -> None:
        self.is_bound = is_bound
        self._by_value = by_value
        self._expected: defaultdict[Hashable, deque[Called]] = defaultdict(deque)
        self._standing = {self._key(call.function, call.args, call.values): call for call in standing}

    def expect(self, calls: Iterable[Called]) -> None:
        self._expected.clear()
        for call in calls:
            self._expected[self._key(call.function, call.args, call.values)].append(call)

    def reply(self, function: str, args: tuple[Argument, ...], card: str, host: FakeHost) -> Reply | None:
        key = self._key(function, args, host.values(args))
        call = expected.popleft() if (expected := self._expected.get(key)) else self._standing.get(key)
        if call is None:
            return None
        # That a call took coins from 4 to 5 does not tell what it would make of 0.
        writes = ((each.variable, each.new) for each in call.writes if same(host.read(each.variable), each.old))
        reply = Reply(call.result, call.origin, call.builtin, call.warning, call.failure)
        return answer_again(host, function, args, reply, writes)

    def _key(self, function: str, args: tuple[Argument, ...], values: tuple[Argument, ...]) -> Hashable:
        # To Python, 1 equals true; their spellings differ.
        return function, repr(args), values if self._by_value else ()


def answer_again(
    host: FakeHost, function: str, args: tuple[Argument, ...], reply: Reply, writes: Iterable[tuple[str, Value]]
) -> Reply:
    if reply.origin == "stub" and (stub := host.world.stubs.get(function)):
        host.stubbed(function, stub, args)  # Moves a sequence on, for whoever plays on from here.
    for variable, value in writes:
        host.write(variable, value)
    return reply
