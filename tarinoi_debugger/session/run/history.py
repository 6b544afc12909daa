"""What each step did, and at which steps a variable was written or a function called."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from msgspec import Struct

from tarinoi_debugger.session.run.edits import ForgetSeen, LoadWorld, SetSeen, SetStub, SetVariable
from tarinoi_debugger.session.run.step import Step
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
        self._steps: list[Step] = []
        self._writes: dict[str, list[int]] = {}
        self._calls: dict[str, list[tuple[int, Called]]] = {}

    def follow(self, timeline: Timeline) -> None:
        """Catch up with new steps or another branch. Only the steps that differ are read."""
        known, branch = self._steps, timeline.steps
        while known and (len(known) > len(branch) or known[-1] is not branch[len(known) - 1]):
            step = known.pop()
            for variable in _written_in(step):
                self._writes[variable].pop()
            for call in calls_in(step):
                self._calls[call.function].pop()
        for step in branch[len(known) :]:
            known.append(step)
            for variable in _written_in(step):
                self._writes.setdefault(variable, []).append(step.number)
            for call in calls_in(step):
                self._calls.setdefault(call.function, []).append((step.number, call))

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


def calls_in(step: Step) -> Iterator[Called]:
    return (event for event in step.events if isinstance(event, Called))


def _written_in(step: Step) -> set[str]:
    return {write.variable for write in step.writes()}


class Summary(Struct, frozen=True):
    """A step in one line. `kind` is a word or two; `changes` are its writes and effects."""

    kind: str
    text: str
    changes: tuple[str, ...] = ()


def summarize(story: Story, step: Step) -> Summary:
    command = step.command
    if isinstance(command, SetVariable):
        return Summary(
            "game" if command.is_games_own else "route" if command.assumed else "set",
            ", ".join(map(write_text, step.writes())),
        )
    if isinstance(command, SetStub | SetSeen | ForgetSeen | LoadWorld):
        return Summary("edit", edit_text(story, command))
    kind, text = _arrival(story, step)
    return Summary(kind, shorten(text, _LONGEST), tuple(_changes(story, step)))


def write_text(write: Write) -> str:
    return f"{write.variable}  {shorten(show(write.old))} → {shorten(show(write.new))}"


def _arrival(story: Story, step: Step) -> tuple[str, str]:
    state = step.state
    if step.command is None:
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
    for event in step.events:
        if isinstance(event, Chosen):
            return "chose", event.text
        if isinstance(event, Said):
            return "line", f"{event.speaker}: {event.text}" if event.speaker else event.text
    title = card_title(story, state.card or "")
    if isinstance(step.command, Start):
        return "start", f"Visit {step.visit:,} · {start_title(story, step.command.card)}"
    return "skipped" if state.skipped else "passed", title


def _changes(story: Story, step: Step) -> Iterator[str]:
    if isinstance(step.command, PickPin):
        yield f"picked pin {shorten(show(step.command.pin))}"
    elif isinstance(step.command, Answer) and not any(call.function == DRAW for call in calls_in(step)):
        yield f"answered {shorten(show(step.command.value))}"
    yield from map(write_text, step.writes())
    for call in calls_in(step):
        if call.function == DRAW:
            yield draw_text(step, call)
        elif call.failure or not (call.writes or story.function(call.builtin or call.function).pure):
            outcome = " failed" if call.failure else "" if call.result is None else f" → {show(call.result)}"
            yield shorten(call_text(call.function, call.args, story) + outcome, _LONGEST)
