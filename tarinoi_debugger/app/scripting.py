"""The public `check`, `replay` and `cover`. They have records of their own, so that the inner ones may change."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

from msgspec import Struct

from tarinoi_debugger.analysis.baseline import read_baseline
from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.search.goals import VARIABLE_MODES, Clock, Settings
from tarinoi_debugger.api.drivers import open_under
from tarinoi_debugger.app.checking.check import select
from tarinoi_debugger.app.checking.report import CheckReport
from tarinoi_debugger.app.cover.lines import search_lines, sort_lines
from tarinoi_debugger.app.cover.logs import cover_logs
from tarinoi_debugger.app.cover.plan import SHARE_BEFORE_PLAN, make_plan, refuse_folder, write_plan
from tarinoi_debugger.app.game.resolving import open_game
from tarinoi_debugger.app.logs.batch import Batch
from tarinoi_debugger.app.logs.results import LogResult
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.base.progress import no_progress
from tarinoi_debugger.session.playlog.finding import find_logs
from tarinoi_debugger.session.run.script import format_command
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD, FakeWorld
from tarinoi_debugger.session.world.game_file import NO_GAME_FILE, GameFile, story_under
from tarinoi_debugger.session.world.world_file import load_world
from tarinoi_debugger.story.story import Story

File: TypeAlias = str | Path
Variables: TypeAlias = Literal["fixed", "inputs", "any"]
_One = TypeVar("_One", bound=File)

_NO_WORKERS = 0  # A worker process would import the caller's script, and run it again.


class Found(Struct, frozen=True, kw_only=True):
    """A finding of `check`, or something that happened at a `step` of a log."""

    code: str
    severity: str
    card: str | None
    message: str
    cause: str | None = None
    commands: list[str] | None = None
    accepted: str | None = None
    step: int | None = None


class Checked(Struct, frozen=True, kw_only=True):
    """`expectations` has each one's verdict, by name. Unless it is `complete`, there may be more to find."""

    findings: list[Found]
    expectations: dict[str, str]
    failed: bool
    complete: bool


class Replayed(Struct, frozen=True, kw_only=True):
    """One log. `error` says why it is unusable."""

    log: Path
    status: str
    differences: list[Found]
    incidents: list[Found]
    effects: list[Found]
    error: str | None


class Covered(Struct, frozen=True, kw_only=True):
    """Sorted ids of lines. `plan` has the logs written, and `unplanned` the lines left that they do not show."""

    played: list[str]
    left: list[str]
    never: list[str]
    undecided: list[str]
    percent: float
    plan: list[Path]
    unplanned: list[str]
    warnings: list[str]


def check(
    source: File,
    *,
    rules: str | None = None,
    committed_only: bool = False,
    world: File | None = None,
    game: File | None = None,
    starts: str | Iterable[str] = (),
    boards: str | Iterable[str] = (),
    variables: Variables = "inputs",
    time_limit: float = 600,
    baseline: File | None = None,
) -> Checked:
    """Lint and search, as the command does. Raises `InputError`."""
    settings = _settings(variables, time_limit)
    clock = Clock(time_limit)
    story = story_under(open_under(source, rules), rules, committed_only, _path(game) if game else None)
    selection = select(story, _several(starts), _several(boards))
    accepted = read_baseline(_path(baseline), story) if baseline else {}
    report = CheckReport(story, _world(world, story), settings, selection, accepted, (), game=_game(game, story))
    report.run(no_progress, with_lint=True, workers=_NO_WORKERS, clock=clock)
    if report.interrupted:
        raise KeyboardInterrupt
    return Checked(
        findings=[_found(report, each) for each in report.findings],
        expectations={each.expectation.name: each.verdict for each in report.judgements},
        failed=report.failed,
        complete=report.settled,
    )


def replay(
    source: File, logs: File | Iterable[File], *, rules: str | None = None, committed_only: bool = False
) -> list[Replayed]:
    """Replay files and folders of logs. Raises `InputError` for the source; a bad log is only `unusable`."""
    found = find_logs(map(_path, _several(logs)))
    if not found:
        raise InputError("Name at least one log, or a folder of logs.")
    batch = Batch(open_under(source, rules), found, rules=rules, committed_only=committed_only)
    return [_replayed(batch.run(path)) for path in found]


def cover(
    source: File,
    logs: File | Iterable[File] = (),
    *,
    rules: str | None = None,
    committed_only: bool = False,
    world: File | None = None,
    game: File | None = None,
    starts: str | Iterable[str] = (),
    boards: str | Iterable[str] = (),
    variables: Variables = "inputs",
    time_limit: float = 600,
    plan: File | None = None,
) -> Covered:
    """Which lines the logs have played. Given a folder as `plan`, it writes one there. Raises `InputError`."""
    settings, clock, project = _settings(variables, time_limit), Clock(time_limit), open_under(source, rules)
    story = story_under(project, rules, committed_only, _path(game) if game else None)
    outset, game_file = _world(world, story), _game(game, story)
    played = cover_logs(project, story, map(_path, _several(logs)), no_progress)
    if plan:
        refuse_folder(_path(plan), played.logs)
    chosen = _several(starts), _several(boards)
    searching = clock.share(SHARE_BEFORE_PLAN) if plan else clock
    search = search_lines(story, outset, settings, game_file, no_progress, *chosen, _NO_WORKERS, searching)
    lines = sort_lines(search, played.coverage.cards)
    planned = make_plan(search, lines.left, no_progress, clock) if plan else None
    return Covered(
        played=lines.played,
        left=lines.left,
        never=lines.never,
        undecided=lines.undecided,
        percent=lines.percent,
        plan=write_plan(_path(plan), planned) if plan and planned else [],
        unplanned=planned.missed if planned else lines.left,
        warnings=[*map(str, story.problems), *played.unusable, *played.in_part],
    )


def _found(report: CheckReport, finding: Finding) -> Found:
    return Found(
        code=finding.code,
        severity=finding.severity,
        card=finding.card,
        message=finding.message,
        cause=finding.cause and str(finding.cause),
        commands=list(map(format_command, report.script(finding.witness))) if finding.witness else None,
        accepted=report.accepted(finding),
    )


def _replayed(result: LogResult) -> Replayed:
    return Replayed(
        log=Path(result.log),
        status=result.status,
        differences=[
            Found(code="difference", severity="error", card=each.card, message=each.message, step=each.step)
            for each in result.differences
        ],
        incidents=[
            Found(
                code=each.kind.value,
                severity="warning",
                card=each.card,
                message=each.message,
                cause=str(each.cause),
                step=each.step,
            )
            for each in result.incidents
        ],
        effects=[
            Found(code="effect", severity="warning", card=each.card, message=each.message, step=each.step)
            for each in result.effects
        ],
        error=result.error,
    )


def _settings(variables: str, time_limit: float) -> Settings:
    if variables not in VARIABLE_MODES:
        raise InputError(f"variables is one of {', '.join(VARIABLE_MODES)}, not “{variables}”.")
    if not 0 < time_limit < math.inf:
        raise InputError("time_limit is a number of seconds above 0.")
    return Settings(variables=variables, time_limit=time_limit)


def _several(given: _One | Iterable[_One]) -> list[_One]:
    return [given] if isinstance(given, str | Path) else list(given)


def _path(file: File) -> Path:
    return expanded(Path(file))


def _world(file: File | None, story: Story) -> FakeWorld:
    return load_world(_path(file), story) if file else EMPTY_WORLD


def _game(file: File | None, story: Story) -> GameFile:
    return open_game(_path(file), story) if file else NO_GAME_FILE
