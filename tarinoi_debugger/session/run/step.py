"""One step of a run, with everything needed to stand there again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct, field
from rpds import HashTrieMap, HashTrieSet

from tarinoi_debugger.session.run.edits import Command, LoadWorld, SetSeen
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.commands import Answer, Reconsider, Start
from tarinoi_debugger.story.events import (
    AnswerNeeded,
    Called,
    Cause,
    Chosen,
    Decision,
    Ended,
    Event,
    Said,
    Warned,
    Write,
)
from tarinoi_debugger.story.graph import END
from tarinoi_debugger.story.runner import Phase, State
from tarinoi_debugger.story.story import Story

_NOWHERE: HashTrieSet[tuple[str, str]] = HashTrieSet()


def writes_in(events: Sequence[Event]) -> Iterator[Write]:
    for event in events:
        yield from event.writes if isinstance(event, Called) else (event,) if isinstance(event, Write) else ()


class Step(Struct, kw_only=True, eq=False):
    """The state and the world after `command`. The maps share their structure with the parent's, so a step is cheap.

    `written` holds the step that last wrote each variable, `loaded` the step that loaded the world, and `spent_at`
    the step that spent each (start card, card). `walked` holds the (card, target) pairs taken in this visit.
    `visits` counts the visits to each dialogue since then, by start card, and `visit` is the number of this one.
    `rested` means that an action of the user's ended here, so Back stops here; only this field ever changes.
    """

    state: State
    world: FakeWorld
    number: int = 0
    command: Command | None = None
    events: Sequence[Event] = ()
    parent: Step | None = None
    visit: int = 0
    visits: HashTrieMap[str, int] = field(default_factory=HashTrieMap)
    loaded: int = 0
    written: HashTrieMap[str, int] = field(default_factory=HashTrieMap)
    spent_at: HashTrieMap[tuple[str, str], int] = field(default_factory=HashTrieMap)
    walked: HashTrieSet[tuple[str, str]] = _NOWHERE
    warned: HashTrieSet[Warned] = field(default_factory=HashTrieSet)
    rested: bool = True

    def __repr__(self) -> str:
        # The generated one would print the whole run, parent by parent.
        return f"<Step {self.number}: {self.command}>"

    @property
    def decision(self) -> Decision | None:
        return next((event for event in self.events if isinstance(event, Decision)), None)

    def writes(self) -> Iterator[Write]:
        return writes_in(self.events)

    def writer(self, variable: str) -> str:
        """The card whose call last wrote the variable in this step."""
        calls = (event for event in reversed(self.events) if isinstance(event, Called))
        return next(call.card for call in calls if any(write.variable == variable for write in call.writes))

    def answer_is_assumed(self, function: str) -> bool:
        """Whether a route gave the latest answer for the function."""
        for step in self.backward():
            asked = step.parent and step.parent.state.prompt
            if isinstance(step.command, Answer) and isinstance(asked, AnswerNeeded) and asked.function == function:
                return step.command.assumed
        return False

    def backward(self) -> Iterator[Step]:
        """This step, then each before it."""
        step: Step | None = self
        while step is not None:
            yield step
            step = step.parent

    def then(self, story: Story, command: Command, state: State, world: FakeWorld, events: Sequence[Event]) -> Step:
        number, written, spent_at, warned = self.number + 1, self.written, self.spent_at, self.warned
        visit, visits, loaded, walked = self.visit, self.visits, self.loaded, self.walked
        if type(command) is Start:
            dialogue = state.start or command.card
            visit, walked = visits.get(dialogue, 0) + 1, _NOWHERE
            visits = visits.insert(dialogue, visit)
        elif type(command) is LoadWorld:
            loaded, written, spent_at, visits = number, HashTrieMap(), HashTrieMap(), HashTrieMap()
        elif type(command) is SetSeen:
            spent_at = spent_at.insert((command.start, command.card), number)
        elif (wire := self._wire_taken(command, state, events)) and wire not in walked:
            walked = walked.insert(wire)
        kept = []
        for event in events:
            if type(event) is Said or type(event) is Chosen:
                if story[event.card].once:
                    spent_at = spent_at.insert((state.start or "", event.card), number)
            elif type(event) is Called:
                for write in event.writes:
                    written = written.insert(write.variable, number)
            elif type(event) is Write:
                written = written.insert(event.variable, number)
            elif type(event) is Warned:
                if event in warned:
                    continue
                warned = warned.insert(event)
            kept.append(event)
        return Step(
            state=state,
            world=world,
            number=number,
            command=command,
            events=tuple(kept),
            parent=self,
            visit=visit,
            visits=visits,
            loaded=loaded,
            written=written,
            spent_at=spent_at,
            walked=walked,
            warned=warned,
            rested=state.phase is not Phase.PAUSED,
        )

    def _wire_taken(self, command: Command, after: State, events: Sequence[Event]) -> tuple[str, str] | None:
        source, target = self.state.card or "", after.card or ""
        if self.state.phase is Phase.HALTED or (not events and after.phase is not Phase.PAUSED):
            return None
        if type(after.prompt) is Ended:
            return (target, END) if after.prompt.cause is Cause.FLOW_END else None
        if source != target:
            return source, target
        came_back = after.phase is Phase.LINE and not isinstance(command, Reconsider) and self.state.pending is None
        return (source, target) if came_back and isinstance(events[-1], Said) else None
