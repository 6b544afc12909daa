"""A DialogueDown playbook: one compiled script in a JSON file."""

import re
from codecs import BOM_UTF8
from pathlib import Path

import msgspec
from msgspec import Raw

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.conflicts import one_side
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.formats.playbook.reader import read_playbook
from tarinoi_debugger.formats.playbook.story import PlaybookProject

_FIRST_KEY = re.compile(rb'(?m)^ *\{\s*"(\$schema|format|script|entry|anchors|speakers|nodes)"')


def refuse_script(path: Path) -> None:
    if path.name.casefold().endswith(".dialogue.md"):
        raise InputError(
            f"{path}: this is a DialogueDown script. Run `ddown compile` on it, and open the playbook that it writes."
        )


def is_playbook(path: Path) -> bool:
    """True for a broken one too, where that can be told, so that the reader gets to say what is wrong with it."""
    with path.open("rb") as file:
        if _FIRST_KEY.search(one_side(file.read(4096).removeprefix(BOM_UTF8), later=False)):
            return True
        if path.name.casefold().endswith(".playbook.json"):
            return True
        file.seek(0)
        # A feed's first line is a whole object, which spares reading the rest.
        keys = _keys(file.readline(limits.PLAYBOOK_BYTES))
        if not keys:
            file.seek(0)
            keys = _keys(file.read(limits.PLAYBOOK_BYTES))
    return {"format", "nodes"} <= keys


def _keys(content: bytes) -> set[str]:
    try:
        return set(msgspec.json.decode(content.removeprefix(BOM_UTF8), type=dict[str, Raw]))
    except (ValueError, RecursionError):
        return set()


def open_playbook(path: Path) -> PlaybookProject:
    limits.check_size(path, limits.PLAYBOOK_BYTES)
    return PlaybookProject(read_playbook(path.read_bytes(), str(path)))
