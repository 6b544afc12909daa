"""The public drivers. They answer a `Stepper`'s requests from a world, and differ only in whether they await it."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import partial
from inspect import isawaitable, iscoroutine
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar

from tarinoi_debugger.api.bound_world import BoundWorld
from tarinoi_debugger.api.messages import (
    Answered,
    Call,
    Done,
    Invalidate,
    Message,
    Perform,
    Request,
    Resolve,
    Supply,
)
from tarinoi_debugger.api.requesting_host import objection
from tarinoi_debugger.api.stepper import Stepper, WayOut
from tarinoi_debugger.api.worlds import AsyncWorld, World
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.world.bound_game import load_bindings
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Choose, Next, PickPin, Start
from tarinoi_debugger.story.events import Asked, Ended, Event, Invalidated, PinNeeded, Said, Warned, refusal_in
from tarinoi_debugger.story.story import Project, Story

T = TypeVar("T")
Policy: TypeAlias = Literal["perform", "simulate"]
Shown: TypeAlias = Said | Asked | PinNeeded | Ended | Invalidated
_Errand: TypeAlias = Generator[Callable[[], object], Any, T]
"""Yields each call to make on the world, and is sent its result or thrown its exception."""


class EffectFailed(Exception):
    """The world raised while it performed `call`. Play stands where it is until `retry` or `start`."""

    def __init__(self, call: Call, explanation: str) -> None:
        super().__init__(call, explanation)
        self.call = call
        self.explanation = explanation

    def __str__(self) -> str:
        return f"{self.call.function} failed on card {self.call.card}: {self.explanation}"


def load(source: str | Path, *, rules: str | None = None, committed_only: bool = False) -> Story:
    """Open anything that the command line takes as its source. Raises `InputError`."""
    return open_under(source, rules).story(rules, committed_only=committed_only)


def open_under(source: str | Path, rules: str | None) -> Project:
    project = open_project(source)
    if rules is not None and len(project.rule_sets) > 1 and rules not in project.rule_sets:
        raise InputError(f"There are no rules “{rules}”. Use one of: {', '.join(project.rule_sets)}.")
    return project


def bound_world(story: Story, path: str | Path) -> World:
    """Run a bindings file, and make a world of its classes. Raises `InputError`."""
    return BoundWorld(story, load_bindings(Path(path)))


class _Errands:
    """All that a driver does, short of calling the world."""

    def __init__(self, story: Story, world: World | AsyncWorld, effects: Policy) -> None:
        if effects not in ("perform", "simulate"):
            raise InputError(f"effects is “perform” or “simulate”, not “{effects}”.")
        overrides = world.game.functions if isinstance(world, BoundWorld) else ()
        self._stepper = Stepper(story, performs=effects == "perform", overrides=overrides)
        self._world = world
        self._shown: list[Shown] = []
        self._warnings: dict[str, None] = {}
        self._busy = False

    @property
    def ordinal(self) -> int:
        """How many effects the world has been asked to perform."""
        return self._stepper.ordinal

    @property
    def warnings(self) -> list[str]:
        """The authoring mistakes that play has met, each once."""
        return list(self._warnings)

    def _move(self, message: Message) -> _Errand[list[Shown]]:
        if isinstance(message, Invalidate) and (self._busy or self._stepper.request):
            self._stepper.send(message)
            return []
        with self._alone():
            self._take(self._stepper.send(message), afresh=True)
            return (yield from self._finish())

    def _retry(self) -> _Errand[list[Shown]]:
        with self._alone():
            if self._stepper.request is None:
                raise InputError("There is nothing to retry.")
            return (yield from self._finish())

    def _describe(self) -> _Errand[tuple[WayOut, ...]]:
        describing, reply = self._stepper.describe(), None
        while True:
            try:
                request = next(describing) if reply is None else describing.send(reply)
            except StopIteration as finished:
                ways: tuple[WayOut, ...] = finished.value
                return ways
            reply = yield from self._answer(request)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if self._busy:
            raise InputError("The driver is in the middle of another move.")
        self._busy = True
        try:
            yield
        finally:
            self._busy = False

    def _finish(self) -> _Errand[list[Shown]]:
        while request := self._stepper.request:
            self._take(self._stepper.send((yield from self._answer(request))))
        shown, self._shown = self._shown, []
        return shown

    def _take(self, events: list[Event | Request], *, afresh: bool = False) -> None:
        if reason := refusal_in(events):
            raise InputError(reason)
        if afresh:
            self._shown = []
        self._shown += [event for event in events if isinstance(event, Shown)]
        self._warnings |= {event.message: None for event in events if isinstance(event, Warned)}

    def _answer(self, request: Request) -> _Errand[Answered]:
        reply = yield from (self._perform(request) if isinstance(request, Perform) else self._resolve(request))
        if reason := objection(request, reply):
            raise EffectFailed(request.call, reason) if isinstance(request, Perform) else InputError(reason)
        return reply

    def _perform(self, request: Perform) -> _Errand[Answered]:
        world, call = self._world, request.call
        try:
            if request.write:
                yield partial(world.write, *request.write)
                return Done()
            return Done((yield partial(world.perform, call)))
        except Exception as error:
            raise EffectFailed(call, str(error) or type(error).__name__) from error

    def _resolve(self, request: Resolve) -> _Errand[Answered]:
        world, call = self._world, request.call
        # The version comes first: a change between the two then makes a menu stale, rather than going unnoticed.
        version = yield world.version
        if call:
            result = yield partial(world.simulate if request.simulated else world.query, call)
            return Supply({call.function: result}, version)
        return Supply((yield partial(world.read, request.keys)) if request.keys else {}, version)


class Driver(_Errands):
    """Plays a story against a world in this process. Each move returns what to show; the last item awaits the next."""

    def __init__(self, story: Story, world: World | None = None, *, effects: Policy = "perform") -> None:
        super().__init__(story, World() if world is None else world, effects)

    def start(self, card: str) -> list[Shown]:
        return _run(self._move(Start(card)))

    def next(self) -> list[Shown]:
        return _run(self._move(Next()))

    def choose(self, card: str, pin: str = "") -> list[Shown]:
        """If the menu has gone stale, nothing is chosen: `Invalidated` comes back, and the menu as it is now."""
        return _run(self._move(Choose(card, pin)))

    def pick_pin(self, pin: str) -> list[Shown]:
        return _run(self._move(PickPin(pin)))

    def invalidate(self) -> list[Shown]:
        """The world has changed: decide the open menu again, if there is one."""
        return _run(self._move(Invalidate()))

    def retry(self) -> list[Shown]:
        """Go on with the move that the world broke off, from the very call that raised."""
        return _run(self._retry())

    def describe(self) -> tuple[WayOut, ...]:
        """Every way out of the current card. It performs nothing."""
        return _run(self._describe())


class AsyncDriver(_Errands):
    """`Driver`, awaiting the world. It starts no thread or task, so it suits any event loop."""

    def __init__(self, story: Story, world: AsyncWorld | World | None = None, *, effects: Policy = "perform") -> None:
        super().__init__(story, AsyncWorld() if world is None else world, effects)

    async def start(self, card: str) -> list[Shown]:
        return await _run_awaiting(self._move(Start(card)))

    async def next(self) -> list[Shown]:
        return await _run_awaiting(self._move(Next()))

    async def choose(self, card: str, pin: str = "") -> list[Shown]:
        return await _run_awaiting(self._move(Choose(card, pin)))

    async def pick_pin(self, pin: str) -> list[Shown]:
        return await _run_awaiting(self._move(PickPin(pin)))

    async def invalidate(self) -> list[Shown]:
        return await _run_awaiting(self._move(Invalidate()))

    async def retry(self) -> list[Shown]:
        return await _run_awaiting(self._retry())

    async def describe(self) -> tuple[WayOut, ...]:
        return await _run_awaiting(self._describe())


def _run(errand: _Errand[T]) -> T:
    try:
        ask = next(errand)
        while True:
            try:
                result = ask()
                if iscoroutine(result):
                    result.close()
                    raise InputError("A world with async methods needs an AsyncDriver.")
            except BaseException as error:
                ask = errand.throw(error)
            else:
                ask = errand.send(result)
    except StopIteration as finished:
        outcome: T = finished.value
        return outcome


async def _run_awaiting(errand: _Errand[T]) -> T:
    try:
        ask = next(errand)
        while True:
            try:
                result = ask()
                if isawaitable(result):
                    result = await result
            except BaseException as error:
                ask = errand.throw(error)
            else:
                ask = errand.send(result)
    except StopIteration as finished:
        outcome: T = finished.value
        return outcome
