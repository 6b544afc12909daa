"""Driving the whole window as a user does."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QApplication, QDockWidget, QMenu

from tarinoi_debugger.gui.window import MainWindow
from tarinoi_debugger.gui.workspace import projects


def show(qtbot, window):
    qtbot.addWidget(window)
    with qtbot.waitActive(window):
        window.show()
    return window


def open_window(qtbot, source):
    return show(qtbot, MainWindow(projects.load(source, None, None, lambda *_: None), QSize(1366, 700)))


def press(qtbot, *keys, modifier=Qt.KeyboardModifier.NoModifier):
    for key in keys:
        qtbot.keyClick(QApplication.focusWidget(), getattr(Qt.Key, f"Key_{key}"), modifier)


def click(qtbot, widget):
    qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)


def button(window, text):
    return window.toolbar.widgetForAction(next(each for each in window.toolbar.actions() if each.iconText() == text))


def pick(window, *path):
    """Use a menu entry, named by the start of each title on the way to it."""
    menu = window.menuBar()
    for title in path:
        entry = next(each for each in menu.actions() if each.text().replace("&", "").startswith(title))
        assert entry.isEnabled()
        menu = next((each for each in window.findChildren(QMenu) if each.menuAction() is entry), None)
        if menu:
            menu.aboutToShow.emit()
    entry.trigger()


def dock(window, name):
    return window.findChild(QDockWidget, name)


def place(window):
    return window.workspace.session.now.state.card


def talk_to(qtbot, window, words):
    press(qtbot, "T", modifier=Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: QApplication.activeModalWidget() is QApplication.activeWindow() is not None)
    qtbot.keyClicks(QApplication.focusWidget(), words)
    press(qtbot, "Return")
    with qtbot.waitActive(window):  # With no window manager, it is not active again after a dialog.
        window.activateWindow()
