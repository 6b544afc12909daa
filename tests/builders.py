"""Small Tarinoi projects, written the way a test reads."""

import json

from tarinoi_debugger.formats.tarinoi.documents import Documents
from tarinoi_debugger.formats.tarinoi.project import TarinoiProject

TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}


def document(kind, id, collection, identifier=None, **payload):
    envelope = {"document_id": id, "collection_id": collection, "document_type": kind, "identifier": identifier}
    return {**envelope, "payload": payload}


def card(id, *to, kind="blank", board="board", x=0, y=0, when=None, do=(), once=False, pins=None, data=None, **more):
    """`to` holds card ids, "flow:end" or whole wires ("pass>>id"). `pins` maps a pin to its condition."""
    effects = [do] if isinstance(do, str) else do
    return document(
        "card",
        id,
        board,
        base_ref=kind,
        connections=[wire if ">>" in wire else f"default>>{wire}" for wire in to],
        geo={"x": x, "y": y},
        input_pin={"name": "in", "condition": when},
        output_pins=[{"name": name, "condition": condition} for name, condition in (pins or {}).items()],
        shown_once=once,
        data={**(data or {}), **{f"effect{index}": effect for index, effect in enumerate(effects)}},
        **more,
    )


def start(id, *to, label=None, **more):
    return card(id, *to, kind="start", data={"label": label}, **more)


def npc(id, *to, text=None, who="keeper", **more):
    return card(id, *to, kind="line", entity_ref=who, data={"line": text or f"Line {id}."}, **more)


def player(id, *to, **more):
    return npc(id, *to, who="hero", **more)


def jump(id, target, **more):
    return card(id, kind="jump", data={"target": target}, **more)


def variable(name, default, data_type=None):
    """`Var.v.NAME`."""
    data_type = data_type or TYPES[type(default)]
    return document("variable-declaration", f"v-{name}", "c-v", name, data_type=data_type, default_value=default)


def function(name, returns="boolean", effect="pure", args=()):
    """`Fn.game.NAME`."""
    fields = {"function_returns": returns, "function_effect": effect, "function_args": [{"arg_name": a} for a in args]}
    return document("function-declaration", f"f-{name}", "c-game", name, **fields)


def options(name, **values):
    """`Ls.lists.NAME`."""
    listed = [{"key": key, "option_value": value} for key, value in values.items()]
    return document("list-spec", f"l-{name}", "c-lists", name, list_options=listed)


def draft(committed, **flags):
    return {**committed, "layer_id": "tarinoi:main-project-layer.buffer", **flags}


def complete(*documents):
    """The documents, with a cast and a manifest for every collection."""
    boards = dict.fromkeys(each["collection_id"] for each in documents if each["document_type"] == "card")
    groups = {"cast": "entity", "v": "variable", "game": "function", "lists": "list"}
    manifests = [(f"c-{name}", name, kind) for name, kind in groups.items()] + [(id, id, "card") for id in boards]
    return [
        *(
            document("collection-manifest", id, "root", name, label=name.title(), collection_type=f"{kind}-collection")
            for id, name, kind in manifests
        ),
        document("entity", "e-hero", "c-cast", "hero", label="You", is_player_character=True),
        document("entity", "e-keeper", "c-cast", "keeper", label="Keeper"),
        *documents,
    ]


def write_feed(path, *documents):
    path.write_text("".join(json.dumps(each) + "\n" for each in complete(*documents)), encoding="utf-8")
    return path


def project(*documents):
    store = Documents(tombstones_delete=True)
    for number, each in enumerate(complete(*documents), 1):
        store.add(store.decode(json.dumps(each).encode(), "test", number))
    return TarinoiProject("Test", store)


def story(*documents, rules="guide"):
    return project(*documents).story(rules)
