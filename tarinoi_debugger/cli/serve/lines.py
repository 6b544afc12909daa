"""From bytes to commands."""

import json
from collections.abc import Iterator
from typing import BinaryIO

from tarinoi_debugger.base import limits
from tarinoi_debugger.formats.playbook.rules import Refusal


def lines(stream: BinaryIO) -> Iterator[bytes]:
    """Each line that is not blank. Of one that is too long, only enough is kept to tell so."""
    while line := stream.readline(limits.SERVE_LINE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(limits.MEGABYTE)
        if line.strip() or len(line) > limits.SERVE_LINE_BYTES:
            yield line


def decode(line: bytes) -> object:
    """Raises `Refusal`. NaN and Infinity get through, for the protocol has its own reasons to refuse them."""
    if len(line) > limits.SERVE_LINE_BYTES:
        raise _bad(f"is longer than the limit of {limits.SERVE_LINE_BYTES // limits.MEGABYTE} MB")
    too_deep = _bad(f"is nested deeper than the limit of {limits.SERVE_DEPTH}")
    try:
        command: object = json.loads(line.decode("utf-8-sig"))
        json.dumps(command, ensure_ascii=False).encode()  # Half a surrogate pair could never be sent back.
    except UnicodeError as error:
        raise _bad("is not UTF-8 text") from error
    except json.JSONDecodeError as error:
        raise _bad(f'is not JSON ({error.msg}, column {error.colno}). A word needs its quotes: "next"') from error
    except ValueError as error:
        raise _bad("holds a number that is too long") from error
    except RecursionError as error:
        raise too_deep from error
    level = [command]
    for _ in range(limits.SERVE_DEPTH + 1):
        level = [item for each in level for item in _inside(each)]
    if level:
        raise too_deep
    return command


def _inside(value: object) -> list[object]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []


def _bad(flaw: str) -> Refusal:
    return Refusal("unknown-command", f"The line {flaw}.")
