"""Panels around the board: titled like tabs, movable, and remembered."""

from dataclasses import dataclass

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QTabWidget, QWidget

from tarinoi_debugger.gui.shell.actions import action, tool_button
from tarinoi_debugger.gui.shell.layouts import side_by_side
from tarinoi_debugger.gui.shell.settings import settings

Area = Qt.DockWidgetArea


@dataclass(frozen=True)
class Slot:
    """A place in the default layout. Panels in the same slot are tabs. Sizes are shares of the window's."""

    area: Area
    width: float
    height: float


UPPER_LEFT = Slot(Area.LeftDockWidgetArea, 0.18, 0.36)
LOWER_LEFT = Slot(Area.LeftDockWidgetArea, 0.18, 0.54)
UPPER_RIGHT = Slot(Area.RightDockWidgetArea, 0.27, 0.46)
LOWER_RIGHT = Slot(Area.RightDockWidgetArea, 0.27, 0.44)
BOTTOM = Slot(Area.BottomDockWidgetArea, 0.55, 0.25)


class Dock(QDockWidget):
    def __init__(self, name: str, panel: QWidget, slot: Slot, open_by_default: bool) -> None:
        super().__init__(name)
        self.panel, self.slot, self.open_by_default = panel, slot, open_by_default
        self.setObjectName(name)
        # Tabs can be dragged only with GroupedDragging, and with that, Qt crashes on docking a floating group.
        self.setFeatures(self.features() & ~QDockWidget.DockWidgetFeature.DockWidgetFloatable)
        page = _row(panel)
        page.setBackgroundRole(QPalette.ColorRole.Base)
        page.setAutoFillBackground(True)
        self.setWidget(page)
        # Qt only moves a dock out of sight when another tab is in front, so its panel would go on working.
        panel.hide()
        self.visibilityChanged.connect(panel.setVisible)

        tab = QTabBar(expanding=False)
        tab.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tab.addTab(name)
        tab.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.windowTitleChanged.connect(lambda title: tab.setTabText(0, title))
        close = tool_button("×", self.close, name=f"Close {name}")
        close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        close.setStyleSheet("color: palette(placeholder-text); padding: 2px 4px")
        self._title = _row(tab, None, close)
        self._no_title = _row()
        self.setTitleBarWidget(self._title)

    def show_title(self, shown: bool) -> None:
        wanted, other = (self._title, self._no_title) if shown else (self._no_title, self._title)
        if self.titleBarWidget() is not wanted:
            self.setTitleBarWidget(wanted)
            other.hide()
            wanted.show()

    def bring_forward(self) -> None:
        self.show()
        self.raise_()

    def take_focus(self) -> None:
        self.bring_forward()
        self.panel.show()
        holder = self.panel.focusProxy() or self.panel
        holder.clearFocus()  # If it has the focus already, it would not show where.
        self.panel.setFocus(Qt.FocusReason.TabFocusReason)
        if holder.hasFocus() and not holder.focusPolicy() & Qt.FocusPolicy.TabFocus:
            self.panel.focusNextChild()


class Docks(QObject):
    """`go_to` holds an action for each panel that brings it forward and gives it the keyboard."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._docks: list[Dock] = []
        self.go_to: list[QAction] = []
        self._retitle = QTimer(self, singleShot=True, interval=0)
        self._retitle.timeout.connect(self._show_titles)
        option = QMainWindow.DockOption
        window.setDockOptions(option.AllowTabbedDocks | option.AllowNestedDocks | option.GroupedDragging)
        window.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        window.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)

    def add(self, name: str, panel: QWidget, slot: Slot, *, open_by_default: bool = True, key: str = "") -> Dock:
        """The first nine panels have Ctrl and their number for a key."""
        dock = Dock(name, panel, slot, open_by_default)
        self._docks.append(dock)
        for signal in (dock.visibilityChanged, dock.topLevelChanged, dock.dockLocationChanged):
            signal.connect(self._retitle_soon)
        keys = [f"Ctrl+{len(self._docks)}"] if len(self._docks) < 10 else [key] if key else []
        self.go_to.append(action(self, name, dock.take_focus, *keys))
        return dock

    def put_after(self, dock: Dock, name: str) -> None:
        """In the default layout, make it the next tab after that panel's."""
        self._docks.remove(dock)
        self._docks.insert([each.objectName() for each in self._docks].index(name) + 1, dock)

    def switches(self) -> list[QAction]:
        return [dock.toggleViewAction() for dock in self._docks]

    def reset(self) -> None:
        window = self._window
        fronts: dict[Slot, Dock] = {}
        for dock in self._docks:
            window.removeDockWidget(dock)
        for dock in self._docks:
            window.addDockWidget(dock.slot.area, dock)
            if (front := fronts.setdefault(dock.slot, dock)) is not dock:
                window.tabifyDockWidget(front, dock)
            dock.setVisible(dock.open_by_default)
        for front in fronts.values():
            front.raise_()
        self._show_titles()
        self.share_space()

    def share_space(self) -> None:
        """Give the docks their default sizes, for the window as large as it is now."""
        window, docks = self._window, self._docks
        widths = [round(dock.slot.width * window.width()) for dock in docks]
        heights = [round(dock.slot.height * window.height()) for dock in docks]
        window.resizeDocks(docks, widths, Qt.Orientation.Horizontal)
        window.resizeDocks(docks, heights, Qt.Orientation.Vertical)

    def save(self) -> None:
        settings().setValue("layout/docks", self._window.saveState(len(self._docks)))

    def restore(self) -> None:
        """A layout that was saved with another set of panels is ignored."""
        if isinstance(saved := settings().value("layout/docks"), QByteArray):
            self._window.restoreState(saved, len(self._docks))
            self._show_titles()

    def _retitle_soon(self) -> None:
        self._retitle.start()

    def _show_titles(self) -> None:
        """Docks that share a place have Qt's own tabs, and need no title beneath them."""
        for dock in self._docks:
            neighbours = self._window.tabifiedDockWidgets(dock)
            dock.show_title(dock.isFloating() or all(other.isHidden() for other in neighbours))
        for bar in self._window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.setExpanding(False)
            bar.setAccessibleName("Panels")


def _row(*widgets: QWidget | None) -> QWidget:
    row = QWidget()
    side_by_side(*widgets, on=row)
    return row
