"""What is wrong with the open project, each with its file and line."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QStackedLayout, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from tarinoi_debugger.gui.actions import action
from tarinoi_debugger.gui.panels.panel import EmptyHint, Panel
from tarinoi_debugger.gui.theme import colors, plain_tooltip
from tarinoi_debugger.gui.workspace import Workspace
from tarinoi_debugger.story.phrases import count

_MOST_LISTED = 1000


class ProblemsPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.list = QTreeWidget()
        self.list.setAccessibleName("Problems")
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setHeaderLabels(["Kind", "Where", "Problem"])
        self.list.setColumnWidth(0, 80)
        self.list.setColumnWidth(1, 260)
        # The end of a place, with the file's name and the line, matters most.
        self.list.setItemDelegateForColumn(1, _ElideLeft(self))
        self.list.itemActivated.connect(self._reveal)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addAction(action(self, "Copy all problems", self._copy))
        self._pages = QStackedLayout(self)
        self._pages.addWidget(EmptyHint("Every document was read. One that cannot be is listed here."))
        self._pages.addWidget(self.list)
        self._colors = colors()

    def reset(self) -> None:
        problems = self.workspace.story.problems
        self._colors = current = colors()
        self.list.clear()
        for problem in problems[:_MOST_LISTED]:
            row = QTreeWidgetItem(self.list, [problem.severity, problem.place, " ".join(problem.message.split())])
            row.setForeground(0, {"error": current.bad, "note": current.muted}.get(problem.severity, current.warning))
            row.setData(0, Qt.ItemDataRole.UserRole, problem.card)
            for column in range(3):
                row.setToolTip(column, plain_tooltip(str(problem)))
        if (rest := len(problems) - _MOST_LISTED) > 0:
            QTreeWidgetItem(self.list, ["", "", f"And {count(rest, 'more problem')}. Right-click to copy them all."])
        self._pages.setCurrentIndex(1 if problems else 0)

    def refresh(self) -> None:
        if self._colors is not colors():
            self.reset()

    def _reveal(self, row: QTreeWidgetItem) -> None:
        if card := row.data(0, Qt.ItemDataRole.UserRole):
            self.workspace.reveal(card)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText("\n".join(map(str, self.workspace.story.problems)))


class _ElideLeft(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        super().initStyleOption(option, index)
        option.textElideMode = Qt.TextElideMode.ElideLeft
