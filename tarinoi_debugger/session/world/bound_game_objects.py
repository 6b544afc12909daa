"""What a user's function is handed: variable references, entities and cards."""

from collections.abc import Iterator
from typing import Any

import msgspec

from tarinoi_debugger.base.errors import did_you_mean
from tarinoi_debugger.session.world.host import FakeHost
from tarinoi_debugger.story.phrases import leaf, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import (
    PLAIN_TYPES,
    Argument,
    CardRef,
    EntityRef,
    Value,
    VariableRef,
    is_value,
    tidy,
    type_of,
)

_WANTED = {"boolean": "True or False", "number": "a finite number", "string": "a str"}


def checked(thing: object, declared: str, subject: str) -> Value:
    """The thing as a plain value that a log can hold. Raises `TypeError` unless it is of the declared type."""
    expected = PLAIN_TYPES.get(declared)
    if not is_value(thing) or (expected and type_of(thing) != expected) or (declared == "void" and thing is not None):
        wanted = "None" if declared == "void" else _WANTED.get(expected or "", "a bool, a finite number, a str or None")
        raise TypeError(f"{subject} must be {wanted}, not {shorten(repr(thing))}")
    if isinstance(thing, str):
        return thing.encode().decode()  # Drops a subclass, and refuses half a surrogate pair.
    if isinstance(thing, bool) or thing is None:
        return thing
    return int(thing) if isinstance(thing, int) else tidy(float(thing))


class Store:
    """The world's variables during one call. Writes wait in `writes` until the call has succeeded."""

    def __init__(self) -> None:
        self.host: FakeHost | None = None
        self.pure = False
        self.writes: dict[str, Value] = {}

    def get(self, name: str, default: Any = None, /) -> Any:
        host = self._open()
        if name in self.writes:
            return self.writes[name]
        return host.read(name) if name in host.story.variables or name in host.world.variables else default

    def __setitem__(self, name: str, value: Any, /) -> None:
        declared = self._open().story.variables.get(name)
        if self.pure:
            raise TypeError(f"a function that is declared pure cannot set {name}")
        self.writes[str(checked(name, "string", "a name"))] = checked(value, declared.type if declared else "any", name)

    def _open(self) -> FakeHost:
        if self.host is None:
            raise RuntimeError("variables can only be used while the dialogue is calling a function")
        return self.host


class VariableArgument:
    """As a condition or in `==` it stands for its value, so that forgetting `get` is not silently true."""

    def __init__(self, name: str, store: Store) -> None:
        self.name = name
        self._store = store

    def get(self) -> Any:
        return self._store.get(self.name)

    def set(self, value: Any) -> None:
        self._store[self.name] = value

    def __bool__(self) -> bool:
        return bool(self.get())

    def __eq__(self, other: object) -> bool:
        return bool(self.get() == other)

    def __repr__(self) -> str:
        return f"<Variable {self.name}>"


class EntityArgument(str):
    """Its identifier, so that it equals its generated constant."""

    name: str
    label: str
    is_player: bool


class Fields:
    """A JSON object, read by attribute or by key. It has no methods, so a field may be called `items` or `get`."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.__fields = fields

    def __getitem__(self, name: str) -> Any:
        return _wrapped(self.__fields[name])

    def __getattr__(self, name: str) -> Any:
        fields = vars(self).get("_Fields__fields", {})
        if name not in fields:
            raise AttributeError(f"the card has no field {name}.{did_you_mean(name, fields)}")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__fields)

    def __repr__(self) -> str:
        return repr(self.__fields)


def _wrapped(thing: Any) -> Any:
    if isinstance(thing, list):
        return [*map(_wrapped, thing)]
    return Fields(thing) if isinstance(thing, dict) else thing


def handed(argument: Argument, story: Story, store: Store) -> object:
    match argument:
        case VariableRef(name):
            return VariableArgument(name, store)
        case EntityRef(name):
            speaker = story.entities.get(name)
            entity = EntityArgument(speaker.name if speaker else leaf(name))
            entity.name, entity.label = name, speaker.label if speaker else leaf(name)
            entity.is_player = bool(speaker and speaker.is_player)
            return entity
        case CardRef(card):
            if card is None:
                return None
            payload = msgspec.json.decode(story.details(card).raw).get("payload") or {}
            return Fields({**payload, "data": payload.get("data") or {}, "id": card})
    return argument
