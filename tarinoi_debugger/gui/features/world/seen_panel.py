"""The Seen panel: which lines each dialogue remembers having shown."""

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QComboBox, QLabel, QMenu

from tarinoi_debugger.gui.shell.actions import named, tool_button
from tarinoi_debugger.gui.shell.layouts import side_by_side, stacked
from tarinoi_debugger.gui.shell.theme import colors, isolated, small_font
from tarinoi_debugger.gui.widgets.lazy_list import ListRow, RowList
from tarinoi_debugger.gui.widgets.name_list import FilterField
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.edits import ForgetSeen, SetSeen
from tarinoi_debugger.story.graph import nearest_first
from tarinoi_debugger.story.phrases import card_title, count, shorten
from tarinoi_debugger.story.runner import NOTHING_SEEN, Seen
from tarinoi_debugger.story.story import Story


class SeenPanel(Panel):
    """It turns to the dialogue being played whenever a visit begins."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._start: str | None = None
        self._playing: str | None = None
        self._starts: list[str] = []
        self._lines: dict[str, None] = {}
        self._seen = NOTHING_SEEN
        self.starts = named(QComboBox(), "Start card")
        self.starts.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.starts.activated.connect(self._pick_start)
        self.rows = RowList("Lines", self._row, (0, 0.14), names=False)
        self.rows.triggered.connect(self._toggle)
        self.rows.picked.connect(workspace.reveal)
        self.rows.menu_opening.connect(self._fill_menu)
        self.filter = FilterField(workspace, "lines", self.rows.enter, self._apply_filter)
        self.summary = QLabel()
        self.summary.setFont(small_font(self.font()))
        self.summary.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        tip = "Empty the seen set of every start card"
        self.forget_button = tool_button("Forget all", lambda: workspace.do(ForgetSeen()), tip)
        header = stacked(self.starts, self.filter, margins=(8, 8, 8, 4), spacing=6)
        footer = side_by_side((self.summary, 1), self.forget_button, margins=(10, 4, 6, 6))
        stacked(header, (self.rows, 1), footer, on=self, spacing=0)
        workspace.board_changed.connect(self.request_refresh)

    def reset(self) -> None:
        self._starts = []
        self.starts.clear()
        self._turn_to(self._start if self.workspace.story.card(self._start or "") else None)

    def refresh(self) -> None:
        session, story, board = self.workspace.session, self.workspace.story, self.workspace.board
        playing = session.now.state.start
        remembered = sorted(start for start, seen in session.now.world.seen.items() if seen)
        on_board = story.boards[board].starts if board else ()
        starts = list(dict.fromkeys([*on_board, *filter(None, [playing]), *remembered]))
        for control in (self.starts, self.filter, self.summary, self.forget_button):
            control.setVisible(story.format.keeps_seen)
        if not story.format.keeps_seen:
            self.rows.show_keys([], "This story does not remember which lines were shown, so nothing is ever spent.")
            return
        if starts != self._starts:
            self._starts = starts
            self.starts.clear()
            self.starts.addItems([_start_label(story, start) for start in starts])
        if playing and playing != self._playing:
            self._turn_to(playing)
        elif self._start not in starts:
            self._turn_to(next(iter(starts), None))
        self._playing = playing
        self.starts.setCurrentIndex(starts.index(self._start) if self._start else -1)
        self.starts.setEnabled(bool(starts))
        self._show_seen(session.seen(self._start) if self._start else NOTHING_SEEN)
        self.forget_button.setEnabled(bool(remembered or (playing and session.seen(playing))))

    def _pick_start(self, position: int) -> None:
        self._turn_to(self._starts[position])
        self.request_refresh()

    def _turn_to(self, start: str | None) -> None:
        self._start = start
        self._lines = dict.fromkeys(_lines_from(self.workspace.story, start) if start else ())
        self._apply_filter()

    def _show_seen(self, seen: Seen) -> None:
        story = self.workspace.story
        self._seen = seen
        # Cards met on other boards stay listed once unticked, so that they can be ticked again.
        if elsewhere := sorted(card for card in seen if card not in self._lines):
            self._lines |= dict.fromkeys(elsewhere)
            self._apply_filter()
        spent = sum(card.once for card in map(story.card, seen) if card)
        self.summary.setText(f"{count(len(seen), 'line')} seen, {spent:,} spent")
        self.rows.refresh()

    def _apply_filter(self) -> None:
        story, lines = self.workspace.story, list(self._lines)
        if self.filter.text():
            lines = [line for line in lines if self.filter.matching([f"{card_title(story, line)} {line}"])]
        if_empty = "Each start card remembers the lines it has shown. They appear here."
        self.rows.show_keys(lines, "No lines match the filter." if self._lines else if_empty)

    def _row(self, card_id: str) -> ListRow:
        story, seen = self.workspace.story, card_id in self._seen
        card = story.card(card_id)
        once = bool(card and card.once)
        title = card_title(story, card_id)
        speaker = f"{card.speaker.label}: " if card and card.speaker else ""
        if once:
            state = "Spent: it is shown only once, and has been." if seen else "Shown only once, and not seen yet."
        else:
            state = "Seen. It can be shown again." if seen else "Not seen yet."
        return ListRow(
            title=isolated(shorten(title, 200)),
            ticked=seen,
            dim=not seen,
            value=("spent" if seen else "once") if once else "",
            pill=once and seen,
            color=colors().spent if seen else colors().muted,
            tooltip=f"{speaker}{shorten(title, 400)}\n{state}",
        )

    def _toggle(self, card: str) -> None:
        if self._start:
            self.workspace.do(SetSeen(self._start, card, card not in self._seen))

    def _fill_menu(self, menu: QMenu, card: str) -> None:
        if card:
            menu.addAction("Forget it" if card in self._seen else "Mark as seen", lambda: self._toggle(card))
            menu.addAction("Show on the board", lambda: self.workspace.reveal(card))
            menu.addSeparator()
        forget_these = menu.addAction("Forget this dialogue", lambda: self.workspace.do(ForgetSeen(self._start)))
        forget_these.setEnabled(bool(self._seen))
        menu.addAction("Forget all", self.forget_button.click).setEnabled(self.forget_button.isEnabled())


def _start_label(story: Story, start: str) -> str:
    card, title = story.card(start), isolated(shorten(card_title(story, start)))
    return f"{title} · {isolated(story.boards[card.board].label)}" if card else title


def _lines_from(story: Story, start: str) -> list[str]:
    """The lines that a start card leads to on its own board: those shown once first, then the nearest first."""

    def onward(card: str) -> list[str]:
        return [each.id for each in map(story.card, story[card].targets()) if each and each.board == story[card].board]

    reached = map(story.__getitem__, nearest_first(start, onward) if story.card(start) else ())
    lines = [card for card in reached if card.kind == "line" or card.once]
    return [card.id for card in sorted(lines, key=lambda card: not card.once)]
