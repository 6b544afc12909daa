import json
import shutil
import threading

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox, QProgressDialog, QPushButton

from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.startup import first_window
from tests.builders import draft, npc, start, variable, write_feed
from tests.gui.windows import click, dock, open_window, pick, place, press, show

TALE = [start("s", "a"), npc("a", "b"), npc("b", "flow:end"), start("t", "flow:end", board="cellar")]


@pytest.fixture
def feed(tmp_path):
    return write_feed(tmp_path / "tale.ndjson", *TALE, variable("coins", 0), draft(npc("b", text="Reworded.")))


@pytest.fixture
def other(tmp_path):
    return write_feed(tmp_path / "other.ndjson", *TALE)


@pytest.fixture
def window(qtbot, feed):
    window = open_window(qtbot, feed)
    press(qtbot, "F5", "Space")
    return window


def relaunch(qtbot):
    return show(qtbot, first_window(None, None, None, False, None, interactive=True))


def test_open_by_dialog_then_return_by_the_recent_list(qtbot, window, other, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(other), ""))
    with qtbot.waitSignal(window.opener.changed):
        pick(window, "File", "Open file")
    assert (window.windowTitle(), place(window)) == ("other", None)
    with qtbot.waitSignal(window.opener.changed):
        pick(window, "File", "Open recent", "tale.ndjson")
    assert window.windowTitle() == "tale"


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")  # Its replacement needs a newer Qt.
def test_open_by_dropping(qtbot, window, other):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(other)])
    how = QPoint(600, 300), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    with qtbot.waitSignal(window.opener.changed):
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(window.windowHandle(), kind(*how))
    assert window.windowTitle() == "other"


def test_a_failure_is_explained_and_leaves_the_run_alone(qtbot, window, tmp_path):
    window.opener.open(tmp_path / "<b>gone.db")
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None)
    assert "<b>gone.db: cannot read it" in window.findChild(QMessageBox).text()
    assert (window.windowTitle(), place(window)) == ("tale", "b")


def test_cancel_stops_the_reading_and_leaves_the_run_alone(qtbot, window, other, monkeypatch):
    reading, stopped = threading.Event(), threading.Event()

    def endless(_path, progress):
        reading.set()
        try:
            while not stopped.wait(0.001):
                progress(done=1, total=2)
        finally:
            stopped.set()

    monkeypatch.setattr("tarinoi_debugger.app.opening.open_project", endless)
    window.opener.open(other)
    assert window.status.cancel.isVisible()
    qtbot.waitUntil(reading.is_set)
    click(qtbot, window.status.cancel)
    assert stopped.wait(5)
    assert (window.status.cancel.isVisible(), window.windowTitle(), place(window)) == (False, "tale", "b")


def test_a_checkout_with_two_branches_asks_which(qtbot, window, tmp_path):
    for branch in ("main", "rewrite"):
        shutil.copytree(SAMPLE, tmp_path / "checkout" / branch)

    def answer():
        if isinstance(dialog := QApplication.activeModalWidget(), QInputDialog):
            dialog.setTextValue("rewrite")
            dialog.accept()

    user = QTimer(window, interval=5)
    user.timeout.connect(answer)
    user.start()
    with qtbot.waitSignal(window.opener.changed):
        window.opener.open(tmp_path / "checkout")
    user.stop()
    assert window.windowTitle() == "rewrite"


def test_a_broken_document_is_listed_with_its_file_and_line(qtbot, window, other):
    problems = dock(window, "Problems")
    assert not problems.panel.isVisible()
    other.write_text("{broken\n" + other.read_text("utf-8"), "utf-8")
    with qtbot.waitSignal(window.opener.changed):
        window.opener.open(other)
    qtbot.waitUntil(problems.panel.isVisible)
    assert problems.windowTitle() == "Problems (1)"
    assert problems.panel.table.model().index(0, 1).data().startswith("other.ndjson, line 1")


def test_switching_layer_and_rules_keeps_the_place(qtbot, window):
    assert "Reworded." in window.play.page.text()
    for path in (("Drafts", "Committed only"), ("Rules", "Plugin")):
        with qtbot.waitSignal(window.opener.changed):
            pick(window, "Play", *path)
        assert place(window) == "b"
        assert "Line b." in window.play.page.text()
    assert window.switches.rules_button.accessibleName() == "Rules: plugin"


def test_reload_says_where_the_run_no_longer_holds(qtbot, window, feed):
    press(qtbot, "Space")
    write_feed(feed, start("s", "a"), npc("a", "flow:end"))
    with qtbot.waitSignal(window.opener.changed):
        pick(window, "File", "Reload")
    assert "goes another way now. The Timeline marks 1 changed step." in window.status.notice.text()


def test_project_board_switches_and_world_are_remembered(qtbot, feed, tmp_path):
    world = tmp_path / "Rich.json"
    world.write_text(json.dumps({"variables": {"v.coins": 9}}))
    window = show(qtbot, first_window(feed, None, "plugin", True, world, interactive=True))
    window.workspace.show_board("cellar")
    window.close()
    again = relaunch(qtbot)
    workspace = again.workspace
    assert (again.windowTitle(), workspace.board, workspace.story.rules) == ("tale", "cellar", "plugin")
    assert (again.opener.opened.committed_only, workspace.session.value("v.coins")) == (True, 9)


def test_the_sample_stands_in_for_a_last_project_that_is_gone(qtbot, window, feed):
    window.close()
    feed.unlink()
    again = relaunch(qtbot)
    assert again.opener.opened.source == SAMPLE
    assert "tale.ndjson" in again.status.notice.text()


def test_cancelling_a_slow_first_project_opens_no_window(qapp, feed, monkeypatch):
    def endless(_path, progress):
        while not threading.Event().wait(0.001):
            progress(done=1, total=2)

    def cancel():
        for dialog in qapp.topLevelWidgets():
            if isinstance(dialog, QProgressDialog) and dialog.isVisible():
                dialog.findChild(QPushButton).click()

    monkeypatch.setattr("tarinoi_debugger.app.opening.open_project", endless)
    user = QTimer(interval=5)
    user.timeout.connect(cancel)
    user.start()
    assert first_window(feed, None, None, False, None, interactive=True) is None
    user.stop()


def test_an_unknown_start_card_is_refused(qapp, feed):
    with pytest.raises(InputError, match="There is no card nope"):
        first_window(feed, "nope", None, False, None, interactive=True)


@pytest.mark.parametrize("name", ["Ring the bell", "bell"])
def test_the_first_start_is_named_by_its_label_or_words(qtbot, tmp_path, name):
    cards = start("s", "a", label="Knock"), start("t", "b", label="Ring the bell"), npc("a"), npc("b")
    door = write_feed(tmp_path / "door.ndjson", *cards)
    assert place(show(qtbot, first_window(door, name, None, False, None, interactive=False))) == "b"
