from PySide6.QtWidgets import QApplication

from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.gui.shell.tasks import Task
from tests.gui.windows import click, open_window, press


def test_leaving_find_after_a_click_gives_the_board_the_keyboard(qtbot):
    window = open_window(qtbot, SAMPLE)
    click(qtbot, window.find_box)
    press(qtbot, "Escape")
    assert QApplication.focusWidget() is window.board


def test_find_answers_its_first_key_once_the_project_has_been_checked(qtbot):
    window = open_window(qtbot, SAMPLE)
    with qtbot.waitSignal(window.problems.checking.finished):
        window.problems.checking.begin(0)
    qtbot.waitUntil(lambda: not any(task.running for task in window.find_box.findChildren(Task)))
    qtbot.keyClicks(window.find_box, "t")
    assert window.find_box.results.list.count()
