"""Which project is open, and every way to open another: dialog, drop, recent list, reload."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMenu, QWidget

from tarinoi_debugger.app.game.kept import KeptGame
from tarinoi_debugger.app.logs.replay import Carried
from tarinoi_debugger.app.opening import SAMPLE, SAMPLE_PLAYBOOK, SAMPLES, LeftAt, OpenProject, new_damage
from tarinoi_debugger.app.playing.carrying import Carrier
from tarinoi_debugger.app.playing.kept_runs import return_to
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.shell.actions import MenuEntry, action, menu_text, show_error, with_native_keys
from tarinoi_debugger.gui.shell.error_dialog import failure_text, show_failure
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.workspace import projects
from tarinoi_debugger.gui.workspace.named_worlds import WorldsMenu
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.sources import SeveralProjects
from tarinoi_debugger.sources.api.address import clean_address, is_address
from tarinoi_debugger.sources.api.errors import TokenNeeded
from tarinoi_debugger.story.phrases import count

_FILE_KINDS = "Playbooks, saved feeds and engine snapshots (*.json *.ndjson *.jsonl *.db);;All files (*)"

_Result = TypeVar("_Result")


class Opener(QObject):
    """All reading happens in a task, and the open project stays as it is unless that succeeds.

    `started` carries each such task. `changed`: `opened` is another project, or the same under other switches.
    `arrived`: it is another project. `carried`: the run was played again, with the cause and the `Replay`.
    `divert` is offered each path first, and says whether it took it for something other than a project.
    `open_log` gives the file in which the open run is logged. `supersedes` is a log that the new run holds all of.
    `sync_wanted`: Reload was used on an address. `token_needed`: an address did not open, with the error.
    """

    started = Signal(Task)
    changed = Signal()
    arrived = Signal()
    carried = Signal(str, object)
    sync_wanted = Signal()
    token_needed = Signal(str, object)

    def __init__(self, opened: OpenProject, workspace: Workspace, worlds: WorldsMenu, window: QWidget) -> None:
        super().__init__(window)
        self.opened = opened
        self._workspace, self._worlds, self._window = workspace, worlds, window
        workspace.kept_game = KeptGame(opened.story, opened.source)
        self.divert: Callable[[Path], bool] = lambda _path: False
        self.open_log: Callable[[], Path | None] = lambda: None
        self.supersedes: Path | None = None
        self._task: Task | None = None
        self._carrier = Carrier()
        self.recent = QMenu("Open &recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self.entries: list[MenuEntry] = [
            action(self, "&Open folder…", self._browse_for_folder, "Ctrl+O"),
            action(self, "Open &file…", self._browse_for_file, "Ctrl+Shift+O"),
            self.recent,
            action(self, "Open the &sample", lambda: self.open(SAMPLE)),
            action(self, "Open the sample pla&ybook", lambda: self.open(SAMPLE_PLAYBOOK)),
            None,
            action(self, "Re&load", self._refresh, "Ctrl+R"),
        ]
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    @property
    def busy(self) -> bool:
        return self._task is not None and self._task.running

    def open(self, source: str | Path) -> None:
        def explain(error: Exception) -> None:
            if isinstance(error, TokenNeeded):
                self.token_needed.emit(clean_address(str(source)), error)
            else:
                self._explain(error)

        def read(report: Progress) -> tuple[OpenProject, projects.LastRun | None]:
            opened = projects.load(source, None, None, report)
            projects.read_ahead(opened)
            return opened, projects.last_run(opened, report)

        if is_address(source) or not self.divert(Path(source)):
            self.remember()
            self.run(read, lambda found: self._show_new(*found), explain)

    def open_branch(self, source: Path) -> None:
        """Another version of the open project, under the same switches. The run, worlds and game file come along."""
        now, worlds = self.opened, self._worlds.folder()

        def read(report: Progress) -> OpenProject:
            branch = projects.load(source, now.story.rules, now.committed_only, report)
            return branch.under(now.story.rules, now.committed_only, now.story.history_store)

        def arrive(opened: OpenProject) -> None:
            try:
                self._workspace.kept_game = self._workspace.kept_game.bring_to(opened.story, opened.source)
            except InputError as error:
                self._workspace.kept_game = KeptGame(opened.story, opened.source)
                show_error(self._window, "Your expectations were not brought along", str(error))
            self._worlds.bring_along(worlds, opened.story)

        self.remember()
        self._carry("Switched to another branch", read, self._explain, arrive)

    def abandon(self, erase: Callable[[], None]) -> None:
        """Leave the open project for the sample, and drop it from the recent ones. `erase` runs in the task."""
        source = self.opened.source

        def work(report: Progress) -> OpenProject:
            sample = projects.load(SAMPLE, None, None, report)
            erase()
            return sample

        def show(sample: OpenProject) -> None:
            self._show_new(sample)
            projects.forget(source)
            self._workspace.notice.emit(f"Forgot {source}. This is the sample.")

        self.run(work, show, partial(show_failure, self._window, "The project was not forgotten"))

    def reload(self, cause: str = "Reloaded") -> None:
        self._carry(cause, self.opened.read_again, self._explain)

    def _refresh(self) -> None:
        if is_address(self.opened.source):
            self.sync_wanted.emit()
        else:
            self.reload()

    def follow_copy(self) -> None:
        """Reload after a sync. Unlike files on disk, a copy is never half written."""
        self._follow("The project changed in Tarinoi", self.opened.read_again)

    def follow_disk(self) -> None:
        """Reload unasked. A source that has become worse may be half written, and is left for the next change."""
        now = self.opened

        def read(report: Progress) -> OpenProject:
            fresh = now.read_again(report)
            if damage := new_damage(now, fresh):
                raise InputError(f"{with_native_keys('Ctrl+R')} loads it anyway. {damage}")
            return fresh

        self._follow("The project changed on disk", read)

    def _follow(self, cause: str, read: Callable[[Progress], OpenProject]) -> None:
        tell = self._workspace.notice.emit
        self._carry(cause, read, lambda error: tell(f"{cause}, but was not reloaded. {failure_text(error)}"))

    def switch(self, rules: str, committed_only: bool, history_store: bool | None = None) -> None:
        """Play the same project under other rules, on its other layer, or with or without a history store."""
        now = self.opened

        def work(report: Progress) -> OpenProject:
            report("Switching", 0, 0)
            return now.under(rules, committed_only, history_store)

        if (rules, committed_only) != (now.story.rules, now.committed_only):
            layer = "Drafts left out" if committed_only else "Drafts included"
            self._carry(layer if rules == now.story.rules else f"Switched to the {rules} rules", work, self._explain)
        elif history_store not in (None, now.story.history_store):
            self._carry(f"Playing {'with' if history_store else 'without'} a history store", work, self._explain)

    def resume(self, place: LeftAt, world: Path | None = None, last: projects.LastRun | None = None) -> None:
        """Return to the run, board and world that the project was left in. Raises `InputError` for a bad `world`."""
        if last and last.carried:
            self._worlds.know(Path(place.world) if place.world else None)
            self._show_carried("This is your last run", last.carried, last.log)
        if place.board and place.board in self.opened.story.boards:
            self._workspace.show_board(place.board)
        if world:
            self._worlds.load(world)
        elif place.world and not (last and last.carried):
            try:
                self._worlds.load(Path(place.world))
            except InputError as error:
                self._workspace.notice.emit(f"The last world was not loaded. {error}")

        if last and last.trouble:
            self._workspace.notice.emit(f"Your last run was not opened. {last.trouble}")

    def return_to(self, log: Path, failed: Callable[[Exception], None]) -> None:
        """Go on with an earlier run of this project."""
        work = partial(return_to, log, self.opened)
        self.run(work, lambda carried: self._show_carried("This is your earlier run", carried, log), failed)

    def remember(self) -> None:
        now, world = self.opened, self._worlds.path
        file = str(world.absolute()) if world else None
        board, engine = self._workspace.board, self._workspace.game.engine
        projects.remember(LeftAt(now.source, now.story.rules, now.committed_only, board, file, engine))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        urls = event.mimeData().urls()
        if len(urls) != 1 or not urls[0].isLocalFile():
            return False
        event.acceptProposedAction()
        if event.type() == QEvent.Type.Drop:
            self.open(urls[0].toLocalFile())
        return True

    def run(
        self, work: Callable[[Progress], _Result], then: Callable[[_Result], None], failed: Callable[[Exception], None]
    ) -> None:
        """Start work whose result replaces the open run. Such work that is still going on is cancelled."""
        if self._task:
            self._task.cancel()
        self._task = Task(work, self, then, failed)
        self.started.emit(self._task)

    def adopt(self, carried: Carried) -> str:
        """Show a run of the same project, as read again or under other switches. Returns what became of it."""
        self.opened, outcome = carried.opened, self._carrier.adopt(carried)
        self._workspace.use(carried.result.session)
        self.remember()
        self.changed.emit()
        return outcome

    def _show_new(self, opened: OpenProject, last: projects.LastRun | None = None) -> None:
        self.opened = opened
        self._workspace.kept_game = KeptGame(opened.story, opened.source)
        self._workspace.select(None)
        if not (last and last.carried):  # That run is about to fill the panels.
            self._workspace.use(Session(opened.story))
        cards, boards = count(opened.story.card_count, "card"), count(len(opened.story.boards), "board")
        self._workspace.notice.emit(f"Opened {opened.title}: {cards} on {boards}.")
        self.resume(projects.recall(opened.source), last=last)
        self.remember()
        self.changed.emit()
        self.arrived.emit()

    def _show_carried(self, cause: str, carried: Carried, log: Path | None) -> None:
        """`log` holds the run as it was. It is kept if that has more to it."""
        self.supersedes = log if carried.result.whole and not carried.result.difference else None
        outcome = self.adopt(carried)
        self.supersedes = None
        self._workspace.notice.emit(f"{cause}. {outcome}".strip())
        self.carried.emit(cause, carried.result)

    def _carry(
        self,
        cause: str,
        read: Callable[[Progress], OpenProject],
        failed: Callable[[Exception], None],
        arrive: Callable[[OpenProject], None] | None = None,
    ) -> None:
        stood = self._workspace.session.now

        def show(carried: Carried) -> None:
            if self._workspace.session.now is not stood:  # The user played on meanwhile.
                self._carry(cause, lambda _report: carried.opened, failed, arrive)
                return
            if arrive:
                arrive(carried.opened)
            self._show_carried(cause, carried, self.open_log())

        self.run(self._carrier.work_for(self._workspace.snapshot(), read), show, failed)

    def _explain(self, error: Exception) -> None:
        if not isinstance(error, SeveralProjects):
            show_failure(self._window, "The project could not be opened", error)
        elif choice := ask_which_project(error, self._window):
            self.open(choice)

    def _browse_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a project's folder", self._nearby()):
            self.open(folder)

    def _browse_for_file(self) -> None:
        if file := QFileDialog.getOpenFileName(self._window, "Open a project", self._nearby(), _FILE_KINDS)[0]:
            self.open(file)

    def _nearby(self) -> str:
        source = self.opened.source
        return str(Path.home() if source in SAMPLES or is_address(source) else Path(source).parent)

    def _list_recent(self) -> None:
        self.recent.clear()
        others = [source for source in projects.recent_sources() if source not in (*SAMPLES, self.opened.source)]
        for source in others:
            self.recent.addAction(menu_text(projects.describe(source)), partial(self.open, source))
        if others:
            self.recent.addSeparator()
            self.recent.addAction("Clear this list").triggered.connect(projects.forget_all_but_latest)
        else:
            self.recent.addAction("No other project has been opened yet").setEnabled(False)


def ask_which_project(several: SeveralProjects, parent: QWidget | None) -> Path | None:
    choices = {str(choice.relative_to(several.checkout)): choice for choice in several.choices}
    dialog = QInputDialog(parent)
    dialog.setWindowTitle("Open a project")
    dialog.setLabelText("This folder holds several projects or branches. Which one do you want?")
    dialog.setOption(QInputDialog.InputDialogOption.UseListViewForComboBoxItems)
    dialog.setComboBoxItems(list(choices))
    dialog.setTextValue(next(iter(choices)))
    dialog.setOkButtonText("Open")
    accepted = dialog.exec()
    dialog.deleteLater()
    return choices.get(dialog.textValue()) if accepted else None
