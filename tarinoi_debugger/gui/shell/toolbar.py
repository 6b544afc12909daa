"""The toolbar. In a narrow window its buttons lose their words, and the field at its end stays in sight."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QActionEvent
from PySide6.QtWidgets import QMainWindow, QToolBar, QToolButton, QWidget

from tarinoi_debugger.gui.shell.layouts import side_by_side

_LEAST_FIELD = 110


class Toolbar(QToolBar):
    def __init__(self, window: QMainWindow, field: QWidget) -> None:
        super().__init__("Toolbar")
        self._shapes: dict[QAction, tuple[str, bool]] = {}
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
        self._show_buttons(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        if self.sizeHint().width() + self._end.sizeHint().width() > self.window().width():
            self._show_buttons(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def _show_buttons(self, style: Qt.ToolButtonStyle) -> None:
        self.setToolButtonStyle(style)
        for button in self.findChildren(QToolButton, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if button.defaultAction():
                button.setFixedSize(button.sizeHint())

    def actionEvent(self, event: QActionEvent) -> None:
        """Qt would lay out the whole window whenever play enables a button. For that reason, too, sizes are fixed."""
        entry = event.action()
        shape = entry.iconText(), entry.isVisible()
        if event.type() != QEvent.Type.ActionChanged or shape != self._shapes[entry]:
            self._shapes[entry] = shape
            super().actionEvent(event)
            self._fitting.start()
