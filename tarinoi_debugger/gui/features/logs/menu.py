"""Play logs and saves in the window: opening and replaying them, and everything that is made from a run."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog, QWidget

from tarinoi_debugger.app.logs.replay import OpenedLog, replay_file
from tarinoi_debugger.app.playing.kept_runs import EarlierRun, earlier_runs
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.gui.features.logs.journal import Journal
from tarinoi_debugger.gui.features.logs.log_review import Commands, Finding, LogReview
from tarinoi_debugger.gui.features.logs.recorders import recorder_menu
from tarinoi_debugger.gui.features.logs.replay_strip import ReplayStrip
from tarinoi_debugger.gui.shell.actions import MenuEntry, action
from tarinoi_debugger.gui.shell.docks import Dock
from tarinoi_debugger.gui.shell.error_dialog import show_failure
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.widgets.file_dialogs import ask_to_open, ask_to_save
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.playlog import Replay, is_log, write_log
from tarinoi_debugger.session.playlog.finding import holds_only_logs
from tarinoi_debugger.session.playlog.incidents import Incident
from tarinoi_debugger.session.playlog.save import is_save, write_save
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.phrases import count

if TYPE_CHECKING:
    from tarinoi_debugger.app.logs.triage import Group, Sighting
    from tarinoi_debugger.gui.features.logs.console_panel import ConsolePanel
    from tarinoi_debugger.gui.features.logs.triage_panel import TriagePanel

_LOGS = "Play logs (*.playlog *.jsonl)"
_SAVES = "Saved positions (*.playsave *.json)"
_CONSOLE_SUFFIXES = (".log", ".txt")
_SNIFFED_BYTES = 256 * 1024

_Result = TypeVar("_Result")


class Logs(QObject):
    """`explaining`: play stands at a difference, so Why should be in view."""

    explaining = Signal()

    def __init__(
        self,
        opener: Opener,
        workspace: Workspace,
        console: Dock["ConsolePanel"],
        triage: Dock["TriagePanel"],
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._opener, self._workspace, self._console, self._window = opener, workspace, console, window
        self.strip = ReplayStrip()
        commands = Commands(self._shorten, self._copy_bug_report, self._replay, self.explaining.emit)
        self._review = LogReview(workspace, self.strip, commands)
        self._triage = triage
        triage.when_built(self._follow_triage)
        console.when_built(lambda panel: panel.filled.connect(console.bring_forward))
        self.console_entries = (
            action(self, "Paste &console text", lambda: console.panel.paste(), "Ctrl+V"),
            action(self, "Open a co&nsole log…", lambda: console.panel.browse()),
        )
        self.journal = Journal(opener, workspace)
        self._of_the_run = [
            action(self, "&Save run as log…", lambda: self.save_as(workspace.snapshot()), "Ctrl+S"),
            action(self, "S&horten", lambda: self._shorten()),
            action(self, "Shorten to a con&dition…", self._ask_condition),
            action(self, "Copy &bug report", lambda: self._copy_bug_report(), "Ctrl+Shift+C"),
            action(self, "Export &transcript…", self._export_transcript),
            action(self, "Save &position…", self._save_position),
        ]
        *made_from_the_run, save_position = self._of_the_run
        self.recorders = recorder_menu(window)
        self.entries: list[MenuEntry] = [
            action(self, "&Open a log…", lambda: ask_to_open(window, "Open a log", _LOGS, self.open), "Ctrl+Shift+R"),
            action(self, "Open a &folder of logs…", lambda: triage.panel.browse()),
            action(self, "Open an &earlier run…", self._browse_earlier_runs),
            None,
            *made_from_the_run,
            None,
            save_position,
            action(self, "&Load position…", lambda: ask_to_open(window, "Load a position", _SAVES, self.open)),
            None,
            self.recorders,
        ]
        opener.divert = self._take
        opener.carried.connect(self._tell_of_carrying)
        opener.arrived.connect(self.offer_crashed_run)
        workspace.story_changed.connect(self.strip.hide)
        workspace.moved.connect(self._enable)
        self._enable()

    def open(self, path: str | Path) -> None:
        """A log, a save or console text. What is none of these gets the log reader's account of what is wrong."""
        file = Path(path)
        if not self._take(file):
            (self._load_position if file.suffix.lower() == ".playsave" else self._replay)(file)

    def save_as(self, session: Session) -> None:
        """Ask for a file, and write the session's branch into it, up to where it stands."""
        done = f"Saved {count(session.now.number, 'step')} in"
        self._save("Save run as log", "run", {"playlog": "Play log"}, lambda path: write_log(path, session), done)

    def show_replay(self, log: OpenedLog, wanted: Callable[[Finding], bool] | None = None) -> None:
        opened = log.carried.opened
        switched = opened.story is not self._workspace.story
        self._opener.adopt(log.carried)
        self._workspace.notice.emit("")  # What it said was about the run before.
        layer = ", without drafts" if opened.committed_only else ""
        rules = f"Switched to the {opened.story.rules} rules{layer}, as the log was recorded." if switched else ""
        self._review.show(log, rules, wanted)

    def _follow_triage(self, panel: "TriagePanel") -> None:
        panel.filled.connect(self._triage.bring_forward)
        panel.chosen.connect(self._open_sighting)
        panel.save_requested.connect(self.save_as)

    def _open_sighting(self, group: "Group", sighting: "Sighting") -> None:
        def wanted(found: Finding) -> bool:
            return (found.line, found.card, isinstance(found, Incident)) == (
                sighting.line,
                group.card,
                group.is_incident,
            )

        self._replay(Path(sighting.log), wanted=wanted)

    def _from_here(self, command: Callable[[], None]) -> Callable[[], None]:
        """A button of the strip is about the run that the strip names, wherever the user has gone since."""
        session, end = self._workspace.session, self._workspace.session.now

        def run() -> None:
            if session.now is not end:
                session.stand_at(end)
                self._workspace.announce_move()
            command()

        return run

    def offer_crashed_run(self) -> None:
        if path := self.journal.take_crashed():
            self.strip.tell(
                "The debugger was not closed properly last time",
                "Your run was logged as it happened. It is also under Log › Open an earlier run.",
                buttons={"Return to that run": partial(self._return_to, path)},
            )

    def _take(self, path: Path) -> bool:
        """Open the file if it is no project. The content tells, since a .jsonl may be a feed, a log or a save."""
        with suppress(OSError, InputError):
            if holds_only_logs(path):
                self._triage.panel.open(path)
            elif not path.is_file():
                return False
            elif is_log(path):
                self._replay(path)
            elif is_save(path):
                self._load_position(path)
            elif _is_console_file(path):
                self._console.panel.open(path)
            elif path.suffix.lower() in (".playlog", ".playsave"):
                # Too damaged to be known by its content. Its own reader says best what is wrong.
                (self._replay if path.suffix.lower() == ".playlog" else self._load_position)(path)
            else:
                return False
            return True
        return False

    def _replay(
        self, path: Path, renames: dict[str, str] | None = None, wanted: Callable[[Finding], bool] | None = None
    ) -> None:
        work = partial(replay_file, path, self._opener.opened, renames=renames)
        failed = partial(show_failure, self._window, "The log was not opened")
        self._opener.run(work, partial(self.show_replay, wanted=wanted), failed)

    def _load_position(self, path: Path) -> None:
        from tarinoi_debugger.app.playing.positions import decide_again, load_position

        story, chosen = self._workspace.story, self._workspace.chosen_world()

        def work(report: Progress) -> Session:
            report(f"Reading {path.name}", 0, 0)
            return load_position(path, story, chosen)

        def show(session: Session) -> None:
            session.game = self._workspace.session.game
            decide_again(session)
            self._workspace.use(session)
            self._workspace.notice.emit(f"Loaded the position in {path.name}.")

        self._opener.run(work, show, partial(show_failure, self._window, "The position was not loaded"))

    def _tell_of_carrying(self, cause: str, result: Replay) -> None:
        if result.difference:
            self._review.show_difference(f"{cause}: your run stops", result)
        elif not result.whole:
            self.strip.tell(f"{cause}: part of your run goes another way", notes=result.notes[::-1])

    def _ask_condition(self) -> None:
        dialog = QInputDialog(self._window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Shorten to a condition")
        dialog.setLabelText("Look for the fewest steps after which this is true, such as coins < 0:")
        dialog.setOkButtonText("Shorten")
        dialog.textValueSelected.connect(lambda text: self._shorten(text.strip()) if text.strip() else None)
        dialog.open()

    def _shorten(self, until: str = "") -> None:
        from tarinoi_debugger.session.debug.shorten import shorten

        run, goal = self._workspace.snapshot(), f"to where {until}" if until else "with the same ending"

        def show(short: Session) -> None:
            if short.now.number >= run.now.number:
                self._workspace.notice.emit(f"No shorter run {goal} was found.")
                return
            whole = self._workspace.session
            self._workspace.use(short)
            self._workspace.notice.emit("")
            ahead = len(run.steps) - 1 - run.now.number
            self.strip.tell(
                f"✓ Shortened from {run.now.number:,} to {count(short.now.number, 'step')}, {goal}",
                f"It ends where you stood, without the {count(ahead, 'step')} ahead." if ahead and not until else "",
                buttons={
                    "Save as log…": self._from_here(lambda: self.save_as(self._workspace.snapshot())),
                    "Copy bug report": self._from_here(self._copy_bug_report),
                    "Undo": partial(self._workspace.use, whole),
                },
            )

        self._opener.run(
            lambda report: shorten(run, progress=stage(report, "Shortening"), until=until),
            show,
            partial(show_failure, self._window, "The run was not shortened"),
        )

    def _copy_bug_report(self, title: str = "", remarks: Sequence[str] = ()) -> None:
        from tarinoi_debugger.export.bug_report import bug_report

        run = self._workspace.snapshot()

        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._workspace.notice.emit("Copied the bug report, as Markdown.")

        write = partial(bug_report, run, title=title, remarks=remarks)
        self._start("Writing the report", write, copy, "The report was not copied")

    def _export_transcript(self) -> None:
        from tarinoi_debugger.export.transcript import transcript_text

        run = self._workspace.snapshot()

        def write(path: Path) -> None:
            write_atomically(path, transcript_text(run, "markdown" if path.suffix.lower() == ".md" else "text"))

        self._save("Export transcript", "transcript", {"txt": "Plain text", "md": "Markdown"}, write, "Exported")

    def _save_position(self) -> None:
        run, kinds = self._workspace.snapshot(), {"playsave": "Saved position"}
        self._save("Save position", "position", kinds, lambda path: write_save(path, run), "Saved the position in")

    def _save(self, title: str, name: str, kinds: dict[str, str], write: Callable[[Path], None], done: str) -> None:
        def save(path: Path) -> None:
            tell = partial(self._workspace.notice.emit, f"{done} {path}")
            self._start(f"Writing {path.name}", partial(write, path), lambda _: tell(), "The file was not written")

        ask_to_save(self._window, title, name, kinds, save)

    def _start(self, label: str, work: Callable[[], _Result], then: Callable[[_Result], None], headline: str) -> None:
        """For work that leaves the open run alone. What replaces it is the opener's."""

        def labelled(report: Progress) -> _Result:
            report(label)
            return work()

        self._workspace.working.emit(Task(labelled, self, then, partial(show_failure, self._window, headline)))

    def _browse_earlier_runs(self) -> None:
        from tarinoi_debugger.gui.features.logs.earlier_runs import EarlierRunsDialog

        opened = self._opener.opened

        def show(runs: list[EarlierRun]) -> None:
            if not runs:
                self._workspace.notice.emit("There are no earlier runs of this project.")
            elif opened.source == self._opener.opened.source:
                dialog = EarlierRunsDialog(runs, self.journal.path, self._window)
                dialog.chosen.connect(self._return_to)
                dialog.open()

        failed = partial(show_failure, self._window, "The earlier runs were not listed")
        self._workspace.working.emit(Task(partial(earlier_runs, opened.source, opened.story), self, show, failed))

    def _return_to(self, log: Path) -> None:
        self._opener.return_to(log, partial(show_failure, self._window, "The run was not opened"))

    def _enable(self) -> None:
        now = self._workspace.session.now
        for entry in self._of_the_run:
            entry.setEnabled(now.number > 0 or now.state.card is not None)


def _is_console_file(path: Path) -> bool:
    from tarinoi_debugger.session.console.reading import looks_like_console

    with path.open("rb") as file:
        head = file.read(_SNIFFED_BYTES).decode("utf-8-sig", "replace")
    if head.startswith("SQLite") or head.lstrip().startswith("{"):
        return False
    # An engine may write megabytes before the plugin's first word.
    return looks_like_console(head) or path.suffix.lower() in _CONSOLE_SUFFIXES
