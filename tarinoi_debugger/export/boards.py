"""Exporting a board: in which format, and where the file may go."""

import os
from collections.abc import Collection
from pathlib import Path

from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.export.dot import dot
from tarinoi_debugger.export.mermaid import mermaid
from tarinoi_debugger.export.yarn.script import yarn

FORMATS = {
    ".svg": "SVG picture",
    ".png": "PNG picture",
    ".dot": "Graphviz DOT",
    ".mmd": "Mermaid flowchart",
    ".yarn": "Yarn script",
}
WRITERS = {".dot": dot, ".mmd": mermaid, ".yarn": yarn}
"""Each gives the file's text, and what to tell the user about it. The other formats are pictures, which need Qt."""


def format_of(path: Path, formats: Collection[str] = FORMATS) -> str:
    suffix = path.suffix.lower()
    if suffix not in formats:
        raise InputError(f"{path}: the name's ending chooses the format. End it in one of {', '.join(formats)}.")
    return suffix


def is_within(path: Path, project: Path | None) -> bool:
    """`project` is the folder or the file that the story was read from, if it is on disk."""
    real = Path(os.path.realpath(path))
    if project is None or not project.exists():
        return False
    return any(place.exists() and place.samefile(project) for place in (real, *real.parents))


def check_destination(path: Path, project: Path | None) -> None:
    with file_errors(path, "write"):
        if is_within(path, project):
            raise InputError(f"{path}: the debugger never writes to a project. Choose a place outside {project}.")
        if path.is_dir():
            raise InputError(f"{path}: this is a folder. Name a file.")
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}.")
