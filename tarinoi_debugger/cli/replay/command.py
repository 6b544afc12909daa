"""`replay`: do recorded runs still play as they did?"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.cli.ci.options import MarkdownFile, SarifFile
from tarinoi_debugger.cli.options import AsJson, CommittedOnly, RuleSet, Source, list_problems
from tarinoi_debugger.cli.streams import print_aside

if TYPE_CHECKING:
    from tarinoi_debugger.cli.ci.report import Report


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
    markdown: MarkdownFile = None,
    sarif: SarifFile = None,
    accept: Annotated[bool, typer.Option("--accept", help="Rewrite changed logs as the dialogue plays now.")] = False,
    accept_at: Annotated[
        list[str] | None, typer.Option(metavar="CARD", help="Accept only the change at this card id. May be repeated.")
    ] = None,
    accept_dead_ends: Annotated[
        bool, typer.Option("--accept-dead-ends", help="Accept a change even if it leads to a new dead end.")
    ] = False,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(metavar="WHAT", help="Also fail on a dead-end (or a hang), an engine-error or an effect."),
    ] = None,
    shorten: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the shortest run found for each log that holds.")
    ] = None,
    keep: Annotated[
        str, typer.Option(metavar="WHAT", help="Shorten to this, not the ending: a step, a condition or “incident”.")
    ] = "",
    tickets: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write one bug report and one short log for each cause.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Write a bug report for each log.")] = None,
) -> None:
    """Replay play logs, and report what went wrong in them and what has changed.

    The status is 0 if every log holds, 1 if one has changed or has what --fail-on names, and 2 if one cannot be used.
    """
    from tarinoi_debugger.app.logs.accepting import Acceptance
    from tarinoi_debugger.app.logs.batch import Batch
    from tarinoi_debugger.app.logs.results import Failing
    from tarinoi_debugger.app.logs.triage import by_cause
    from tarinoi_debugger.cli.ci.writing import write_reports
    from tarinoi_debugger.cli.replay import output
    from tarinoi_debugger.session.playlog.finding import find_logs
    from tarinoi_debugger.sources import open_project

    if world:
        print_aside("warning: --world has no effect on replay, since a log carries its own world.")
    also = []
    for word in ",".join(fail_on or ()).split(",") if fail_on else ():
        if (spelt := word.strip().casefold().replace("_", "-")) not in tuple(Failing):
            raise InputError(f"--fail-on takes {', '.join(Failing)}, not “{word}”.")
        also.append(Failing(spelt))
    if keep and not shorten:
        raise InputError("--keep says what --shorten keeps. Add --shorten DIR.")
    if tickets and (accept or accept_at or accept_dead_ends):
        raise InputError("Tickets are made from the logs as they are. Write them first, and accept in another run.")
    found = find_logs(logs)
    for folder in (shorten, report, tickets):
        if folder and expanded(folder).is_file():
            raise InputError(f"{folder}: this is a file. Name a folder to write into.")
    accepting = None
    if accept or accept_at or accept_dead_ends:
        accepting = Acceptance(frozenset(card.strip() for card in accept_at or ()), accept_dead_ends)
    project = open_project(source)
    batch = Batch(project, found, rules=rules and rules.value, committed_only=committed_only, opened=list_problems)
    results = []
    told: set[str] | None = set() if len(found) > output.MOST_LOGS_IN_FULL else None
    for path in found:
        results.append(batch.run(path, accepting=accepting, shorten_into=shorten, keep=keep, report_into=report))
        output.tell(results[-1], only_errors=as_json, told=told)
    groups = batch.triage.groups()
    for card in sorted(accepting.cards - {group.card for group in groups}) if accepting else ():
        print_aside(f"warning: no log has a change at card {card}.")
    for number, (group, sequels) in enumerate(by_cause(groups), 1):
        if tickets:
            batch.write_ticket(tickets, number, group, sequels, len(results))
    output.sum_up(results, groups, as_json=as_json)
    if junit:
        output.write_report(expanded(junit), results, also=also)

    def for_pull_request() -> "Report":
        story = project.story(rules and rules.value, committed_only=committed_only)
        return output.for_pull_request(story, results, groups, also)

    write_reports(for_pull_request, source, markdown, sarif)
    unusable = any(result.status == "unusable" for result in results)
    raise typer.Exit(2 if unusable else 1 if any(result.fails(also) for result in results) else 0)
