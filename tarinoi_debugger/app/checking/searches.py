"""The searches of a project that keeps changing. Each builds on the last, and all who ask the same thing share one."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.app.checking.check import Check, Found
from tarinoi_debugger.base.progress import Progress

if TYPE_CHECKING:
    from tarinoi_debugger.analysis.search.all_starts import Checker
    from tarinoi_debugger.analysis.search.game.search import GameSearch

_POLL_SECONDS = 0.05


class Searches:
    """Searches that build on each other share their parts, so a thread may use any of them only within a `turn`.

    `workers` is as for `Checker`. `made` is told of each search of a whole game, even one that was cancelled.
    """

    def __init__(self, workers: int | None = None, made: Callable[[object], None] = lambda _: None) -> None:
        self.workers, self._made = workers, made
        self._turn = threading.Lock()
        self._urgent: set[object] = set()
        self._last: GameSearch | None = None
        self._finished: Check | None = None

    @contextmanager
    def turn(self, progress: Progress, *, urgent: bool = False) -> Iterator[None]:
        """A cancelled search runs on for a moment, and is waited for too. Of those who wait, the `urgent` go first."""
        ticket = object()
        if urgent:
            self._urgent.add(ticket)
        try:
            while not self._take_turn(urgent):
                progress("Waiting for another search")
        finally:
            self._urgent.discard(ticket)
        try:
            progress()
            yield
        finally:
            self._turn.release()

    def run(self, check: Check, progress: Progress, found: Found = lambda _: None, clock: Clock | None = None) -> None:
        """Search anew, which goes on with what the last search left unknown."""
        self._finished = None
        if self._last and self._last.story.title != check.story.title:
            self._last = None
        if self._last is None:  # The search would decode every card too, but with no chance to pause or cancel.
            for _card in check.story.cards():
                progress()
        check.game_search, self._last = self._last, None
        try:
            check.search(self._checker, progress, found, clock)
            self._finished = check
        finally:
            self._last = check.game_search
            self._made(check.game_search)

    def share(self, check: Check, progress: Progress, clock: Clock | None = None) -> None:
        """As `run`, unless the last search asked the same and came to its end."""
        if self._finished and self._finished.asks_as(check):
            check.take_search_of(self._finished)
        else:
            self.run(check, progress, clock=clock)

    def run_beside(self, check: Check, other: Check, progress: Progress, clock: Clock | None = None) -> None:
        """Search another version, only to compare it with `other`. No later search builds on this one."""
        check.game_search = other.game_search
        try:
            check.search(self._checker, progress, clock=clock, retrying=False)
        finally:
            self._made(check.game_search)

    @cached_property
    def _checker(self) -> "Checker":
        from tarinoi_debugger.analysis.search.all_starts import Checker  # The window opens without the search.

        return Checker(self.workers)

    def _take_turn(self, urgent: bool) -> bool:
        if self._urgent and not urgent:
            time.sleep(_POLL_SECONDS)
            return False
        return self._turn.acquire(timeout=_POLL_SECONDS)
