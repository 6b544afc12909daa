"""The list of a project's earlier runs."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QDateTime, QLocale, Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from tarinoi_debugger.app.playing.kept_runs import EarlierRun
from tarinoi_debugger.gui.shell.actions import named
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.theme import isolate_quotes, isolated, plain_tooltip
from tarinoi_debugger.story.phrases import shorten

_MOST_DIALOGUES = 12


class EarlierRunsDialog(QDialog):
    """`runs` is not empty. `current` is the log of the run that is open."""

    chosen = Signal(object)

    def __init__(self, runs: Sequence[EarlierRun], current: Path | None, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Earlier runs")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._runs = runs
        self.list = named(QTreeWidget(), "Earlier runs")
        self.list.setHeaderLabels(["Dialogues", "Last played", "Choices", "Ending"])
        self.list.setRootIsDecorated(False)
        self.list.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.list.addTopLevelItems([_row(run, run.path == current) for run in runs])
        sizes = QHeaderView.ResizeMode
        for column, size in enumerate((sizes.Stretch, sizes.ResizeToContents, sizes.ResizeToContents, sizes.Stretch)):
            self.list.header().setSectionResizeMode(column, size)
        first = next((row for row, run in enumerate(runs) if run.path != current), 0)
        self.list.setCurrentIndex(self.list.model().index(first, 0))
        self.list.itemDoubleClicked.connect(self.accept)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: self.chosen.emit(runs[self.list.currentIndex().row()].path))
        stacked((self.list, 1), buttons, on=self, margins=(12, 12, 12, 12), spacing=10)
        self.resize(min(860, parent.width()), min(420, parent.height()))


def _row(run: EarlierRun, is_open: bool) -> QTreeWidgetItem:
    names = [isolated(shorten(name)) for name in run.dialogues[:_MOST_DIALOGUES]]
    dialogues = " → ".join(names + ["…"] * (len(run.dialogues) > len(names))) or "None"
    time = QLocale().toString(QDateTime.fromSecsSinceEpoch(int(run.time.timestamp())), "ddd d MMM yyyy, HH:mm")
    texts = [dialogues, "Open now" if is_open else time, f"{run.choices:,}", isolate_quotes(run.ending)]
    row = QTreeWidgetItem(texts)
    for column in (0, 3):
        row.setToolTip(column, plain_tooltip(texts[column]))
    return row
