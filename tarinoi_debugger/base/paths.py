"""Paths as users type them."""

import glob
import os
import re
import sys
from pathlib import Path

_DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)


def expanded(path: Path) -> Path:
    """With the home folder for a leading `~`."""
    if sys.platform == "win32" and path.parts[:1] != ("~",):
        return path  # Python would take “~draft.json” for a user, without asking whether there is one.
    try:
        return path.expanduser()
    except RuntimeError:  # “~draft.json” is a file's name, not a user's.
        return path


def matching(path: Path) -> list[Path]:
    """What `*` and `?` stand for, since no shell on Windows expands them. With no match, the path itself."""
    if os.path.lexists(path):
        return [path]
    pattern = str(path).replace("[", "[[]")
    return sorted(map(Path, glob.glob(pattern, recursive=True))) or [path]  # noqa: PTH207


def names_a_device(name: str) -> bool:
    """On Windows, no file can be called “Con” or “aux.json”."""
    return sys.platform == "win32" and bool(_DEVICE.match(name))
