"""Play logs and saves in the window: opening and replaying them, and everything that is made from a run."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from tarinoi_debugger.app.kept_runs import EarlierRun, earlier_runs, name_of
from tarinoi_debugger.app.positions import decide_again, load_position
from tarinoi_debugger.app.replay import Carried, replay_file
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.export.bug_report import bug_report
from tarinoi_debugger.export.transcript import transcript_text
from tarinoi_debugger.gui.features.logs.console_panel import ConsolePanel
from tarinoi_debugger.gui.features.logs.earlier_runs import EarlierRunsDialog
from tarinoi_debugger.gui.features.logs.journal import Journal
from tarinoi_debugger.gui.features.logs.recorders import recorder_menu
from tarinoi_debugger.gui.features.logs.replay_strip import ReplayStrip
from tarinoi_debugger.gui.shell.actions import MenuEntry, action
from tarinoi_debugger.gui.shell.error_dialog import show_failure
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.widgets.file_dialogs import ask_to_open, ask_to_save
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.console.reading import looks_like_console
from tarinoi_debugger.session.debug.shorten import shorten
from tarinoi_debugger.session.playlog import Replay, is_log, write_log
from tarinoi_debugger.session.playlog.comparing import name_card
from tarinoi_debugger.session.playlog.save import is_save, write_save
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.phrases import count

_LOGS = "Play logs (*.playlog *.jsonl)"
_SAVES = "Saved positions (*.playsave *.json)"
_CONSOLE_SUFFIXES = (".log", ".txt")
_SNIFFED_BYTES = 256 * 1024

_Result = TypeVar("_Result")


class Logs(QObject):
    """`explaining`: play stands at a difference, so Why should be in view."""

    explaining = Signal()

    def __init__(self, opener: Opener, workspace: Workspace, console: ConsolePanel, window: QWidget) -> None:
        super().__init__(window)
        self._opener, self._workspace, self._console, self._window = opener, workspace, console, window
        self.strip = ReplayStrip()
        self.journal = Journal(opener, workspace)
        self._of_the_run = [
            action(self, "&Save run as log…", lambda: self.save_as(workspace.snapshot()), "Ctrl+S"),
            action(self, "S&horten", self._shorten),
            action(self, "Copy &bug report", self._copy_bug_report, "Ctrl+Shift+C"),
            action(self, "Export &transcript…", self._export_transcript),
            action(self, "Save &position…", self._save_position),
        ]
        *made_from_the_run, save_position = self._of_the_run
        self.recorders = recorder_menu(window)
        self.entries: list[MenuEntry] = [
            action(self, "&Open a log…", lambda: ask_to_open(window, "Open a log", _LOGS, self.open), "Ctrl+Shift+R"),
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

    def show_replay(self, path: Path, carried: Carried) -> None:
        opened, result, _ = carried
        switched = opened.story is not self._workspace.story
        self._opener.adopt(carried)
        self._workspace.notice.emit("")  # What it said was about the run before.
        layer = ", without drafts" if opened.committed_only else ""
        rules = f"Switched to the {opened.story.rules} rules{layer}, as the log was recorded." if switched else ""
        if result.difference:
            self._show_difference(f"{name_of(path)} differs", result, rules)
        else:
            steps = count(result.session.now.number, "step")
            self.strip.tell(
                f"✓ {name_of(path)} plays as recorded: {steps}",
                rules,
                notes=result.notes,
                buttons={
                    "Shorten": self._from_here(self._shorten),
                    "Copy bug report": self._from_here(self._copy_bug_report),
                },
            )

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
            if not path.is_file():
                return False
            if is_log(path):
                self._replay(path)
            elif is_save(path):
                self._load_position(path)
            elif _is_console_file(path):
                self._console.open(path)
            elif path.suffix.lower() in (".playlog", ".playsave"):
                # Too damaged to be known by its content. Its own reader says best what is wrong.
                (self._replay if path.suffix.lower() == ".playlog" else self._load_position)(path)
            else:
                return False
            return True
        return False

    def _replay(self, path: Path) -> None:
        work = partial(replay_file, path, self._opener.opened)
        self._opener.run(
            work, partial(self.show_replay, path), partial(show_failure, self._window, "The log was not opened")
        )

    def _load_position(self, path: Path) -> None:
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
            self._show_difference(f"{cause}: your run stops", result)
        elif not result.whole:
            self.strip.tell(f"{cause}: part of your run goes another way", notes=result.notes[::-1])

    def _show_difference(self, subject: str, result: Replay, more: str = "") -> None:
        assert result.difference
        difference, session, at = result.difference, result.session, result.session.now

        def show() -> None:
            session.stand_at(at)
            self._workspace.announce_move()
            self.explaining.emit()
            if difference.card:
                self._workspace.reveal(difference.card)

        story = session.story
        card = f"It goes another way at {name_card(story, difference.card)}." if difference.card else ""
        line = f"That is line {difference.line:,} of the log." if difference.line else ""
        before = "Play stands just before it." if at.number < difference.step else ""
        self.explaining.emit()
        self.strip.tell(
            f"✕ {subject} at step {difference.step:,}",
            " ".join(filter(None, (card, line, before, more))),
            sides=(difference.recorded, difference.actual),
            notes=result.notes,
            buttons={"Show why": show},
        )

    def _shorten(self) -> None:
        run = self._workspace.snapshot()

        def show(short: Session) -> None:
            if short.now.number >= run.now.number:
                self._workspace.notice.emit("No shorter run with the same ending was found.")
                return
            whole = self._workspace.session
            self._workspace.use(short)
            self._workspace.notice.emit("")
            ahead = len(run.steps) - 1 - run.now.number
            self.strip.tell(
                f"✓ Shortened from {run.now.number:,} to {count(short.now.number, 'step')}, with the same ending",
                f"It ends where you stood, without the {count(ahead, 'step')} ahead." if ahead else "",
                buttons={
                    "Save as log…": self._from_here(lambda: self.save_as(self._workspace.snapshot())),
                    "Copy bug report": self._from_here(self._copy_bug_report),
                    "Undo": partial(self._workspace.use, whole),
                },
            )

        self._opener.run(
            lambda report: shorten(run, progress=stage(report, "Shortening")),
            show,
            partial(show_failure, self._window, "The run was not shortened"),
        )

    def _copy_bug_report(self) -> None:
        run = self._workspace.snapshot()

        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._workspace.notice.emit("Copied the bug report, as Markdown.")

        self._start("Writing the report", lambda: bug_report(run), copy, "The report was not copied")

    def _export_transcript(self) -> None:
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
    with path.open("rb") as file:
        head = file.read(_SNIFFED_BYTES).decode("utf-8-sig", "replace")
    if head.startswith("SQLite") or head.lstrip().startswith("{"):
        return False
    # An engine may write megabytes before the plugin's first word.
    return looks_like_console(head) or path.suffix.lower() in _CONSOLE_SUFFIXES
