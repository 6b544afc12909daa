"""Noticing that the open project has changed on disk.

It looks at the files' sizes and times rather than asking the system for events: those are lost when an editor or Git
replaces a file or folder, never come from a network drive, and run out at a few thousand files.
"""

import time

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.sources.stamp import stamp

LOOK_MILLISECONDS = 1000
SETTLE_MILLISECONDS = 400
RESTS_PER_LOOK = 30  # However many files there are, looking takes about 3% of one core.


class SourceWatcher(QObject):
    """Reloads once two looks in a row find the same change, so a checkout in progress causes one reload."""

    def __init__(self, opener: Opener, window: QWidget) -> None:
        super().__init__(window)
        self._opener, self._window = opener, window
        self._last_seen: int | None = None
        self._tried: int | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._look)
        self._timer.start(LOOK_MILLISECONDS)
        window.installEventFilter(self)
        # Opening a log cancels a reload, which is then due again.
        opener.changed.connect(self._forget_attempt)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Someone who comes back from the editor should not wait out a large project's long rest.
        if event.type() == QEvent.Type.WindowActivate and self._timer.remainingTime() > LOOK_MILLISECONDS:
            self._timer.start(0)
        return False

    def _forget_attempt(self) -> None:
        self._tried = None

    def _look(self) -> None:
        opened, began = self._opener.opened, time.monotonic()
        if (content := opened.content) is None:
            self._timer.start(LOOK_MILLISECONDS)
            return

        def judge(found: int) -> None:
            settled, self._last_seen = found == self._last_seen, found
            rest = max(LOOK_MILLISECONDS, round((time.monotonic() - began) * 1000 * RESTS_PER_LOOK))
            if opened is self._opener.opened and found not in (opened.stamp, self._tried):
                if settled and not self._opener.busy and self._window.isVisible():
                    self._tried = found
                    self._opener.follow_disk()
                else:
                    rest = SETTLE_MILLISECONDS
            self._timer.start(rest)

        Task(lambda _report: stamp(content), self, judge)
