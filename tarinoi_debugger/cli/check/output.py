"""What `check` found, for a script and for a CI server."""

from collections.abc import Iterator
from pathlib import Path

from tarinoi_debugger.analysis.findings import EXPECTATION_BROKEN, Finding
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.app.checking.folding import Issue, issues
from tarinoi_debugger.app.checking.report import CheckReport
from tarinoi_debugger.cli.check.text import (
    UNREAD,
    details,
    remarks,
    unknown_expectation,
    unknown_start,
    verdict,
    way_there,
)
from tarinoi_debugger.cli.ci.report import Report, card_in_words, finding_entry
from tarinoi_debugger.cli.junit import JunitCase, JunitOutcome, write_junit
from tarinoi_debugger.cli.streams import print_json
from tarinoi_debugger.session.run.script import format_command
from tarinoi_debugger.story.phrases import board_path, count, quote_start, shorten
from tarinoi_debugger.story.story import Story


def write_report(path: Path, report: CheckReport) -> None:
    write_junit(path, "tarinoi-debugger check", list(_cases(report)))


def for_pull_request(report: CheckReport) -> Report:
    """One entry for each cause. What the baseline accepts is left out."""

    def told(issue: Issue) -> Iterator[str]:
        yield from details(report, issue.first)
        if issue.behind:
            yield issue.behind_in_words
        if issue.twins:
            yield f"Also from {count(len(issue.twins), 'other start')}."

    new = issues(each for each in report.findings if not report.accepted(each))
    entries = [finding_entry(report.story, issue.first, told(issue)) for issue in new]
    failed, aside = report.failed or report.interrupted, {"Remarks": remarks(report, unfolded=False)}
    return Report("check", report.story, failed, list(verdict(report, new)), entries, aside)


def _cases(report: CheckReport) -> Iterator[JunitCase]:
    """An expectation is one test whatever its verdict, so that a CI server can follow it from run to run."""
    unknown: JunitOutcome = "failure" if "unknown" in report.fail_on else "skipped"
    broken = {each.detail: each for each in report.findings if each.code == EXPECTATION_BROKEN}
    for finding in report.findings:
        if finding.code != EXPECTATION_BROKEN:
            yield _case(report, _name(report.story, finding), finding)
    for judgement in report.judgements:
        name = f"expectation: {judgement.expectation.name}"
        if judgement.verdict == "broken":
            yield _case(report, name, broken[judgement.expectation.name])
        elif judgement.verdict == "unknown":
            yield JunitCase(name, unknown, unknown_expectation(judgement))
        else:
            way = way_there(report.story, judgement.witness) if judgement.witness else ()
            yield JunitCase(name, details="\n".join(way))
    if report.lint_cut_short:
        yield JunitCase("every card is read", unknown, UNREAD)
    for start in report.selection.starts:
        name = f"search is complete: {board_path(report.story, start)} › {quote_start(report.story, start)}"
        yield JunitCase(name, unknown, unknown_start(report, start)) if report.status(start).reason else JunitCase(name)


def _name(story: Story, finding: Finding) -> str:
    # A place would differ between two checkouts.
    name = f"{finding.code}: {card_in_words(story, finding.card) if finding.card else shorten(finding.message, 120)}"
    return f"{name}, from {quote_start(story, finding.start)}" if finding.start else name


def _case(report: CheckReport, name: str, finding: Finding) -> JunitCase:
    outcome: JunitOutcome = "failure" if report.fails(finding) else "skipped" if report.accepted(finding) else "passed"
    where = f"card {finding.card}" if finding.card else finding.place or "the project"
    lines = [f"{finding.severity}: {where} (finding {finding.id})", *details(report, finding)]
    return JunitCase(name, outcome, finding.message, "\n".join(lines))


def way_as_json(report: CheckReport, witness: Witness | None) -> dict[str, object]:
    if witness is None:
        return {"commands": None, "assumptions": ()}
    return {"commands": list(map(format_command, report.script(witness))), "assumptions": witness.assumptions}


def finding_as_json(report: CheckReport, finding: Finding, way: dict[str, object]) -> dict[str, object]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "card": finding.card,
        "cause": finding.cause,
        "start": finding.start,
        "message": finding.message,
        **way,
        "id": finding.id,
        "detail": finding.detail or None,
        "behind": finding.behind,
        "place": finding.place or None,
        "accepted": report.accepted(finding),
        "log": str(report.logs[finding.identity]) if finding.identity in report.logs else None,
    }


def print_as_json(report: CheckReport) -> None:
    ways: dict[int, dict[str, object]] = {}  # A broken expectation and its finding share one way.

    def way(witness: Witness | None) -> dict[str, object]:
        if id(witness) not in ways:
            ways[id(witness)] = way_as_json(report, witness)
        return ways[id(witness)]

    findings = [finding_as_json(report, finding, way(finding.witness)) for finding in report.findings]
    starts = [
        {
            "card": start,
            "complete": not status.reason,
            "dead_ends_complete": not status.dead_ends,
            "reason": status.reason or None,
        }
        for start in report.selection.starts
        for status in [report.status(start)]
    ]
    expectations = [
        {
            "name": each.expectation.name,
            "kind": each.expectation.kind,
            "verdict": each.verdict,
            **way(each.witness),
            "reason": each.reason or None,
        }
        for each in report.judgements
    ]
    print_json(
        {
            "findings": findings,
            "starts": starts,
            "shown": sorted(report.shown),
            "undecided": sorted(report.undecided),
            "expectations": expectations,
            "linted": report.linted,
            "stale": report.stale(),
        }
    )
