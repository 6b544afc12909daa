"""An exception that nobody expected: one dialog tells of it, and the window and its run carry on."""

import platform
import sys
import threading
import traceback
from contextlib import suppress
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QMainWindow, QWidget

from tarinoi_debugger import __version__
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.shell.actions import show_error
from tarinoi_debugger.gui.shell.application import top_level_widgets
from tarinoi_debugger.gui.shell.text_dialog import TextDialog
from tarinoi_debugger.gui.shell.theme import mono_font
from tarinoi_debugger.sources.api.tokens import without_tokens

MOST_KINDS = 20
_MOST_FRAMES = 40
_LONGEST_LINE = 1000
_EXPLANATION = (
    "The debugger ran into a fault of its own, so what it was just doing may be unfinished. Your project is untouched, "
    "and you can carry on with the run. To report the fault, copy the details. They may quote your story."
)


class FaultDialog(TextDialog):
    """Copy has the focus, so that a Space meant for Play does not dismiss it unread."""

    def __init__(self) -> None:
        system = f"Tarinoi Debugger {__version__}, Python {platform.python_version()}, Qt {qVersion()}"
        details = f"{system}, {platform.platform()}"
        super().__init__(None, "Something went wrong", _EXPLANATION, "Details of the fault", details)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.resize(720, 420)
        self.text.setFont(mono_font())
        self.copy = self.buttons.addButton("Copy the &details", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(lambda: QApplication.clipboard().setText(self.text.toPlainText()))
        self.copy.setFocus()

    def add(self, details: str) -> None:
        self.text.appendPlainText(f"\n{details}")
        self.show()


class FaultCatcher(QObject):
    """Takes over the exceptions that nothing caught, on any thread.

    A fault is told once, however often it happens: one in painting comes back with every frame.
    """

    _happened = Signal(str)
    _refused = Signal(str)

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        self.dialog: FaultDialog | None = None
        self._told: set[object] = set()
        # Queued, since no window may open from another thread or in the middle of a paint.
        self._happened.connect(self.show, Qt.ConnectionType.QueuedConnection)
        self._refused.connect(self._show_refusal, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = self._catch
        threading.excepthook = lambda caught: self.tell(caught.exc_value) if caught.exc_value else None

    def tell(self, error: BaseException) -> None:
        frames = list(traceback.walk_tb(error.__traceback__))
        kind = type(error), *((frame.f_code, line) for frame, line in frames[-1:])
        if kind in self._told or len(self._told) >= MOST_KINDS:
            return
        self._told.add(kind)
        if isinstance(error, InputError):  # Such as a data folder that cannot be made: no fault of ours.
            self._refused.emit(str(error))
            return
        details = without_tokens("".join(traceback.format_exception(error, limit=-_MOST_FRAMES)))
        details = "\n".join(line[:_LONGEST_LINE] for line in details.splitlines())
        details = details.encode(errors="backslashreplace").decode()
        with suppress(OSError):
            print(details, file=sys.stderr)
        self._happened.emit(details)

    def _catch(self, _type: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
        self.tell(error)
        # Python keeps the last traceback. A painter in one of its frames would stay open, and Qt would crash on that.
        traceback.clear_frames(frames)

    def _show_refusal(self, reason: str) -> None:
        windows = (each for each in top_level_widgets() if isinstance(each, QMainWindow))
        if window := next((each for each in windows if each.isVisible()), None):
            show_error(window, "That could not be done", reason)
        else:
            print(reason, file=sys.stderr)

    def show(self, details: str) -> None:
        self.dialog = self.dialog or FaultDialog()
        if not self.dialog.isVisible():
            # Another modal dialog would block it otherwise.
            self.dialog.setModal(QApplication.activeModalWidget() is not None)
        self.dialog.add(details)


def tell_if_unexpected(error: Exception) -> FaultCatcher | None:
    """For an exception that was caught. Returns who took it, if it is no fault of the input or the system."""
    application = QApplication.instance()
    catcher = application.findChild(FaultCatcher) if application else None
    if catcher is None or isinstance(error, InputError | OSError):
        return None
    catcher.tell(error)
    return catcher


def failure_text(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    return without_tokens(f"Something unexpected went wrong: {error!r}")


def show_failure(parent: QWidget, headline: str, error: Exception) -> None:
    """Why work that the user asked for has failed. A fault shows its dialog again, even if it was told before."""
    if catcher := tell_if_unexpected(error):
        catcher.show(f"{headline}.")
    else:
        show_error(parent, headline, failure_text(error))
