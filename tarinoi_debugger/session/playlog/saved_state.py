"""A runner's state as JSON, for any runner whose own fields are flags, counts, runs, names and sets of names."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import Struct
from rpds import HashTrieSet

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.playlog.stored import argument_from_json, flaw_in
from tarinoi_debugger.story.commands import Choose, Next, PickPin, Reconsider, Start
from tarinoi_debugger.story.events import (
    AnswerNeeded,
    Asked,
    Called,
    Cause,
    Chosen,
    Ended,
    Event,
    Halted,
    Option,
    PinNeeded,
    Prompt,
    Said,
    Write,
)
from tarinoi_debugger.story.runner import Pending, Phase, State
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.styled_text import Runs, StyledText
from tarinoi_debugger.story.values import Value

_Argument = Value | dict[str, Any]


class _Tagged(Struct, tag_field="kind", omit_defaults=True):
    """Each subclass has the fields of the event that it stores, so that the file does not change when an event does."""


class _Said(_Tagged, tag="said"):
    card: str
    text: str
    speaker: str | None = None
    runs: Runs = ()


class _Chosen(_Said, tag="chosen"):
    pin: str = ""


class _Asked(_Tagged, tag="asked"):
    options: tuple[Option, ...]


class _PinNeeded(_Tagged, tag="pin_needed"):
    card: str
    pins: tuple[str, ...]


class _AnswerNeeded(_Tagged, tag="answer_needed"):
    function: str
    args: tuple[_Argument, ...]
    card: str
    choices: tuple[Value, ...] = ()
    shares: tuple[float, ...] = ()


class _Halted(_Tagged, tag="halted"):
    card: str
    message: str


class _Ended(_Tagged, tag="ended"):
    card: str
    cause: Cause
    stalled: bool
    message: str


class _Called(_Tagged, tag="called"):
    function: str
    args: tuple[_Argument, ...]
    card: str
    origin: str
    result: Value = None
    values: tuple[_Argument, ...] = ()
    writes: tuple[Write, ...] = ()
    builtin: str | None = None
    warning: str = ""
    failure: str = ""


SavedEvent = _Said | _Chosen | _Asked | _PinNeeded | _AnswerNeeded | _Halted | _Ended | _Called


class _Pending(Struct):
    """A reply is a value, a seen set or a call."""

    before: SavedState
    move: str
    arguments: list[str | None]
    replies: list[Value | list[str] | _Called]
    reported: int


class SavedState(Struct, omit_defaults=True):
    """`fields` holds the rest of the runner's state by name."""

    phase: Phase
    fields: dict[str, bool | int | str | list[str | StyledText] | None]
    prompt: SavedEvent | None = None
    pending: _Pending | None = None


_SAVED_AS: dict[type[Any], type[SavedEvent]] = {
    Said: _Said,
    Chosen: _Chosen,
    Asked: _Asked,
    PinNeeded: _PinNeeded,
    AnswerNeeded: _AnswerNeeded,
    Halted: _Halted,
    Ended: _Ended,
    Called: _Called,
}
_LOADED_AS = {saved: event for event, saved in _SAVED_AS.items()}
_MOVES: dict[str, type[Any]] = {
    "start": Start,
    "next": Next,
    "choose": Choose,
    "pin": PickPin,
    "reconsider": Reconsider,
}
_PROMPTS = {
    Phase.LINE: Said,
    Phase.MENU: Asked,
    Phase.PIN: PinNeeded,
    Phase.QUESTION: AnswerNeeded,
    Phase.HALTED: Halted,
    Phase.ENDED: Ended,
}


def save_event(event: Event) -> Any:
    saved = _SAVED_AS[type(event)]
    return saved(**{name: getattr(event, name) for name in saved.__struct_fields__})


def load_event(saved: SavedEvent) -> Any:
    fields = msgspec.structs.asdict(saved)
    for name in fields.keys() & {"args", "values"}:
        fields[name] = tuple(map(argument_from_json, fields[name]))
    return _LOADED_AS[type(saved)](**fields)


def save_state(state: State) -> SavedState:
    fields = {name: _plain(getattr(state, name)) for name in _plain_fields(type(state))}
    saved = SavedState(state.phase, fields, save_event(state.prompt) if state.prompt else None)
    if pending := state.pending:
        move = next(name for name, kind in _MOVES.items() if isinstance(pending.move, kind))
        replies = [save_event(reply) if isinstance(reply, Called) else _plain(reply) for reply in pending.replies]
        arguments = list(msgspec.structs.astuple(pending.move))
        saved.pending = _Pending(save_state(pending.before), move, arguments, replies, pending.reported)
    return saved


def load_state(story: Story, saved: SavedState, where: str) -> State:
    try:
        state = _load_state(story, saved)
    except (ValueError, TypeError, KeyError) as error:
        cause = flaw_in(error) if isinstance(error, msgspec.ValidationError) else "its parts do not fit together"
        raise InputError(f"{where}: the saved state is damaged: {cause}.") from error
    for each in (state, state.pending.before) if state.pending else (state,):
        for card in (each.card or "", *each.open_options) if each.in_visit else ():
            if story.card(card) is None:
                raise InputError(f"{where}: play stood at card {card}, which this project does not have.")
    return state


def _load_state(story: Story, saved: SavedState) -> State:
    fields: dict[str, Any] = {}
    for name, kind in _plain_fields(type(story.runner.initial)).items():
        if saved.fields.get(name) is not None:
            fields[name] = _restored(msgspec.convert(saved.fields[name], kind))
    prompt: Prompt | None = load_event(saved.prompt) if saved.prompt else None
    if not isinstance(prompt, _PROMPTS.get(saved.phase, type(None))):
        raise ValueError(saved.phase)
    if (saved.pending is None) == (saved.phase is Phase.QUESTION):
        raise ValueError(saved.phase)
    if pending := saved.pending:
        move, replies = _MOVES[pending.move](*pending.arguments), tuple(map(_restored, pending.replies))
        fields["pending"] = Pending(_load_state(story, pending.before), move, replies, pending.reported)
    return msgspec.structs.replace(story.runner.initial, phase=saved.phase, prompt=prompt, **fields)


def _plain_fields(state: type[State]) -> dict[str, Any]:
    """The JSON type of each field that has one. The others, such as a selector's trace, only serve explanations."""
    types = {bool: bool, int: int, Runs: Runs, str | None: str, "HashTrieSet[str]": list[str]}
    annotations = {name: kind for base in state.__mro__ for name, kind in getattr(base, "__annotations__", {}).items()}
    return {name: types[annotations[name]] for name in state.__struct_fields__ if annotations[name] in types}


def _plain(value: object) -> Any:
    return sorted(value) if isinstance(value, HashTrieSet) else value


def _restored(value: object) -> object:
    return HashTrieSet(value) if isinstance(value, list) else load_event(value) if isinstance(value, _Called) else value
