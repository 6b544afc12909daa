"""Telling that a source has changed on disk, without reading it."""

import os
from contextlib import suppress
from pathlib import Path

from tarinoi_debugger.base.errors import file_errors
from tarinoi_debugger.sources.folder import find_root, is_checkout_file


def content_path(source: Path) -> Path:
    """The folder or the file that is read when this source is opened. Raises `InputError` as opening it would."""
    with file_errors(source):
        return find_root(source)[0] if source.is_dir() or (source.is_file() and is_checkout_file(source)) else source


def stamp(content: Path) -> int:
    """A number that changes when a file of the source is written, replaced, added or removed."""
    if not content.is_dir():
        return _file_stamp(str(content)) ^ _file_stamp(f"{content}-wal")
    total = 0
    for folder, children, names in os.walk(content):
        children[:] = [child for child in children if not child.startswith(".")]
        for name in names:
            if name.lower().endswith(".json") and not name.startswith("."):
                total ^= _file_stamp(f"{folder}/{name}")
    return total


def _file_stamp(path: str) -> int:
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116 (spares a Path for each of many thousand files)
        return hash((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
    return 0
