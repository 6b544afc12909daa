"""The World panel: every variable, with an editor fit for its type."""

from collections.abc import Collection

from PySide6.QtCore import QAbstractItemModel, Qt, QTimer
from PySide6.QtWidgets import QLabel, QMenu, QStyleOptionViewItem, QWidget

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.shell.actions import menu_text, named, tool_button
from tarinoi_debugger.gui.shell.layouts import side_by_side, stacked
from tarinoi_debugger.gui.shell.theme import colors, small_font
from tarinoi_debugger.gui.widgets.lazy_list import ListRow, ModelIndex, RowDelegate, RowList
from tarinoi_debugger.gui.widgets.name_list import NamesPanel
from tarinoi_debugger.gui.widgets.value_fields import FLAGS, ValueBox, ValueType, line_of, value_field
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.edits import SetVariable, is_assumed
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.usage import Usage
from tarinoi_debugger.story.values import Value, same, show

JUST_CHANGED, CHANGED, YOURS = "●", "○", "◆"

_TYPE_WORDS = {"boolean": "A flag", "number": "A number", "string": "A text", "list-reference": "A choice from a list"}


class WorldPanel(NamesPanel):
    noun = "variables"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, RowList("Variables", self._row, (0.6, 1), names=True))
        self._rested: Step | None = None
        self.rows.setItemDelegate(_ValueDelegate(self))
        self.rows.triggered.connect(self._edit)
        self.rows.menu_opening.connect(self._fill_menu)
        self._legend = QLabel(textFormat=Qt.TextFormat.RichText)
        self._legend.setFont(small_font(self.font()))
        tip = "Put every variable back to the project's default"
        self.reset_button = tool_button("Reset all", self._reset_all, tip)
        footer = side_by_side((self._legend, 1), margins=(10, 4, 6, 6))
        footer.addWidget(self.reset_button, 0, Qt.AlignmentFlag.AlignBottom)
        stacked(self.bar, (self.rows, 1), footer, on=self, spacing=0)

    def declared(self) -> Collection[str]:
        return self.workspace.story.variables

    def used(self, usage: Usage) -> Collection[str]:
        return usage.reads.keys() | usage.writes.keys()

    def reset(self) -> None:
        self._rested = None
        super().reset()

    def refresh(self) -> None:
        now = self.workspace.session.now
        # Next passes silent cards, a step each. To a writer they are one move, so all their changes count as the last.
        self._rested = next((step for step in now.backward() if step.rested and step is not now), None)
        self.reset_button.setEnabled(bool(now.world.variables))
        theme = colors()
        self._legend.setText(
            f'<span style="color:{theme.muted.name()}"><span style="color:{theme.accent.name()}">{JUST_CHANGED}</span>'
            f" last step &nbsp;{CHANGED} earlier<br>"
            f'<span style="color:{theme.warning.name()}">{YOURS}</span> set by you</span>'
        )
        super().refresh()

    def value_type(self, name: str) -> ValueType:
        story = self.workspace.story
        declared = story.variables.get(name)
        used_with = self.usage.lists.get(name) if self.usage else None
        options = (declared and declared.list) or used_with or ""
        kind = declared.type if declared else "any"
        if kind == "boolean" or (kind == "any" and not options):
            return ValueType(kind, FLAGS if kind == "boolean" else {**FLAGS, "unset": None})
        choices = story.lists.get(options, {})
        # A list reference holds a key, but cards that use it with an option compare it with that option's value.
        return ValueType(kind, {key: key for key in choices} if kind == "list-reference" and not used_with else choices)

    def set_value(self, name: str, value: Value) -> None:
        if not same(value, self.workspace.session.value(name)):
            self.workspace.do(SetVariable(name, value))

    def _row(self, name: str) -> ListRow:
        value, value_type = self.workspace.session.value(name), self.value_type(name)
        mark, history = self._history(name)
        is_flag = value_type.name == "boolean" and isinstance(value, bool)
        key = value_type.key_of(value)
        # "coins: hard" would hide how many coins there are.
        counted = key is not None and value_type.name == "number" and key != show(value)
        text = shorten(f"{show(value)} ({key})" if counted else show(value) if key is None else key, 120)
        declared = self.workspace.story.variables.get(name)
        about = (
            f"{_TYPE_WORDS.get(declared.type, 'Any value')}, {shorten(show(declared.default), 200)} by default."
            if declared
            else "The project does not declare this variable."
        )
        return ListRow(
            title=name,
            value=f"{text} ▾" if value_type.choices and not is_flag else text,
            flag=bool(value) if is_flag else None,
            mark=mark or ("" if declared else "?"),
            color={JUST_CHANGED: colors().accent, YOURS: colors().warning}.get(mark),
            dim=not declared,
            tooltip=f"{name} is {shorten(show(value), 400)}.\n{about}\n{history}".strip(),
        )

    def _history(self, name: str) -> tuple[str, str]:
        """The mark, and the same in words."""
        session = self.workspace.session
        value, default, step = session.value(name), session.story.default(name), session.now.written.get(name)
        if step is None and session.from_save and not session.now.loaded:
            words = f"As it was in the save {show(session.from_save.name)}."
            return ("", "") if same(value, default) else (CHANGED, words)
        if step is None or _is_yours(session.steps[step]):
            words = f"Set by you at step {step}." if step else "Set by the world that you loaded."
            return ("", "") if same(value, default) else (YOURS, words)
        if is_assumed(session.steps[step].command):
            return "" if same(value, default) else CHANGED, f"Assumed by a route at step {step}."
        if self._rested and step > self._rested.number:
            old = self._rested.world.variables.get(name, default)
            if not same(old, value):
                return JUST_CHANGED, f"Changed from {shorten(show(old), 200)} just now, at step {step}."
        return "" if same(value, default) else CHANGED, f"Last written by the dialogue at step {step}."

    def _edit(self, name: str) -> None:
        if self.value_type(name).name == "boolean":
            self.set_value(name, self.workspace.session.value(name) is not True)
        elif self.rows.state() != self.rows.State.EditingState:
            self.rows.edit(self.rows.index_of(name))

    def _reset_all(self) -> None:
        story, values = self.workspace.story, self.workspace.session.now.world.variables
        changed = sorted(name for name, value in values.items() if not same(value, story.default(name)))
        if changed:
            self.workspace.do(*(SetVariable(name, story.default(name)) for name in changed))
        else:
            self.workspace.notice.emit("Every variable is at its default.")

    def _fill_menu(self, menu: QMenu, name: str) -> None:
        if name:
            session = self.workspace.session
            default = session.story.default(name)
            self.add_name_actions(menu, name)
            menu.addAction("Who sets and tests it?", lambda: self.workspace.variable_page_requested.emit(name))
            menu.addAction("Must always…", lambda: self.workspace.variable_expectation_requested.emit(name))
            if step := session.now.written.get(name):
                menu.addAction(f"Go to step {step}, which last set it", lambda: self.workspace.go_to(step))
            menu.addSeparator()
            label = menu_text(f"Reset to {shorten(show(default), 24)}")
            menu.addAction(label, lambda: self.set_value(name, default)).setEnabled(
                not same(session.value(name), default)
            )
        menu.addAction("Reset all", self._reset_all).setEnabled(self.reset_button.isEnabled())


def _is_yours(step: Step) -> bool:
    return isinstance(step.command, SetVariable) and not (step.command.is_games_own or step.command.assumed)


class _ValueDelegate(RowDelegate):
    def __init__(self, panel: WorldPanel) -> None:
        super().__init__(panel.rows)
        self._panel = panel

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: ModelIndex) -> QWidget:
        name = self.rows.keys[index.row()]
        value_type = self._panel.value_type(name)
        editor = named(value_field(value_type), f"Value of {name}")
        editor.setParent(parent)
        editor.setAutoFillBackground(True)
        text = value_type.write(self._panel.workspace.session.value(name))
        if isinstance(editor, ValueBox):
            editor.setCurrentIndex(editor.findText(text))
            editor.activated.connect(lambda: self._finish(editor))
            QTimer.singleShot(0, editor, editor.showPopup)
        line_of(editor).setText(text)
        line_of(editor).selectAll()
        editor.setProperty("opened_with", line_of(editor).text())
        return editor

    def setEditorData(self, editor: QWidget, index: ModelIndex) -> None:
        """The editor got its text when it was made. A refresh must not take away what is being typed."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: ModelIndex) -> None:
        name, text = self.rows.keys[index.row()], line_of(editor).text()
        if text == editor.property("opened_with"):
            return
        editor.setProperty("opened_with", text)
        try:
            self._panel.set_value(name, self._panel.value_type(name).read(text))
        except InputError as error:
            self._panel.workspace.notice.emit(f"{name} was not changed. {error}")

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        editor.setGeometry(option.rect.adjusted(option.rect.width() * 11 // 20, 1, -5, -1))

    def _finish(self, editor: QWidget) -> None:
        self.commitData.emit(editor)
        self.closeEditor.emit(editor)
