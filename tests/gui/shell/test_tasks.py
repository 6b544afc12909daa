import threading
import weakref

import pytest
import shiboken6
from PySide6.QtCore import QObject

from tarinoi_debugger.base import giving_way
from tarinoi_debugger.gui.shell.tasks import Task


@pytest.fixture
def owner(qapp):
    return QObject()


def endless(stopped):
    def work(report):
        try:
            while not stopped.wait(0.001):
                report("Reading", 3_000_000_000, 6_000_000_000)
        finally:
            stopped.set()

    return work


def test_work_runs_on_another_thread_and_its_result_arrives_on_this_one(qtbot, owner):
    threads = []
    task = Task(lambda report: threading.current_thread(), owner)
    task.succeeded.connect(lambda worker: threads.extend([worker, threading.current_thread()]))
    qtbot.waitUntil(lambda: bool(threads))
    assert threads[0] is not threads[1] is threading.main_thread()


def test_an_error_is_delivered(qtbot, owner):
    with qtbot.waitSignal(Task(lambda report: 1 / 0, owner).failed) as failure:
        pass
    assert isinstance(failure.args[0], ZeroDivisionError)


def test_progress_is_told_until_cancel_stops_the_work(qtbot, owner):
    stopped = threading.Event()
    task = Task(endless(stopped), owner)
    with qtbot.waitSignal(task.progressed) as progress:
        pass
    assert progress.args == ["Reading", 3_000_000_000, 6_000_000_000]
    with qtbot.waitSignal(task.finished):
        task.cancel()
    assert stopped.wait(5)
    assert not task.running


def test_destroying_the_owner_stops_the_work(owner):
    stopped = threading.Event()
    Task(endless(stopped), owner)
    shiboken6.delete(owner)
    assert stopped.wait(5)


def test_work_that_outlasts_the_last_task_goes_on(qtbot, owner, monkeypatch):
    monkeypatch.setattr(giving_way, "_STUCK_SECONDS", 60)
    with qtbot.waitSignal(Task(lambda report: None, owner).finished):
        pass
    thread = threading.Thread(target=giving_way.give_way, daemon=True)
    thread.start()
    qtbot.waitUntil(lambda: not thread.is_alive())


def test_a_finished_task_lets_go_of_what_its_work_held(qtbot, owner):
    project = threading.Event()
    task, left = Task(lambda report, held=project: None, owner), weakref.ref(project)
    del project
    qtbot.waitUntil(lambda: not task.running)
    assert left() is None
