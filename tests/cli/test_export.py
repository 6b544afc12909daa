import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from tarinoi_debugger.base.files import resource
from tests.builders import document, npc, write_feed


@pytest.fixture
def boards(tmp_path):
    def board(id, name, label):
        return document("collection-manifest", id, "root", name, label=label, collection_type="card-collection")

    named = board("b1", "quay", "The Quay"), board("b2", "inn", "Inside"), board("b3", "mill", "Inside")
    return write_feed(tmp_path / "town.ndjson", *(npc(f"in-{id}", board=id) for id in ("b1", "b2", "b3")), *named)


@pytest.mark.parametrize("name", ["b1", "quay", "The Quay", " the quay "])
def test_a_board_goes_by_id_name_or_label(run, boards, tmp_path, name):
    assert run("export", boards, "--board", name, "--out", tmp_path / "b.DOT").status == 0
    assert "Line in-b1." in (tmp_path / "b.DOT").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--out", "b.dot"], "Choose a board with --board:\n  b"),
        (["--out", "b.dot", "--board", "Inside"], "Several boards"),
        (["--out", "b.dot", "--board", "The Quai"], "Did you mean The Quay?"),
        (["--out", "b.pdf", "--board", "b1"], ".svg, .png, .dot, .mmd, .yarn"),
        (["--out", "no/b.dot", "--board", "b1"], "there is no folder"),
        (["--out", "b.dot", "--log", "run.playlog"], "--log draws on a picture"),
        (["--out", "b.png", "--log", "run.playlog"], "run.playlog"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(run, boards, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    status, _, message = run("export", boards, *arguments)
    assert (status, cause in message, list(tmp_path.glob("b.*"))) == (2, True, [])


def test_nothing_is_written_into_the_project_or_over_it(run, ferry, tmp_path):
    project = shutil.copytree(resource("sample"), tmp_path / "game")
    with suppress(OSError):  # Windows lets few users make links, and Wine only pretends to.
        (tmp_path / "link").symlink_to(project / "boards")
    linked = tmp_path / "link" if (tmp_path / "link").is_dir() else project / "boards"
    feed = ferry.rename(tmp_path / "feed.yarn")
    for source, out in ((project, project / "b.dot"), (project, linked / "b.dot"), (feed, feed)):
        status, _, message = run("export", source, "--out", out)
        assert (status, "never writes to a project" in message) == (2, True)
    assert not list(project.rglob("*.dot"))


def test_yarn_tells_its_losses_on_standard_error(run, ferry, tmp_path):
    status, out, notes = run("export", ferry, "--out", tmp_path / "b.yarn")
    assert (status, out) == (0, f"{tmp_path / 'b.yarn'} was written.\n")
    assert "note: The game must provide: the function game_Has." in notes


def test_only_a_picture_imports_qt_and_it_needs_no_display(run, ferry, tmp_path):
    run("play", ferry, "--json", "--record", tmp_path / "run.playlog", typed="start s\nnext\n")
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}

    def imports_qt(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "tarinoi_debugger", "export", ferry, *arguments]
        return b"PySide6" in subprocess.run(command, env=bare, capture_output=True, check=True).stderr

    assert not imports_qt("--out", tmp_path / "b.mmd")
    assert imports_qt("--out", tmp_path / "b.svg", "--log", tmp_path / "run.playlog")
    assert "false</text>" in (tmp_path / "b.svg").read_text(encoding="utf-8")
