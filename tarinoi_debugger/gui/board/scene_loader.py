"""Getting a board ready to show, without freezing the window."""

from collections import OrderedDict
from functools import partial

from PySide6.QtCore import QObject, Signal

from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.board.geometry.layout import Layout
from tarinoi_debugger.gui.board.painting.scene import Scene
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.story.story import Story

_QUICK_TO_LAY_OUT = 1000
_KEPT = 8


class Scenes(QObject):
    """`ready(scene)` answers a request at once. For a large board that is an empty scene, and the real one follows.

    `progress` is a sentence while that work goes on. Another request cancels it.
    """

    ready = Signal(object)
    progressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.progress = ""
        self._task: Task | None = None
        self._kept: OrderedDict[str | None, Scene] = OrderedDict()

    def request(self, story: Story, board: str | None) -> None:
        if self._task:
            self._task.cancel()
        self._task, self.progress = None, ""
        if any(scene.layout.story is not story for scene in self._kept.values()):
            self._kept.clear()
        if board in self._kept:
            self._kept.move_to_end(board)
            self.ready.emit(self._kept[board])
        elif board is None or len(story.boards[board].cards) <= _QUICK_TO_LAY_OUT:
            self._finish(Layout(story, board))
        else:
            self._task = Task(partial(_lay_out, story, board), self, self._finish, self._fail)
            self._task.progressed.connect(self._show_progress)
            self._show_progress("", 0, len(story.boards[board].cards))
            self.ready.emit(Scene(Layout(story, None)))

    def _show_progress(self, _: str, done: int, total: int) -> None:
        self.progress = f"Laying out {total:,} cards… {done / total:.0%}"
        self.progressed.emit()

    def _finish(self, layout: Layout) -> None:
        self._task, self.progress = None, ""
        scene = self._kept[layout.board] = Scene(layout)
        if len(self._kept) > _KEPT:
            self._kept.popitem(last=False)
        self.ready.emit(scene)

    def _fail(self, error: Exception) -> None:
        self._task, self.progress = None, ""
        raise error


def _lay_out(story: Story, board: str, report: Progress) -> Layout:
    # Decoding is most of the work, and the story keeps what it has decoded.
    for done, _ in enumerate(story.cards(board)):
        report("", done, len(story.boards[board].cards))
    return Layout(story, board)
