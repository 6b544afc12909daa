import os
import stat
import sys
import threading

import pytest

from tarinoi_debugger.base import files
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import write_atomically


def test_a_file_is_drafted_beside_itself_and_gets_the_usual_rights(tmp_path, monkeypatch):
    while_writing = []
    monkeypatch.setattr(os, "fsync", lambda _: while_writing.extend(each.is_file() for each in tmp_path.iterdir()))
    write_atomically(tmp_path / "world.json", "{}")
    assert while_writing == [True]
    (tmp_path / "plain").touch()
    assert len({stat.S_IMODE(each.stat().st_mode) for each in tmp_path.iterdir()}) == 1


def test_a_write_waits_for_a_program_that_has_the_file_open(tmp_path):
    (path := tmp_path / "world.json").write_text("old")
    with path.open() as scanner:
        threading.Timer(0.2, scanner.close).start()
        write_atomically(path, "new")
    assert path.read_text("utf-8") == "new"


@pytest.mark.skipif(sys.platform != "win32", reason="Elsewhere, an open file can be replaced.")
def test_a_file_that_stays_open_is_kept_and_the_cause_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_PATIENCE_SECONDS", 0.1)
    (path := tmp_path / "world.json").write_text("old")
    with path.open(), pytest.raises(InputError, match="another program has it open"):
        write_atomically(path, "new")
    assert [each.read_text("utf-8") for each in tmp_path.iterdir()] == ["old"]


def test_a_failed_write_leaves_no_draft(tmp_path):
    (folder := tmp_path / "worlds").mkdir()
    with pytest.raises(InputError, match="Is a directory"):
        write_atomically(folder, "{}")
    assert list(tmp_path.iterdir()) == [folder]
