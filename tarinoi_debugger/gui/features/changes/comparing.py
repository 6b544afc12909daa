"""Compares the open project with an older version in the background, for as long as Changes is open."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.app.checking.beginning import beginning, from_the_beginning, same_world
from tarinoi_debugger.app.checking.searches import Searches
from tarinoi_debugger.app.opening import OpenProject
from tarinoi_debugger.app.review.marks import ChangeMarks, marks_for
from tarinoi_debugger.app.review.older import COMMITTED, LAST_LOOK, Against, Older
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.shell.error_dialog import failure_text
from tarinoi_debugger.gui.shell.freeing import free_gently
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.story import Story

if TYPE_CHECKING:  # The search loads when the panel is first opened.
    from tarinoi_debugger.analysis.compare.edits import Edits
    from tarinoi_debugger.app.review.listing import Entry, Listing
    from tarinoi_debugger.app.review.review import Review, Reviewer

_QUIET_MILLISECONDS = 400


class Comparing(QObject):
    """The `old` story and its `edits` come first, and the `listing` of what follows from them later.

    `changed`: one of them, or `failure`, is another. `played`: a way has been played to its end.
    """

    changed = Signal()
    progressed = Signal(str, object, object)
    played = Signal()

    def __init__(
        self, opener: Opener, workspace: Workspace, searches: Searches, settings: Callable[[], Settings]
    ) -> None:
        super().__init__(workspace)
        self.opener, self._workspace, self._settings = opener, workspace, settings
        self._searches = searches
        self.old: Story | None = None
        self.edits: Edits | None = None
        self.listing: Listing | None = None
        self.failure = ""
        self._older, self._chosen = Older(opener.opened), list[Against]()
        self._reviewer: Reviewer | None = None
        self._is_on = False
        self._asked: object = None
        self._world = workspace.session.steps[0].world
        self._tasks: dict[str, Task] = {}
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._quiet.timeout.connect(self.follow)
        opener.changed.connect(self.follow)
        workspace.game_changed.connect(self.follow)
        workspace.moved.connect(self._quiet.start)

    @property
    def against(self) -> Against:
        opened = self.opener.opened
        has_drafts = opened.project.has_drafts and not opened.committed_only
        return self._chosen[0] if self._chosen else COMMITTED if has_drafts else LAST_LOOK

    def switch(self, on: bool) -> None:
        self._is_on = on
        self.follow()

    def compare_with(self, against: Against) -> None:
        self._chosen, self._asked = [against], None
        if against.name:
            self._older.read_again()
        self.follow()

    def mark_as_seen(self) -> None:
        self._drop()
        self._chosen = [LAST_LOOK]
        work = partial(self._older.mark_as_seen, self.opener.opened)
        Task(work, self, lambda _: self._begin_again(), self._note_failure)

    def _begin_again(self) -> None:
        self._asked = None
        self.follow()

    def follow(self) -> None:
        """Begin again if anything that the review rests on is another."""
        opened, workspace = self.opener.opened, self._workspace
        if opened.source != self._older.source:
            free_gently(self._older)
            self._older, self._chosen, self._reviewer = Older(opened), [], None
        if not self._is_on or workspace.story is not opened.story:
            if self._asked:
                self._asked = None
                self._drop()
            return
        asked, world = (opened.story, self.against, workspace.game, self._settings()), beginning(workspace)
        if asked != self._asked or not same_world(world, self._world):
            self._asked, self._world = asked, world
            self._drop()
            self._start("review", partial(_edits, self._older, self.opener.opened, self.against), self._show_edits)

    def _drop(self) -> None:
        """No verdict outlasts the versions that it is about."""
        for task in self._tasks.values():
            task.cancel()
        self._tasks.clear()
        self.old, self.edits, self.listing, self.failure = None, None, None, ""
        self._workspace.show_changes(ChangeMarks())
        self.changed.emit()

    def _show_edits(self, found: "tuple[Story, Edits, ChangeMarks]") -> None:
        from tarinoi_debugger.app.review.listing import Listing
        from tarinoi_debugger.app.review.review import Reviewer
        from tarinoi_debugger.app.review.terms import Terms

        (old, edits, marks), new = found, self._workspace.story
        reviewer = self._reviewer = self._reviewer or Reviewer(self._searches)
        terms = Terms(world=self._world, game=self._workspace.game, settings=self._settings())

        def work(progress: Progress) -> tuple[Listing, ChangeMarks]:
            with self._searches.turn(progress):
                review = reviewer.review(old, new, terms, progress, edits)
                return Listing(review, progress), _marks(old, new, edits, review)

        self.old, self.edits = old, edits
        self._workspace.show_changes(marks)
        self.changed.emit()
        self._start("review", work, self._show_listing)

    def _show_listing(self, found: "tuple[Listing, ChangeMarks]") -> None:
        self.listing, marks = found
        self._workspace.show_changes(marks)
        self.changed.emit()

    def play(self, entry: "Entry") -> None:
        if not (listing := self.listing):
            return
        workspace = self._workspace

        def work(progress: Progress) -> Witness | None:
            with self._searches.turn(progress):
                return listing.way(entry, progress)

        def follow(way: Witness | None) -> None:
            if not way:
                workspace.notice.emit("No way was found in time. Allow more in the settings of Problems.")
            elif not way.commands:
                workspace.notice.emit("The dialogue in which the old way began can no longer be started.")
            else:
                workspace.select(None)  # With nothing selected, the Card panel follows play.
                workspace.play_route(from_the_beginning(workspace, listing.review.new.world, way), arrive)

        def arrive(held: bool) -> None:
            if held:
                self.played.emit()
                if entry.is_of_old:
                    workspace.remark.emit("This is as far as the old way goes now. Why tells what is ruled out.")

        workspace.working.emit(self._start("way", work, follow))

    def _start(self, name: str, work: Callable[[Progress], object], then: Callable[[Any], object]) -> Task:
        if earlier := self._tasks.get(name):
            earlier.cancel()
        task = self._tasks[name] = Task(work, self, then, self._note_failure)
        task.progressed.connect(self.progressed)
        return task

    def _note_failure(self, error: Exception) -> None:
        self.failure = failure_text(error)
        self.changed.emit()


def _edits(
    older: Older, opened: OpenProject, against: Against, progress: Progress
) -> "tuple[Story, Edits, ChangeMarks]":
    from tarinoi_debugger.app.review.review import edits_of

    old = older.story(opened, against, progress)
    free_gently(old)
    edits = edits_of(old, opened.story, progress)
    return old, edits, _marks(old, opened.story, edits)


def _marks(old: Story, new: Story, edits: "Edits", review: "Review | None" = None) -> ChangeMarks:
    edited = {each.card: each.in_words for each in edits.cards if not each.removed}
    removed_from = (old[card].board for card in edits.versions.removed)
    lost = (line.twin for line in (review.lost if review else ()) if line.twin)
    return marks_for(new, edited, removed_from, lost, (line.card for line in (review.gained if review else ())))
