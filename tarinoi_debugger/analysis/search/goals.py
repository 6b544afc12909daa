"""What a search is asked, and how long it may take."""

import math
import time

from msgspec import Struct

from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.story.events import Cause

VARIABLE_MODES = ("fixed", "inputs", "any")


class Settings(Struct, frozen=True, kw_only=True):
    """`variables` is one of `VARIABLE_MODES`.

    `visits` is None for the whole game. A number takes each dialogue alone, that many times in a row.
    `budget`, for each start card, and `time_limit`, for them all, are seconds of processor time.
    """

    variables: str = "inputs"
    visits: int | None = None
    budget: float = 60.0
    time_limit: float = 600.0

    @property
    def visits_in_a_row(self) -> int:
        """For a dialogue that is searched alone."""
        return self.visits or 2


class Goal(Struct, frozen=True, gc=False):
    """That play enters or chooses the card; with a `cause`, that it ends there for that reason."""

    card: str
    cause: Cause | None = None


class GaveUp(Exception):
    """A method cannot settle its questions. The message says why, as the end of a sentence."""

    def __init__(self, reason: str, *, curable: bool = False) -> None:
        super().__init__(reason)
        self.curable = curable


# Less than this has run out already. Windows counts processor time in steps of 16 ms, and would not notice it pass.
NO_TIME = 1e-6


class Clock:
    """Counts this thread's processor time, so that a busy machine gives the same verdict.

    `progress` is called now and then, and cancels the search by raising.
    """

    def __init__(self, seconds: float, progress: Progress = no_progress) -> None:
        self._deadline = time.thread_time() + seconds
        self._progress = progress
        self._safe_until = 0.0

    @property
    def left(self) -> float:
        return self._deadline - time.thread_time()

    def share(self, fraction: float, most: float = math.inf) -> "Clock":
        return Clock(min(most, self.left * fraction), self._progress)

    def check(self) -> None:
        self._progress()
        # Asking for processor time is slow, and a thread's cannot pass faster than the wall clock.
        if (now := time.perf_counter()) >= self._safe_until:
            if (left := self.left) < NO_TIME:
                raise GaveUp("the time budget ran out")
            self._safe_until = now + left
