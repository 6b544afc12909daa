"""A step with Why and every panel updated, at 120,000 cards and 11,000 variables against the sample."""

import random
import time
from collections.abc import Callable, Iterator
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


def main(scratch: Path) -> Iterator[Figure]:
    large = write_project(scratch / "game.ndjson", cards=120_000).path
    create_application(offscreen=True, on_failure=print)
    qInstallMessageHandler(lambda *_: None)  # Offscreen, Qt remarks on each resize.
    window = open_window(SAMPLE)
    baselines = dict(measure(window))
    window.close()
    window = open_window(large)
    for name, cost in measure(window):
        yield ratio(name, cost, baselines[name], bound=1.5 if name.startswith("Step") else None)
    yield _long_route(window.workspace)
    window.close()


def open_window(source: Path) -> MainWindow:
    """With all that is read in the background after opening already read."""
    opened = projects.load(source, None, None, lambda *_: None)
    _ = opened.story.usage, opened.story.fingerprint
    window = MainWindow(opened)
    Pauses(window.opener)  # As in a launched window.
    window.show()
    window.workspace.toggle_breakpoint(On.DEAD_END)
    window.time.watch.set_texts(list(opened.story.variables)[:2])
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
