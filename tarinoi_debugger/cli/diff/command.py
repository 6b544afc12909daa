"""`diff`: what an edit changed, in the cards and in what can happen."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
    search_settings,
)
from tarinoi_debugger.cli.ci.options import MarkdownFile, SarifFile
from tarinoi_debugger.cli.options import SOURCE_HELP, AsJson, CommittedOnly, RulesOption, WorldFile, open_world

if TYPE_CHECKING:
    from tarinoi_debugger.story.story import Project


class FailOn(StrEnum):
    warning = "warning"
    unknown = "unknown"
    log = "log"


def diff(
    source: Annotated[str, typer.Argument(metavar="OLD|SOURCE", help=SOURCE_HELP, show_default=False)],
    new: Annotated[str | None, typer.Argument(metavar="[NEW]", help="The version after.", show_default=False)] = None,
    since: Annotated[
        str | None, typer.Option(metavar="REVISION", help="Compare SOURCE with what it was at this Git revision.")
    ] = None,
    drafts: Annotated[bool, typer.Option("--drafts", help="Compare SOURCE with its committed layer.")] = False,
    logs: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Also tell which of these logs it breaks. May be repeated.")
    ] = None,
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
        typer.Option(case_sensitive=False, help="Also fail on a new warning, an incomplete review or a broken log."),
    ] = None,
    unfolded: Annotated[bool, typer.Option("--all", help="List every card and line, however many.")] = False,
    as_json: AsJson = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a JUnit XML report.")] = None,
    markdown: MarkdownFile = None,
    sarif: SarifFile = None,
    witnesses: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a play log for each new finding that has a way.")
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Do not fail on the findings that this file accepts.")
    ] = None,
) -> None:
    """Tell what an edit changed: cards, new and fixed problems, and lines that can no longer, or can now, be shown.

    Give OLD and NEW, or one SOURCE with --since or --drafts.
    The status is 1 for a new error, or for a line that still exists and can no longer be shown.
    """
    from tarinoi_debugger.analysis.baseline import read_baseline
    from tarinoi_debugger.analysis.search.goals import Clock
    from tarinoi_debugger.app.review.broken_logs import Version, broken_logs
    from tarinoi_debugger.app.review.review import Reviewer, edits_of
    from tarinoi_debugger.app.review.terms import Terms
    from tarinoi_debugger.app.review.ways import Ways
    from tarinoi_debugger.cli.check.progress_bar import progress_bar
    from tarinoi_debugger.cli.ci.writing import write_reports
    from tarinoi_debugger.cli.diff import output, text
    from tarinoi_debugger.session.playlog.finding import find_logs
    from tarinoi_debugger.session.world.game_file import NO_GAME_FILE, load_game, story_under

    settings = search_settings(variables, visits, budget, time_limit, game)
    game, junit, witnesses, baseline = (path and expanded(path) for path in (game, junit, witnesses, baseline))
    if (new is not None) + (since is not None) + drafts != 1:
        raise InputError("Say what to compare, in one way: diff OLD NEW, diff SOURCE --since REVISION, or --drafts.")
    if drafts and committed_only:
        raise InputError("--drafts reviews what --committed-only leaves out. Leave one out.")
    if FailOn.log in (fail_on or ()) and not logs:
        raise InputError("--fail-on log needs --logs DIR.")
    if witnesses and witnesses.is_file():
        raise InputError(f"{witnesses}: this is a file. Name a folder to write into.")
    clock = Clock(settings.time_limit)
    found, says = find_logs(logs) if logs else [], load_game(game) if game else NO_GAME_FILE

    before, after = _projects(source, new, since)
    story = story_under(after, rules, committed_only, game)
    older_rules = story.rules if story.rules in before.rule_sets else None
    older = before.story(older_rules, committed_only=committed_only or drafts, history_store=says.history_store)
    terms = Terms(
        world=open_world(world, story),
        game=says,
        game_name=str(game),
        settings=settings,
        starts=start or (),
        boards=board or (),
        lint=not no_lint,
        baseline=read_baseline(baseline, story) if baseline else {},
        fail_on=frozenset(fail_on or ()),
    )
    with progress_bar() as progress:
        edits, broken = edits_of(older, story, progress), None
        if logs:  # First, since they cannot be cut short, and the searches can.
            versions = Version(before, older), Version(after, story)
            broken = broken_logs(*versions, found, edits.variables.renamed, rules and rules.value, progress)
        review = Reviewer().review(older, story, terms, progress, edits, clock)
        review.logs = broken
        old_ways, new_ways = Ways(review, review.old), Ways(review, review.new)
        to_lost = old_ways.to_lines(progress, clock.left / 2)
        told = text.Told(review, old_ways, new_ways, to_lost, new_ways.to_lines(progress, clock.left))
    if drafts and not after.has_drafts:
        review.notes.append("This source has no drafts. A Git checkout holds only what was committed: try --since.")
    # What was found is printed even if a file cannot be written.
    try:
        if witnesses:
            review.new.write_witnesses(witnesses, review.new_findings)
    finally:
        if as_json:
            output.print_as_json(told)
        else:
            text.print_review(told, unfolded=unfolded)
    if junit:
        output.write_report(junit, told)
    write_reports(lambda: output.for_pull_request(told), new or source, markdown, sarif)
    raise typer.Exit(int(review.failed))


def _projects(source: str, new: str | None, since: str | None) -> tuple["Project", "Project"]:
    from tarinoi_debugger.sources import open_project
    from tarinoi_debugger.sources.git.revisions import open_revision

    if since is not None:
        return open_revision(source, since), open_project(source)
    first = open_project(source)
    return first, first if new is None else open_project(new)
