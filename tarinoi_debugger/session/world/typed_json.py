"""JSON that people write by hand: lenient about spelling, and exact about where a mistake is."""

import json
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from tarinoi_debugger.base.conflicts import refuse_conflict
from tarinoi_debugger.base.errors import InputError, did_you_mean, file_errors
from tarinoi_debugger.base.limits import check_size
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.values import is_number


def read_json(path: Path, most_bytes: int, what: str) -> object:
    """None for an empty file."""
    try:
        return parse_file(path, most_bytes, if_blank=None)
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}: this is no {what}: it is nested too deeply, or a number is too long.") from error


def parse_file(path: Path, limit: int, *, if_blank: object, spell: Callable[[str], str] = str) -> Any:
    """`spell` gives a key as it is meant."""
    check_size(path, limit)
    with file_errors(path):
        text = path.read_text(encoding="utf-8-sig")

    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        found: dict[str, object] = {}
        for key, value in pairs:
            if (first := found.setdefault(spell(key), value)) is not value and first != value:
                raise InputError(f'{path}: "{shorten(key)}" is given twice, with different values. Remove one.')
        return found

    try:
        return json.loads(text, object_pairs_hook=without_repeats) if text.strip() else if_blank
    except json.JSONDecodeError as error:
        refuse_conflict(path, text.encode())
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg}). "
            "JSON takes straight double quotes, no comments, no comma after the last item, and nothing outside "
            "the outer braces."
        ) from error


def check_version(version: object, newest: int, where: str, noun: str) -> None:
    if is_number(version) and version > newest:
        raise InputError(
            f"{where}: this {noun} is version {version}, and this program reads version {newest}. Update it."
        )


class Names:
    """Finds the story's spelling of a name typed with its prefix or in another letter case."""

    def __init__(self, known: Collection[str], prefix: str) -> None:
        self._known, self._prefix = known, prefix

    def __call__(self, name: str) -> str:
        if name in self._known:
            return name
        name = name.strip()
        prefix, _, rest = name.partition(".")
        if prefix.casefold() == self._prefix and "." in rest:
            name = rest
        matches = self._spellings.get(name.casefold(), ())
        return matches[0] if len(matches) == 1 else name

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self._known:
            spellings.setdefault(name.casefold(), []).append(name)
        return spellings


class JsonReader:
    """`where` begins each message, and a `place` follows it."""

    def __init__(self, where: str) -> None:
        self._where = where

    def _check_version(self, data: object, newest: int, what: str) -> None:
        """Comes first: a newer file may have keys that are unknown here, and its version is the better explanation."""
        for key, version in self._object(data, "").items():
            if key.strip().casefold() != "version" or version is None:
                continue
            check_version(version, newest, self._where, what)
            if isinstance(version, bool) or version not in (newest, str(newest)):
                raise self._expected(f"the number {newest}", version, "version")

    def _text(self, data: object, place: str, wanted: str) -> str:
        if not isinstance(data, str):
            raise self._expected(wanted, data, place)
        try:
            data.encode()
        except UnicodeEncodeError as error:
            raise self._error(place, "a \\u escape here is only half of a character.") from error
        return data

    def _object(self, data: object, place: str) -> dict[str, object]:
        if not isinstance(data, dict | None):
            raise self._expected('names and values in braces, {"name": …}', data, place)
        return {self._text(key, place, "a name"): value for key, value in (data or {}).items()}

    def _fields(self, data: object, place: str, known: tuple[str, ...]) -> dict[str, object]:
        fields: dict[str, object] = {}
        for typed, value in self._object(data, place).items():
            key = typed.strip().casefold()
            if key not in known:
                hint = did_you_mean(key, known) or f" The keys here are: {', '.join(known)}."
                raise self._error(place, f'unknown key "{shorten(typed)}".{hint}')
            if fields.setdefault(key, value) is not value and fields[key] != value:
                raise self._error(place, f'"{key}" is given twice. Remove one.')
        return fields

    def _named(self, data: object, place: str, respell: Names | None) -> Iterator[tuple[str, object, str]]:
        """Each entry that is not null, with its name in the story's spelling and its place."""
        spellings: dict[str, str] = {}
        for typed, value in self._object(data, place).items():
            if value is not None:
                name = respell(typed) if respell else typed
                if spellings.setdefault(name, typed) != typed:
                    raise self._error(place, f'"{spellings[name]}" and "{typed}" both mean {name}. Remove one.')
                yield name, value, f"{place} › {shorten(typed, 80)}"

    def _items(self, data: object, place: str) -> list[tuple[object, str]]:
        if not isinstance(data, list | tuple | None):
            raise self._expected("a list in square brackets", data, place)
        return [(each, f"{place} › item {number}") for number, each in enumerate(data or (), 1)]

    def _expected(self, wanted: str, found: object, place: str) -> InputError:
        if isinstance(found, dict | list):
            shown = "a list" if isinstance(found, list) else "something in braces"
        else:
            shown = shorten(json.dumps(found, default=str))
        return self._error(place, f"expected {wanted}, but found {shown}.")

    def _error(self, place: str, message: str) -> InputError:
        return InputError(f"{self._where}, {place}: {message}" if place else f"{self._where}: {message}")
