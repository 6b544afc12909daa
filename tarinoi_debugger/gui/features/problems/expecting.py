"""The menu entries and small dialogs that add to the game file, and the menu that opens and saves it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from tarinoi_debugger.app.checking import expecting
from tarinoi_debugger.app.game.kept import Entry, KeptGame
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.shell.actions import action, confirm, fill, named, show_error, ticked
from tarinoi_debugger.gui.widgets.file_dialogs import ask_to_open, ask_to_save
from tarinoi_debugger.gui.widgets.labels import plain_label
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.world.game_file import Expectation, ExpectationKind, StartRule
from tarinoi_debugger.story.graph import DECORATIONS
from tarinoi_debugger.story.phrases import quote_card, quote_start

_OF_ONE_CARD: tuple[ExpectationKind, ...] = ("reachable", "stays_reachable", "at_most_once", "never")
_EXAMPLE = "Write it as a watch, such as: gold >= 0, or: met and not angry."


class Expecting(QObject):
    """`added`: the user expects something new, and will want its verdict. `adding` comes just before."""

    adding = Signal()
    added = Signal()

    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._workspace, self._window = workspace, window
        self._save = action(self, "&Save", lambda: self._save_to(self._kept.own_file))
        self._discard = action(self, "&Discard the unsaved changes…", self._ask_to_discard)
        self._close = action(self, "Stop &using this file", lambda: self._open(None))
        entries = (
            action(self, "&Open…", lambda: ask_to_open(window, "Open a game file", "Game files (*.json)", self._open)),
            self._save,
            action(self, "Save &as…", lambda: self._save_to(None)),
            None,
            self._discard,
            self._close,
        )
        self.file_menu = fill(QMenu("&Game file", window), entries)
        self.file_menu.aboutToShow.connect(self._offer_what_applies)
        workspace.variable_expectation_requested.connect(self.ask_always)

    @property
    def _kept(self) -> KeptGame:
        return self._workspace.kept_game

    def fill_card_menu(self, menu: QMenu, card: str) -> None:
        if self._workspace.story[card].kind in DECORATIONS:
            return
        choices = menu.addMenu("Expect")
        choices.setToolTipsVisible(True)
        for kind in _OF_ONE_CARD:
            entry = choices.addAction(expecting.TITLES[kind], partial(self._toggle, kind, card))
            entry.setToolTip(expecting.MEANINGS[kind].format(cards="this card"))
            ticked(entry, expecting.entry_for(self._kept, kind, card) is not None)
        before = choices.addAction("Not before…", partial(self._ask_what_comes_first, card))
        before.setToolTip(expecting.MEANINGS["before"].format(cards="this card", first="another, which you pick"))

    def ask_always(self, variable: str = "") -> None:
        story = self._workspace.story
        declared = story.variables.get(variable)
        typed = f"{variable} >= 0" if declared and declared.type == "number" else variable

        def take(holds: str) -> None:
            self.adding.emit()
            expecting.expect(self._kept, self._workspace.story, Expectation("", "always", holds=holds))
            self.added.emit()

        self._ask_for_condition("Must always", "This must be true at every point of the game:", typed, take)

    def ask_when(self, start: str) -> None:
        question = f"The game lets the player start {quote_start(self._workspace.story, start)} only when:"
        typed = self._kept.game.starts.get(start, StartRule()).when
        self._ask_for_condition(
            "Only when", question, typed, lambda when: expecting.limit_start(self._kept, start, when=when)
        )

    def only_once(self, start: str) -> None:
        self._change(lambda: expecting.limit_start(self._kept, start, once=True))

    def never_started(self, start: str) -> None:
        self._change(lambda: expecting.limit_start(self._kept, start, when="false"))

    def game_sets(self, variable: str) -> None:
        self._change(lambda: expecting.let_game_set(self._kept, variable))

    def remove(self, entry: Entry) -> None:
        self._change(lambda: self._kept.change(remove=entry), "Removed.")

    def ask_for_another_card(self, entry: Entry) -> None:
        from tarinoi_debugger.gui.features.problems.card_picker import CardPicker

        def take(card: str) -> None:
            self._change(lambda: expecting.add_card(self._kept, entry, card))

        CardPicker(self._workspace.story, "Add a card", "Which other card counts too?", take, self._window).open()

    def _toggle(self, kind: ExpectationKind, card: str) -> None:
        if entry := expecting.entry_for(self._kept, kind, card):
            self.remove(entry)
        else:
            self._expect(Expectation("", kind, (card,)))

    def _ask_what_comes_first(self, card: str) -> None:
        from tarinoi_debugger.gui.features.problems.card_picker import CardPicker

        def take(first: str) -> None:
            self._expect(Expectation("", "before", (card,), (first,)))

        story = self._workspace.story
        question = f"{quote_card(story, card)} must not be shown before which card?"
        CardPicker(story, "Not before", question, take, self._window, but=card).open()

    def _expect(self, wanted: Expectation) -> None:
        self.adding.emit()
        if self._change(lambda: expecting.expect(self._kept, self._workspace.story, wanted)):
            self.added.emit()

    def _ask_for_condition(self, title: str, question: str, typed: str, take: Callable[[str], object]) -> None:
        """A condition that cannot be used stays in its field, with the reason."""

        from tarinoi_debugger.gui.widgets.work_dialog import WorkDialog

        def submit() -> None:
            try:
                if not field.text().strip():
                    raise InputError(_EXAMPLE)
                take(field.text().strip())
            except InputError as error:
                dialog.say(str(error.__cause__ or error), failure=True)
            else:
                dialog.accept()
                self._workspace.game_changed.emit()

        dialog, field = WorkDialog(title, "Check it", submit, self._window), named(QLineEdit(typed), "Condition")
        dialog.form.addRow(plain_label(question, dialog.foregroundRole()))
        dialog.form.addRow(field)
        dialog.say(_EXAMPLE)
        dialog.open()
        field.setFocus()

    def _change(
        self,
        change: Callable[[], object],
        notice: str = "Added to Expectations, where it can be removed.",
        failure: str = "Nothing was changed",
    ) -> bool:
        try:
            change()
        except InputError as error:
            show_error(self._window, failure, str(error))
            return False
        self._workspace.game_changed.emit()
        self._workspace.notice.emit(notice)
        return True

    def _offer_what_applies(self) -> None:
        kept = self._kept
        self._save.setEnabled(kept.unsaved)
        self._discard.setEnabled(kept.unsaved)
        self._close.setEnabled(kept.own_file is not None)

    def _open(self, file: Path | None) -> None:
        notice = f"Using the game file {file}" if file else "The game file is no longer used."
        if self._change(lambda: self._kept.open(file), notice, "The game file was not opened"):
            self.added.emit()

    def _save_to(self, file: Path | None) -> None:
        if file:
            notice = f"Saved {file}. Give it to `check` with --game."
            self._change(lambda: self._kept.save(file), notice, "The game file was not saved")
        else:
            ask_to_save(self._window, "Save the game file", "game", {"json": "Game file"}, self._save_to)

    def _ask_to_discard(self) -> None:
        question = "Forget all that was added or removed since the game file was last saved?"
        confirm(self._window, "Discard", question, "Discard", lambda: self._change(self._kept.discard, "Discarded."))
