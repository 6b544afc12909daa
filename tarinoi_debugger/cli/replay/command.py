"""`replay`: do recorded runs still play as they did?"""

from pathlib import Path
from typing import Annotated

import typer

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.cli.options import AsJson, CommittedOnly, RuleSet, Source, list_problems
from tarinoi_debugger.cli.streams import print_aside


def replay(
    source: Source,
    logs: Annotated[
        list[Path], typer.Argument(metavar="LOG...", help="Play logs, or folders of them.", show_default=False)
    ],
    rules: Annotated[
        RuleSet | None,
        typer.Option("--rules", case_sensitive=False, help="Replay under these rules. Default: each log's own."),
    ] = None,
    committed_only: CommittedOnly = False,
    world: Annotated[Path | None, typer.Option("--world", hidden=True)] = None,
    as_json: AsJson = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a JUnit XML report.")] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Rewrite changed logs as the dialogue plays now.")] = False,
    shorten: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the shortest run found for each log that holds.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Write a bug report for each log.")] = None,
) -> None:
    """Replay play logs, and report where the flow has changed.

    The status is 0 if every log holds, 1 if one has changed, and 2 if one cannot be used.
    """
    from tarinoi_debugger.app.replay_batch import Batch
    from tarinoi_debugger.cli.replay import output
    from tarinoi_debugger.session.playlog.finding import find_logs

    if world:
        print_aside("warning: --world has no effect on replay, since a log carries its own world.")
    found = find_logs(logs)
    for folder in (shorten, report):
        if folder and expanded(folder).is_file():
            raise InputError(f"{folder}: this is a file. Name a folder to write into.")
    batch = Batch(source, found, rules=rules and rules.value, committed_only=committed_only, opened=list_problems)
    results = []
    for path in found:
        results.append(batch.run(path, accept=accept, shorten_into=shorten, report_into=report))
        output.tell(results[-1], only_errors=as_json)
    output.sum_up(results, as_json=as_json)
    if junit:
        output.write_report(expanded(junit), results)
    statuses = {result.status for result in results}
    raise typer.Exit(2 if "unusable" in statuses else 1 if "changed" in statuses else 0)
