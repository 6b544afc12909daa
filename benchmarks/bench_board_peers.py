"""First paint and panning of 5,000 cards, all in view, against a plain QGraphicsScene and NodeGraphQt."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from statistics import mean
from time import process_time

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainterPath, QPen
from PySide6.QtWidgets import QApplication, QGraphicsScene, QGraphicsSimpleTextItem, QGraphicsView, QWidget

from benchmarks.boards import VIEW, board_of, frame, show_whole, to_and_fro
from benchmarks.measure import Figure, ratio
from tarinoi_debugger.gui.startup import create_application
from tarinoi_debugger.story.graph import END
from tarinoi_debugger.story.story import Story

CARDS = 5_000
_STEP, _LAP = 20, 10

Shown = tuple[QWidget, Callable[[int], object]]
"""A painted view, and how to pan it by some pixels across and half as many down."""


def main(_: Path) -> Iterator[Figure]:
    create_application(offscreen=True, on_failure=print)
    show_whole(board_of(10)).close()  # Fonts are loaded once, for all three.
    first, pan = _measure(_ours, frames=200)
    plain_first, plain_pan = _measure(_plain_scene, frames=200)
    yield ratio("First paint, to QGraphicsScene", first, plain_first, bound=1)
    yield ratio("Pan, to QGraphicsScene", pan, plain_pan, bound=1)
    if find_spec("NodeGraphQt") is None:
        print("  NodeGraphQt is skipped. To install it: pip install -e '.[bench]'")
        return
    node_first, node_pan = _measure(_node_graph(), frames=_LAP)
    yield ratio("First paint, to NodeGraphQt / 100", first, node_first / 100, bound=1)
    yield ratio("Pan, to NodeGraphQt / 100", pan, node_pan / 100, bound=1)


def _measure(show: Callable[[Story], Shown], frames: int) -> tuple[float, float]:
    """Each is given a story of its own, with the cards decoded."""
    story = board_of(CARDS)
    list(story.cards("board"))
    began = process_time()
    view, pan = show(story)
    first = process_time() - began
    panning = mean(frame(partial(pan, step)) for step in islice(cycle(to_and_fro(_LAP, _STEP)), frames))
    view.close()
    return first, panning


def _ours(story: Story) -> Shown:
    view = show_whole(story)
    return view, lambda step: view.pan(QPointF(step, step / 2))


def _plain_scene(story: Story) -> Shown:
    view = QGraphicsView()
    view.setScene(scene := QGraphicsScene(view))
    for card in story.cards("board"):
        box = scene.addRect(0, 0, 240, 100, QPen(QColor("gray")), QColor("white"))
        box.setPos(card.x, card.y)
        QGraphicsSimpleTextItem(card.text[:36], box).setPos(12, 30)
        for target in (story[wire.target] for wire in card.wires if wire.target != END):
            path = QPainterPath(QPointF(card.x + 240, card.y + 36))
            path.cubicTo(card.x + 300, card.y + 36, target.x - 60, target.y + 36, target.x, target.y + 36)
            scene.addPath(path)
    bounds = scene.itemsBoundingRect()
    # With room around the board, there is somewhere to pan to.
    scene.setSceneRect(bounds.adjusted(-bounds.width(), -bounds.height(), bounds.width(), bounds.height()))
    view.resize(VIEW)
    view.show()
    view.fitInView(bounds, Qt.AspectRatioMode.KeepAspectRatio)
    QApplication.processEvents()
    across, down = view.horizontalScrollBar(), view.verticalScrollBar()
    return view, lambda step: (across.setValue(across.value() + step), down.setValue(down.value() + step // 2))


def _node_graph() -> Callable[[Story], Shown]:
    from NodeGraphQt import BaseNode, NodeGraph

    class CardNode(BaseNode):
        def __init__(self) -> None:
            super().__init__()
            self.add_input("in", multi_input=True)
            self.add_output("out")

    def show(story: Story) -> Shown:
        graph, nodes = NodeGraph(), {}
        graph.set_acyclic(False)
        for card in story.cards("board"):
            node = nodes[card.id] = CardNode()
            node.NODE_NAME = card.id
            graph.add_node(node, [card.x, card.y], selected=False, push_undo=False)
        for card in story.cards("board"):
            for target in card.targets():
                nodes[card.id].output(0).connect_to(nodes[target].input(0), push_undo=False, emit_signal=False)
        view = graph.viewer()
        view.resize(VIEW)
        view.show()
        view.zoom_to_nodes([node.view for node in nodes.values()])
        QApplication.processEvents()
        # It has no public way to pan. This is what its mouse handler calls.
        zoom = view.transform().m11()
        return view, lambda step: graph.viewer()._set_viewer_pan(step / zoom, step / zoom / 2)

    return show
