"""From the command line's arguments to the first window."""

import signal
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop, QLibraryInfo, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QProgressDialog

from tarinoi_debugger.files import write_atomically
from tarinoi_debugger.gui.actions import icon
from tarinoi_debugger.gui.opening import ask_which_project
from tarinoi_debugger.gui.projects import SAMPLE, OpenProject, load, recall, recent_sources
from tarinoi_debugger.gui.tasks import Task
from tarinoi_debugger.gui.theme import apply_theme
from tarinoi_debugger.gui.view_actions import remembered_theme
from tarinoi_debugger.gui.window import NAME, MainWindow
from tarinoi_debugger.sources import SeveralProjects
from tarinoi_debugger.story.errors import InputError, did_you_mean, file_errors

_SETTLE_MILLISECONDS = 400


def create_application(*, offscreen: bool, on_failure: Callable[[Path], None]) -> QApplication:
    """`on_failure` gets Qt's plugin folder if there is nothing to draw on, just before Qt aborts the process."""
    application = QApplication.instance()
    if not isinstance(application, QApplication):
        plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
        qInstallMessageHandler(lambda kind, *_: on_failure(plugins) if kind == QtMsgType.QtFatalMsg else None)
        application = QApplication([sys.argv[0], *(["-platform", "offscreen"] if offscreen else [])])
        qInstallMessageHandler(None)
        # Python's own handler would not run until Qt next called into Python, and then only print a traceback.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    application.setApplicationName("tarinoi-debugger")
    application.setApplicationDisplayName(NAME)
    application.setWindowIcon(icon("app"))
    apply_theme(application, remembered_theme())
    return application


def first_window(
    source: str | Path | None,
    start: str | None,
    rules: str | None,
    committed_only: bool,
    world: Path | None,
    *,
    interactive: bool,
) -> MainWindow | None:
    """None if the user declined to open the source. Only an interactive window asks or remembers anything."""

    def read(path: str | Path) -> OpenProject | None:
        try:
            return _wait_for(path, rules, committed_only or None)
        except SeveralProjects as several:
            if not interactive:
                raise
            choice = ask_which_project(several, None)
            return read(choice) if choice else None

    notice = ""
    if source:
        opened = read(source)
    else:
        try:
            opened = read(next(iter(recent_sources()), SAMPLE))
        except InputError as error:
            opened, notice = None, f"This is the sample, because the last project could not be opened. {error}"
        opened = opened or read(SAMPLE)
    if opened is None:
        return None
    if start and not opened.story.card(start):
        raise InputError(f"{opened.source}: it has no card {start}.{did_you_mean(start, opened.story.starts)}")
    window = MainWindow(opened)
    window.opener.resume(recall(opened.source), world)
    if interactive:
        window.restore_layout()
        window.opener.remember()
    if notice:
        window.workspace.notice.emit(notice)
    if start:
        window.workspace.restart(start)
    return window


def _wait_for(source: str | Path, rules: str | None, committed_only: bool | None) -> OpenProject | None:
    """Read a project before there is a window. A dialog shows progress if that takes long; None if cancelled there."""
    dialog = QProgressDialog("Opening the project…", "Cancel", 0, 0, minimumDuration=_SETTLE_MILLISECONDS)
    dialog.setAutoReset(False)
    dialog.setValue(0)
    loop = QEventLoop()
    outcome: list[OpenProject | Exception] = []
    task = Task(lambda report: load(source, rules, committed_only, report), loop)

    def show_progress(_label: str, done: int, total: int) -> None:
        # In thousandths, since a count of bytes can overflow Qt's integers.
        dialog.setMaximum(1000 if total else 0)
        dialog.setValue(1000 * done // total if total else 0)

    task.progressed.connect(show_progress)
    task.succeeded.connect(outcome.append)
    task.failed.connect(outcome.append)
    task.finished.connect(loop.quit)
    dialog.canceled.connect(task.cancel)
    loop.exec()
    dialog.reset()
    dialog.deleteLater()
    result = outcome[0] if outcome else None
    if isinstance(result, Exception):
        raise result
    return result


def save_screenshot(window: MainWindow, path: Path) -> None:
    qInstallMessageHandler(lambda *_: None)  # The offscreen platform complains that it has no window manager.
    window.show()
    loop = QEventLoop()
    QTimer.singleShot(_SETTLE_MILLISECONDS, loop.quit)
    loop.exec()
    picture = QBuffer()
    window.grab().save(picture, "PNG")
    window.hide()
    qInstallMessageHandler(None)
    with file_errors(path, "write"):
        write_atomically(path, bytes(picture.data().data()))
