"""Looks for problems in the background, and again when the story, the stubs, the game file or the settings change."""

import math
from collections.abc import Callable, Container
from contextlib import suppress
from functools import partial

import msgspec
from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from tarinoi_debugger.analysis.findings import Finding, Identity
from tarinoi_debugger.analysis.search.goals import VARIABLE_MODES, Settings
from tarinoi_debugger.app.checking.beginning import beginning, same_world
from tarinoi_debugger.app.checking.check import Check, Found, Selection
from tarinoi_debugger.app.checking.problem_list import Listed, ProblemList, listed
from tarinoi_debugger.app.checking.searches import Searches
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.gui.shell.freeing import free_gently
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.phrases import count
from tarinoi_debugger.story.story import Story

_SETTINGS_KEY = "search/settings"
_QUIET_MILLISECONDS = 400
_GATHER_MILLISECONDS = 200
_MOST_SORTED_AT_ONCE = 1000
_BEGINNING = "Reading the game", 0, 0


class Checking(QObject):
    """Keeps `workspace.problems` up to date. Until `begin`, that is only the documents that did not load.

    `check` is the latest, and lint is kept from one to the next. Other panels share the `searches`.
    `renewed`: `check` is another. `finished`: nothing is running any more.
    `linted`: lint is done, so every card has been decoded.
    `doing` is the search's last word of progress, and `failure` says why it could not run.
    """

    renewed = Signal()
    progressed = Signal()
    finished = Signal()
    linted = Signal()
    settings_changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.settings = _remembered_settings()
        self.check = Check(workspace.story, workspace.session.steps[0].world, self.settings, Selection(()))
        self.accepted_count = 0
        self.doing, self.failure = _BEGINNING, ""
        self._accepted: Container[Identity] = ()
        self.searches = Searches(made=free_gently)
        self._begun = False
        self._story: Story | None = None
        self._rows: list[Listed] = []
        self._linted: list[Listed] = []
        self._lint_done = self._stopped = False
        self._tasks: dict[str, Task] = {}
        self._gathered: object = None
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._quiet.timeout.connect(self._follow_world)
        self._gathering = QTimer(self, interval=_GATHER_MILLISECONDS)
        self._gathering.timeout.connect(self._gather)
        workspace.story_changed.connect(self._follow_story)
        workspace.game_changed.connect(self._follow_game)
        workspace.moved.connect(self._quiet.start)
        self._follow_story()

    @property
    def running(self) -> bool:
        return bool(self._tasks)

    @property
    def terms(self) -> Settings:
        """The settings as a search takes them. Dialogues that are searched alone have only their own budgets."""
        return replace(self.settings, time_limit=math.inf) if self.settings.visits else self.settings

    @property
    def summary(self) -> str:
        check, found = self.check, self._workspace.problems.count
        searched, starts = len(check.statuses), len(check.selection.starts)
        problems = count(found, "problem") if found else "No problems"
        if self.running:
            doing, done, total = self.doing if "search" in self._tasks else ("Reading every card", 0, 0)
            return f"{problems} so far; {doing.lower()}{f', {done:,} of {total:,}' * bool(total)}…"
        stopped = " (stopped)" if self._stopped else ""
        if searched < starts or (self._stopped and check.complete < starts):
            problems += " so far"
        unknown = sum(each.verdict == "unknown" for each in check.judgements)
        left = f"; {count(unknown, 'expectation')} unknown" if unknown and searched else ""
        return f"{problems}; {check.complete:,} of {count(starts, 'dialogue')} fully searched{left}{stopped}"

    @property
    def verdict(self) -> str:
        """Claims no more than was proved."""
        check = self.check
        accepted = f" {count(self.accepted_count, 'accepted problem')} not listed." if self.accepted_count else ""
        if self.running or not self._lint_done or not 0 < check.dead_ends_complete == len(check.selection.starts):
            return f"{self.summary}{'' if self.running else '.'}{accepted}"
        if check.dead_ends:
            return f"{count(len(check.dead_ends), 'dead end')}, and it is proved that there is no other.{accepted}"
        kept = self._workspace.kept_game
        doubts = kept.trouble or any(each.flaw for each in kept.entries) or check.complete < len(check.statuses)
        clean = "" if self._workspace.problems.rows or accepted or doubts else "Nothing is wrong. "
        return f"{clean}It is proved that no dialogue has a dead end.{accepted}"

    def begin(self, workers: int | None) -> None:
        """Call once the window is shown. `workers` is as for `Checker`."""
        self.searches.workers, self._begun = workers, True
        self._run()

    def search_again(self) -> None:
        """What was settled, and has not changed since, comes back at once."""
        self._stopped = False
        self._run()

    def stop(self) -> None:
        """What was found stays. Nothing starts by itself until `search_again`."""
        self._stopped = self._stopped or self.running
        self._cancel("lint", "search")
        self._gather()

    def use_settings(self, chosen: Settings) -> None:
        self.settings = chosen
        settings().setValue(_SETTINGS_KEY, msgspec.json.encode(chosen).decode())
        self.search_again()
        self.settings_changed.emit()

    def leave_out(self, accepted: Container[Identity]) -> None:
        self._accepted, self._gathered = accepted, None
        self._gather()

    def _follow_story(self) -> None:
        story = self._workspace.story
        if story is not self._story:
            self._cancel("lint", "search", "sort")
            if self._story is None or self._story.title != story.title:
                self._stopped = False
            self._story, self._linted, self._lint_done = story, [], False
            self._workspace.show_problems(ProblemList())
            self._run()

    def _follow_world(self) -> None:
        if self._begun and not same_world(beginning(self._workspace), self.check.world):
            self._run()

    def _follow_game(self) -> None:
        if self._workspace.game != self.check.game:
            self.search_again()
        else:
            self.progressed.emit()

    def _run(self) -> None:
        """What was found in another world is dropped at once, so that no stale proof is ever shown."""
        workspace, story = self._workspace, self._workspace.story
        self._cancel("search", "sort")
        first = story.boards[workspace.board].starts if workspace.board else ()
        world = beginning(workspace) if self._begun else self.check.world
        selection = Selection(tuple(dict.fromkeys(first + story.starts)))
        self.check = check = Check(story, world, self.terms, selection, game=workspace.game)
        self.doing, self.failure = _BEGINNING, ""
        self._rows, self._gathered = [listed(story, finding) for finding in check.findings], None

        def into(rows: list[Listed]) -> Callable[[Finding], None]:
            return lambda finding: rows.append(listed(story, finding))

        if self._begun and not self._stopped:
            if not self._lint_done and "lint" not in self._tasks:
                self._linted = []
                self._start("lint", partial(check.lint, found=into(self._linted))).succeeded.connect(self._note_linted)
            search = self._start("search", partial(_search, self.searches, check, into(self._rows)))
            search.progressed.connect(self._note_progress)
            search.succeeded.connect(self._take_last_words)
        self._gather()
        self.renewed.emit()

    def _note_progress(self, doing: str, done: int, total: int) -> None:
        self.doing = doing or self.doing[0], done, total

    def _take_last_words(self) -> None:
        """The search may have found a better way to what it reported."""
        ways = {each.identity: each for each in self.check.findings if each.witness}
        for number, row in enumerate(self._rows):
            if row.finding.witness and (last := ways.get(row.finding.identity, row.finding)) is not row.finding:
                self._rows[number], self._gathered = listed(self.check.story, last), None

    def _note_failure(self, error: Exception) -> None:
        self.failure = f"The check for problems failed: {error}"
        self._workspace.notice.emit(self.failure)

    def _note_linted(self) -> None:
        self._lint_done = True
        self.linted.emit()

    def _start(self, name: str, work: Callable[[Progress], object]) -> Task:
        task = self._tasks[name] = Task(work, self)
        task.failed.connect(self._note_failure)
        task.finished.connect(partial(self._note_finished, name))
        self._gathering.start()
        return task

    def _cancel(self, *names: str) -> None:
        for name in names:
            if task := self._tasks.pop(name, None):
                task.cancel()

    def _note_finished(self, name: str) -> None:
        if self._tasks.pop(name, None) and not self.running:
            self._gather()

    def _gather(self) -> None:
        sizes = len(self._linted), len(self._rows)
        if sizes != self._gathered and "sort" not in self._tasks:
            self._gathered = sizes
            rows = [*self._rows, *self._linted]
            if len(rows) <= _MOST_SORTED_AT_ONCE:
                self._show(_sort(self.check.story, rows, self._accepted, no_progress))
            else:
                self._start("sort", partial(_sort, self.check.story, rows, self._accepted)).succeeded.connect(
                    self._show
                )
        self.progressed.emit()
        if not self.running:
            self._gathering.stop()
            self.finished.emit()

    def _show(self, result: tuple[ProblemList, int]) -> None:
        problems, self.accepted_count = result
        self._workspace.show_problems(problems)


def _search(searches: Searches, check: Check, found: Found, progress: Progress) -> None:
    with searches.turn(progress, urgent=True):
        searches.run(check, progress, found)


def _sort(
    story: Story, rows: list[Listed], accepted: Container[Identity], progress: Progress
) -> tuple[ProblemList, int]:
    """Also how many were left out."""
    kept = []
    for row in rows:
        progress()
        if row.finding.identity not in accepted:
            kept.append(row)
    return ProblemList(kept, story), len(rows) - len(kept)


def _remembered_settings() -> Settings:
    with suppress(msgspec.DecodeError):
        stored = msgspec.json.decode(str(settings().value(_SETTINGS_KEY, "{}")), type=Settings)
        if (
            stored.variables in VARIABLE_MODES
            and stored.visits_in_a_row > 0
            and min(stored.budget, stored.time_limit) > 0
        ):
            return stored
    return Settings()
