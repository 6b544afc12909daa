"""From the command line's arguments to the first window."""

import signal
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QBuffer, QEventLoop, QLibraryInfo, Qt, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QProgressDialog

from tarinoi_debugger.app.logs.replay import replay_file
from tarinoi_debugger.app.lookup import card_called
from tarinoi_debugger.app.opening import SAMPLE, OpenProject
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.features.view.actions import remembered_text_size, remembered_theme
from tarinoi_debugger.gui.responsiveness import Pauses
from tarinoi_debugger.gui.shell.actions import icon
from tarinoi_debugger.gui.shell.application import Application, show_unseen
from tarinoi_debugger.gui.shell.error_dialog import failure_text
from tarinoi_debugger.gui.shell.tasks import Task, show_progress
from tarinoi_debugger.gui.shell.text_size import apply_text_size
from tarinoi_debugger.gui.shell.theme import apply_theme, unstyled
from tarinoi_debugger.gui.window import NAME, MainWindow
from tarinoi_debugger.gui.workspace.opening import ask_which_project
from tarinoi_debugger.gui.workspace.projects import last_run, load, recall, recent_sources
from tarinoi_debugger.session.playlog import is_log
from tarinoi_debugger.session.world.bound_game import BoundGame, load_bindings
from tarinoi_debugger.session.world.game_file import load_game
from tarinoi_debugger.sources import SeveralProjects
from tarinoi_debugger.sources.api.address import clean_address, is_address
from tarinoi_debugger.sources.api.errors import TokenNeeded

_SETTLE_MILLISECONDS = 400
_FINDINGS_MILLISECONDS = 3000
_Result = TypeVar("_Result")


def create_application(*, offscreen: bool, on_failure: Callable[[Path], None]) -> QApplication:
    """`on_failure` gets Qt's plugin folder if there is nothing to draw on, just before Qt aborts the process."""
    application = QApplication.instance()
    if not isinstance(application, QApplication):
        plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
        qInstallMessageHandler(lambda kind, *_: on_failure(plugins) if kind == QtMsgType.QtFatalMsg else None)
        application = Application(offscreen=offscreen)
        qInstallMessageHandler(None)
        # Python's own handler would not run until Qt next called into Python, and then only print a traceback.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    application.setApplicationName("tarinoi-debugger")
    application.setApplicationDisplayName(NAME)
    application.setWindowIcon(icon("app"))
    apply_text_size(application, remembered_text_size())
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
    replay: Path | None = None,
    bindings: Path | None = None,
    game_file: Path | None = None,
) -> MainWindow | None:
    """None if the user declined to open the source. Only an interactive window asks or remembers anything."""

    wait_for = partial(_wait_for, shown=interactive)
    # A picture cannot wait for the background sync, and a card or a log may be newer than the copy.
    sync_first = bool(start or replay or not interactive)

    def read(path: str | Path) -> OpenProject | None:
        try:
            work = partial(load, path, rules, committed_only or None, sync_first=sync_first)
            return wait_for("Opening the project…", work)
        except TokenNeeded as refusal:
            if not interactive:
                raise
            from tarinoi_debugger.gui.features.project.connect_dialog import ConnectDialog

            connected: list[str] = []
            dialog = ConnectDialog(None, clean_address(str(path)), refusal)
            dialog.connected.connect(connected.append)
            dialog.exec()
            return read(connected[0]) if connected else None
        except SeveralProjects as several:
            if not interactive:
                raise
            choice = ask_which_project(several, None)
            return read(choice) if choice else None

    if source and not replay and not is_address(source):
        file = expanded(Path(source))
        if file.is_file() and is_log(file):
            replay, source = file, None
    notice = ""
    if source:
        opened = read(source)
    else:
        try:
            opened = read(next(iter(recent_sources()), SAMPLE))
        except Exception as error:  # Even a fault of ours must not bar every later start.
            opened = None
            notice = f"This is the sample, because the last project could not be opened. {failure_text(error)}"
        opened = opened or read(SAMPLE)
    if opened is None:
        return None
    if game_file and opened.story.format.has_plugins:
        says = load_game(game_file)
        opened = opened.under(rules or says.engine or opened.story.rules, opened.committed_only, says.history_store)
    start = start and card_called(opened.story, start, by_words=True)
    replayed = wait_for("Replaying the log…", partial(replay_file, replay, opened)) if replay else None
    goes_on = interactive and not (start or replay or world)
    last = wait_for("Returning to your run…", partial(last_run, opened)) if goes_on else None
    game = _load_bindings(bindings, interactive) if bindings else None
    with unstyled():
        window = MainWindow(opened, lay_out=not interactive)
    window.logs.journal.enabled = interactive
    window.opener.resume(recall(opened.source), world, last)
    if game_file:
        window.workspace.kept_game.open(game_file, remember=interactive)
        window.engine.accept_game_file()
        window.workspace.game_changed.emit()
    if interactive:
        window.restore_layout()
        window.opener.remember()
    if game:
        window.bindings.use(game)
    if notice:
        window.workspace.notice.emit(notice)
    if replay and replayed:
        window.logs.show_replay(replayed)
    elif interactive:
        window.logs.offer_crashed_run()
    if start:
        window.workspace.restart(start)
    return window


def _load_bindings(file: Path, interactive: bool) -> BoundGame:
    from tarinoi_debugger.gui.features.project.slow_call import SlowCallGuard

    return load_bindings(file, SlowCallGuard() if interactive else nullcontext)


def _wait_for(label: str, work: Callable[[Progress], _Result], *, shown: bool) -> _Result | None:
    """Do work before there is a window. A dialog shows progress if that takes long; None if cancelled there."""
    loop = QEventLoop()
    outcome: list[_Result | Exception] = []
    task = Task(work, loop, outcome.append, outcome.append)
    task.finished.connect(loop.quit)
    if not task.wait(_SETTLE_MILLISECONDS / 1000):
        dialog = QProgressDialog(label, "Cancel", 0, 0, autoReset=False)
        task.progressed.connect(lambda _label, done, total: show_progress(dialog, done, total))
        dialog.canceled.connect(task.cancel)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen, not shown)
        dialog.show()
        loop.exec()
        dialog.reset()
        dialog.deleteLater()
    result = outcome[0] if outcome else None
    if isinstance(result, Exception):
        raise result
    return result


def show_and_check(window: MainWindow) -> None:
    """The first paint comes first. Even a small project gets workers, since one hard dialogue would slow play."""
    window.tour.offer()
    window.engine.offer()
    checking = window.problems.checking
    Pauses(window.opener, lambda: checking.running)
    window.show()
    if isinstance(application := QApplication.instance(), Application):
        application.open_files_with(window.opener.open)
    begin = checking.begin
    QTimer.singleShot(_SETTLE_MILLISECONDS, window, lambda: Task(_import_the_rest, window, begin))


def _import_the_rest(_report: Progress) -> int:
    """Gives the number of workers to use. On the window's thread, these imports would be felt as a freeze."""
    import tarinoi_debugger.analysis.search.all_starts
    import tarinoi_debugger.gui.widgets.highlight  # noqa: F401
    from tarinoi_debugger.analysis.search.workers import cores

    return cores()


def save_screenshot(window: MainWindow, path: Path) -> None:
    qInstallMessageHandler(lambda *_: None)  # The offscreen platform complains that it has no window manager.
    show_unseen(window)
    checking, loop = window.problems.checking, QEventLoop()
    checking.begin(None)
    QTimer.singleShot(_SETTLE_MILLISECONDS, loop.quit)
    loop.exec()
    if checking.running:
        checking.finished.connect(loop.quit)
        QTimer.singleShot(_FINDINGS_MILLISECONDS, loop.quit)
        loop.exec()
    picture = QBuffer()
    window.grab().save(picture, "PNG")
    checking.stop()
    window.hide()
    qInstallMessageHandler(None)
    write_atomically(path, bytes(picture.data().data()))
