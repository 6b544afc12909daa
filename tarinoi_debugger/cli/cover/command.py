"""`cover`: which lines the logs have played, which are left, and a plan for playing those."""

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
from tarinoi_debugger.cli.options import AsJson, CommittedOnly, RulesOption, Source, WorldFile, open_world
from tarinoi_debugger.cli.streams import print_aside


def cover(
    source: Source,
    logs: Annotated[
        list[Path] | None, typer.Argument(metavar="[LOG...]", help="Play logs, or folders of them.", show_default=False)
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
    unfolded: Annotated[bool, typer.Option("--all", help="List every line that has not been played.")] = False,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Write CSV, with a row for each line.")] = False,
    fail_under: Annotated[
        str | None, typer.Option(metavar="PERCENT", help="Fail if less of what can be shown has been played.")
    ] = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write few playthroughs that show all that is left.")
    ] = None,
) -> None:
    """Tell which lines the logs have played and which are left, and plan how to play those.

    The status is 1 if the share is below --fail-under, 2 if a log cannot be used, and otherwise 0.
    """
    from tarinoi_debugger.analysis.search.goals import Clock
    from tarinoi_debugger.app.cover.lines import search_lines, sort_lines
    from tarinoi_debugger.app.cover.logs import cover_logs
    from tarinoi_debugger.app.cover.plan import SHARE_BEFORE_PLAN, make_plan, refuse_folder, write_plan
    from tarinoi_debugger.cli.check.progress_bar import progress_bar
    from tarinoi_debugger.cli.cover import output
    from tarinoi_debugger.cli.options import list_problems
    from tarinoi_debugger.session.world.game_file import story_under
    from tarinoi_debugger.sources import open_project

    settings, least = search_settings(variables, visits, budget, time_limit, game), _percent(fail_under)
    if as_json and as_csv:
        raise InputError("Choose one of --json and --csv.")
    clock = Clock(settings.time_limit)
    project, folder = open_project(source), plan and expanded(plan)
    story = story_under(project, rules and rules.value, committed_only, game)
    list_problems(story)
    outset, game_file = open_world(world, story), game_for(game, story)
    with progress_bar() as progress:
        played = cover_logs(project, story, logs or (), progress)
        if folder:
            refuse_folder(folder, played.logs)
        searching = clock.share(SHARE_BEFORE_PLAN) if folder else clock
        check = search_lines(story, outset, settings, game_file, progress, start or (), board or (), clock=searching)
        lines = sort_lines(check, played.coverage.cards)
        planned = make_plan(check, lines.left, progress, clock) if folder else None
    for sentence in played.in_part:
        print_aside(f"warning: counted only up to its first difference: {sentence}")
    for sentence in played.unusable:
        print_aside(sentence)
    output.print_lines(story, lines, as_json=as_json, as_csv=as_csv, unfolded=unfolded)
    if folder and planned:
        with progress_bar() as progress:
            write_plan(folder, planned, progress)
        print_aside(f"Wrote {folder}. {planned.in_words()}")
    if too_little := lines.percent < least:
        print_aside(f"That is under {least:g}%: {lines.in_words()}.")
    raise typer.Exit(2 if played.unusable else int(too_little))


def _percent(text: str | None) -> float:
    try:
        if 0 <= (percent := float("0" if text is None else text.strip().removesuffix("%"))) <= 100:
            return percent
    except ValueError:
        pass
    raise InputError(f"--fail-under takes a number from 0 to 100, not “{text}”.")
