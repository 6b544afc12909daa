"""A variable's new name, put into the JSON of a log's line, a save, a world or a game file."""

import re
from collections.abc import Mapping
from typing import Any

_KEYED_BY_VARIABLE = ("variables", "writes", "documents")
_NAMING_ONE = ("variable", "var", "game_sets")
_CONDITIONS = ("when", "holds")
_TEXT_OR_NAME = re.compile(r"""["“][^"”]*["”]|'[^']*'|(?P<name>[^\W\d][\w.]*+)(?!\s*\()""")


def with_new_names(data: Any, renames: Mapping[str, str]) -> Any:
    """`renames` is keyed by each old spelling, in lower case."""

    def name(typed: str) -> str:
        has_prefix = typed.casefold().startswith("var.") and typed.count(".") > 1
        prefix, rest = (typed[:4], typed[4:]) if has_prefix else ("", typed)
        new = renames.get(rest.strip().casefold())
        return prefix + new if new else typed

    def visit(thing: Any, key: str) -> Any:
        if isinstance(thing, dict):
            if key in _KEYED_BY_VARIABLE:
                return {name(variable): value for variable, value in thing.items()}
            return {field: visit(value, field.casefold()) for field, value in thing.items()}
        if isinstance(thing, list):
            return [visit(item, key) for item in thing]
        if isinstance(thing, str) and key in _CONDITIONS:
            return _TEXT_OR_NAME.sub(lambda found: name(found[0]) if found["name"] else found[0], thing)
        return name(thing) if isinstance(thing, str) and key in _NAMING_ONE else thing

    return visit(data, "")
