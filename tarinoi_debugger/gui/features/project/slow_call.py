"""Offers to stop a user's Python that holds up the window.

The code runs on the window's thread, so only a signal gets a word in. Its handler asks, while the code stands still.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox

from tarinoi_debugger.gui.shell.application import top_level_widgets
from tarinoi_debugger.session.world.bound_game import Stopped

PATIENCE_SECONDS = 3.0
_STOPPED = "You stopped it. It stays stopped until you load the bindings again"


class SlowCallGuard:
    """A `Guard`. What was stopped stays so, or else the next forecast would hang in its turn."""

    def __init__(self) -> None:
        self._stopped: set[str] = set()
        self._running = ""
        self._asking = False

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        if name in self._stopped:
            raise Stopped(_STOPPED)
        if self._asking:
            raise Stopped(f"{self._running} is still running")
        returned = threading.Event()
        watchdog = threading.Thread(target=self._watch, args=(returned,), daemon=True)
        before = signal.signal(signal.SIGINT, lambda *_: self._ask())
        self._running = name
        try:
            watchdog.start()
            yield
        finally:
            self._running = ""
            returned.set()
            watchdog.join()
            signal.signal(signal.SIGINT, before)

    def _watch(self, returned: threading.Event) -> None:
        seconds = PATIENCE_SECONDS
        while not returned.wait(seconds):
            if not self._asking:
                _interrupt_window()
                seconds *= 2

    def _ask(self) -> None:
        name = self._running
        if self._asking or not name:
            return
        self._asking = True
        try:
            if name in self._stopped or _wants_to_stop(name):
                self._stopped.add(name)
                raise Stopped(_STOPPED)
        finally:
            self._asking = False


def _interrupt_window() -> None:
    if hasattr(signal, "pthread_kill"):  # This also ends a wait for a lock or a socket.
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        signal.raise_signal(signal.SIGINT)


class _TimersHeld(QObject):
    """Nothing may reload the project or play on in the middle of a step. A timer that is held fires afterwards."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return event.type() == QEvent.Type.Timer and (
            watched.inherits("QSingleShotTimer")
            or (watched.inherits("QTimer") and not isinstance(watched.parent(), QMessageBox))
        )


def _wants_to_stop(name: str) -> bool:
    windows = (each for each in top_level_widgets() if isinstance(each, QMainWindow) and each.isVisible())
    box = QMessageBox(next(windows, None))
    box.setWindowTitle("Bindings")
    box.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{name} has not returned yet.")
    box.setInformativeText("If you stop it, it counts as having failed, and your run is kept.")
    stop = box.addButton("&Stop it", QMessageBox.ButtonRole.DestructiveRole)
    # The default, so that a Space meant for Play stops nothing.
    box.setDefaultButton(box.addButton("Keep &waiting", QMessageBox.ButtonRole.RejectRole))
    held, application = _TimersHeld(), QApplication.instance()
    assert application
    application.installEventFilter(held)
    try:
        box.exec()
    finally:
        application.removeEventFilter(held)
    box.deleteLater()
    return box.clickedButton() is stop
