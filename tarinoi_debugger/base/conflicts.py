"""What Git leaves in a file when a merge is not finished. No line of JSON can be taken for one of its markers."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from tarinoi_debugger.base.errors import InputError

CONFLICT = "an unresolved Git merge conflict"
CURE = "Keep one side of it, and delete the lines of <<<<<<<, ======= and >>>>>>>."

_MARKER = re.compile(rb"^([<|=>])\1{6,}(?: |\r?$)", re.MULTILINE)


def marker(line: bytes) -> bytes:
    """The sign that the line is made of, or nothing."""
    found = _MARKER.match(line)
    return found[1] if found else b""


def conflict_line(content: bytes) -> int | None:
    """Where the first marker is. One is enough: a merge by hand may leave the last behind."""
    content = content.removeprefix(BOM_UTF8)
    found = _MARKER.search(content)
    return content.count(b"\n", 0, found.start()) + 1 if found else None


def refuse_conflict(file: Path | str, content: bytes, first_line: int = 1) -> None:
    if line := conflict_line(content):
        raise InputError(f"{file}, line {first_line + line - 1}: this file has {CONFLICT}. {CURE}")


def one_side(content: bytes, *, later: bool) -> bytes:
    """The file as one side of the merge has it. What is left out becomes blank, so that lines keep their numbers."""

    def lines() -> Iterator[bytes]:
        part, kept = b">", (b">", b"=" if later else b"<")
        for line in content.split(b"\n"):
            sign = marker(line)
            # A lone ======= that was left behind opens no side.
            part = part if sign == b"=" and part == b">" else sign or part
            yield line if part in kept and not sign else b""

    return b"\n".join(lines())
