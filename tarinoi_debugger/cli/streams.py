"""Standard input and output: always UTF-8, and never a way for an author's text to drive the terminal."""

import io
import re
import sys

import msgspec

# Control characters but tab and newline, line separators, and the signs that reorder the text around them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def use_utf8() -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        # Bytes that are not UTF-8 are kept, so that only the command that holds them is refused.
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape", newline=None)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def harmless(text: str) -> str:
    """The text with each control character spelled out, as JSON spells it."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text.replace("\r\n", "\n"))


def print_json(data: object) -> None:
    """One line, flushed at once, since the reader may be waiting for it."""
    print(harmless(msgspec.json.encode(data).decode()), flush=True)
