"""The list of problems. Only the rows in view are ever asked for, so it takes any number."""

from collections.abc import Sequence, Set

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QTableView

from tarinoi_debugger.analysis.findings import Identity
from tarinoi_debugger.app.checking.problem_list import Listed
from tarinoi_debugger.gui.shell.keys import ENTER, keeps_key
from tarinoi_debugger.gui.shell.text_size import RowHeight
from tarinoi_debugger.gui.shell.theme import colors, isolate_quotes, isolated, plain_tooltip
from tarinoi_debugger.gui.widgets.problem_marks import SIGNS, kind_color
from tarinoi_debugger.story.phrases import shorten

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_OURS = (*ENTER, Qt.Key.Key_Escape)


def _holds(row: Listed, identity: Identity) -> bool:
    return any(finding.identity == identity for finding in (row.finding, *row.others))


class _Model(QAbstractTableModel):
    rows: Sequence[Listed] = ()
    narrow = False  # Two columns would each be too short to read, so the place is left to the details.
    unfolded: Set[Identity] = frozenset()
    inside: Set[int] = frozenset()  # The `id` of each row that is listed under its group.

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 3

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.DisplayRole:
            row = self.rows[index.row()]
            # Of a file's path, the end matters most.
            where = row.where if row.board else row.where.replace("\\", "/").rpartition("/")[2]
            where = " › ".join(map(isolated, where.split(" › ")))
            sentence = isolate_quotes(shorten(row.sentence, 300))
            if row.members:
                sentence = f"{'▾' if row.finding.identity in self.unfolded else '▸'} {sentence}"
            elif id(row) in self.inside:
                sentence = f"     {sentence}"
            if self.narrow and where and not row.board:
                sentence = f"{where}  ·  {sentence}"
            return (f"{SIGNS[row.kind]} {row.kind}", sentence, where)[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(shorten(str(self.rows[index.row()]), 600))
        if role == Qt.ItemDataRole.ForegroundRole and index.column() == 0:
            return kind_color(self.rows[index.row()].kind)
        if role == Qt.ItemDataRole.ForegroundRole and index.column() == 2:
            return colors().muted
        return None


class ProblemsTable(QTableView):
    """`chosen`: another row is current, or none. `opened`: the current row was double-clicked, or had Enter."""

    chosen = Signal()
    opened = Signal()

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._model = _Model(self)
        self._kept: Identity | None = None  # Outlives its row, which a new search takes away and brings back.
        self._given: Sequence[Listed] = ()
        self.setModel(self._model)
        self.setAccessibleName("Problems")
        self.setStyleSheet("QTableView { outline: 0 } QTableView::item { border: 0; padding-left: 6px }")
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        RowHeight(self, 7)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.doubleClicked.connect(self.opened)
        self.selectionModel().selectionChanged.connect(self._note_choice)

    @property
    def rows(self) -> Sequence[Listed]:
        return self._model.rows

    @property
    def current(self) -> Listed | None:
        return next((self.rows[index.row()] for index in self.selectedIndexes()), None)

    def show_rows(self, rows: Sequence[Listed]) -> None:
        """The chosen problem and the reader's place stay, and so do the groups that were unfolded."""
        self._given, unfolded = rows, self._model.unfolded
        groups = [row for row in rows if row.members and row.finding.identity in unfolded] if unfolded else []
        self._model.inside = {id(member) for row in groups for member in row.members}
        if opened := {id(row) for row in groups}:
            rows = [each for row in rows for each in ((row, *row.members) if id(row) in opened else (row,))]
        scrolled, kept = self.verticalScrollBar().value(), self._kept
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        if kept:
            alike = (number for number, row in enumerate(rows) if (row.finding.card or "") == kept[1])
            if (number := next((each for each in alike if _holds(rows[each], kept)), None)) is not None:
                self._choose(number)
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        self.chosen.emit()

    def is_unfolded(self, group: Listed) -> bool:
        return group.finding.identity in self._model.unfolded

    def toggle(self, group: Listed) -> None:
        self._model.unfolded = self._model.unfolded ^ {group.finding.identity}
        self.show_rows(self._given)

    def advance(self, step: int) -> None:
        """To the next or the previous problem, round the ends, and into a group that is on the way."""
        number = (self.currentIndex().row() + step if self.current else min(step, 0)) % len(self.rows)
        self._choose(number)
        if (group := self.rows[number]).members:
            if self.is_unfolded(group):
                self.advance(step)
            else:
                self.toggle(group)
                self._choose(number + (1 if step > 0 else len(group.members)))

    def _choose(self, number: int) -> None:
        # Left to itself, Qt would take the Shift of Shift+F4 for a wish to select otherwise.
        flags = QItemSelectionModel.SelectionFlag
        self.selectionModel().setCurrentIndex(self._model.index(number, 0), flags.ClearAndSelect | flags.Rows)

    def _note_choice(self) -> None:
        if row := self.current:
            self._kept = row.finding.identity
        self.chosen.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.setColumnWidth(0, self.fontMetrics().horizontalAdvance("✕ dead end") + 22)
        room, place = self.viewport().width() - self.columnWidth(0), self.fontMetrics().averageCharWidth() * 32
        self._model.narrow = room < 2.7 * place
        self.setColumnHidden(2, self._model.narrow)
        self.setColumnWidth(1, room if self._model.narrow else room - place)

    def event(self, event: QEvent) -> bool:
        # The window has shortcuts for these keys too.
        return keeps_key(event, _OURS) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self.opened.emit()
        elif event.key() == Qt.Key.Key_Down and self.rows and not self.current:
            self._choose(0)
        elif event.key() == Qt.Key.Key_Escape:
            self._kept = None
            self.selectionModel().clear()
        else:
            super().keyPressEvent(event)
