"""Coverage in the window: whose play is shaded on the board, and the legend beneath it."""

import os
from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QRectF, Signal
from PySide6.QtGui import QPainter

from tarinoi_debugger.analysis.coverage import Coverage, count_lines
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.shell.actions import ChoiceMenu
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.banner import Banner
from tarinoi_debugger.gui.widgets.file_dialogs import ask_for_folder
from tarinoi_debugger.gui.widgets.rows import Row, link, note, words
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import count, shorten
from tarinoi_debugger.story.story import Project, Story

if TYPE_CHECKING:
    from tarinoi_debugger.gui.board.painting.shading import Shading

_CHOICES = {"off": "&Off", "run": "This &run", "logs": "A &folder of logs…"}
_MOST_LISTED = 200

_Measured = tuple[Counter[str], Coverage, list[Path], list[str]]


class CoverageView(QObject):
    """`changed`: the legend says something new. `shown`: this `Coverage` is new or has grown, or None is shown.

    `plan_requested`: the user asks what is left.
    """

    changed = Signal()
    shown = Signal(object)
    plan_requested = Signal()

    def __init__(self, opener: Opener, workspace: Workspace, board: BoardView) -> None:
        super().__init__(board)
        self._opener, self._workspace, self._board = opener, workspace, board
        self.coverage: Coverage | None = None
        self._shading: Shading | None = None
        self._task: Task | None = None
        self._folder: Path | None = None
        self._source = opener.opened.source
        self._lines: Counter[str] = Counter()
        self.logs: list[Path] = []
        self._troubles: list[str] = []
        self._listing = False
        self.legend = Banner("Coverage")
        self.menu = ChoiceMenu("Co&verage", self._choose, board)
        self._tick_choice()
        board.grounds.append(self._paint_ground)
        board.marks.append(self._mark)
        workspace.story_changed.connect(self._story_changed)
        workspace.moved.connect(self._update)
        workspace.board_changed.connect(self._update)

    def show(self, folder: Path | None = None) -> None:
        """Of the logs in a folder, or else of this run."""
        self.hide()
        self._folder, self._source = folder, self._opener.opened.source
        work = partial(_measure, self._opener.opened.project, self._workspace.story, folder)
        self._task = task = Task(work, self, self._take)
        task.failed.connect(lambda error: self._workspace.notice.emit(f"Cannot show coverage: {error}"))
        task.finished.connect(self._tick_choice)
        self._tick_choice()
        self._workspace.working.emit(task)

    def hide(self) -> None:
        if self._task:
            self._task.cancel()
        self.coverage = self._shading = self._task = None
        self.logs = []
        self.legend.hide()
        self.shown.emit(None)
        self._tick_choice()
        self._board.update()

    def browse(self) -> None:
        ask_for_folder(self._board.window(), "Show the coverage of a folder of logs", self.show)

    @property
    def whose(self) -> str:
        return f"{count(len(self.logs), 'log')} in “{shorten(self._folder.name)}”" if self._folder else "this run"

    @property
    def _wanted(self) -> bool:
        return self.coverage is not None or bool(self._task and self._task.running)

    def _choose(self, choice: str) -> None:
        if choice == "logs":
            self._tick_choice()
            self.browse()
        elif choice == "run":
            self.show()
        else:
            self.hide()

    def _tick_choice(self) -> None:
        self.menu.offer(_CHOICES, "off" if not self._wanted else "logs" if self._folder else "run")

    def _story_changed(self) -> None:
        # Another run of the same story leaves the logs' coverage as it is.
        if self._folder and self.coverage and self.coverage.story is self._workspace.story:
            return
        if self._wanted and (self._folder is None or self._source == self._opener.opened.source):
            self.show(self._folder)
        else:
            self.hide()

    def _take(self, measured: _Measured) -> None:
        self._lines, self.coverage, self.logs, self._troubles = measured
        self._listing = not self.logs
        self._update()

    def _update(self) -> None:
        if self.coverage:
            if self._folder is None:
                self.coverage.follow(self._workspace.session)
            self.legend.tell(partial(self._rows, self.coverage))
            self._board.update()
            self.shown.emit(self.coverage)
            self.changed.emit()

    def _toggle_list(self) -> None:
        self._listing = not self._listing
        self._update()

    def _rows(self, coverage: Coverage) -> list[Row]:
        c, board = colors(), self._workspace.board or ""
        here = _share(coverage.lines[board], self._lines[board])
        shares = f"   Board: {here}  ·  Project: {_share(coverage.lines.total(), self._lines.total())}"
        key = [words("✓ played   ━ wire taken", c.good), words("   ▨ not played (faint from afar)   ", c.muted)]
        key += [link("What is left?", self.plan_requested.emit), words("   ", c.muted)]
        if self._troubles:
            verb = "Hide" if self._listing else "List"
            key.append(link(f"{verb} {count(len(self._troubles), 'bad log')}", self._toggle_list))
        heading = (words(f"Coverage of {self.whose}", c.text, bold=True), words(shares, c.text))
        rows = [Row(runs=heading, aside=link("Close", self.hide)), Row(runs=tuple(key), space=2)]
        if self._folder and not (self.logs or self._troubles):
            rows.append(note("There is no play log in this folder, or in those inside it."))
        if self._listing:
            listed = self._troubles[:_MOST_LISTED]
            rows += [Row(runs=(words(each, c.text),), mark=words("•", c.muted), space=2) for each in listed]
            rows += [note(f"And {rest:,} more.")] if (rest := len(self._troubles) - len(listed)) else []
        return rows

    def _paint_ground(self, painter: QPainter, area: QRectF, zoom: float) -> None:
        if self.coverage:
            from tarinoi_debugger.gui.board.painting.shading import Shading

            if self._shading is None or self._shading.scene is not self._board.scene:
                self._shading = Shading(self._board.scene, self.coverage)
            self._shading.catch_up()
            self._shading.paint_ground(painter, area, zoom)

    def _mark(self, painter: QPainter, card: Card, rect: QRectF) -> None:
        if self._shading:
            self._shading.mark(painter, card, rect)


def _share(played: int, lines: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{played:,} of {count(lines, 'line')} ({100 * played // lines}%)" if lines else "no lines"


def _measure(project: Project, story: Story, folder: Path | None, report: Progress) -> _Measured:
    from tarinoi_debugger.app.cover.logs import cover_logs

    lines = count_lines(story, report)
    if folder is None:
        return lines, Coverage(story), [], []
    played = cover_logs(project, story, [folder], report)
    troubles = [f"Left out: {each}" for each in played.unusable if not each.startswith(f"{folder}: ")]
    troubles += [f"Counted in part: {each}" for each in played.in_part]
    return lines, played.coverage, played.logs, [each.replace(f"{folder}{os.sep}", "") for each in troubles]
