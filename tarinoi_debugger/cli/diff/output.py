"""What `diff` found, for a script and for a CI server."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tarinoi_debugger.analysis.compare.edits import CardChange
from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.app.review import wording
from tarinoi_debugger.app.review.consequences import Line
from tarinoi_debugger.app.review.review import Review
from tarinoi_debugger.app.review.ways import Way, Ways
from tarinoi_debugger.cli.check.output import finding_as_json, way_as_json
from tarinoi_debugger.cli.diff.text import Told, line_in_words, named, problem
from tarinoi_debugger.cli.junit import JunitCase, write_junit
from tarinoi_debugger.cli.streams import print_json


def print_as_json(told: Told) -> None:
    review = told.review
    print_json(
        {
            "cards": [_card(review, each) for each in review.cards],
            "reordered": review.edits.versions.reordered,
            "variables": review.edits.variables,
            "declarations": review.edits.declarations,
            "findings": {
                "new": [_finding(told.new, each) for each in review.new_findings],
                "fixed": [_finding(told.old, each) for each in review.fixed_findings],
            },
            "lines": {"lost": [line.card for line in review.lost], "gained": [line.card for line in review.gained]},
            "ways": {
                "lost": _ways(told.old, review.lost, told.to_lost),
                "gained": _ways(told.new, review.gained, told.to_gained),
            },
            "logs": review.logs,
            "notes": [*review.notes, *review.unsettled],
            "complete": review.complete,
        }
    )


def _card(review: Review, change: CardChange) -> dict[str, object]:
    story = (review.old if change.removed else review.new).story
    fields = [{"field": each.field, "old": each.committed, "new": each.draft} for each in change.fields]
    return {"card": change.card, "changes": change.changes, "board": story[change.card].board, "fields": fields}


def _finding(ways: Ways, finding: Finding) -> dict[str, object]:
    changed = ways.along(finding.witness).changed if finding.witness else ()
    return finding_as_json(ways.check, finding, way_as_json(ways.check, finding.witness)) | {"changed": changed}


def _ways(ways: Ways, lines: Sequence[Line], found: Mapping[str, Way]) -> list[dict[str, object]]:
    return [
        {
            "card": line.card,
            "in_both": line.twin is not None,
            "behind": line.behind,
            **way_as_json(ways.check, way.witness if way else None),
            "changed": way.changed if way else (),
        }
        for line in lines
        for way in [found.get(line.card)]
    ]


def write_report(path: Path, told: Told) -> None:
    write_junit(path, "tarinoi-debugger diff", list(_cases(told)))


def _cases(told: Told) -> Iterator[JunitCase]:
    review, why = told.review, wording.why_lost(told.review)
    old, fail_on = review.old.story, review.new.fail_on
    for issue in wording.new_problems(review):
        name, *details = problem(told.new, issue)
        fails = review.new.fails(issue.first)
        yield JunitCase(f"new {name}", "failure" if fails else "passed", issue.first.message, "\n".join(details))
    for line, more in wording.stretches(review.cut_off):
        details = [*line_in_words(old, line, more, told.to_lost.get(line.card), why.get(line.twin or ""), "Old way")]
        yield JunitCase(f"lost: {named(old, line.card)}", "failure", "It can no longer be shown.", "\n".join(details))
    for group in review.logs.groups if review.logs else ():
        logs = "\n".join(each.log for each in group.logs)
        yield JunitCase(f"logs: {group.title}", "failure" if "log" in fail_on else "passed", group.message, logs)
    if review.complete:
        yield JunitCase("the review is complete", details=wording.summary(review))
    else:
        yield JunitCase("the review is complete", "failure" if "unknown" in fail_on else "skipped", review.unsettled[0])
