"""Opening a project to work on, in a way that lets its later changes be noticed."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from tarinoi_debugger.base.errors import Problem
from tarinoi_debugger.base.files import resource
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.sources.api.address import clean_address, is_address
from tarinoi_debugger.sources.api.sync import open_address
from tarinoi_debugger.sources.stamp import content_path, stamp
from tarinoi_debugger.story.story import Project, Story

SAMPLE = str(resource("sample").resolve())
SAMPLE_PLAYBOOK = str(resource("the-night-ferry.playbook.json").resolve())
SAMPLES = (SAMPLE, SAMPLE_PLAYBOOK)


@dataclass(frozen=True)
class OpenProject:
    """`stamp` is that of `content`, the folder or file on disk, just before it was read.

    An address has no `content`: its `stamp` and `synced_at` are its local copy's.
    """

    source: str
    project: Project
    story: Story
    committed_only: bool
    content: Path | None
    stamp: int
    synced_at: float | None = None

    @property
    def title(self) -> str:
        return f"{self.story.title} (sample)" if self.source in SAMPLES else self.story.title

    def under(self, rules: str, committed_only: bool, history_store: bool | None = None) -> "OpenProject":
        """Unless it is given, `history_store` stays as it is."""
        store = self.story.history_store if history_store is None else history_store
        story = self.project.story(rules, committed_only=committed_only, history_store=store)
        return replace(self, story=story, committed_only=committed_only)

    def read_again(self, progress: Progress) -> "OpenProject":
        fresh = open_source(self.source, self.story.rules, self.committed_only, progress)
        fresh = fresh.under(self.story.rules, self.committed_only, self.story.history_store)
        fresh.project.share_documents(self.project, stage(progress, "Comparing"))
        if fresh.story.format is self.story.format:
            fresh.story.share_cards(self.story)
        return fresh


class LeftAt(msgspec.Struct, frozen=True):
    """How the user left a project. `world` is the path of a world file, and `engine` what the game file named."""

    source: str
    rules: str | None = None
    committed_only: bool = False
    board: str | None = None
    world: str | None = None
    engine: str = ""


def open_source(
    source: str | Path,
    rules: str | None,
    committed_only: bool | None,
    progress: Progress,
    recall: Callable[[str], LeftAt] = LeftAt,
    *,
    sync_first: bool = False,
) -> OpenProject:
    """A switch that is None is set as it was left. Unless `sync_first`, an address with a local copy opens offline."""
    content = synced_at = None
    if is_address(source):
        left = recall(clean_address(str(source)))
        project, before, synced_at = open_address(left.source, progress, sync_first=sync_first, quietly=True)
    else:
        path = expanded(Path(source)).absolute()
        left, progress = recall(str(path.resolve())), stage(progress, f"Opening {path.name}")
        progress()
        content = content_path(path)
        before = stamp(content)
        project = open_project(path, progress)
    if rules is None and left.rules in project.rule_sets:
        rules = left.rules
    if committed_only is None:
        committed_only = left.committed_only
    story = project.story(rules, committed_only=committed_only)
    return OpenProject(left.source, project, story, committed_only, content, before, synced_at)


def new_damage(before: OpenProject, after: OpenProject) -> Problem | None:
    """Problems are compared by message, since an edit shifts the lines of those that were there."""
    errors = [problem for problem in after.story.problems if problem.severity == "error"]
    new = Counter(error.message for error in errors) - Counter(problem.message for problem in before.story.problems)
    return next((error for error in errors if error.message in new), None)
