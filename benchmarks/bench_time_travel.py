"""Back and a jump in a log of 100,000 steps against one of 100, with 11,000 variables and the whole window."""

import multiprocessing
import random
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean

from PySide6.QtCore import QEventLoop, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QDockWidget

from benchmarks.generator import write_project
from benchmarks.measure import Figure, peak_memory, processor_seconds, ratio
from tarinoi_debugger.gui.features.logs.journal import STEPS_AT_ONCE
from tarinoi_debugger.gui.startup import create_application
from tarinoi_debugger.gui.window import MainWindow
from tarinoi_debugger.gui.workspace import projects
from tarinoi_debugger.session.debug.breakpoints import On
from tarinoi_debugger.session.playlog import write_log
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.story import Story

SHORT, LONG = 100, 100_000
_MOVES = 40
_PATIENCE_MILLISECONDS = 300_000
TABS = (("World", "Play", "Timeline"), ("Stubs", "Card", "Watch"), ("Seen", "Play", "Breakpoints"))


def play(story: Story, steps: int) -> Session:
    """Dialogues and options are picked by chance."""
    session, chance = Session(story), random.Random(1)
    while session.now.number < steps:
        state = session.now.state
        if not state.in_visit:
            session.step(Start(chance.choice(story.starts)))
        else:
            session.step(Choose(chance.choice(state.open_options)) if state.open_options else Next())
    return session


def write_files(scratch: Path) -> None:
    story = open_project(write_project(scratch / "game.ndjson").path).story()
    for steps in (SHORT, LONG):
        write_log(scratch / f"{steps}.playlog", play(story, steps))


def main(scratch: Path) -> Iterator[Figure]:
    # In another process, since making the files is no part of the window's memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(write_files, scratch).result()
    create_application(offscreen=True, on_failure=print)
    qInstallMessageHandler(lambda *_: None)  # Offscreen, Qt remarks on each resize.
    window = MainWindow(projects.load(scratch / "game.ndjson", None, None, lambda *_: None))
    window.show()
    window.workspace.toggle_breakpoint(On.DEAD_END)
    window.time.watch.panel.set_texts(["count1", "flag1 or count2 >= 3"])
    costs = {}
    for steps in (SHORT, LONG):
        _open(window, scratch / f"{steps}.playlog", steps)
        costs[steps] = dict(_measure(window, steps))
    for name, baseline in costs[SHORT].items():
        yield ratio(name, costs[LONG][name], baseline, bound=2)
    window.close()
    yield peak_memory(bound=500)


def _open(window: MainWindow, log: Path, steps: int) -> None:
    """As a user does, and then wait until the window has logged the run for itself."""
    loop = QEventLoop()
    (window.logs.journal.caught_up if steps > STEPS_AT_ONCE else window.workspace.story_changed).connect(loop.quit)
    QTimer.singleShot(_PATIENCE_MILLISECONDS, loop, loop.quit)
    window.logs.open(log)
    loop.exec()
    if window.workspace.session.steps[-1].number != steps:
        raise RuntimeError(f"{log} did not replay to its end.")


def _measure(window: MainWindow, steps: int) -> Iterator[tuple[str, float]]:
    chance = random.Random(2)
    for tabs in TABS:
        bring_forward(window, tabs)
        jumps, backs = [], []
        for _ in range(_MOVES):
            jumps.append(_cost(partial(window.workspace.go_to, chance.randint(1, steps))))
            backs.append(_cost(window.play_actions.back.trigger))
        yield f"Back ({', '.join(tabs)})", mean(backs)
        yield f"Jump ({', '.join(tabs)})", mean(jumps)


def _cost(move: Callable[[], object]) -> float:
    def move_and_paint() -> None:
        move()
        QApplication.processEvents()
        QApplication.processEvents()

    return processor_seconds(move_and_paint)


def bring_forward(window: MainWindow, tabs: tuple[str, ...]) -> None:
    """Hidden panels do no work, so each is measured in front, once the work that follows its showing is done."""
    for dock in window.findChildren(QDockWidget):
        if dock.objectName() in tabs:
            dock.raise_()
    loop = QEventLoop()
    QTimer.singleShot(300, loop.quit)
    loop.exec()
