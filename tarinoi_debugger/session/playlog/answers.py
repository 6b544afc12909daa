"""The log as the game: it answers each call with what was recorded for the same command."""

import msgspec

from tarinoi_debugger.session.playlog.records import Called
from tarinoi_debugger.session.playlog.stored import argument_from_json
from tarinoi_debugger.session.world.host import FakeHost, Reply
from tarinoi_debugger.session.world.recorded_game import answer_again
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Argument, CardRef, Value, same, tidy_value


class RecordedAnswers:
    """Calls are found by function and arguments, never by position, so an edit may add, drop or reorder them.

    A call that the user answered is left open, so that the question is a step again. `answering` closes it.
    """

    def __init__(self, story: Story) -> None:
        self.answering = False
        self.new_effects: list[tuple[str, str]] = []
        self._story = story
        self._unused: dict[str, list[Called]] = {}
        self._used: list[Called] = []
        self._latest: dict[str, dict[bytes, Called]] = {}

    def expect(self, calls: list[Called], *, afresh: bool) -> None:
        if afresh:
            self._unused, self._used, self.new_effects = {}, [], []
        for call in calls:
            if call.origin or not self._story.function(call.function).builtin:
                self._unused.setdefault(call.function, []).append(call)

    def unused(self) -> list[str]:
        return [function for function, calls in self._unused.items() if calls]

    def find(self, function: str, args: tuple[Argument, ...]) -> Called | None:
        return next((call for call in self._unused.get(function, ()) if _fits(call, args)), None)

    def take(self, function: str, args: tuple[Argument, ...]) -> Called | None:
        if call := self.find(function, args):
            calls = self._unused[function]
            del calls[next(index for index, each in enumerate(calls) if each is call)]
            if call.origin != "logged":
                self._used.append(call)
                self._latest.setdefault(function, {})[msgspec.json.encode(args)] = call
        return call

    def earlier(self, function: str, args: tuple[Argument, ...]) -> Called | None:
        """For a call that the log lacks: the same call during this command or, if it is pure, during any before."""
        repeated = (call for call in reversed(self._used) if call.function == function and _fits(call, args))
        known = self._latest.get(function, {}) if self._story.function(function).pure else {}
        return next(repeated, None) or known.get(msgspec.json.encode(args))

    def result_of(self, call: Called) -> Value:
        """To Godot, a selector's 2.0 and its 2 name different pins."""
        return call.result if self._story.rules == "godot" else tidy_value(call.result)

    def is_bound(self, function: str) -> bool | None:
        return None

    def reply(self, function: str, args: tuple[Argument, ...], card: str, host: FakeHost) -> Reply | None:
        answering, self.answering = self.answering, False
        call = self.find(function, args)
        if call is None:
            declared, stub = self._story.function(function), host.world.stubs.get(function)
            if not (declared.pure or declared.builtin or (stub and stub.behaves_as)):
                self.new_effects.append((function, card))
            return None
        asks = call.origin == "asked" and msgspec.json.encode((function, args)) not in host.world.answers
        if asks and not answering:
            return None
        self.take(function, args)
        if asks or call.origin == "logged":
            return None
        writes = ((variable, tidy_value(value)) for variable, value in (call.writes or {}).items())
        reply = Reply(self.result_of(call), call.origin or "game", failure=call.failure or "")
        return answer_again(host, function, args, reply, writes)


def _fits(call: Called, args: tuple[Argument, ...]) -> bool:
    """Which card is the current one can change with a silent card, so any card fits any other.

    A draw stands although the weights have changed.
    """
    if call.args is None or call.function == DRAW:
        return True
    return len(call.args) == len(args) and all(
        recorded == {} or same(given := argument_from_json(recorded), actual) or type(given) is type(actual) is CardRef
        for recorded, actual in zip(call.args, args, strict=True)
    )
