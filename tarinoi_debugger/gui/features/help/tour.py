"""A guided tour of the sample. Each stop rings a real control, and waits for the user to do what it says."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QPaintEvent, QPen
from PySide6.QtWidgets import QMainWindow, QToolButton, QWidget

from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.gui.shell.actions import action, with_native_keys
from tarinoi_debugger.gui.shell.docks import Dock
from tarinoi_debugger.gui.shell.drawing import smooth_painter
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.banner import Banner
from tarinoi_debugger.gui.widgets.rows import RADIUS, Lead, Row, TextSpan, link, words
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.events import Asked, Cause, Ended

_BELL = "is37hp3C-AhSMftdYF3Ar"
_TUNE = "P8cV8Hjv_1PlHMGKzc3nb"
_BENCH = "epTBM6X2LvmiKkWIM2E89"
_OFFERED = "tour/offered"


@dataclass(frozen=True)
class TourStop:
    """`target` names a panel or a toolbar button."""

    title: str
    target: str
    text: str
    done: Callable[[Session], bool]


def _at_menu(run: Session) -> bool:
    return isinstance(run.now.state.prompt, Asked)


def _at_dead_end(run: Session) -> bool:
    return isinstance(ending := run.now.state.prompt, Ended) and ending.cause is not Cause.FLOW_END


_STOPS = (
    TourStop(
        "Play the board",
        "Start",
        "These cards lie where their author put them. Press Start (F5) to ring the bell.",
        lambda run: run.now.state.in_visit,
    ),
    TourStop(
        "Go on",
        "Next",
        "Mrs Pell speaks in the Play panel, and her card is outlined on the board. Press Next (Space).",
        _at_menu,
    ),
    TourStop(
        "Choose",
        "Play",
        "In Play, choose “I've lost the end of a tune” (2). Then press Next until the menu is back.",
        lambda run: _at_menu(run) and _TUNE in run.seen(_BELL),
    ),
    TourStop(
        "Ask why",
        "Why",
        "Two options are now ruled out, and Why gives each reason: one is spent, and one needs five pence. "
        "Click “Set pence to 5” there, or reach it with Ctrl+7 and the arrows.",
        lambda run: isinstance(pence := run.value("player.pence"), int | float) and pence >= 5,
    ),
    TourStop(
        "Go back",
        "Timeline",
        "The option is open. Every move and change is a step in the Timeline. "
        "Click an earlier one, or press Back (Alt+Left).",
        lambda run: run.following is not None,
    ),
    TourStop(
        "Find dead ends",
        "Problems",
        "Meanwhile, every way through the story was tried. Double-click a dead end in Problems to watch it happen, "
        "or press F4 until you come to one.",
        _at_dead_end,
    ),
    TourStop(
        "Talk to someone else",
        "Play",
        "Why says what closed each way out. Outside, a quest runs across five characters, and the world carries over "
        "from one to the next. Click “Talk to…” in Play (Ctrl+T), and pick “The man on the bench”.",
        lambda run: run.now.state.start == _BENCH,
    ),
    TourStop(
        "Find a lost quest",
        "Expectations",
        "His errand has no dead end, yet a player can make it impossible. In Expectations (Ctrl+Shift+X), "
        "double-click “The errand can always be finished” to see how.",
        lambda run: run.value("glove.tea") == "drunk",
    ),
    TourStop(
        "That is the tour",
        "Map",
        "This is the point of no return: the signal box opens only for tea, and the guard got the last cup. "
        "Map (Ctrl+M) shows how the dialogues depend on each other. Now drop your own project on the window.",
        lambda _: False,
    ),
)


class Tour(QObject):
    """`banner` belongs above the board. `ring` lies on the control that the current stop is about."""

    def __init__(self, opener: Opener, workspace: Workspace, window: QMainWindow) -> None:
        super().__init__(window)
        self._opener, self._workspace, self._window = opener, workspace, window
        self._stop: int | None = None
        self._awaits_sample = False
        self.banner = Banner("Tour")
        self.ring: _Ring | None = None
        self._leave = action(self, "&Leave the tour", self._end, "Shift+F1")
        self._leave.setEnabled(False)
        self.entries = [action(self, "Take the &tour", self._ask_for_sample, "F1"), self._leave]
        opener.arrived.connect(self._project_opened)
        workspace.moved.connect(self._moved)

    def offer(self) -> None:
        """Only the first time that the window opens on the sample."""
        if self._opener.opened.source == SAMPLE and not settings().contains(_OFFERED):
            settings().setValue(_OFFERED, True)
            self._leave.setEnabled(True)
            self.banner.tell(self._invitation)

    def _ask_for_sample(self) -> None:
        if self._opener.opened.source == SAMPLE:
            self._begin()
        else:
            self._awaits_sample = True
            self._opener.open(SAMPLE)

    def _project_opened(self) -> None:
        wanted = self._awaits_sample and self._opener.opened.source == SAMPLE
        self._end()
        if wanted:
            self._begin()

    def _begin(self) -> None:
        workspace, self._stop = self._workspace, None
        workspace.go_to(0)
        workspace.select(None)
        workspace.reveal_board(workspace.story[_BELL].board)
        self._leave.setEnabled(True)
        self._show(0)

    def _moved(self) -> None:
        if self._stop is not None and _STOPS[self._stop].done(self._workspace.session):
            self._show(self._stop + 1)

    def _show(self, stop: int) -> None:
        self._stop = stop
        self._point_at(self._find(_STOPS[stop].target))
        self.banner.tell(lambda: self._rows(stop))

    def _end(self) -> None:
        self._stop, self._awaits_sample = None, False
        self._leave.setEnabled(False)
        self._point_at(None)
        self.banner.hide()

    def _find(self, name: str) -> QWidget | None:
        if dock := self._window.findChild(Dock, name):
            dock.bring_forward()
            return dock.widget()
        buttons = self._window.findChildren(QToolButton)
        return next((button for button in buttons if button.text().replace("&", "") == name), None)

    def _point_at(self, target: QWidget | None) -> None:
        if self.ring:
            self.ring.hide()
            self.ring.deleteLater()
        self.ring = _Ring(target) if target else None

    def _heading(self, runs: tuple[TextSpan, ...], way_out: str) -> Row:
        """Its pill has the colour of the ring."""
        mark = words("Tour", colors().warning, bold=True, small=True)
        return Row(runs=runs, mark=mark, lead=Lead.PILL, aside=link(way_out, self._end))

    def _invitation(self) -> list[Row]:
        c = colors()
        runs = (
            words("New here? ", c.text, bold=True),
            link("Take the tour", self._begin),
            words(" of this sample (F1). It has eight steps.", c.text),
        )
        return [self._heading(runs, "No thanks")]

    def _rows(self, number: int) -> list[Row]:
        c, stop, last = colors(), _STOPS[number], len(_STOPS) - 1
        title = words(stop.title, c.text, bold=True)
        if number == last:
            heading = self._heading((title,), "Close")
        else:
            progress = words(f"   {number + 1} of {last}   ", c.muted)
            heading = self._heading((title, progress, link("Skip", self._show, number + 1)), "Leave the tour")
        return [heading, Row(runs=(words(with_native_keys(stop.text), c.text),), space=2)]


class _Ring(QWidget):
    """An outline that keeps to its parent's edge, and lets every click through."""

    def __init__(self, target: QWidget) -> None:
        super().__init__(target)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(target.rect())
        target.installEventFilter(self)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.setPen(QPen(colors().warning, 3))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), RADIUS, RADIUS)
