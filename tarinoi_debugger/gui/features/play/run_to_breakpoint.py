"""Run to a breakpoint, forward or back. It goes in short bursts, so that the window stays alive."""

import time
from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QAction

from tarinoi_debugger.gui.shell.actions import action, set_tip
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.debug.breakpoints import run_backward, run_forward
from tarinoi_debugger.story.commands import Next
from tarinoi_debugger.story.runner import Phase, refusal

_BURST_SECONDS = 0.04


class RunActions(QObject):
    """While a run lasts, `forward` stops it, and so does any other move."""

    def __init__(self, workspace: Workspace, start: QAction, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._start = start
        self._run: Iterator[str] | None = None
        self._announcing = False
        self._timer = QTimer(self, singleShot=True, interval=1)
        self._timer.timeout.connect(self._burst)
        self.forward = action(self, "", self._forward, "F8", image="run")
        self.backward = action(self, "Run back to brea&kpoint", self._backward, "Shift+F8")
        workspace.moved.connect(self._moved)
        self._moved()

    def _forward(self) -> None:
        workspace, session = self._workspace, self._workspace.session
        if self._run:
            self._finish("Stopped.")
            return
        if workspace.follows_game and not session.following:
            # The game's own player dismisses its lines, so this only moves it on once.
            self._start.trigger() if session.now.state.phase is Phase.IDLE else workspace.do(Next())
            return
        if session.now.state.phase is Phase.IDLE and not session.following:
            self._start.trigger()
            if workspace.hit():
                return
        self._run = run_forward(session, workspace.breakpoints, workspace.standing_pins)
        self._burst()

    def _backward(self) -> None:
        self._run = run_backward(self._workspace.session, self._workspace.breakpoints)
        self._burst()

    def _burst(self) -> None:
        if self._run is None:
            return
        deadline, outcome = time.monotonic() + _BURST_SECONDS, ""
        for outcome in self._run:
            if not outcome and time.monotonic() > deadline:
                self._announcing = True
                self._workspace.announce_move()
                self._announcing = False
                self._timer.start()
                return
        self._finish(outcome)

    def _finish(self, outcome: str) -> None:
        self._workspace.announce_move()
        self._workspace.remark.emit(outcome)

    def _moved(self) -> None:
        if not self._announcing:
            self._run = None
        session = self._workspace.session
        can_start = session.now.state.phase is Phase.IDLE and self._start.isEnabled()
        self.forward.setEnabled(
            bool(self._run or session.following or can_start or not refusal(session.now.state, Next()))
        )
        self.forward.setText("Stop &running" if self._run else "&Run to breakpoint")
        set_tip(self.forward, "Stop here" if self._run else "Go on until a breakpoint is hit or play needs you")
        self.backward.setEnabled(session.now.parent is not None)
