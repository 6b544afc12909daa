"""The Avatars menu: each project's folder of images, and placeholders for those that are missing."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from tarinoi_debugger.gui.shell.actions import action, fill
from tarinoi_debugger.gui.shell.error_dialog import show_failure
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.shell.text_dialog import TextDialog
from tarinoi_debugger.gui.widgets.file_dialogs import ask_for_folder
from tarinoi_debugger.gui.workspace.avatar_files import write_placeholders
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.phrases import count


class AvatarsMenu(QMenu):
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__("Avata&rs", window)
        self._workspace, self._window, self._avatars = workspace, window, workspace.avatars
        self._key = ""
        self._asked = False
        self._with_folder = [
            action(self, "&Read the folder again", lambda: self._use(self._avatars.folder, asked=True)),
            action(self, "Show &initials only", lambda: self._use(None)),
        ]
        choose = partial(self._ask, "Choose the folder of avatar images", partial(self._use, asked=True))
        write = action(self, "Write &placeholders…", self._ask_where_to_write)
        fill(self, [action(self, "&Choose a folder…", choose), *self._with_folder, None, write])
        self._avatars.indexed.connect(self._tell_matches)

    def follow_project(self, source: str) -> None:
        key = f"avatars/{hashlib.sha256(source.encode(errors='replace')).hexdigest()[:16]}"
        if key != self._key:
            self._key = key
            folder = str(settings().value(key, ""))
            self._use(Path(folder) if folder else None)

    def _use(self, folder: Path | None, *, asked: bool = False) -> None:
        self._asked = asked
        if folder:
            settings().setValue(self._key, str(folder))
        else:
            settings().remove(self._key)
        for entry in self._with_folder:
            entry.setEnabled(folder is not None)
        self._avatars.use(folder)

    def _tell_matches(self) -> None:
        if self._asked:
            cast = [speaker for speaker in self._workspace.story.entities.values() if speaker.avatars]
            lacking = [speaker for speaker in cast if not self._avatars.has_file(speaker)]
            found = f"Found images for {len(cast) - len(lacking):,} of {count(len(cast), 'speaker')} with avatars."
            hint = f" A file is named after its link, such as {lacking[0].avatars[0]}.png." if lacking else ""
            self._workspace.notice.emit(found + hint)

    def _ask(self, title: str, use: Callable[[Path], object]) -> None:
        ask_for_folder(self._window, title, use, self._avatars.folder or Path.home())

    def _ask_where_to_write(self) -> None:
        if any(speaker.avatars for speaker in self._workspace.story.entities.values()):
            self._ask("Write placeholder avatars into", self._write)
        else:
            self._workspace.notice.emit("No entity of this project has an avatar, so there is nothing to write.")

    def _write(self, folder: Path) -> None:
        work = partial(write_placeholders, folder, list(self._workspace.story.entities.values()))
        failed = partial(show_failure, self._window, "No placeholders were written")
        self._workspace.working.emit(Task(work, self, partial(self._tell_written, self._key, folder), failed))

    def _tell_written(self, key: str, folder: Path, outcome: tuple[list[str], list[str]]) -> None:
        if key == self._key:
            self._use(self._avatars.folder or folder)
        written, skipped = outcome
        lines = [f"Wrote {count(len(written), 'placeholder')} into {folder}."]
        for heading, names in (("Written", written), ("Skipped", skipped)):
            lines += ["", f"{heading}:", *names] if names else []
        dialog = TextDialog(self._window, "Placeholder avatars", "", "What was written and skipped", "\n".join(lines))
        dialog.text.setObjectName("Placeholders")
        dialog.resize(600, 320)
        dialog.show()
