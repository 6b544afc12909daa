"""Keeps Python's collector and its other threads from holding up the window. These settings are process-wide."""

import gc
import sys
import time
import weakref
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer

from tarinoi_debugger.gui.shell.freeing import Freer
from tarinoi_debugger.gui.workspace.opening import Opener

# The window's thread gives up Python's lock at many calls into Qt, and each time waits this long to get it back.
_SWITCH_SECONDS = 0.0002
_LONG_COLLECTION_SECONDS = 0.01
_MOST_CARDS_LEFT_BEHIND = 1000
_LET_GO_MILLISECONDS = 60_000


class Pauses(QObject):
    """What survives a long collection is frozen, so that no later one walks it again.

    A large project that is left goes to `freer`. If it lasts, frozen garbage holds it, so a full collection is run.
    That waits while `is_checking`, since a check builds on the last one, and so on the old story.
    """

    def __init__(self, opener: Opener, is_checking: Callable[[], bool] = lambda: False) -> None:
        super().__init__(opener)
        self._opener, self._opened = opener, opener.opened
        self._is_checking = is_checking
        self.freer = Freer(self)
        opener.changed.connect(self._follow_project)
        gc.freeze()  # Or the first full collection would walk every module.
        sys.setswitchinterval(_SWITCH_SECONDS)
        if _freeze_after_long_collection not in gc.callbacks:
            gc.callbacks.append(_freeze_after_long_collection)

    def _follow_project(self) -> None:
        left, self._opened = self._opened, self._opener.opened
        if left.project is not self._opened.project and left.story.card_count > _MOST_CARDS_LEFT_BEHIND:
            self.freer.hold(left.project)
            self.freer.hold(left.story)
            self._look_later(weakref.ref(left.story))
        if self._opened.story.card_count > _MOST_CARDS_LEFT_BEHIND:
            gc.freeze()  # Even one walk of its documents would be felt.

    def _look_later(self, story: weakref.ref[object]) -> None:
        QTimer.singleShot(_LET_GO_MILLISECONDS, self, partial(self._collect_if_alive, story))

    def _collect_if_alive(self, story: weakref.ref[object]) -> None:
        if story() is None:
            return
        if self._is_checking() or self.freer.busy:
            self._look_later(story)
        else:
            gc.unfreeze()
            gc.collect()


_began = 0.0


def _freeze_after_long_collection(phase: str, _info: dict[str, int]) -> None:
    global _began
    if phase == "start":
        _began = time.thread_time()
    elif time.thread_time() - _began > _LONG_COLLECTION_SECONDS:
        gc.freeze()
