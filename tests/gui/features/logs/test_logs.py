import errno
import json
import os
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QMessageBox, QPlainTextEdit

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import resource
from tarinoi_debugger.gui.features.logs import journal as logs_journal
from tarinoi_debugger.gui.startup import first_window
from tarinoi_debugger.session.playlog import read_log, replay, write_log
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Choose, Next, Start
from tests.builders import npc, player, start, story, variable, write_feed
from tests.gui.windows import click, dock, open_window, pick, place, press, show

# Its replacement needs a newer Qt.
pytestmark = pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")
CTRL = Qt.KeyboardModifier.ControlModifier


def tale(after_left="end", hello="Hello."):
    return [
        variable("met", False),
        start("s", "hello"),
        npc("hello", "hub", text=hello, do="Fn.tarinoi.SetFlag(Var.v.met)"),
        npc("hub", "left", "right", "again"),
        player("left", after_left, y=1),
        player("right", "other", y=2),
        player("again", "hub", y=3),
        npc("end", "flow:end"),
        npc("other", "flow:end"),
    ]


def record(path, rules="guide"):
    session = Session(story(*tale(), rules=rules))
    for command in (Start("s"), Next(), Next(), Choose("left")):
        session.do(command)
    write_log(path, session)
    return path


@pytest.fixture
def feed(tmp_path):
    return write_feed(tmp_path / "tale.ndjson", *tale())


@pytest.fixture
def log(tmp_path):
    return record(tmp_path / "bug.jsonl")


@pytest.fixture
def window(qtbot, feed):
    return open_window(qtbot, feed)


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    how = QPoint(600, 300), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window.windowHandle(), kind(*how))


def type_path(qtbot, window, path, signal):
    dialog = next(each for each in window.findChildren(QFileDialog) if each.isVisible())
    field = dialog.findChild(QLineEdit, "fileNameEdit")
    with qtbot.waitSignal(signal) as outcome:
        field.setText(str(path))
        qtbot.keyClick(field, Qt.Key.Key_Return)
    with qtbot.waitActive(window):
        window.activateWindow()
    return outcome.args


def opened(qtbot, window, path):
    with qtbot.waitSignal(window.workspace.story_changed):
        drop(window, path)
    return window.logs.strip


def test_open_a_log_run_back_to_a_write_branch_and_save_the_branch(qtbot, window, log, tmp_path):
    pick(window, "Log", "Open a log")
    type_path(qtbot, window, log, window.opener.changed)
    assert place(window) == "end"
    assert "plays as recorded" in window.logs.strip.headline.text()

    dock(window, "World").take_focus()
    press(qtbot, "Down", "Down", "F7")
    session = window.workspace.session
    assert [write.variable for write in session.now.writes()] == ["v.met"]
    window.board.setFocus()
    press(qtbot, *["Space"] * 3, "2")
    assert (place(window), len(session.branches)) == ("other", 1)

    press(qtbot, "S", modifier=CTRL)
    type_path(qtbot, window, tmp_path / "branch", window.workspace.notice)
    for path, end in ((tmp_path / "branch.playlog", "other"), (log, "end")):
        again = replay(story(*tale()), read_log(path))
        assert (again.difference, again.session.now.state.card, again.session.branches) == (None, end, [])


def test_a_difference_shows_recorded_beside_actual_and_why(qtbot, tmp_path, log):
    window = open_window(qtbot, write_feed(tmp_path / "edited.ndjson", *tale("other", "<b>Hi</b>")))
    strip = opened(qtbot, window, log)
    assert strip.headline.text() == "✕ bug.jsonl differs at step 6"
    assert "Line end." in strip.recorded.text()
    assert "Line other." in strip.actual.text()
    click(qtbot, strip.button("2 notes"))
    assert strip.notes.isVisible()
    assert "<b>Hi</b>" in strip.notes.text()
    window.workspace.restart("hub")
    click(qtbot, strip.button("Show why"))
    assert (place(window), window.workspace.session.now.number) == ("left", 5)
    assert "Line left." in dock(window, "Why").panel.page.text()


def test_mending_the_project_plays_the_rest_of_the_log(qtbot, tmp_path, log):
    window = open_window(qtbot, feed := write_feed(tmp_path / "edited.ndjson", *tale("other")))
    strip = opened(qtbot, window, log)
    press(qtbot, "Z", modifier=CTRL)
    write_feed(feed, *tale())
    with qtbot.waitSignal(window.opener.changed):
        press(qtbot, "R", modifier=CTRL)
    assert (strip.isVisible(), place(window)) == (False, "end")
    assert "The difference is gone" in window.status.notice.text()


def test_a_log_plays_under_its_own_rules_and_as_far_as_it_goes(qtbot, window, tmp_path):
    log = record(tmp_path / "game.playlog", "plugin")
    log.write_bytes(log.read_bytes() + b'{"kind":"ne')
    strip = opened(qtbot, window, log)
    assert (window.switches.rules_button.accessibleName(), place(window)) == ("Rules: plugin", "end")
    assert "cut off" in strip.notes.text()


@pytest.mark.parametrize(
    ("spoil", "where"),
    [
        (lambda lines: [*lines[:2], "{oops", *lines[2:]], "line 3"),
        (lambda lines: [json.dumps(json.loads(lines[0]) | {"version": 99}), *lines[1:]], "line 1"),
        (lambda _: ['{"some": "other file"}'], "line 1"),
        (lambda lines: [lines[0], '{"kind":"start","card":"elsewhere"}', '{"kind":"said","card":"x"}'], "elsewhere"),
        (lambda lines: [lines[0].replace("plugin", "playbook"), '{"kind":"start","card":"n0"}'], "another project's"),
        (lambda lines: [lines[0].replace("plugin", "house"), *lines[1:]], "bad.playlog, line 1"),
    ],
    ids=["damaged", "newer", "no log", "another project's", "a playbook's", "unknown rules"],
)
def test_an_unusable_log_gets_a_message_and_leaves_the_run_alone(qtbot, window, tmp_path, spoil, where):
    log = record(tmp_path / "bad.playlog", "plugin")
    log.write_text("\n".join(spoil(log.read_text("utf-8").splitlines())) + "\n", "utf-8")
    press(qtbot, "F5")
    session = window.workspace.session
    drop(window, log)
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None)
    assert where in window.findChild(QMessageBox).text()
    assert (window.workspace.session, window.workspace.story.rules, place(window)) == (session, "guide", "hello")


def test_cancel_stops_a_replay(qtbot, window, log, monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def endless(_story, _log, progress):
        started.set()
        try:
            while not stopped.wait(0.001):
                progress(done=1, total=2)
        finally:
            stopped.set()

    monkeypatch.setattr("tarinoi_debugger.app.logs.replay.replay", endless)
    press(qtbot, "F5")
    drop(window, log)
    qtbot.waitUntil(started.is_set)
    click(qtbot, window.status.cancel)
    assert stopped.wait(5)
    assert place(window) == "hello"


def test_a_dropped_jsonl_is_told_by_its_content(qtbot, window, tmp_path):
    press(qtbot, "F5", "Space")
    pick(window, "Log", "Save position")
    type_path(qtbot, window, tmp_path / "place.jsonl", window.workspace.notice)
    opened(qtbot, window, write_feed(tmp_path / "feed.jsonl", *tale()))
    assert (window.windowTitle(), place(window)) == ("feed", None)
    opened(qtbot, window, tmp_path / "place.jsonl")
    assert place(window) == "hub"
    with qtbot.waitSignal(window.opener.changed):
        pick(window, "File", "Reload")
    assert place(window) == "hub"
    (tmp_path / "Player.log").write_text("[Tarinoi] card 'hub' not found\n")
    with qtbot.waitSignal(window.console.panel.filled):
        drop(window, tmp_path / "Player.log")


def test_no_key_is_given_to_two_menu_entries(window):
    keys = [key.toString() for entry in window.findChildren(QAction) for key in entry.shortcuts() if in_menu(entry)]
    assert "Ctrl+S" in keys
    assert len(keys) == len(set(keys))


def in_menu(entry):
    return any(isinstance(owner, QMenu) for owner in entry.associatedObjects())


def test_shorten_can_be_undone(qtbot, window):
    press(qtbot, "F5", "Space", "Space", "3", "Space", "3", "Space", "1")
    whole = window.workspace.session
    with qtbot.waitSignal(window.workspace.story_changed):
        pick(window, "Log", "Shorten")
    assert place(window) == "end"
    assert window.workspace.session.now.number < whole.now.number
    click(qtbot, window.logs.strip.button("Undo"))
    assert window.workspace.session is whole


@pytest.fixture
def roundabout(qtbot, window, tmp_path):
    """The strip of a log with a detour, after its reader has gone back and taken another way."""
    session = Session(story(*tale()))
    for command in (Start("s"), Next(), Next(), Choose("again"), Next(), Choose("left")):
        session.do(command)
    write_log(tmp_path / "long.playlog", session)
    strip = opened(qtbot, window, tmp_path / "long.playlog")
    press(qtbot, "Z", modifier=CTRL)
    press(qtbot, "2")
    assert place(window) == "other"
    return strip


def copied_report(qtbot, window):
    with qtbot.waitSignal(window.workspace.notice):
        click(qtbot, window.logs.strip.button("Copy bug report"))
    return QGuiApplication.clipboard().text()


def test_the_strip_reports_on_the_log_wherever_play_stands(qtbot, window, roundabout):
    report = copied_report(qtbot, window)
    assert ("Choose “Line again.”" in report, "Choose “Line left.”" in report, place(window)) == (True, True, "end")


def test_the_strip_shortens_the_log_wherever_play_stands(qtbot, window, roundabout):
    with qtbot.waitSignal(window.workspace.story_changed):
        click(qtbot, roundabout.button("Shorten"))
    assert (roundabout.headline.text(), place(window)) == ("✓ Shortened from 9 to 6 steps, with the same ending", "end")
    press(qtbot, "Z", "Z", modifier=CTRL)
    report = copied_report(qtbot, window)
    assert ("Choose “Line again.”" in report, "Choose “Line left.”" in report) == (False, True)


def test_shortening_from_the_menu_says_that_steps_ahead_are_left_out(qtbot, window, roundabout):
    press(qtbot, "Z", modifier=CTRL)
    with qtbot.waitSignal(window.workspace.story_changed):
        pick(window, "Log", "Shorten")
    assert roundabout.detail.text() == "It ends where you stood, without the 2 steps ahead."


def test_bug_report_and_transcript(qtbot, window, log, tmp_path):
    opened(qtbot, window, log)
    with qtbot.waitSignal(window.workspace.notice):
        pick(window, "Log", "Copy bug report")
    assert "`left`" in QGuiApplication.clipboard().text()
    for name, line in (("told.txt", "Keeper: Hello."), ("told.md", "**Keeper:** Hello")):
        pick(window, "Log", "Export transcript")
        type_path(qtbot, window, tmp_path / name, window.workspace.notice)
        assert line in (tmp_path / name).read_text("utf-8")


@pytest.mark.parametrize(("engine", "name"), [("Godot", "tarinoi_play_log.gd"), ("Unity", "TarinoiPlayLog.cs")])
def test_a_recorder_is_copied_out_with_the_lines_to_add(qtbot, window, tmp_path, engine, name):
    pick(window, "Log", "Get the recorder", f"For {engine}")
    dialog = next(each for each in window.findChildren(QFileDialog) if each.isVisible())
    field = dialog.findChild(QLineEdit, "fileNameEdit")
    field.setText(str(tmp_path))
    qtbot.keyClick(field, Qt.Key.Key_Return)
    main = next(resource("recorders").rglob(name))
    scripts = {each.name: each.read_bytes() for each in main.parent.rglob(f"*{main.suffix}")}
    assert {each.name: each.read_bytes() for each in (tmp_path / main.stem).iterdir()} == scripts
    assert "TarinoiPlayLog" in window.findChild(QPlainTextEdit, "Recorder lines").toPlainText()


def test_a_log_named_at_launch_is_replayed(qtbot, feed, log, tmp_path):
    window = show(qtbot, first_window(feed, None, None, False, None, interactive=True, replay=log))
    assert place(window) == "end"
    window.close()
    assert place(show(qtbot, first_window(log, None, None, False, None, interactive=True))) == "end"
    with pytest.raises(InputError, match=r"gone\.playlog"):
        first_window(feed, None, None, False, None, interactive=True, replay=tmp_path / "gone.playlog")


CRASH = """
import os, sys
from tarinoi_debugger.gui import startup
from tarinoi_debugger.story.commands import Next
application = startup.create_application(offscreen=True, on_failure=print)
window = startup.first_window(sys.argv[1], "s", None, False, None, interactive=True)
window.workspace.do(Next())
os._exit(9)
"""


def test_a_run_is_offered_once_after_a_crash(qtbot, feed):
    assert subprocess.run([sys.executable, "-c", CRASH, feed], check=False).returncode == 9
    window = show(qtbot, first_window(None, None, None, False, None, interactive=True))
    with qtbot.waitSignal(window.opener.changed):
        click(qtbot, window.logs.strip.button("Return to that run"))
    assert place(window) == "hub"
    assert not window.logs.strip.isVisible()
    assert window.status.notice.text().startswith("This is your earlier run.")
    window.close()
    assert not show(qtbot, first_window(None, None, None, False, None, interactive=True)).logs.strip.isVisible()


def test_two_windows_keep_their_own_logs_and_old_ones_go(qtbot, window, feed, monkeypatch):
    monkeypatch.setattr(logs_journal, "MOST_RUNS", 3)
    press(qtbot, "F5")
    first = window.logs.journal.path
    os.utime(first, (0, 0))
    for age in range(1, 5):
        first.with_name(f"{age}.playlog").touch()
        os.utime(first.with_name(f"{age}.playlog"), (age, age))
    second = show(qtbot, first_window(feed, "hub", None, False, None, interactive=True))
    assert not second.logs.strip.isVisible()
    assert set(first.parent.glob("*.playlog")) == {
        first,
        second.logs.journal.path,
        *(first.with_name(f"{age}.playlog") for age in (3, 4)),
    }
    for path, card in ((first, "hello"), (second.logs.journal.path, "hub")):
        assert replay(story(*tale()), read_log(path)).session.now.state.card == card


def test_a_long_run_is_logged_in_the_background_and_then_as_it_happens(qtbot, window, log, monkeypatch):
    monkeypatch.setattr(logs_journal, "STEPS_AT_ONCE", 2)
    journal = window.logs.journal
    with qtbot.waitSignal(journal.caught_up):
        drop(window, log)
    window.workspace.back()
    press(qtbot, "2")
    assert replay(story(*tale()), read_log(journal.path)).session.now.state.card == "other"


def test_a_full_disk_is_told_once_and_play_goes_on(qtbot, window, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    press(qtbot, "F5")
    monkeypatch.setattr(logs_journal.Recorder, "sync", full)
    notices = []
    window.workspace.notice.connect(notices.append)
    press(qtbot, "Space", "Space", "1")
    assert place(window) == "end"
    assert len(notices) == 1
    assert "No space left" in notices[0]


def test_a_log_named_from_the_home_folder_is_replayed_on_the_last_project(qtbot, feed, log, monkeypatch):
    show(qtbot, first_window(feed, None, None, False, None, interactive=True)).close()
    for variable_name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable_name, str(log.parent))
    assert place(show(qtbot, first_window(f"~/{log.name}", None, None, False, None, interactive=True))) == "end"
