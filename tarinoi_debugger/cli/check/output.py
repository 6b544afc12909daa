"""What `check` found, for a person, a script and a CI server."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from tarinoi_debugger.analysis.baseline import BaselineEntry
from tarinoi_debugger.analysis.findings import SEVERITIES, Finding
from tarinoi_debugger.analysis.search.all_starts import limits_in_words
from tarinoi_debugger.app.check import grouped
from tarinoi_debugger.app.check_report import CheckReport
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.cli.junit import JunitCase, JunitOutcome, write_junit
from tarinoi_debugger.cli.streams import print_json
from tarinoi_debugger.session.run.script import format_command
from tarinoi_debugger.story.commands import Choose, Start
from tarinoi_debugger.story.phrases import count, harmless, quote_card, quote_start
from tarinoi_debugger.story.story import Story

_MOST_CHOICES = 12


@contextmanager
def progress_bar(starts: int) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return

    from rich import progress
    from rich.console import Console

    counts = progress.BarColumn(), progress.MofNCompleteColumn(), "starts", progress.TimeElapsedColumn()
    console = Console(stderr=True)
    with progress.Progress("{task.description}", *counts, console=console, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("", total=starts)
        yield lambda doing="", done=0, total=0: bar.update(task, description=doing, completed=done)


def print_report(report: CheckReport, *, as_json: bool) -> None:
    if as_json:
        print_json(_as_json(report))
        return
    # A line break in an author's text could otherwise pass for a result, or for a command to the CI server.
    print("\n".join(harmless(line).replace("\n", " ") for line in _as_text(report)), flush=True)


def tell_of_update(path: Path, added: Sequence[BaselineEntry], dropped: Sequence[BaselineEntry]) -> None:
    line = f"Wrote {path}: {len(added):,} added, {len(dropped):,} dropped."
    if not all(entry.accepts for entry in added):
        line += " An entry accepts nothing until it has a reason: write one in the file, or run again with --reason."
    print(harmless(line), file=sys.stderr)


def write_report(path: Path, report: CheckReport) -> None:
    cases = []
    for finding in report.findings:
        outcome: JunitOutcome = (
            "failure" if report.fails(finding) else "skipped" if report.accepted(finding) else "passed"
        )
        details = [f"{finding.severity}: {_board_of(report.story, finding.card)}", *_details(report, finding)]
        name = f"{finding.code} {finding.card or finding.place} ({finding.id})"
        cases.append(JunitCase(name, outcome, finding.message, "\n".join(details)))
    for start in report.selection.starts:
        why = report.why_unknown(start)
        outcome = "passed" if not why else "failure" if "unknown" in report.fail_on else "skipped"
        cases.append(JunitCase(f"search of {start} is complete", outcome, why and _unknown(report, start)))
    write_junit(path, "tarinoi-debugger check", cases)


def _as_json(report: CheckReport) -> dict[str, object]:
    findings = [
        {
            "code": finding.code,
            "severity": finding.severity,
            "card": finding.card,
            "cause": finding.cause,
            "start": finding.start,
            "message": finding.message,
            "commands": list(map(format_command, report.script(finding))) if finding.witness else None,
            "assumptions": finding.witness.assumptions if finding.witness else (),
            "id": finding.id,
            "detail": finding.detail or None,
            "place": finding.place or None,
            "accepted": report.accepted(finding),
            "log": str(report.logs[finding.identity]) if finding.identity in report.logs else None,
        }
        for finding in report.findings
    ]
    reasons = {start: report.why_unknown(start) for start in report.selection.starts}
    return {
        "findings": findings,
        "starts": [{"card": start, "complete": not why, "reason": why or None} for start, why in reasons.items()],
        "shown": sorted({line for searched in report.searched.values() for line in searched.shown}),
        "stale": report.stale(),
    }


def _as_text(report: CheckReport) -> Iterator[str]:
    story = report.story
    new = grouped((each for each in report.findings if not report.accepted(each)), lambda each: each)
    for board, problems in groupby(new, lambda alike: _board_of(story, alike[0].card)):
        yield f"In {board}:"
        for finding, *others in problems:
            where = f"card {finding.card}" if finding.card else finding.place
            yield f"  {finding.severity}: {finding.code}" + (f", {where}" if where else "")
            yield from (f"    {line}" for line in _details(report, finding))
            for twin in others:
                yield f"    Also from {quote_start(story, twin.start or '')}:"
                yield from (f"      {line}" for line in _details(report, twin) if line != finding.message)
        yield ""
    remarks = [f"Unknown: {_unknown(report, start)}" for start in report.unknown if start in report.searched]
    for entry in report.stale():
        name = " ".join(filter(None, (entry.code, entry.card, entry.cause, entry.detail)))
        remarks.append(f"Stale: the baseline lists {name}, which is no longer found. --update-baseline drops it.")
    yield from [*remarks, ""] if remarks else []

    totals = Counter(alike[0].severity for alike in new)
    tally = ", ".join(count(totals[severity], severity) for severity in SEVERITIES if totals[severity])
    accepted = len(grouped(filter(report.accepted, report.findings), lambda each: each))
    if accepted:
        yield f"{tally or 'Nothing new'}; {count(accepted, 'finding')} accepted by the baseline."
    else:
        yield f"{tally or 'Nothing found'}."
    starts = len(report.selection.starts)
    if not starts:
        yield "There is no start card to search."
    elif proved := starts - len(report.unknown):
        other = "other " if report.dead_ends else ""
        yield (
            f"Proved for {proved:,} of {count(starts, 'start')}: no {other}dead end under the {story.rules} rules, "
            f"{limits_in_words(story, report.settings)}."
        )
    else:
        yield "No search is complete, so there may be dead ends that were not found."
    if report.interrupted:
        yield f"Interrupted, with {count(starts - len(report.searched), 'start')} not searched."


def _details(report: CheckReport, finding: Finding) -> Iterator[str]:
    yield finding.message
    if finding.witness:
        steps = [
            f"start {quote_start(report.story, step.card)}"
            if isinstance(step, Start)
            else quote_card(report.story, step.card)
            for step in finding.witness.commands
            if isinstance(step, Start | Choose)
        ]
        if (hidden := len(steps) - _MOST_CHOICES) > 1:
            steps[_MOST_CHOICES // 2 : -_MOST_CHOICES // 2] = [f"({hidden:,} more)"]
        yield f"Way there: {' → '.join(steps)}"
    if log := report.logs.get(finding.identity):
        yield f"Log: {log}"
    if reason := report.accepted(finding):
        yield f"Accepted: {reason}"
    elif finding.identity in report.baseline:
        yield "The baseline lists this, but accepts it only with a reason."


def _unknown(report: CheckReport, start: str) -> str:
    name = f"{_board_of(report.story, start)} › {quote_start(report.story, start)} ({start})"
    return f"the search of {name} is not complete, because {report.why_unknown(start)}."


def _board_of(story: Story, card_id: str | None) -> str:
    card = story.card(card_id or "")
    if card is None:
        return "the project"
    board = story.boards[card.board]
    return " › ".join((*board.folder, board.label))
