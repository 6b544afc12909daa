"""`check` with default flags on 120,000 cards with 20 planted dead ends, beside random play."""

import json
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from benchmarks.generator import CARDS_AT_A_HUB, Generated, write_project
from benchmarks.measure import Figure
from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.events import Cause

_BOARDS, _HUBS, _BUGS, _VARIABLES = 600, 11, 20, 11_000
_LARGE_BOARD_HUBS = 111
_SAMPLING_SECONDS = 0.5


@dataclass(frozen=True)
class Checked:
    seconds: float
    megabytes: float
    dead_ends: list[str]
    incomplete: int


def check(project: Path) -> Checked:
    """The real command, with the memory of all its processes."""
    output, peak, began = project.with_suffix(".report"), 0.0, time.monotonic()
    with output.open("wb") as file:
        process = subprocess.Popen([sys.executable, "-m", "tarinoi_debugger", "check", project, "--json"], stdout=file)
        while process.returncode is None:
            peak = max(peak, _megabytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SAMPLING_SECONDS)
    seconds, report = time.monotonic() - began, json.loads(output.read_bytes())
    dead_ends = [finding["card"] for finding in report["findings"] if finding["code"] == "dead_end"]
    return Checked(seconds, peak, dead_ends, sum(not start["complete"] for start in report["starts"]))


def _megabytes(parent: int) -> float:
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    rows = [list(map(int, row.split())) for row in table.splitlines()]
    return sum(kilobytes for *ids, kilobytes in rows if parent in ids) * 1024 / 1e6


def play_at_random(project: Path, seconds: float, planted: int) -> tuple[int, float]:
    """How many dead ends it meets, and when it stops: at the last planted one, which no real tester could know."""
    began, chance, found = time.monotonic(), random.Random(1), set()
    story = open_project(project).story()
    for start in cycle(story.starts):
        session = Session(story)
        for _ in range(Settings().visits_in_a_row):
            session.step(Start(start))
            while (state := session.now.state).in_visit:
                session.step(Choose(chance.choice(state.open_options)) if state.open_options else Next())
            if state.prompt.cause is not Cause.FLOW_END:
                found.add(state.prompt.card)
        if len(found) == planted or time.monotonic() - began > seconds:
            break
    return len(found), time.monotonic() - began


def _generate(path: Path, boards: int, hubs: int, dead_end_every: int, variables: int) -> Generated:
    cards = boards * (1 + hubs * CARDS_AT_A_HUB)
    return write_project(path, cards=cards, variables=variables, dead_end_every=dead_end_every, hubs=hubs)


def _verdicts(name: str, project: Generated, checked: Checked) -> Iterator[Figure]:
    wrong = len(set(checked.dead_ends) ^ set(project.dead_ends))
    yield Figure(f"{name}: missed or invented", wrong, "", 0, f"{len(checked.dead_ends)} found")
    yield Figure(f"{name}: starts not proved", checked.incomplete, "", 0, f"of {len(project.starts)}")


def main(scratch: Path) -> Iterator[Figure]:
    board = _generate(scratch / "board.ndjson", 1, _LARGE_BOARD_HUBS, 1, _VARIABLES)
    checked = check(board.path)
    yield Figure("One board of 2,000 cards", checked.seconds, "s", detail=f"{checked.megabytes:.0f} MB")
    yield from _verdicts("One board", board, checked)

    every = _BOARDS // _BUGS
    quarter = check(_generate(scratch / "quarter.ndjson", _BOARDS // 4, _HUBS, every, _VARIABLES // 4).path)
    game = _generate(scratch / "game.ndjson", _BOARDS, _HUBS, every, _VARIABLES)
    checked = check(game.path)
    yield Figure("120,000 cards", checked.seconds, "s", 120)
    yield Figure("Peak memory, all processes", checked.megabytes, "MB", 2000)
    yield from _verdicts("All boards", game, checked)
    detail = f"{checked.seconds:.1f} s against {quarter.seconds:.1f} s"
    yield Figure("Time a board, 600 against 150", checked.seconds / quarter.seconds / 4, "×", 1.5, detail)
    found, seconds = play_at_random(game.path, checked.seconds, _BUGS)
    yield Figure("Dead ends that random play meets", found, "", detail=f"in {seconds:.1f} s; it proves no start")
