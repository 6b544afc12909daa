"""Puts into a generated project what the engines play differently from each other."""

import copy
import random
import re

from tests.builders import document, function, variable

_CONDITIONS = (
    *("Var.v.mood", "Fn.game.Name()", "Ent.cast.hero", "Card.CurrentContextCard"),  # No truth values.
    *("0", "1", '""', '"text"', "Var.v.é", "false\u00a0", "FALSE", "var.v.MET", "Fn.tarinoi.flagisset(Var.v.armed)"),
    *("Fn.tarinoi.FlagIsSet(Var.v.armed, 1)", "Fn.tarinoi.FlagIsSet(Var.v.met, Fn.game.Lucky())", "Fn.game.Has()"),
)
_EFFECTS = (
    {"z": "Fn.tarinoi.SetFlag(Var.v.met)", "a": "Fn.tarinoi.ClearFlag(Var.v.met)"},
    {"z": "Fn.tarinoi.ClearFlag(Var.v.armed)", "a": "Fn.tarinoi.SetFlag(Var.v.armed)"},
    {"a": "Fn.tarinoi.ToggleFlag(Var.v.met, true)"},
    {"a": "Fn.tarinoi.SetCounter(Var.v.coins, Fn.game.Sum(1))"},
    {"a": "Fn.tarinoi.ToggleFlag(Var.v.armed) twice"},
    {"a": "Fn.tarinoi.setflag(Var.v.Met)"},
)
_PINS = ("True", "true", "2", "2.5")
STUBS = {
    "game.Name": {"sequence": ["Wick", ""]},
    "game.Odd": {"sequence": [True, 2, None, 2.5]},
    "game.Sum": {"returns": 3},
}


def with_quirks(documents, seed):
    """The world needs `STUBS` too."""
    dice, documents = random.Random(f"quirks {seed}"), list(map(copy.deepcopy, documents))
    for each in documents:
        if each["document_type"] == "card":
            _alter(dice, each["payload"])
    return [
        *documents,
        variable("mood", "calm"),
        function("Name", returns="string", effect="side-effect"),
        function("Odd", returns="number", effect="side-effect"),
        function("Sum", returns="number"),
        document("entity", "e-ghost", "c-cast", "ghost", label="Ghost", is_player_character=None),
        document("entity", "e-twin", "c-cast", "twin", label="Twin", is_player_character=dice.choice([1, "true"])),
    ]


def _alter(dice, payload):
    wires, is_line = payload["connections"], payload["base_ref"] == "line"
    if payload.get("line_mode") is None and dice.random() < 0.85:
        payload.pop("line_mode", None)
    else:
        payload.setdefault("line_mode", None)
    if dice.random() < 0.25:
        payload["input_pin"]["condition"] = dice.choice(["", "!", "Var.v.met || "]) + dice.choice(_CONDITIONS)
    if dice.random() < 0.25:
        payload["data"] |= dice.choice(_EFFECTS)
    if payload["shown_once"] and dice.random() < 0.3:
        payload["shown_once"] = dice.choice([1, "true"])
    if len(wires) > 1 and dice.random() < 0.15:
        payload["output_selector"] = dice.choice(["Fn.game.Odd()"] * 4 + ["Fn.game.Odd(1)"])
        wires[:] = [re.sub(r".*>>", f"{dice.choice(_PINS)}>>", wire) for wire in wires]
    if dice.random() < 0.04:
        wires.insert(dice.randrange(len(wires) + 1), None)
    if is_line and dice.random() < 0.1:
        payload |= dice.choice([{"entity_ref": "ghost"}, {"entity_ref": "twin"}, {"data": None}])
