"""How long work tells of its progress, and how it is cancelled."""

from typing import Protocol


class Progress(Protocol):
    """Long work calls this often, with as much as it knows. It cancels the work by raising, then and ever after."""

    def __call__(self, doing: str = "", done: int = 0, total: int = 0) -> None:
        """`total` is 0 if it is unknown."""


def no_progress(doing: str = "", done: int = 0, total: int = 0) -> None:
    pass


def stage(progress: Progress, name: str) -> Progress:
    """For a part of the work, which the user knows by this name."""
    return lambda doing="", done=0, total=0: progress(name, done, total)
