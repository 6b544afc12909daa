"""What `replay` found, for a person, a script and a CI server."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from tarinoi_debugger.app.replay_batch import LogResult
from tarinoi_debugger.cli.junit import JunitCase, JunitOutcome, write_junit
from tarinoi_debugger.cli.streams import print_aside, print_json
from tarinoi_debugger.story.phrases import VERDICT_LABELS, count, harmless

_MOST_NOTES = 20
_OUTCOMES: dict[str, JunitOutcome] = {"changed": "failure", "unusable": "error"}


def tell(result: LogResult, *, only_errors: bool) -> None:
    if result.error:
        print_aside(result.error)
    elif not only_errors:
        lines = [f"{result.log}: {_headline(result)}", *(f"  {line}" for line in _details(result))]
        # A line break in an author's text could otherwise pass for a result, or for a command to the CI server.
        print("\n".join(harmless(line).replace("\n", " ") for line in lines), flush=True)


def sum_up(results: Sequence[LogResult], *, as_json: bool) -> None:
    if as_json:
        print_json({"logs": results})
    elif len(results) > 1:
        totals = Counter(result.status for result in results)
        print(f"{count(len(results), 'log')}: {', '.join(f'{n:,} {status}' for status, n in totals.items())}.")


def write_report(path: Path, results: Sequence[LogResult], command: str = "replay") -> None:
    cases = [
        JunitCase(
            each.log, _OUTCOMES.get(each.status, "passed"), each.error or _headline(each), "\n".join(_details(each))
        )
        for each in results
    ]
    write_junit(path, f"tarinoi-debugger {command}", cases)


def _headline(result: LogResult) -> str:
    if (change := result.difference) is None:
        return f"same ({count(result.steps, 'step')}, {result.rules} rules)"
    verb = "changed" if result.status == "changed" else "accepted a change"
    card = f", card {change.card}" if change.card else ""
    return f"{verb} at step {change.step}{card} (line {change.line} of the log, {result.rules} rules)"


def _details(result: LogResult) -> Iterator[str]:
    if change := result.difference:
        yield f"Recorded: {change.recorded}"
        yield f"Actual:   {change.actual}"
        for way in change.why:
            yield f"Why:      {VERDICT_LABELS[way.verdict]}: “{way.title}” ({way.target}). {way.why}"
    # What was done to the files comes last, and must not be among the notes left out.
    half, hidden = _MOST_NOTES // 2, len(result.notes) - _MOST_NOTES
    notes = [*result.notes[:half], f"… and {hidden:,} more …", *result.notes[-half:]] if hidden > 0 else result.notes
    yield from (f"Note: {note}" for note in notes)
    yield from (f"Wrote {path}" for path in result.written)
