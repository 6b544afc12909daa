"""A step with Why and every panel updated, against the first release, and at 120,000 cards against the sample."""

import io
import json
import os
import random
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import mean

from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from benchmarks.bench_time_travel import TABS, bring_forward, play
from benchmarks.generator import write_project
from benchmarks.measure import Figure, ratio
from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.gui.responsiveness import Pauses
from tarinoi_debugger.gui.startup import create_application
from tarinoi_debugger.gui.window import MainWindow
from tarinoi_debugger.gui.workspace import projects
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.debug.breakpoints import On
from tarinoi_debugger.story.commands import Answer, Choose, Move, Next, PickPin
from tarinoi_debugger.story.events import AnswerNeeded, PinNeeded
from tarinoi_debugger.story.runner import State

_STEPS = 100
_STARTS = 12
_ROUTE = 10_000
_TODAY = Path(__file__).parents[1]
_FIRST_RELEASE = "76bc415"
# Each version runs its own copy of this module, which makes the same moves.
_MEASURE_IN_TURNS = """
import itertools, json, os, pathlib, sys
from benchmarks import bench_stepping as bench
moves, cost = itertools.count(), bench._cost
def cost_in_turn(move):
    if next(moves) % 10 == 0:
        print(flush=True)
        input()
    return cost(move)
bench._cost = cost_in_turn
bench.create_application(offscreen=True, on_failure=print)
bench.qInstallMessageHandler(lambda *_: None)
print(json.dumps(dict(bench.measure(bench.open_window(pathlib.Path(sys.argv[1]))))), flush=True)
os._exit(0)
"""

Costs = dict[str, float]


def main(scratch: Path) -> Iterator[Figure]:
    large = write_project(scratch / "game.ndjson", cards=120_000).path
    runs = [(version, source) for version in (_TODAY, _unpack_release(scratch)) for source in (SAMPLE, large)]
    small_now, large_now, small_then, large_then = measure_in_turns(runs, scratch)
    for name in small_now:
        is_step = name.startswith("Step")
        yield ratio(name, small_now[name], small_then[name], bound=0.5 if is_step else None)
        yield ratio("  at 120,000 cards", large_now[name], large_then[name], bound=0.5 if is_step else None)
        yield ratio("  there, against the sample", large_now[name], small_now[name], bound=1.25 if is_step else None)
    create_application(offscreen=True, on_failure=print)
    qInstallMessageHandler(lambda *_: None)  # Offscreen, Qt remarks on each resize.
    window = open_window(large)
    bring_forward(window, TABS[-1])
    yield _long_route(window.workspace)
    window.close()


def _unpack_release(scratch: Path) -> Path:
    archive = subprocess.run(["git", "archive", _FIRST_RELEASE], cwd=_TODAY, stdout=subprocess.PIPE, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(scratch / _FIRST_RELEASE, filter="data")
    return scratch / _FIRST_RELEASE


def measure_in_turns(runs: list[tuple[Path, Path]], scratch: Path) -> list[Costs]:
    """A process for each checkout and project. They take turns of ten moves, so the machine slows them alike."""
    costs: dict[int, Costs] = {}
    with ExitStack() as stack:
        windows = [stack.enter_context(_start(*run, scratch / f"home{number}")) for number, run in enumerate(runs)]
        said = [_hear(window) for window in windows]
        while len(costs) < len(runs):
            for number, window in enumerate(windows):
                if said[number]:
                    costs[number] = json.loads(said[number])
                else:
                    print(file=window.stdin, flush=True)
                    said[number] = _hear(window)
    return [costs[number] for number in range(len(runs))]


def _start(checkout: Path, source: Path, home: Path) -> subprocess.Popen[str]:
    environment = os.environ | {"PYTHONPATH": str(checkout), "TARINOI_DEBUGGER_HOME": str(home)}
    command, pipe = [sys.executable, "-c", _MEASURE_IN_TURNS, str(source)], subprocess.PIPE
    return subprocess.Popen(command, cwd=checkout, env=environment, stdin=pipe, stdout=pipe, text=True)


def _hear(window: subprocess.Popen[str]) -> str:
    if not (window.stdout and (line := window.stdout.readline())):
        raise RuntimeError("A window stopped before it was measured.")
    return line.strip()


def open_window(source: Path) -> MainWindow:
    """With all that is read in the background after opening already read."""
    opened = projects.load(source, None, None, lambda *_: None)
    _ = opened.story.usage, opened.story.fingerprint
    window = MainWindow(opened)
    Pauses(window.opener)  # As in a launched window.
    window.show()
    window.workspace.toggle_breakpoint(On.DEAD_END)
    window.time.watch.panel.set_texts(list(opened.story.variables)[:2])
    return window


def measure(window: MainWindow) -> Iterator[tuple[str, float]]:
    workspace, chance = window.workspace, random.Random(1)
    starts, from_here = [], []

    def start() -> None:
        starts.append(_cost(partial(workspace.restart, chance.choice(workspace.story.starts))))

    for tabs in TABS:
        bring_forward(window, tabs)
        steps: list[float] = []
        while len(steps) < _STEPS:
            if (state := workspace.session.now.state).in_visit:
                steps.append(_cost(partial(workspace.do, move_at(state, chance))))
            else:
                start()
        yield f"Step ({', '.join(tabs)})", mean(steps)
        for _ in range(_STARTS):
            start()
            lines = [card.id for card in workspace.story.cards(workspace.board) if card.kind == "line"]
            from_here.append(_cost(partial(workspace.restart, chance.choice(lines))))
    yield "Start", mean(starts)
    yield "Play from here", mean(from_here)


def move_at(state: State, chance: random.Random) -> Move:
    if isinstance(state.prompt, AnswerNeeded):
        return Answer(chance.choice(state.prompt.choices or (0,)))
    if isinstance(state.prompt, PinNeeded):
        return PickPin(chance.choice(state.prompt.pins))
    return Choose(chance.choice(state.open_options)) if state.open_options else Next()


def _long_route(workspace: Workspace) -> Figure:
    route = [step.command for step in play(workspace.story, _ROUTE).steps if step.command]
    held: list[bool] = []
    turns = [_seconds(partial(workspace.play_route, route, held.append))]
    while not held:
        turns.append(_seconds(QApplication.processEvents))
    if not held[0]:
        raise RuntimeError("The route did not hold.")
    return Figure(f"Longest pause in a route of {_ROUTE:,}", max(turns) * 1000, "ms", 100, f"{sum(turns):.1f} s in all")


def _cost(move: Callable[[], object]) -> float:
    return _seconds(move) + _seconds(QApplication.processEvents) + _seconds(QApplication.processEvents)


def _seconds(work: Callable[[], object]) -> float:
    """Of the window's own thread."""
    began = time.thread_time()
    work()
    return time.thread_time() - began
