"""Commands as lines of text: what `play` reads, and what a search prints for it to read."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum

import msgspec
from msgspec import Struct

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError, did_you_mean
from tarinoi_debugger.session.run.edits import Command, SetStub, SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.commands import Answer, Choose, Next, PickPin, Start
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Value, is_number, is_value, tidy

Action = Start | Next | Choose | PickPin | Answer | SetVariable | SetStub


class StepOnce(Struct, frozen=True):
    """An action that moves one card only."""

    action: Action


class Order(Enum):
    """What is typed alone, and is no step of the run."""

    BACK = "back"
    DESCRIBE = "describe"
    STATE = "state"
    QUIT = "quit"


ScriptLine = Action | StepOnce | Order

_ALONE: dict[str, ScriptLine] = {"next": Next(), **{order.value: order for order in Order}}
_USAGE = {
    "start": "start CARD",
    "choose": "choose CARD, or choose NUMBER",
    "pin": "pin NAME",
    "answer": "answer VALUE",
    "set": "set group.name VALUE",
    "unstub": "unstub FUNCTION",
}
_PLAIN_NAME = re.compile(r'[^\s"]+')
_QUOTED_NAME = re.compile(r'("(?:[^"\\]|\\.)*")\s+(.+)')


def readable(line: str) -> str:
    """The line, unless it is too long for a command or is not text."""
    if len(line) > limits.LINE_BYTES:
        raise InputError(f"The command is over the limit of {limits.LINE_BYTES // limits.MEGABYTE} MB.")
    try:
        line.encode()
    except UnicodeEncodeError:
        raise InputError("The command is not UTF-8 text.") from None
    return line


def parse_command(line: str) -> ScriptLine:
    """Raises `InputError` with what is wrong."""
    verb, rest = split_word(readable(line))
    if verb.casefold() != "step":
        return _parse(verb, rest)
    verb, rest = split_word(rest or "next")
    if verb.casefold() != "step" and isinstance(action := _parse(verb, rest), Action):
        return StepOnce(action)
    raise InputError("step goes alone, or before start, next, choose, pin, answer or set.")


def format_command(action: Action | StepOnce) -> str:
    """The line that `parse_command` reads back as this action. A start always takes its nearest seen set."""
    match action:
        case StepOnce(single):
            return "step" if isinstance(single, Next) else f"step {format_command(single)}"
        case Start(card):
            return f"start {_quote(card)}"
        case Choose():
            return f"choose {_quote(option_name(action))}"
        case PickPin(pin):
            return f"pin {_quote(pin)}"
        case Answer(value):
            return f"answer {json.dumps(value, ensure_ascii=False)}"
        case SetVariable(name, value):
            return f"set {_quote(name)} {json.dumps(value, ensure_ascii=False)}"
        case SetStub(function, None):
            return f"unstub {_quote(function)}"
        case _:
            return "next"


def option_name(choice: Choose) -> str:
    """`n7/2` is the option on pin 2, which leads to n7."""
    return f"{choice.card}/{choice.pin}" if choice.pin else choice.card


def script_for(story: Story, world: FakeWorld, steps: Iterable[Command]) -> list[Action | StepOnce]:
    """What to tell `play` so that it takes these steps, one for each `Session.step`.

    A plain command runs on past silent cards, so `step` is used only where play has to stop on one.
    """
    session = Session(story, world)
    script: list[Action | StepOnce] = []
    paused: list[Action] = []
    for action in steps:
        assert isinstance(action, Action)
        session.step(action)
        if isinstance(action, SetVariable | SetStub | Start):
            script += map(StepOnce, paused)
            paused = []
        if isinstance(action, SetVariable | SetStub):
            script.append(action)
        elif session.now.state.phase is Phase.PAUSED:
            paused.append(action)
        else:
            script.append(paused[0] if paused else action)
            paused = []
    return [*script, *map(StepOnce, paused)]


def parse_value(text: str) -> Value:
    with suppress(msgspec.DecodeError, RecursionError):
        value = msgspec.json.decode(text)
        if is_value(value):
            return tidy(value) if is_number(value) else value
    raise InputError(f'{shorten(text)} is not a value. Write true, false, null, a number, or "text in double quotes".')


def split_word(text: str) -> tuple[str, str]:
    """The first word and the rest, without the space around either."""
    word, rest, *_ = *text.strip().split(maxsplit=1), "", ""
    return word, rest


def _parse(word: str, rest: str) -> ScriptLine:
    verb = word.casefold()
    if verb in _ALONE:
        if rest:
            raise InputError(f"{verb} takes nothing after it.")
        return _ALONE[verb]
    if verb not in _USAGE:
        word = shorten(word)
        raise InputError(f"There is no command “{word}”.{did_you_mean(word, [*_ALONE, *_USAGE, 'step'])}")
    if verb == "set":
        name, value = quoted.groups() if (quoted := _QUOTED_NAME.fullmatch(rest)) else split_word(rest)
        if value:
            return SetVariable(_unquote(name), parse_value(value))
    elif verb == "unstub" and rest:
        return SetStub(_unquote(rest), None)
    elif verb == "answer" and rest:
        return Answer(parse_value(rest))
    elif rest:
        name = _unquote(rest)
        return Start(name) if verb == "start" else Choose(name) if verb == "choose" else PickPin(name)
    raise InputError(f"Something is missing. Write: {_USAGE[verb]}.")


def _quote(name: str) -> str:
    return name if name.isprintable() and _PLAIN_NAME.fullmatch(name) else json.dumps(name, ensure_ascii=False)


def _unquote(text: str) -> str:
    try:
        return msgspec.json.decode(text, type=str)
    except msgspec.DecodeError:
        return text
