"""How long work tells of its progress."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called now and then with the work done and the total (0 if unknown). It cancels the work by raising."""
Report = Callable[[str, int, int], None]
"""The same for work in stages: it first takes what is being done."""


def no_progress(_done: int, _total: int) -> None:
    pass
