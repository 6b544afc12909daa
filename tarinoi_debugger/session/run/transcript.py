"""What a run has said and done, as a list to read. It is folded from the latest steps only, however long the run."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.session.run.edits import ForgetSeen, LoadWorld, SetSeen, SetStub
from tarinoi_debugger.session.run.step import Moment
from tarinoi_debugger.story.commands import Answer, PickPin, Start
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.events import Called, Cause, Chosen, Ended, Said, Warned, Write
from tarinoi_debugger.story.phrases import call_text, leaf, percent, quote_card, quote_start
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.styled_text import Runs
from tarinoi_debugger.story.values import show

MOST_ENTRIES = 250
_STEPS_FOR_AN_ENTRY = 8


class Kind(Enum):
    VISIT = auto()
    SAID = auto()
    CHOSEN = auto()
    EFFECT = auto()
    EDIT = auto()
    ANSWER = auto()
    PIN = auto()
    WARNING = auto()
    FAILURE = auto()
    END = auto()
    DEAD_END = auto()


class Entry(Struct, frozen=True, gc=False):
    """`heading` is the speaker of a line, or the kind of an ending."""

    kind: Kind
    text: str
    card: str | None = None
    heading: str = ""
    runs: Runs = ()


class Transcript(Struct, frozen=True):
    """If it is not `complete`, earlier steps are left out."""

    entries: list[Entry]
    complete: bool


def transcript(story: Story, now: Moment, *, effects: bool = True, most: int = MOST_ENTRIES) -> Transcript:
    """Without `effects`, calls and the user's edits are left out; warnings and failed effects never are."""
    latest_first: list[Entry] = []
    steps = most * _STEPS_FOR_AN_ENTRY
    for moment in islice(now.backward(), steps):
        _add_earlier(story, latest_first, entries_of(story, moment, effects=effects))
        if len(latest_first) > most:
            break
    complete = len(latest_first) <= most and now.number <= steps
    return Transcript(latest_first[:most][::-1], complete)


def whole_transcript(story: Story, now: Moment) -> list[Entry]:
    latest_first: list[Entry] = []
    for moment in now.backward():
        _add_earlier(story, latest_first, entries_of(story, moment))
    return latest_first[::-1]


def _add_earlier(story: Story, latest_first: list[Entry], entries: list[Entry]) -> None:
    for entry in reversed(entries):
        if latest_first and _repeats(story, entry, latest_first[-1]):
            latest_first[-1] = replace(latest_first[-1], kind=Kind.CHOSEN)
        else:
            latest_first.append(entry)


def _repeats(story: Story, option: Entry, line: Entry) -> bool:
    """An option that is only words often leads to a line that says them, and one entry tells both."""
    alike = option.kind is Kind.CHOSEN and line.kind is Kind.SAID and option.text == line.text
    return alike and story[option.card or ""].kind == "choice"


def entries_of(story: Story, moment: Moment, *, effects: bool = True) -> list[Entry]:
    """What one step adds to a transcript."""
    return _line_first([*_entries(story, moment, effects)])


def _line_first(entries: list[Entry]) -> list[Entry]:
    """A card's effects run before its line is shown, but above it they would seem to belong to the line before."""
    if len(entries) < 2 or entries[-1].kind not in (Kind.SAID, Kind.CHOSEN):
        return entries
    *before, line = entries
    own = [entry for entry in before if entry.card == line.card and entry.kind is not Kind.VISIT]
    return [*(entry for entry in before if entry.card != line.card or entry.kind is Kind.VISIT), line, *own]


def _entries(story: Story, moment: Moment, effects: bool) -> Iterator[Entry]:
    command = moment.command
    if isinstance(command, Start):
        yield Entry(Kind.VISIT, f"Visit {moment.visit} · {quote_start(story, command.card)}", command.card)
    elif isinstance(command, PickPin) and moment.parent:
        yield Entry(Kind.PIN, f"You picked pin {show(command.pin)}", moment.parent.state.card)
    elif effects and isinstance(command, SetStub | SetSeen | ForgetSeen | LoadWorld):
        yield Entry(Kind.EDIT, edit_text(story, command), command.card if isinstance(command, SetSeen) else None)
    for event in moment.events:
        if isinstance(event, Said | Chosen):
            kind = Kind.SAID if isinstance(event, Said) else Kind.CHOSEN
            yield Entry(kind, event.text, event.card, event.speaker or "", event.runs)
        elif isinstance(event, Called) and event.function == DRAW:
            yield from [Entry(Kind.ANSWER, draw_text(moment, event), event.card)] if effects else []
        elif isinstance(event, Called):
            yield from _call_entries(story, event, effects)
        elif isinstance(event, Write) and effects:
            who = "The game" if getattr(command, "by_game", False) else "You"
            yield Entry(Kind.EDIT, f"{who} set {_write_text(story, event)}")
        elif isinstance(event, Warned):
            yield Entry(Kind.WARNING, event.message, event.card)
        elif isinstance(event, Ended):
            if event.cause is Cause.FLOW_END:
                yield Entry(Kind.END, event.message, event.card, "The end")
            else:
                yield Entry(Kind.DEAD_END, event.message, event.card, "Dead end: this was not meant")


def _call_entries(story: Story, call: Called, effects: bool) -> Iterator[Entry]:
    if call.failure:
        yield Entry(Kind.FAILURE, f"{call_text(call.function, call.args, story)} failed: {call.failure}", call.card)
    if not effects:
        return
    for write in call.writes:
        yield Entry(Kind.EFFECT, _write_text(story, write), call.card)
    if call.origin == "asked":
        yield Entry(
            Kind.ANSWER, f"You answered {show(call.result)} to {call_text(call.function, call.args, story)}", call.card
        )
    elif not (call.writes or call.failure or story.function(call.builtin or call.function).pure):
        result = "" if call.result is None else f" → {show(call.result)}"
        yield Entry(Kind.EFFECT, call_text(call.function, call.args, story) + result, call.card)


def draw_text(moment: Moment, draw: Called) -> str:
    rulings = moment.decision.rulings if moment.decision else ()
    share = next((ruling.share for ruling in rulings if ruling.wire.pin == show(draw.result)), None)
    forced = isinstance(moment.command, Answer) and moment.command.value is not None
    who = "You forced" if forced else "Drew" if draw.origin == "asked" else "The stub drew"
    return f"{who} arm {show(draw.result)}" + (f", with a chance of {percent(share)}" if share else "")


def _write_text(story: Story, write: Write) -> str:
    return f"{story.short_name(write.variable)}: {show(write.old)} → {show(write.new)}"


def edit_text(story: Story, edit: SetStub | SetSeen | ForgetSeen | LoadWorld) -> str:
    match edit:
        case SetStub(function, stub):
            return f"You {'changed' if stub else 'removed'} the stub for {leaf(function)}"
        case SetSeen(_, card, seen):
            return f"You marked {quote_card(story, card)} as {'seen' if seen else 'not seen'}"
        case ForgetSeen(start):
            return f"You emptied the seen set of {quote_card(story, start)}" if start else "You emptied every seen set"
        case LoadWorld(_, name):
            return f"You switched to the world {show(name)}" if name else "You loaded a world"
