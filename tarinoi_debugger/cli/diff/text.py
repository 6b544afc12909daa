"""What `diff` found, for a person."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from tarinoi_debugger.analysis.compare.edits import CardChange
from tarinoi_debugger.app.checking.folding import Issue
from tarinoi_debugger.app.logs.triage import by_cause, sequels_in_words
from tarinoi_debugger.app.review import wording
from tarinoi_debugger.app.review.broken_logs import BrokenLogs
from tarinoi_debugger.app.review.consequences import Line
from tarinoi_debugger.app.review.review import Review
from tarinoi_debugger.app.review.ways import Way, Ways
from tarinoi_debugger.cli.check.text import details, way_there
from tarinoi_debugger.story.graph import PLACE
from tarinoi_debugger.story.phrases import board_path, count, harmless, one_line, quote_card, quote_start, shorten
from tarinoi_debugger.story.story import Story

_MOST_LISTED = 20
_MOST_FIELDS = 4


class Told(NamedTuple):
    """A review with its ways. Those to lines are by the line's id, and some may be missing."""

    review: Review
    old: Ways
    new: Ways
    to_lost: Mapping[str, Way]
    to_gained: Mapping[str, Way]


def print_review(told: Told, *, unfolded: bool) -> None:
    # A line break in an author's text could otherwise pass for a result, or for a command to the CI server.
    print("\n".join(harmless(line).replace("\n", " ") for line in _lines(told, unfolded)), flush=True)


def _lines(told: Told, unfolded: bool) -> Iterator[str]:
    review = told.review

    def section(title: str, entries: Iterable[Iterable[str]]) -> Iterator[str]:
        """An entry is worded only if it is listed."""
        rest = iter(entries)
        if listed := list(islice(rest, None if unfolded else _MOST_LISTED)):
            yield f"{title}:"
            for entry in listed:
                yield from (f"{'    ' if number else '  '}{line}" for number, line in enumerate(entry))
            if more := sum(1 for _ in rest):
                yield f"  And {more:,} more, which --all lists."
            yield ""

    def folded(lines: Sequence[Line]) -> list[tuple[Line, int]]:
        return [(line, 0) for line in lines] if unfolded else wording.stretches(lines)

    old, new, why = review.old.story, review.new.story, wording.why_lost(review)
    yield from section("Cards", (_card(old if each.removed else new, each) for each in review.cards))
    reordered = review.edits.versions.reordered
    yield from section("Moves that change the order of the lines after", ([named(new, each)] for each in reordered))
    yield from section("Declarations", ([f"{name}: {what}"] for name, what in wording.declarations(review.edits)))
    yield from section("New problems", (problem(told.new, each) for each in wording.new_problems(review)))
    lost = (
        line_in_words(old, line, more, told.to_lost.get(line.card), why.get(line.twin or ""), "Old way")
        for line, more in folded([line for line in review.lost if line.twin])
    )
    yield from section("Lines that can no longer be shown", lost)
    yield from section("Fixed", (problem(told.old, each) for each in wording.fixed_problems(review)))
    gained = (line_in_words(new, line, more, told.to_gained.get(line.card)) for line, more in folded(review.gained))
    yield from section("Lines that can now be shown", gained)
    if review.logs:
        yield from section("Broken logs", _causes(review.logs))
        yield from section("Logs that cannot be used", ([error] for error in review.logs.unusable.values()))
    yield from (f"Note: {note}" for note in review.notes)
    yield from (f"Unknown: {sentence}" for sentence in review.unsettled)
    yield wording.summary(review)
    if logs := review.logs:
        already = f" {len(logs.already):,} more differed before this change." if logs.already else ""
        yield f"It breaks {len(logs.broken):,} of {count(logs.total - len(logs.unusable), 'log')}.{already}"


def named(story: Story, card: str) -> str:
    return f"{board_path(story, card)} › {quote_card(story, card)} ({card})"


def _card(story: Story, change: CardChange) -> Iterator[str]:
    yield f"{named(story, change.card)}: {change.in_words}"
    for each in [each for each in change.fields if each.field != PLACE][:_MOST_FIELDS]:
        was, now = (shorten(one_line(side.replace("\n", ", ")), 100) or "none" for side in (each.committed, each.draft))
        yield f"{shorten(each.field)}: was {was}; now {now}"


def problem(ways: Ways, issue: Issue) -> Iterator[str]:
    finding, story = issue.first, ways.check.story
    where = named(story, finding.card) if finding.card and story.card(finding.card) else finding.place
    yield ", ".join(filter(None, (f"{finding.severity}: {finding.code}", where)))
    yield from details(ways.check, finding)
    if finding.witness:
        yield from _changed(story, ways.along(finding.witness))
    if issue.behind:
        yield issue.behind_in_words
    if issue.twins:
        others = ", ".join(quote_start(story, twin.start or "") for twin in issue.twins[:_MOST_FIELDS])
        yield f"Also from {count(len(issue.twins), 'other start')}: {others}{', …' * (len(issue.twins) > _MOST_FIELDS)}"


def line_in_words(
    story: Story, line: Line, more: int, way: Way | None, why: str | None = None, label: str = "Way there"
) -> Iterator[str]:
    yield named(story, line.card) + (f", and {count(more, 'more line')} behind it" if more else "")
    yield from [why] if why else []
    if way:
        yield from (each.replace("Way there", label, 1) for each in way_there(story, way.witness))
        yield from _changed(story, way)


def _changed(story: Story, way: Way) -> Iterator[str]:
    if way.changed:
        yield f"Changed on that way: {', '.join(f'{quote_card(story, card)} ({card})' for card in way.changed)}"


def _causes(logs: BrokenLogs) -> Iterator[list[str]]:
    for group, sequels in by_cause(logs.groups):
        first, card = group.logs[0], f" ({group.card})" if group.card else ""
        yield [
            f"{group.title}{card}, in {len(group.logs):,} of {count(logs.total, 'log')}",
            group.message,
            f"Soonest in {first.log}, at step {first.step:,}.",
            *sequels_in_words(sequels),
        ]
