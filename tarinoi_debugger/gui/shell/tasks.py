"""Long work, off the thread that draws the window."""

import math
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import ClassVar, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QProgressDialog

from tarinoi_debugger.base.giving_way import PAUSE_SECONDS, give_way, window_is_busy, window_is_free
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.shell.error_dialog import tell_if_unexpected
from tarinoi_debugger.gui.shell.freeing import free_gently
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.usage import Usage

_POLL_MILLISECONDS = 15

_Result = TypeVar("_Result")

_polled: set["_Job"] = set()


class Cancelled(BaseException):
    """Raised inside the work by its `Progress`. Not an `Exception`, so that no handler on the way swallows it."""


class Task(QObject):
    """Runs `work(report)` on a thread as soon as it is made. All signals arrive on the owner's thread.

    At most one of `succeeded(result)` and `failed(exception)` is sent, and neither after `cancel`; `finished` always
    comes last. The thread never touches a Qt object, so the owner may be destroyed at any time: that cancels the work.
    The others stand aside for an `urgent` one, which must be brief and wait for none of them.
    """

    progressed = Signal(str, object, object)  # Not `int`: a count of bytes can overflow 32 bits.
    succeeded = Signal(object)
    failed = Signal(object)
    finished = Signal()

    def __init__(
        self,
        work: Callable[[Progress], _Result],
        owner: QObject,
        then: Callable[[_Result], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        *,
        urgent: bool = False,
    ) -> None:
        super().__init__(owner)
        for signal, slot in ((self.succeeded, then), (self.failed, failed)):
            if slot:
                signal.connect(slot)
        self.running = True
        self._job = job = _Job(work, urgent)
        if not _polled:
            window_is_free()
        _polled.add(job)
        self.destroyed.connect(lambda: job.cancelled.set())
        self.destroyed.connect(lambda: _polled.discard(job))
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self._thread = threading.Thread(target=job.run, daemon=True)
        self._thread.start()

    def wait(self, seconds: float) -> bool:
        """Blocks, so it is only for when there is no window yet. True if the task has finished."""
        window_is_free(seconds)  # Nothing is kept waiting that the work should stand aside for.
        self._thread.join(seconds)
        self._poll()
        return not self.running

    def cancel(self) -> None:
        """Finishes at once. The work itself stops when it next reports. A finished task is left alone."""
        if self.running:
            self._job.cancelled.set()
            self._stop()
            self.finished.emit()

    def _poll(self) -> None:
        if self._job.outcome.empty():
            window_is_free()
            if self._job.progress:
                self.progressed.emit(*self._job.progress)
            return
        result, error = self._job.outcome.get()
        del self._job.work  # The owner may keep this task, and the work may hold a project that has been left.
        self._stop()
        if error:
            tell_if_unexpected(error)
            self.failed.emit(error)
        else:
            self.succeeded.emit(result)
        self.finished.emit()

    def _stop(self) -> None:
        self.running = False
        self._timer.stop()
        _polled.discard(self._job)
        window_first()
        self.finished.connect(self.deleteLater)


class _Job:
    """All that the two threads share."""

    _urgent: ClassVar[set["_Job"]] = set()

    def __init__(self, work: Callable[[Progress], object], urgent: bool) -> None:
        self.work = work
        if urgent:
            self._urgent.add(self)
        self.cancelled = threading.Event()
        self.progress: tuple[str, int, int] | None = None
        self.outcome: SimpleQueue[tuple[object, Exception | None]] = SimpleQueue()

    def run(self) -> None:
        try:
            self.outcome.put((self.work(self._report), None))
        except Cancelled as stop:
            free_gently(stop)  # Its traceback holds whatever was half built.
        except Exception as error:
            self.outcome.put((None, error))
        finally:
            self._urgent.discard(self)

    def _report(self, doing: str = "", done: int = 0, total: int = 0) -> None:
        while self._urgent and self not in self._urgent and not self.cancelled.is_set():
            time.sleep(PAUSE_SECONDS)
        give_way()
        if self.cancelled.is_set():
            raise Cancelled
        self.progress = doing, done, total


def window_first() -> None:
    """Other threads stand aside at once, for what the window is doing now and the painting that follows."""
    window_is_busy()
    QTimer.singleShot(_POLL_MILLISECONDS, _free_unless_polling)


def _free_unless_polling() -> None:
    if not _polled:  # Work may outlast the last task, and nothing else would tell it to go on.
        window_is_free(math.inf)


def show_progress(bar: QProgressBar | QProgressDialog, done: int, total: int) -> None:
    """In thousandths, since a count of bytes can overflow Qt's integers."""
    bar.setMaximum(1000 if total else 0)
    bar.setValue(1000 * done // total if total else 0)


def read_usage(story: Story, report: Progress) -> Usage:
    """Decoding the cards is most of the work, and between them it can give way to the window or be cancelled."""
    for _card in story.cards():
        report("", 0, 0)
    return story.usage
