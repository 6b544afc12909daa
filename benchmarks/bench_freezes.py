"""The window on 120,000 cards: its longest freeze from opening to freeing, how soon Find answers, and its memory."""

import multiprocessing
import subprocess
import sys
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer, qInstallMessageHandler
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.measure import Figure, peak_memory
from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.gui import startup as app
from tarinoi_debugger.gui.shell.freeing import Freer
from tarinoi_debugger.gui.window import MainWindow

_BOUND = 100
_MEGABYTES = 400
_QUERIES = ("lantern storm owes", "v.flag1", "scene12-hub1", "setflag e", '"the key"')


class _Heart:
    """A timer that would beat every 5 ms, if the window's thread were always free."""

    def __init__(self) -> None:
        self._beats: list[tuple[float, float]] = []
        self._timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start()
        self._beat()

    def _beat(self) -> None:
        self._beats.append((time.perf_counter(), time.process_time()))

    def longest_gap(self, name: str) -> Figure:
        """Since the last time that this was asked."""
        self._beat()
        gaps = [(after[0] - before[0], after[1] - before[1]) for before, after in pairwise(self._beats)]
        clock, processor = map(max, zip(*gaps, strict=True))
        detail = f"{processor * 1000:.0f} ms of processor time; in {self._beats[-1][0] - self._beats[0][0]:.1f} s"
        del self._beats[:-1]
        return Figure(name, clock * 1000, "ms", _BOUND, detail)


def main(scratch: Path) -> Iterator[Figure]:
    feed = scratch / "game.ndjson"
    generator = [sys.executable, "-m", "benchmarks.generator", str(feed), "--cards", "120000"]
    subprocess.run(generator, check=True, capture_output=True)
    for measure in (_launch_on, _index_alone):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            yield fresh.submit(measure, feed).result()
    window = _first_window(SAMPLE, None)
    app.show_and_check(window)
    checking = window.problems.checking
    _wait(lambda: len(checking.check.statuses) > 0 and not checking.running)

    heart = _Heart()
    window.opener.open(feed)
    _wait(lambda: not window.opener.busy)
    yield heart.longest_gap("File › Open")
    yield peak_memory(_MEGABYTES)
    yield from _first_results(window)
    window.workspace.restart("scene1-start")
    _wait(lambda: len(checking.check.statuses) > 0)
    _index(window)
    yield heart.longest_gap("Playing, indexing, lint and search")
    yield from _type_queries(window)
    yield replace(peak_memory(_MEGABYTES), name="Peak memory, indexed and searching")

    heart, left = _Heart(), [weakref.ref(window.workspace.story)]
    window.opener.reload()
    _wait(lambda: not window.opener.busy and len(checking.check.statuses) > 0)
    yield heart.longest_gap("Reloading, and searching again")
    left.append(weakref.ref(window.workspace.story))
    window.opener.open(SAMPLE)
    _wait(partial(_is_freed, left, window))
    yield heart.longest_gap("Leaving, until both versions are freed")
    window.close()


def _is_freed(stories: Sequence[Callable[[], object]], window: MainWindow) -> bool:
    return not any(story() for story in stories) and not any(each.busy for each in window.findChildren(Freer))


def _first_results(window: MainWindow) -> Iterator[Figure]:
    """Both come before the index. The second is the worst case: its one match is on the last board."""
    story, box = window.workspace.story, window.find_box
    last = max((card.text for card in story.cards(list(story.boards)[-1])), key=len)
    for name, query in (("a common word", "lantern"), ("the last line", f'"{last}"')):
        began, spent = time.perf_counter(), time.process_time()
        box.activate(query)
        _wait(lambda: box.results.list.count() > 0)
        detail = f"{time.process_time() - spent:.2f} s of processor time"
        yield Figure(f"First results for {name}", time.perf_counter() - began, "s", 1, detail)


def _index(window: MainWindow) -> None:
    results = window.find_box.results
    window.find_box.activate("lantern")
    _wait(lambda: results.list.count() > 0 and not results.is_partial)


def _index_alone(feed: Path) -> Figure:
    window = _first_window(feed, "scene1-start")
    window.show()
    _index(window)
    window.close()
    return replace(peak_memory(_MEGABYTES), name="Peak memory, indexed, with no check")


def _first_window(source: str | Path, start: str | None) -> MainWindow:
    app.create_application(offscreen=True, on_failure=print)
    qInstallMessageHandler(lambda *_: None)  # The offscreen platform complains that it has no window manager.
    window = app.first_window(source, start, None, False, None, interactive=True)
    assert window
    return window


def _launch_on(feed: Path) -> Figure:
    window = _first_window(feed, "scene1-start")
    app.show_and_check(window)
    heart = _Heart()
    _wait(lambda: bool(window.problems.checking.check.statuses))
    figure = heart.longest_gap("Launched on it, from when it shows")
    window.close()
    return figure


def _type_queries(window: MainWindow) -> Iterator[Figure]:
    times = []
    for query in _QUERIES:
        window.find_box.clear()
        for key in query:
            began = time.perf_counter()
            QTest.keyClicks(window.find_box, key)
            QApplication.processEvents()
            times.append(time.perf_counter() - began)
            _wait(lambda: True)
        assert window.find_box.results.list.count(), query
    times.sort()
    detail = f"median {times[len(times) // 2] * 1000:.0f} ms, {len(times)} keys"
    yield Figure("Find, the slowest key", times[-1] * 1000, "ms", _BOUND, detail)


def _wait(done: Callable[[], bool]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=50)
    timer.timeout.connect(lambda: loop.quit() if done() else None)
    timer.start()
    loop.exec()
    timer.stop()
