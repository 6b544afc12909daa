"""Payload fields, read as leniently as the official plugins read them: a wrong type counts as absent."""

from typing import Any

from tarinoi_debugger.story.values import is_number


def text(value: object) -> str:
    return value if isinstance(value, str) else str(value) if is_number(value) else ""


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def records(value: object) -> list[dict[str, Any]]:
    return [item for item in items(value) if isinstance(item, dict)]


def number(*values: object) -> float | None:
    """The first of them that is one."""
    for value in values:
        if is_number(value):
            return float(value)
    return None
