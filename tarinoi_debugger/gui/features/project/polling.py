"""Keeping a project that comes from the API up to date, and saying how old it is."""

import time
from datetime import timedelta
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from tarinoi_debugger.app.review.older import forget_last_look
from tarinoi_debugger.gui.features.project.polling_setting import want_polling, wants_polling
from tarinoi_debugger.gui.shell.actions import MenuEntry, action, confirm, ticked
from tarinoi_debugger.gui.shell.error_dialog import failure_text, show_failure
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.shell.theme import plain_tooltip
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.sources.api.address import is_address
from tarinoi_debugger.sources.api.certificates import set_ca_file
from tarinoi_debugger.sources.api.errors import NoToken, TokenNeeded, Unreachable
from tarinoi_debugger.sources.api.local_copy import remove_copy
from tarinoi_debugger.sources.api.sync import SyncResult, age_text, sync
from tarinoi_debugger.sources.api.tokens import forget_token

POLL_MILLISECONDS = 3000
_MOST_DOUBLINGS = 4  # Of the rest, while syncs fail.


class LiveSync(QObject):
    """Syncs once when an address is opened, then on request or by polling. `synced`: a sync ended, well or not.

    Only a sync that the user asked for shows progress, or opens a box for a failure.
    """

    synced = Signal()

    def __init__(self, opener: Opener, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._opener, self._workspace, self._window = opener, workspace, window
        self._task: Task | None = None
        self._synced_at: float | None = None
        self._failure: Exception | None = None
        self._failures = 0
        self._tried: int | None = None
        self.age = QLabel(textFormat=Qt.TextFormat.PlainText, indent=8)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._poll)
        self._clock = QTimer(self, interval=1000)
        self._clock.timeout.connect(self._show_age)
        self._polling = ticked(action(self, "Follow c&hanges", self._switch_polling))
        self._while_connected = [
            action(self, "Sync &now", self.sync_now),
            self._polling,
            action(self, "&Disconnect and forget…", self._confirm_forgetting),
        ]
        self.entries: list[MenuEntry] = [
            action(self, "Connect to &Tarinoi…", lambda: self._ask(self._address or "")),
            *self._while_connected,
        ]
        opener.arrived.connect(self._begin)
        opener.changed.connect(self._forget_attempt)
        opener.sync_wanted.connect(self.sync_now)
        opener.token_needed.connect(self._ask)
        self._begin()

    @property
    def _address(self) -> str | None:
        source = self._opener.opened.source
        return source if is_address(source) else None

    def sync_now(self) -> None:
        self._tried = None
        self._sync(asked=True)

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._timer.stop()

    def _begin(self) -> None:
        self.stop()
        address = self._address
        self._failure, self._failures = None, 0
        self._polling.setChecked(wants_polling())
        for entry in self._while_connected:
            entry.setVisible(address is not None)
        self._synced_at = self._opener.opened.synced_at
        self._show_age()
        if address:
            self._clock.start()
            self._timer.start(0)
        else:
            self._clock.stop()

    def _forget_attempt(self) -> None:
        self._tried = None

    def _switch_polling(self) -> None:
        want_polling(self._polling.isChecked())
        if self._polling.isChecked():
            self._timer.start(0)
        else:
            self._timer.stop()

    def _poll(self) -> None:
        if self._opener.busy or QApplication.activeModalWidget():
            self._timer.start(POLL_MILLISECONDS)
        elif not (self._task and self._task.running):
            self._sync(asked=False)

    def _sync(self, *, asked: bool) -> None:
        if not (address := self._address):
            return

        self.stop()
        take, fail = partial(self._take, asked=asked), partial(self._fail, address, asked=asked)
        self._task = task = Task(partial(sync, address), self, take, fail)
        task.finished.connect(self._rest)
        if asked:
            self._workspace.working.emit(task)

    def _take(self, synced: SyncResult, asked: bool) -> None:
        self._synced_at, self._failure, self._failures = time.time(), None, 0
        # Stamps, and not what this sync received: another process may have fetched the change first.
        if synced.rebuilt or synced.stamp not in (self._opener.opened.stamp, self._tried):
            if self._opener.busy:
                self._timer.start(POLL_MILLISECONDS)
            else:
                self._tried = synced.stamp
                self._opener.follow_copy()
        elif asked:
            self._workspace.notice.emit("There is nothing new in Tarinoi.")

    def _fail(self, address: str, error: Exception, asked: bool) -> None:
        is_news = str(error) != str(self._failure)
        self._failure, self._failures = error, self._failures + 1
        if not asked and isinstance(error, NoToken | Unreachable):
            if is_news:
                why = "You have no token to sync it" if isinstance(error, NoToken) else "Tarinoi cannot be reached"
                self._workspace.notice.emit(f"This is the local copy. {why}. To sync, use File › Sync now.")
        elif isinstance(error, TokenNeeded):
            if self._window.isVisible() and not QApplication.activeModalWidget():
                self._ask(address, error)
        elif asked:
            show_failure(self._window, "The project was not synced", error)
        elif is_news:
            self._workspace.notice.emit(f"The project was not synced. {failure_text(error)}")

    def _rest(self) -> None:
        self._show_age()
        # A refused token is not tried again and again: the server might lock the account.
        if self._polling.isChecked() and not isinstance(self._failure, TokenNeeded):
            self._timer.start(POLL_MILLISECONDS << min(self._failures, _MOST_DOUBLINGS))
        self.synced.emit()

    def _show_age(self) -> None:
        self.age.setVisible(self._synced_at is not None)
        if self._synced_at is None:
            return
        seconds = max(0, int(time.time() - self._synced_at))
        age = f"{seconds} s ago" if seconds < 60 else age_text(timedelta(seconds=seconds))
        self.age.setText(f"{_trouble(self._failure)}synced {age}")
        self.age.setToolTip(plain_tooltip(failure_text(self._failure) if self._failure else self._address or ""))

    def _ask(self, address: str, refusal: Exception | None = None) -> None:
        from tarinoi_debugger.gui.features.project.connect_dialog import ConnectDialog

        dialog = ConnectDialog(self._window, address, refusal)
        dialog.connected.connect(self._use)
        dialog.open()

    def _use(self, address: str) -> None:
        if address == self._address:
            self._polling.setChecked(wants_polling())
            self.sync_now()
        else:
            self._opener.open(address)

    def _confirm_forgetting(self) -> None:
        words = (
            f"Forget the token, the CA file and the local copy of {self._address}?\n\nNothing changes in Tarinoi. "
            "To open the project again, you will need a token."
        )
        confirm(self._window, "Disconnect and forget", words, "Forget", self._forget)

    def _forget(self) -> None:
        if address := self._address:

            def erase() -> None:
                forget_token(address)
                set_ca_file(address, None)
                remove_copy(address)
                forget_last_look(address)

            self.stop()
            self._opener.abandon(erase)


def _trouble(failure: Exception | None) -> str:
    if isinstance(failure, TokenNeeded):
        return "⚠ token needed  ·  "
    if isinstance(failure, Unreachable):
        return "offline  ·  "
    return "⚠ sync failed  ·  " if failure else ""
