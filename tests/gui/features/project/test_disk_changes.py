import shutil
from pathlib import Path

import pytest

from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.base.files import move_into_place
from tarinoi_debugger.gui.features.project import disk_changes
from tarinoi_debugger.session.debug.breakpoints import On
from tarinoi_debugger.sources.stamp import content_path, stamp
from tarinoi_debugger.story.commands import Next
from tests.builders import npc, start, write_feed
from tests.gui.windows import open_window, place, press
from tests.playbooks import end, line, playbook, write_playbook


def tale(path, after_a="b", text=None):
    """Written aside and moved into place, as editors and Git do."""
    cards = start("s", "a"), npc("a", after_a, text=text), npc("b", "c"), npc("c", "flow:end")
    move_into_place(write_feed(path.with_name("draft"), *cards), path)
    return path


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(disk_changes, "LOOK_MILLISECONDS", 5)
    monkeypatch.setattr(disk_changes, "SETTLE_MILLISECONDS", 5)
    monkeypatch.setattr(disk_changes, "RESTS_PER_LOOK", 0)


@pytest.fixture
def feed(tmp_path):
    return tale(tmp_path / "tale.ndjson")


@pytest.fixture
def window(qtbot, feed):
    window = open_window(qtbot, feed)
    press(qtbot, "F5", "Space", "Space")
    return window


def test_a_rewording_is_shown_at_the_same_place(qtbot, window, feed):
    with qtbot.waitSignal(window.opener.changed):
        tale(feed, text="Reworded.")
    assert place(window) == "c"
    assert "Reworded." in window.play.page.text()
    assert window.status.notice.text().startswith("The project changed on disk. You are at the same place")


def test_a_moved_wire_is_marked_and_moving_it_back_restores_the_run(qtbot, window, feed):
    strip = window.logs.strip
    with qtbot.waitSignal(window.opener.changed):
        tale(feed, after_a="c")
    assert (strip.isVisible(), place(window)) == (False, "c")
    assert list(window.workspace.session.changes.values()) == [["No longer said: “Line b.”"]]
    with qtbot.waitSignal(window.opener.changed):
        tale(feed)
    assert (strip.isVisible(), place(window), window.workspace.session.now.number) == (False, "c", 4)
    assert not window.workspace.session.changes


@pytest.mark.parametrize("damage", [lambda text: text[:-20], lambda _: "", None], ids=["half", "empty", "gone"])
def test_a_broken_source_is_left_until_it_is_whole(qtbot, window, feed, damage):
    session = window.workspace.session
    with qtbot.waitSignal(window.workspace.notice) as told:
        feed.write_text(damage(feed.read_text("utf-8"))) if damage else feed.unlink()
    assert "was not reloaded" in told.args[0]
    assert window.workspace.session is session
    with qtbot.waitSignal(window.opener.changed):
        tale(feed, text="Whole again.")
    assert place(window) == "c"


def test_a_move_made_during_a_reload_is_kept(qtbot, feed):
    window = open_window(qtbot, feed)
    press(qtbot, "F5")
    with qtbot.waitSignal(window.opener.changed):
        window.opener.reload()
        window.workspace.do(Next())
    assert place(window) == "b"


def test_a_folder_that_is_replaced_whole_is_followed(qtbot, tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "game")
    window = open_window(qtbot, folder)
    press(qtbot, "F5")
    branch = shutil.copytree(SAMPLE, tmp_path / "branch")
    for bucket in branch.rglob("b-*.json"):
        bucket.write_bytes(bucket.read_bytes().replace(b"Umbrellas left", b"Parasols left"))
    with qtbot.waitSignal(window.opener.changed):
        shutil.rmtree(folder)
        branch.rename(folder)
    assert "Parasols left" in window.play.page.text()


def test_only_what_is_read_counts_as_a_change(tmp_path):
    folder = content_path(Path(shutil.copytree(SAMPLE, tmp_path / "game")))
    before = stamp(folder)
    (folder / ".git").mkdir()
    for other in (".git/index.json", "run.playlog", ".b-1.json.swp"):
        (folder / other).write_text("{}")
    assert stamp(folder) == before
    next(folder.rglob("b-*.json")).unlink()
    assert stamp(folder) != before


def test_a_write_to_a_snapshots_log_counts_as_a_change(tmp_path):
    (snapshot := tmp_path / "game.db").touch()
    before = stamp(snapshot)
    (tmp_path / "game.db-wal").write_bytes(b"page")
    assert stamp(snapshot) != before


def compile_script(folder, *unplayed):
    """Nodes put in front move every other node's number."""
    n = len(unplayed)
    nodes = line("Knock.", to=n + 1), line("Knock.", to=n + 2), line("Who is it?", to=n + 3), end()
    return write_playbook(folder, playbook(*unplayed, *nodes, entry=n), "draft").replace(folder / "door.playbook.json")


def test_the_run_and_its_breakpoints_follow_a_compile(qtbot, tmp_path):
    window = open_window(qtbot, compile_script(tmp_path))
    press(qtbot, "F5", "Space")
    window.workspace.toggle_breakpoint(On.CARD, "n1")
    with qtbot.waitSignal(window.opener.changed):
        compile_script(tmp_path, end())
    assert place(window) == "n2"
    assert [each.target for each in window.workspace.breakpoints] == ["n2"]
    window.close()
    later = open_window(qtbot, compile_script(tmp_path, end(), end()))
    assert [each.target for each in later.workspace.breakpoints] == ["n3"]
