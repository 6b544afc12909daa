import json

import pytest

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.world.game_file import (
    NO_GAME_FILE,
    Expectation,
    GameFile,
    StartRule,
    game_from_json,
    load_game,
    save_game,
)

VERSION_1 = """{"version": 1,
 "starts": {"mill": {"when": "false"}, "trial": {"when": "stage >= 3", "once": true}},
 "game_sets": ["v.health"],
 "expect": [
   {"name": "Zoë lives", "kind": "stays_reachable", "cards": ["good", "bad"]},
   {"name": "No spoiler", "kind": "before", "first": ["body"], "cards": ["who"]},
   {"name": "No debt", "kind": "always", "holds": "gold >= 0"}]}
"""
GAME = GameFile(
    {"mill": StartRule("false"), "trial": StartRule("stage >= 3", once=True)},
    ("v.health",),
    (
        Expectation("Zoë lives", "stays_reachable", ("good", "bad")),
        Expectation("No spoiler", "before", ("who",), ("body",)),
        Expectation("No debt", "always", holds="gold >= 0"),
    ),
)


@pytest.mark.parametrize(
    "text",
    [
        VERSION_1,
        "\ufeff" + VERSION_1.replace("\n", "\r\n\r\n"),
        VERSION_1.replace('"kind"', '"Kind"').replace("stays_reachable", "Stays reachable"),
        VERSION_1.replace('"holds"', '"cards": null, "first": [], "holds"').replace('"version": 1', '"version": null'),
        VERSION_1.replace('"false"', "false").replace('["who"]', '" who "'),
    ],
)
def test_a_file_reads_the_same_however_it_was_typed(tmp_path, text):
    (tmp_path / "game.json").write_bytes(text.encode())
    assert load_game(tmp_path / "game.json") == GAME


def test_a_saved_file_has_its_version_and_only_what_was_given(tmp_path):
    save_game(tmp_path / "game.json", GAME)
    assert json.loads((tmp_path / "game.json").read_text(encoding="utf-8")) == json.loads(VERSION_1)


@pytest.mark.parametrize("text", ["{}", '{"starts": null, "game_sets": null, "expect": null}'])
def test_every_key_is_optional(tmp_path, text):
    (tmp_path / "game.json").write_text(text)
    assert load_game(tmp_path / "game.json") == NO_GAME_FILE


def test_an_empty_file_does_not_pass_for_a_game_with_no_expectations(tmp_path):
    (tmp_path / "game.json").write_text("\n")
    with pytest.raises(InputError, match="is empty"):
        load_game(tmp_path / "game.json")


NEVER = {"name": "A", "kind": "never", "cards": ["x"]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"version": 2, "new": 1}, "game.json: this game file is version 2"),
        ({"expects": []}, 'unknown key "expects". Did you mean expect?'),
        ({"starts": {"s": {"once": "yes"}}}, "starts › s › once: expected true or false"),
        ({"expect": [{"kind": "never"}]}, 'item 1: an expectation needs a "name"'),
        ({"expect": [{**NEVER, "kind": "nevr"}]}, 'item 1 (“A”): unknown kind "nevr". Did you mean never?'),
        ({"expect": [{**NEVER, "kind": "before"}]}, 'the kind before needs "first"'),
        ({"expect": [{**NEVER, "holds": "x"}]}, 'the kind never takes no "holds"'),
        ({"expect": [{**NEVER, "cards": [3]}]}, "cards › item 1: expected a card's id"),
        ({"expect": [NEVER, NEVER]}, "item 2 (“A”): item 1 has this name too"),
        ({"expect": [NEVER] * 20_001}, "the limit is 20,000"),
    ],
)
def test_a_mistake_is_named_with_its_place(data, message):
    with pytest.raises(InputError) as caught:
        game_from_json(data, "game.json")
    assert message in str(caught.value)
