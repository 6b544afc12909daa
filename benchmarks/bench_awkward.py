"""Awkward projects at ten times the size: the worst command's cost for a card, against that at the smaller size."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

from benchmarks.measure import Figure, processor_seconds, ratio
from tarinoi_debugger.cli.commands import app
from tests import awkward_projects as shapes
from tests.builders import write_feed

SIZES = {
    shapes.silent_chain: 2000,
    shapes.many_options: 1000,
    shapes.many_conditions: 1000,
    shapes.many_pins: 1000,
    shapes.equal_coordinates: 2000,
    shapes.repeated_ids: 5000,
    shapes.long_line: 100_000,
}
BOUND = 2


def main(scratch: Path) -> Iterator[Figure]:
    _cost(scratch, shapes.silent_chain(5))  # Pays for the imports.
    for shape, size in SIZES.items():
        small, large = _cost(scratch, shape(size)), _cost(scratch, shape(size * 10))
        worst = max(small, key=lambda command: large[command] / small[command])
        yield ratio(f"{shape.__name__} ({worst})", large[worst], small[worst] * 10, BOUND)


def _cost(scratch: Path, documents: list[object]) -> dict[str, float]:
    feed, log = str(write_feed(scratch / "odd.ndjson", *documents)), str(scratch / "run.playlog")
    commands = [
        ["play", feed, "--json", "--record", log],
        ["replay", feed, log],
        ["check", feed, "--variables", "fixed"],
        ["reach", feed, "z", "--variables", "fixed"],
        ["export", feed, "--board", "board", "--out", str(scratch / "board.yarn")],
    ]
    return {command[0]: _seconds_with_workers(command) for command in commands}


def _seconds_with_workers(command: list[str]) -> float:
    before = os.times()
    own = processor_seconds(lambda: _run(command))
    after = os.times()
    return own + after.children_user + after.children_system - before.children_user - before.children_system


def _run(command: list[str]) -> None:
    sys.stdin = io.StringIO("start s\ndescribe\nnext\nchoose 1\n")
    with suppress(SystemExit), redirect_stdout(io.StringIO()) as said, redirect_stderr(io.StringIO()):
        app(command)
    if command[0] == "check" and "undecided" in said.getvalue():
        raise RuntimeError("The check gave up, so its time is only that of its limit.")
