"""Frees large things a little at a time. Python would do it in one go, and no thread could run meanwhile."""

import gc
import sys
import time
from weakref import WeakSet

from PySide6.QtCore import QObject, QTimer

_LOOK_MILLISECONDS = 500
_SLICE_SECONDS = 0.005

_freers: WeakSet["Freer"] = WeakSet()


class Freer(QObject):
    """It only ever drops references of its own, so whatever is still in use stays whole."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._held: list[object] = []
        self._parts: list[object] = []
        self._timer = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._timer.timeout.connect(self._work)
        self._timer.start()
        _freers.add(self)

    @property
    def busy(self) -> bool:
        return bool(self._parts)

    def hold(self, thing: object) -> None:
        """Until nothing else does; then it is taken apart. Any thread may call this."""
        if not any(thing is each for each in self._held):
            self._held.append(thing)

    def _work(self) -> None:
        held, parts, until = self._held, self._parts, time.perf_counter() + _SLICE_SECONDS
        parts += [held.pop(at) for at in reversed(range(len(held))) if _holders(held, at) == _ONLY_THE_LIST]
        while parts and time.perf_counter() < until:
            # The parts of a thing that is about to go outlive it, and each waits for its own turn.
            parts[-1:] = gc.get_referents(parts[-1]) if _holders(parts, -1) == _ONLY_THE_LIST else ()
        self._timer.setInterval(1 if parts else _LOOK_MILLISECONDS)


def free_gently(thing: object) -> None:
    """Once nothing else holds it, if the window has a `Freer`. Any thread may call this."""
    if thing is not None and (freer := next(iter(_freers), None)):
        freer.hold(thing)


def _holders(things: list[object], at: int) -> int:
    return sys.getrefcount(things[at])


_ONLY_THE_LIST = _holders([object()], 0)
