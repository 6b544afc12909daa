"""The status bar: what play waits for, passing notices, and the progress of long work."""

import re

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy, QStatusBar

from tarinoi_debugger.gui.shell.actions import named, tool_button
from tarinoi_debugger.gui.shell.tasks import Task, show_progress
from tarinoi_debugger.gui.shell.theme import isolate_quotes, plain_tooltip
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Cause, Ended, Halted, PinNeeded, Said
from tarinoi_debugger.story.phrases import call_text, shorten
from tarinoi_debugger.story.runner import Phase, State
from tarinoi_debugger.story.story import Story

_NOTICE_MILLISECONDS = 12_000
_INDENT = 8
_CHOICE = "Waiting for your choice"


class _Notice(QLabel):
    """Too long for its room, it ends in an ellipsis."""

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect().adjusted(_INDENT, 0, 0, 0)
        fitted = self.fontMetrics().elidedText(isolate_quotes(self.text()), Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, fitted)


class _Place(QLabel):
    """A label that may change its size has the whole window laid out for each new text, so this one seldom does."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, indent=_INDENT)
        self._texts = "", ""

    def show_place(self, waiting: str, place: str) -> None:
        self._texts = waiting + place, _CHOICE + place
        self._fit()
        self.setText(waiting + place)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def _fit(self) -> None:
        metrics = self.fontMetrics()
        width = max(metrics.horizontalAdvance(re.sub(r"\d", "0", text)) for text in self._texts)
        self.setFixedSize(_INDENT + width + 1, metrics.height())


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self.setMinimumWidth(1)  # Or else long work would push the window off a small screen.
        self._workspace = workspace
        self._task: Task | None = None
        self._remarked_on: Step | None = None
        self.waiting, self._work = _Place(), QLabel(textFormat=Qt.TextFormat.PlainText, indent=_INDENT)
        self.notice = _Notice(textFormat=Qt.TextFormat.PlainText)
        self.waiting.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.notice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar = named(QProgressBar(textVisible=False), "Progress")
        self._bar.setFixedSize(160, 6)
        self.cancel = tool_button("Cancel", lambda: self._task.cancel() if self._task else None)
        self.cancel.setStyleSheet("padding: 0 7px")
        self.addWidget(self.waiting)
        self.addWidget(self.notice, 1)
        for widget in (self._work, self._bar, self.cancel):
            self.addPermanentWidget(widget)
        self._expiry = QTimer(self, singleShot=True, interval=_NOTICE_MILLISECONDS)
        self._expiry.timeout.connect(lambda: self._show_notice(""))
        workspace.working.connect(self.watch)
        workspace.notice.connect(self._show_notice)
        workspace.remark.connect(self._show_remark)
        workspace.moved.connect(self._show_play)
        self._show_play()
        self._show_task(None)

    def watch(self, task: Task) -> None:
        """Show the task's progress, with a button that cancels it, until it finishes or another is watched."""
        self._show_task(task)
        task.progressed.connect(self._show_progress)
        task.finished.connect(lambda: self._show_task(None) if self._task is task else None)

    def _show_task(self, task: Task | None) -> None:
        self._task = task
        if task:  # A bar repaints the window as soon as it is set, which would lengthen the pause at a task's end.
            self._show_progress("", 0, 0)
        for widget in (self._work, self._bar, self.cancel):
            widget.setVisible(task is not None)

    def _show_progress(self, label: str, done: int, total: int) -> None:
        self._work.setText(shorten(label))
        show_progress(self._bar, done, total)

    def _show_remark(self, text: str) -> None:
        self._show_notice(text)
        self._remarked_on = self._workspace.session.now

    def _show_notice(self, text: str) -> None:
        self._remarked_on = None
        self.notice.setText(" ".join(text.split()))
        self.notice.setToolTip(plain_tooltip(text))
        if text:
            self._expiry.start()

    def _show_play(self) -> None:
        now = self._workspace.session.now
        if self._remarked_on and self._remarked_on is not now:
            self._show_notice("")
        place = f"  ·  visit {now.visit}  ·  step {now.number:,}" if now.visit else ""
        self.waiting.show_place(_waiting_for(self._workspace.story, now.state), place)


def _waiting_for(story: Story, state: State) -> str:
    if state.phase is Phase.PAUSED:
        return "Paused between cards"
    match state.prompt:
        case Said():
            return "Waiting for Next"
        case Asked():
            return _CHOICE
        case PinNeeded():
            return "Waiting for you to pick a pin"
        case Halted():
            return "An effect failed: Next tries it again"
        case AnswerNeeded(shares=shares) if shares:
            return "Waiting for a draw: press Next, or force an arm"
        case AnswerNeeded(function, args):
            return f"Waiting for the result of {shorten(call_text(function, args, story))}"
        case Ended(cause=cause):
            return "The dialogue has ended" if cause is Cause.FLOW_END else "Dead end"
    return "Not playing: press Start"
