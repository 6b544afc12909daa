"""The toolbar. In a narrow window its buttons lose their words, and the field at its end stays in sight."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtWidgets import QMainWindow, QToolBar, QWidget

from tarinoi_debugger.gui.shell.layouts import side_by_side

_LEAST_FIELD = 110


class Toolbar(QToolBar):
    def __init__(self, window: QMainWindow, field: QWidget) -> None:
        super().__init__("Toolbar")
        # Qt folds away a toolbar's last widgets, but never its first, so the field has a toolbar of its own.
        self._end, holder = QToolBar("Find"), QWidget()
        field.setMinimumWidth(_LEAST_FIELD)
        side_by_side(None, (field, 1), on=holder)
        self._end.addWidget(holder)
        for bar in (self, self._end):
            bar.setObjectName(bar.windowTitle())
            bar.setMovable(False)
            bar.toggleViewAction().setVisible(False)
            window.addToolBar(bar)
        self.setIconSize(QSize(16, 16))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._fitting = QTimer(self, singleShot=True, interval=0)
        self._fitting.timeout.connect(self._fit)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):
            self._fitting.start()
        return False

    def _fit(self) -> None:
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        if self.sizeHint().width() + self._end.sizeHint().width() > self.window().width():
            self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
