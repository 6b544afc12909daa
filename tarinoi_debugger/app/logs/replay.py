"""Playing a log, or the run so far, on the open project."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from tarinoi_debugger.app.logs.renaming import Rename, known_renames, renames_in
from tarinoi_debugger.app.opening import OpenProject
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.session.playlog import PlayLog, Replay, read_log, replay
from tarinoi_debugger.session.playlog.incidents import Incident, incident_title
from tarinoi_debugger.session.playlog.recording import clock
from tarinoi_debugger.session.playlog.relocating import relocated
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tarinoi_debugger.story.story import Project, Story

Replayer = Callable[[Story, Progress], Replay]
NO_PLAY = "this log holds no play. No dialogue was recorded in it."
_MOST_CHANGES = 10
_LONGEST_NUMBER = 12


class Carried(NamedTuple):
    """A run or a log, played on `opened`. `play` can try the whole of it on another version of the project."""

    opened: OpenProject
    result: Replay
    play: Replayer


class OpenedLog(NamedTuple):
    log: PlayLog
    carried: Carried
    renames: list[Rename]


def replay_file(
    path: Path, opened: OpenProject, progress: Progress, renames: Mapping[str, str] | None = None
) -> OpenedLog:
    """The log played under its own rules. `renames` are new names of variables that the user has confirmed."""
    progress(f"Reading {path.name}", 0, 0)
    project = opened.project
    log = read_for(project, path, lambda log: log.story_in(project), renames)
    if not (log.entries or log.resumed or log.world != EMPTY_WORLD):
        raise InputError(f"{path}: {NO_PLAY}")
    if log.rules in project.rule_sets:
        opened = opened.under(log.rules, log.committed_only, log.story_in(project).history_store)
    refuse_foreign(log, opened.story)

    def play(story: Story, progress: Progress) -> Replay:
        return replay(story, log, progress)

    outcome = play(log.story_in(project), stage(progress, f"Replaying {path.name}"))
    return OpenedLog(log, Carried(opened, outcome, play), renames_in(opened.story, log, outcome))


def read_for(
    project: Project, path: Path, story_for: Callable[[PlayLog], Story], renames: Mapping[str, str] | None = None
) -> PlayLog:
    """The log, with today's name for each variable that is known to have been renamed."""
    log = read_log(path, renames)
    if log.rules not in project.rule_sets:
        return log
    known = known_renames(project, story_for(log), log)
    return read_log(path, log.renames | known) if known else log


def is_foreign(log: PlayLog, story: Story) -> bool:
    return bool(log.cards) and not any(map(story.card, relocated(story, log).cards))


def refuse_foreign(log: PlayLog, story: Story) -> None:
    if is_foreign(log, story):
        raise InputError(
            f"{log.path}: it names no card of “{story.title}”, so it is another project's. Open that project first. "
            f"Its first card is {log.cards[0]}."
        )


def main_incident(outcome: Replay) -> Incident | None:
    """The first that stopped play, or else the first error."""
    return min(outcome.incidents, key=lambda each: (not each.stops_play, each.line), default=None)


def step_at_line(outcome: Replay, kind: str, line: int, number: int) -> Step:
    """Where the incident or change of this kind showed, which the log has in that line."""
    found = outcome.differences.items() if kind == "difference" else outcome.incidents.items()
    steps = (outcome.played_through or outcome.session).steps
    return next(
        (at for each, at in found if each.line == line and kind != "effect"), steps[min(number, len(steps) - 1)]
    )


def shortened(run: Session, outcome: Replay, keep: str) -> Session:
    """`keep` is a step's number, `incident` or a condition. Raises `InputError` if the run has no such thing."""
    from tarinoi_debugger.session.debug.shorten import shorten

    end, keep = run.now, keep.strip()
    if keep.isdecimal() and len(keep) < _LONGEST_NUMBER:
        if int(keep) >= len(run.steps):
            raise InputError(f"There is no step {keep}: the last is {len(run.steps) - 1}.")
        run.go_to(int(keep))
    elif keep.casefold() == "incident":
        if (incident := main_incident(outcome)) is None:
            raise InputError("The log has no incident.")
        run.stand_at(outcome.incidents[incident])
    else:
        return shorten(run, until=keep)
    try:
        return shorten(run)
    finally:
        run.stand_at(end)


def log_report(run: Session, outcome: Replay, log: PlayLog) -> str:
    """Of a log that holds, up to its main incident. Any other `run` is reported as it stands."""
    from tarinoi_debugger.export.bug_report import bug_report

    story, main, title = run.story, main_incident(outcome), ""
    as_replayed = run is outcome.session
    if main and as_replayed and not outcome.difference:
        run.stand_at(outcome.incidents[main])
        title = incident_title(story, main)
    remarks = [incident_in_words(story, each) for each in outcome.incidents]
    remarks += [*(each.message for each in outcome.effects), log.recording.in_words()]
    changes = [each.message for each in outcome.differences] if as_replayed else []
    return bug_report(run, " ".join(changes[:_MOST_CHANGES]), title=title, remarks=remarks)


def incident_in_words(story: Story, incident: Incident) -> str:
    when = f", at {clock(incident.seconds)}" if incident.seconds is not None else ""
    return f"{incident_title(story, incident)} (step {incident.step:,}{when}). {incident.message}"
