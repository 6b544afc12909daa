"""Which project is open, and every way to open another: dialog, drop, recent list, reload."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMenu, QWidget

from tarinoi_debugger.gui import projects
from tarinoi_debugger.gui.actions import Entry, action, menu_text, show_error
from tarinoi_debugger.gui.projects import SAMPLE, OpenProject, Place
from tarinoi_debugger.gui.tasks import Report, Task
from tarinoi_debugger.gui.workspace import Workspace
from tarinoi_debugger.gui.worlds import WorldsMenu
from tarinoi_debugger.session.redo import redo
from tarinoi_debugger.session.session import Session
from tarinoi_debugger.sources import SeveralProjects
from tarinoi_debugger.story.errors import InputError
from tarinoi_debugger.story.phrases import count

_FILE_KINDS = "Saved feeds and engine snapshots (*.ndjson *.jsonl *.db);;All files (*)"


class Opener(QObject):
    """All reading happens in a task, and the open project stays as it is unless that succeeds.

    `started` carries each such task. `changed`: `opened` is another project, or the same under other switches.
    """

    started = Signal(Task)
    changed = Signal()

    def __init__(self, opened: OpenProject, workspace: Workspace, worlds: WorldsMenu, window: QWidget) -> None:
        super().__init__(window)
        self.opened = opened
        self._workspace, self._worlds, self._window = workspace, worlds, window
        self._task: Task | None = None
        self.recent = QMenu("Open &recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self.entries: list[Entry] = [
            action(self, "&Open folder…", self._browse_for_folder, "Ctrl+O"),
            action(self, "Open &file…", self._browse_for_file, "Ctrl+Shift+O"),
            self.recent,
            action(self, "Open the &sample", lambda: self.open(SAMPLE)),
            None,
            action(self, "Re&load", self.reload, "Ctrl+R"),
        ]
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def open(self, source: str | Path) -> None:
        self.remember()
        self._run(lambda report: projects.load(source, None, None, report), self._show_new)

    def reload(self) -> None:
        now = self.opened
        self._run(lambda report: projects.load(now.source, now.story.rules, now.committed_only, report), self._carry)

    def switch(self, rules: str, committed_only: bool) -> None:
        """Play the same project under other rules, or on its other layer."""
        now = self.opened

        def work(report: Report) -> OpenProject:
            report("Switching", 0, 0)
            return now.under(rules, committed_only)

        if (rules, committed_only) != (now.story.rules, now.committed_only):
            self._run(work, self._carry)

    def resume(self, place: Place, world: Path | None = None) -> None:
        """Return to the board and the world that the project was left in. Raises `InputError` for a bad `world`."""
        if place.board and place.board in self.opened.story.boards:
            self._workspace.show_board(place.board)
        if world:
            self._worlds.load(world)
        elif place.world:
            try:
                self._worlds.load(Path(place.world))
            except InputError as error:
                self._workspace.notice.emit(f"The last world was not loaded. {error}")

    def remember(self) -> None:
        now, world = self.opened, self._worlds.path
        file = str(world.absolute()) if world else None
        projects.remember(Place(now.source, now.story.rules, now.committed_only, self._workspace.board, file))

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

    def _run(self, work: Callable[[Report], OpenProject], then: Callable[[OpenProject], None]) -> None:
        if self._task and self._task.running:
            self._task.cancel()
        self._task = task = Task(work, self)
        task.succeeded.connect(then)
        task.failed.connect(self._explain)
        self.started.emit(task)

    def _show_new(self, opened: OpenProject) -> None:
        self.opened = opened
        self._workspace.select(None)
        self._workspace.use(Session(opened.story))
        boards = opened.story.boards.values()
        cards = count(sum(len(board.cards) for board in boards), "card")
        self._workspace.notice.emit(f"Opened {opened.title}: {cards} on {count(len(boards), 'board')}.")
        self.resume(projects.recall(opened.source))
        self.remember()
        self.changed.emit()

    def _carry(self, opened: OpenProject) -> None:
        session, whole = redo(self._workspace.session, opened.story)
        self.opened = opened
        self._workspace.use(session)
        if not whole:
            self._workspace.notice.emit(f"Your run no longer goes the same way. It stops at step {session.now.number}.")
        elif session.now.visit:
            self._workspace.notice.emit("Your moves were played again.")
        self.remember()
        self.changed.emit()

    def _explain(self, error: Exception) -> None:
        if not isinstance(error, SeveralProjects):
            message = str(error) if isinstance(error, InputError) else f"Something unexpected went wrong: {error!r}"
            show_error(self._window, "The project could not be opened", message)
        elif choice := ask_which_project(error, self._window):
            self.open(choice)

    def _browse_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a project's folder", self._nearby()):
            self.open(folder)

    def _browse_for_file(self) -> None:
        if file := QFileDialog.getOpenFileName(self._window, "Open a project", self._nearby(), _FILE_KINDS)[0]:
            self.open(file)

    def _nearby(self) -> str:
        return str(Path.home() if self.opened.source == SAMPLE else Path(self.opened.source).parent)

    def _list_recent(self) -> None:
        self.recent.clear()
        others = [source for source in projects.recent_sources() if source not in (SAMPLE, self.opened.source)]
        for source in others:
            entry = self.recent.addAction(menu_text(f"{Path(source).name}  ({Path(source).parent})"))
            entry.triggered.connect(lambda _checked, source=source: self.open(source))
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
