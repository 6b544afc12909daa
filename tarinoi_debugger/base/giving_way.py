"""Python runs one thread at a time, so long work on the others stands aside while the window's is busy."""

import math
import threading
import time

_LATE_SECONDS = 0.02
_STUCK_SECONDS = 1
PAUSE_SECONDS = _LATE_SECONDS / 4
_WINDOW = threading.main_thread()

_late_from = -math.inf


def window_is_free(for_seconds: float = 0) -> None:
    """The window says this again and again while it has tasks. When it falls silent, it is busy."""
    global _late_from
    _late_from = time.monotonic() + for_seconds + _LATE_SECONDS


def window_is_busy() -> None:
    """Until it next says that it is free."""
    global _late_from
    _late_from = time.monotonic()


def give_way() -> None:
    """For a long loop that has no `Progress`. It costs next to nothing where there is no window.

    Past a second, the window may be waiting for this very work.
    """
    while 0 <= time.monotonic() - _late_from < _STUCK_SECONDS and threading.current_thread() is not _WINDOW:
        time.sleep(PAUSE_SECONDS)
