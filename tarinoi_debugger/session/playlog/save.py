"""Saves: a place in a run, without the steps that led there. docs/reference/play-log.md describes the file."""

import codecs
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from rpds import HashTrieMap

from tarinoi_debugger.base.conflicts import refuse_conflict
from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.limits import SAVE_BYTES, check_size
from tarinoi_debugger.session.playlog.saved_state import (
    SavedEvent,
    SavedState,
    load_event,
    load_state,
    save_event,
    save_state,
)
from tarinoi_debugger.session.playlog.stored import flaw_in, opens_with, stored_world
from tarinoi_debugger.session.run.edits import LoadWorld
from tarinoi_debugger.session.run.session import FromSave, Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.run.transcript import MOST_ENTRIES
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.typed_json import check_version
from tarinoi_debugger.session.world.world_file import world_to_json
from tarinoi_debugger.story.events import Asked, Called, Chosen, Event, Said
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Value

VERSION = 1

_Count = Annotated[int, Meta(ge=0)]


class Resumed(Struct, kw_only=True):
    """Where play stands. The log of a run that began from a save holds this too."""

    state: SavedState
    effect_ordinal: _Count
    positions: dict[str, _Count] | None = None
    answers: dict[str, Value] | None = None
    transcript: list[SavedEvent] | None = None


class Origin(Resumed, kw_only=True, omit_defaults=True):
    """In a log, the place comes with the save's name, and the world that starting afresh returns to."""

    save: str | None = None
    chosen_world: dict[str, Any] | None = None
    chosen_name: str | None = None


class _Envelope(Struct):
    kind: Literal["play_save"]
    version: Annotated[int, Meta(ge=1)]
    fingerprint: str
    rules: str
    world: dict[str, Any] | None = None


def is_save(path: Path) -> bool:
    return opens_with(path, "play_save")


def write_save(path: Path, session: Session) -> None:
    story = session.story
    envelope = _Envelope("play_save", VERSION, story.fingerprint, story.rules, world_to_json(session.now.world))
    fields = msgspec.structs.asdict(envelope) | msgspec.structs.asdict(_place(session, session.now))
    write_atomically(path, msgspec.json.format(msgspec.json.encode(fields)) + b"\n")


def read_save(path: Path, story: Story) -> Session:
    check_size(path, SAVE_BYTES)
    with file_errors(path):
        text = path.read_bytes().removeprefix(codecs.BOM_UTF8).decode()

    def where(key: str) -> str:
        found = re.search(f'"{re.escape(key)}"\\s*:', text)
        return f"{path}, line {text.count(chr(10), 0, found.start() if found else 0) + 1}"

    try:
        data = msgspec.json.decode(text)
    except (ValueError, RecursionError) as error:
        refuse_conflict(path, text.encode())
        data = None
        if is_save(path):
            byte = re.search(r"\(byte (\d+)\)", str(error))
            line = text.rstrip().encode().count(b"\n", 0, int(byte[1]) if byte else None) + 1
            raise InputError(f"{path}, line {line}: the save is damaged: {flaw_in(error)}.") from error
    if not isinstance(data, dict) or data.get("kind") != "play_save":
        raise InputError(f'{path}, line 1: this is not a save, which begins with {{"kind": "play_save", …}}.')
    # Where a compile renumbers the cards, an id of another version names some other card.
    return resume(story, *read_place(data, story, where, any_version=not story.places.outline), where("state"))


def read_place(
    data: dict[str, Any], story: Story, where: Callable[[str], str], *, any_version: bool = False
) -> tuple[FakeWorld, Resumed]:
    """From a save's JSON. `where` names the place of a key, to begin a message."""
    check_version(data.get("version"), VERSION, where("version"), "save")
    try:
        envelope, place = (msgspec.convert(data, _Envelope, strict=False), msgspec.convert(data, Resumed, strict=False))
    except (msgspec.ValidationError, RecursionError) as error:
        key = re.search(r"`\$\.(\w+)", str(error))
        raise InputError(f"{where(key[1] if key else 'kind')}: the save is damaged: {flaw_in(error)}.") from error
    if envelope.rules.strip().casefold() != story.rules:
        raise InputError(f"{where('rules')}: this save was made under {envelope.rules} rules. Switch to them first.")
    if not any_version and envelope.fingerprint != story.fingerprint:
        raise InputError(
            f"{where('fingerprint')}: this save is of another project, or of another version of this one. "
            "A save does not survive edits; a play log does."
        )
    return stored_world(envelope.world, where("world")), place


def resume(story: Story, world: FakeWorld, place: Resumed, where: str) -> Session:
    """A run whose step 0 is the saved place, with the transcript as that step's events."""
    state = load_state(story, place.state, where)
    if isinstance(said := state.prompt, Said) and not story.places.outline:
        card = story[said.card]
        today = Said(card.id, card.speaker.label if card.speaker else None, card.text)
        state = msgspec.structs.replace(state, prompt=today)
    answers = HashTrieMap({question.encode(): answer for question, answer in (place.answers or {}).items()})
    world = msgspec.structs.replace(world, positions=HashTrieMap(place.positions or {}), answers=answers)
    events = tuple(event for event in map(load_event, place.transcript or ()) if _is_about(story, event))
    if state.phase is Phase.LINE and state.prompt and events[-1:] == (said,):
        events = (*events[:-1], state.prompt)
    session = Session(story, world)
    if isinstance(place, Origin) and place.save:
        chosen = LoadWorld(stored_world(place.chosen_world, where), place.chosen_name or "")
        session.from_save = FromSave(place.save, chosen)
    session.now = session.steps[0] = Step(state=state, world=world, events=events, visit=int(bool(state.start)))
    session.effects_before = place.effect_ordinal
    return session


def resumed_from(session: Session) -> Origin | None:
    """The saved place that the run began at, if any."""
    origin = session.steps[0]
    if origin.state.phase is Phase.IDLE:
        return None
    place = Origin(**msgspec.structs.asdict(_place(session, origin)))
    if session.from_save:
        place.save, chosen = session.from_save
        place.chosen_world, place.chosen_name = world_to_json(chosen.world), chosen.name
    return place


def effect_ordinal(session: Session, step: Step) -> int:
    """How many effects have run by that step."""
    events = (event for each in step.backward() if each.parent for event in each.events)
    return session.effects_before + sum(_is_effect(session.story, event) for event in events)


def _place(session: Session, step: Step) -> Resumed:
    latest_first: list[Event] = []
    for each in step.backward():
        if len(latest_first) >= MOST_ENTRIES:
            break
        for event in reversed(each.events):
            if isinstance(event, Said | Asked | Chosen) or _is_effect(session.story, event):
                latest_first.append(event)
    return Resumed(
        state=save_state(step.state),
        effect_ordinal=effect_ordinal(session, step),
        positions=dict(sorted(step.world.positions.items())),
        answers={question.decode(): step.world.answers[question] for question in sorted(step.world.answers)},
        transcript=[save_event(event) for event in reversed(latest_first[:MOST_ENTRIES])],
    )


def _is_effect(story: Story, event: Event) -> bool:
    return isinstance(event, Called) and not story.function(event.builtin or event.function).pure


def _is_about(story: Story, event: Event) -> bool:
    return isinstance(event, Asked) or story.card(getattr(event, "card", "")) is not None
