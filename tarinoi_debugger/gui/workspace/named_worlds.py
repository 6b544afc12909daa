"""Named worlds: the menu that saves and opens world files."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

from msgspec.structs import replace
from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import data_folder, write_atomically
from tarinoi_debugger.base.paths import names_a_device
from tarinoi_debugger.gui.shell.actions import ask_for_words, confirm, menu_text, show_error, ticked
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.shell.theme import plain_tooltip
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.edits import LoadWorld
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD, FakeWorld
from tarinoi_debugger.session.world.world_file import load_world, save_world, world_warnings
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Story

DEFAULT_NAME = "Default"

_MOST_RECENT = 8
_LONGEST_NAME = 60
_FILE_FILTER = "World files (*.json);;All files (*)"


class WorldsMenu(QMenu):
    """`name` and `path` are those of the world last loaded before the present step, so Back takes them back too."""

    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("&World", parent)
        self.name = DEFAULT_NAME
        self.path: Path | None = None
        self._workspace, self._window = workspace, parent
        self._opened: list[tuple[FakeWorld | None, Path]] = []
        self.setToolTipsVisible(True)
        self.aboutToShow.connect(self._fill)
        self._loaded: Step | None = None
        workspace.moved.connect(self._follow)
        self._fill()

    def load(self, path: Path) -> None:
        """One step, which Back undoes. Raises `InputError`, and then nothing has changed."""
        world = load_world(path, self._workspace.story)
        self._use(world, path)
        warnings = world_warnings(world, self._workspace.story)
        more = f" And {len(warnings) - 1} more like it." if len(warnings) > 1 else ""
        self._workspace.notice.emit(warnings[0] + more if warnings else f"Loaded the world “{self.name}”.")

    def know(self, path: Path | None) -> None:
        """The run that is about to be shown may have loaded this world."""
        self._opened += [(None, path)] if path else []

    def bring_along(self, folder: Path, story: Story) -> None:
        """Copy saved worlds to those of another version of the project. Of two with one name, none is overwritten."""
        target = self.folder(story)
        try:
            for path in folder.glob("*.json"):
                if not (twin := target / path.name).exists():
                    write_atomically(twin, path.read_bytes())
        except (InputError, OSError) as error:
            show_error(self._window, "The saved worlds were not all copied", str(error))

    def _use(self, world: FakeWorld, path: Path) -> None:
        path = path.absolute()
        self._opened.append((world, path))
        if path.parent != self.folder():
            recent = dict.fromkeys([path, *self._recent()])
            settings().setValue(self._recent_key(), [str(each) for each in recent][:_MOST_RECENT])
        self._workspace.do(LoadWorld(world, _world_name(path)))

    def _follow(self) -> None:
        session = self._workspace.session
        loaded = session.steps[session.now.loaded]
        if loaded is self._loaded:
            return
        self._loaded = loaded
        command = loaded.command or (session.from_save and session.from_save.chosen)
        name = (isinstance(command, LoadWorld) and command.name) or DEFAULT_NAME
        known = self._opened[::-1]
        path = next((path for world, path in known if world is loaded.world), None)
        if path is None and name != DEFAULT_NAME:  # A run that was carried over has copies of its worlds.
            saved = self.folder() / f"{_file_name(name)}.json"
            path = next((path for _, path in known if _world_name(path) == name), saved if saved.is_file() else None)
        if (name, path) != (self.name, self.path):
            self.name, self.path = name, path
            self.changed.emit()

    def folder(self, story: Story | None = None) -> Path:
        title = (story or self._workspace.story).title
        return data_folder("worlds", _file_name(title[:_LONGEST_NAME]) or "project").absolute()

    def _recent_key(self) -> str:
        return f"worlds/{self.folder().name}"

    def _recent(self) -> list[Path]:
        stored = settings().value(self._recent_key(), [], list)
        return [Path(each) for each in stored if each] if isinstance(stored, list) else []

    def _fill(self) -> None:
        self.clear()
        default = self.addAction(DEFAULT_NAME, lambda: self._workspace.do(LoadWorld(EMPTY_WORLD, DEFAULT_NAME)))
        default.setToolTip("Every variable at its default, no stubs, nothing seen")
        ticked(default, self.name == DEFAULT_NAME and self.path is None)
        for path in sorted(self.folder().glob("*.json"), key=lambda path: path.name.casefold()):
            self._add_world(path, _world_name(path))
        self.addSeparator()
        for path in filter(Path.is_file, self._recent()):
            self._add_world(path, f"{path.name} · {path.parent.name}")
        self.addSeparator()
        if path_now := self.path:
            self.addAction(menu_text(f"Save “{self.name}”"), lambda: self._save(path_now))
        self.addAction("Save world as…", self._ask_for_name)
        self.addAction("Save to a file…", lambda: self._ask_for_file(saving=True))
        self.addAction("Open a world file…", lambda: self._ask_for_file(saving=False))
        self.addAction("Show the folder of saved worlds", self._show_folder)

    def _add_world(self, path: Path, label: str) -> None:
        action = self.addAction(menu_text(shorten(label, 80)), lambda: self._open(path))
        action.setToolTip(plain_tooltip(str(path)))
        ticked(action, path == self.path)

    def _show_folder(self) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(self.folder())):
            self._workspace.notice.emit(f"Saved worlds are in {self.folder()}")

    def _open(self, path: Path) -> None:
        try:
            self.load(path)
        except InputError as error:
            show_error(self._window, "The world was not opened", str(error))

    def _save(self, path: Path) -> None:
        """The saved world becomes the one that Start returns to, as it will be when it is next opened."""
        session = self._workspace.session
        world, start = session.now.world, session.now.state.start
        world = replace(world, seen=world.seen.insert(start, session.seen(start)) if start else world.seen)
        try:
            save_world(path, world)
        except InputError as error:
            show_error(self._window, "The world was not saved", str(error))
            return
        self._use(FakeWorld(variables=world.variables, stubs=world.stubs, seen=world.seen), path)
        self._workspace.notice.emit(f"Saved the world “{self.name}” in {path.parent}")

    def _ask_for_name(self) -> None:
        question = "A name for these variables, stubs and seen sets:"
        ask_for_words(self._window, "Save world as", question, "Save", self._save_as)

    def _save_as(self, name: str) -> None:
        name = " ".join(name.split())
        if not 0 < len(name) <= _LONGEST_NAME:
            show_error(self._window, "The world was not saved", f"Give it a name of 1 to {_LONGEST_NAME} characters.")
            return
        path = self.folder() / f"{_file_name(name)}.json"
        if path == self.path or not os.path.lexists(path):
            self._save(path)
            return
        text = f"There is already a world called “{name}”. Replace it?"
        confirm(self._window, "Save world as", text, "Replace", lambda: self._save(path))

    def _ask_for_file(self, *, saving: bool) -> None:
        folder = next((path.parent for path in self._recent()), Path.home())
        dialog = QFileDialog(self._window, "Save world" if saving else "Open world", str(folder), _FILE_FILTER)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if saving:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix("json")
            dialog.selectFile(f"{_file_name(self.name)}.json")
        else:
            dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda file: (self._save if saving else self._open)(Path(file)))
        dialog.open()


def _file_name(name: str) -> str:
    """Escapes only what some file system forbids or hides, so that any name can be read back."""
    escaped = re.sub(r'[\x00-\x1f<>:"/\\|?*%]', lambda found: quote(found[0], safe=""), name.strip())
    if names_a_device(escaped):
        escaped = f"%{ord(escaped[0]):02X}{escaped[1:]}"
    return re.sub(r"^\.|\.$", "%2E", escaped)


def _world_name(path: Path) -> str:
    return unquote(path.stem)
