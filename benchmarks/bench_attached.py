"""The window follows a game that says 200 lines a second, at 120,000 cards and 11,000 variables."""

import random
import socket
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer, qInstallMessageHandler

from benchmarks.bench_stepping import move_at, open_window
from benchmarks.generator import write_project
from benchmarks.measure import Figure, ratio
from tarinoi_debugger.gui.features.game.menu import PORT_SETTING
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.startup import create_application
from tarinoi_debugger.gui.window import MainWindow
from tarinoi_debugger.session.playlog import Recorder
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Start
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story

_LINES_A_SECOND = 200
_SECONDS = 15


def main(scratch: Path) -> Iterator[Figure]:
    large = write_project(scratch / "game.ndjson", cards=120_000).path
    create_application(offscreen=True, on_failure=print)
    qInstallMessageHandler(lambda *_: None)  # Offscreen, Qt remarks on each resize.
    settings().setValue(PORT_SETTING, 0)
    window = open_window(large)
    yield from _follow(window, _record(window.workspace.story, scratch / "game.playlog"))
    window.close()


def _record(story: Story, path: Path) -> list[tuple[bytes, int]]:
    """For each line that is said: the records up to it, and its step."""
    run, chance, lines = Session(story), random.Random(1), []
    recorder = Recorder(path, run)
    with path.open("rb") as log:
        while len(lines) < _LINES_A_SECOND * _SECONDS:
            state = run.now.state
            run.do(move_at(state, chance) if state.in_visit else Start(chance.choice(story.starts)))
            if run.now.state.phase is Phase.LINE:
                recorder.sync()
                lines.append((log.read(), run.now.number))
    recorder.close()
    return lines


def _follow(window: MainWindow, lines: list[tuple[bytes, int]]) -> Iterator[Figure]:
    window.game.listen()
    attachment, loop = window.game.attachment, QEventLoop()
    assert attachment.listener
    game = socket.create_connection(("127.0.0.1", attachment.listener.port))
    game.sendall(b'{"kind":"hello","protocol":1}\n')
    began, worked = time.monotonic(), time.thread_time()
    delays: list[float] = []
    pictures = 0

    def play() -> None:
        for number, (records, _) in enumerate(lines):
            time.sleep(max(0.0, began + number / _LINES_A_SECOND - time.monotonic()))
            game.sendall(records)

    def shown() -> None:
        nonlocal pictures
        pictures += 1
        while len(delays) < len(lines) and lines[len(delays)][1] <= window.workspace.session.now.number:
            delays.append(time.monotonic() - began - len(delays) / _LINES_A_SECOND)
        if len(delays) == len(lines):
            loop.quit()

    window.workspace.moved.connect(shown)
    threading.Thread(target=play, daemon=True).start()
    QTimer.singleShot(10 * _SECONDS * 1000, loop, loop.quit)
    loop.exec()
    took, worked = time.monotonic() - began, time.thread_time() - worked
    assert len(delays) == len(lines) and attachment.follower and not attachment.follower.partings
    game.close()
    yield ratio("Time to show it all, to the game's", took, _SECONDS, bound=1.05)
    yield ratio("The window's processor time, to that", worked, _SECONDS, bound=1)
    yield Figure("A line's delay, median", sorted(delays)[len(delays) // 2] * 1000, "ms")
    yield Figure("A line's delay, longest", max(delays) * 1000, "ms", detail=f"{pictures / took:.1f} pictures a second")
