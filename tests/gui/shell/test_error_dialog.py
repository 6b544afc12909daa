import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget
from shiboken6 import delete

from tarinoi_debugger.base.files import data_folder
from tarinoi_debugger.gui.shell.error_dialog import FaultCatcher
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.workspace import projects
from tarinoi_debugger.sources.api.tokens import clean_token
from tests.builders import npc, start, write_feed
from tests.gui.windows import button, click, open_window, place

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture
def catcher(qapp, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    catcher = FaultCatcher(qapp)
    yield catcher
    if catcher.dialog:
        delete(catcher.dialog)
    delete(catcher)


@pytest.fixture
def window(qtbot, tmp_path):
    window = open_window(qtbot, write_feed(tmp_path / "a.ndjson", start("s", "a"), npc("a", "b"), npc("b", "flow:end")))
    window.workspace.restart("s")
    return window


def fail(*_):
    raise ValueError(f"<b>\ud800 {clean_token('Bearer s3cret-Token')} at https://me:hunter2@example.invalid/")


def copied(qtbot, catcher):
    qtbot.waitUntil(lambda: bool(catcher.dialog and catcher.dialog.isVisible()))
    QApplication.processEvents()
    click(qtbot, catcher.dialog.copy)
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
def test_a_fault_is_told_once_without_tokens_and_the_run_goes_on(qtbot, catcher, window, cause, capsys):
    for _ in range(5):
        cause(window)
    details = copied(qtbot, catcher)
    assert details.count("ValueError: <b>\\ud800 (token) at https://(token)@example.invalid/") == 1
    assert "in fail" in details
    catcher.dialog.close()
    click(qtbot, button(window, "Next"))
    window.update()
    QApplication.processEvents()
    assert place(window) == "b"
    assert not catcher.dialog.isVisible()
    assert "ValueError: <b>\\ud800 (token)" in capsys.readouterr().err


def test_a_fault_in_opening_gets_one_dialog_each_time(qtbot, catcher, window, monkeypatch, tmp_path):
    monkeypatch.setattr(projects, "load", fail)
    for _ in range(2):
        window.opener.open(str(tmp_path / "a.ndjson"))
        assert "The project could not be opened." in copied(qtbot, catcher)
        assert not window.findChildren(QMessageBox)
        catcher.dialog.close()
    assert place(window) == "a"


def test_unusable_input_is_no_fault(qtbot, catcher, window, tmp_path):
    window.opener.open(str(tmp_path / "absent.ndjson"))
    qtbot.waitUntil(lambda: bool(window.findChildren(QMessageBox)))
    assert catcher.dialog is None


def test_a_data_folder_that_cannot_be_made_is_a_sentence_and_no_fault(qtbot, catcher, window, capsys):
    (data_folder() / "in the way").touch()
    QTimer.singleShot(0, lambda: data_folder("in the way", "below"))
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None)
    assert "cannot make the folder" in window.findChild(QMessageBox).text()
    assert catcher.dialog is None and not capsys.readouterr().err
