"""The Timeline's list. A step is put into words only when it is on screen."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt
from PySide6.QtGui import QFont, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from tarinoi_debugger.gui.features.timeline.step_picture import StepRow, picture_of
from tarinoi_debugger.gui.shell.text_size import RowHeight
from tarinoi_debugger.gui.shell.theme import colors, isolate_quotes, isolated, plain_tooltip
from tarinoi_debugger.gui.widgets.lazy_list import BareTable, ModelIndex
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.history import Summary, summarize, write_text
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.run.transcript import repeats
from tarinoi_debugger.story.events import Chosen, Said
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Story

_ROOT = QModelIndex()
_LONGEST = 300


def step_summary(story: Story, step: Step) -> Summary:
    """The summary with each line said once, and with right-to-left words fenced off from ours."""
    summary = summarize(story, step)
    kind, text, changes = summary.kind, summary.text, summary.changes
    said = next((event for event in step.events if isinstance(event, Said)), None)
    if said and kind == "line":
        before = step.parent.events if step.parent else ()
        repeated = any(isinstance(event, Chosen) and repeats(story, event, said) for event in before)
        text = _spoken(said, "(the chosen words)" if repeated else said.text)
    elif said and kind == "chose" and not any(isinstance(e, Chosen) and e.text == said.text for e in step.events):
        text = f"{isolated(text)}  →  {_spoken(said, said.text)}"
    elif kind == "passed" and changes and text.startswith(changes[0]):
        text = ""  # A card that only runs effects is named after them.
    elif kind in ("chose", "passed", "skipped"):
        text = isolated(text)
    else:
        text = " · ".join(map(isolated, text.split(" · ", 1))) if kind == "start" else isolate_quotes(text)
    return Summary(kind, text, tuple(map(isolate_quotes, changes)))


def _spoken(said: Said, text: str) -> str:
    return ": ".join(isolated(shorten(part, _LONGEST)) for part in (said.speaker, text) if part)


class StepModel(QAbstractListModel):
    """`steps` holds each row's step. With a `variable`, only its changes are told."""

    def __init__(self, workspace: Workspace, parent: QTableView) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.steps: Sequence[int] = ()
        self.variable = ""
        self._rows = 0

    def show_steps(self, steps: Sequence[int], variable: str) -> None:
        old, new = self._rows, len(steps)
        self.steps, self.variable = steps, variable
        if new > old:
            self.beginInsertRows(_ROOT, old, new - 1)
            self._rows = new
            self.endInsertRows()
        elif new < old:
            self.beginResetModel()
            self._rows = new
            self.endResetModel()

    def step_at(self, row: int) -> int | None:
        """None for a row that is out of date, as rows are while the panel is hidden."""
        known = 0 <= row < len(self.steps) and self.steps[row] < len(self.workspace.session.steps)
        return self.steps[row] if known else None

    def summary(self, number: int) -> Summary:
        step = self.workspace.session.steps[number]
        summary = step_summary(self.workspace.story, step)
        if not (self.variable and summary.changes):
            return summary
        writes = (write for write in step.writes() if write.variable == self.variable)
        return Summary(summary.kind, summary.text, tuple(map(write_text, writes)))

    def marks(self, number: int) -> list[str]:
        """What differs at this step since the project changed."""
        session = self.workspace.session
        return [f"◆ {isolate_quotes(change)}" for change in session.changes.get(session.steps[number], ())]

    def rowCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else self._rows

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        if (step := self.step_at(index.row())) is None:
            return None
        summary = self.summary(step)
        ahead = " (ahead)" if step > self.workspace.session.now.number else ""
        lines = [f"{step}{ahead} {summary.kind}: {summary.text}", *summary.changes, *self.marks(step)]
        return " · ".join(lines) if role == Qt.ItemDataRole.DisplayRole else plain_tooltip("\n".join(lines[:30]))


class _StepDelegate(QStyledItemDelegate):
    def __init__(self, model: StepModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        if (step := self._model.step_at(index.row())) is None:
            return
        workspace, rect = self._model.workspace, option.rect
        session = workspace.session
        row = StepRow(
            number=step,
            digits=len(str(len(session.steps))),
            summary=self._model.summary(step),
            marks=tuple(self._model.marks(step)),
            current=step == session.now.number,
            ahead=step > session.now.number,
            focused=option.widget.hasFocus(),
            stops=bool(workspace.breakpoints.hit(session, session.steps[step])),
        )
        ratio = painter.device().devicePixelRatioF()
        painter.drawPixmap(
            rect.topLeft(), picture_of(row, rect.size(), ratio, QFont(option.font), colors().panel.rgb())
        )


class StepList(BareTable):
    """Going to a row, by mouse or keys, goes to its step."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Steps")
        self._workspace = workspace
        self._model = StepModel(workspace, self)
        self.setModel(self._model)
        self.setItemDelegate(_StepDelegate(self._model))
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.verticalHeader().setMinimumSectionSize(1)
        RowHeight(self, 6)
        self.setMinimumHeight(2 * self.verticalHeader().defaultSectionSize())
        self.hint.setMargin(4)
        workspace.breakpoints_changed.connect(self.viewport().update)

    def show_steps(self, steps: Sequence[int], if_empty: str, variable: str = "") -> None:
        self._model.show_steps(steps, variable)
        self.hint.setText(if_empty)
        self.hint.setVisible(not steps)
        # The scroll bar would learn of new rows only later.
        self.updateGeometries()
        self._show_now()
        self.viewport().update()

    def _show_now(self) -> None:
        index = self._model.index(max(self._rows_up_to_now() - 1, 0))
        self.setCurrentIndex(index)
        self.scrollTo(index)

    def _rows_up_to_now(self) -> int:
        return bisect_right(self._model.steps, self._workspace.session.now.number)

    def _go_to_row(self, row: int) -> None:
        step = self._model.step_at(row)
        if step is not None and step != self._workspace.session.now.number:
            self._workspace.go_to(step)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_now()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps, passed = self._model.steps, self._rows_up_to_now()
        # In a variable's history, play may stand between two rows.
        above = passed - (2 if passed and steps[passed - 1] == self._workspace.session.now.number else 1)
        page = self.viewport().height() // self.verticalHeader().defaultSectionSize()
        rows: dict[int, int] = {
            Qt.Key.Key_Up: above,
            Qt.Key.Key_Down: passed,
            Qt.Key.Key_PageUp: above - page + 1,
            Qt.Key.Key_PageDown: passed + page - 1,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: len(steps),
        }
        if event.key() in rows:
            self._go_to_row(min(max(rows[event.key()], 0), len(steps) - 1))
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._go_to_row(self.rowAt(event.position().toPoint().y()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._go_to_row(self.rowAt(event.position().toPoint().y()))
