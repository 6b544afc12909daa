"""A Tarinoi project, served by a `Stepper`."""

from collections.abc import Iterable
from typing import Annotated, Any, Self, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace
from rpds import HashTrieMap, HashTrieSet

from tarinoi_debugger.api import messages as protocol
from tarinoi_debugger.api.messages import Asking, Done, Invalidate, Perform, Request, Resolve, Supply
from tarinoi_debugger.api.requesting_host import objection
from tarinoi_debugger.api.stepper import Stepper, WayOut
from tarinoi_debugger.cli.serve.project_messages import edge, message
from tarinoi_debugger.cli.serve.server import SavedPlace
from tarinoi_debugger.formats.playbook.protocol import (
    PlaybookMessage,
    answers_to,
    known_command,
    option_number,
    out_of_place,
    spelled,
)
from tarinoi_debugger.formats.playbook.rules import Refusal
from tarinoi_debugger.session.playlog.save import read_place
from tarinoi_debugger.session.playlog.saved_state import SavedState, load_state, save_state
from tarinoi_debugger.session.world.fake_world import FakeWorld, Stub
from tarinoi_debugger.story.commands import Choose, Next, PickPin, Start
from tarinoi_debugger.story.events import Asked, Ended, Event, Verdict, refusal_in
from tarinoi_debugger.story.graph import END, JUMP_PIN, Wire
from tarinoi_debugger.story.runner import Phase, State
from tarinoi_debugger.story.story import Story

T = TypeVar("T")

_WORDS = ("start", "next", "done", "invalidate")
_WITH_PAYLOAD = ("start", "done", "failed", "supply", "choose", "drawn", "pin", "unbound", "seen")
_WAITING = {Phase.IDLE: "start", Phase.LINE: "next", Phase.MENU: "choose", Phase.PIN: "pin", Phase.ENDED: "nothing"}
_REFUSED_AS = {"start": "no-such-anchor", "pin": "no-such-pin", "choose": "unavailable-option"}


class _Place(Struct):
    state: SavedState
    seen: dict[str, list[str]]
    unbound: list[str]
    effects: Annotated[int, Meta(ge=0)]


class ProjectRun:
    """Of the `given` world, it takes the seen sets and the unbound functions, and offers the variables as defaults."""

    def __init__(self, story: Story, given: FakeWorld) -> None:
        self._story = story
        self._given = given
        self._stepper = Stepper(story, performs=True)
        self._stepper.world = _kept(given)
        self._forecast: tuple[Asking[tuple[WayOut, ...]], Request] | None = None

    @property
    def waiting(self) -> str:
        if request := self._stepper.request:
            return "done" if isinstance(request, Perform) else "supply"
        return _WAITING[self._stepper.state.phase]

    @property
    def effect_ordinal(self) -> int:
        return self._stepper.ordinal - isinstance(self._stepper.request, Perform)

    def take(self, command: object) -> list[PlaybookMessage]:
        name, payload = known_command(command, _WORDS, _WITH_PAYLOAD)
        if not self._takes(name):
            raise out_of_place(name, self.waiting)
        stepper, events = self._stepper, []
        if name == "unbound":
            stepper.world = replace(stepper.world, stubs=_unbound(_shaped(payload, list[str], "a list of functions")))
        elif name == "seen":
            sets = _seen(_shaped(payload, dict[str, list[str]], "a list of cards for each start card"))
            stepper.world = replace(stepper.world, seen=stepper.world.seen.update(sets))
        elif name != "failed":
            events = stepper.send(self._message(name, payload))
            if reason := refusal_in(events):
                raise Refusal(_REFUSED_AS.get(name, "misplaced"), reason)
        self._forecast = None
        return self._messages(events + self._skip_versions())

    def describe(self, command: object) -> list[PlaybookMessage] | None:
        """A forecast has to read the world, so it asks as play does. Any command that is taken gives it up."""
        name, payload = spelled(command)
        if command == "describe":
            if self._stepper.request:
                return self._described(())
            forecast, reply = self._stepper.describe(), None
        elif self._forecast and name == "supply":
            forecast, reply = self._forecast[0], _supply(self._forecast[1], payload)
        else:
            return None
        try:
            self._forecast = forecast, next(forecast) if reply is None else forecast.send(reply)
        except StopIteration as finished:
            self._forecast = None
            return self._described(finished.value)
        return self._messages([self._forecast[1]])

    def showing(self) -> list[PlaybookMessage]:
        shown = self._stepper.request or self._stepper.state.prompt
        return self._messages([shown] if shown else [])

    def place(self) -> SavedPlace | None:
        state, world, effects = self._stepper.state, self._stepper.world, self._stepper.ordinal

        def place() -> object:
            seen = {start: sorted(cards) for start, cards in sorted(world.seen.items())}
            return msgspec.to_builtins(_Place(save_state(state), seen, sorted(world.stubs), effects))

        return None if self._stepper.request else place

    def at(self, place: object) -> Self:
        saved = msgspec.convert(place, _Place)
        world = FakeWorld(seen=_seen(saved.seen), stubs=_unbound(saved.unbound))
        return self._resumed(load_state(self._story, saved.state, "The save"), world, saved.effects)

    def from_window(self, save: dict[str, Any]) -> Self:
        world, place = read_place(save, self._story, lambda key: f"The save's {key}")
        return self._resumed(load_state(self._story, place.state, "The save"), _kept(world), place.effect_ordinal)

    def _resumed(self, state: State, world: FakeWorld, effects: int) -> Self:
        run = type(self)(self._story, self._given)
        run._stepper.world, run._stepper.ordinal = world, effects
        run._stepper.resume(state)
        run._skip_versions()
        return run

    def _takes(self, name: str) -> bool:
        if name == "seen":
            return self.waiting in ("start", "nothing")
        if name in ("invalidate", "unbound"):
            return self._stepper.request is None
        return name == "start" or self.waiting == ("done" if name == "failed" else name)

    def _message(self, name: str, payload: object) -> protocol.Message:
        request, prompt = self._stepper.request, self._stepper.state.prompt
        match name:
            case "start":
                card = next(iter(self._story.starts), None) if payload in (None, {}) else payload
                if not isinstance(card, str):
                    raise Refusal("no-such-anchor", "Name the card to start at by its id.")
                return Start(card)
            case "supply" if request:
                return _supply(request, payload)
            case "done" if isinstance(request, Perform):
                if request.call.choices is None:
                    return Done()
                result = answers_to((request.call.function,), payload)[request.call.function]
                return _accepted(request, Done(result))
            case "choose" if isinstance(prompt, Asked):
                return Choose(prompt.options[option_number(payload, len(prompt.options))].card)
            case "pin":
                return PickPin(_shaped(payload, str, "a pin's name"))
        return Invalidate() if name == "invalidate" else Next()

    def _skip_versions(self) -> list[Event | Request]:
        """A stepper asks a menu's world for its version. Here the driver says `invalidate` instead."""
        events: list[Event | Request] = []
        while self._stepper.request == Resolve(()):
            events += self._stepper.send(Supply({}))
        return events

    def _messages(self, events: Iterable[Event | Request]) -> list[PlaybookMessage]:
        messages = []
        for event in events:
            if each := message(event, self._story, self._given):
                if isinstance(event, Ended):
                    each["ended"] |= self._visit()
                messages.append(each)
        return messages

    def _visit(self) -> PlaybookMessage:
        return {"start": self._stepper.state.start, "seen": sorted(self._stepper.state.seen)}

    def _described(self, ways: Iterable[WayOut]) -> list[PlaybookMessage]:
        card = self._story.card(self._stepper.state.card or "")
        if card is None:
            return [{"at": {"waiting": self.waiting, "anchors": self._story.starts}}, {"out": []}]
        at = {"card": card.id, "waiting": self.waiting, "kind": card.kind, "board": card.board, **self._visit()}
        wires = (*card.wires, Wire(JUMP_PIN, card.jump)) if card.jump else card.wires
        return [{"at": at}, {"out": [edge(way) for way in ways or [self._undecided(card.id, w) for w in wires]]}]

    def _undecided(self, source: str, wire: Wire) -> WayOut:
        target = self._story.card(wire.target)
        conditions = self._story[source].pins.get(wire.pin), target.condition if target else None
        return WayOut(
            pin=wire.pin,
            card=None if wire.target == END else wire.target,
            title="",
            verdict=Verdict.UNKNOWN,
            conditions=tuple(each.source for each in conditions if each),
            reason="",
        )


def _supply(request: Request, payload: object) -> protocol.Answered:
    assert isinstance(request, Resolve)
    return _accepted(request, Supply(answers_to(dict.fromkeys(request.keys), payload)))


def _accepted(request: Request, reply: protocol.Answered) -> protocol.Answered:
    if reason := objection(request, reply):
        raise Refusal("wrong-answer-kind", reason)
    return reply


def _shaped(payload: object, shape: type[T], wanted: str) -> T:
    try:
        return msgspec.convert(payload, shape)
    except msgspec.ValidationError as error:
        raise Refusal("unknown-command", f"This command takes {wanted}.") from error


def _kept(world: FakeWorld) -> FakeWorld:
    return FakeWorld(seen=world.seen, stubs=_unbound(name for name, stub in world.stubs.items() if stub.unbound))


def _unbound(functions: Iterable[str]) -> "HashTrieMap[str, Stub]":
    return HashTrieMap(dict.fromkeys(functions, Stub(unbound=True)))


def _seen(sets: dict[str, list[str]]) -> "HashTrieMap[str, HashTrieSet[str]]":
    return HashTrieMap({start: HashTrieSet(cards) for start, cards in sets.items()})
