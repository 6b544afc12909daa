import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.sources import open_project
from tests.builders import complete, npc, variable
from tests.sources.writers import as_snapshot, fill

COLLECTIONS = "CREATE TABLE collections (collection_id, collection_name, collection_type, payload);"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.db"


def test_a_snapshot_plays_as_its_game_does(path):
    assert open_project(as_snapshot(path, [npc("a")])).story().rules == "plugin"


def test_any_folder_may_hold_a_snapshot(tmp_path):
    (folder := tmp_path / "100%25 #1 & Café").mkdir()
    assert open_project(as_snapshot(folder / "game.db", [npc("a")])).story().card("a")


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows has paths that name a server.")
def test_a_snapshot_on_a_network_share(path):
    shared = Path(rf"\\localhost\{path.drive[0]}$", *as_snapshot(path, [npc("a")]).parts[1:])
    if not os.path.exists(shared):  # noqa: PTH110
        pytest.skip("This machine does not share its drives.")
    assert open_project(shared).story().card("a")


def test_rows_still_in_the_log_are_read_and_nothing_is_touched(path, tmp_path):
    shipped = tmp_path / "shipped"
    shipped.mkdir()
    with closing(sqlite3.connect(as_snapshot(path, [npc("a")]))) as running_game:
        fill(running_game, [npc("b")])
        for name in ("game.db", "game.db-wal"):
            shutil.copy(tmp_path / name, shipped)
    before = {file: file.read_bytes() for file in shipped.iterdir()}
    assert [card.id for card in open_project(shipped / "game.db").story().cards()] == ["a", "b"]
    assert {file: file.read_bytes() for file in shipped.iterdir()} == before


@pytest.mark.parametrize(
    ("column", "payload"),
    [("Player Stats", '\'{"collection_name": "stats"}\''), ("stats", "NULL"), ("stats", "CAST('{}' AS BLOB)")],
)
def test_the_collections_table_stands_in_for_missing_manifests(path, column, payload):
    script = f"""{COLLECTIONS} INSERT INTO collections VALUES
        ('c-v', '{column}', 'variable-collection', {payload}), ('board', 'The Dock', 'card-collection', '')"""
    story = open_project(as_snapshot(path, [npc("a"), variable("coins", 1)], script)).story()
    assert (list(story.variables), story.boards["board"].label, story.problems) == (["stats.coins"], "The Dock", [])


def test_a_manifest_beats_the_label_in_the_collections_table(path):
    script = COLLECTIONS + "INSERT INTO collections VALUES ('c-v', 'Player Stats', 'variable-collection', '{}')"
    assert list(open_project(as_snapshot(path, complete(variable("coins", 1)), script)).story().variables) == [
        "v.coins"
    ]


@pytest.mark.parametrize("payload", ["'{\"base_ref\": '", "NULL", "''", "7", "x'ff00'"])
def test_a_broken_row_is_listed(path, payload):
    script = f"UPDATE documents SET payload = {payload} WHERE document_id = 'b'"
    story = open_project(as_snapshot(path, [npc("a"), npc("b")], script)).story()
    assert [problem.place for problem in story.problems] == [f"{path}, row 2"]
    assert [card.id for card in story.cards()] == ["a"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("ALTER TABLE documents RENAME TO saves", "no “documents” table"),
        ("DELETE FROM documents", "holds no Tarinoi documents"),
        ("CREATE TABLE metadata (key, value); INSERT INTO metadata VALUES ('data_version', '3.0.0')", "is 3.0.0"),
    ],
)
def test_refusals(path, script, cause):
    with pytest.raises(InputError, match=cause):
        open_project(as_snapshot(path, [npc("a")], script))


def test_a_file_cut_short(path):
    path.write_bytes(as_snapshot(path, [npc("a")]).read_bytes()[:200])
    with pytest.raises(InputError, match="cannot be read"):
        open_project(path)
