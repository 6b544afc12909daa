"""Playing a log, or the run so far, on the open project."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tarinoi_debugger.app.opening import OpenProject
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.session.playlog import PlayLog, Replay, read_log, replay
from tarinoi_debugger.session.playlog.relocating import relocated
from tarinoi_debugger.story.story import Story

Replayer = Callable[[Story, Progress], Replay]


class Carried(NamedTuple):
    """A run or a log, played on `opened`. `play` can try the whole of it on another version of the project."""

    opened: OpenProject
    result: Replay
    play: Replayer


def replay_file(path: Path, opened: OpenProject, progress: Progress) -> Carried:
    """The log played under its own rules."""
    progress(f"Reading {path.name}", 0, 0)
    log = read_log(path)
    if log.rules in opened.project.rule_sets:
        opened = opened.under(log.rules, log.committed_only)
    refuse_foreign(log, opened.story)
    recorded_on = log.story_in(opened.project)

    def play(story: Story, progress: Progress) -> Replay:
        return replay(story, log, progress)

    return Carried(opened, play(recorded_on, stage(progress, f"Replaying {path.name}")), play)


def refuse_foreign(log: PlayLog, story: Story) -> None:
    if (cards := log.cards) and not any(map(story.card, relocated(story, log).cards)):
        raise InputError(
            f"{log.path}: it names no card of “{story.title}”, so it is another project's. Open that project first. "
            f"Its first card is {cards[0]}."
        )
