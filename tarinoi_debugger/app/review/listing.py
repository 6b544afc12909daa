"""A review as a list to work through, whose ways play in the new version."""

import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from msgspec import Struct

from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.app.checking.folding import Issue
from tarinoi_debugger.app.review import wording
from tarinoi_debugger.app.review.consequences import Line
from tarinoi_debugger.app.review.review import Review
from tarinoi_debugger.app.review.ways import Way, Ways
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.playlog import carry_over
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.phrases import board_path, count, quote_card

_SECONDS_FOR_WAYS = 1.0
Kind = Literal["error", "warning", "note", "lost", "fixed", "gained"]


class Entry(Struct, frozen=True, eq=False):
    """`card` and `changed` are ids in the new version. An entry with a `line` has a way, found when asked for."""

    kind: Kind
    title: str
    message: str
    card: str | None
    changed: tuple[str, ...] = ()
    witness: Witness | None = None
    line: str | None = None

    @property
    def is_of_old(self) -> bool:
        return self.kind in ("lost", "fixed")


class Listing:
    """Slow to make and to ask for a way. Do either within a `Searches.turn`, since they use the searches."""

    def __init__(self, review: Review, progress: Progress = no_progress) -> None:
        self.review = review
        self._old, self._new = Ways(review, review.old), Ways(review, review.new)
        self._progress, self._deadline = progress, time.thread_time() + _SECONDS_FOR_WAYS
        self.summary = wording.summary(review)
        new = [self._problem(issue, self._new) for issue in wording.new_problems(review)]
        self.entries = [
            *(each for each in new if each.kind == "error"),
            *self._lines("lost", (line for line in review.lost if line.twin), self._old, wording.why_lost(review)),
            *(each for each in new if each.kind != "error"),
            *(self._problem(issue, self._old) for issue in wording.fixed_problems(review)),
            *self._lines("gained", review.gained, self._new, {}),
        ]

    def way(self, entry: Entry, progress: Progress = no_progress) -> Witness | None:
        """A way of the old version is followed in the new, for as long as its choices are offered."""
        ways = self._old if entry.is_of_old else self._new
        found = ways.to_line(entry.line, progress) if entry.line else None
        witness = found.witness if found else entry.witness
        if not (witness and entry.is_of_old):
            return witness
        run = Session(ways.check.story, ways.check.world)
        for command in witness.commands:
            progress()
            run.step(command)
        today = carry_over(run, self.review.new.story, progress).session
        steps = today.steps[: today.now.number + 1]
        return Witness(tuple(step.command for step in steps if step.command), witness.assumptions)

    def _problem(self, issue: Issue, ways: Ways) -> Entry:
        self._progress()
        finding = issue.first
        kind: Kind = "error" if finding.severity == "error" else "warning" if finding.severity == "warning" else "note"
        code = finding.code.replace("_", " ").capitalize()
        title = ": ".join(filter(None, (code, _named(ways, finding.card) or finding.place)))
        witness = finding.witness if finding.witness and finding.witness.commands else None
        way = ways.along(witness) if witness and self._has_time else None
        message = f"{finding.message} {issue.behind_in_words}".strip()
        card, changed = self._today(ways, finding.card), self._changed(ways, way)
        return Entry("fixed" if ways is self._old else kind, title, message, card, changed, witness)

    def _lines(self, kind: Kind, lines: Iterable[Line], ways: Ways, why: Mapping[str, str]) -> Iterator[Entry]:
        for line, more in wording.stretches(lines):
            self._progress()
            way = ways.to_line(line.card, self._progress) if self._has_time else None
            title = _named(ways, line.card) + f", and {count(more, 'more line')} behind it" * bool(more)
            card, changed = self._today(ways, line.card), self._changed(ways, way)
            yield Entry(kind, title, why.get(line.twin or "", ""), card, changed, line=line.card)

    @property
    def _has_time(self) -> bool:
        return time.thread_time() < self._deadline

    def _changed(self, ways: Ways, way: Way | None) -> tuple[str, ...]:
        return tuple(filter(None, (self._today(ways, card) for card in (way.changed if way else ()))))

    def _today(self, ways: Ways, card: str | None) -> str | None:
        if card and ways is self._old:
            versions = self.review.edits.versions
            card = None if card in versions.removed else versions.renamed.get(card, card)
        return card if card and self.review.new.story.card(card) else None


def _named(ways: Ways, card: str | None) -> str:
    story = ways.check.story
    return f"{board_path(story, card)} › {quote_card(story, card)}" if card and story.card(card) else ""
