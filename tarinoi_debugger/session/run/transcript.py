"""What a run has said and done, as a list to read. It is folded from the latest steps only, however long the run."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.session.run.edits import Command, ForgetSeen, LoadWorld, SetSeen, SetStub, is_assumed
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Answer, PickPin, Start
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.events import Called, Cause, Chosen, Ended, Said, Warned, Write
from tarinoi_debugger.story.phrases import call_text, leaf, percent, quote_card, quote_start
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.styled_text import Runs
from tarinoi_debugger.story.values import show

MOST_ENTRIES = 250
_STEPS_FOR_AN_ENTRY = 8


class EntryKind(Enum):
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


class TranscriptEntry(Struct, frozen=True, gc=False):
    """`heading` is the speaker of a line, or the kind of an ending."""

    kind: EntryKind
    text: str
    card: str | None = None
    heading: str = ""
    runs: Runs = ()


class Transcript(Struct, frozen=True):
    """If it is not `complete`, earlier steps are left out."""

    entries: list[TranscriptEntry]
    complete: bool


def transcript(story: Story, now: Step, *, effects: bool = True, most: float = MOST_ENTRIES) -> Transcript:
    """Without `effects`, calls and the user's edits are left out; warnings and failed effects never are."""
    latest_first: list[TranscriptEntry] = []
    most_steps = most * _STEPS_FOR_AN_ENTRY
    for step in takewhile(lambda step: now.number - step.number < most_steps, now.backward()):
        _add_earlier(story, latest_first, _line_first([*_entries(story, step, effects)]))
        if len(latest_first) > most:
            return Transcript(latest_first[: int(most)][::-1], complete=False)
    return Transcript(latest_first[::-1], complete=now.number <= most_steps)


def _add_earlier(story: Story, latest_first: list[TranscriptEntry], entries: list[TranscriptEntry]) -> None:
    for entry in reversed(entries):
        meet = entry.kind is EntryKind.CHOSEN and latest_first and latest_first[-1].kind is EntryKind.SAID
        if meet and repeats(story, entry, latest_first[-1]):
            latest_first[-1] = replace(latest_first[-1], kind=EntryKind.CHOSEN)
        else:
            latest_first.append(entry)


def repeats(story: Story, option: Chosen | TranscriptEntry, line: Said | TranscriptEntry) -> bool:
    """An option that is only words often leads to a line that says them, and the two are told once."""
    return option.text == line.text and story[option.card or ""].kind == "choice"


def _line_first(entries: list[TranscriptEntry]) -> list[TranscriptEntry]:
    """A card's effects run before its line is shown, but above it they would seem to belong to the line before."""
    if len(entries) < 2 or entries[-1].kind not in (EntryKind.SAID, EntryKind.CHOSEN):
        return entries
    *before, line = entries
    own = [entry for entry in before if entry.card == line.card and entry.kind is not EntryKind.VISIT]
    return [*(entry for entry in before if entry.card != line.card or entry.kind is EntryKind.VISIT), line, *own]


def _entries(story: Story, step: Step, effects: bool) -> Iterator[TranscriptEntry]:
    command = step.command
    if isinstance(command, Start):
        yield TranscriptEntry(EntryKind.VISIT, f"Visit {step.visit} · {quote_start(story, command.card)}", command.card)
    elif isinstance(command, PickPin) and step.parent:
        yield TranscriptEntry(EntryKind.PIN, f"{_who(command)} picked pin {show(command.pin)}", step.parent.state.card)
    elif effects and isinstance(command, SetStub | SetSeen | ForgetSeen | LoadWorld):
        yield TranscriptEntry(
            EntryKind.EDIT, edit_text(story, command), command.card if isinstance(command, SetSeen) else None
        )
    for event in step.events:
        if isinstance(event, Said | Chosen):
            kind = EntryKind.SAID if isinstance(event, Said) else EntryKind.CHOSEN
            yield TranscriptEntry(kind, event.text, event.card, event.speaker or "", event.runs)
        elif isinstance(event, Called) and event.function == DRAW:
            yield from [TranscriptEntry(EntryKind.ANSWER, draw_text(step, event), event.card)] if effects else []
        elif isinstance(event, Called):
            yield from _call_entries(story, step, event, effects)
        elif isinstance(event, Write) and effects:
            who = "The game" if getattr(command, "is_games_own", False) else _who(command)
            yield TranscriptEntry(EntryKind.EDIT, f"{who} set {_write_text(story, event)}")
        elif isinstance(event, Warned):
            yield TranscriptEntry(EntryKind.WARNING, f"At {quote_card(story, event.card)}: {event.message}", event.card)
        elif isinstance(event, Ended):
            if event.cause is Cause.FLOW_END:
                yield TranscriptEntry(EntryKind.END, event.message, event.card, "The end")
            else:
                yield TranscriptEntry(EntryKind.DEAD_END, event.message, event.card, "Dead end: this was not meant")


def _who(command: Command | None) -> str:
    return "The route" if is_assumed(command) else "You"


def _call_entries(story: Story, step: Step, call: Called, effects: bool) -> Iterator[TranscriptEntry]:
    if call.failure:
        yield TranscriptEntry(
            EntryKind.FAILURE, f"{call_text(call.function, call.args, story)} failed: {call.failure}", call.card
        )
    if not effects:
        return
    for write in call.writes:
        yield TranscriptEntry(EntryKind.EFFECT, _write_text(story, write), call.card)
    if call.origin == "asked":
        who = "The route" if step.answer_is_assumed(call.function) else "You"
        yield TranscriptEntry(
            EntryKind.ANSWER,
            f"{who} answered {show(call.result)} to {call_text(call.function, call.args, story)}",
            call.card,
        )
    elif not (call.writes or call.failure or story.function(call.builtin or call.function).pure):
        result = "" if call.result is None else f" → {show(call.result)}"
        yield TranscriptEntry(EntryKind.EFFECT, call_text(call.function, call.args, story) + result, call.card)


def draw_text(step: Step, draw: Called) -> str:
    rulings = step.decision.rulings if step.decision else ()
    share = next((ruling.share for ruling in rulings if ruling.wire.pin == show(draw.result)), None)
    forced = isinstance(step.command, Answer) and step.command.value is not None
    who = f"{_who(step.command)} forced" if forced else "Drew" if draw.origin == "asked" else "The stub drew"
    return f"{who} arm {show(draw.result)}" + (f", with a chance of {percent(share)}" if share else "")


def _write_text(story: Story, write: Write) -> str:
    return f"{story.short_name(write.variable)}: {show(write.old)} → {show(write.new)}"


def edit_text(story: Story, edit: SetStub | SetSeen | ForgetSeen | LoadWorld) -> str:
    match edit:
        case SetStub(function, stub):
            return f"{_who(edit)} {'changed' if stub else 'removed'} the stub for {leaf(function)}"
        case SetSeen(_, card, seen):
            return f"You marked {quote_card(story, card)} as {'seen' if seen else 'not seen'}"
        case ForgetSeen(start):
            return f"You emptied the seen set of {quote_card(story, start)}" if start else "You emptied every seen set"
        case LoadWorld(_, name):
            return f"You switched to the world {show(name)}" if name else "You loaded a world"
