"""A search's progress, on standard error if that is a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.cli.streams import is_terminal
from tarinoi_debugger.story.phrases import harmless

_REFRESHES_PER_SECOND = 4


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not is_terminal(sys.stderr):
        yield no_progress
        return

    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[counts]}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=_REFRESHES_PER_SECOND,
    ) as bar:
        task, shown, next_update = bar.add_task("Searching", total=1, counts=""), "", 0.0

        def show(doing: str = "", done: int = 0, total: int = 0) -> None:
            nonlocal shown, next_update
            if doing and (doing != shown or time.monotonic() >= next_update):
                shown, next_update = doing, time.monotonic() + 1 / _REFRESHES_PER_SECOND
                counts = f"{done:,}/{total:,}" if total else ""
                # A bar that fills would stop the clock, though another stage follows.
                share = min(0.999, done / total) if total else 0
                bar.update(task, description=harmless(doing), completed=share, counts=counts)

        yield show
