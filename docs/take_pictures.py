"""Retake every picture in docs/images: `python docs/take_pictures.py`. No display is needed.

It follows the guide key by key in the real window, and stops if a step no longer does what the guide says.
"""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QDeadlineTimer, QEventLoop, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from tarinoi_debugger.app.opening import SAMPLE, SAMPLE_PLAYBOOK
from tarinoi_debugger.gui import startup as app
from tarinoi_debugger.gui.shell.docks import Dock
from tarinoi_debugger.gui.shell.theme import apply_theme
from tarinoi_debugger.gui.widgets.page import Page
from tarinoi_debugger.gui.window import MainWindow
from tarinoi_debugger.gui.workspace import projects

DOCS = Path(__file__).parent
LAPTOP = QSize(1366, 768)
TO_THE_MENU = ("F5", "Space", "2", "Space", "Space")
HUB = "SkyM-4mA4oWYkUMRde6QV"


def wait(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(holds: Callable[[], object]) -> None:
    deadline = QDeadlineTimer(15_000)
    while not holds():
        assert not deadline.hasExpired(), "The window did not do what the walk-through says."
        wait(20)


def open_sample(theme: str, size: QSize, source: str = SAMPLE) -> MainWindow:
    apply_theme(application, theme)
    window = MainWindow(projects.load(source, None, None, lambda *_: None), size)
    window.logs.journal.enabled = False
    window.show()
    QTest.qWaitForWindowActive(window)
    window.problems.checking.begin(None)
    wait_until(lambda: window.workspace.problems.count and not window.problems.checking.running)
    return window


def press(*keys: str) -> None:
    for key in keys:
        QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))
        wait(30)


def page(window: MainWindow, name: str) -> Page:
    return window.findChild(Dock, name).findChild(Page)


def click(window: MainWindow, panel: str, words: str) -> None:
    QTest.mouseClick(page(window, panel).control(words), Qt.MouseButton.LeftButton)


def expect(window: MainWindow, panel: str, words: str) -> None:
    wait_until(lambda: words in page(window, panel).text())


def frame(window: MainWindow, area: QRectF) -> None:
    """So that neither the edge of the board nor the minimap cuts a card."""
    wait(500)
    camera = window.board.camera
    camera.zoom = camera.zoom_to_hold(area)
    camera.centre_on(area.center())
    window.board.redraw()


def save(part: QWidget, name: str) -> None:
    wait(700)
    picture = part.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
    picture.save(str(DOCS / "images" / f"{name}.png"), quality=0)


def talk_to(window: MainWindow, words: str, *keys: str) -> None:
    press("Ctrl+T")
    wait_until(lambda: QApplication.activeWindow() not in (window, None))
    QTest.keyClicks(QApplication.focusWidget(), words)
    press("Return")
    window.activateWindow()
    QTest.qWaitForWindowActive(window)
    press(*keys)


def lose_the_quest(window: MainWindow) -> None:
    talk_to(window, "bench", "Space", "Space", "1", "Space")
    talk_to(window, "parcels", "Space", "Space", "Space")
    talk_to(window, "tea urn", "Space", "1", "Space")
    talk_to(window, "guard", "Space", "2", "Space")
    talk_to(window, "signal box")
    expect(window, "Why", "tea is “drunk”")


def front_page() -> MainWindow:
    window = open_sample("dark", QSize(1600, 1000))
    lose_the_quest(window)
    window.problems.dock.bring_forward()
    frame(window, QRectF(-30, -30, 1020, 680))
    save(window, "window")
    return window


def lost_quest() -> MainWindow:
    window = open_sample("light", LAPTOP)
    lose_the_quest(window)
    press("Ctrl+K")
    QTest.keyClicks(QApplication.focusWidget(), "footbridge")
    wait_until(window.find_box.results.list.count)
    press("Return", "Ctrl+G")
    wait_until(lambda: "It became impossible at step" in window.ways.banner.text())
    press("Ctrl+Shift+X")
    save(window, "lost-quest")
    return window


def hidden_option() -> MainWindow:
    window = open_sample("light", LAPTOP)
    press(*TO_THE_MENU)
    click(window, "Play", "Fivepence. Please find it.")
    expect(window, "Why", "pence is 3")
    save(window, "hidden-option")
    click(window, "Why", "Set pence to 5")
    expect(window, "Play", "2 Fivepence")
    press("Alt+Left")
    expect(window, "Play", "needs pence")
    return window


def logged_bug() -> MainWindow:
    window = open_sample("light", LAPTOP)
    window.logs.open(DOCS / "examples" / "shelves.playlog")
    expect(window, "Why", "mood is")
    save(window, "logged-bug")
    click(window, "Why", "step 18")
    expect(window, "Play", "One leaps at you")
    assert window.workspace.session.now.number == 18
    QTest.mouseClick(window.logs.strip.button("Shorten"), Qt.MouseButton.LeftButton)
    wait_until(lambda: window.workspace.session.now.number == 19)
    press("Ctrl+Shift+C")
    wait_until(lambda: "Tempers" in QApplication.clipboard().text())
    return window


def second_visit() -> MainWindow:
    window = open_sample("light", LAPTOP)
    QTest.mouseClick(window.problems.summary, Qt.MouseButton.LeftButton)
    press("F4")
    assert window.workspace.session.now.state.card == HUB
    expect(window, "Why", "spent")
    frame(window, QRectF(310, 32, 1030, 700))
    save(window, "second-visit")
    click(window, "Why", "Forget it")
    expect(window, "Play", "“Is there another way to pay?” as not seen")
    return window


def find() -> MainWindow:
    window = open_sample("light", LAPTOP)
    press("Ctrl+K")
    QTest.keyClicks(QApplication.focusWidget(), "office.claim_filed")
    wait(1000)
    save(window, "find")
    return window


def stub() -> MainWindow:
    window = open_sample("light", LAPTOP)
    press(*TO_THE_MENU, "2", "Space", "Space", "Space", "2")
    expect(window, "Play", "CheckSkill")
    press("Ctrl+3", "Down", "Down", "Return", "Down", "Down", "Down", "Tab")
    QTest.keyClicks(QApplication.focusWidget(), "fail, pass")
    save(window, "stub")
    return window


def breakpoint_hit() -> MainWindow:
    window = open_sample("light", LAPTOP)
    press(*TO_THE_MENU[:3], "F9", *TO_THE_MENU[3:], "Shift+F8")
    assert window.workspace.session.now.number == 5
    save(window, "breakpoint")
    return window


def playbook() -> MainWindow:
    window = open_sample("light", LAPTOP, SAMPLE_PLAYBOOK)
    press("F5", "Space", "Space", "Space")
    expect(window, "Play", "Here's my ticket.")
    save(window, "playbook")
    return window


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TARINOI_DEBUGGER_HOME"] = home
        application = app.create_application(offscreen=True, on_failure=print)
        walk_throughs = hidden_option, logged_bug, second_visit, lost_quest
        for scene in (front_page, *walk_throughs, find, stub, breakpoint_hit, playbook):
            scene().close()
