"""Replaying many logs on one project. What goes wrong with one log is that log's result, and the rest go on."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count
from pathlib import Path

from msgspec import Struct

from tarinoi_debugger.app.logs.accepting import Acceptance, accept
from tarinoi_debugger.app.logs.renaming import renames_in
from tarinoi_debugger.app.logs.replay import (
    NO_PLAY,
    is_foreign,
    log_report,
    read_for,
    refuse_foreign,
    shortened,
    step_at_line,
)
from tarinoi_debugger.app.logs.results import LogResult, take_in
from tarinoi_debugger.app.logs.triage import Group, Triage, sequels_in_words
from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.base.progress import Progress, no_progress, stage
from tarinoi_debugger.export.bug_report import bug_report
from tarinoi_debugger.session.debug.shorten import shorten
from tarinoi_debugger.session.playlog import PlayLog, Replay, replay, write_log
from tarinoi_debugger.session.playlog.finding import SUFFIX, find_logs
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story import phrases
from tarinoi_debugger.story.story import Project, Story

_LOGS_IN_A_TICKET = 10


class Summary(Struct):
    """The whole of `replay --json`."""

    logs: list[LogResult]
    groups: list[Group]


class Batch:
    """`opened` is given the first story that a log plays on. `renames` are the variables known to have new names."""

    def __init__(
        self,
        project: Project,
        logs: Collection[Path],
        *,
        rules: str | None = None,
        committed_only: bool = False,
        opened: Callable[[Story], None] | None = None,
        renames: Mapping[str, str] | None = None,
    ) -> None:
        self.triage = Triage()
        self._project = project
        self._rules = rules
        self._committed_only = committed_only
        self._opened, self._renames = opened, renames
        self._taken = {log.resolve() for log in logs}

    def run(
        self,
        path: Path,
        *,
        accepting: Acceptance | None = None,
        shorten_into: Path | None = None,
        keep: str = "",
        report_into: Path | None = None,
        progress: Progress = no_progress,
    ) -> LogResult:
        """`keep` is what shortening keeps: a step's number, `incident` or a condition. Else it is the ending."""
        result = LogResult(str(path))
        try:
            log = self.read(path)
            outcome = replay(story := self.story(log), log, progress)
            session = take_in(result, log, outcome)
            result.renames = renames_in(story, log, outcome)
            if outcome.difference and is_foreign(log, story):
                result.notes.append("It names no card of this project, so it may be another project's.")
            else:
                self.triage.add(story, result)
            if accepting and (outcome.difference or outcome.effects):
                refuse_foreign(log, story)
                session = accept(log, outcome, accepting, result) or session
            if shorten_into and result.status != "changed":
                if keep and result.status == "accepted":
                    outcome = replay(story, self.read(path))
                    session = outcome.session
                session = self._shorten(session, outcome, keep, shorten_into, result)
            if report_into:
                write_atomically(self._output(report_into, path.stem, ".md", result), log_report(session, outcome, log))
        except InputError as error:
            result.status, result.error = "unusable", str(error)
        return result

    def read(self, path: Path) -> PlayLog:
        if path.is_dir():
            raise InputError(f"{path}: there is no play log in this folder.")
        log = read_for(self._project, path, self.story, self._renames)
        if not log.holds_play:
            raise InputError(f"{path}: {NO_PLAY}")
        return log

    def story(self, log: PlayLog) -> Story:
        story = log.story_in(self._project, self._rules, committed_only=self._committed_only)
        if self._opened:
            self._opened(story)
            self._opened = None
        return story

    def ticket(
        self, group: Group, sequels: Sequence[Group], total: int, progress: Progress = no_progress
    ) -> tuple[Session | None, str]:
        """A short run that comes to an incident, and a bug report. `total` counts all the logs."""
        first = group.logs[0]
        log = self.read(Path(first.log))
        outcome = replay(self.story(log), log, progress)
        run = outcome.played_through or outcome.session
        run.stand_at(step_at_line(outcome, group.kind, first.line, first.step))
        short = shorten(run, progress) if group.is_incident else None
        names = [f"{Path(each.log).name} (step {each.step:,})" for each in group.logs[:_LOGS_IN_A_TICKET]]
        more = ", …" if group.logs[_LOGS_IN_A_TICKET:] else "."
        seen = f"In {len(group.logs):,} of {phrases.count(total, 'log')}: {', '.join(names)}{more}"
        remarks = [group.message, seen, *sequels_in_words(sequels), log.recording.in_words()]
        return short, bug_report(short or run, title=group.title, remarks=remarks)

    def write_ticket(self, folder: Path, number: int, group: Group, sequels: Sequence[Group], total: int) -> None:
        run, report = self.ticket(group, sequels, total)
        name = "-".join([f"{number:02}", *re.findall(r"[a-z0-9]+", group.title.casefold())])[:60].rstrip("-")
        write_atomically(self._output(folder, name, ".md", group), report)
        if run:
            write_log(self._output(folder, name, SUFFIX, group), run)

    def _shorten(self, session: Session, outcome: Replay, keep: str, folder: Path, result: LogResult) -> Session:
        try:
            short = shortened(session, outcome, keep)
        except InputError as error:
            result.notes.append(f"Not shortened. {error}")
            return session
        write_log(self._output(folder, Path(result.log).stem, SUFFIX, result), short)
        result.notes.append(f"Shortened from {result.steps:,} to {phrases.count(short.now.number, 'step')}.")
        return short

    def _output(self, folder: Path, stem: str, suffix: str, owner: LogResult | Group) -> Path:
        """A file that is neither one of the logs nor the output for another."""
        folder = expanded(folder)
        with file_errors(folder, "create"):
            folder.mkdir(parents=True, exist_ok=True)
        names = (folder / f"{stem}{f'-{n}' if n > 1 else ''}{suffix}" for n in count(1))
        path = next(name for name in names if name.resolve() not in self._taken)
        self._taken.add(path.resolve())
        owner.written.append(str(path))
        return path


def triage_logs(project: Project, paths: Collection[Path], progress: Progress = no_progress) -> Summary:
    """Each log of these files and folders under its own rules. Nothing is written."""
    found = find_logs(paths, stage(progress, "Looking for logs"))
    batch = Batch(project, found)
    results: list[LogResult] = []

    def tick(doing: str = "", done: int = 0, total: int = 0) -> None:
        progress("Replaying logs", len(results), len(found))

    for path in found:
        tick()
        results.append(batch.run(path, progress=tick))
    return Summary(results, batch.triage.groups())


def accept_groups(project: Project, groups: Sequence[Group], progress: Progress = no_progress) -> list[str]:
    """Take the changes at their cards, in the first one's logs. Returns what there is to tell, each sentence once."""
    paths = [Path(each.log) for each in groups[0].logs]
    batch, allowed = Batch(project, paths), Acceptance(frozenset(each.card or "" for each in groups))
    told: dict[str, list[str]] = {}
    for done, path in enumerate(paths):
        progress("Accepting the change", done, len(paths))
        before, result = batch.run(path).notes, batch.run(path, accepting=allowed)
        done_with = ["Accepted, and rewritten as it plays now."] if result.status == "accepted" else []
        for sentence in [result.error] if result.error else [*done_with, *result.notes[len(before) :]]:
            told.setdefault(sentence, []).append(path.name)
    return [f"{names[0] if len(names) == 1 else phrases.count(len(names), 'log')}: {it}" for it, names in told.items()]
