"""Standard input and output: always UTF-8, and never a way for an author's text to drive the terminal."""

import io
import sys
from typing import TextIO

import msgspec

from tarinoi_debugger.base import limits
from tarinoi_debugger.story.phrases import harmless


def use_utf8() -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        # Bytes that are not UTF-8 are kept, so that only the command that holds them is refused.
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape", newline=None)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def is_terminal(stream: TextIO | None) -> bool:
    """Whether a person may be at the other end. To Windows, NUL is a terminal too."""
    if stream is None or not stream.isatty():
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True


def read_command() -> str:
    """The next line, or nothing at the end. Of one that is too long, only enough is kept to tell so."""
    line = rest = sys.stdin.readline(limits.LINE_BYTES + 1)
    while len(line) > limits.LINE_BYTES and rest and not rest.endswith("\n"):
        rest = sys.stdin.readline(limits.MEGABYTE)
    return line


def print_json(data: object) -> None:
    """One line, flushed at once, since the reader may be waiting for it."""
    print(harmless(msgspec.json.encode(data).decode()), flush=True)


def print_aside(text: str) -> None:
    """On standard error, so that it is no part of a command's result."""
    print(harmless(text), file=sys.stderr, flush=True)
