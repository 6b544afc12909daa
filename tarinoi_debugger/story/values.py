"""The values that variables hold and that functions take and return."""

import math
import re
from typing import TypeGuard

from msgspec import Struct

Value = bool | int | float | str | None

ZEROS: dict[str, Value] = {"boolean": False, "number": 0, "string": "", "list-reference": ""}

PLAIN_TYPES = {"boolean": "boolean", "number": "number", "string": "string", "list-reference": "string"}
"""The `type_of` the values that each declared type holds."""
TYPE_NAMES = {"boolean": "true or false", "number": "a number", "string": "text"}
VALUE_WORDS: dict[str, Value] = {"true": True, "false": False, "unset": None, "null": None}
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


class VariableRef(Struct, frozen=True):
    """A variable handed to a function, which may read or set it."""

    var: str


class EntityRef(Struct, frozen=True):
    entity: str


class CardRef(Struct, frozen=True):
    card: str | None


Argument = Value | VariableRef | EntityRef | CardRef


def is_value(thing: object) -> TypeGuard[Value]:
    if isinstance(thing, bool | str) or thing is None:
        return True
    return is_number(thing)


def is_number(thing: object) -> TypeGuard[int | float]:
    """True for what a game's double can hold."""
    return isinstance(thing, (int, float)) and not isinstance(thing, bool) and abs(thing) < 1.7e308


def type_of(value: object) -> str:
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, (int, float)):
        return "number"
    return "string" if isinstance(value, str) else "any"


def read_as(expected: str, value: object) -> Value:
    """How a core function reads an argument: what is unset or of another type is that type's zero."""
    return value if isinstance(value, (int, float, str)) and type_of(value) == expected else ZEROS[expected]


def same(a: object, b: object) -> bool:
    """Equality as in JSON: 1 is 1.0, but not true."""
    return a == b and isinstance(a, bool) == isinstance(b, bool)


def tidy(number: int | float) -> int | float:
    """3.0 as 3, so that a counter reads and hashes the same however it got there."""
    return int(number) if math.isfinite(number) and abs(number) < 2**53 and number == int(number) else number


def bare_value(text: str) -> Value:
    """What a person means by text without quotes: a number, true, false or unset in any case, or else the text."""
    digits = text.replace("−", "-")
    if _NUMBER.fullmatch(digits) and is_number(number := float(digits)):
        return tidy(number)
    return VALUE_WORDS.get(text.casefold(), text)


def tidy_value(value: Value) -> Value:
    return tidy(value) if isinstance(value, float) else value


def show(value: Argument) -> str:
    """A value as a writer reads it."""
    match value:
        case None:
            return "unset"
        case bool():
            return "true" if value else "false"
        case str():
            return f"“{value}”"
        case VariableRef(name) | EntityRef(name):
            return name
        case CardRef(card):
            return "this card" if card else "no card"
        case _:
            return str(tidy(value))
