"""One search after another of a project that keeps changing, each building on the last."""

import threading
from typing import TYPE_CHECKING

from tarinoi_debugger.app.checking.check import Check, Found
from tarinoi_debugger.base.progress import Progress

if TYPE_CHECKING:
    from tarinoi_debugger.analysis.search.all_starts import Checker
    from tarinoi_debugger.analysis.search.game.search import GameSearch


class Searches:
    """A cancelled search runs on for a moment, in what the next will reuse. So the next waits for its turn."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._last: GameSearch | None = None

    def run(self, check: Check, checker: "Checker", progress: Progress, found: Found) -> None:
        with self._turn:
            progress()
            if self._last is None:  # The search would decode every card too, but with no chance to pause or cancel.
                for _card in check.story.cards():
                    progress()
            check.game_search, self._last = self._last, None
            try:
                check.search(checker, progress, found)
            finally:
                self._last = check.game_search
