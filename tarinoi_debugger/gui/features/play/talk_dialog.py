"""Talk to…: every dialogue that can be started now."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QLineEdit, QWidget

from tarinoi_debugger.app.playing.talks import Talk, matching
from tarinoi_debugger.gui.features.play.talk import talk_color, talks_now
from tarinoi_debugger.gui.shell.actions import own_key
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.widgets.lazy_list import ListRow, RowList
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.phrases import shorten


class TalkDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Talk to")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace = workspace
        self._talks: dict[str, Talk] = {}
        self.filter = QLineEdit(placeholderText="Filter by dialogue or board", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter dialogues")
        self.rows = RowList("Dialogues", self._row, acts_at=(0, 1), names=False, lines=2)
        self.rows.steered = True
        self.barred = QCheckBox("Also those that the game does not &allow now")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        talk = buttons.addButton("&Talk", QDialogButtonBox.ButtonRole.AcceptRole)
        stacked(self.filter, (self.rows, 1), self.barred, buttons, on=self, margins=None, spacing=8)
        talk.setDefault(True)  # A default button needs its dialog.
        buttons.accepted.connect(lambda: self._talk(self.rows.current_key))
        buttons.rejected.connect(self.reject)
        self.rows.triggered.connect(self._talk)
        own_key(self.filter, "Down", lambda: self._move(1))
        own_key(self.filter, "Up", lambda: self._move(-1))
        for signal in (self.filter.textChanged, self.barred.toggled, workspace.moved, workspace.game_changed):
            signal.connect(self._list)
        line = self.fontMetrics().height()
        self.resize(min(34 * line, parent.width()), min(28 * line, parent.height()))
        self._list()

    def _list(self) -> None:
        talks = talks_now(self._workspace)
        self.barred.setVisible(any(talk.objection for talk in talks))
        self._talks = {talk.start: talk for talk in talks}
        found = matching(talks, self.filter.text())
        keys = [talk.start for talk in found if self.barred.isChecked() or not talk.objection]
        lack = "The game allows no such dialogue now." if found else "No dialogue or board has these words."
        self.rows.show_keys(keys, lack)
        self.rows.refresh()
        self.rows.setCurrentIndex(self.rows.model().index(0, 0))

    def _row(self, start: str) -> ListRow:
        talk = self._talks[start]
        board = "" if talk.board == talk.title else shorten(talk.board, 40)
        return ListRow(
            title=shorten(talk.title, 200),
            tooltip=f"{talk.board} › {shorten(talk.title, 200)}\n{talk.detail}".strip(),
            value=talk.mark,
            color=talk_color(talk),
            pill=bool(talk.mark),
            dim=bool(talk.objection),
            below=" · ".join(filter(None, (board, talk.detail))) or " ",
        )

    def _move(self, by: int) -> None:
        row = max(0, min(self.rows.currentIndex().row() + by, len(self.rows.keys) - 1))
        self.rows.setCurrentIndex(self.rows.model().index(row, 0))

    def _talk(self, start: str | None) -> None:
        if start and self.isVisible():
            self.accept()
            self._workspace.select(None)
            self._workspace.talk(start)
