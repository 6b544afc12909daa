"""What `check` found, for a person."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from tarinoi_debugger.analysis.baseline import BaselineEntry
from tarinoi_debugger.analysis.findings import SEVERITIES, Finding
from tarinoi_debugger.analysis.search.game.results import Judgement
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.app.checking.folding import MOST_UNFOLDED, Issue, issues, rows
from tarinoi_debugger.app.checking.headline import headline
from tarinoi_debugger.app.checking.report import CheckReport
from tarinoi_debugger.story.commands import Choose, Start
from tarinoi_debugger.story.phrases import board_path, count, harmless, quote_card, quote_start
from tarinoi_debugger.story.story import Story

UNREAD = "not every card was read for mistakes, because the time limit ran out."

_MOST_CHOICES = 12
_MOST_REPEATS = 2
_EXAMPLES = 3


def print_report(report: CheckReport, *, unfolded: bool) -> None:
    # A line break in an author's text could otherwise pass for a result, or for a command to the CI server.
    print("\n".join(harmless(line).replace("\n", " ") for line in _lines(report, unfolded)), flush=True)


def tell_of_update(path: Path, added: Sequence[BaselineEntry], dropped: Sequence[BaselineEntry]) -> None:
    line = f"Wrote {path}: {len(added):,} added, {len(dropped):,} dropped."
    if not all(entry.accepts for entry in added):
        line += " An entry accepts nothing until it has a reason: write one in the file, or run again with --reason."
    print(harmless(line), file=sys.stderr)


def _lines(report: CheckReport, unfolded: bool) -> Iterator[str]:
    story = report.story
    findings = [each for each in report.findings if not report.accepted(each)]
    new = issues(findings)
    if unfolded:
        listed = [[Issue(finding)] for finding in findings]
    else:
        ranks = {id(finding): rank for rank, finding in enumerate(findings)}
        listed = rows(story, sorted(new, key=lambda issue: ranks[id(issue.first)]))
    for board, on_board in groupby(listed, lambda row: board_path(story, row[0].first.card)):
        yield f"In {board}:"
        for row in on_board:
            yield from (f"  {line}" for line in (_folded(row) if row[1:] else _issue(report, row[0])))
        yield ""
    if aside := remarks(report, unfolded):
        yield from (*aside, "")
    yield from verdict(report, new)


def remarks(report: CheckReport, unfolded: bool) -> list[str]:
    """What is not settled, and what the baseline lists in vain."""
    sentences = [f"Unknown: {each}" for each in _unknowns(report, unfolded)]
    for entry in report.stale():
        name = " ".join(filter(None, (entry.code, entry.card, entry.cause, entry.detail)))
        sentences.append(f"Stale: the baseline lists {name}, which is no longer found. --update-baseline drops it.")
    return sentences


def verdict(report: CheckReport, new: Sequence[Issue]) -> Iterator[str]:
    totals = Counter(issue.first.severity for issue in new)
    tally = ", ".join(count(totals[severity], severity) for severity in SEVERITIES if totals[severity])
    so_far = "" if report.settled else " so far"
    if accepted := len(issues(filter(report.accepted, report.findings))):
        yield f"{tally or f'Nothing new{so_far}'}; {count(accepted, 'finding')} accepted by the baseline."
    else:
        yield f"{tally or f'Nothing found{so_far}'}."
    yield from headline(report)
    if report.interrupted:
        yield f"Interrupted, with {count(len(report.unknown), 'start')} not fully searched."


def _issue(report: CheckReport, issue: Issue) -> Iterator[str]:
    finding = issue.first
    yield ", ".join(filter(None, (f"{finding.severity}: {finding.code}", _where(finding))))
    yield from (f"  {line}" for line in details(report, finding))
    if issue.behind:
        yield f"  {issue.behind_in_words}"
    for twin in issue.twins[:MOST_UNFOLDED]:
        yield f"  Also from {quote_start(report.story, twin.start or '')}:"
        yield from (f"    {line}" for line in details(report, twin) if line != finding.message)
    if more := len(issue.twins[MOST_UNFOLDED:]):
        yield f"  And from {count(more, 'more start')}, which --all lists."


def _folded(row: Sequence[Issue]) -> Iterator[str]:
    first = row[0].first
    yield f"{first.severity}: {first.code}, {len(row):,} times"
    for issue in sorted(row, key=lambda issue: -len(issue.behind))[:_EXAMPLES]:
        said = ": ".join(filter(None, (_where(issue.first), issue.first.message)))
        yield f"  {said} {issue.behind_in_words}".rstrip()
    yield f"  And {len(row) - _EXAMPLES:,} more, which --all lists."


def _where(finding: Finding) -> str:
    return f"card {finding.card}" if finding.card else finding.place


def _unknowns(report: CheckReport, unfolded: bool) -> Iterator[str]:
    """Many that have one reason are a count."""
    if report.lint_cut_short:
        yield UNREAD
    alike: dict[tuple[str, str, str], list[str]] = {}
    for start in report.unknown:
        if status := report.statuses.get(start):
            what = "dead ends" if status.dead_ends else "lines"
            alike.setdefault((what, "start", status.reason), []).append(unknown_start(report, start))
    for each in report.unjudged:
        alike.setdefault(("verdicts", "expectation", each.reason), []).append(unknown_expectation(each))
    for (what, noun, reason), sentences in alike.items():
        if unfolded or len(sentences) <= MOST_UNFOLDED:
            yield from sentences
        else:
            yield f"the {what} of {count(len(sentences), noun)} are not settled, because {reason}. --all lists them."


def details(report: CheckReport, finding: Finding) -> Iterator[str]:
    yield finding.message
    if finding.witness:
        yield from way_there(report.story, finding.witness)
    if log := report.logs.get(finding.identity):
        yield f"Log: {log}"
    if reason := report.accepted(finding):
        yield f"Accepted: {reason}"
    elif finding.identity in report.baseline:
        yield "The baseline lists this, but accepts it only with a reason."


def way_there(story: Story, witness: Witness) -> Iterator[str]:
    visits: list[list[tuple[str, str]]] = [[]]
    for step in witness.commands:
        if isinstance(step, Start):
            visits.append([(step.card, f"start {quote_start(story, step.card)}")])
        elif isinstance(step, Choose):
            visits[-1].append((step.card, quote_card(story, step.card)))
    steps: list[str] = []
    for visit, alike in groupby(visits):
        words, times = [text for _, text in visit], len(list(alike))
        if times > _MOST_REPEATS:
            words[-1] += f" (this visit {times:,} times)"
        steps += words * (1 if times > _MOST_REPEATS else times)
    if (hidden := len(steps) - _MOST_CHOICES) > 1:
        steps[_MOST_CHOICES // 2 : -_MOST_CHOICES // 2] = [f"({hidden:,} more)"]
    if steps:
        yield f"Way there: {' → '.join(steps)}"


def unknown_start(report: CheckReport, start: str) -> str:
    name = f"{board_path(report.story, start)} › {quote_start(report.story, start)} ({start})"
    status = report.status(start)
    if status.dead_ends:
        return f"the search of {name} is not complete, because {status.reason}."
    return f"the dead ends of {name} are settled, but some of its lines are not, because {status.reason}."


def unknown_expectation(judgement: Judgement) -> str:
    return f"“{judgement.expectation.name}” is neither proved nor found broken, because {judgement.reason}."
