"""Places and changes at which play stops, and running to the next of them."""

from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum

from msgspec import Struct

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.debug.watches import Watch
from tarinoi_debugger.session.run.edits import LoadWorld
from tarinoi_debugger.session.run.history import calls_in
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Move, Next, PickPin
from tarinoi_debugger.story.events import Cause, Chosen, Ended, PinNeeded, Said
from tarinoi_debugger.story.expressions import is_true
from tarinoi_debugger.story.phrases import leaf, quote_card
from tarinoi_debugger.story.runner import Phase, refusal
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import same

MOST_NEW_STEPS = 10_000


class On(StrEnum):
    CARD = "card"
    VARIABLE = "variable"
    FUNCTION = "function"
    DEAD_END = "dead_end"


class Breakpoint(Struct, frozen=True):
    """`target` is a card's id or a full name. `condition` is read in the world as the step left it."""

    on: On
    target: str = ""
    condition: str = ""
    enabled: bool = True

    def title(self, story: Story) -> str:
        match self.on:
            case On.CARD:
                return f"Play reaches {quote_card(story, self.target)}"
            case On.VARIABLE:
                return f"{self.target} changes"
            case On.FUNCTION:
                return f"{leaf(self.target)} is called"
        return "Any dead end"


class BreakpointHit(Struct, frozen=True):
    """A condition that has no value stops play too, and `error` says why: passing by would hide the mistake."""

    breakpoint: Breakpoint
    error: str = ""


class Breakpoints:
    """At most one for each card, variable and function, in the order in which they were set."""

    def __init__(self, breakpoints: Iterable[Breakpoint] = ()) -> None:
        self._all = {(each.on, each.target): each for each in breakpoints}
        self._conditions: dict[str, Watch] = {}

    def __iter__(self) -> Iterator[Breakpoint]:
        return iter(self._all.values())

    def get(self, on: On, target: str = "") -> Breakpoint | None:
        return self._all.get((on, target))

    def put(self, breakpoint: Breakpoint) -> None:
        self._all[breakpoint.on, breakpoint.target] = breakpoint

    def toggle(self, on: On, target: str = "") -> None:
        if not self._all.pop((on, target), None):
            self.put(Breakpoint(on, target))

    def holds(self, breakpoint: Breakpoint, session: Session, step: Step) -> bool:
        """Whether its condition, if it has one, is true at the moment. Raises `InputError` if that has no value."""
        story, text = session.story, breakpoint.condition
        if not text:
            return True
        if text not in self._conditions or self._conditions[text].story is not story:
            self._conditions[text] = Watch(story, text)
        return is_true(self._conditions[text].read(step.world, step.state.card, session.game))

    def hit(self, session: Session, step: Step) -> BreakpointHit | None:
        for key in self._happenings(session.story, step) if self._all else ():
            found = self._all.get(key)
            if found is None or not found.enabled:
                continue
            try:
                if self.holds(found, session, step):
                    return BreakpointHit(found)
            except InputError as error:
                return BreakpointHit(found, str(error))
        return None

    def _happenings(self, story: Story, step: Step) -> Iterator[tuple[On, str]]:
        state = step.state
        for event in step.events:
            if isinstance(event, Said) or (isinstance(event, Chosen) and not event.pin):
                yield On.CARD, event.card
            elif isinstance(event, Ended) and event.cause is not Cause.FLOW_END:
                yield On.DEAD_END, ""
        if isinstance(step.command, Move) and state.phase is Phase.PAUSED and not state.skipped:
            yield On.CARD, state.card or ""
        yield from ((On.VARIABLE, write.variable) for write in step.writes() if not same(write.old, write.new))
        yield from ((On.FUNCTION, call.function) for call in calls_in(step))
        if isinstance(step.command, LoadWorld) and step.parent:
            before, after = step.parent.world.variables, step.world.variables
            for on, name in self._all:
                default = story.default(name)
                if on is On.VARIABLE and not same(before.get(name, default), after.get(name, default)):
                    yield on, name


def run_forward(session: Session, breakpoints: Breakpoints, standing_pins: Mapping[str, str]) -> Iterator[str]:
    """Follow the recorded future if there is one, or else play on until input is needed.

    It yields after each step, so that the caller can pause or give up. If it hits nothing, its last word says why
    it stopped.
    """
    if session.following:
        yield from _run_along(session, breakpoints, range(session.now.number + 1, len(session.steps)), "last")
        return
    began = session.now
    for _ in range(MOST_NEW_STEPS):
        state = session.now.state
        if isinstance(state.prompt, PinNeeded) and state.prompt.card in standing_pins:
            session.step(PickPin(standing_pins[state.prompt.card]))
        elif state.phase is Phase.HALTED and session.now is not began:
            yield "No breakpoint was hit. An effect has failed."
            return
        elif reason := refusal(state, Next()):
            yield f"No breakpoint was hit. {reason}"
            return
        else:
            session.step(Next())
        if breakpoints.hit(session, session.now):
            return
        yield ""
    yield f"Stopped after {MOST_NEW_STEPS:,} steps with no choice and no breakpoint. These lines may go round for ever."


def run_backward(session: Session, breakpoints: Breakpoints) -> Iterator[str]:
    """Like `run_forward`."""
    return _run_along(session, breakpoints, range(session.now.number - 1, -1, -1), "first")


def _run_along(session: Session, breakpoints: Breakpoints, numbers: range, end: str) -> Iterator[str]:
    for number in numbers:
        session.go_to(number)
        if breakpoints.hit(session, session.now):
            return
        yield ""
    yield f"No breakpoint was hit. This is the {end} step of the run."
