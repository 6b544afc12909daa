"""Everything in a project that is not a card: collections, entities, variables, functions, lists and templates."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from tarinoi_debugger.base.errors import Problem
from tarinoi_debugger.formats.tarinoi.core_functions import CORE_FUNCTIONS
from tarinoi_debugger.formats.tarinoi.documents import MANIFEST, Document, flag
from tarinoi_debugger.formats.tarinoi.fields import items, mapping, records, text
from tarinoi_debugger.story.declarations import Function, Parameter, Speaker, VariableDeclaration
from tarinoi_debugger.story.phrases import count, shorten
from tarinoi_debugger.story.values import ZEROS, Value, is_number, is_value, tidy

_NAME_FIELDS = {
    "entity": "entity_name",
    "variable-declaration": "variable_name",
    "function-declaration": "function_name",
    "list-spec": "list_name",
}
_DEEPEST_FOLDER = 32


class Catalog:
    def __init__(self, documents: Iterable[Document]) -> None:
        self.entities: dict[str, Speaker] = {}
        self.variables: dict[str, VariableDeclaration] = {}
        self.functions: dict[str, Function] = dict(CORE_FUNCTIONS)
        self.lists: dict[str, dict[str, Value]] = {}
        self.templates: dict[str, str] = {}
        self.board_ids: list[str] = []
        self.problems: list[Problem] = []
        self._names: dict[str, str] = {}
        self._labels: dict[str, str] = {}
        self._parents: dict[str, str] = {}
        self._list_names: dict[str, str] = {}
        self._unknown: dict[str, list[Document]] = {}
        # Collections name everything else, and a variable may name a list.
        turn = {MANIFEST: 0, "list-spec": 1}
        for document in sorted(documents, key=lambda document: turn.get(document.document_type or "", 2)):
            self._add(document, document.fields())
        for kind, unknown in self._unknown.items():
            message = f"The type “{shorten(kind)}” ({count(len(unknown), 'document')}) plays no part in a dialogue."
            self.problems.append(Problem(message, unknown[0].place, severity="note"))
        self.speakers = {speaker.name: speaker for speaker in self.entities.values()}

    def name(self, collection: str) -> str:
        return self._names.get(collection) or collection

    def label(self, collection: str) -> str:
        return self._labels.get(collection) or self.name(collection) or "Board"

    def folders(self, collection: str) -> tuple[str, ...]:
        """The labels of the folders above a collection, outermost first."""
        chain = [collection]
        while (parent := self._parents.get(chain[-1])) in self._labels and len(chain) <= _DEEPEST_FOLDER:
            if parent is None or parent in chain:
                break
            chain.append(parent)
        return tuple(map(self.label, reversed(chain[1:])))

    def _add(self, document: Document, payload: dict[str, Any]) -> None:
        kind, document_id = document.document_type or "", document.document_id or ""
        label = text(payload.get("label"))
        if kind in _NAME_FIELDS:
            self._declare(kind, document, payload)
        elif kind == MANIFEST or "folder" in kind:
            name = document.identifier or text(payload.get("collection_name")) or text(payload.get("identifier"))
            self._names[document_id], self._labels[document_id] = name, label
            self._parents[document_id] = document.collection_id or ""
            if payload.get("collection_type") == "card-collection":
                self.board_ids.append(document_id)
        elif "template" in kind:
            for key in filter(None, (document_id, document.identifier)):
                self.templates[key] = label or document.identifier or document_id
        elif kind:
            self._unknown.setdefault(kind, []).append(document)
        else:
            self.problems.append(Problem("This document was left out: it has no document_type.", document.place))

    def _declare(self, kind: str, document: Document, payload: dict[str, Any]) -> None:
        leaf = document.identifier or text(payload.get(_NAME_FIELDS[kind]))
        collection = document.collection_id or ""
        if not leaf:
            self.problems.append(Problem(f"This {kind} has no name, and was left out.", document.place))
            return
        name = f"{self.name(collection)}.{leaf}"
        if not self._names.get(collection) and kind != "entity":
            message = f"The collection of {leaf} has no manifest that names it, so expressions know it as {name}."
            self.problems.append(Problem(message, document.place, severity="warning"))
        if kind == "entity":
            self.entities[name] = _speaker(leaf, payload)
        elif kind == "variable-declaration":
            self.variables[name] = replace(self._variable(name, payload), document=document.document_id)
        elif kind == "function-declaration":
            self.functions[name] = _function(name, payload)
        else:
            self.lists[name] = _options(payload)
            self._list_names |= dict.fromkeys((name, f"Ls.{name}", leaf, document.document_id or name), name)

    def _variable(self, name: str, payload: dict[str, Any]) -> VariableDeclaration:
        data_type = text(payload.get("data_type")).casefold()
        default = _value(payload.get("default_value"))
        options = None
        if data_type == "list-reference":
            # No source names the field that ties the variable to its list, so any field may.
            hints = (text(value) for key, value in payload.items() if key not in ("label", "variable_name"))
            options = next((self._list_names[hint] for hint in hints if hint in self._list_names), None)
        known_type = data_type if data_type in ZEROS else "any"
        return VariableDeclaration(name, known_type, ZEROS.get(data_type) if default is None else default, options)


def _value(thing: object) -> Value:
    return tidy(thing) if is_number(thing) else thing if is_value(thing) else None


def _speaker(name: str, payload: dict[str, Any]) -> Speaker:
    avatars = sorted(
        records(payload.get("avatar_refs")), key=lambda each: text(each.get("variant")).lower() != "default"
    )
    side = payload.get("is_player_character", False)
    return Speaker(
        name,
        text(payload.get("label")) or name,
        is_player=flag(side),
        odd_side=""
        if isinstance(side, bool)
        else "null"
        if side is None
        else "a number"
        if is_number(side)
        else "text",
        can_speak=payload.get("dialog_capable") is None or flag(payload["dialog_capable"]),
        avatars=tuple(filter(None, (text(avatar.get("link")) for avatar in avatars))),
    )


def _function(name: str, payload: dict[str, Any]) -> Function:
    args = payload.get("function_args")
    parameters = tuple(_parameter(index, mapping(arg)) for index, arg in enumerate(items(args), 1))
    if core := CORE_FUNCTIONS.get(name):
        typed = [replace(own, name=theirs.name) for own, theirs in zip(core.parameters or (), parameters, strict=False)]
        return replace(core, parameters=tuple(typed)) if len(typed) == len(core.parameters or ()) else core
    return Function(
        name,
        parameters if isinstance(args, list) else None,
        text(payload.get("function_returns")).casefold() or "any",
        text(payload.get("function_effect")).casefold() or "side-effect",
    )


def _parameter(position: int, arg: dict[str, Any]) -> Parameter:
    types = (text(arg.get(key)).casefold() for key in ("sub_type", "data_type", "arg_type"))
    return Parameter(text(arg.get("arg_name")) or f"arg{position}", next((t for t in types if t in ZEROS), "any"))


def _options(payload: dict[str, Any]) -> dict[str, Value]:
    options: dict[str, Value] = {}
    for option in records(payload.get("list_options") or payload.get("options")):
        value = option.get("option_value")
        options.setdefault(text(option.get("key")), _value(option.get("value") if value is None else value))
    return options
