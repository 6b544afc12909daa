"""Loading a project for the window, and what is remembered of each one."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from tarinoi_debugger.base.files import resource
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.sources.api import sync as api
from tarinoi_debugger.sources.api.errors import DamagedCopy
from tarinoi_debugger.sources.stamp import content_path, copy_stamp, stamp
from tarinoi_debugger.story.phrases import count
from tarinoi_debugger.story.story import Project, Story

SAMPLE = str(resource("sample").resolve())
SAMPLE_PLAYBOOK = str(resource("the-night-ferry.playbook.json").resolve())
SAMPLES = (SAMPLE, SAMPLE_PLAYBOOK)
_MOST_RECENT = 12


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

    def under(self, rules: str, committed_only: bool) -> "OpenProject":
        story = self.project.story(rules, committed_only=committed_only)
        return replace(self, story=story, committed_only=committed_only)


class LeftAt(msgspec.Struct, frozen=True):
    """How the user left a project. `world` is the path of a world file."""

    source: str
    rules: str | None = None
    committed_only: bool = False
    board: str | None = None
    world: str | None = None


def load(source: str | Path, rules: str | None, committed_only: bool | None, report: Progress) -> OpenProject:
    """Slow, so call it in a task. A switch that is None is set as the user last left it."""
    content = synced_at = None
    if api.is_address(source):
        source = api.clean_address(str(source))
        label = f"Opening {api.project_name(source)}"
        project, before, synced_at = _read_copy(source, label, report)
    else:
        path = expanded(Path(source)).absolute()
        source, label = str(path.resolve()), f"Opening {path.name}"
        report(label, 0, 0)
        content = content_path(path)
        before = stamp(content)
        project = open_project(path, stage(report, label))
    report(label, 0, 0)
    place = recall(source)
    if rules is None and place.rules in project.rule_sets:
        rules = place.rules
    if committed_only is None:
        committed_only = place.committed_only
    story = project.story(rules, committed_only=committed_only)
    return OpenProject(place.source, project, story, committed_only, content, before, synced_at)


def _read_copy(address: str, label: str, report: Progress) -> tuple[Project, int, float]:
    """The network is waited for only if there is no copy to open."""

    def read() -> tuple[Project, int, float]:
        if (age := api.copy_age(address)) is None:
            api.sync(address, sync_progress(report))
        before, synced_at = copy_stamp(address), time.time() - (age.total_seconds() if age else 0)
        return api.open_copy(address, stage(report, label)), before, synced_at

    with suppress(DamagedCopy):
        return read()
    return read()


def sync_progress(report: Progress) -> Progress:
    return lambda doing="", done=0, total=0: report(f"Syncing: {count(done, 'document')}" if done else "Syncing", 0, 0)


def describe(source: str) -> str:
    """A source's name, and where it is."""
    if api.is_address(source):
        return f"{api.project_name(source)}  ({source})"
    return f"{Path(source).name}  ({Path(source).parent})"


def recent_sources() -> list[str]:
    """The latest first."""
    return [place.source for place in _places()]


def recall(source: str) -> LeftAt:
    return next((place for place in _places() if place.source == source), LeftAt(source))


def remember(place: LeftAt) -> None:
    _store([place, *(other for other in _places() if other.source != place.source)][:_MOST_RECENT])


def forget(source: str) -> None:
    _store([place for place in _places() if place.source != source])


def forget_all_but_latest() -> None:
    _store(_places()[:1])


def _places() -> list[LeftAt]:
    try:
        return msgspec.json.decode(str(settings().value("projects", "[]")), type=list[LeftAt])
    except msgspec.DecodeError:
        return []


def _store(places: list[LeftAt]) -> None:
    settings().setValue("projects", msgspec.json.encode(places).decode())
