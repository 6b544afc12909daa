"""The runs that the window has logged for a project: the one to go on with, and a line about each of the others."""

import hashlib
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from tarinoi_debugger.app.logs.replay import Carried
from tarinoi_debugger.app.opening import OpenProject
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import data_folder, write_atomically
from tarinoi_debugger.base.progress import Progress, no_progress, stage
from tarinoi_debugger.session.playlog import PlayLog, Replay, read_log, records
from tarinoi_debugger.session.playlog.carrying import carry_log
from tarinoi_debugger.session.playlog.relocating import relocated
from tarinoi_debugger.session.playlog.turns import Turn
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Choose, Start
from tarinoi_debugger.story.events import Cause
from tarinoi_debugger.story.phrases import quote_card, shorten, start_title
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import show

_CURRENT = "current.json"
_NAME = re.compile(r"(\d{4}-\d\d-\d\d \d\d)\.(\d\d)\.\d\d [0-9a-f]{6}\.playlog")


class _Mark(msgspec.Struct):
    """What an edit changed at a step. `way` tells that step from those of other branches."""

    step: int
    way: int
    changes: list[str]


class _Current(msgspec.Struct, omit_defaults=True):
    version: Literal[1]
    log: str
    marks: list[_Mark] = []


class EarlierRun(NamedTuple):
    """`dialogues` are those talked to, in order. `time` is when the run was last played."""

    path: Path
    time: datetime
    dialogues: tuple[str, ...]
    choices: int
    ending: str


def runs_folder(source: str) -> Path:
    return data_folder("runs", hashlib.sha256(source.encode(errors="replace")).hexdigest()[:12])


def name_of(log: Path) -> str:
    """What to call a log. The files kept here have names that the user never chose."""
    kept = _NAME.fullmatch(log.name)
    return f"Your run of {kept[1]}:{kept[2]}" if kept else log.name


def make_current(log: Path, run: Session) -> None:
    """The log tells the run as it plays today, so what the last edit changed in it is kept beside it."""
    ways = _ways_to(run.changes)
    marks = [_Mark(step.number, ways[step], changes) for step, changes in run.changes.items()]
    write_atomically(log.with_name(_CURRENT), msgspec.json.encode(_Current(1, log.name, marks)))


def current_log(source: str) -> Path | None:
    """The log of the run that the project was left in."""
    with suppress(OSError, InputError):
        folder = runs_folder(source)
        if (current := _current_in(folder)) and _NAME.fullmatch(current.log) and (folder / current.log).is_file():
            return folder / current.log
    return None


def _current_in(folder: Path) -> _Current | None:
    try:
        return msgspec.json.decode((folder / _CURRENT).read_bytes(), type=_Current)
    except (OSError, msgspec.DecodeError):
        return None


def return_to(path: Path, opened: OpenProject, progress: Progress) -> Carried:
    """A kept run with all its branches, on the project as it is today."""
    progress("Reading your run", 0, 0)
    log, current = read_log(path), _current_in(path.parent)

    def play(story: Story, progress: Progress) -> Replay:
        result = carry_log(log, story, progress)
        if current and current.log == path.name and current.marks and not result.session.changes:
            _mark_again(result.session, current.marks)
        return result

    return Carried(opened, play(opened.story, stage(progress, "Playing your run again")), play)


def _mark_again(run: Session, marks: list[_Mark]) -> None:
    changes = {(mark.step, mark.way): mark.changes for mark in marks}
    for step, way in _ways_to([*run.branches, run.steps[-1]]).items():
        if found := changes.get((step.number, way)):
            run.changes[step] = list(found)


def _ways_to(ends: Iterable[Step]) -> dict[Step, int]:
    """For these steps and all before them, a checksum of the cards that play came by."""
    ways: dict[Step, int] = {}
    for end in ends:
        for step in reversed([*takewhile(lambda each: each not in ways, end.backward())]):
            ways[step] = zlib.crc32(ascii(step.state.card).encode(), ways[step.parent] if step.parent else 0)
    return ways


def earlier_runs(source: str, story: Story, progress: Progress = no_progress) -> list[EarlierRun]:
    """The latest first."""
    found, paths = [], list(runs_folder(source).glob("*.playlog"))
    for done, path in enumerate(paths):
        progress("Reading earlier runs", done, len(paths))
        with suppress(OSError):  # Another window may have pruned it.
            time = datetime.fromtimestamp(path.stat().st_mtime)
            try:
                found.append(EarlierRun(path, time, *_told(relocated(story, read_log(path)), story)))
            except InputError:
                found.append(EarlierRun(path, time, (), 0, "Damaged: open it to see why"))
    return sorted(found, key=lambda run: run.time, reverse=True)


def _told(log: PlayLog, story: Story) -> tuple[tuple[str, ...], int, str]:
    way = _way(log)
    starts = [turn.command.card for turn in way if isinstance(turn.command, Start)]
    if log.resumed:
        starts.insert(0, str(log.resumed.state.fields.get("start")))
    titles = (start_title(story, card) if story.card(card) else "A deleted dialogue" for card in starts)
    stop = next((turn.stop for turn in reversed(way) if turn.stop), None)
    ending = _ending(story, stop) if stop else "At a saved position" if log.resumed else "Only the world was set up"
    return tuple(dict.fromkeys(titles)), sum(isinstance(turn.command, Choose) for turn in way), ending


def _way(log: PlayLog) -> list[Turn]:
    """The turns of the branch that was played last, to its end."""
    parents: dict[int, tuple[int, Turn]] = {}
    latest: dict[int, int] = {}
    at = 0
    for turn in log.entries:
        if isinstance(turn.command, records.GoTo):
            at = turn.command.command
        elif turn.number and turn.number not in parents:
            parents[turn.number], latest[at], at = (at, turn), turn.number, turn.number
    while at in latest:
        at = latest[at]
    way = []
    while at in parents:
        at, turn = parents[at]
        way.append(turn)
    return way[::-1]


def _ending(story: Story, stop: records.Stop) -> str:
    match stop:
        case records.Ended(card, cause):
            where = f" at {quote_card(story, card)}" if card and story.card(card) else ""
            return ("Ended" if cause in (None, Cause.FLOW_END) else "Dead end") + where
        case records.Said(text=text):
            return f"Left at {show(shorten(text or ''))}"
        case records.Asked():
            return "Left at a menu"
        case records.Halted() | records.Error():
            return "Stopped by a failure"
        case records.Paused():
            return "Left between two cards"
    return "Left at a question"
