"""Panels around the board: titled like tabs, movable, and remembered."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QDockWidget, QMainWindow, QScrollArea, QTabBar, QTabWidget, QWidget

from tarinoi_debugger.gui.shell.actions import action, ticked, tool_button
from tarinoi_debugger.gui.shell.arrangements import (
    BOTTOM,
    LOWER_LEFT,
    LOWER_RIGHT,
    UPPER_LEFT,
    UPPER_RIGHT,
    Area,
    Arrangement,
    Slot,
)
from tarinoi_debugger.gui.shell.layouts import side_by_side
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.shell.text_size import text_size

__all__ = ["BOTTOM", "LOWER_LEFT", "LOWER_RIGHT", "UPPER_LEFT", "UPPER_RIGHT", "Dock", "Docks"]

_Panel = TypeVar("_Panel", bound=QWidget)


class _Holder(QWidget):
    def heightForWidth(self, width: int) -> int:
        """Round a label that wraps, a scroll area would insist on the height that the panel only prefers."""
        layout = self.layout()
        return layout.minimumHeightForWidth(width) if layout else -1


class Dock(QDockWidget, Generic[_Panel]):
    """Its panel is built when it is first shown, or when `panel` is first read. Until then `built` is None."""

    called_for = Signal()

    def __init__(self, name: str, build: Callable[[], _Panel], slot: Slot, open_by_default: bool) -> None:
        super().__init__(name)
        self.slot, self.open_by_default = slot, open_by_default
        self.built: _Panel | None = None
        self._build = build
        self._users: list[Callable[[_Panel], object]] = []
        self._title: QWidget | None = None
        self._no_title = _row()
        self.setObjectName(name)
        # Tabs can be dragged only with GroupedDragging, and with that, Qt crashes on docking a floating group.
        self.setFeatures(self.features() & ~QDockWidget.DockWidgetFeature.DockWidgetFloatable)
        self.setTitleBarWidget(self._no_title)
        self.visibilityChanged.connect(self._show_panel)

    @property
    def panel(self) -> _Panel:
        if self.built is None:
            self.built = panel = self._build()
            panel.hide()
            # A panel that is too large for its place scrolls, or it would make the window larger than the screen.
            frame, page = QScrollArea(self, widgetResizable=True), _Holder()
            frame.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            page.setBackgroundRole(QPalette.ColorRole.Base)
            frame.setWidget(page)
            side_by_side(panel, on=page)
            self.setWidget(frame)
            if layout := self.layout():
                layout.activate()  # Or the panel would scroll its first contents into a frame of no size.
            for use in self._users:
                use(panel)
        return self.built

    def when_built(self, use: Callable[[_Panel], object]) -> None:
        """For connecting to the panel without having it built."""
        if self.built is None:
            self._users.append(use)
        else:
            use(self.built)

    def _show_panel(self, in_sight: bool) -> None:
        """Qt only moves a dock out of sight when another tab is in front, so its panel would go on working."""
        if in_sight or self.built is not None:
            self.panel.setVisible(in_sight)

    def _make_title(self) -> QWidget:
        tab = QTabBar(expanding=False)
        tab.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tab.addTab(self.windowTitle())
        tab.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.windowTitleChanged.connect(lambda title: tab.setTabText(0, title))
        close = tool_button("×", self.close, name=f"Close {self.objectName()}")
        close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        close.setStyleSheet("color: palette(placeholder-text); padding: 2px 4px")
        return _row(tab, None, close)

    def show_title(self, shown: bool) -> None:
        if shown and self._title is None:
            self._title = self._make_title()
        wanted, other = self._title if shown else self._no_title, self.titleBarWidget()
        if wanted and other is not wanted:
            self.setTitleBarWidget(wanted)
            other.hide()
            wanted.show()

    def bring_forward(self) -> None:
        self.called_for.emit()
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
    """`go_to` holds an action for each panel that brings it forward and gives it the keyboard.

    The panels are arranged for the window's size, unless `reading` is ticked, which gives Play most of the window.
    """

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._docks: list[Dock[Any]] = []
        self.go_to: list[QAction] = []
        self._retitle = QTimer(self, singleShot=True, interval=0)
        self._retitle.timeout.connect(self._show_titles)
        self.reading = ticked(action(self, "&Large Play panel", lambda: self.stand_aside(False), "F11"))
        self._standing_aside = False
        self._arrangement = Arrangement.ROOMY
        self._left_as: dict[Arrangement, QByteArray] = {}
        self._resized = QTimer(self, singleShot=True, interval=0)
        self._resized.timeout.connect(self._rearrange)
        window.installEventFilter(self)
        option = QMainWindow.DockOption
        window.setDockOptions(option.AllowTabbedDocks | option.AllowNestedDocks | option.GroupedDragging)
        window.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        window.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)

    def add(
        self, name: str, build: Callable[[], _Panel], slot: Slot, *, open_by_default: bool = True, key: str = ""
    ) -> Dock[_Panel]:
        """`build` imports the panel and makes it. The first nine panels have Ctrl and their number for a key."""
        dock = Dock(name, build, slot, open_by_default)
        dock.setParent(self._window)
        self._docks.append(dock)
        for signal in (dock.visibilityChanged, dock.topLevelChanged, dock.dockLocationChanged):
            signal.connect(self._retitle_soon)
        dock.called_for.connect(self.come_back)
        keys = [f"Ctrl+{len(self._docks)}"] if len(self._docks) < 10 else [key] if key else []
        self.go_to.append(action(self, name, dock.take_focus, *keys))
        return dock

    def put_after(self, dock: Dock[Any], name: str) -> None:
        """In the default layout, make it the next tab after that panel's."""
        self._docks.remove(dock)
        self._docks.insert([each.objectName() for each in self._docks].index(name) + 1, dock)

    def switches(self) -> list[QAction]:
        return [dock.toggleViewAction() for dock in self._docks]

    def stand_aside(self, aside: bool) -> None:
        """Leave a small window to what is in its middle, until a panel is called for."""
        self._standing_aside = aside
        self._rearrange()

    def come_back(self) -> None:
        if self._arrangement is Arrangement.BARE:
            self.stand_aside(False)

    def reset(self) -> None:
        self.reading.setChecked(False)
        self._standing_aside = False
        self._left_as.clear()
        self._arrangement = self._wanted()
        self._lay_out()

    def save(self) -> None:
        self._note_places()
        for arrangement in Arrangement:
            settings().remove(arrangement.value)
        for arrangement, state in self._left_as.items():
            settings().setValue(arrangement.value, state)

    def restore(self) -> None:
        """A layout that was saved with another set of panels is ignored."""
        saved = {arrangement: settings().value(arrangement.value) for arrangement in Arrangement}
        self._left_as = {arrangement: state for arrangement, state in saved.items() if isinstance(state, QByteArray)}
        self._use(self._wanted())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):
            self._resized.start()
        return False

    def _wanted(self) -> Arrangement:
        fitting = Arrangement.fitting(self._window.size() * (100 / text_size()))
        if self._standing_aside and fitting is not Arrangement.ROOMY:
            return Arrangement.BARE
        return Arrangement.READING if self.reading.isChecked() else fitting

    def _note_places(self) -> None:
        if self._arrangement is not Arrangement.BARE:
            self._left_as[self._arrangement] = self._window.saveState(len(self._docks))

    def _rearrange(self) -> None:
        if (wanted := self._wanted()) is self._arrangement:
            return
        # A window that was dragged smaller has squeezed its panels, so only their places are worth keeping.
        resized = not {Arrangement.READING, Arrangement.BARE} & {wanted, self._arrangement}
        self._note_places()
        focus = self._window.focusWidget()
        self._use(wanted)
        if resized or wanted is Arrangement.READING:
            self._share_space()
        if focus and focus.isVisible():
            focus.setFocus()

    def _use(self, arrangement: Arrangement) -> None:
        self._arrangement = arrangement
        if arrangement is Arrangement.BARE:
            for dock in self._docks:
                dock.hide()
            return
        self._lay_out()
        if state := self._left_as.get(arrangement):
            self._window.restoreState(state, len(self._docks))
            self._show_titles()

    def _lay_out(self) -> None:
        window, arrangement = self._window, self._arrangement
        fronts: dict[Slot, Dock[Any]] = {}
        for dock in self._docks:
            window.removeDockWidget(dock)
        for dock in sorted(self._docks, key=lambda dock: arrangement.rank(dock.slot)):
            slot = arrangement.place(dock.slot)
            window.addDockWidget(slot.area, dock)
            if (front := fronts.setdefault(slot, dock)) is not dock:
                window.tabifyDockWidget(front, dock)
            dock.setVisible(dock.open_by_default and arrangement.shows(dock.slot))
        for front in fronts.values():
            front.raise_()
        self._show_titles()
        self._share_space()

    def _share_space(self) -> None:
        """Give the docks their default sizes, for the window as large as it is now."""
        window, docks = self._window, self._docks
        slots = [self._arrangement.place(dock.slot) for dock in docks]
        window.resizeDocks(docks, [round(slot.width * window.width()) for slot in slots], Qt.Orientation.Horizontal)
        window.resizeDocks(docks, [round(slot.height * window.height()) for slot in slots], Qt.Orientation.Vertical)

    def _retitle_soon(self) -> None:
        self._retitle.start()

    def _show_titles(self) -> None:
        """Docks that share a place have Qt's own tabs, and need no title beneath them."""
        for dock in self._docks:
            neighbours = self._window.tabifiedDockWidgets(dock)
            is_alone = dock.isFloating() or all(other.isHidden() for other in neighbours)
            dock.show_title(is_alone and not dock.isHidden())
        for bar in self._window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.setExpanding(False)
            bar.setElideMode(Qt.TextElideMode.ElideNone)
            bar.setAccessibleName("Panels")


def _row(*widgets: QWidget | None) -> QWidget:
    row = QWidget()
    side_by_side(*widgets, on=row)
    return row
