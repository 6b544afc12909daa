"""A run's turns with each card under the id that it has today."""

from collections.abc import Mapping
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.session.playlog.reading import PlayLog
from tarinoi_debugger.story.outline import Outline
from tarinoi_debugger.story.story import Story

_T = TypeVar("_T")
_CARD_FIELDS = frozenset({"card", "start", "seen_as", "fields", "arguments"})


def new_ids(story: Story, earlier: Outline) -> dict[str, str]:
    """Only those that differ."""
    return {old: new for old, new in story.places.find(earlier).items() if old != new}


def relocated(story: Story, log: PlayLog) -> PlayLog:
    ids = new_ids(story, log.outline)
    return replace(log, entries=renamed(log.entries, ids), resumed=renamed(log.resumed, ids), outline=())


def renamed(part: _T, ids: Mapping[str, str]) -> _T:
    def visit(thing: Any, names_cards: bool) -> Any:
        if isinstance(thing, str):
            return ids.get(thing, thing) if names_cards else thing
        if isinstance(thing, Struct):
            fields = {name: visit(getattr(thing, name), name in _CARD_FIELDS) for name in thing.__struct_fields__}
            return replace(thing, **fields)
        if isinstance(thing, dict):
            return {key: visit(value, names_cards) for key, value in thing.items()}
        return type(thing)(visit(item, names_cards) for item in thing) if isinstance(thing, list | tuple) else thing

    result: _T = visit(part, False) if ids else part
    return result
