"""The question of which engine the game uses, and the switch for its history store. Both go in the game file."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from tarinoi_debugger.app.game.engines import ANSWERS, should_ask
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.shell.actions import action, ticked
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.banner import Banner
from tarinoi_debugger.gui.widgets.rows import Row, link, words
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace


class EngineQuestion(QObject):
    def __init__(self, opener: Opener, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._opener, self._workspace = opener, workspace
        self._may_ask = self._asked_for = False
        self._followed = self._settings()
        self.banner = Banner("Which engine")
        self.again = action(self, "Which en&gine…", self._ask_again)
        self.store = ticked(action(self, "The game has a h&istory store", self._toggle_store))
        self.entries = [self.again, self.store]
        opener.changed.connect(self._show)
        opener.started.connect(lambda task: task.finished.connect(self._show))
        workspace.game_changed.connect(self._follow_game_file)
        self._show()

    def offer(self) -> None:
        """From now on, ask of each project whose engine is not known."""
        self._may_ask = True
        self._show()

    def accept_game_file(self) -> None:
        """The story was opened with this game file in mind, so there is nothing to switch."""
        self._followed = self._settings()

    def answer(self, engine: str) -> None:
        self._asked_for = False
        self._remember(engine, self._workspace.game.history_store)
        self._switch(engine, self._workspace.game.history_store)

    def _toggle_store(self) -> None:
        story = self._opener.opened.story
        self._remember(self._workspace.game.engine, not story.history_store)
        self._switch(story.rules, not story.history_store)

    def _ask_again(self) -> None:
        self._asked_for = True
        self._show()
        self.banner.setFocus()

    def _settings(self) -> tuple[object, str, bool]:
        return self._workspace.kept_game, self._workspace.game.engine, self._workspace.game.history_store

    def _remember(self, engine: str, history_store: bool) -> None:
        try:
            self._workspace.kept_game.set_up(engine, history_store=history_store)
        except InputError as error:
            self._workspace.notice.emit(f"This was not remembered. {error}")
        self._followed = self._settings()
        self._workspace.game_changed.emit()

    def _switch(self, rules: str, history_store: bool) -> None:
        self._opener.switch(rules, self._opener.opened.committed_only, history_store)
        self._show()

    def _follow_game_file(self) -> None:
        """Another file was opened, or this one was edited. A project that has just arrived has its settings already."""
        (kept, engine, store), self._followed = self._followed, self._settings()
        game, story = self._workspace.game, self._opener.opened.story
        if kept is not self._workspace.kept_game:
            self._asked_for = False
        elif (engine, store) != (game.engine, game.history_store) and story.format.has_plugins:
            self._switch(game.engine if game.engine not in ("", engine) else story.rules, game.history_store)

    def _show(self) -> None:
        opened, kept = self._opener.opened, self._workspace.kept_game
        story = opened.story
        for entry in self.entries:
            entry.setEnabled(story.format.has_plugins)
        self.store.setChecked(story.history_store)
        # A snapshot, a log or the Rules menu has answered already.
        if self._may_ask and story.engine and not self._opener.busy and should_ask(opened, kept):
            self._remember(story.rules, story.history_store)
        if self._asked_for or (self._may_ask and not story.engine and should_ask(opened, kept)):
            self.banner.tell(self._rows)
        else:
            self.banner.hide()

    def _rows(self) -> list[Row]:
        c = colors()
        question = words("Which engine does your game use?", c.text, bold=True)
        gap = words("  ·  ", c.muted)
        answers = [run for engine, label in ANSWERS.items() for run in (gap, link(label, self.answer, engine))]
        return [Row(runs=(question, words(" Each plays some boards its own way.", c.muted))), Row(runs=(*answers[1:],))]
