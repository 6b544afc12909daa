"""What the board benchmarks share: one board of any size, a view of it, and the cost of a frame."""

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil, sqrt

from PySide6.QtCore import QEventLoop, QSize
from PySide6.QtWidgets import QApplication

from benchmarks.generator import Document
from benchmarks.measure import processor_seconds
from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.widgets.problem_marks import mark_card
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.story import Story
from tests.builders import card, npc, player, story, variable

VIEW = QSize(1600, 1000)
_CARDS_AT_A_HUB, _HUB_WIDTH, _HUB_HEIGHT = 10, 1400, 520


def board_of(cards: int) -> Story:
    """Hubs of three topics, in rows that make the board about the view's shape. Two topics lead back, and one on."""
    hubs = cards // _CARDS_AT_A_HUB
    across = ceil(sqrt(hubs * VIEW.width() / VIEW.height() * _HUB_HEIGHT / _HUB_WIDTH))
    documents = [variable("asked", False)]
    for number in range(hubs):
        row, column = divmod(number, across)
        onward = f"hub{number + 1}" if column + 1 < across and number + 1 < hubs else "flow:end"
        documents += _hub(f"hub{number}", column * _HUB_WIDTH, row * _HUB_HEIGHT, onward)
    return story(*documents)


def _hub(hub: str, x: int, y: int, onward: str) -> Iterator[Document]:
    topics = [f"{hub}-topic{n}" for n in range(3)]
    yield npc(hub, *topics, text=f"What brings you to {hub} at this hour of the night?", x=x, y=y)
    for row, topic in enumerate(topics):
        top, when = y + row * 160, "!Fn.tarinoi.FlagIsSet(Var.v.asked)" if row == 1 else None
        yield player(topic, f"{topic}-reply", text=f"Tell me of {topic}.", once=row < 2, when=when, x=x + 340, y=top)
        reply = f"The ferry keeps a ledger, and {topic} is in it, under a debt that nobody owes."
        yield npc(f"{topic}-reply", f"{topic}-after", text=reply, x=x + 680, y=top)
        yield card(
            f"{topic}-after", hub if row < 2 else onward, do="Fn.tarinoi.SetFlag(Var.v.asked)", x=x + 1020, y=top
        )


def show_whole(story: Story) -> BoardView:
    """Returns when the whole board has been painted."""
    view = BoardView(Workspace(story))
    view.marks.append(partial(mark_card, view.workspace))
    view.resize(VIEW)
    while not view.scene.layout.cards:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    view.fit()
    view.show()
    QApplication.processEvents()
    return view


def frame(move: Callable[[], object]) -> float:
    """The processor time of a move and of the painting that it asks for."""
    return processor_seconds(lambda: (move(), QApplication.processEvents()))


def to_and_fro(frames: int, step: int) -> list[int]:
    """Distances that go one way and come back."""
    return [step] * (frames // 2) + [-step] * (frames // 2)
