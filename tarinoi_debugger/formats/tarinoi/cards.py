"""A card document as a `Card`, and as the Card panel shows it."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from sys import intern
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from tarinoi_debugger.formats.tarinoi import differences as d
from tarinoi_debugger.formats.tarinoi.differences import Differences
from tarinoi_debugger.formats.tarinoi.documents import UNCOMMITTED, Document, flag
from tarinoi_debugger.formats.tarinoi.fields import items, mapping, number, records, text
from tarinoi_debugger.formats.tarinoi.parser import parse_call, parse_condition
from tarinoi_debugger.story.declarations import Speaker
from tarinoi_debugger.story.expressions import Expression
from tarinoi_debugger.story.graph import DEFAULT_PIN, END, Card, CardDetails, TarinoiKind, Wire
from tarinoi_debugger.story.values import is_number

_SHAPES = {
    "base_ref": (str, "text"),
    "connections": (list, "a list"),
    "data": (dict, "an object"),
    "input_pin": (dict, "an object"),
    "output_pins": (list, "a list"),
    "output_selector": (str, "text"),
}
_LIKE_A_CALL = re.compile(
    r"[\s\u200b-\u200f\u2060\ufeff]*(fn\s*\.\s*\w+\s*\.\s*\w+\s*\(|[\w.]+\(\s*Var\.)", re.IGNORECASE
)
_TITLE_KEYS = ("label", "text", "title", "name", "note")
_ONE_WAY_OUT: dict[str, Expression | None] = {DEFAULT_PIN: None}
"""The pins of most cards, which share this to save memory."""
_NONE: dict[str, Any] = {}
"""Left to its default, each card would get empty dictionaries of its own."""


class TarinoiCard(Card, frozen=True, gc=False, kw_only=True):
    """`old_jump`: the target is named only in the guide's spelling. `oddities`: the fields that were ignored.

    `repeated_pins`: the pins that are declared again with another condition, which is ignored.
    `idle_calls`: the properties, with their text, that look like calls and are none.
    `reads_alike`: no rule set reads it differently, unless for the letter case of a name.
    """

    old_jump: bool = False
    oddities: tuple[str, ...] = ()
    repeated_pins: tuple[str, ...] = ()
    idle_calls: tuple[tuple[str, str], ...] = ()
    reads_alike: bool = True


def read_card(
    document: Document, speakers: Mapping[str, Speaker], differences: Differences, cards: Mapping[str, Document]
) -> TarinoiCard:
    """Its wires share their ids with `cards`, to save memory."""
    payload = document.fields()
    kind = cast(TarinoiKind, intern(text(payload.get("base_ref"))) or "unknown")
    data, geo = mapping(payload.get("data")), mapping(payload.get("geo"))
    connections = [text(connection).split(">>") for connection in items(payload.get("connections"))]
    wires = tuple(dict.fromkeys([_wire(parts[0], parts[1], cards) for parts in connections if len(parts) > 1]))
    pins: dict[str, Expression | None] = {}
    repeated_pins = []
    for pin in records(payload.get("output_pins")):
        pin_name, condition = text(pin.get("name")), _condition(pin, differences)
        if pins.setdefault(pin_name, condition) != condition:
            repeated_pins.append(pin_name)
    for wire in wires:
        pins.setdefault(wire.pin, None)
    name = text(payload.get("entity_ref"))
    speaker = speakers.get(name) or (Speaker(name, name, known=False) if name else None)
    selector = text(payload.get("output_selector"))
    jump = (text(data.get("target")) or text(data.get("target_card_id"))) if kind == "jump" else ""
    calls = [value for value in data.values() if isinstance(value, str) and value.startswith("Fn.")]
    calls_sorted, sorts = calls, d.SORTED_EFFECTS in differences
    if len(calls) > 1:
        calls, calls_sorted = _calls(_properties(payload)), _calls(_properties(payload, by_name=True))
    card = TarinoiCard(
        id=document.document_id or "",
        board=document.collection_id or "",
        kind=kind,
        text=text(data.get("line")) if kind == "line" else _title(data, payload),
        speaker=speaker,
        role=_role(payload.get("line_mode"), speaker) if kind == "line" else "",
        x=number(geo.get("x")),
        y=number(geo.get("y")),
        width=number(geo.get("width"), geo.get("w")),
        height=number(geo.get("height"), geo.get("h")),
        wires=wires,
        broken_wires=tuple([parts[0] for parts in connections if len(parts) == 1]),
        pins=_ONE_WAY_OUT if pins == _ONE_WAY_OUT else pins,
        once=flag(payload.get("shown_once")),
        condition=_condition(mapping(payload.get("input_pin")), differences),
        selector=parse_call(selector, differences) if selector.strip() else None,
        effects=tuple([parse_call(call, differences) for call in (calls_sorted if sorts else calls)]),
        jump=jump or None,
        labels=_NONE,
        weights=_NONE,
        old_jump=bool(jump) and not text(data.get("target")),
        draft=document.layer_id == UNCOMMITTED,
        oddities=_oddities(payload),
        repeated_pins=tuple(repeated_pins),
        idle_calls=tuple([(name, value) for name, value in data.items() if name != "line" and _is_idle_call(value)]),
    )
    strictly = _strict_readings(card, payload)
    if strictly or calls != calls_sorted or not all(_reads_alike(each) for _, each in card.expressions()):
        changes = {field: value for name in differences & strictly.keys() for field, value in strictly[name].items()}
        return replace(card, reads_alike=False, **changes)
    return card


def _wire(pin: str, target: str, cards: Mapping[str, Document]) -> Wire:
    known = cards.get(target)
    return Wire(intern(pin), (known and known.document_id) or target)


def _is_idle_call(value: object) -> bool:
    return isinstance(value, str) and not value.startswith("Fn.") and bool(_LIKE_A_CALL.match(value))


def _calls(properties: list[tuple[str, Any]]) -> list[str]:
    return [value for _, value in properties if isinstance(value, str) and value.startswith("Fn.")]


@lru_cache(maxsize=200_000)
def _suits_every_parser(source: str) -> bool:
    if "-" in source or not (source.isascii() and source.isprintable()):
        return False
    return parse_condition.__wrapped__(source).flaw is None  # Keeping its tree would double their memory.


def _reads_alike(expression: Expression) -> bool:
    return expression.flaw is None and _suits_every_parser(expression.source)


def _strict_readings(card: Card, payload: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """For each difference that bears on this card, the fields that it changes."""
    readings: dict[str, dict[str, Any]] = {}
    if card.once and payload["shown_once"] is not True:
        readings[d.STRICT_ONCE] = {"once": False}
    if card.role == "player" and _odd_side(card, payload):
        readings[d.STRICT_PLAYER] = {"role": "npc"}
    if errors := _script_errors(card, payload):
        readings[d.STRICT_FIELDS] = errors
    return readings


def _odd_side(card: Card, payload: dict[str, Any]) -> str:
    return card.speaker.odd_side if card.speaker and payload.get("line_mode") not in ("pc", "npc") else ""


def _script_errors(card: Card, payload: dict[str, Any]) -> dict[str, Any]:
    """The fields that change where a value of the wrong type is a script error, as it is in Godot."""
    changes: dict[str, Any] = {}
    for wire in items(payload.get("connections")):
        if not isinstance(wire, str):
            changes["hangs_on_leaving"] = "one of its wires is " + ("null" if wire is None else "not text")
        if not isinstance(wire, str) or wire.split(">>")[1:2] == [END]:
            break
    if card.kind != "line":
        return changes
    if card.speaker and (side := _odd_side(card, payload)) in ("null", "text"):
        changes["hangs_on_entry"] = f"is_player_character is {side} for its speaker, {card.speaker.label}"
        changes["role"] = "npc"
    elif card.role == "player":
        if payload.get("data", {}) is None:
            changes["hangs_on_entry"] = "it is the player's only line, and its data is null"
        if payload.get("line_mode", "") is None:
            changes["ranks_as_npc"] = True
    return changes


def _oddities(payload: dict[str, Any]) -> tuple[str, ...]:
    if not payload:
        return ("Its payload is empty or cannot be read.",)
    oddities = [
        f"Its {field} is not {shape}, and is ignored."
        for field, (expected, shape) in _SHAPES.items()
        if (value := payload.get(field)) is not None and not isinstance(value, expected)
    ]
    y = mapping(payload.get("geo")).get("y")
    if y is not None and not is_number(y):
        oddities.append("Its geo.y is not a number, so it comes last among options.")
    return tuple(oddities)


def read_details(document: Document, templates: Mapping[str, str]) -> CardDetails:
    payload = document.fields()
    template = text(payload.get("template_ref"))
    facts = {
        "Template": templates.get(template, template),
        "Media link": text(mapping(payload.get("data")).get("media_link")),
        "Layer": "uncommitted" if document.layer_id == UNCOMMITTED else "committed",
        "Read from": document.place,
    }
    return CardDetails(
        facts=tuple((name, value) for name, value in facts.items() if value),
        properties=tuple(
            (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
            for name, value in _properties(payload)
        ),
        raw=msgspec.json.format(document.raw).decode(),
    )


def _properties(payload: dict[str, Any], *, by_name: bool = False) -> list[tuple[str, Any]]:
    """The card's data in `props` order, then whatever `props` does not list: as stored, or `by_name`."""
    order = {text(prop.get("name")): index for index, prop in enumerate(map(mapping, items(payload.get("props"))))}
    data = mapping(payload.get("data"))
    names = sorted(sorted(data) if by_name else data, key=lambda name: order.get(name, float("inf")))
    return [(name, data[name]) for name in names]


def _condition(pin: dict[str, Any], differences: Differences) -> Expression | None:
    value = pin.get("condition")
    source = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    return parse_condition(source, differences) if source.strip() else None


def _title(data: dict[str, Any], payload: dict[str, Any]) -> str:
    candidates = (*(text(data.get(key)) for key in _TITLE_KEYS), text(payload.get("label")))
    return next((title for title in candidates if title and not title.startswith("Fn.")), "")


def _role(line_mode: object, speaker: Speaker | None) -> str:
    if line_mode in ("pc", "npc"):
        return "player" if line_mode == "pc" else "npc"
    if speaker is None or not speaker.known:
        return ""
    return "player" if speaker.is_player else "npc"
