"""The game file: what Tarinoi does not know about a game, and what its designers expect of it."""

import json
import re
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from tarinoi_debugger.base.errors import InputError, did_you_mean, file_errors
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.limits import EXPECTATIONS, GAME_FILE_BYTES
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.session.world.typed_json import JsonReader, read_json
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Project, Story

VERSION = 1
ENGINES = ("godot", "unity", "unreal", "plugin", "guide")

ExpectationKind = Literal["reachable", "never", "before", "at_most_once", "always", "stays_reachable"]
KEYS_OF_KIND: dict[ExpectationKind, tuple[str, ...]] = {
    "reachable": ("cards",),
    "never": ("cards",),
    "before": ("first", "cards"),
    "at_most_once": ("cards",),
    "always": ("holds",),
    "stays_reachable": ("cards",),
}
_QUOTED_OR_ODD_SPACE = re.compile(r"""("[^"]*"|“[^”]*”|'[^']*')|[^\S \t\r\n]""")
_KEYS_IN_WORDS = {"cards": "a list of cards", "first": "the cards that come first", "holds": "a condition"}


class StartRule(Struct, frozen=True, omit_defaults=True):
    """`when` the game lets the player start a dialogue, written as a watch is, and whether only `once`."""

    when: str = ""
    once: bool = False


class Expectation(Struct, frozen=True, omit_defaults=True):
    """`first` belongs to `before`, and `holds` to `always`, which alone has no `cards`."""

    name: str
    kind: ExpectationKind
    cards: tuple[str, ...] = ()
    first: tuple[str, ...] = ()
    holds: str = ""


class GameFile(Struct, frozen=True, omit_defaults=True):
    """`starts` is keyed by start card. `game_sets` are variables that the game may set between visits.

    `engine` names the rules to play by. Without a `history_store`, no seen set outlasts its visit.
    """

    starts: dict[str, StartRule] = {}
    game_sets: tuple[str, ...] = ()
    expect: tuple[Expectation, ...] = ()
    engine: str = ""
    history_store: bool = True


NO_GAME_FILE = GameFile()


def load_game(path: Path) -> GameFile:
    """Names stay as they were typed. `app.game.for_story` turns them into a story's ids."""
    data = read_json(path, GAME_FILE_BYTES, "game file")
    if data is None:  # A failed export would otherwise pass a check with nothing expected.
        raise InputError(f"{path}: this game file is empty. For one that says nothing, write {{}}.")
    return game_from_json(data, str(path))


def save_game(path: Path, game: GameFile) -> None:
    with file_errors(path, "write"):
        write_atomically(path, json.dumps(game_to_json(game), indent=2, ensure_ascii=False) + "\n")


def game_to_json(game: GameFile) -> dict[str, Any]:
    return {"version": VERSION, **json.loads(msgspec.json.encode(game))}


def game_from_json(data: object, where: str) -> GameFile:
    """`where` begins each message."""
    return _Reader(where).game(data)


def place_of(number: int, name: str) -> str:
    """Of an expectation in its file, counted from 1."""
    return f"expect › item {number} (“{shorten(name)}”)"


class _Reader(JsonReader):
    def game(self, data: object) -> GameFile:
        self._check_version(data, VERSION, "game file")
        fields = self._fields(data, "", ("version", "engine", "history_store", "starts", "game_sets", "expect"))
        starts = self._named(fields.get("starts"), "starts", None)
        return GameFile(
            starts={name: self._rule(each, place) for name, each, place in starts},
            game_sets=self._names(fields.get("game_sets"), "game_sets", "a variable's name in quotes"),
            expect=self._expectations(fields.get("expect")),
            engine=self._engine(fields.get("engine")),
            history_store=self._flag(fields.get("history_store"), "history_store") is not False,
        )

    def _engine(self, data: object) -> str:
        typed = self._words(data, "engine", "an engine's name in quotes")
        if typed and typed.casefold() not in ENGINES:
            hint = did_you_mean(typed.casefold(), ENGINES) or f" The choices are: {', '.join(ENGINES)}."
            raise self._error("engine", f'unknown engine "{shorten(typed)}".{hint}')
        return typed.casefold()

    def _flag(self, data: object, place: str) -> bool | None:
        if not isinstance(data, bool | None):
            raise self._expected("true or false", data, place)
        return data

    def _rule(self, data: object, place: str) -> StartRule:
        fields = self._fields(data, place, ("when", "once"))
        once = self._flag(fields.get("once"), f"{place} › once")
        return StartRule(self._condition(fields.get("when"), f"{place} › when"), bool(once))

    def _expectations(self, data: object) -> tuple[Expectation, ...]:
        items = self._items(data, "expect")
        if len(items) > EXPECTATIONS:
            raise self._error("expect", f"there are {len(items):,} expectations, and the limit is {EXPECTATIONS:,}.")
        numbered = {n: self._expectation(n, *item) for n, item in enumerate(items, 1) if item[0] is not None}
        numbers: dict[str, int] = {}
        for number, each in numbered.items():
            if (first := numbers.setdefault(each.name, number)) != number:
                message = f"item {first} has this name too. Reports and baselines go by the name, so change one."
                raise self._error(place_of(number, each.name), message)
        return tuple(numbered.values())

    def _expectation(self, number: int, data: object, place: str) -> Expectation:
        fields = self._fields(data, place, ("name", "kind", *_KEYS_IN_WORDS))
        name = self._words(fields.get("name"), f"{place} › name", "a name in quotes")
        if not name:
            raise self._error(place, 'an expectation needs a "name", which reports show.')
        place = place_of(number, name)
        expectation = Expectation(
            name,
            self._kind(fields.get("kind"), place),
            self._names(fields.get("cards"), f"{place} › cards", "a card's id or label in quotes"),
            self._names(fields.get("first"), f"{place} › first", "a card's id or label in quotes"),
            self._condition(fields.get("holds"), f"{place} › holds"),
        )
        kind, needed = expectation.kind, KEYS_OF_KIND[expectation.kind]
        for key in needed:
            if not getattr(expectation, key):
                raise self._error(place, f'the kind {kind} needs "{key}", {_KEYS_IN_WORDS[key]}.')
        for key in _KEYS_IN_WORDS:
            if key not in needed and getattr(expectation, key):
                raise self._error(place, f'the kind {kind} takes no "{key}". Remove it, or change the kind.')
        return expectation

    def _kind(self, data: object, place: str) -> ExpectationKind:
        typed = self._words(data, f"{place} › kind", "a kind in quotes")
        spelt = "_".join(typed.casefold().replace("-", " ").split())
        for kind in KEYS_OF_KIND:
            if kind == spelt:
                return kind
        flaw = f'unknown kind "{shorten(typed)}".' if typed else 'an expectation needs a "kind".'
        hint = did_you_mean(spelt, KEYS_OF_KIND) or f" The kinds are: {', '.join(KEYS_OF_KIND)}."
        raise self._error(place, flaw + hint)

    def _condition(self, data: object, place: str) -> str:
        typed = json.dumps(data) if isinstance(data, bool) else self._words(data, place, "a condition in quotes")
        return _QUOTED_OR_ODD_SPACE.sub(lambda found: found[1] or " ", typed)

    def _names(self, data: object, place: str, wanted: str) -> tuple[str, ...]:
        """A lone name needs no brackets."""
        items = [(data, place)] if isinstance(data, str) else self._items(data, place)
        return tuple(dict.fromkeys(name for item in items if (name := self._words(*item, wanted))))

    def _words(self, data: object, place: str, wanted: str) -> str:
        return "" if data is None else self._text(data, place, wanted).strip()


def story_under(project: Project, rules: str | None, committed_only: bool, game: Path | None) -> Story:
    """The `game` file says whether there is a history store, and names the rules unless `rules` does."""
    says = load_game(expanded(game)) if game else NO_GAME_FILE
    return project.story(rules or says.engine or None, committed_only=committed_only, history_store=says.history_store)
