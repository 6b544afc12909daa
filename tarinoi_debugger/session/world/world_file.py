"""World files: a fake world as JSON that people also write by hand."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET
from rpds import HashTrieMap, HashTrieSet

from tarinoi_debugger.base.errors import did_you_mean
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.limits import WORLD_BYTES
from tarinoi_debugger.session.world.fake_world import FAILS_AS_TOLD, Case, FakeWorld, Stub
from tarinoi_debugger.session.world.typed_json import JsonReader, Names, read_json
from tarinoi_debugger.story.phrases import leaf, shorten
from tarinoi_debugger.story.runner import Seen
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import (
    TYPE_NAMES,
    Argument,
    CardRef,
    EntityRef,
    Value,
    VariableRef,
    is_number,
    is_value,
    show,
    tidy,
    type_of,
)

VERSION = 1
_MOST_WARNINGS = 10


def load_world(path: Path, story: Story | None = None) -> FakeWorld:
    return world_from_json(read_json(path, WORLD_BYTES, "world file"), str(path), story)


def save_world(path: Path, world: FakeWorld) -> None:
    write_atomically(path, json.dumps(world_to_json(world), indent=2, ensure_ascii=False) + "\n")


def world_to_json(world: FakeWorld) -> dict[str, Any]:
    """Sorted, so that a world kept in version control changes only where it changed."""
    return {
        "version": VERSION,
        "variables": {name: world.variables[name] for name in sorted(world.variables)},
        "stubs": {name: stub_to_json(world.stubs[name]) for name in sorted(world.stubs)},
        "seen": {start: sorted(world.seen[start]) for start in sorted(world.seen) if world.seen[start]},
    }


def stub_to_json(stub: Stub) -> dict[str, Any]:
    given = {"unbound": stub.unbound, "cases": stub.cases, "sequence": stub.sequence, "as": stub.behaves_as}
    given["fails"] = stub.fails
    data = {key: json.loads(msgspec.json.encode(value)) for key, value in given.items() if value}
    if stub.seed is not None:
        data["seed"] = stub.seed
    return data if stub.returns is UNSET else {**data, "returns": stub.returns}


def world_from_json(data: object, where: str, story: Story | None = None) -> FakeWorld:
    """`where` begins each message. With a story, names are respelt as the story spells them."""
    return _Reader(where, story).world(data)


def unknown_names(world: FakeWorld, story: Story) -> list[str]:
    """The variables, functions and cards that the world names and the story does not have."""
    cards = {card for start, seen in world.seen.items() for card in (start, *seen)}
    return [
        *sorted(name for name in world.variables if name not in story.variables),
        *sorted(name for name in world.stubs if name not in story.functions),
        *sorted(card for card in cards if story.card(card) is None),
    ]


def world_warnings(world: FakeWorld, story: Story) -> list[str]:
    """Sentences about what loads but is probably a slip: unknown names, and values of the wrong type."""
    unknown = unknown_names(world, story)
    warnings = []
    for name in unknown[:_MOST_WARNINGS]:
        known = story.variables if name in world.variables else story.functions if name in world.stubs else {}
        in_a_group = [each for each in known if leaf(each) == name]
        hint = f" Did you mean {in_a_group[0]}?" if in_a_group else did_you_mean(name, known)
        warnings.append(f"The world names {shorten(name, 80)}, which this project does not declare.{hint}")
    if len(unknown) > _MOST_WARNINGS:
        warnings.append(f"The world has {len(unknown) - _MOST_WARNINGS:,} more such names.")
    results = (
        (name, result)
        for name, stub in world.stubs.items()
        for result in (stub.returns, *stub.sequence, *(case.returns for case in stub.cases))
        if result is not UNSET
    )
    return warnings + mistyped("The world", story, world.variables.items(), results)


def mistyped(
    who: str, story: Story, values: Iterable[tuple[str, Value]], results: Iterable[tuple[str, Value]]
) -> list[str]:
    """Sentences about variables' values and functions' results of another type than was declared.

    Play takes them as they are, and to it the text "false" is true.
    """
    sentences = {
        f"{who} sets {name} to {shorten(show(value))}, but it is declared as a {story.variables[name].type}."
        for name, value in values
        if name in story.variables and _is_not(story.variables[name].type, value)
    } | {
        f"{who} has {name} return {shorten(show(value))}, but it is declared to return a {wanted}."
        for name, value in results
        if _is_not(wanted := story.function(name).returns, value)
    }
    return sorted(sentences)[:_MOST_WARNINGS]


def _is_not(declared: str, value: Value) -> bool:
    return value is not None and declared in TYPE_NAMES and type_of(value) != declared


class _Reader(JsonReader):
    def __init__(self, where: str, story: Story | None) -> None:
        super().__init__(where)
        self._story = story
        self._variable = Names(story.variables if story else (), "var")
        self._function = Names(story.functions if story else (), "fn")
        self._entity = Names(story.entities if story else (), "ent")

    def world(self, data: object) -> FakeWorld:
        self._check_version(data, VERSION, "world file")
        fields = self._fields(data, "", ("version", "variables", "stubs", "seen"))
        variables = self._named(fields.get("variables"), "variables", self._variable)
        stubs = self._named(fields.get("stubs"), "stubs", self._function)
        seen = self._named(fields.get("seen"), "seen", None)
        return FakeWorld(
            variables=HashTrieMap({name: self._value(each, place) for name, each, place in variables}),
            # One that says nothing, such as {"unbound": false}, must not keep a core function from being computed.
            stubs=HashTrieMap(
                {name: stub for name, each, place in stubs if (stub := self._stub(each, place)) != Stub()}
            ),
            seen=HashTrieMap({start: self._cards(each, place) for start, each, place in seen}),
        )

    def _stub(self, data: object, place: str) -> Stub:
        if not isinstance(data, dict):
            raise self._expected('a stub, such as {"returns": true} or {"sequence": [1, 2]}', data, place)
        fields = self._fields(data, place, ("returns", "sequence", "cases", "as", "unbound", "fails", "seed"))
        rivals = [key for key in ("returns", "sequence", "as", "seed") if fields.get(key) not in (None, [])]
        if len(rivals) > 1:
            raise self._error(place, f'"{rivals[0]}" and "{rivals[1]}" would both answer every call. Keep one.')
        unbound = fields.get("unbound")
        if not isinstance(unbound, bool | None):
            raise self._expected("true or false", unbound, f"{place} › unbound")
        returns = "returns" in fields and rivals in ([], ["returns"])
        return Stub(
            unbound=bool(unbound),
            cases=tuple(self._case(*item) for item in self._items(fields.get("cases"), f"{place} › cases")),
            sequence=tuple(self._value(*item) for item in self._items(fields.get("sequence"), f"{place} › sequence")),
            returns=self._value(fields["returns"], f"{place} › returns") if returns else UNSET,
            behaves_as=self._core_function(fields["as"], f"{place} › as") if "as" in rivals else None,
            fails=self._failure(fields.get("fails"), f"{place} › fails"),
            seed=self._seed(fields["seed"], f"{place} › seed") if "seed" in rivals else None,
        )

    def _failure(self, data: object, place: str) -> str:
        if isinstance(data, bool | None):
            return FAILS_AS_TOLD if data else ""
        return self._text(data, place, "true, or the reason in quotes")

    def _seed(self, data: object, place: str) -> int:
        if not is_number(data) or data != int(data):
            raise self._expected("a whole number", data, place)
        return int(data)

    def _core_function(self, data: object, place: str) -> str:
        name = self._function(self._text(data, place, "the name of a core function"))
        if self._story is None:
            return name
        core = [each.name for each in self._story.functions.values() if each.builtin]
        for each in core:
            if name.casefold() in (each.casefold(), leaf(each).casefold()):
                return each
        hint = did_you_mean(leaf(name), map(leaf, core)) or f" They are: {', '.join(core) or 'none, in this story'}."
        raise self._error(place, f'"{shorten(name)}" is not a core function.{hint}')

    def _case(self, data: object, place: str) -> Case:
        fields = self._fields(data, place, ("args", "returns"))
        if "returns" not in fields:
            raise self._error(place, 'a case needs "returns", the answer for these arguments.')
        args = tuple(self._argument(*item) for item in self._items(fields.get("args"), f"{place} › args"))
        return Case(args, self._value(fields["returns"], f"{place} › returns"))

    def _argument(self, data: object, place: str) -> Argument:
        if not isinstance(data, dict):
            return self._value(data, place)
        match list(self._fields(data, place, ("var", "entity", "card")).items()):
            case [("var", name)]:
                return VariableRef(self._variable(self._text(name, place, "the name of a variable")))
            case [("entity", name)]:
                return EntityRef(self._entity(self._text(name, place, "the name of an entity")))
            case [("card", card)]:
                return CardRef(None if card is None else self._text(card, place, "a card id in quotes"))
        raise self._error(place, 'an argument takes exactly one of "var", "entity" and "card".')

    def _cards(self, data: object, place: str) -> Seen:
        return HashTrieSet([self._text(*item, "a card id in quotes") for item in self._items(data, place)])

    def _value(self, data: object, place: str) -> Value:
        if not is_value(data):
            raise self._expected("true, false, a number, a text in quotes or null", data, place)
        return self._text(data, place, "a text") if isinstance(data, str) else tidy(data) if is_number(data) else data
