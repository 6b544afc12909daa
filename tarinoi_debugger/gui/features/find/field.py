"""The Find field of the toolbar."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget
from shiboken6 import isValid

from tarinoi_debugger.analysis.find.matches import Group, Hit, words
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.shell.actions import with_native_keys
from tarinoi_debugger.gui.shell.keys import ENTER, keeps_key
from tarinoi_debugger.gui.shell.tasks import Task, window_first
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Story

if TYPE_CHECKING:
    from tarinoi_debugger.analysis.find.index import FindIndex
    from tarinoi_debugger.gui.features.find.results import FindResults

_CURSOR_MOVES: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_PageDown: 8, Qt.Key.Key_PageUp: -8}
_OWN_KEYS = {*_CURSOR_MOVES, *ENTER, Qt.Key.Key_Escape}
_WIDTH, _HEIGHT, _MARGIN = 600, 560, 8
_INVITATION = (
    "Type words from a line, a speaker, a board or a card id; put a phrase in quotes. "
    "Pick a variable or function to see where it is read, written or called."
)
_KEYS = "↑ ↓ move  ·  Enter shows  ·  Esc closes"
_READING = "Reading the project"
_PARTIAL = "These are only the first matches. Still reading the project"
_MOST_CARDS_AWAITED = 2000


class FindBox(QLineEdit):
    """The index is built in the background, on `prepare` or when Find is first used on a story.

    Until a large project has one, each query gets its first matches.

    `left`: Find is done with the keyboard, and has nothing to give it back to.
    """

    left = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._is_used = False
        self._index: FindIndex | None = None
        self._task: Task | None = None
        self._glance: Task | None = None
        self._came_from: QWidget | None = None
        self._searched: str | None = None
        self._is_interrupted = False
        self.setPlaceholderText(with_native_keys("Find a line, id or name   Ctrl+K"))
        self.setAccessibleName("Find in the project")
        self.setClearButtonEnabled(True)
        self.textEdited.connect(self._open)
        workspace.project_changed.connect(self.clear)
        workspace.story_changed.connect(self._forget_story)
        # Toolbar buttons take no focus, so losing it does not tell that the user has turned to playing.
        workspace.moved.connect(self._make_way)
        workspace.find_requested.connect(self.activate)

    @cached_property
    def results(self) -> "FindResults":
        from tarinoi_debugger.gui.features.find.results import FindResults

        results, self._is_used = FindResults(self), True
        results.chosen.connect(self._go_to)
        return results

    def activate(self, text: str = "") -> None:
        """Take the keyboard. Without `text`, the last search comes back, selected so that typing replaces it."""
        if not self.hasFocus():
            self._came_from = QApplication.focusWidget()
        if text:
            self.setText(text)
        self.activateWindow()
        self.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.selectAll()
        self._open()

    def prepare(self) -> None:
        if self._index is None and self._task is None:
            self._task = Task(partial(_index, self.workspace.story), self, self._use_index, self._show_failure)
            self._task.progressed.connect(self._show_progress)

    def _open(self) -> None:
        self.prepare()
        if self._searched != self.text():
            self._search()
        window = self.window()
        if self.results.parentWidget() is not window:
            self.results.setParent(window)
            window.installEventFilter(self)
        self._place()
        self.results.show()
        self.results.raise_()

    def _search(self) -> None:
        window_first()
        query, story = self.text(), self.workspace.story
        self._cancel_glance()
        if not words(query):
            self.results.present(_INVITATION)
        elif self._index is None:
            self.results.present(f"{_READING}…")
            if story.card_count > _MOST_CARDS_AWAITED:
                self._glance = Task(partial(_first_matches, story, query), self, self._show_first, urgent=True)
        elif groups := self._index.search(query):
            self.results.present(_KEYS, groups, words(query))
        else:
            self.results.present(f"Nothing in this project matches “{shorten(query)}”.")
        self._searched = query

    def _show_first(self, groups: list[Group]) -> None:
        if groups:
            self.results.present(f"{_PARTIAL}…", groups, words(self.text()), is_partial=True)
            self._place()

    def _place(self) -> None:
        window = self.window()
        corner = self.mapTo(window, QPoint(self.width(), self.height() + 3))
        width = min(max(_WIDTH, self.width()), window.width() - 2 * _MARGIN)
        height = min(self.results.height_for(width), _HEIGHT, window.height() - corner.y() - _MARGIN)
        self.results.setGeometry(max(_MARGIN, corner.x() - width), corner.y(), width, height)

    def _show_progress(self, _label: str, done: int, total: int) -> None:
        if words(self.text()):
            doing = _PARTIAL if self.results.list.count() else _READING
            self.results.note.setText(f"{doing}: {done:,} of {total:,} cards. Esc cancels.")

    def _show_failure(self, error: Exception) -> None:
        self._cancel_glance()
        self._task = self._searched = None
        self.results.present(f"The project cannot be searched: {error}")

    def _use_index(self, index: "FindIndex") -> None:
        self._index, self._task, self._searched = index, None, None
        self._cancel_glance()
        if self.results.isVisible():
            picked = self.results.picked
            self._open()
            self.results.return_to(picked)

    def _cancel_glance(self) -> None:
        if self._glance:
            self._glance.cancel()
            self._glance = None

    def _cancel_indexing(self) -> None:
        self._cancel_glance()
        if self._task:
            self._task.cancel()
            self._task = self._searched = None

    def _forget_story(self) -> None:
        if self._index is None or self._index.story is not self.workspace.story:
            self._cancel_indexing()
            self._index = self._searched = None
            if self._is_used:
                self.results.present("")
                self._is_interrupted = self.results.isVisible()

    def _make_way(self) -> None:
        """A reload is a move too, but not the user's, so their search is made again."""
        interrupted, self._is_interrupted = self._is_interrupted, False
        if self._is_used:
            (self._open if interrupted else self.results.hide)()

    def _go_to(self, hit: Hit) -> None:
        if hit.kind in ("variable", "function"):
            self.activate(hit.key)
            return
        self._leave()
        if hit.kind == "board":
            self.workspace.reveal_board(hit.key)
        else:
            self.workspace.reveal(hit.key)

    def _leave(self) -> None:
        self.results.hide()
        self.clearFocus()
        if self._came_from and isValid(self._came_from):
            self._came_from.setFocus()
        else:
            self.left.emit()
        self._came_from = None

    def event(self, event: QEvent) -> bool:
        return keeps_key(event, _OWN_KEYS) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key not in _OWN_KEYS:
            super().keyPressEvent(event)
        elif key == Qt.Key.Key_Escape:
            if words(self.text()):
                self._cancel_indexing()
            self._leave()
        elif not self.results.isVisible():
            self._open()
        elif key in _CURSOR_MOVES:
            self.results.move_cursor(_CURSOR_MOVES[key])
        else:
            self.results.choose_current()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._open()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.results.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.results.isVisible():
            self._place()
        elif event.type() == QEvent.Type.MouseButtonPress and not self.results.underMouse():
            self.results.hide()
        return False


def _index(story: Story, progress: Progress) -> "FindIndex":
    """The import brings NumPy, so it too is left to the task."""
    from tarinoi_debugger.analysis.find.index import FindIndex

    return FindIndex(story, progress)


def _first_matches(story: Story, query: str, progress: Progress) -> list[Group]:
    from tarinoi_debugger.analysis.find.index import first_matches

    return first_matches(story, query, progress)
