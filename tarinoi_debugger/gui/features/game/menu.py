"""The Game menu, and the clock that keeps the window in step with a running game."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QInputDialog, QWidget

from tarinoi_debugger.app.live.attachment import Attachment
from tarinoi_debugger.app.logs.replay import Carried
from tarinoi_debugger.app.opening import OpenProject
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.features.game.banner import Deeds, GameBanner
from tarinoi_debugger.gui.shell.actions import MenuEntry, action, show_error, ticked
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.widgets.file_dialogs import ask_to_open
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.live.following import Follower, Parting
from tarinoi_debugger.session.live.messages import DEFAULT_PORT
from tarinoi_debugger.session.playlog import Replay, carry_over
from tarinoi_debugger.session.run.session import Session

PORT_SETTING = "game/port"
_POLL_MS = 10
_IDLE_POLL_MS = 100
# Showing a step costs far more than following one, so a busy game is shown a few times a second.
_REST_SECONDS = 0.08
_REST_WHILE_LOOKING_BACK = 0.5


class GameMenu(QObject):
    """`explaining`: play stands at what the debugger expected, so Why should be in view."""

    explaining = Signal()

    def __init__(self, opener: Opener, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._opener, self._workspace, self._window = opener, workspace, window
        self.attachment = Attachment(workspace, lambda: opener.opened, workspace.notice.emit)
        self._presented: Follower | None = None
        self._own: tuple[OpenProject, Session] | None = None  # The run that the game's took the place of.
        self._was_showing = False
        self._wanted = True  # Whether the next run that the game's records make is to be shown.
        self._rest_until = 0.0
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._tick)
        self._listen = ticked(action(self, "&Listen for a game", self._toggle_listening, "Ctrl+Shift+A"))
        self._file = ticked(action(self, "Follow a growing &file…", self._toggle_file))
        self._to_game = action(self, "&Go to the game’s step", self.go_to_game, "Ctrl+End")
        self._to_own = action(self, "Return to &my own run", self._return_to_own)
        self._release = action(self, "Let the game go &on", self.attachment.release, "Ctrl+F8")
        self._drive = action(self, "&Play this in the game", self.play_this, "Ctrl+Shift+G")
        self.entries: list[MenuEntry] = [
            self._listen,
            action(self, "Change the po&rt…", self._ask_for_port),
            self._file,
            None,
            self._drive,
            self._release,
            None,
            self._to_game,
            self._to_own,
        ]
        deeds = Deeds(
            self.go_to_game, self.play_this, self._return_to_own, self._explain, self._show_parting, self.stop
        )
        self.banner = GameBanner(self.attachment, workspace, deeds, self._has_own_run)
        workspace.moved.connect(self._show_state)
        opener.carried.connect(self._follow_reload)
        opener.arrived.connect(self._follow_project)
        self._show_state()

    def listen(self) -> bool:
        try:
            self.attachment.listen(_port())
        except InputError as error:
            show_error(self._window, "The debugger cannot listen for a game", str(error))
        self._start()
        return self.attachment.listener is not None

    def follow_file(self, path: str | Path) -> None:
        self.attachment.follow_log(Path(path))
        self._start()

    def stop(self) -> None:
        """A game that is held goes on."""
        self.attachment.stop()
        self._show_state()

    def play_this(self) -> None:
        attachment = self.attachment
        if not (attachment.listener or self.listen()):
            return
        try:
            attachment.play_in_game(self._workspace.session)
        except InputError as error:
            show_error(self._window, "This cannot be played in the game", str(error))
        else:
            if attachment.game:
                self.go_to_game()
        self._show_state()

    def go_to_game(self) -> None:
        if follower := self.attachment.follower:
            follower.session.stand_at(follower.tip)
            self._show_game()

    def _start(self) -> None:
        self._timer.start()
        self._show_state()

    def _tick(self) -> None:
        attachment = self.attachment
        self._was_showing = self._is_showing()
        attachment.poll()
        if attachment.news and (attachment.urgent or time.monotonic() >= self._rest_until):
            self._digest()
        elif not (attachment.listener or attachment.log or attachment.news):
            self._timer.stop()
        connected = attachment.listener and attachment.listener.game
        if self._timer.interval() != (interval := _POLL_MS if connected or attachment.news else _IDLE_POLL_MS):
            self._timer.setInterval(interval)

    def _digest(self) -> None:
        attachment, workspace = self.attachment, self._workspace
        stood, held = workspace.session.now, attachment.held_at
        last = workspace.session.steps[-1]
        attachment.digest()
        follower = attachment.follower
        if follower and follower is not self._presented:
            self._presented, wanted, self._wanted = follower, self._wanted, True
            if wanted:
                self._show_game()
        elif workspace.session.now is not stood or workspace.session.steps[-1] is not last:
            workspace.announce_move()
        self._show_state()
        if (
            attachment.held_at
            and not held
            and self._is_showing()
            and follower
            and workspace.session.now is follower.tip
        ):
            workspace.reveal(attachment.held_at)
        looking_back = follower is not None and follower.session.now is not follower.tip
        behind = attachment.run is not None and attachment.run.behind
        rest = 0 if behind else _REST_WHILE_LOOKING_BACK if looking_back and self._is_showing() else _REST_SECONDS
        self._rest_until = time.monotonic() + rest

    def _is_showing(self) -> bool:
        follower = self.attachment.follower
        return follower is not None and follower.session is self._workspace.session

    def _show_game(self) -> None:
        run, workspace = self.attachment.run, self._workspace
        if not (run and run.follower):
            return
        if self._is_showing():
            workspace.announce_move()
            return
        if not self._was_showing and len(workspace.session.steps) > 1:
            self._own = self._opener.opened, workspace.session
        self._adopt(run.opened, run.follower.session)

    def _has_own_run(self) -> bool:
        return self._own is not None and self._own[0].project is self._opener.opened.project and self._is_showing()

    def _return_to_own(self) -> None:
        if self._own:
            self._adopt(*self._own)

    def _adopt(self, opened: OpenProject, session: Session) -> None:
        rules = self._workspace.story.rules
        self._workspace.select(None)
        if opened.story is self._workspace.story:
            self._workspace.use(session)
        else:
            self._opener.adopt(Carried(opened, Replay(session, None, []), partial(carry_over, session)))
        self._was_showing = self._is_showing()
        switched = opened.story.rules != rules
        self._workspace.notice.emit(f"Switched to the {opened.story.rules} rules." if switched else "")

    def _follow_reload(self) -> None:
        run, opened = self.attachment.run, self._opener.opened
        if run and not self.attachment.live:
            self.attachment.run = None
        elif (
            run
            and opened.story is not run.opened.story
            and (self._was_showing or opened.project is not run.opened.project)
        ):
            self._wanted = self._was_showing
            self.attachment.play_on(opened, as_the_game_does=not self._was_showing)
            if self._wanted:
                QTimer.singleShot(0, self, self._digest)  # Before the next tick takes this copy for the user's own run.
        self._show_state()

    def _follow_project(self) -> None:
        self._own, self._wanted = None, True
        self.attachment.stop_driving()
        if self.attachment.live:
            self.attachment.play_on(self._opener.opened, as_the_game_does=True)
        else:
            self.attachment.run = None
        self._show_state()

    def _show_parting(self, parting: Parting) -> None:
        if follower := self.attachment.follower:
            follower.session.stand_at(parting.actual)
            self._show_game()

    def _explain(self, parting: Parting) -> None:
        if follower := self.attachment.follower:
            session = follower.session
            session.stand_at(parting.expected)
            decided = session.steps[min(parting.difference.step, parting.expected.number)]
            if (
                decided.decision
                and decided.parent
                and decided.state.prompt is not None
                and not decided.state.open_options
            ):
                session.stand_at(decided.parent if decided.state.in_visit else decided)
            self._show_game()
            self.explaining.emit()

    def _toggle_listening(self) -> None:
        self.stop() if self.attachment.listener else self.listen()

    def _toggle_file(self) -> None:
        if self.attachment.log:
            self.stop()
        else:
            self._file.setChecked(False)
            ask_to_open(self._window, "Follow a log as it grows", "Play logs (*.playlog *.jsonl)", self.follow_file)

    def _ask_for_port(self) -> None:
        dialog = QInputDialog(self._window)
        dialog.setWindowTitle("Change the port")
        dialog.setLabelText(
            f"The port that your game connects to. The add-ons use {DEFAULT_PORT} unless told otherwise."
        )
        dialog.setIntRange(1024, 65535)
        dialog.setIntValue(_port())
        dialog.intValueSelected.connect(self._use_port)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _use_port(self, port: int) -> None:
        settings().setValue(PORT_SETTING, port)
        if self.attachment.listener and self.attachment.listener.port != port:
            self.listen()

    def _show_state(self) -> None:
        attachment, session = self.attachment, self._workspace.session
        follower = attachment.follower
        self._listen.setChecked(attachment.listener is not None)
        self._file.setChecked(attachment.log is not None)
        self._drive.setEnabled(session.story.format.has_plugins and session.now.state.start is not None)
        self._release.setEnabled(attachment.held_at is not None)
        self._to_game.setEnabled(
            follower is not None and (session is not follower.session or session.now is not follower.tip)
        )
        self._to_own.setEnabled(self._has_own_run())
        self.banner.refresh()


def _port() -> int:
    stored = str(settings().value(PORT_SETTING, ""))
    return int(stored) if stored.isdecimal() and int(stored) <= 65535 else DEFAULT_PORT
