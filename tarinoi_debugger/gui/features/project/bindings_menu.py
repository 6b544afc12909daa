"""The Bindings menu. What it loads lasts while this project is open, and is never remembered."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.shell.actions import action, fill, show_error
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.world.bound_game import BoundGame, load_bindings, runs_code
from tarinoi_debugger.story.commands import Reconsider
from tarinoi_debugger.story.events import AnswerNeeded
from tarinoi_debugger.story.phrases import count


class BindingsMenu(QMenu):
    def __init__(self, opener: Opener, workspace: Workspace, window: QWidget) -> None:
        super().__init__("&Bindings", window)
        self._opener, self._workspace, self._window = opener, workspace, window
        self._game: BoundGame | None = None
        self._source = opener.opened.source
        self._again = action(self, "Load &again (runs its code)", self._load_again)
        self._unload = action(self, "&Unload", self._stop)
        load = action(self, "&Load a Python file (runs its code)…", self._choose)
        fill(self, [load, self._again, self._unload, None, action(self, "&Generate Python classes…", self._generate)])
        workspace.story_changed.connect(self._follow_session)
        self._follow_session()

    def use(self, game: BoundGame) -> None:
        workspace = self._workspace
        self._change(game)
        now = workspace.session.now
        if edits := game.starting_values(workspace.story, now.world):
            workspace.do(*edits)
        if isinstance(now.state.prompt, AnswerNeeded) and runs_code(game, now.state.prompt.function):
            workspace.do(Reconsider())
        workspace.announce_move()
        bound = f"{game.path.name} binds {count(len(game.functions), 'function')}."
        workspace.notice.emit(" ".join([bound, *game.warnings(workspace.story)]))

    def _change(self, game: BoundGame | None) -> None:
        self._game = game
        self._workspace.session.change_game(game)
        self._follow_session()

    def _follow_session(self) -> None:
        if self._source != self._opener.opened.source:
            self._source, self._game = self._opener.opened.source, None
        self._workspace.session.game = self._game
        self._again.setEnabled(self._game is not None)
        self._unload.setEnabled(self._game is not None)

    def _choose(self) -> None:
        title = "Run a Python file that you trust"
        if name := QFileDialog.getOpenFileName(self._window, title, "", "Python (*.py)")[0]:
            self._load(Path(name))

    def _load_again(self) -> None:
        if self._game:
            self._load(self._game.path)

    def _load(self, path: Path) -> None:
        from tarinoi_debugger.gui.features.project.slow_call import SlowCallGuard

        try:
            self.use(load_bindings(path, SlowCallGuard()))
        except InputError as error:
            show_error(self._window, "The bindings could not be loaded", str(error))

    def _stop(self) -> None:
        self._change(None)
        self._workspace.announce_move()
        self._workspace.notice.emit("The bindings are unloaded. Stubs answer again.")

    def _generate(self) -> None:
        from tarinoi_debugger.export.bindings.folder import write_bindings

        if folder := QFileDialog.getExistingDirectory(self._window, "A folder for the generated classes alone"):
            try:
                changes = write_bindings(self._workspace.story, Path(folder))
            except InputError as error:
                show_error(self._window, "The classes could not be generated", str(error))
            else:
                self._workspace.notice.emit(f"{folder} {'was written' if changes else 'is up to date'}.")
