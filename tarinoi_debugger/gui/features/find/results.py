"""The list that drops from the Find field."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from tarinoi_debugger.analysis.find.matches import Group, Hit, matched_spans
from tarinoi_debugger.gui.shell.actions import named
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.theme import colors, faded, isolated
from tarinoi_debugger.gui.widgets.labels import plain_label
from tarinoi_debugger.gui.widgets.lazy_list import ModelIndex
from tarinoi_debugger.gui.widgets.rows import qt_length
from tarinoi_debugger.story.phrases import shorten

_NAMES_AT_FIRST = 5
_PAGE = 50
_LONGEST_LINE = 2000
_CONTEXT = 40
_PADDING = 10


class _Row(QListWidgetItem):
    """A hit; the way to `more` of the group with that number; or, with neither, a heading."""

    def __init__(self, text: str, hit: Hit | None = None, more: int | None = None) -> None:
        super().__init__(text)
        self.hit, self.more = hit, more
        if hit is None and more is None:
            self.setFlags(Qt.ItemFlag.NoItemFlags)


class FindResults(QFrame):
    """It lies over the window and never takes the focus, so that typing goes on in the field."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._groups: Sequence[Group] = ()
        self._shown: list[int] = []
        self.is_partial = False
        self.list = named(QListWidget(), "Find results")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMouseTracking(True)
        self.list.itemClicked.connect(self._choose)
        self._painter = _RowPainter(self.list)
        self.list.setItemDelegate(self._painter)
        self.note = plain_label()
        self.note.setMargin(8)
        # A click on the frame would otherwise give the focus to whatever lies behind.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(parent)
        stacked((self.list, 1), self.note, on=self, margins=(4, 4, 4, 0), spacing=0)
        self.hide()

    def present(
        self, note: str, groups: Sequence[Group] = (), wanted: Sequence[str] = (), *, is_partial: bool = False
    ) -> None:
        self._groups, self._painter.wanted, self.is_partial = groups, wanted, is_partial
        # Only the last group starts long, so that the others don't push it out of sight.
        self._shown = [_PAGE if group is groups[-1] else _NAMES_AT_FIRST for group in groups]
        self.note.setText(note)
        self._fill()
        self.list.setVisible(bool(groups))
        self.list.setCurrentRow(1)
        self.list.scrollToTop()

    def _fill(self) -> None:
        self.list.clear()
        for number, (group, shown) in enumerate(zip(self._groups, self._shown, strict=True)):
            self.list.addItem(_Row(f"{group.heading} ({len(group.keys):,}{' so far' * self.is_partial})"))
            for hit in map(group.describe, group.keys[:shown]):
                self.list.addItem(_Row(f"{shorten(hit.title, 200)}\n{shorten(hit.detail, 200)}", hit))
            if len(group.keys) > shown:
                self.list.addItem(_Row(f"Show more ({len(group.keys) - shown:,} left)", more=number))

    def height_for(self, width: int) -> int:
        rows = sum(self.list.sizeHintForRow(row) for row in range(min(self.list.count(), 24)))
        return rows + self.note.heightForWidth(width - 8) + 6

    def move_cursor(self, rows: int) -> None:
        choices = [row for row in range(self.list.count()) if self.list.item(row).flags()]
        if choices:
            position = min(max(choices.index(self.list.currentRow()) + rows, 0), len(choices) - 1)
            self.list.setCurrentRow(choices[position])
            if position == 0:
                self.list.scrollToTop()

    @property
    def picked(self) -> Hit | None:
        """The hit that the user has moved the cursor to."""
        row = self.list.currentItem()
        return row.hit if isinstance(row, _Row) and self.list.currentRow() > 1 else None

    def return_to(self, hit: Hit | None) -> None:
        """Put the cursor on this hit, if it is listed."""
        for row in map(self.list.item, range(self.list.count())):
            if hit and isinstance(row, _Row) and row.hit and (row.hit.kind, row.hit.key) == (hit.kind, hit.key):
                self.list.setCurrentItem(row)
                return

    def choose_current(self) -> None:
        if isinstance(row := self.list.currentItem(), _Row):
            self._choose(row)

    def _choose(self, row: _Row) -> None:
        if row.hit:
            self.chosen.emit(row.hit)
        elif row.more is not None:
            position, scrolled = self.list.row(row), self.list.verticalScrollBar().value()
            self._shown[row.more] += _PAGE
            self._fill()
            self.list.doItemsLayout()
            self.list.verticalScrollBar().setValue(scrolled)
            self.list.setCurrentRow(position)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(colors().muted)
            painter.setBrush(colors().panel)
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


class _RowPainter(QStyledItemDelegate):
    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view
        self.wanted: Sequence[str] = ()

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        row = self._view.item(index.row())
        lines = 2 if isinstance(row, _Row) and row.hit else 1
        return QSize(0, self._view.fontMetrics().height() * lines + 10)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        row, current = self._view.item(index.row()), colors()
        assert isinstance(row, _Row)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, current.selection)
        elif option.state & QStyle.StateFlag.State_MouseOver and row.flags():
            painter.fillRect(option.rect, faded(current.text, 0.07))
        line = option.rect.adjusted(_PADDING, 5, -_PADDING, 0)
        font = self._view.font()
        if row.hit:
            self._draw(painter, line, self._excerpt(row.hit.title, line.width()), font, current.text, self.wanted)
            below = line.translated(0, self._view.fontMetrics().height())
            font.setPointSizeF(font.pointSizeF() * 0.9)
            detail = " · ".join(map(isolated, shorten(row.hit.detail, 200).split(" · ")))
            self._draw(painter, below, detail, font, current.muted, self.wanted)
        else:
            font.setBold(row.more is None)
            self._draw(painter, line, row.text(), font, current.muted if row.more is None else current.accent, ())

    def _excerpt(self, title: str, width: int) -> str:
        """The title, from a few words before its first match if it is too long for the row."""
        text = shorten(title, _LONGEST_LINE)
        if self._view.fontMetrics().horizontalAdvance(text) <= width:
            return text
        spans = matched_spans(text, self.wanted)
        cut = text.rfind(" ", 0, spans[0][0] - _CONTEXT // 2) if spans and spans[0][0] > _CONTEXT else -1
        return text if cut < 0 else f"…{text[cut + 1 :]}"

    def _draw(
        self, painter: QPainter, rect: QRect, text: str, font: QFont, color: QColor, wanted: Sequence[str]
    ) -> None:
        painter.save()
        painter.setFont(font)
        painter.setPen(color)
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
        marked = QTextCharFormat()
        marked.setBackground(faded(colors().warning, 0.28))
        marks = []
        for start, end in matched_spans(text, wanted):
            mark = QTextLayout.FormatRange()
            mark.start, mark.length, mark.format = qt_length(text[:start]), qt_length(text[start:end]), marked
            marks.append(mark)
        layout = QTextLayout(text, font)
        single_line = QTextOption()
        single_line.setWrapMode(QTextOption.WrapMode.NoWrap)
        layout.setTextOption(single_line)
        layout.setFormats(marks)
        layout.beginLayout()
        layout.createLine().setLineWidth(rect.width())
        layout.endLayout()
        layout.draw(painter, QPointF(rect.topLeft()))
        painter.restore()
