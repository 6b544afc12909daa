"""The Boards panel: folders, boards and their start cards."""

from collections import Counter

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QMenu, QTreeWidget, QTreeWidgetItem

from tarinoi_debugger.analysis.find.matches import fold, words
from tarinoi_debugger.gui.features.boards.counts import CHANGES_ROLE, COUNT_ROLE, CountDelegate
from tarinoi_debugger.gui.shell.actions import named
from tarinoi_debugger.gui.shell.keys import ENTER
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.theme import colors, isolated, plain_tooltip
from tarinoi_debugger.gui.widgets.labels import empty_hint
from tarinoi_debugger.gui.widgets.name_list import FilterField
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.graph import Board
from tarinoi_debugger.story.phrases import count, shorten, start_title

_MOST_BOARDS_UNFOLDED = 12
_BOARDS_AT_ONCE = 100


class _Row(QTreeWidgetItem):
    """A folder, a board, or a start card on a board. The filter looks at `path`: its names and those above it."""

    def __init__(self, parent: QTreeWidgetItem, label: str, board: Board | None = None, start: str | None = None):
        super().__init__(parent)
        self.label, self.board, self.start = isolated(shorten(label, 120)), board, start
        self.above = parent if isinstance(parent, _Row) else None
        names = (self.above.path if self.above else "", fold(label), fold(board.name) if board else "")
        self.path: str = "\n".join(names)
        self.key: tuple[str, ...] = (*(self.above.key if self.above else ()), start or (board.id if board else label))
        self.setText(0, f"▷ {self.label}" if start else self.label)


class BoardsPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._rows: list[_Row] = []
        self._folders: dict[tuple[str, ...], _Row] = {}
        self._boards: dict[str, _Row] = {}
        self._starts: dict[str, _Row] = {}
        self._playing: _Row | None = None
        self._marked: object = None
        self._counted: object = None
        self._followed: str | None = None
        self._unlisted: list[Board] = []
        self._listing = QTimer(self, singleShot=True, interval=0)
        self._listing.timeout.connect(self._list_more)
        self._folder_color = colors().muted
        self._unfolded: dict[tuple[str, ...], bool] = {}  # By key, before the last reload.
        self._unfolded_before_filter: list[bool] | None = None

        self.filter = FilterField(workspace, "boards and start cards", self._enter_tree, self._apply_filter)
        self.filter.setPlaceholderText("Filter boards and starts")
        self.tree = named(QTreeWidget(), "Boards and their start cards")
        self.tree.setHeaderHidden(True)
        self.tree.setUniformRowHeights(True)
        self.tree.setIndentation(14)
        self.tree.setItemDelegate(CountDelegate(self))
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._open_menu)
        self.tree.itemClicked.connect(self._show)
        self.tree.itemDoubleClicked.connect(self._play)
        self.tree.currentItemChanged.connect(self._show_if_moved_by_user)
        self.hint = empty_hint()
        self.tree.installEventFilter(self)

        stacked(self.filter, (self.tree, 1), (self.hint, 1), on=self, margins=(6, 6, 6, 0))
        workspace.board_changed.connect(self.request_refresh)
        workspace.problems_changed.connect(self.request_refresh)
        workspace.changes_marked.connect(self.request_refresh)

    def reset(self) -> None:
        """What the user has folded stays so, and the cursor stays on its row."""
        story, current = self.workspace.story, self.tree.currentItem()
        unfolded = self._unfolded_before_filter or [row.isExpanded() for row in self._rows]
        self._unfolded = {row.key: is_open for row, is_open in zip(self._rows, unfolded, strict=False)}
        key, followed = current.key if isinstance(current, _Row) else None, self._followed
        self._rows, self._folders, self._boards, self._starts = [], {}, {}, {}
        self._playing = self._marked = self._counted = self._followed = self._unfolded_before_filter = None
        self.tree.clear()
        self._unlisted = list(story.boards.values())
        self._list(_BOARDS_AT_ONCE)
        if again := next((row for row in self._rows if row.key == key), None):
            self._go_to(again)
            self._followed = followed
        self._apply_filter()

    def _list(self, most: int) -> None:
        """Making the rows of a thousand boards in one go would freeze the window, so the rest follow later."""
        story = self.workspace.story
        boards, self._unlisted = self._unlisted[:most], self._unlisted[most:]
        for board in boards:
            row = self._boards[board.id] = _Row(self._folder(board.folder), board.label, board)
            row.setToolTip(0, plain_tooltip(f"{row.label}\n{count(len(board.cards), 'card')}"))
            self._rows.append(row)
            for start in board.starts:
                child = self._starts[start] = _Row(row, start_title(story, start), board, start)
                child.setToolTip(0, plain_tooltip(f"{child.label}\nDouble-click to play"))
                self._rows.append(child)
            if self._unfolded.get(row.key, len(story.boards) <= _MOST_BOARDS_UNFOLDED):
                row.setExpanded(True)
        if boards:
            self._listing.start()

    def _list_more(self) -> None:
        if self._needs_reset:
            return
        if self._unlisted:
            self._list(_BOARDS_AT_ONCE)
        elif len(self._boards) > _BOARDS_AT_ONCE:
            self._counted = self._followed = None
            self.request_refresh()

    def _folder(self, path: tuple[str, ...]) -> QTreeWidgetItem:
        if not path:
            return self.tree.invisibleRootItem()
        if path not in self._folders:
            row = self._folders[path] = _Row(self._folder(path[:-1]), path[-1])
            row.setForeground(0, self._folder_color)
            row.setExpanded(self._unfolded.get(row.key, True))
            self._rows.append(row)
        return self._folders[path]

    def refresh(self) -> None:
        if self._folder_color != colors().muted:
            self._folder_color = colors().muted
            for row in self._folders.values():
                row.setForeground(0, self._folder_color)
        if self._marked != (marked := (id(self._start_played()), self.tree.font(), colors().accent)):
            self._marked = marked
            self._mark_playing()
        if self._counted != (counted := (self.workspace.problems, self.workspace.changes)):
            self._counted = counted
            self._count()
        if self._followed != self.workspace.board:
            self._follow_board()

    def _count(self) -> None:
        problems, totals, changes = self.workspace.problems, Counter[int](), Counter[int]()
        gravest: dict[int, str] = {}
        for board, kind in problems.gravest.items():  # The gravest come first.
            holder = self._boards.get(board or "")
            while holder:
                totals[id(holder)] += problems.on_board[board]
                gravest.setdefault(id(holder), kind)
                holder = holder.above
        for changed, cards in self.workspace.changes.on_board.items():
            holder = self._boards.get(changed)
            while holder:
                changes[id(holder)] += cards
                holder = holder.above
        for row in (*self._folders.values(), *self._boards.values()):
            found, marked = totals[id(row)], changes[id(row)] or None
            counted = f"{found:,} {gravest[id(row)]}" if found else None
            if (counted, marked) != (row.data(0, COUNT_ROLE), row.data(0, CHANGES_ROLE)):
                said = [count(number, what) for number, what in ((found, "problem"), (marked, "change")) if number]
                row.setData(0, CHANGES_ROLE, marked)
                row.setData(0, COUNT_ROLE, counted)
                row.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, ", ".join(said) or None)

    def _start_played(self) -> _Row | None:
        return self._starts.get(self.workspace.session.now.state.start or "")

    def _mark_playing(self) -> None:
        if previous := self._playing:
            previous.setText(0, f"▷ {previous.label}")
            for role in (Qt.ItemDataRole.FontRole, Qt.ItemDataRole.ForegroundRole, Qt.ItemDataRole.AccessibleTextRole):
                previous.setData(0, role, None)
        row = self._playing = self._start_played()
        if row:
            font = self.tree.font()
            font.setBold(True)
            row.setText(0, f"▶ {row.label}")
            row.setFont(0, font)
            row.setForeground(0, colors().accent)
            row.setData(0, Qt.ItemDataRole.AccessibleTextRole, f"{row.label}, playing")

    def _follow_board(self) -> None:
        self._followed = self.workspace.board
        row, current = self._boards.get(self._followed or ""), self.tree.currentItem()
        if row and not (isinstance(current, _Row) and current.board is row.board):
            self._go_to(row)
            row.setExpanded(True)

    def _go_to(self, row: _Row) -> None:
        """Move the cursor without showing anything."""
        self.tree.currentItemChanged.disconnect(self._show_if_moved_by_user)
        self.tree.setCurrentItem(row)
        self.tree.currentItemChanged.connect(self._show_if_moved_by_user)
        self.tree.scrollToItem(row)

    def _apply_filter(self) -> None:
        wanted = words(self.filter.text())
        if wanted and not self._needs_reset:
            self._list(len(self._unlisted))
        kept: set[int] = set()
        for row in reversed(self._rows):
            if id(row) in kept or all(word in row.path for word in wanted):
                kept.update((id(row), id(row.above)))
        # With a layout pending, the tree does not lay itself out again for each row that changes.
        self.tree.scheduleDelayedItemsLayout()
        for row in self._rows:
            if row.isHidden() == (id(row) in kept):
                row.setHidden(id(row) not in kept)
        if wanted:
            if self._unfolded_before_filter is None:
                self._unfolded_before_filter = [row.isExpanded() for row in self._rows]
            self.tree.expandAll()
        elif self._unfolded_before_filter is not None:
            self.tree.collapseAll()
            self.tree.scheduleDelayedItemsLayout()
            for row, unfolded in zip(self._rows, self._unfolded_before_filter, strict=True):
                if unfolded:
                    row.setExpanded(True)
            self._unfolded_before_filter = None
            self.tree.scrollTo(self.tree.currentIndex())
        nothing_matches = f"No board or start card matches “{shorten(self.filter.text())}”."
        self.hint.setText(nothing_matches if self._rows else "This project has no boards. Draw one in Tarinoi.")
        self.hint.setVisible(not kept)
        self.tree.setVisible(bool(kept))

    def _show_if_moved_by_user(self, row: _Row | None) -> None:
        if row and self.tree.hasFocus():
            self._show(row)

    def _show(self, row: _Row) -> None:
        if row.start:
            self.workspace.reveal(row.start)
        elif row.board:
            self.workspace.reveal_board(row.board.id)

    def _play(self, row: _Row) -> None:
        """A board plays from its first start card, and a folder folds."""
        if row.board is None:
            row.setExpanded(not row.isExpanded())
        elif start := row.start or next(iter(row.board.starts), None):
            self.workspace.reveal(start)
            # With nothing selected, the Card panel follows play.
            self.workspace.select(None)
            self.workspace.talk(start)
        else:
            self._show(row)
            self.workspace.notice.emit(f"{row.label} has no start card. Right-click any card to play from there.")

    def _open_menu(self, position: QPoint) -> None:
        row = self.tree.itemAt(position)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if isinstance(row, _Row) and row.board:
            document_id = row.start or row.board.id
            menu.addAction("Play", lambda: self._play(row)).setEnabled(bool(row.board.starts))
            menu.addAction("Copy id", lambda: QApplication.clipboard().setText(document_id))
            menu.addSeparator()
        menu.addAction("Expand all", self.tree.expandAll)
        menu.addAction("Collapse all", self.tree.collapseAll)
        menu.popup(self.tree.viewport().mapToGlobal(position))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        if event.key() not in ENTER or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return False
        # Accepting the override keeps the key from the window's shortcuts.
        event.accept()
        if event.type() == QEvent.Type.KeyPress and isinstance(row := self.tree.currentItem(), _Row):
            self._play(row)
        return True

    def _enter_tree(self) -> None:
        wanted = words(self.filter.text())
        if match := next((row for row in self._rows if row.board and all(word in row.path for word in wanted)), None):
            self._go_to(match)
            self.tree.setFocus()
            self._show(match)
