"""What the window remembers of each project."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from tarinoi_debugger.app.game.engines import as_the_game_plays
from tarinoi_debugger.app.logs.replay import Carried
from tarinoi_debugger.app.opening import LeftAt, OpenProject, open_source
from tarinoi_debugger.app.playing.kept_runs import current_log, return_to
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.sources.api.address import is_address, project_name

_MOST_RECENT = 12
_CARDS_READ_AHEAD = 1000


class LastRun(NamedTuple):
    """The run that a project was left in, or the `trouble` with its log."""

    log: Path
    carried: Carried | None
    trouble: str = ""


def load(
    source: str | Path, rules: str | None, committed_only: bool | None, progress: Progress, *, sync_first: bool = False
) -> OpenProject:
    """Slow, so call it in a task. A switch that is None is set as the user last left it."""
    opened = open_source(source, rules, committed_only, progress, recall, sync_first=sync_first)
    return as_the_game_plays(opened, recall(opened.source), keep_rules=rules is not None)


def read_ahead(opened: OpenProject) -> None:
    """Decodes what the window will show first, so that its own thread need not. Call it in a task."""
    story, board = opened.story, recall(opened.source).board
    story.short_name(next(iter(story.variables), ""))
    if story.boards:
        list(islice(story.cards(board if board in story.boards else next(iter(story.boards))), _CARDS_READ_AHEAD))


def last_run(opened: OpenProject, progress: Progress) -> LastRun | None:
    """Slow. A run that a window still has is left to it, and one that ended in a crash might cause another."""
    log = current_log(opened.source)
    if log is None or log.with_name(f"{log.name}.lock").exists():
        return None
    try:
        return LastRun(log, return_to(log, opened, progress))
    except InputError as error:
        return LastRun(log, None, str(error))


def describe(source: str) -> str:
    """A source's name, and where it is."""
    if is_address(source):
        return f"{project_name(source)}  ({source})"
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
