"""Panning, zooming and hit-testing on a board of 50,000 cards against one of 500."""

import random
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean, quantiles

from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from benchmarks.boards import VIEW, board_of, frame, show_whole, to_and_fro
from benchmarks.measure import Figure, processor_seconds, ratio
from tarinoi_debugger.analysis.coverage import Coverage
from tarinoi_debugger.gui.board.painting.shading import Shading
from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.startup import create_application
from tarinoi_debugger.story.commands import Next, Start
from tests.builders import npc, player, story

SMALL, LARGE = 500, 50_000
_ZOOMS = (1, 0.5, 0.3, 0.15, None)
"""None shows the whole board."""
_TWO_FRAMES = 33
_NOTCH = 120

Costs = dict[str, list[float]]


def main(_: Path) -> Iterator[Figure]:
    create_application(offscreen=True, on_failure=print)
    small, large = _measure(SMALL, LARGE)
    for name, costs in large.items():
        yield ratio(name, mean(costs), mean(small[name]), bound=2)
        slow, worst = quantiles(costs, n=20)[-1] * 1000, max(costs) * 1000
        yield Figure("  95th percentile", slow, "ms", _TWO_FRAMES, f"the slowest of {len(costs)} took {worst:.1f} ms")
    yield from _step_to_a_fan()
    yield Figure("A frame with coverage, 500 cards", _frame_with_coverage() * 1000, "ms", _TWO_FRAMES)


def _measure(*sizes: int) -> list[Costs]:
    """The boards take turns at each frame of a pan, so that other work on the machine slows them alike."""
    boards: list[tuple[BoardView, Costs]] = [(show_whole(board_of(cards)), defaultdict(list)) for cards in sizes]
    for (view, _), cards in zip(boards, sizes, strict=True):
        view.workspace.do(Start(f"hub{cards // 20}"))
    for zoom in _ZOOMS:
        name = f"Pan at {zoom:.0%}" if zoom else "Pan with the whole board in view"
        for view, _ in boards:
            _look(view, zoom)
        for step, (view, costs) in product(to_and_fro(60, 20), boards):
            costs[name].append(frame(partial(view.pan, QPointF(step, step / 2))))
        for view, costs in boards:
            costs["Hit test"] += _hit_tests(view)
    for view, costs in boards:
        costs.update(_zoom(view))
        view.close()
    return [costs for _, costs in boards]


def _look(view: BoardView, zoom: float | None) -> None:
    view.fit()
    if zoom:
        view.camera.zoom_about(view.camera.middle, zoom)
        view.pan(QPointF())
    QApplication.processEvents()


def _hit_tests(view: BoardView) -> list[float]:
    """Of the card, wire or verdict under the pointer, as far as the words of its tooltip."""
    chance = random.Random(1)
    points = [QPointF(chance.uniform(0, VIEW.width()), chance.uniform(0, VIEW.height())) for _ in range(200)]
    return [processor_seconds(partial(view.tip_at, point)) for point in points]


def _zoom(view: BoardView) -> Costs:
    """From 100% out to the whole board and in again: in one sweep, then resting after each notch of the wheel."""
    _look(view, 1)
    notches, whole = [], view.camera.zoom_to_hold(view.scene.bounds)
    steps, sharpening = [], []
    while view.camera.zoom > whole:
        notches.append(-_NOTCH)
        steps.append(frame(partial(_turn_wheel, view, -_NOTCH)))
    steps += [frame(partial(_turn_wheel, view, _NOTCH)) for _ in notches]
    for notch in notches + [_NOTCH] * len(notches):
        steps.append(frame(partial(_turn_wheel, view, notch)))
        while not view.sharp:
            sharpening.append(
                frame(partial(QApplication.processEvents, QEventLoop.ProcessEventsFlag.WaitForMoreEvents))
            )
    return {"Zoom, a notch of the wheel": steps, "Zoom, a frame that sharpens": sharpening}


def _step_to_a_fan() -> Iterator[Figure]:
    options = [player(f"o{n}", "hub", x=340, y=160 * n) for n in range(1000)]
    view = show_whole(story(npc("hub", *(f"o{n}" for n in range(1000))), *options))
    view.zoom_to_actual()
    view.workspace.do(Start("hub"))
    first = frame(view.update)
    later = mean(frame(move) for move in [partial(view.workspace.do, Next()), view.workspace.back] * 10)
    view.close()
    yield Figure("A step to a card with 1,000 wires", later * 1000, "ms", _TWO_FRAMES)
    yield Figure("  The first sight of it", first * 1000, "ms")


def _frame_with_coverage() -> float:
    """The whole board is in view, and every other card and wire has been played."""
    view = show_whole(board_of(SMALL))
    shading = Shading(view.scene, Coverage(view.workspace.story))
    shading.cards[::2] = shading.links[::2] = True
    view.grounds.append(shading.paint_ground)
    view.marks.append(shading.mark)
    cost = mean(frame(view.update) for _ in range(20))
    view.close()
    return cost


def _turn_wheel(view: BoardView, notch: int) -> None:
    at, button, keys = view.camera.middle, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    turn = QWheelEvent(at, at, QPoint(), QPoint(0, notch), button, keys, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(view, turn)
