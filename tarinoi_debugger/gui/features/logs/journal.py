"""Every run is logged into the data folder as it happens. A log whose lock outlives its window marks a crash."""

import secrets
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

from PySide6.QtCore import QLockFile, QObject, Signal

from tarinoi_debugger.app.playing.kept_runs import make_current, runs_folder
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.limits import MEGABYTE
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.playlog import Recorder
from tarinoi_debugger.session.run.session import Session

MOST_RUNS = 100
MOST_BYTES = 200 * MEGABYTE
STEPS_AT_ONCE = 2000
_CLOSING_SECONDS = 0.1


class Journal(QObject):
    """One file for each session that has a step. Each project has a folder of them.

    A session that arrives with many steps is written in a task, and `caught_up` is sent when that is done.
    A run that was carried over whole takes the place of its earlier file, so that it is listed once.
    """

    caught_up = Signal()

    def __init__(self, opener: Opener, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.enabled = True
        self.path: Path | None = None
        self._opener, self._workspace = opener, workspace
        self._session: Session | None = None
        self._recorder: Recorder | None = None
        self._lock: QLockFile | None = None
        workspace.moved.connect(self._keep_up)
        opener.open_log = lambda: self.path

    def folder(self) -> Path:
        return runs_folder(self._opener.opened.source)

    def take_crashed(self) -> Path | None:
        """The open project's latest run that was not closed properly. It is returned only once."""
        with suppress(OSError, InputError):
            locked = [lock.with_suffix("") for lock in self.folder().glob("*.playlog.lock")]
            crashed = [log for log in locked if _is_abandoned(log) and log.is_file() and log.stat().st_size]
            return max(crashed, key=lambda log: log.stat().st_mtime_ns, default=None)
        return None

    def close(self) -> None:
        recorder, lock = self._recorder, self._lock
        self._recorder = self._lock = self.path = None
        if recorder:
            # Closing waits for a large project's fingerprint, which the window must not.
            closing = Thread(target=_close_quietly, args=(recorder,))
            is_slow = recorder.is_hashing
            closing.start()
            closing.join(0 if is_slow else _CLOSING_SECONDS)
        if lock:
            lock.unlock()

    def _keep_up(self) -> None:
        session = self._workspace.session
        try:
            if session is not self._session and self.enabled:
                self.close()
                self._session = None
                if len(session.steps) > 1 or session.from_save:
                    self._begin(session)
            if self._recorder:
                self._recorder.sync()
        except (InputError, OSError) as error:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        self.close()
        self._workspace.notice.emit(f"This run is no longer being logged, so a crash would lose it. {error}")

    def _begin(self, session: Session) -> None:
        self._session = session  # First, so that a failure is told once and not at every step.
        folder = self.folder()
        _prune(folder.parent)
        self.path = path = folder / f"{time.strftime('%Y-%m-%d %H.%M.%S')} {secrets.token_hex(3)}.playlog"
        self._lock = _lock_of(path)
        self._lock.tryLock(0)
        superseded, self._opener.supersedes = self._opener.supersedes, None

        def written() -> None:
            make_current(path, session)
            if superseded and superseded.parent == folder and _is_abandoned(superseded):
                with suppress(OSError):
                    superseded.unlink()

        if len(session.steps) + sum(branch.number for branch in session.branches) <= STEPS_AT_ONCE:
            self._recorder = Recorder(path, session, session)
            written()
            return

        def take_over(recorder: Recorder) -> None:
            if path != self.path:
                _close_quietly(recorder)
                return
            self._recorder = recorder
            self._keep_up()
            with suppress(InputError):
                written()
            self.caught_up.emit()

        # A recorder only follows steps back from `now`, and those never change, so play can go on meanwhile.
        so_far = self._workspace.snapshot()
        task = Task(lambda _report: Recorder(path, session, so_far), self, take_over)
        task.failed.connect(lambda error: self._give_up(error) if path == self.path else None)


def _close_quietly(recorder: Recorder) -> None:
    with suppress(InputError, OSError):
        recorder.close()


def _lock_of(log: Path) -> QLockFile:
    lock = QLockFile(f"{log}.lock")
    lock.setStaleLockTime(0)  # Stale only when its process is gone, however long a window stays open.
    return lock


def _is_abandoned(log: Path) -> bool:
    """Whether no running window writes this log. A dead window's lock is cleared by asking."""
    lock = _lock_of(log)
    free = lock.tryLock(0)
    lock.unlock()
    return free


def _prune(runs: Path) -> None:
    with suppress(OSError):  # Another window may be pruning too; what is left goes next time.
        logs = sorted(((log.stat(), log) for log in runs.glob("*/*.playlog")), key=lambda pair: -pair[0].st_mtime_ns)
        size = 0
        for kept, (status, log) in enumerate(logs, 1):
            size += status.st_size
            if kept > 1 and (kept >= MOST_RUNS or size > MOST_BYTES) and _is_abandoned(log):
                log.unlink(missing_ok=True)
