"""What `diff` found, for a script and for a CI server."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tarinoi_debugger.analysis.compare.edits import CardChange
from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.app.logs.triage import by_cause, sequels_in_words
from tarinoi_debugger.app.review import wording
from tarinoi_debugger.app.review.consequences import Line
from tarinoi_debugger.app.review.review import Review
from tarinoi_debugger.app.review.ways import Way, Ways
from tarinoi_debugger.cli.check.output import finding_as_json, way_as_json
from tarinoi_debugger.cli.ci.report import Entry, Report, card_in_words, finding_entry, finding_title, group_entry
from tarinoi_debugger.cli.diff.text import Told, line_in_words, problem
from tarinoi_debugger.cli.junit import JunitCase, write_junit
from tarinoi_debugger.cli.streams import print_json
from tarinoi_debugger.story.phrases import count


def print_as_json(told: Told) -> None:
    review = told.review
    print_json(
        {
            "cards": [_card(review, each) for each in sorted(review.cards, key=lambda each: each.card)],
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
    review, fail_on = told.review, told.review.new.fail_on
    for entry, fails in _entries(told):
        yield JunitCase(entry.title, "failure" if fails else "passed", entry.details[0], "\n".join(entry.details))
    if review.complete:
        yield JunitCase("the review is complete", details=wording.summary(review))
    else:
        yield JunitCase("the review is complete", "failure" if "unknown" in fail_on else "skipped", review.unsettled[0])


def for_pull_request(told: Told) -> Report:
    review = told.review
    old, new, logs = review.old.story, review.new.story, review.logs
    verdict = [wording.summary(review), *review.unsettled, *review.notes]
    if logs:
        verdict.append(f"It breaks {len(logs.broken):,} of {count(logs.total - len(logs.unusable), 'log')}.")
    lists = {
        "Fixed": [finding_title(old, issue.first) for issue in wording.fixed_problems(review)],
        "Lines that can now be shown": [card_in_words(new, line.card) for line in review.gained],
        "Cards": [
            f"{card_in_words(old if each.removed else new, each.card)}: {each.in_words}" for each in review.cards
        ],
        "Declarations": [f"{name}: {what}" for name, what in wording.declarations(review.edits)],
        "Logs that cannot be used": list(logs.unusable.values()) if logs else [],
    }
    return Report("diff", new, review.failed, verdict, [entry for entry, _ in _entries(told)], lists)


def _entries(told: Told) -> Iterator[tuple[Entry, bool]]:
    """What the change made worse, each with whether it fails the review."""
    review, why = told.review, wording.why_lost(told.review)
    old, new = review.old.story, review.new.story
    for issue in wording.new_problems(review):
        _, *details = problem(told.new, issue)
        yield finding_entry(new, issue.first, details), review.new.fails(issue.first)
    for line, more in wording.stretches(review.cut_off):
        card = line.twin or line.card
        reason = why.get(card, "It can no longer be shown.")
        _, *details = line_in_words(old, line, more, told.to_lost.get(line.card), reason, "Old way")
        details += [f"{count(more, 'more line')} behind it can no longer be shown either."] if more else []
        yield Entry("lost_line", card, "error", f"Lost line: {card_in_words(new, card)}", details, card), True
    fails = "log" in review.new.fail_on
    for group, sequels in by_cause(review.logs.groups) if review.logs else ():
        details = [group.message, f"In {count(len(group.logs), 'log')}: {', '.join(each.log for each in group.logs)}"]
        details += sequels_in_words(sequels)
        yield group_entry(group, "error" if fails else "warning", f"Broken logs: {group.title}", details), fails
