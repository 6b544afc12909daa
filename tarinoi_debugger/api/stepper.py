"""Play as an exchange of messages, with no input or output: what the drivers share. It knows no file format."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieMap

from tarinoi_debugger.api.messages import (
    Answered,
    Asking,
    Done,
    Failed,
    Invalidate,
    Message,
    Perform,
    Request,
    Resolve,
    Supply,
)
from tarinoi_debugger.api.requesting_host import AskingHost, asking, objection, variables_deciding, waiting_for
from tarinoi_debugger.session.explain.reasons import Reasons
from tarinoi_debugger.session.run.session import past_silent_cards
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.fake_world import FakeWorld, Stub
from tarinoi_debugger.story.commands import Choose, Move, Next, Reconsider, Start
from tarinoi_debugger.story.events import Decision, Event, Refused, Ruling, Verdict, refusal_in
from tarinoi_debugger.story.graph import END
from tarinoi_debugger.story.phrases import card_title
from tarinoi_debugger.story.replies import Replies
from tarinoi_debugger.story.runner import Phase, State
from tarinoi_debugger.story.story import Story


class WayOut(Struct, frozen=True, kw_only=True):
    """One wire and the verdict on it. `card` is where it leads: None for the end of the dialogue."""

    pin: str
    card: str | None
    title: str
    verdict: str
    conditions: tuple[str, ...]
    reason: str


class Stepper:
    """Takes one message and returns the events that follow, ending with a request if play has to wait for the world.

    A message that is out of place gets one `Refused` and changes nothing. Unless the stepper `performs`, it asks for
    no effect, and keeps what the core functions write to itself. It computes the core functions, except those
    that the world `overrides`.
    """

    def __init__(self, story: Story, *, performs: bool, overrides: Iterable[str] = ()) -> None:
        self.story = story
        self.state = story.runner.initial
        self.request: Request | None = None
        self.ordinal = 0
        self._performs = performs
        self.world = FakeWorld(stubs=HashTrieMap(dict.fromkeys(overrides, Stub())))
        self._decision: Decision | None = None
        self._move: Asking[None] | None = None
        self._events: list[Event] = []
        self._asked = False
        self._version: object = None
        self._stale = False

    def send(self, message: Message) -> list[Event | Request]:
        request = self.request
        if isinstance(message, Supply | Done | Failed):
            if request is None or self._move is None:
                return [Refused("Play is not waiting for the world.")]
            if isinstance(message, Failed):
                return [] if isinstance(request, Perform) else [Refused(waiting_for(request))]
            if reason := objection(request, message):
                return [Refused(reason)]
            self._note(message)
            return self._advance(self._move, message)
        if isinstance(message, Invalidate):
            self._stale = True
            at_menu = request is None and self.state.phase is Phase.MENU
            return self._advance(self._play(Reconsider())) if at_menu else []
        if request and not isinstance(message, Start):
            return [Refused(waiting_for(request))]
        return self._advance(self._play(message))

    def resume(self, state: State) -> list[Event | Request]:
        """Stand at a saved state. One that is between cards, or asks a question, plays on."""
        self.state = state
        if state.phase in (Phase.PAUSED, Phase.QUESTION):
            return self._advance(self._play(Next() if state.phase is Phase.PAUSED else Reconsider()))
        return []

    def describe(self) -> Asking[tuple[WayOut, ...]]:
        """The decision that made the menu or ending, or a forecast of the next. It only reads, beside any open move."""
        story, state, world, decision = self.story, self.state, self.world, self._decision
        if state.phase in (Phase.LINE, Phase.PAUSED):
            together = variables_deciding(story, state.card)
            decision = yield from asking(
                lambda replies: story.runner.forecast(
                    state, lambda: AskingHost(story, world, replies, together, rehearsing=True)
                )
            )
        here = Step(state=state, world=world)
        reasons = Reasons(story, (), here, here, {})
        return tuple(_way_out(story, reasons, ruling) for ruling in decision.rulings) if decision else ()

    def _note(self, reply: Answered) -> None:
        """A menu is as old as the first read since the last effect: its own effects do not make it stale."""
        self._asked = True
        if isinstance(reply, Done):
            self._version, self._stale = None, False
        elif self._version is None:
            self._version = reply.version

    def _advance(self, move: Asking[None], reply: Answered | None = None) -> list[Event | Request]:
        try:
            request = next(move) if reply is None else move.send(reply)
        except StopIteration:
            request = None
        events, self._events = self._events, []
        if reply is None and refusal_in(events):
            return [*events]
        if isinstance(request, Perform):
            # Counted when it is asked for: an effect that is given up must not pass its number to another.
            self.ordinal += 1
            request = replace(request, call=replace(request.call, ordinal=self.ordinal))
        self._move, self.request = move, request
        return [*events, request] if request else [*events]

    def _play(self, move: Move) -> Asking[None]:
        if isinstance(move, Choose) and move.card in self.state.open_options:
            shown = self._version
            if shown is not None and not self._stale:
                reply = yield Resolve(())
                self._stale |= isinstance(reply, Supply) and reply.version != shown
            if self._stale:
                move = Reconsider()
        moved = yield from self._step(move)
        for onward in past_silent_cards(lambda: self.state) if moved else ():
            yield from self._step(onward)
        if moved and self.state.phase is Phase.MENU and self._asked and self._version is None:
            yield Resolve(())

    def _step(self, move: Move) -> Asking[bool]:
        together = () if isinstance(move, Start | Choose) else variables_deciding(self.story, self.state.card)
        story, old_state, old_world, performs = self.story, self.state, self.world, self._performs

        def attempt(replies: Replies) -> tuple[State, list[Event], FakeWorld]:
            host = AskingHost(story, old_world, replies, together, performs=performs)
            return *story.runner.step(old_state, move, host), host.world

        before = self._asked, self._version, self._stale
        self._asked, self._version, self._stale = False, None, False
        state, events, world = yield from asking(attempt)
        self._events += events
        if refusal_in(events):
            self._asked, self._version, self._stale = before
            return False
        self.state, self.world = state, world
        self._decision = next((event for event in events if isinstance(event, Decision)), None)
        return True


def _way_out(story: Story, reasons: Reasons, ruling: Ruling) -> WayOut:
    wire, reason = ruling.wire, ruling.note
    trace = ruling.checks[-1].trace if ruling.checks else None
    if trace and not reason and ruling.verdict in (Verdict.CONDITION_FALSE, Verdict.SKIPPED):
        reason = reasons.hint(trace)
    return WayOut(
        pin=wire.pin,
        card=None if wire.target == END else wire.target,
        title=card_title(story, wire.target),
        verdict=ruling.verdict.value,
        conditions=tuple(dict.fromkeys(check.expression.source for check in ruling.checks)),
        reason=reason,
    )
