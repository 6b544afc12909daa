"""The version that an open project is compared with."""

import hashlib
import threading
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from tarinoi_debugger.app.opening import OpenProject
from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.files import data_folder
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.sources.kept import read_kept, write_kept
from tarinoi_debugger.story.format import TARINOI
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Project, Story

_MOST_KEPT = 12


class Against(NamedTuple):
    """`name` is that of the revision or the source."""

    kind: Literal["committed", "last look", "revision", "source"]
    name: str = ""


COMMITTED, LAST_LOOK, LAST_COMMIT = Against("committed"), Against("last look"), Against("revision", "HEAD")


class Older:
    """For one source. Until the user has marked a version as seen, their last look is the project as it was opened."""

    def __init__(self, opened: OpenProject) -> None:
        self.source = opened.source
        # A copy of a Tarinoi project is cheap, and lets its stories be freed.
        self._as_opened: Project | None = (
            opened.project.with_documents() if opened.story.format is TARINOI else opened.project
        )
        self._read: tuple[Against, Project] | None = None
        self._turn = threading.Lock()

    def story(self, opened: OpenProject, against: Against, progress: Progress) -> Story:
        """Slow the first time. It is under the switches of `opened`. Raises `InputError`."""
        now = opened.story
        with self._turn:
            if self._as_opened and not _look_file(self.source).exists():
                self._keep(self._as_opened, progress)
                self._read = LAST_LOOK, self._as_opened
            self._as_opened = None
            project = opened.project if against == COMMITTED else self._project(against, progress)
        if against == COMMITTED and opened.committed_only:
            raise InputError("Drafts are left out. Include them, in the Play menu, to see what they change.")
        return project.story(
            now.rules if now.rules in project.rule_sets else None,
            committed_only=opened.committed_only or (against == COMMITTED and project.has_drafts),
            history_store=now.history_store,
        )

    def read_again(self) -> None:
        """A branch or another source may have moved on."""
        self._read = None

    def mark_as_seen(self, opened: OpenProject, progress: Progress) -> None:
        with self._turn:
            self._keep(opened.project, progress)
            self._as_opened, self._read = None, (LAST_LOOK, opened.project)

    def _project(self, against: Against, progress: Progress) -> Project:
        from tarinoi_debugger.sources.git.revisions import open_revision

        if (read := self._read) and read[0] == against:
            return read[1]
        progress = stage(progress, "Reading the old version")
        if against.kind == "revision":
            project = open_revision(self.source, against.name, progress)
        elif against.kind == "source":
            project = open_project(against.name, progress)
        else:
            project = read_kept(_look_file(self.source), progress)
        self._read = against, project
        return project

    def _keep(self, project: Project, progress: Progress) -> None:
        write_kept(path := _look_file(self.source), project, progress)
        with suppress(OSError):  # Another window may be pruning too.
            for old in sorted(path.parent.glob("*.msgpack"), key=lambda each: each.stat().st_mtime)[:-_MOST_KEPT]:
                old.unlink()


def in_words(against: Against, source: str) -> str:
    if against == LAST_LOOK:
        with suppress(OSError):
            return f"when I last looked, {datetime.fromtimestamp(_look_file(source).stat().st_mtime):%Y-%m-%d %H:%M}"
    if against == LAST_COMMIT:
        return "the last Git commit"
    return {
        "committed": "the committed layer",
        "last look": "when I last looked",
        "revision": f"revision {shorten(against.name, 30)}",
        "source": shorten(Path(against.name).name, 30),
    }[against.kind]


def forget_last_look(source: str) -> None:
    with file_errors(path := _look_file(source), "write"):
        path.unlink(missing_ok=True)


def _look_file(source: str) -> Path:
    return data_folder("looks") / f"{hashlib.sha256(source.encode(errors='replace')).hexdigest()[:12]}.msgpack"
