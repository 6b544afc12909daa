import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rpds import HashTrieMap, HashTrieSet

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.world import world_file
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD, Case, FakeWorld, Stub
from tarinoi_debugger.session.world.world_file import (
    load_world,
    save_world,
    unknown_names,
    world_from_json,
    world_to_json,
    world_warnings,
)
from tarinoi_debugger.story.values import CardRef, EntityRef, VariableRef
from tests.builders import function, npc, start, story, variable

STORY = story(start("s", "a"), npc("a"), variable("coins", 3), variable("met", False), function("HasItem"))
FULL = FakeWorld(
    variables=HashTrieMap({"v.coins": 5, "v.met": True, "v.name": "Zoë <b>"}),
    stubs=HashTrieMap(
        {
            "game.HasItem": Stub(
                cases=(Case(("key", VariableRef("v.met"), EntityRef("cast.hero"), CardRef(None)), True),), returns=False
            ),
            "game.Roll": Stub(sequence=("fail", None, 2.5)),
            "game.Nothing": Stub(returns=None),
            "game.Flag": Stub(behaves_as="tarinoi.FlagIsSet"),
            "game.Later": Stub(unbound=True),
        }
    ),
    seen=HashTrieMap({"s": HashTrieSet(["a"])}),
)


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "world.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_world(path, STORY)

    return load


def test_a_saved_world_has_a_version_and_loads_again(tmp_path):
    save_world(tmp_path / "w.json", FULL)
    assert json.loads((tmp_path / "w.json").read_bytes())["version"] == 1
    assert load_world(tmp_path / "w.json", STORY) == FULL


def test_a_file_saved_on_windows_is_the_same_world(load):
    assert load("\ufeff" + json.dumps(world_to_json(FULL), indent=1).replace("\n", "\r\n\r\n")) == FULL


@pytest.mark.parametrize(
    "text",
    ["", " \r\n", "\ufeff", "null", '{"version": null, "seen": null, "variables": {"a": null}, "stubs": {"f": null}}'],
)
def test_blank_and_null_mean_absent(load, text):
    assert load(text) == EMPTY_WORLD


@pytest.mark.parametrize(
    ("typed", "stub"),
    [
        ({"returns": None}, Stub(returns=None)),
        ({"Returns": 1, "sequence": None, "cases": None, "as": None, "unbound": None}, Stub(returns=1)),
        ({"returns": None, "sequence": [1]}, Stub(sequence=(1,))),
        ({"as": "flagisset"}, Stub(behaves_as="tarinoi.FlagIsSet")),
        ({"AS": "Fn.tarinoi.SetFlag"}, Stub(behaves_as="tarinoi.SetFlag")),
        ({"cases": [{"args": [{"Var": "Var.v.MET"}], "returns": 2}]}, Stub(cases=(Case((VariableRef("v.met"),), 2),))),
    ],
)
def test_stubs_as_typed(load, typed, stub):
    assert dict(load(json.dumps({"Stubs": {"Fn.Game.hasitem": typed}})).stubs) == {"game.HasItem": stub}


def test_names_take_the_storys_spelling_and_unknown_ones_still_load(load):
    world = load('{"VARIABLES": {"Var.v.Coins": "5", "v.mett": true, "met": true}, "seen": {"s": ["gone"]}}')
    assert dict(world.variables) == {"v.coins": "5", "v.mett": True, "met": True}
    assert unknown_names(world, STORY) == ["met", "v.mett", "gone"]
    warnings = world_warnings(world, STORY)
    assert all(each.endswith("Did you mean v.met?") for each in warnings[:2])
    assert warnings[-1] == "The world sets v.coins to “5”, but it is declared as a number."


@pytest.mark.parametrize(
    "stub", [{"returns": "false"}, {"sequence": [None, "false"]}, {"cases": [{"returns": "false"}]}]
)
def test_a_stubs_result_of_the_wrong_type_gets_a_warning(stub):
    assert world_warnings(world_from_json({"stubs": {"game.HasItem": stub}}, "w", STORY), STORY) == [
        "The world has game.HasItem return “false”, but it is declared to return a boolean."
    ]


def test_names_that_differ_only_in_case_are_not_guessed_between():
    twins = story(variable("ab", 0), variable("AB", 0))
    world = world_from_json({"variables": {"v.AB": 1, "v.Ab": 2}}, "w", twins)
    assert dict(world.variables) == {"v.AB": 1, "v.Ab": 2}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"version": 2, "novelty": 1}', "is version 2, and this program reads version 1"),
        ('{"version": true}', "version: expected the number 1"),
        ('{"varables": {}}', 'unknown key "varables". Did you mean variables?'),
        ('{"stubs": {"f": {"return": 1}}}', 'stubs › f: unknown key "return". Did you mean returns?'),
        ('{"stubs": {"f": true}}', 'stubs › f: expected a stub, such as {"returns": true}'),
        ('{"stubs": {"f": {"as": "FlagSet"}}}', "is not a core function. Did you mean FlagIsSet?"),
        ('{"stubs": {"f": {"as": "game.HasItem"}}}', "is not a core function"),
        ('{"stubs": {"f": {"returns": 1, "sequence": [2]}}}', "would both answer"),
        ('{"stubs": {"f": {"unbound": "no"}}}', "unbound: expected true or false"),
        ('{"stubs": {"f": {"cases": [{"args": []}]}}}', 'cases › item 1: a case needs "returns"'),
        ('{"stubs": {"f": {"cases": [{"args": [{}], "returns": 1}]}}}', "exactly one of"),
        ('{"variables": {"v.coins": [1]}}', "variables › v.coins: expected true, false, a number"),
        ('{"variables": {"v.coins": NaN}}', "but found NaN"),
        ('{"variables": {"v.coins": 1, "v.coins": 2}}', "given twice"),
        ('{"variables": {"v.coins": 1, "V.COINS": 2}}', "both mean v.coins"),
        ('{"variables": {"a": "\\ud800"}}', "half of a character"),
        ('{"seen": {"s": "a"}}', "seen › s: expected a list"),
        ("[]", "but found a list"),
        ('{\n"seen": {},\n}', "this is not valid JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param("9" * 5000, "number is too long", id="long"),
        (b'{\n"caf\xe9": 1}', "line 2: this is not UTF-8"),
    ],
)
def test_a_mistake_is_told_with_its_file_and_place(load, text, words):
    with pytest.raises(InputError, match=r"world\.json") as refusal:
        load(text)
    assert words in str(refusal.value)


def test_files_that_cannot_be_used(load, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="cannot read"):
        load_world(tmp_path / "none.json", STORY)
    with pytest.raises(InputError, match="cannot write"):
        save_world(tmp_path / "none" / "w.json", FULL)
    monkeypatch.setattr(world_file, "WORLD_BYTES", 1)
    with pytest.raises(InputError, match="over the limit"):
        load("{}")


KEYS = st.sampled_from(["variables", "stubs", "seen", "returns", "cases", "args", "sequence", "as", "var", "card", "x"])
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | KEYS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=8,
)


@given(st.sampled_from(["variables", "stubs", "seen"]), JSON)
def test_any_json_is_refused_or_survives_saving(section, data):
    try:
        world = world_from_json({section: {"x": data}}, "w", STORY)
    except InputError:
        return
    assert world_to_json(world_from_json(world_to_json(world), "w", STORY)) == world_to_json(world)
