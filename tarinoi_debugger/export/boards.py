"""Exporting a board: which board, in which format, and where the file may go."""

import os
from pathlib import Path

from tarinoi_debugger.base.errors import InputError, did_you_mean, file_errors
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.export.dot import dot
from tarinoi_debugger.export.mermaid import mermaid
from tarinoi_debugger.export.yarn.script import yarn
from tarinoi_debugger.story.graph import Board
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Story

FORMATS = {
    ".svg": "SVG picture",
    ".png": "PNG picture",
    ".dot": "Graphviz DOT",
    ".mmd": "Mermaid flowchart",
    ".yarn": "Yarn script",
}
WRITERS = {".dot": dot, ".mmd": mermaid, ".yarn": yarn}
"""Each gives the file's text, and what to tell the user about it. The other formats are pictures, which need Qt."""
_MOST_LISTED = 20


def format_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise InputError(f"{path}: the name's ending chooses the format. End it in one of {', '.join(FORMATS)}.")
    return suffix


def find_board(story: Story, wanted: str | None) -> str:
    """By id, else by name, else by label, else by either of those in any letter case."""
    boards = list(story.boards.values())
    if not boards:
        raise InputError(f"{story.title} has no boards.")
    if wanted is None:
        if len(boards) > 1:
            raise InputError(f"Choose a board with --board:{_listed(boards)}")
        return boards[0].id
    loosely = wanted.strip().casefold()
    found = (
        [board for board in boards if board.id == wanted]
        or [board for board in boards if board.name == wanted]
        or [board for board in boards if board.label == wanted]
        or [board for board in boards if loosely in (board.name.casefold(), board.label.strip().casefold())]
    )
    if len(found) > 1:
        raise InputError(f"Several boards are called “{wanted}”. Choose one by its id:{_listed(found)}")
    if not found:
        hint = did_you_mean(wanted, [word for board in boards for word in (board.name, board.label)])
        raise InputError(f"There is no board “{wanted}”.{hint} The boards are:{_listed(boards)}")
    return found[0].id


def _listed(boards: list[Board]) -> str:
    rows = [f"{board.id}  {shorten(' › '.join([*board.folder, board.label]), 100)}" for board in boards[:_MOST_LISTED]]
    if len(boards) > _MOST_LISTED:
        rows.append(f"… and {len(boards) - _MOST_LISTED:,} more.")
    return "".join(f"\n  {row}" for row in rows)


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


def save(path: Path, content: str | bytes) -> None:
    with file_errors(path, "write"):
        write_atomically(path, content)
