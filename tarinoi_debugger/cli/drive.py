"""`drive`: does the real game play these logs as the debugger does?"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.cli.options import AsJson, CommittedOnly, RuleSet, Source, list_problems
from tarinoi_debugger.cli.streams import print_aside


def drive(
    source: Source,
    logs: Annotated[
        list[Path], typer.Argument(metavar="LOG...", help="Play logs, or folders of them.", show_default=False)
    ],
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="Listen on this port, not 47163. 0 picks a free one."),
    ] = None,
    wait: Annotated[
        float, typer.Option(min=0.1, metavar="SECONDS", help="How long the game may take to attach, or to answer.")
    ] = 60,
    rules: Annotated[
        RuleSet | None,
        typer.Option("--rules", case_sensitive=False, help="Expect what these rules play. Default: each log's own."),
    ] = None,
    committed_only: CommittedOnly = False,
    as_json: AsJson = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a JUnit XML report.")] = None,
) -> None:
    """Play logs in your running game, and report where it does something else.

    The status is 0 if the game plays every log, 1 if it differs on one, and 2 if one could not be played.
    """
    from tarinoi_debugger.app.live.driving import Driver
    from tarinoi_debugger.app.logs.batch import Batch
    from tarinoi_debugger.cli.replay import output
    from tarinoi_debugger.session.live.messages import DEFAULT_PORT, HOST
    from tarinoi_debugger.session.playlog.finding import find_logs
    from tarinoi_debugger.sources import open_project

    found = find_logs(logs)
    project = open_project(source)
    batch = Batch(project, found, rules=rules and rules.value, committed_only=committed_only, opened=list_problems)
    driver = Driver(batch, DEFAULT_PORT if port is None else port, wait, print_aside)
    results = []
    with closing(driver.listener):
        print_aside(f"Listening on {HOST}:{driver.listener.port}")
        for path in found:
            results.append(driver.run(path))
            output.tell(results[-1], only_errors=as_json)
    output.sum_up(results, as_json=as_json)
    if junit:
        output.write_report(expanded(junit), results, "drive")
    statuses = {result.status for result in results}
    raise typer.Exit(2 if "unusable" in statuses else 0 if statuses == {"same"} else 1)
