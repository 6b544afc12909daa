"""The Expectations panel: each entry of the game file, with its verdict."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from tarinoi_debugger.app.checking.expecting import Standing, standings
from tarinoi_debugger.app.game.kept import Entry
from tarinoi_debugger.gui.features.problems.checker import Checking
from tarinoi_debugger.gui.features.problems.expecting import Expecting
from tarinoi_debugger.gui.shell.actions import MenuButton, own_key, tool_button
from tarinoi_debugger.gui.shell.layouts import side_by_side, stacked
from tarinoi_debugger.gui.shell.theme import colors, plain_tooltip
from tarinoi_debugger.gui.widgets.labels import small_note
from tarinoi_debugger.gui.widgets.lazy_list import ListRow, RowList
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.phrases import shorten

_HINT = (
    "Nothing is expected yet. Right-click the ending of a quest and pick Expect › Must stay reachable, "
    "or a variable in World and pick Must always…"
)


class ExpectationsPanel(Panel):
    """`way_wanted(witness)`: play it."""

    way_wanted = Signal(object)

    def __init__(self, workspace: Workspace, checking: Checking, expecting: Expecting) -> None:
        super().__init__(workspace)
        self._checking, self._expecting = checking, expecting
        self._listed: dict[str, Standing] = {}
        self._listed_for: object = None
        self._known, self._newest = set(map(_key, workspace.kept_game.entries)), ""
        self.rows = RowList("Expectations", self._row, (2, 2), names=False, lines=2)
        self.rows.triggered.connect(self._open)
        self.rows.menu_opening.connect(self._fill_menu)
        self.rows.selectionModel().currentChanged.connect(self._offer_what_applies)
        own_key(self.rows, "Del", self._remove)
        self.setFocusProxy(self.rows)
        self.open_button = tool_button("Play it", self._open)
        self.remove_button = tool_button("Remove", self._remove, "Take this off the list  (Delete)")
        self.kept_in = small_note()
        file = MenuButton(expecting.file_menu, "Save these for `check --game`, or open your team's")
        file.show_setting("Game file")
        bar = side_by_side(self.open_button, self.remove_button, (self.kept_in, 1), file, margins=(6, 4, 6, 0))
        stacked(bar, (self.rows, 1), on=self, spacing=4)
        workspace.game_changed.connect(self._follow_game)
        checking.progressed.connect(self.request_refresh)

    @property
    def current(self) -> Standing | None:
        return self._listed.get(self.rows.current_key or "")

    def refresh(self) -> None:
        kept, check, running = self.workspace.kept_game, self._checking.check, self._checking.running
        state = kept.entries, check, check.judgements, len(check.findings), running
        if state != self._listed_for:
            self._listed_for = state
            listed = standings(kept, self.workspace.story, check, running=running)
            self._listed = {_key(each.entry): each for each in listed}
        self.rows.show_keys(list(self._listed), kept.trouble or _HINT)
        if self._newest in self._listed:
            self.rows.setCurrentIndex(self.rows.index_of(self._newest))
        elif self.rows.keys and not self.current:
            self.rows.setCurrentIndex(self.rows.model().index(0, 0))
        self._newest = ""
        self.rows.refresh()
        if kept.file:
            self.kept_in.setText(kept.file.name + (", with unsaved changes" if kept.unsaved else ""))
        else:
            self.kept_in.setText("Kept on this computer only" if kept.entries or kept.unsaved else "")
        self.kept_in.setToolTip(plain_tooltip(str(kept.file)) if kept.file else "")
        self._offer_what_applies()

    def _follow_game(self) -> None:
        """What the user has just added is what they want to see."""
        before, self._known = self._known, set(map(_key, self.workspace.kept_game.entries))
        if len(added := self._known - before) == 1:
            (self._newest,) = added
        self.request_refresh()

    def _offer_what_applies(self) -> None:
        current = self.current
        self.open_button.setText("Show the card" if current and current.card and not _plays(current) else "Play it")
        self.open_button.setEnabled(bool(current and (current.card or _plays(current))))
        self.remove_button.setEnabled(current is not None)

    def _row(self, key: str) -> ListRow:
        each, theme = self._listed.get(key), colors()
        if each is None:  # Qt asks for the old rows while the new ones are put in.
            return ListRow(title="", tooltip="")
        shades = {"broken": theme.bad, "met": theme.good, "unknown": theme.warning, "left out": theme.warning}
        return ListRow(
            title=shorten(each.title, 200),
            below=shorten(each.about, 300),
            value=each.verdict,
            pill=True,
            color=shades.get(each.verdict, theme.muted),
            tooltip=shorten(each.title, 200) + "\n" + shorten(each.about, 600),
        )

    def _fill_menu(self, menu: QMenu, key: str) -> None:
        if each := self._listed.get(key):
            if any(expected.cards for expected in each.entry.fitted.expect):
                menu.addAction("Add a card that counts too…", lambda: self._expecting.ask_for_another_card(each.entry))
            for start in each.entry.fitted.starts:
                menu.addAction("Only when…", partial(self._expecting.ask_when, start))
            menu.addAction("Remove", lambda: self._expecting.remove(each.entry))
            menu.addSeparator()
        menu.addAction("Must always…", lambda: self._expecting.ask_always())

    def _open(self) -> None:
        if (current := self.current) and _plays(current):
            self.way_wanted.emit(current.way)
        elif current and current.card:
            self.workspace.reveal(current.card)

    def _remove(self) -> None:
        if current := self.current:
            self._expecting.remove(current.entry)


def _key(entry: Entry) -> str:
    return repr(entry.typed)


def _plays(standing: Standing) -> bool:
    return bool(standing.way and standing.way.commands)
