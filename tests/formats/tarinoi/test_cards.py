import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Start
from tarinoi_debugger.story.events import Warned
from tarinoi_debugger.story.graph import Wire
from tests.builders import card, document, jump, npc, start, story

FIELDS = [
    *("base_ref", "entity_ref", "line_mode", "template_ref", "input_pin", "output_pins", "output_selector"),
    *("connections", "geo", "shown_once", "data", "props"),
]
KEYS = st.sampled_from(["name", "condition", "line", "label", "target", "x", "y"])
ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "line", "jump", "start", ">>", "d>>a", "Fn.", 0.5]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)


def having(**payload):
    return document("card", "a", "board", **payload)


@pytest.mark.parametrize(
    ("who", "mode", "role"),
    [
        ("hero", None, "player"),
        ("hero", "inherit", "player"),
        ("hero", "npc", "npc"),
        ("keeper", "inherit", "npc"),
        ("keeper", "pc", "player"),
        ("stranger", None, ""),
        (None, "pc", "player"),
    ],
)
def test_who_speaks(who, mode, role):
    assert story(npc("a", who=who, line_mode=mode))["a"].role == role


def test_both_spellings_of_a_jump():
    old = card("old", kind="jump", data={"target_collection_id": "far", "target_card_id": "there"})
    read = story(old, jump("new", "there"))
    assert [(read[id].jump, read[id].old_jump) for id in ("old", "new")] == [("there", True), ("there", False)]


@pytest.mark.parametrize(
    ("geo", "expected"),
    [
        ({"x": -5, "y": -0.5, "width": 3, "height": 4}, (-5, -0.5, 3, 4)),
        ({"x": 0, "y": 0, "w": 3, "h": 4}, (0, 0, 3, 4)),
        ({"x": "left", "y": True}, (None,) * 4),
        (None, (None,) * 4),
    ],
)
def test_geo_is_optional(geo, expected):
    read = story(start("s", "a"), having(base_ref="line", line_mode="npc", geo=geo))
    assert (read["a"].x, read["a"].y, read["a"].width, read["a"].height) == expected
    session = Session(read)
    session.do(Start("s"))
    assert (session.now.state.card, session.now.state.phase) == ("a", "line")


def test_wires_and_pins():
    pins = [{"name": "yes", "condition": "true"}, {"name": "idle", "condition": " "}]
    read = story(having(connections=["yes>>b", "no>>flow:end", "yes>>b", "loose"], output_pins=pins))["a"]
    assert (read.wires, read.broken_wires) == ((Wire("yes", "b"), Wire("no", "flow:end")), ("loose",))
    assert {name: pin and pin.source for name, pin in read.pins.items()} == {"yes": "true", "idle": None, "no": None}


def test_props_order_the_data_but_do_not_limit_it():
    data = {"late": "Fn.g.Late()", "b": "Fn.g.B()", "text": " Fn.g.No()", "a": "Fn.g.A()"}
    read = story(having(data=data, props=[{"name": "a"}, {"name": "gone"}, {"name": "b"}]))
    assert [effect.source for effect in read["a"].effects] == ["Fn.g.A()", "Fn.g.B()", "Fn.g.Late()"]
    assert [name for name, _ in read.details("a").properties] == ["a", "b", "late", "text"]


def test_null_is_absent():
    nulls = dict.fromkeys(FIELDS) | {"base_ref": "line"}
    assert story(having(**nulls))["a"] == story(having(base_ref="line"))["a"]


@pytest.mark.parametrize(
    ("payload", "warning"),
    [({"connections": "default>>b"}, "not a list"), ({"geo": {"y": "12"}}, "geo.y"), ({}, "cannot be read")],
)
def test_what_is_ignored_is_told_when_the_card_plays(payload, warning):
    events = Session(story(start("s", "a"), having(**payload))).do(Start("s"))
    assert any(isinstance(event, Warned) and warning in event.message for event in events)


@given(st.dictionaries(st.sampled_from(FIELDS), ANY_JSON))
def test_any_payload_is_a_card(payload):
    read = story(having(**payload))
    assert (read["a"].id, read.boards["board"].cards) == ("a", ("a",))
    assert '"document_id": "a"' in read.details("a").raw
