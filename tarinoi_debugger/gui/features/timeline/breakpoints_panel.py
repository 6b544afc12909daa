"""The Breakpoints panel: switch each on or off, give it a condition, or remove it."""

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QMenu

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.features.timeline.expression_list import ListWithField
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.lazy_list import ListRow, RowList
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.debug.breakpoints import Breakpoint, Breakpoints, On
from tarinoi_debugger.story.phrases import shorten

_HINT = "Right-click a card, a variable or a function to stop play there. F9 does it for the selected card."


class BreakpointsPanel(ListWithField):
    def __init__(self, workspace: Workspace) -> None:
        rows = RowList("Breakpoints", self._row, (0, 0.05), names=False)
        super().__init__(workspace, rows, "Condition", "Stop only if… such as coins < 5")
        self._listed: dict[str, Breakpoint] = {}
        self.dead_ends = QCheckBox("Stop at any dead end")
        self.dead_ends.setToolTip("Stop wherever a dialogue ends and was not meant to")
        self.dead_ends.clicked.connect(lambda: workspace.toggle_breakpoint(On.DEAD_END))
        self.footer.addWidget(self.dead_ends)
        rows.triggered.connect(lambda key: self._put(replace(self._listed[key], enabled=not self._listed[key].enabled)))
        rows.picked.connect(self._reveal)
        rows.menu_opening.connect(self._fill_menu)
        rows.selectionModel().currentChanged.connect(self._show_condition)
        self.field.editingFinished.connect(self._set_condition)
        workspace.breakpoints_changed.connect(self.request_refresh)

    def edit_condition(self, on: On, target: str) -> None:
        self.refresh()
        self.rows.setCurrentIndex(self.rows.index_of(f"{on} {target}"))
        self.field.setFocus()
        self.field.selectAll()

    def refresh(self) -> None:
        self._listed = {f"{each.on} {each.target}": each for each in self.workspace.breakpoints}
        self.rows.show_keys(list(self._listed), _HINT)
        self.rows.refresh()
        self.dead_ends.setChecked(self.workspace.breakpoints.get(On.DEAD_END) is not None)
        if not self.field.isModified():
            self._show_condition()

    def remove(self, key: str) -> None:
        self.workspace.toggle_breakpoint(self._listed[key].on, self._listed[key].target)

    def _row(self, key: str) -> ListRow:
        workspace, each = self.workspace, self._listed[key]
        title = each.title(workspace.story) + (f", if {shorten(each.condition, 200)}" if each.condition else "")
        hit = workspace.breakpoints.hit(workspace.session, workspace.session.now)
        here, error = hit is not None and hit.breakpoint == each, ""
        try:
            workspace.breakpoints.holds(each, workspace.session, workspace.session.now)
        except InputError as mistake:
            error = str(mistake)
        return ListRow(
            title=title,
            ticked=each.enabled,
            dim=not each.enabled,
            value=f"⚠ {error}" if error else "● hit at this step" if here else "",
            color=colors().bad,
            tooltip=f"{title}\n{error}".strip(),
        )

    def _current(self) -> Breakpoint | None:
        return self._listed.get(self.rows.current_key or "")

    def _show_condition(self) -> None:
        current = self._current()
        self.field.setEnabled(current is not None)
        self.field.setText(current.condition if current else "")

    def _set_condition(self) -> None:
        if self.field.isModified() and (current := self._current()):
            self.field.setModified(False)
            self._put(replace(current, condition=self.field.text().strip()))

    def _put(self, breakpoint: Breakpoint) -> None:
        self.workspace.breakpoints.put(breakpoint)
        self.workspace.breakpoints_changed.emit()

    def _reveal(self, key: str) -> None:
        if self._listed[key].on is On.CARD:
            self.workspace.reveal(self._listed[key].target)

    def _remove_all(self) -> None:
        self.workspace.breakpoints = Breakpoints()
        self.workspace.breakpoints_changed.emit()

    def _fill_menu(self, menu: QMenu, key: str) -> None:
        if each := self._listed.get(key):
            menu.addAction("Edit the condition", lambda: self.edit_condition(each.on, each.target))
            menu.addAction("Remove", lambda: self.remove(key))
        menu.addAction("Remove all", self._remove_all).setEnabled(bool(self._listed))
