"""Where our clones are kept. Asking that needs no Git."""

from pathlib import Path

from tarinoi_debugger.base.files import data_folder

CLONES = "git-v1"


def clone_holding(path: Path) -> Path | None:
    """The clone of ours that the path lies in. A user's own checkout is never one."""
    clones, path = data_folder(CLONES).resolve(), path.resolve()
    return next((each for each in (path, *path.parents) if each.parent.parent == clones), None)
