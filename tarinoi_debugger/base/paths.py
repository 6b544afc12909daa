"""Paths as users type them."""

from pathlib import Path


def expanded(path: Path) -> Path:
    """With the home folder for a leading `~`."""
    try:
        return path.expanduser()
    except RuntimeError:  # “~draft.json” is a file's name, not a user's.
        return path
