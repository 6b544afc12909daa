"""Who gets Space, Enter and the digits: play, or the control that has the focus."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLineEdit, QWidget
from shiboken6 import isValid

from tarinoi_debugger.gui.shell.keys import PRESSING
from tarinoi_debugger.gui.widgets.banner import Banner
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.edits import Edit

Key = Qt.Key
_ARROW_KEYS = (Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right)
_BY_KEYBOARD = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)


class PlayKeys(QObject):
    """The keys are the window's shortcuts, so play gets them wherever the focus is, with two exceptions.

    A text field keeps them all. Any other control but the board that was reached by Tab or the arrows keeps Space and
    Enter until play next moves, or nobody could work it without a mouse.
    """

    def __init__(self, workspace: Workspace, board: QWidget) -> None:
        super().__init__(board)
        self._workspace, self._board = workspace, board
        self._browsing = False
        self._playing = False  # Play has moved since a control was last reached.
        workspace.moved.connect(self._note_move)
        board.installEventFilter(self)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._watch)

    def take_from_text_field(self) -> None:
        """A dialogue has begun, so the next Space is meant for it."""
        if isinstance(QApplication.focusWidget(), QLineEdit):
            self._board.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent):
            self._browsing, self._playing = event.reason() in _BY_KEYBOARD, False
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            # At a menu Next is disabled, and one Space too many would flip the variable that was last clicked.
            stray = self._playing and not self._browsing and event.key() in PRESSING
            return stray and watched.inherits("RowList")
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            # A drop-down picks its entry on this very event.
            if watched is self._board or QApplication.activePopupWidget():
                return False
            if event.key() == Key.Key_E and event.modifiers() == Qt.KeyboardModifier.ControlModifier:
                return True  # On X11 a text field would take Export's key for "go to the end of the line".
            if event.key() in _ARROW_KEYS and not event.modifiers() & Qt.KeyboardModifier.AltModifier:
                self._browsing = True
            elif event.key() in PRESSING and (self._browsing or isinstance(watched, QLineEdit)):
                event.accept()
                return True
            elif event.key() in PRESSING and isinstance(watched, QAbstractItemView):
                return True  # Unaccepted, so that the shortcut wins.
        return False

    def _watch(self, old: QWidget | None, new: QWidget | None) -> None:
        if new:
            new.installEventFilter(self)
            # Qt hands the focus of a hidden panel to whatever is next, and a text field there would swallow the keys.
            if old and isValid(old) and _is_put_away(old, new):
                self._board.setFocus()

    def _note_move(self) -> None:
        if not isinstance(self._workspace.session.now.command, Edit):
            self._browsing, self._playing = False, True


def _is_put_away(old: QWidget, new: QWidget) -> bool:
    """Whether the focus has left a panel or a banner because that went out of sight."""
    part: QWidget | None = old
    while part and not isinstance(part, Panel | Banner):
        part = part.parentWidget()
    return part is not None and not part.isVisible() and part.window() is new.window()
