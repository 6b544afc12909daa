"""What a draft, or any later version, changes in a card."""

import json

from tarinoi_debugger.formats.tarinoi.documents import Document, flag
from tarinoi_debugger.formats.tarinoi.fields import items, mapping, records, text
from tarinoi_debugger.story.graph import PLACE, Card, FieldChange
from tarinoi_debugger.story.phrases import card_title, shorten
from tarinoi_debugger.story.story import Story

_LABELS = {
    "base_ref": "Kind",
    "entity_ref": "Speaker",
    "line_mode": "Line mode",
    "output_selector": "Picks a pin by",
    "template_ref": "Template",
    "geo": PLACE,
}
_NO_DATA = ("base_ref", "geo", "output_selector")
_TAKEN_APART = ("data", "input_pin", "output_pins", "connections", "shown_once")

_Field = tuple[str, str]
"""A label, and the part of the payload that it is from: an author may call a property “Board”."""


def changes(story: Story, committed: Document, draft: Document, older: Story | None = None) -> tuple[FieldChange, ...]:
    """`older` is the story that `committed` is from, if that is another."""
    before, after = _fields(older or story, committed), _fields(story, draft)
    card = story[draft.document_id or ""]
    found = []
    for field in after | before:
        (old, old_words), (new, new_words) = before.get(field, ("", "")), after.get(field, ("", ""))
        if old != new:
            # Two boards, or two cards at the end of a wire, may be called the same.
            sides = (old, new) if old_words == new_words else (old_words, new_words)
            found.append(FieldChange(field[0], *sides, is_data=_is_data(card, field, old, new)))
    return tuple(found)


def _is_data(card: Card, field: _Field, old: str, new: str) -> bool:
    label, part = field
    if not part.startswith("data."):
        return label == "Board" or (part not in ("", *_NO_DATA) and (card.kind == "line" or new != card.text))
    is_effect = all(side.startswith("Fn.") for side in (old, new) if side)
    is_words = part == "data.line" or (card.kind != "line" and new == card.text != "")
    return not (is_effect or is_words or (card.kind == "jump" and label in ("target", "target_card_id")))


def _fields(story: Story, document: Document) -> dict[_Field, tuple[str, str]]:
    """Each field as it is stored, and as it is shown."""
    payload, board = document.fields(), document.collection_id or ""
    plain: dict[_Field, object] = {
        ("Line" if name == "line" else name, f"data.{name}"): value
        for name, value in mapping(payload.get("data")).items()
    }
    plain["Only if", ""] = mapping(payload.get("input_pin")).get("condition")
    plain["Shown once", ""] = "yes" if flag(payload.get("shown_once")) else "no"
    plain["Pins", ""] = "\n".join(
        " if ".join(filter(None, (text(pin.get("name")), _written(pin.get("condition")))))
        for pin in records(payload.get("output_pins"))
    )
    plain |= {(_LABELS.get(name, name), name): value for name, value in payload.items() if name not in _TAKEN_APART}
    wires = [text(wire) for wire in items(payload.get("connections"))]
    return {
        ("Board", ""): (board, story.boards[board].label if board in story.boards else board),
        **{field: (_written(value),) * 2 for field, value in plain.items()},
        ("Leads to", ""): ("\n".join(wires), "\n".join(_wire(story, wire) for wire in wires)),
    }


def _wire(story: Story, wire: str) -> str:
    pin, _, target = wire.partition(">>")
    return f"{'' if pin == 'default' else pin} → {shorten(card_title(story, target))}".strip()


def _written(value: object) -> str:
    if value is None or value in ([], {}):
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
