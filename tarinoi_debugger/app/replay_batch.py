"""Replaying many logs on one project. What goes wrong with one log is that log's result, and the rest go on."""

from collections.abc import Callable, Collection
from itertools import count
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from tarinoi_debugger.app.replay import refuse_foreign
from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.export.bug_report import bug_report
from tarinoi_debugger.session.debug.shorten import shorten
from tarinoi_debugger.session.explain.why import Explanation, describe
from tarinoi_debugger.session.playlog import Difference, PlayLog, Replay, read_log, replay, write_log
from tarinoi_debugger.session.playlog.accepting import accept_changes
from tarinoi_debugger.session.playlog.finding import ORIGINAL, SUFFIX
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story import phrases
from tarinoi_debugger.story.events import Verdict
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story


class Reason(Struct):
    target: str
    title: str
    verdict: Verdict
    why: str


class AcceptedChange(Difference, frozen=True):
    why: list[Reason]


class LogResult(Struct):
    """The fields are those of `replay --json`."""

    log: str
    status: Literal["same", "changed", "accepted", "unusable"] = "same"
    rules: str | None = None
    steps: int = 0
    cut_off: bool = False
    difference: AcceptedChange | None = None
    notes: list[str] = []
    error: str | None = None
    written: list[str] = []


class Batch:
    """`opened` is given the first story that a log plays on."""

    def __init__(
        self,
        source: str,
        logs: Collection[Path],
        *,
        rules: str | None,
        committed_only: bool,
        opened: Callable[[Story], None],
    ) -> None:
        self._project = open_project(source)
        self._rules = rules
        self._committed_only = committed_only
        self._opened: Callable[[Story], None] | None = opened
        self._taken = {log.resolve() for log in logs}

    def run(self, path: Path, *, accept: bool, shorten_into: Path | None, report_into: Path | None) -> LogResult:
        result = LogResult(str(path))
        try:
            if path.is_dir():
                raise InputError(f"{path}: there is no play log in this folder.")
            log = read_log(path)
            outcome = replay(self.story(log), log)
            session = take_in(result, log, outcome)
            if accept and outcome.difference:
                session = self._accept(path, log, session.story, result)
            if shorten_into and result.status != "changed":
                session = shorten(session)
                write_log(self._output(shorten_into, path, SUFFIX, result), session)
                result.notes.append(f"Shortened from {result.steps:,} to {phrases.count(session.now.number, 'step')}.")
            if report_into:
                report = self._output(report_into, path, ".md", result)
                change = result.difference.message if result.difference and result.status == "changed" else ""
                write_atomically(report, bug_report(session, change))
        except InputError as error:
            result.status, result.error = "unusable", str(error)
        return result

    def story(self, log: PlayLog) -> Story:
        story = log.story_in(self._project, self._rules, committed_only=self._committed_only)
        if self._opened:
            self._opened(story)
            self._opened = None
        return story

    def _accept(self, path: Path, log: PlayLog, story: Story, result: LogResult) -> Session:
        refuse_foreign(log, story)
        accepted = accept_changes(story, log)
        if accepted.losses:
            names = (path.with_name(f"{path.name}{f'.{n}' if n > 1 else ''}{ORIGINAL}") for n in count(1))
            original = next(name for name in names if not name.exists())
            with file_errors(original, "write"):
                write_atomically(original, path.read_bytes())
            result.notes += [*accepted.losses, f"The log as it was is kept as {original.name}."]
            result.written.append(str(original))
        write_log(path.resolve(), accepted.session)
        result.status, result.steps = "accepted", accepted.session.now.number
        return accepted.session

    def _output(self, folder: Path, log: Path, suffix: str, result: LogResult) -> Path:
        """A file named after the log, which is neither one of the logs nor the output for another."""
        folder = expanded(folder)
        with file_errors(folder, "create"):
            folder.mkdir(parents=True, exist_ok=True)
        names = (folder / f"{log.stem}{f'-{n}' if n > 1 else ''}{suffix}" for n in count(1))
        path = next(name for name in names if name.resolve() not in self._taken)
        self._taken.add(path.resolve())
        result.written.append(str(path))
        return path


def take_in(result: LogResult, log: PlayLog, outcome: Replay) -> Session:
    session = outcome.session
    result.notes = outcome.notes
    if found := outcome.difference:
        result.status = "changed"
        result.difference = AcceptedChange(**asdict(found), why=_reasons(session, found))
        # Replay stands before the decision, but a report should end with what came of it.
        while session.following and (session.now.number < found.step or session.now.state.phase is Phase.PAUSED):
            session.go_to(session.now.number + 1)
    result.rules, result.steps, result.cut_off = session.story.rules, session.now.number, bool(log.cut_off)
    return session


def _reasons(session: Session, found: Difference) -> list[Reason]:
    """The ways out of the card that decided otherwise, or where play stopped at a question."""
    step = session.steps[min(found.step, len(session.steps) - 1)]
    explanation = Explanation(session, step.decision, step, forecast=False) if step.decision else describe(session)
    ways = explanation.ways if explanation and explanation.card == found.card else ()
    return [Reason(way.wire.target, phrases.shorten(way.title, 80), way.verdict, way.sentence) for way in ways]
