"""Breakpoints, watches and a variable's history, as the menus, the board and the status bar offer them."""

import hashlib
import os
from typing import TYPE_CHECKING

import msgspec
from PySide6.QtCore import QObject, QRectF, Qt
from PySide6.QtGui import QPainter, QPalette, QPen
from PySide6.QtWidgets import QLabel, QMenu

from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.shell import docks
from tarinoi_debugger.gui.shell.actions import MenuEntry, action, ticked
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.shell.theme import colors, plain_tooltip
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.debug.breakpoints import Breakpoint, Breakpoints, On
from tarinoi_debugger.story.graph import DECORATIONS, Card
from tarinoi_debugger.story.phrases import shorten

if TYPE_CHECKING:
    from tarinoi_debugger.gui.features.timeline.breakpoints_panel import BreakpointsPanel
    from tarinoi_debugger.gui.features.timeline.panel import TimelinePanel
    from tarinoi_debugger.gui.features.timeline.watch_panel import WatchPanel
    from tarinoi_debugger.gui.widgets.lazy_list import RowList

_DOT = 7


class _Remembered(msgspec.Struct):
    breakpoints: list[Breakpoint] = []
    watches: list[str] = []
    descriptions: dict[str, list[str]] = {}


class TimeActions(QObject):
    """Adds the Timeline, Breakpoints and Watch panels. `hit_label` belongs in the status bar."""

    def __init__(self, workspace: Workspace, board: BoardView, places: docks.Docks) -> None:
        super().__init__(places)
        self._workspace = workspace
        self._variables: RowList | None = None
        self._settings_key = ""
        self._story = workspace.story
        self._descriptions: dict[str, list[str]] = {}  # Of the cards with breakpoints, where ids do not last.
        self._watches: list[str] = []
        self.timeline = places.add("Timeline", self._build_timeline, docks.BOTTOM)
        self.breakpoints = places.add("Breakpoints", self._build_breakpoints, docks.BOTTOM)
        self.watch = places.add("Watch", self._build_watch, docks.BOTTOM)
        self.hit_label = QLabel(textFormat=Qt.TextFormat.PlainText, indent=8)
        self.hit_label.setForegroundRole(QPalette.ColorRole.BrightText)
        self._dead_ends = action(self, "Stop at &any dead end", lambda: workspace.toggle_breakpoint(On.DEAD_END))
        self.entries: list[MenuEntry] = [
            action(self, "Toggle break&point", self._toggle_at_card, "F9"),
            ticked(self._dead_ends),
            None,
            action(self, "Go to the variable’s &last write", self._go_to_last_write, "F7"),
            action(self, "Show the &variable’s history", lambda: self._show_history(self._variable()), "Shift+F7"),
        ]
        board.marks.append(self._paint_dot)
        board.card_menu_opening.connect(self._fill_card_menu)
        workspace.moved.connect(self._show_hit)
        workspace.breakpoints_changed.connect(board.update)
        workspace.breakpoints_changed.connect(self._show_hit)
        workspace.breakpoints_changed.connect(self._remember)

    def serve_variables(self, rows: "RowList") -> None:
        self._variables = rows
        rows.menu_opening.connect(self._fill_variable_menu)

    def serve_functions(self, rows: "RowList") -> None:
        rows.menu_opening.connect(self._fill_function_menu)

    def _build_timeline(self) -> "TimelinePanel":
        from tarinoi_debugger.gui.features.timeline.panel import TimelinePanel

        return TimelinePanel(self._workspace)

    def _build_breakpoints(self) -> "BreakpointsPanel":
        from tarinoi_debugger.gui.features.timeline.breakpoints_panel import BreakpointsPanel

        return BreakpointsPanel(self._workspace)

    def _build_watch(self) -> "WatchPanel":
        from tarinoi_debugger.gui.features.timeline.watch_panel import WatchPanel

        panel = WatchPanel(self._workspace)
        panel.set_texts(self._watches)
        panel.changed.connect(self._keep_watches)
        return panel

    def _keep_watches(self) -> None:
        self._watches = self.watch.panel.texts
        self._remember()

    def recall(self, source: str) -> None:
        """Take up the breakpoints and watches that the project last had."""
        key = f"debugging/{hashlib.sha256(os.fsencode(source)).hexdigest()[:24]}"
        if key == self._settings_key:
            if self._story is not self._workspace.story:
                self._take_up(list(self._workspace.breakpoints), self._descriptions)
            return
        try:
            stored = msgspec.json.decode(str(settings().value(key, "{}")), type=_Remembered)
        except msgspec.DecodeError:
            stored = _Remembered()
        self._settings_key = ""
        self._take_up(stored.breakpoints, stored.descriptions)
        self._watches = stored.watches
        if self.watch.built:
            self.watch.built.set_texts(stored.watches)
        if self.timeline.built:
            self.timeline.built.show_history("")
        self._settings_key = key

    def _take_up(self, breakpoints: list[Breakpoint], descriptions: dict[str, list[str]]) -> None:
        self._story, self._descriptions, moved = self._workspace.story, {}, []
        for each in breakpoints:
            if each.on is On.CARD and each.target in descriptions:
                card, description = self._story.places.follow(each.target, descriptions[each.target])
                self._descriptions[card], each = description, msgspec.structs.replace(each, target=card)
            moved.append(each)
        self._workspace.breakpoints = Breakpoints(moved)
        self._workspace.breakpoints_changed.emit()

    def _remember(self) -> None:
        cards = [each.target for each in self._workspace.breakpoints if each.on is On.CARD]
        described = ((card, self._story.places.describe(card) or self._descriptions.get(card)) for card in cards)
        self._descriptions = {card: description for card, description in described if description}
        if self._settings_key:
            stored = _Remembered(list(self._workspace.breakpoints), self._watches, self._descriptions)
            settings().setValue(self._settings_key, msgspec.json.encode(stored).decode())

    def _show_hit(self) -> None:
        workspace, text = self._workspace, ""
        if hit := workspace.hit():
            condition = f", if {hit.breakpoint.condition}" if hit.breakpoint.condition else ""
            text = f"● Breakpoint: {hit.breakpoint.title(workspace.story)}{condition}"
            if hit.error:
                text = f"● A breakpoint’s condition has no value. {hit.error}"
        self.hit_label.setText(shorten(text, 130))
        self.hit_label.setToolTip(plain_tooltip(text))
        self.hit_label.setVisible(bool(text))
        self._dead_ends.setChecked(workspace.breakpoints.get(On.DEAD_END) is not None)

    def _paint_dot(self, painter: QPainter, card: Card, rect: QRectF) -> None:
        """Hollow if it is switched off, and with a question mark if it has a condition."""
        if found := self._workspace.breakpoints.get(On.CARD, card.id):
            theme, dot = colors(), QRectF(rect.left() - _DOT + 2, rect.top() - _DOT + 2, 2 * _DOT, 2 * _DOT)
            painter.setPen(QPen(theme.bad, 2))
            painter.setBrush(theme.bad if found.enabled else theme.canvas)
            painter.drawEllipse(dot)
            if found.condition:
                painter.setPen(theme.canvas if found.enabled else theme.bad)
                painter.drawText(dot, Qt.AlignmentFlag.AlignCenter, "?")

    def _toggle_at_card(self) -> None:
        workspace = self._workspace
        card = workspace.story.card(workspace.selected or workspace.session.now.state.card or "")
        if card and card.kind not in DECORATIONS:
            workspace.toggle_breakpoint(On.CARD, card.id)
        else:
            workspace.notice.emit("Select a card that play can reach, to put a breakpoint on it.")

    def _variable(self) -> str:
        name = self._variables.current_key if self._variables else None
        if not name:
            self._workspace.notice.emit("Select a variable in the World panel first.")
        return name or ""

    def _go_to_last_write(self) -> None:
        """From a step that wrote it, go on to the write before."""
        workspace = self._workspace
        if name := self._variable():
            if step := workspace.history.write_before(name, workspace.session.now.number):
                workspace.go_to(step)
            else:
                workspace.remark.emit(f"No earlier step wrote {name}.")

    def _show_history(self, name: str) -> None:
        if name:
            self.timeline.panel.show_history(name)
            self.timeline.take_focus()

    def _add_watch(self, name: str) -> None:
        self.watch.panel.set_texts([*self._watches, name])
        self.watch.bring_forward()

    def _edit_condition(self, card: str) -> None:
        if not self._workspace.breakpoints.get(On.CARD, card):
            self._workspace.toggle_breakpoint(On.CARD, card)
        self.breakpoints.take_focus()
        self.breakpoints.panel.edit_condition(On.CARD, card)

    def _add_switch(self, menu: QMenu, text: str, on: On, target: str) -> None:
        menu.addSeparator()
        switch = menu.addAction(text, lambda: self._workspace.toggle_breakpoint(on, target))
        ticked(switch, self._workspace.breakpoints.get(on, target) is not None)

    def _fill_card_menu(self, menu: QMenu, card: str) -> None:
        if self._workspace.story[card].kind not in DECORATIONS:
            self._add_switch(menu, "Breakpoint\tF9", On.CARD, card)
            menu.addAction("Stop here only if…", lambda: self._edit_condition(card))

    def _fill_variable_menu(self, menu: QMenu, name: str) -> None:
        if name:
            self._add_switch(menu, "Stop when it changes", On.VARIABLE, name)
            menu.addAction("Show its history", lambda: self._show_history(name))
            menu.addAction("Watch it", lambda: self._add_watch(name))

    def _fill_function_menu(self, menu: QMenu, name: str) -> None:
        if name:
            self._add_switch(menu, "Stop when it is called", On.FUNCTION, name)
