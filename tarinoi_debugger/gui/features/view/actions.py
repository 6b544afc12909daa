"""Zoom, following play, the text size and the theme."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from tarinoi_debugger.gui.board.canvas import Canvas
from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.shell.actions import ChoiceMenu, MenuEntry, action, ticked
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.shell.text_size import TEXT_SIZES, apply_text_size, text_size
from tarinoi_debugger.gui.shell.theme import MODES, apply_theme
from tarinoi_debugger.gui.workspace.workspace import Workspace


class BoardActions(QObject):
    def __init__(self, workspace: Workspace, board: BoardView, in_sight: Callable[[], Canvas[Any]]) -> None:
        super().__init__(board)
        self._workspace, self._board = workspace, board
        self._follow = ticked(action(self, "F&ollow play", self._toggle_following, "Ctrl+Shift+L"), board.following)
        board.following_changed.connect(lambda: self._follow.setChecked(board.following))
        self._locate = action(self, "Show the &current card", self._show_current, "Ctrl+L")
        workspace.moved.connect(self._update)
        self._update()
        self.entries: list[MenuEntry] = [
            action(self, "Zoom &in", lambda: in_sight().zoom_in(), "Ctrl++", "Ctrl+="),
            action(self, "Zoom o&ut", lambda: in_sight().zoom_out(), "Ctrl+-"),
            action(self, "&Actual size", lambda: in_sight().zoom_to_actual(), "Ctrl+Shift+0"),
            action(self, "Fit the &board", lambda: in_sight().fit(), "Ctrl+0"),
            None,
            self._follow,
            self._locate,
        ]

    def _toggle_following(self) -> None:
        self._board.following = self._follow.isChecked()

    def _show_current(self) -> None:
        if card := self._workspace.session.now.state.card:
            self._workspace.reveal(card)

    def _update(self) -> None:
        self._locate.setEnabled(self._workspace.session.now.state.card is not None)


class TextSizeMenu(QMenu):
    def __init__(self, window: QWidget) -> None:
        super().__init__("Text si&ze", window)
        self._larger = action(self, "&Larger", lambda: self._step(1), "Ctrl+.", "Ctrl+>")
        self._smaller = action(self, "&Smaller", lambda: self._step(-1), "Ctrl+,", "Ctrl+<")
        self._normal = action(self, "&Normal", lambda: self._choose(100))
        self.addActions([self._larger, self._smaller, self._normal])
        self._update()

    def _step(self, by: int) -> None:
        self._choose(TEXT_SIZES[TEXT_SIZES.index(text_size()) + by])

    def _choose(self, percent: int) -> None:
        settings().setValue("text_size", percent)
        if isinstance(application := QApplication.instance(), QApplication):
            apply_text_size(application, percent)
        self._update()

    def _update(self) -> None:
        self._larger.setEnabled(text_size() < TEXT_SIZES[-1])
        self._smaller.setEnabled(text_size() > TEXT_SIZES[0])
        self._normal.setEnabled(text_size() != 100)


def remembered_text_size() -> int:
    return next((size for size in TEXT_SIZES if str(size) == str(settings().value("text_size"))), 100)


def remembered_theme() -> str:
    mode = settings().value("theme")
    return str(mode) if mode in MODES else "system"


def theme_menu(window: QWidget) -> ChoiceMenu:
    menu = ChoiceMenu("&Theme", _choose_theme, window)
    menu.offer({"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}, remembered_theme())
    return menu


def _choose_theme(mode: str) -> None:
    settings().setValue("theme", mode)
    if isinstance(application := QApplication.instance(), QApplication):
        apply_theme(application, mode)
