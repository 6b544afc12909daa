"""`check`: every problem that lint and the search can find, for a person or for CI."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.cli.check.search_options import (
    Boards,
    Budget,
    GamePath,
    Starts,
    TimeLimit,
    VariableMode,
    Variables,
    Visits,
    game_for,
    search_settings,
)
from tarinoi_debugger.cli.ci.options import MarkdownFile, SarifFile
from tarinoi_debugger.cli.options import AsJson, CommittedOnly, RulesOption, Source, WorldFile, open_world, story_of

INTERRUPTED = 130


class FailOn(StrEnum):
    warning = "warning"
    unknown = "unknown"


def check(
    source: Source,
    start: Starts = None,
    board: Boards = None,
    rules: RulesOption = None,
    committed_only: CommittedOnly = False,
    world: WorldFile = None,
    game: GamePath = None,
    variables: Variables = VariableMode.inputs,
    visits: Visits = None,
    budget: Budget = 60,
    time_limit: TimeLimit = None,
    no_lint: Annotated[bool, typer.Option("--no-lint", help="Only search.")] = False,
    fail_on: Annotated[
        list[FailOn] | None,
        typer.Option(case_sensitive=False, help="Also fail on warnings, or on an incomplete search. May be repeated."),
    ] = None,
    unfolded: Annotated[bool, typer.Option("--all", help="List every finding, with none folded into another.")] = False,
    as_json: AsJson = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a JUnit XML report.")] = None,
    markdown: MarkdownFile = None,
    sarif: SarifFile = None,
    witnesses: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a play log for each finding that has a way.")
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Do not fail on the findings that this file accepts.")
    ] = None,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Add failing findings to the baseline, and drop stale entries.")
    ] = False,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why the findings being added are accepted.")] = "",
) -> None:
    """Find dead ends, lines that no playthrough shows, broken expectations and other mistakes.

    The status is 1 if there is an error that the baseline does not accept, and otherwise 0.
    """
    from tarinoi_debugger.analysis.baseline import read_baseline, write_baseline
    from tarinoi_debugger.analysis.search.goals import Clock
    from tarinoi_debugger.app.checking.check import select
    from tarinoi_debugger.app.checking.report import CheckReport
    from tarinoi_debugger.cli.check import output, text
    from tarinoi_debugger.cli.check.progress_bar import progress_bar
    from tarinoi_debugger.cli.ci.writing import write_reports

    settings = search_settings(variables, visits, budget, time_limit, game)
    junit, witnesses, baseline = (path and expanded(path) for path in (junit, witnesses, baseline))
    if update_baseline and not baseline:
        raise InputError("--update-baseline needs --baseline FILE.")
    if reason and not update_baseline:
        raise InputError("--reason goes with --update-baseline.")
    if witnesses and witnesses.is_file():
        raise InputError(f"{witnesses}: this is a file. Name a folder to write into.")
    if baseline and not baseline.exists() and not update_baseline:
        raise InputError(f"{baseline}: there is no such baseline. Add --update-baseline to create it.")

    clock = Clock(settings.time_limit)
    story = story_of(source, rules, committed_only, game)
    accepted = read_baseline(baseline, story) if baseline and baseline.exists() else {}
    selection = select(story, start or [], board or [])
    report = CheckReport(
        story,
        open_world(world, story),
        settings,
        selection,
        accepted,
        frozenset(fail_on or ()),
        game=game_for(game, story),
    )
    with progress_bar() as progress:
        report.run(progress, with_lint=not no_lint, clock=clock)
    if baseline and update_baseline and not report.interrupted:
        added, dropped = report.update_baseline(reason)
        write_baseline(baseline, report.baseline.values())
        text.tell_of_update(baseline, added, dropped)
    # What was found is printed even if a file cannot be written.
    try:
        if witnesses:
            report.write_witnesses(witnesses)
    finally:
        if as_json:
            output.print_as_json(report)
        else:
            text.print_report(report, unfolded=unfolded)
    if junit:
        output.write_report(junit, report)
    write_reports(lambda: output.for_pull_request(report), source, markdown, sarif)
    raise typer.Exit(INTERRUPTED if report.interrupted else int(report.failed))
