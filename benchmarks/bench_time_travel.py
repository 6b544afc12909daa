"""Back and a jump in a run of 100,000 steps against one of 100, with 11,000 variables and the whole window."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QDockWidget

from benchmarks.generator import write_project
from benchmarks.measure import Figure, peak_memory, processor_seconds, ratio
from tarinoi_debugger.gui import projects
from tarinoi_debugger.gui.app import create_application
from tarinoi_debugger.gui.window import MainWindow
from tarinoi_debugger.session.breakpoints import On
from tarinoi_debugger.session.session import Session
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.story import Story

SHORT, LONG = 100, 100_000
_ROUNDS, _MOVES = 3, 20
_TABS = (("World", "Play", "Timeline"), ("Stubs", "Card", "Watch"), ("Seen", "Play", "Breakpoints"))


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


def main(scratch: Path) -> Iterator[Figure]:
    create_application(offscreen=True, on_failure=print)
    opened = projects.load(write_project(scratch / "game.ndjson").path, None, None, lambda *_: None)
    runs = {steps: play(opened.story, steps) for steps in (SHORT, LONG)}
    window = MainWindow(opened)
    window.show()
    window.workspace.toggle_breakpoint(On.DEAD_END)
    window.time.watch.set_texts(["count1", "flag1 or count2 >= 3"])
    for tabs in _TABS:
        for dock in window.findChildren(QDockWidget):
            if dock.objectName() in tabs:
                dock.raise_()
        costs: dict[tuple[str, int], list[float]] = {}
        chance = random.Random(2)
        # The two runs take turns, so that a busy spell of the machine falls on both.
        for _ in range(_ROUNDS):
            for steps, session in runs.items():
                window.workspace.use(session)
                _settle()
                for _ in range(_MOVES):
                    jump = partial(window.workspace.go_to, chance.randint(1, steps))
                    costs.setdefault(("Jump", steps), []).append(_cost(jump))
                    costs.setdefault(("Back", steps), []).append(_cost(window.play_actions.back.trigger))
        for move in ("Back", "Jump"):
            yield ratio(f"{move} ({', '.join(tabs)})", mean(costs[move, LONG]), mean(costs[move, SHORT]), bound=2)
    window.close()
    yield peak_memory(bound=500)


def _cost(move: Callable[[], object]) -> float:
    def move_and_paint() -> None:
        move()
        QApplication.processEvents()
        QApplication.processEvents()

    return processor_seconds(move_and_paint)


def _settle() -> None:
    """Let the work that follows the opening of a run finish."""
    loop = QEventLoop()
    QTimer.singleShot(300, loop.quit)
    loop.exec()
