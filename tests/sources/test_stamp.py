"""Telling that a source has changed on disk."""

from tarinoi_debugger.sources.stamp import stamp
from tests.builders import complete, npc
from tests.sources.writers import as_folder, as_snapshot


def test_a_change_to_any_file_of_a_folder_changes_the_stamp(tmp_path):
    stamps = [stamp(as_folder(tmp_path, complete(npc("a"))))]
    for path in tmp_path.rglob("*.json"):
        path.write_text("{}")
        stamps.append(stamp(tmp_path))
    assert len(set(stamps)) == len(stamps) > 3


def test_hidden_folders_and_other_files_leave_it(tmp_path):
    before = stamp(as_folder(tmp_path, complete(npc("a"))))
    (tmp_path / ".git").mkdir()
    for name in (".git/state.json", "notes.txt", ".lock.json"):
        (tmp_path / name).write_text("{}")
    assert stamp(tmp_path) == before


def test_a_snapshots_log_counts(tmp_path):
    snapshot = as_snapshot(tmp_path / "game.db", complete(npc("a")))
    before = stamp(snapshot)
    (tmp_path / "game.db-wal").write_bytes(b"rows")
    assert stamp(snapshot) != before
