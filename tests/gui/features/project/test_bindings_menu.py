import threading

import pytest
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from tarinoi_debugger.export.bug_report import bug_report
from tarinoi_debugger.gui import startup
from tarinoi_debugger.gui.features.project import slow_call
from tarinoi_debugger.story.commands import Answer, Start
from tarinoi_debugger.story.events import Called
from tests.builders import card, function, npc, start, write_feed
from tests.gui.windows import dock, open_window, pick, place, show

CODE = "from made.functions import *\nclass Mine(GameFunctions):\n    def Roll(self): return {}\n"


@pytest.fixture
def feed(tmp_path):
    check = card("check", "pass>>won", "fail>>lost", output_selector="Fn.game.Roll()")
    cards = start("s", "check"), check, npc("won", "flow:end"), npc("lost", "flow:end")
    return write_feed(tmp_path / "dice.ndjson", function("Roll", "string", "side-effect"), *cards)


@pytest.fixture
def window(qtbot, feed, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "made"))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "mine.py"), ""))
    (tmp_path / "mine.py").write_text(CODE.format("'pass'"))
    window = open_window(qtbot, feed)
    pick(window, "File", "Bindings", "Generate")
    window.workspace.restart("s")
    pick(window, "File", "Bindings", "Load a Python file (runs its code)")
    return window


def test_loading_answers_the_open_question_and_loading_again_takes_edits(window, tmp_path):
    assert place(window) == "won"
    stubs = dock(window, "Stubs").panel
    stubs.open_function("game.Roll")
    assert "Bound to your code" in stubs.history.text()
    (tmp_path / "mine.py").write_text(CODE.format("'fail'"))
    pick(window, "File", "Bindings", "Load again")
    window.workspace.restart("s")
    assert place(window) == "lost"
    pick(window, "File", "Bindings", "Unload")
    window.workspace.restart("s")
    assert place(window) == "check"


def test_a_broken_edit_is_explained_and_the_old_code_stays(window, tmp_path):
    (tmp_path / "mine.py").write_text(CODE.format("("))
    pick(window, "File", "Bindings", "Load again")
    assert "mine.py, line 3" in window.findChild(QMessageBox).text()
    window.workspace.restart("s")
    assert place(window) == "won"


def test_a_route_keeps_its_own_answers(window):
    session = window.workspace.session
    calls = []
    session.game.functions["game.Roll"] = lambda: calls.append(1)
    way = [step.command for step in session.steps[1:] if step.state.card != "won"]
    assert isinstance(way[0], Start) and window.workspace.play_route([*way, Answer("fail")])
    assert (place(window), calls) == ("lost", [])


def test_it_outlives_a_reload_but_not_the_project_or_the_window(qtbot, window, feed, tmp_path):
    with qtbot.waitSignal(window.opener.changed):
        window.opener.reload()
    assert window.workspace.session.game and place(window) == "won"
    with qtbot.waitSignal(window.opener.changed):
        window.opener.open(write_feed(tmp_path / "other.ndjson", start("s")))
    assert window.workspace.session.game is None
    for bindings, card_id in ((tmp_path / "mine.py", "won"), (None, "check")):
        later = show(qtbot, startup.first_window(feed, "s", None, False, None, interactive=True, bindings=bindings))
        assert place(later) == card_id
        later.close()


def test_the_search_never_calls_the_code(qtbot, window):
    calls, checking = [], window.problems.checking
    window.workspace.session.game.functions["game.Roll"] = lambda: calls.append(1)
    with qtbot.waitSignal(checking.finished):
        checking.begin(None)
    assert calls == []


def test_a_bug_report_runs_none_of_the_users_code_on_its_thread(qtbot, tmp_path, monkeypatch):
    cards = start("s", "a"), npc("a", "b"), npc("b", "flow:end", when="Fn.game.Has()")
    window = open_window(qtbot, write_feed(tmp_path / "key.ndjson", function("Has"), *cards))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "made"))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "mine.py"), ""))
    threads = []
    monkeypatch.setattr(threading, "noted", threads, raising=False)
    noting = "threading.noted.append(threading.current_thread()) or False"
    (tmp_path / "mine.py").write_text("import threading\n" + CODE.replace("Roll", "Has").format(noting))
    pick(window, "File", "Bindings", "Generate")
    pick(window, "File", "Bindings", "Load a Python file (runs its code)")
    window.workspace.restart("s")
    expected = bug_report(window.workspace.session)
    pick(window, "Log", "Copy bug report")
    qtbot.waitUntil(lambda: QApplication.clipboard().text() == expected)
    assert set(threads) == {threading.main_thread()}


class Answering(QObject):
    """Clicks these buttons, one in each box that opens."""

    def __init__(self, qtbot, *labels):
        super().__init__()
        self.qtbot, self.labels, self.asked = qtbot, list(labels), []

    def eventFilter(self, box, event):
        if isinstance(box, QMessageBox) and event.type() == QEvent.Type.Show and self.labels:
            label = self.labels.pop(0)
            button = next(each for each in box.buttons() if label in each.text())
            self.asked.append(box.text())
            timer = QTimer(box, singleShot=True)
            timer.timeout.connect(lambda: self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton))
            timer.start(30)
        return False


@pytest.fixture
def answering(qtbot, qapp, monkeypatch):
    monkeypatch.setattr(slow_call, "PATIENCE_SECONDS", 0.2)
    answering = Answering(qtbot)
    qapp.installEventFilter(answering)
    yield answering
    qapp.removeEventFilter(answering)


@pytest.mark.parametrize("forever", ["next(n for n in iter(int, 1) if n)", "__import__('time').sleep(600)"])
def test_a_function_that_never_returns_can_be_stopped(qtbot, window, tmp_path, answering, forever):
    (tmp_path / "mine.py").write_text(CODE.format(forever))
    pick(window, "File", "Bindings", "Load again")
    answering.labels, fired = ["waiting", "Stop"], []
    QTimer.singleShot(1, lambda: fired.append(True))
    for _ in range(2):  # The second time, it is not called.
        window.workspace.restart("s")
        (failure,) = {event.failure for event in window.workspace.session.now.events if isinstance(event, Called)}
        assert failure.startswith("You stopped it.") and not fired
    assert answering.asked == ["game.Roll has not returned yet."] * 2
    qtbot.waitUntil(lambda: bool(fired))
    (tmp_path / "mine.py").write_text(CODE.format("'pass'"))
    pick(window, "File", "Bindings", "Load again")
    window.workspace.restart("s")
    assert place(window) == "won"


def test_a_file_that_never_finishes_loading_can_be_stopped(window, tmp_path, answering):
    (tmp_path / "mine.py").write_text("import time\ntime.sleep(600)\n")
    answering.labels = ["Stop"]
    pick(window, "File", "Bindings", "Load again")
    assert "(mine.py, line 2)" in window.findChildren(QMessageBox)[-1].text()
