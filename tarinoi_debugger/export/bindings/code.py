"""A story's declarations as the text of a Python package.

Authors' text enters the code in two ways only: through `_identifiers`, or as a `repr`.
"""

import keyword
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from tarinoi_debugger.base.files import resource
from tarinoi_debugger.story.declarations import Function, VariableDeclaration
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Value, type_of

T = TypeVar("T")

TABLES = frozenset({"GENERATED", "COLLECTION", "NAMES", "DEFAULTS", "VALUES"})
# What the bases define, and what a class body refers to.
_RESERVED = (
    TABLES
    | {"self", "store", "invoke", "get", "set"}
    | {"property", "bool", "float", "str", "dict", "Any", "Final", "Variable", "NotImplementedError"}
)
_TYPES = {"boolean": "bool", "number": "float", "string": "str", "list-reference": "str"}


def package(story: Story) -> dict[str, str]:
    """The files by name. A kind of declaration that the story lacks gets none."""
    files = {
        "__init__.py": '"""Typed bindings for a Tarinoi project. Derive from them outside this folder."""\n',
        "runtime.py": resource("bindings", "runtime.py.txt").read_text(encoding="utf-8"),
    }
    entities = {name: speaker.name for name, speaker in story.entities.items()}
    modules = {
        "functions.py": (
            "from typing import Any\n\nfrom .runtime import Functions, Variable",
            _classes(_grouped(story.functions), "Functions", "(Functions)", _functions),
        ),
        "variables.py": (
            "from typing import Any, cast\n\nfrom .runtime import Variables",
            _classes(_grouped(story.variables), "Variables", "(Variables)", _variables),
        ),
        "lists.py": ("from typing import Final", _classes(story.lists, "List", "", _list)),
        "entities.py": ("from typing import Final", _classes(_grouped(entities), "Entities", "", _entities)),
    }
    return files | {name: "\n\n\n".join([head, *body]) + "\n" for name, (head, body) in modules.items() if body}


def _grouped(declared: Mapping[str, T]) -> dict[str, dict[str, T]]:
    groups: dict[str, dict[str, T]] = {}
    for name in sorted(declared):
        collection, _, own = name.partition(".")
        groups.setdefault(collection, {})[own] = declared[name]
    return groups


def _classes(groups: Mapping[str, T], suffix: str, base: str, body: Callable[[str, T], Iterator[str]]) -> list[str]:
    def spell(name: str) -> str:
        return _spelt("".join(word[:1].upper() + word[1:] for word in _spelt(name).split("_")) + suffix)

    return [
        "\n".join([f"class {title}{base}:", *(line and f"    {line}" for line in body(name, groups[name]))])
        for name, title in _identifiers(sorted(groups), spell).items()
    ]


def _functions(collection: str, functions: Mapping[str, Function]) -> Iterator[str]:
    names = _identifiers(functions)
    yield from ('GENERATED = "functions"', f"COLLECTION = {collection!r}", *_table("NAMES", names))
    for name, function in functions.items():
        returns = "None" if function.returns == "void" else _TYPES.get(function.returns, "Any")
        yield ""
        yield f"def {names[name]}({', '.join(_parameters(function))}) -> {returns}:"
        yield f"    {f'Fn.{function.name}: {function.effect}.'!r}"
        yield f"    raise NotImplementedError({function.name!r})"


def _parameters(function: Function) -> list[str]:
    """Positional only, so that an override may name them as it likes."""
    if function.parameters is None:
        return ["self", "*args: Any"]
    spelt: dict[str, str] = {}
    for parameter in function.parameters:
        name, plain = _spelt(parameter.name), _TYPES.get(parameter.type)
        while name in spelt:
            name += "_"
        spelt[name] = f"{name}: {plain} | Variable[{plain}]" if plain else f"{name}: Any"
    return ["self", *spelt.values(), "/"] if spelt else ["self"]


def _variables(collection: str, variables: Mapping[str, VariableDeclaration]) -> Iterator[str]:
    names = _identifiers(variables)
    yield from ('GENERATED = "variables"', f"COLLECTION = {collection!r}", *_table("NAMES", names))
    yield from _table("DEFAULTS", {name: variable.default for name, variable in variables.items()})
    for name, variable in variables.items():
        member, annotation = names[name], _TYPES.get(variable.type, "Any")
        if annotation != _TYPES.get(type_of(variable.default)):
            annotation = "Any"  # The author's default is not of the author's type.
        yield from ("", "@property", f"def {member}(self) -> {annotation}:")
        yield f"    {f'Var.{variable.name}, at first {variable.default!r}.'!r}"
        read = f"self.get({name!r})"
        yield f"    return {read if annotation == 'Any' else f'cast({annotation}, {read})'}"
        yield from ("", f"@{member}.setter", f"def {member}(self, value: {annotation}) -> None:")
        yield f"    self.set({name!r}, value)"


def _list(name: str, options: Mapping[str, Value]) -> Iterator[str]:
    yield from (repr(f"The keys of Ls.{name}. A function is handed VALUES[key]."), "")
    yield from (f"{member}: Final = {key!r}" for key, member in _identifiers(options).items())
    yield from _table("VALUES: Final[dict[str, bool | float | str | None]]", options)


def _entities(collection: str, entities: Mapping[str, str]) -> Iterator[str]:
    yield from (repr(f"The identifiers of Ent.{collection}."), "")
    yield from (f"{member}: Final = {entities[name]!r}" for name, member in _identifiers(entities).items())


def _table(target: str, entries: Mapping[str, Value]) -> list[str]:
    return [f"{target} = {{", *(f"    {key!r}: {value!r}," for key, value in entries.items()), "}"]


def _spelt(name: str) -> str:
    """Python reads identifiers in NFKC, and gives meanings of its own to leading underscores."""
    letters = (letter if f"a{letter}".isidentifier() else "_" for letter in unicodedata.normalize("NFKC", name))
    word = "".join(letters).lstrip("_")
    word = unicodedata.normalize("NFKC", word if word.isidentifier() else f"n{word}")
    return f"{word}_" if keyword.iskeyword(word) or word in _RESERVED else word


def _identifiers(names: Iterable[str], spell: Callable[[str], str] = _spelt) -> dict[str, str]:
    """Names that are spelt alike are told apart by a hash, so that a new one never takes over an older's suffix."""
    spelt = {name: spell(name) for name in names}
    uses = Counter(spelt.values())
    taken = set(uses)
    for name, word in spelt.items():
        if uses[word] > 1 and word != name:
            word = f"{word}_{zlib.crc32(ascii(name).encode()) & 0xFFFF:04x}"
            while word in taken:
                word += "_"
            taken.add(word)
            spelt[name] = word
    return spelt
