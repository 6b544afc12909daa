"""Clicks and keys for the World, Stubs and Seen panels."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication


def show(qtbot, panel):
    qtbot.addWidget(panel)
    panel.resize(240, 420)
    panel.show()
    panel.activateWindow()
    qtbot.waitUntil(lambda: panel.isActiveWindow() and getattr(panel, "usage", True) is not None)
    return panel


def text(panel, key):
    return panel.rows.index_of(key).data()


def point(panel, key, across):
    rect = panel.rows.visualRect(panel.rows.index_of(key))
    return QPoint(round(rect.width() * across), rect.center().y())


def click_row(panel, key, across=0.9):
    QTest.mouseClick(panel.rows.viewport(), Qt.MouseButton.LeftButton, pos=point(panel, key, across))


def click(button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def press(*keys):
    """Type text or press keys, wherever the focus is."""
    for key in keys:
        target = QApplication.activePopupWidget() or QApplication.focusWidget()
        (QTest.keyClicks if isinstance(key, str) else QTest.keyClick)(target.focusWidget() or target, key)
        QApplication.processEvents()


def pick(menu, label):
    action = next(action for action in menu.actions() if action.text().startswith(label))
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())


def pick_in_menu(panel, key, label):
    at, viewport = point(panel, key, 0.5), panel.rows.viewport()
    QApplication.sendEvent(viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, viewport.mapToGlobal(at)))
    pick(QApplication.activePopupWidget(), label)
