import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget
from shiboken6 import delete

from tarinoi_debugger.gui.shell.error_dialog import Mishaps
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.workspace import projects
from tarinoi_debugger.sources.api.tokens import clean_token
from tests.builders import npc, start, write_feed
from tests.gui.windows import button, click, open_window, place

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture
def mishaps(qapp, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    mishaps = Mishaps(qapp)
    yield mishaps
    if mishaps.dialog:
        delete(mishaps.dialog)
    delete(mishaps)


@pytest.fixture
def window(qtbot, tmp_path):
    window = open_window(qtbot, write_feed(tmp_path / "a.ndjson", start("s", "a"), npc("a", "b"), npc("b", "flow:end")))
    window.workspace.restart("s")
    return window


def fail(*_):
    raise ValueError(f"<b>\ud800 {clean_token('Bearer s3cret-Token')} at https://me:hunter2@example.invalid/")


def copied(qtbot, mishaps):
    qtbot.waitUntil(lambda: bool(mishaps.dialog and mishaps.dialog.isVisible()))
    QApplication.processEvents()
    click(qtbot, mishaps.dialog.copy)
    return QApplication.clipboard().text()


class Smudge(QWidget):
    def paintEvent(self, _event):
        painter = QPainter(self)
        fail(painter)


@pytest.mark.parametrize(
    "cause",
    [
        lambda window: QTimer.singleShot(0, fail),
        lambda window: Smudge(window).show(),
        lambda window: Task(fail, window),
        lambda window: threading.Thread(target=fail).start(),
    ],
    ids=["slot", "paint", "task", "thread"],
)
def test_a_fault_is_told_once_without_tokens_and_the_run_goes_on(qtbot, mishaps, window, cause, capsys):
    for _ in range(5):
        cause(window)
    details = copied(qtbot, mishaps)
    assert details.count("ValueError: <b>\\ud800 (token) at https://(token)@example.invalid/") == 1
    assert "in fail" in details
    mishaps.dialog.close()
    click(qtbot, button(window, "Next"))
    window.update()
    QApplication.processEvents()
    assert place(window) == "b"
    assert not mishaps.dialog.isVisible()
    assert "ValueError: <b>\\ud800 (token)" in capsys.readouterr().err


def test_a_fault_in_opening_gets_one_dialog_each_time(qtbot, mishaps, window, monkeypatch, tmp_path):
    monkeypatch.setattr(projects, "load", fail)
    for _ in range(2):
        window.opener.open(str(tmp_path / "a.ndjson"))
        assert "The project could not be opened." in copied(qtbot, mishaps)
        assert not window.findChildren(QMessageBox)
        mishaps.dialog.close()
    assert place(window) == "a"


def test_unusable_input_is_no_fault(qtbot, mishaps, window, tmp_path):
    window.opener.open(str(tmp_path / "absent.ndjson"))
    qtbot.waitUntil(lambda: bool(window.findChildren(QMessageBox)))
    assert mishaps.dialog is None
