"""What play logs and saves have in common as files."""

import re
from pathlib import Path
from typing import Any

import msgspec

from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.world_file import world_from_json
from tarinoi_debugger.story.values import Argument, CardRef, EntityRef, Value, VariableRef, tidy_value

_GLIMPSE = 64 * 1024


def opens_with(path: Path, kind: str) -> bool:
    """Whether a JSON file names this `kind` near its beginning, in whatever order its keys come."""
    try:
        with path.open("rb") as file:
            front = file.read(_GLIMPSE).decode("utf-8-sig", "replace").casefold()
    except OSError:
        return False
    return front.lstrip().startswith("{") and bool(re.search(rf'"kind"\s*:\s*"{kind}"', front))


def flaw_in(error: Exception) -> str:
    """Why JSON could not be decoded, fit to follow a colon."""
    if isinstance(error, UnicodeError):
        return "this is not UTF-8 text"
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    cause = str(error).removeprefix("JSON is malformed: ").replace("`$.", "`").replace("`", '"')
    cause = cause[:1].lower() + cause[1:]
    return cause if isinstance(error, msgspec.ValidationError) else f"this is not valid JSON ({cause})"


def stored_world(data: dict[str, Any] | None, where: str) -> FakeWorld:
    """In a world file, null leaves a variable at its default. Here it was written for one that had been unset."""
    world = world_from_json(data, where)
    given = (data or {}).get("variables") or {}
    unset = {name: None for name, value in given.items() if value is None}
    return msgspec.structs.replace(world, variables=world.variables.update(unset))


def argument_from_json(data: Value | dict[str, Any]) -> Argument:
    """Anything that cannot be named reads as an unknown card."""
    match data:
        case {"var": str(name)}:
            return VariableRef(name)
        case {"entity": str(name)}:
            return EntityRef(name)
        case {"card": str(card)}:
            return CardRef(card)
        case dict():
            return CardRef(None)
    return tidy_value(data)
