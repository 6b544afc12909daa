"""A review in sentences, for the terminal, the window and reports."""

from collections import Counter
from collections.abc import Iterable, Iterator

from tarinoi_debugger.analysis.compare.edits import Edits
from tarinoi_debugger.analysis.findings import NEVER_SHOWN, Finding
from tarinoi_debugger.app.checking.folding import Issue, issues
from tarinoi_debugger.app.review.consequences import Line
from tarinoi_debugger.app.review.review import Review
from tarinoi_debugger.story.phrases import count

_OF_A_LINE = (NEVER_SHOWN, "unreachable")


def problems(findings: Iterable[Finding], lines: Iterable[str | None]) -> list[Issue]:
    """One for each cause, the gravest first. That one of the `lines` is never shown is told with the lines."""
    told = set(lines)
    return sorted(
        issues(each for each in findings if not (each.code in _OF_A_LINE and each.card in told)),
        key=lambda issue: issue.first.severity != "error",
    )


def new_problems(review: Review) -> list[Issue]:
    findings = (each for each in review.new_findings if not review.new.accepted(each))
    return problems(findings, (line.twin for line in review.lost))


def fixed_problems(review: Review) -> list[Issue]:
    return problems(review.fixed_findings, (line.twin for line in review.gained))


def stretches(lines: Iterable[Line]) -> list[tuple[Line, int]]:
    """The first line of each stretch, and how many more lie behind it."""
    groups: dict[str, list[Line]] = {}
    for line in lines:
        groups.setdefault(line.behind, []).append(line)
    return [(min(group, key=lambda each: each.card != each.behind), len(group) - 1) for group in groups.values()]


def why_lost(review: Review) -> dict[str, str]:
    """By a line's id in the new version: what its check says of it."""
    lost = {line.twin for line in review.lost}
    findings = sorted(review.new_findings, key=lambda each: each.code == NEVER_SHOWN)
    return {e.card: e.message for e in findings if e.card and e.card in lost and e.code in _OF_A_LINE}


def declarations(edits: Edits) -> Iterator[tuple[str, str]]:
    """Each name, with what became of it."""
    variables = edits.variables
    yield from ((name, "variable added") for name in variables.added)
    yield from ((name, "variable gone") for name in variables.gone)
    yield from ((now, f"variable renamed from {was}") for was, now in variables.renamed.items())
    yield from ((name, "variable with another type or default") for name in variables.changed)
    yield from ((name, "function, speaker or list added, gone or changed") for name in edits.declarations)


def summary(review: Review) -> str:
    """Claims no more than was proved."""
    if review.edits.none and not (review.new_findings or review.fixed_findings):
        return "Nothing has changed."
    totals = Counter(issue.first.severity for issue in new_problems(review))
    parts = [count(totals[severity], f"new {severity}") for severity in ("error", "warning") if totals[severity]]
    if lost := sum(bool(line.twin) for line in review.lost):
        parts.append(f"{count(lost, 'line')} can no longer be shown")
    harmless = not parts
    if fixed := len(fixed_problems(review)):
        parts.append(f"{count(fixed, 'problem')} fixed")
    if review.gained:
        parts.append(f"{count(len(review.gained), 'more line')} can be shown")
    said = f"{count(len(review.cards), 'card') if review.cards else 'No card'} changed"
    said += f": {', '.join(parts)}." if parts else "."
    if not review.complete:
        return f"{said} The review is not complete, so there may be more."
    accepted = any(map(review.new.accepted, review.new_findings))
    return f"{said} It is proved that no dead end is new and no line is cut off." if harmless and not accepted else said
