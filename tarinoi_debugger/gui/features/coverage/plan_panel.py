"""The Test plan panel: the lines that are left to play, by board, and playthroughs that show them."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices

from tarinoi_debugger.app.checking.check import Check, Selection
from tarinoi_debugger.app.checking.searches import Searches
from tarinoi_debugger.app.cover.lines import Lines, by_board, lines_as_csv, sort_lines, unplayed
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.features.coverage.shading import CoverageView
from tarinoi_debugger.gui.shell.error_dialog import failure_text, show_failure
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.file_dialogs import ask_for_folder, ask_to_save
from tarinoi_debugger.gui.widgets.page import Page
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.widgets.rows import Deed, Lead, Row, link, note, words
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.phrases import board_path, card_title, count, shorten

_AT_ONCE = 100
_INDENT = 14


class _Sorted(NamedTuple):
    """`boards` has those with most left first. `whose` play it counts is empty for nobody's."""

    check: Check
    whose: str
    lines: Lines
    boards: list[tuple[str, Lines]]


class _Written(NamedTuple):
    """`logs` has each playthrough's number of new lines."""

    folder: Path
    summary: str
    logs: dict[Path, int]


class PlanPanel(Panel):
    """It asks what the `latest` check for problems asks. So it takes that search, or finishes it if it was stopped."""

    log_requested = Signal(object)

    def __init__(
        self, workspace: Workspace, played: CoverageView, searches: Searches, latest: Callable[[], Check]
    ) -> None:
        super().__init__(workspace)
        self.page = Page("Test plan", headed=True)
        self.setFocusProxy(self.page)
        stacked(self.page, on=self)
        self._played, self._searches, self._latest = played, searches, latest
        self._tasks: dict[str, Task] = {}
        self._asked = False
        self._check: Check | None = None
        self._counted: tuple[object, ...] = ()
        self._sorted: _Sorted | None = None
        self._written: _Written | None = None
        self._failure = self._open_board = ""
        self._listed = self._lines_listed = _AT_ONCE
        played.shown.connect(self.request_refresh)
        workspace.project_changed.connect(self._forget_plan)

    def begin_again(self) -> None:
        """Even while unseen, it lets go of the last search, and stops planning in it."""
        if "plan" in self._tasks:
            self.workspace.notice.emit("The search has begun again, so the plan was stopped.")
        self._check = self._sorted = None
        for name in list(self._tasks):
            self._cancel(name)
        self._asked = False
        self.request_refresh()

    def refresh(self) -> None:
        if not self._asked:
            self._search()
        self._follow_play()
        self.page.show_rows(list(self._rows()))

    def _search(self) -> None:
        latest, searches = self._latest(), self._searches
        check = Check(latest.story, latest.world, latest.settings, Selection(latest.story.starts), game=latest.game)
        self._asked, self._counted, self._failure = True, (), ""

        def work(report: Progress) -> None:
            with searches.turn(report):
                searches.share(check, report)

        def take(_: None) -> None:
            self._check = check

        def fail(error: Exception) -> None:
            self._failure = failure_text(error)

        self.workspace.working.emit(self._start("search", Task(work, self, take, fail)))

    def _follow_play(self) -> None:
        check, coverage = self._check, self._played.coverage
        counted = coverage, coverage and coverage.lines.total()
        if check is None or counted == self._counted:
            return
        self._counted = counted
        cards, whose = (list(coverage.cards), self._played.whose) if coverage else ([], "")

        def work(report: Progress) -> _Sorted:
            lines = sort_lines(check, cards)
            report()
            return _Sorted(check, whose, lines, sorted(by_board(check.story, lines), key=lambda b: -len(b[1].left)))

        def take(found: _Sorted) -> None:
            self._sorted = found

        self._start("sort", Task(work, self, take))

    def _start(self, name: str, task: Task) -> Task:
        def finish() -> None:
            if self._tasks.get(name) is task:
                del self._tasks[name]
                self.request_refresh()

        self._cancel(name)
        self._tasks[name] = task
        task.finished.connect(finish)
        return task

    def _cancel(self, name: str) -> None:
        if task := self._tasks.pop(name, None):
            task.cancel()

    def _rows(self) -> Iterator[Row]:
        c, dot, found = colors(), words(" · ", colors().muted), self._sorted
        if found is None:
            if self._check or "search" in self._tasks:
                yield note("Finding the lines that can be shown…")
            else:
                yield note(f"{self._failure or 'The search was stopped.'} ", link("Search again", self.begin_again))
            return
        heading = words(f"Lines: {found.lines.in_words()}", c.text, bold=True)
        whose = f"Counting {found.whose}." if found.whose else "No play is counted yet."
        links = [link("Count a folder of logs…", self._played.browse), dot, link("Save as CSV…", self._save_csv)]
        if "plan" in self._tasks:
            links += [dot, words("Planning…", c.muted)]
        elif found.lines.left:
            links += [dot, link("Write a plan…", ask_for_folder, self.window(), "Write a plan into", self._write_plan)]
        yield Row(runs=(words(f"{whose}  ", c.muted), *links), heading=heading)
        if self._written:
            yield from self._plan_rows(self._written)
        for number, (board, lines) in enumerate(found.boards[: self._listed]):
            yield from self._board_rows(found.check, board, lines, space=0 if number else 6)
        if max(len(found.boards), len(self._written.logs) if self._written else 0) > self._listed:
            yield note("", link("Show more", self._list_more))

    def _plan_rows(self, plan: _Written) -> Iterator[Row]:
        c, dot = colors(), words(" · ", colors().muted)
        yield Row(runs=(words(f"{plan.summary}  ", c.text), link("Show the folder", self._show, plan.folder)), space=6)
        for number, (log, lines) in enumerate(list(plan.logs.items())[: self._listed], 1):
            links = link("Open", self.log_requested.emit, log), dot, link("Steps", self._show, log.with_suffix(".md"))
            yield note(f"Playthrough {number}, with {count(lines, 'new line')}: ", *links, indent=_INDENT, space=0)

    def _board_rows(self, check: Check, board: str, lines: Lines, space: int) -> Iterator[Row]:
        c, story, is_open = colors(), check.story, board == self._open_board
        name, is_done = board_path(story, story.boards[board].cards[0]), not (lines.left or lines.undecided)
        yield Row(
            runs=(words(shorten(name, 80), c.text, bold=is_open), words(f"   {lines.in_words()}", c.muted, small=True)),
            mark=words("✓" if is_done and not lines.never else "▾" if is_open else "▸", c.good if is_done else c.muted),
            deed=Deed(self._toggle, (board,)),
            space=space,
        )
        rest = unplayed(story, board, lines) if is_open else []
        for card, state in rest[: self._lines_listed]:
            yield Row(
                runs=(words(shorten(card_title(story, card), 120), c.text),),
                mark=words(state, c.warning if state == "left" else c.muted, bold=True, small=True),
                lead=Lead.PILL,
                deed=Deed(self.workspace.reveal, (card,)),
                indent=_INDENT,
            )
        if more := len(rest[self._lines_listed :]):
            yield note("", link(count(more, "more line"), self._list_more_lines), indent=_INDENT, space=0)

    def _toggle(self, board: str) -> None:
        self._open_board, self._lines_listed = "" if board == self._open_board else board, _AT_ONCE
        self.workspace.reveal_board(board)
        self.refresh()

    def _list_more(self) -> None:
        self._listed += _AT_ONCE
        self.refresh()

    def _list_more_lines(self) -> None:
        self._lines_listed += _AT_ONCE
        self.refresh()

    def _forget_plan(self) -> None:
        self._cancel("plan")
        self._written = None
        self.request_refresh()

    def _save_csv(self) -> None:
        if not (found := self._sorted):
            return

        def save(path: Path) -> None:
            def work(report: Progress) -> None:
                # Without the mark, Excel does not read it as UTF-8.
                write_atomically(path, lines_as_csv(found.check.story, found.lines).encode("utf-8-sig"))

            failed = partial(show_failure, self.window(), "The lines were not saved")
            Task(work, self, lambda _: self.workspace.notice.emit(f"Saved {path.name}."), failed)

        ask_to_save(self.window(), "Save the lines", "lines", {"csv": "Spreadsheet"}, save)

    def _write_plan(self, folder: Path) -> None:
        from tarinoi_debugger.app.cover.plan import make_plan, refuse_folder, write_plan

        if not (found := self._sorted):
            self.workspace.notice.emit("The project has just changed. Write the plan once its lines are counted.")
            return
        logs, searches = self._played.logs, self._searches

        def work(report: Progress) -> _Written:
            refuse_folder(folder, logs)
            with searches.turn(report):
                plan = make_plan(found.check, found.lines.left, report)
                sizes = [len(each.lines) for each in plan.playthroughs]
                written = write_plan(folder, plan, report)
                return _Written(folder, plan.in_words(), dict(zip(written, sizes, strict=True)))

        def take(written: _Written) -> None:
            self._written = written

        failed = partial(show_failure, self.window(), "The plan was not written")
        self.workspace.working.emit(self._start("plan", Task(work, self, take, failed)))
        self.refresh()

    def _show(self, path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self.workspace.notice.emit(f"No program on this computer offers to open {path}.")
