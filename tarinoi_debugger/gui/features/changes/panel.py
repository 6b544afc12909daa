"""The Changes panel: what follows from an edit, and then the cards that were edited."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QSizePolicy

from tarinoi_debugger.app.review.older import COMMITTED, LAST_COMMIT, LAST_LOOK, Against, in_words
from tarinoi_debugger.gui.features.changes.comparing import Comparing
from tarinoi_debugger.gui.shell.actions import MenuButton, action, ask_for_words, fill, tool_button
from tarinoi_debugger.gui.shell.layouts import side_by_side, stacked
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.file_dialogs import ask_for_folder, ask_to_open
from tarinoi_debugger.gui.widgets.labels import plain_label
from tarinoi_debugger.gui.widgets.page import Page
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.widgets.rows import Deed, Lead, Row, TextSpan, link, note, words
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.graph import PLACE
from tarinoi_debugger.story.phrases import board_path, count, one_line, quote_card, shorten
from tarinoi_debugger.story.story import Story

if TYPE_CHECKING:
    from tarinoi_debugger.analysis.compare.edits import CardChange, Edits
    from tarinoi_debugger.app.review.listing import Entry

_AT_ONCE = 50
_MOST_FIELDS = 4
_INDENT = 14
_FILE_KINDS = "Playbooks, saved feeds and engine snapshots (*.json *.ndjson *.jsonl *.db)"
_PILLS = {"lost": "cut off", "fixed": "fixed", "gained": "can be shown"}


class ChangesPanel(Panel):
    def __init__(self, workspace: Workspace, comparing: Comparing) -> None:
        super().__init__(workspace)
        workspace.moved.disconnect(self.request_refresh)
        self.comparing, self._listed = comparing, _AT_ONCE
        self._drafts = action(self, "The &committed layer", lambda: comparing.compare_with(COMMITTED))
        self._commit = action(self, "The last &Git commit", lambda: comparing.compare_with(LAST_COMMIT))
        self._revision = action(self, "A Git &revision…", self._ask_for_revision)
        self.menu = fill(
            QMenu(self),
            [
                self._drafts,
                action(self, "When I &last looked", lambda: comparing.compare_with(LAST_LOOK)),
                self._commit,
                self._revision,
                action(self, "Another f&older…", lambda: ask_for_folder(self, "Compare with", self._use_source)),
                action(
                    self, "Another &file…", lambda: ask_to_open(self, "Compare with", _FILE_KINDS, self._use_source)
                ),
            ],
        )
        self.against = MenuButton(self.menu, "Choose the old version")
        self.seen = tool_button("Mark as seen", comparing.mark_as_seen, "From now on, list what changes after this")
        self._doing = plain_label()
        self._doing.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.page = Page("Changes")
        self.setFocusProxy(self.page)
        bar = side_by_side(self.against, self.seen, (self._doing, 1), margins=(4, 2, 4, 0))
        stacked(bar, (self.page, 1), on=self, spacing=0)
        comparing.changed.connect(self.request_refresh)
        comparing.progressed.connect(self._show_progress)

    def _open_menu(self) -> None:
        self.menu.popup(self.against.mapToGlobal(self.against.rect().bottomLeft()))

    def _ask_for_revision(self) -> None:
        def take(name: str) -> None:
            self.comparing.compare_with(Against("revision", name.strip()))

        ask_for_words(self, "Compare with a revision", "A branch, tag or commit, such as HEAD~1:", "Compare", take)

    def _use_source(self, path: Path) -> None:
        self.comparing.compare_with(Against("source", str(path)))

    def _show_progress(self, doing: str, done: int, total: int) -> None:
        if doing and not self.comparing.listing:
            self._doing.setText(f"{doing}{f', {done:,} of {total:,}' * bool(total)}…")

    def refresh(self) -> None:
        comparing, opened = self.comparing, self.comparing.opener.opened
        self.against.show_setting(f"Compared with {in_words(comparing.against, opened.source)}")
        self.seen.setVisible(comparing.against == LAST_LOOK)
        self._drafts.setEnabled(opened.project.has_drafts)
        for entry in (self._commit, self._revision):
            entry.setEnabled(opened.content is not None)
        self._doing.clear()
        if not comparing.edits:
            self._listed = _AT_ONCE
        self.page.show_rows(list(self._rows()))

    def _rows(self) -> Iterator[Row]:
        from tarinoi_debugger.app.review.wording import declarations

        comparing, c = self.comparing, colors()
        old, edits, listing = comparing.old, comparing.edits, comparing.listing
        if comparing.failure:
            yield Row(runs=(words(comparing.failure, c.warning),))
        elif not listing:
            yield note("Searching both versions for what follows from these changes…" if edits else "Comparing…")
        if listing:
            yield Row(runs=(words(listing.summary, c.text, bold=True),))
            if edits and edits.none and comparing.against == LAST_LOOK:
                # A first look is the project as it was opened, which may already hold the edit in question.
                yield note("That is since the time above. The next edit, pull or sync will be listed here.")
                yield note("For an edit made before then, ", link("choose an older version", self._open_menu))
            doubts = (*listing.review.notes, *listing.review.unsettled)
            yield from (Row(runs=(words(each, c.warning),), space=4) for each in doubts)
            for entry in listing.entries[: self._listed]:
                yield from self._entry_rows(entry)
            yield from self._more(len(listing.entries))
        if old and edits:
            yield from self._edit_rows(old, edits)
            declared = list(declarations(edits))
            for name, what in declared[: self._listed]:
                yield Row(runs=(words(name, c.text), words(f": {what}", c.muted)), space=4)
            yield from self._more(len(declared))

    def _entry_rows(self, entry: "Entry") -> Iterator[Row]:
        c, story = colors(), self.workspace.story
        color = {"error": c.bad, "lost": c.bad, "warning": c.warning, "note": c.muted}.get(entry.kind, c.good)
        pill = words(_PILLS.get(entry.kind, f"new {entry.kind}"), color, bold=True, small=True)
        deed = Deed(self.workspace.reveal, (entry.card,)) if entry.card else None
        yield Row(runs=(words(entry.title, c.text),), mark=pill, lead=Lead.PILL, space=8, deed=deed)
        if entry.message:
            yield note(shorten(entry.message, 600), indent=_INDENT, space=0)
        links: list[TextSpan] = []
        if entry.witness or entry.line:
            links.append(
                link("Play the old way" if entry.kind == "fixed" else "Play to it", self.comparing.play, entry)
            )
        for number, card in enumerate(entry.changed):
            links.append(words(", " if number else " · changed on the way: ", c.muted))
            links.append(link(quote_card(story, card), self.workspace.reveal, card))
        if links:
            yield note("", *links, indent=_INDENT, space=0)

    def _edit_rows(self, old: Story, edits: "Edits") -> Iterator[Row]:
        new, reordered = self.workspace.story, edits.versions.reordered
        for change in edits.cards[: self._listed]:
            yield self._card_row(old if change.removed else new, change.card, change.in_words)
            yield from _field_rows(change)
        yield from self._more(len(edits.cards))
        for card in reordered[: self._listed]:
            yield self._card_row(new, card, "order changed")
            yield note("A move on the board has put the cards after it in another order.", indent=_INDENT, space=0)
        yield from self._more(len(reordered))

    def _card_row(self, story: Story, card: str, what: str) -> Row:
        title, pill = f"{board_path(story, card)} › {quote_card(story, card)}", words(what, colors().player, small=True)
        deed = Deed(self.workspace.reveal, (card,)) if story is self.workspace.story else None
        return Row(runs=(words(title, colors().text),), mark=pill, lead=Lead.PILL, space=8, deed=deed)

    def _more(self, total: int) -> Iterator[Row]:
        if total > self._listed:
            yield note(f"And {total - self._listed:,} more. ", link("Show more", self._list_more), space=8)

    def _list_more(self) -> None:
        self._listed *= 2
        self.refresh()


def _field_rows(change: "CardChange") -> Iterator[Row]:
    c, fields = colors(), [each for each in change.fields if each.field != PLACE]
    for each in fields[:_MOST_FIELDS]:
        was, now = (shorten(one_line(side.replace("\n", ", ")), 200) or "none" for side in (each.committed, each.draft))
        runs = words(was, c.text), words("; now ", c.muted), words(now, c.text)
        yield note(f"{shorten(each.field)}: was ", *runs, indent=_INDENT, space=0)
    if more := len(fields[_MOST_FIELDS:]):
        yield note(f"And {count(more, 'more field')}.", indent=_INDENT, space=0)
