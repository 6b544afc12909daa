"""The Qt application, and what differs in it from system to system."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QWidget

# On Windows the offscreen platform has no fonts. Unaware of the screen's scale, the native one draws alike on all.
_FOR_PICTURES = "windows:dpiawareness=0" if sys.platform == "win32" else "offscreen"


class Application(QApplication):
    """Finder names no file on the command line. It sends an event, which may come before there is a window."""

    def __init__(self, *, offscreen: bool) -> None:
        self._sent: list[str] = []
        self._open: Callable[[str], object] = self._sent.append
        super().__init__([sys.argv[0], *(["-platform", _FOR_PICTURES] if offscreen else [])])

    def open_files_with(self, open_file: Callable[[str], object]) -> None:
        self._open = open_file
        if self._sent:
            open_file(self._sent.pop())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._open(event.file())
            return True
        return super().event(event)


@contextmanager
def widgets_kept() -> Iterator[None]:
    """For a call in which Qt goes through its widgets. A garbage collection would delete some under it, and crash."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@widgets_kept()
def top_level_widgets() -> list[QWidget]:
    return QApplication.topLevelWidgets()


def show_unseen(widget: QWidget) -> None:
    """Laid out for a picture. The offscreen platform has no screen to keep it from."""
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen, QApplication.platformName() != "offscreen")
    widget.show()
