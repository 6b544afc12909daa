"""The Watch panel: expressions, each with its value at the current step."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.features.timeline.expression_list import ListWithField
from tarinoi_debugger.gui.shell.actions import own_key
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.lazy_list import ListRow, RowList
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.debug.watches import Watch
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.values import show

_EXAMPLE = "Watch… such as coins, or coins >= 5 and not met"
_HINT = "Type a variable or a condition below, and its value follows you from step to step."


class WatchPanel(ListWithField):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        rows = RowList("Watches", self._row, (2, 2), names=True)
        super().__init__(workspace, rows, "Expression to watch", _EXAMPLE)
        self.texts: list[str] = []
        self._watches: dict[str, Watch] = {}
        self._editing: str | None = None
        self.setFocusPolicy(self.field.focusPolicy())
        self.setFocusProxy(self.field)
        self.field.returnPressed.connect(self._enter)
        own_key(self.field, "Esc", self._clear_field)
        rows.triggered.connect(self._edit)
        rows.menu_opening.connect(self._fill_menu)

    def set_texts(self, texts: list[str]) -> None:
        self.texts = list(dict.fromkeys(texts))
        self.request_refresh()
        self.changed.emit()

    def remove(self, key: str) -> None:
        self.set_texts([text for text in self.texts if text != key])

    def reset(self) -> None:
        self._watches = {}

    def refresh(self) -> None:
        self.rows.show_keys(self.texts, _HINT)
        self.rows.refresh()

    def _enter(self) -> None:
        if typed := self.field.text().strip():
            self.set_texts([*(typed if text == self._editing else text for text in self.texts), typed])
            self.rows.scrollTo(self.rows.index_of(typed))
        self._clear_field()

    def _clear_field(self) -> None:
        self._editing = None
        self.field.clear()
        self.field.setPlaceholderText(_EXAMPLE)

    def _edit(self, text: str) -> None:
        self._editing = text
        self.field.setText(text)
        self.field.setPlaceholderText(f"In place of {shorten(text)}… Esc keeps it")
        self.field.setFocus()

    def _read(self, text: str, step: Step) -> tuple[str, str]:
        """The value, or else what is wrong."""
        if text not in self._watches:
            self._watches[text] = Watch(self.workspace.story, text)
        try:
            value = self._watches[text].read(step.world, step.state.card, self.workspace.session.game)
        except InputError as error:
            return "", str(error)
        return shorten(show(value), 200), ""

    def _row(self, text: str) -> ListRow:
        now, title = self.workspace.session.now, shorten(text, 200)
        value, error = self._read(text, now)
        if error:
            return ListRow(title=title, value=f"⚠ {error}", color=colors().bad, tooltip=f"{title}\n{error}")
        old, _ = self._read(text, now.parent or now)
        if old and old != value:
            return ListRow(
                title=title, value=f"{old} → {value}", color=colors().accent, tooltip=f"{title} is now {value}."
            )
        return ListRow(title=title, value=value, tooltip=f"{title} is {value}.")

    def _fill_menu(self, menu: QMenu, text: str) -> None:
        if text:
            menu.addAction("Edit", lambda: self._edit(text))
            menu.addAction("Remove", lambda: self.remove(text))
        menu.addAction("Remove all", lambda: self.set_texts([])).setEnabled(bool(self.texts))
