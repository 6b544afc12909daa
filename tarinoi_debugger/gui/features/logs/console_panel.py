"""The Console panel: the cards and errors that an engine's console text names."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.gui.shell.actions import with_native_keys
from tarinoi_debugger.gui.shell.error_dialog import show_failure
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.page import Page
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.widgets.rows import Deed, Lead, Row, link, note, words
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.console.reading import ConsoleMessage, read_console_file, read_console_text
from tarinoi_debugger.session.console.wording import Level
from tarinoi_debugger.story.phrases import card_title, count, quote_card, shorten

MESSAGES_AT_ONCE = 100
_INDENT = 14
_FILE_KINDS = "Console logs (*.log *.txt);;All files (*)"


class ConsolePanel(Panel):
    """`filled`: there is a new list to look at. `dead_end_requested`: its card, and its selector's answer or None."""

    filled = Signal()
    dead_end_requested = Signal(str, object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.page = Page("Console", headed=True)
        self.setFocusProxy(self.page)
        stacked(self.page, on=self)
        self._task: Task | None = None
        self._source = ""
        self._messages: list[ConsoleMessage] = []
        self._with_notes = True
        self._first = 0

    def open(self, path: str | Path) -> None:
        file, story = Path(path), self.workspace.story
        self._read(file.name, lambda progress: read_console_file(file, story, progress))

    def show_text(self, text: str) -> None:
        story = self.workspace.story
        self._read("the pasted text", lambda progress: read_console_text(text, story, progress))

    def paste(self) -> None:
        copied = QGuiApplication.clipboard().mimeData()
        if copied and len(urls := copied.urls()) == 1 and urls[0].isLocalFile():
            self.open(urls[0].toLocalFile())
        else:
            self.show_text(copied.text() if copied else "")

    def browse(self) -> None:
        if file := QFileDialog.getOpenFileName(self.window(), "Open a console log", "", _FILE_KINDS)[0]:
            self.open(file)

    def _read(self, source: str, read: Callable[[Progress], list[ConsoleMessage]]) -> None:
        if self._task:
            self._task.cancel()
        take, failed = (
            partial(self._take, source),
            partial(show_failure, self.window(), "The console text could not be read"),
        )
        self._task = Task(lambda report: read(stage(report, f"Reading {source}")), self, take, failed)
        self.workspace.working.emit(self._task)

    def _take(self, source: str, messages: list[ConsoleMessage]) -> None:
        """A stray Ctrl+V costs neither the list nor the layout."""
        if not messages:
            self.workspace.notice.emit(f"Nothing in {source} names a card or a Tarinoi error.")
            return
        self._source, self._messages = source, messages
        self.filled.emit()
        self._filter(with_notes=True)

    def _listed(self) -> list[ConsoleMessage]:
        return [each for each in self._messages if self._with_notes or each.meaning.level is not Level.NOTE]

    def _filter(self, with_notes: bool) -> None:
        """Starts at what the tester most likely came for: the last of the gravest messages."""
        self._with_notes = with_notes
        listed, levels = self._listed(), list(Level)
        gravest = min(listed, key=lambda each: (levels.index(each.meaning.level), -each.last_line))
        self._first = listed.index(gravest) // MESSAGES_AT_ONCE * MESSAGES_AT_ONCE
        self.page.scroll_to_top()
        self.refresh(gravest)
        if (cards := gravest.meaning.cards) and self.workspace.story.card(cards[0]):
            self.workspace.reveal(cards[0])

    def _turn_to(self, first: int) -> None:
        self._first = first
        self.refresh()
        self.page.scroll_to_top()

    def refresh(self, in_view: ConsoleMessage | None = None) -> None:
        if not self._messages:
            hint = with_native_keys("Copy the text of the game’s console and press Ctrl+V. ")
            hint += "The cards and errors it names appear here."
            self.page.show_rows([note(hint), note("", link("Open a console log…", self.browse))])
            return
        listed, anchor = self._listed(), None
        end = self._first + MESSAGES_AT_ONCE
        rows = self._heading_rows()
        if self._first:
            earlier = link(count(self._first, "earlier message"), self._turn_to, self._first - MESSAGES_AT_ONCE)
            rows.append(note("", earlier))
        for message in listed[self._first : end]:
            start = len(rows)
            rows += self._message_rows(message)
            if message is in_view:
                anchor = start, len(rows) - 1
        if len(listed) > end:
            rows.append(note("", link(count(len(listed) - end, "later message"), self._turn_to, end), space=8))
        self.page.show_rows(rows, anchor)

    def _heading_rows(self) -> list[Row]:
        c, levels = colors(), [message.meaning.level for message in self._messages]
        tally = ", ".join(count(levels.count(level), level) for level in Level if level in levels)
        switch = link("hide notes" if self._with_notes else "show notes", self._filter, not self._with_notes)
        mixed = 0 < levels.count(Level.NOTE) < len(levels)
        source = words(f"In {self._source}", c.muted, small=True)
        return [Row(runs=(source,), heading=words(tally, c.text, bold=True), aside=switch if mixed else None)]

    def _message_rows(self, message: ConsoleMessage) -> list[Row]:
        c, story, meaning = colors(), self.workspace.story, message.meaning
        color = {Level.NOTE: c.muted, Level.WARNING: c.warning}.get(meaning.level, c.bad)
        card = story.card(meaning.cards[0]) if meaning.cards else None
        place = f"line {message.first_line:,}"
        if message.times > 1:
            place = f"{message.times:,} times, lines {message.first_line:,} to {message.last_line:,}"
        if card:
            speaker = f"{card.speaker.label}: " if card.speaker and card.kind == "line" else ""
            title = shorten(speaker + card_title(story, card.id), 120)
            place = f"{story.boards[card.board].label} · {place}"
        else:
            title = f"Card {meaning.cards[0]} is not in this project" if meaning.cards else "No card is named"
        rows = [
            Row(
                runs=(words(title, c.text if card else c.muted),),
                mark=words(meaning.level, color, bold=True, small=True),
                lead=Lead.PILL,
                authored=card is not None,
                space=6,
                deed=Deed(self.workspace.reveal, (card.id,)) if card else None,
                tip=message.text,
            ),
            Row(runs=(words(meaning.sentence, c.muted if meaning.level is Level.NOTE else c.text),), indent=_INDENT),
        ]
        for other in meaning.cards[1:]:
            named = (
                link(quote_card(story, other), self.workspace.reveal, other)
                if story.card(other)
                else words(f"{other}, which is not in this project", c.muted)
            )
            rows.append(note("→ ", named, indent=_INDENT, space=0))
        if card:
            way = link("Find a way here", self.workspace.way_requested.emit, card.id)
            if meaning.level is Level.DEAD_END:
                way = link("Find a way here", self.dead_end_requested.emit, card.id, meaning.answer)
            rows.append(note("", way, indent=_INDENT, space=0))
        if meaning.name:
            find = link("Find where it is used", self.workspace.find_requested.emit, meaning.name)
            rows.append(note("", find, indent=_INDENT, space=0))
        return [*rows, Row(runs=(words(place, c.muted, small=True),), indent=_INDENT)]
