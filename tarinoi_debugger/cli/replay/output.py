"""What `replay` found, for a person, a script and a CI server."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from tarinoi_debugger.app.logs.results import ExplainedDifference, Failing, LogResult
from tarinoi_debugger.app.logs.triage import Group, by_cause, sequels_in_words
from tarinoi_debugger.cli.ci.report import Entry, Report, group_entry
from tarinoi_debugger.cli.junit import JunitCase, write_junit
from tarinoi_debugger.cli.streams import print_aside, print_json
from tarinoi_debugger.session.playlog.incidents import IncidentKind
from tarinoi_debugger.session.playlog.recording import clock
from tarinoi_debugger.story.phrases import VERDICT_LABELS, count, harmless
from tarinoi_debugger.story.story import Story

MOST_LOGS_IN_FULL = 5
_MOST_NOTES = 20
_MOST_REASONS = 8
_FAILS_ON = {
    "hang": Failing.DEAD_END,
    "dead_end": Failing.DEAD_END,
    "engine_error": Failing.ENGINE_ERROR,
    "effect": Failing.EFFECT,
}


def tell(result: LogResult, *, only_errors: bool, told: set[str] | None = None) -> None:
    """Given the notes `told` so far, it is brief: the summing up will have the rest."""
    if result.error:
        print_aside(result.error)
    elif not only_errors:
        details = list(_details(result) if told is None else (each for each in _notes(result) if each not in told))
        if told is not None:
            told.update(each for each in details if not each.startswith(("Note: Not accepted", "Note: Accepted")))
        _print(f"{result.log}: {_headline(result)}", *(f"  {line}" for line in details))


def sum_up(results: Sequence[LogResult], groups: Sequence[Group] = (), *, as_json: bool) -> None:
    if as_json:
        print_json({"logs": results, "groups": groups})
        return
    if len(results) == 1:
        _print(*(f"  Wrote {path}" for group in groups for path in group.written))
        return
    by_log = {result.log: result for result in results}
    for group, sequels in by_cause(groups):
        _print("", *_group_lines(group, sequels, by_log))
    _print(*[""] * bool(groups), _totals(results))


def _totals(results: Sequence[LogResult]) -> str:
    totals = ", ".join(f"{n:,} {status}" for status, n in Counter(result.status for result in results).items())
    met = Counter(kind for result in results for kind in {each.kind.label for each in result.incidents})
    met.update("changed effect" for result in results if result.effects)
    found = "".join(f" {n:,} with {'an' if kind[0] == 'e' else 'a'} {kind}." for kind, n in met.items())
    return f"{count(len(results), 'log')}: {totals}.{found}"


def for_pull_request(
    story: Story, results: Sequence[LogResult], groups: Sequence[Group], also: Collection[Failing]
) -> Report:
    by_log = {result.log: result for result in results}
    entries = [
        Entry("unusable_log", each.log, "error", f"Unusable log: {each.log}", [each.error], place=each.log)
        for each in results
        if each.error
    ]
    for group, sequels in by_cause(groups):
        title, *details = _group_lines(group, sequels, by_log)
        is_open = group.is_incident or any(by_log[each.log].status != "accepted" for each in group.logs)
        fails = bool(sequels) or group.kind == "difference" or _FAILS_ON[group.kind] in also
        entries.append(group_entry(group, "note" if not is_open else "error" if fails else "warning", title, details))
    grouped = {each.log for group in groups for each in group.logs}
    entries += [
        Entry("difference", each.log, "error", f"{each.log}: {_headline(each)}", [*_details(each)], place=each.log)
        for each in results
        if each.status == "changed" and each.log not in grouped  # Such as a log of another project.
    ]
    failed = any(each.error or each.fails(also) for each in results)
    return Report("replay", story, failed, [_totals(results)], entries)


def write_report(
    path: Path, results: Sequence[LogResult], command: str = "replay", also: Collection[Failing] = ()
) -> None:
    cases = [
        JunitCase(
            each.log,
            "error" if each.error else "failure" if each.fails(also) else "passed",
            each.error or _headline(each),
            "\n".join(_details(each)),
        )
        for each in results
    ]
    write_junit(path, f"tarinoi-debugger {command}", cases)


def _print(*lines: str) -> None:
    # A line break in an author's text could otherwise pass for a result, or for a command to the CI server.
    if lines:
        print("\n".join(harmless(line).replace("\n", " ") for line in lines), flush=True)


def _group_lines(group: Group, sequels: Sequence[Group], results: dict[str, LogResult]) -> Iterator[str]:
    first, share = group.logs[0], f"in {len(group.logs):,} of {count(len(results), 'log')}"
    place = ", ".join(filter(None, (group.card and f"card {group.card}", group.board and f"board “{group.board}”")))
    yield f"{group.title}, {share}" + (f" ({place})" if place else "")
    changes = (each for each in results[first.log].differences if each.line == first.line)
    change = next(changes, None) if group.kind == "difference" else None
    yield from (f"  {line}" for line in (_sides(change) if change else [group.message]))
    yield f"  Soonest in {first.log}, at step {first.step:,}."
    yield from (f"  {line}" for line in sequels_in_words(sequels))
    yield from (f"  Wrote {path}" for path in group.written)


def _headline(result: LogResult) -> str:
    kinds = Counter(each.kind for each in result.incidents)
    found = [count(n, kind.label) for kind, n in kinds.items()]
    found += [count(len(result.effects), "changed effect")] if result.effects else []
    if change := result.difference:
        verb = "accepted a change" if result.status == "accepted" else "changed"
        card = f", card {change.card}" if change.card else ""
        found[:0] = [count(len(result.differences) - 1, "more change")] if result.differences[1:] else []
        headline = f"{verb} at step {change.step}{card} (line {change.line} of the log, {result.rules} rules)"
    else:
        verdict = (
            "accepted" if result.status == "accepted" else "the game hung" if IncidentKind.HANG in kinds else "same"
        )
        headline = f"{verdict} ({count(result.steps, 'step')}, {result.rules} rules)"
    return f"{headline}, with {', '.join(found)}" if found else headline


def _details(result: LogResult) -> Iterator[str]:
    if facts := result.recording.in_words():
        yield facts
    sequels: Counter[tuple[str | None, str]] = Counter()
    for number, change in enumerate(result.differences):
        if change.follows:
            sequels[change.card, change.follows] += 1
            if sequels[change.card, change.follows] > 1:
                continue
        if number:
            verb = "accepted" if result.status == "accepted" else "changed"
            yield f"Also {verb} at step {change.step}, card {change.card} (line {change.line} of the log)"
        yield from _sides(change)
    for (later, origin), times in sequels.items():
        if times > 1:
            yield f"Card {later} differs {count(times - 1, 'more time')} through the change at card {origin}."
    for each in result.incidents:
        card = f", card {each.card}" if each.card else ""
        time = f", at {clock(each.seconds)}" if each.seconds is not None else ""
        yield f"{each.kind.label.capitalize()} at step {each.step}{card} (line {each.line}{time}): {each.message}"
    yield from (f"Effect: {each.message}" for each in result.effects if each.variable)
    yield from _notes(result)


def _sides(change: ExplainedDifference) -> Iterator[str]:
    yield f"Recorded: {change.recorded}"
    yield f"Actual:   {change.actual}"
    named = [way for way in change.why if f"card {way.target})" in change.recorded + change.actual]
    for way in named if named and change.why[_MOST_REASONS:] else change.why:
        yield f"Why:      {VERDICT_LABELS[way.verdict]}: “{way.title}” ({way.target}). {way.why}"
    if change.cause:
        yield f"Cause:    {change.cause}"
    if change.follows:
        yield f"Follows from the change at card {change.follows}."


def _notes(result: LogResult) -> Iterator[str]:
    for each in result.renames:
        command = f" To carry files over: tarinoi-debugger rename SOURCE {each.old} {each.new} FILE…"
        yield f"Variable: {each.in_words()}{command if each.new else ''}"
    # What was done to the files comes last, and must not be among the notes left out.
    told = " ".join([*(each.cause for each in result.differences), *(each.message for each in result.incidents)])
    notes = [note for note in result.notes if note not in told]
    half, hidden = _MOST_NOTES // 2, len(notes) - _MOST_NOTES
    notes = [*notes[:half], f"… and {hidden:,} more …", *notes[-half:]] if hidden > 0 else notes
    yield from (f"Note: {note}" for note in notes)
    yield from (f"Wrote {path}" for path in result.written)
