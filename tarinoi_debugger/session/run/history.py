"""What each step did, and at which steps a variable was written or a function called."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from msgspec import Struct

from tarinoi_debugger.session.run.edits import ForgetSeen, LoadWorld, SetSeen, SetStub, SetVariable
from tarinoi_debugger.session.run.step import Moment
from tarinoi_debugger.session.run.timeline import Timeline
from tarinoi_debugger.session.run.transcript import draw_text, edit_text
from tarinoi_debugger.story.commands import Answer, PickPin, Start
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.events import (
    AnswerNeeded,
    Asked,
    Called,
    Cause,
    Chosen,
    Ended,
    Halted,
    PinNeeded,
    Said,
    Write,
)
from tarinoi_debugger.story.phrases import call_text, card_title, percent, quote_card, shorten, start_title
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import show

_LONGEST = 300


class History:
    """An index of the whole current branch, its future included, so that moving along it costs nothing."""

    def __init__(self) -> None:
        self._moments: list[Moment] = []
        self._writes: dict[str, list[int]] = {}
        self._calls: dict[str, list[tuple[int, Called]]] = {}

    def follow(self, timeline: Timeline) -> None:
        """Catch up with new steps or another branch. Only the steps that differ are read."""
        known, branch = self._moments, timeline.moments
        while known and (len(known) > len(branch) or known[-1] is not branch[len(known) - 1]):
            moment = known.pop()
            for variable in _written_in(moment):
                self._writes[variable].pop()
            for call in calls_in(moment):
                self._calls[call.function].pop()
        for moment in branch[len(known) :]:
            known.append(moment)
            for variable in _written_in(moment):
                self._writes.setdefault(variable, []).append(moment.number)
            for call in calls_in(moment):
                self._calls.setdefault(call.function, []).append((moment.number, call))

    def writes(self, variable: str) -> Sequence[int]:
        """The steps that wrote it, in order."""
        return self._writes.get(variable, ())

    def write_before(self, variable: str, step: int) -> int | None:
        steps = self.writes(variable)
        earlier = bisect_left(steps, step)
        return steps[earlier - 1] if earlier else None

    def call_count(self, function: str, up_to: int) -> int:
        return bisect_right(self._calls.get(function, ()), up_to, key=lambda entry: entry[0])

    def latest_calls(self, function: str, up_to: int, most: int) -> list[tuple[int, Called]]:
        """Each with its step, the latest first."""
        end = self.call_count(function, up_to)
        return self._calls.get(function, [])[max(end - most, 0) : end][::-1]


def calls_in(moment: Moment) -> Iterator[Called]:
    return (event for event in moment.events if isinstance(event, Called))


def _written_in(moment: Moment) -> set[str]:
    return {write.variable for write in moment.writes()}


class Summary(Struct, frozen=True):
    """A step in one line. `kind` is a word or two; `changes` are its writes and effects."""

    kind: str
    text: str
    changes: tuple[str, ...] = ()


def summarize(story: Story, moment: Moment) -> Summary:
    command = moment.command
    if isinstance(command, SetVariable):
        return Summary("game" if command.by_game else "set", ", ".join(map(write_text, moment.writes())))
    if isinstance(command, SetStub | SetSeen | ForgetSeen | LoadWorld):
        return Summary("edit", edit_text(story, command))
    kind, text = _arrival(story, moment)
    return Summary(kind, shorten(text, _LONGEST), tuple(_changes(story, moment)))


def write_text(write: Write) -> str:
    return f"{write.variable}  {shorten(show(write.old))} → {shorten(show(write.new))}"


def _arrival(story: Story, moment: Moment) -> tuple[str, str]:
    state = moment.state
    if moment.command is None:
        return "world", "Before the first step"
    match state.prompt:
        case Ended(cause=cause, message=message):
            return "end" if cause is Cause.FLOW_END else "dead end", message
        case Asked(options):
            offered = len(state.open_options)
            return "menu", f"{offered:,} offered, {len(options) - offered:,} ruled out"
        case PinNeeded(card):
            return "asks", f"Which pin of {quote_card(story, card)}?"
        case Halted(message=message):
            return "halted", message
        case AnswerNeeded(shares=shares) if shares:
            return "asks", f"Which arm is drawn? {', '.join(map(percent, shares))}"
        case AnswerNeeded(function, args):
            return "asks", f"What does {call_text(function, args, story)} answer?"
    for event in moment.events:
        if isinstance(event, Chosen):
            return "chose", event.text
        if isinstance(event, Said):
            return "line", f"{event.speaker}: {event.text}" if event.speaker else event.text
    title = card_title(story, state.card or "")
    if isinstance(moment.command, Start):
        return "start", f"Visit {moment.visit:,} · {start_title(story, moment.command.card)}"
    return "skipped" if state.skipped else "passed", title


def _changes(story: Story, moment: Moment) -> Iterator[str]:
    if isinstance(moment.command, PickPin):
        yield f"picked pin {shorten(show(moment.command.pin))}"
    elif isinstance(moment.command, Answer) and not any(call.function == DRAW for call in calls_in(moment)):
        yield f"answered {shorten(show(moment.command.value))}"
    yield from map(write_text, moment.writes())
    for call in calls_in(moment):
        if call.function == DRAW:
            yield draw_text(moment, call)
        elif call.failure or not (call.writes or story.function(call.builtin or call.function).pure):
            outcome = " failed" if call.failure else "" if call.result is None else f" → {show(call.result)}"
            yield shorten(call_text(call.function, call.args, story) + outcome, _LONGEST)
