"""The review of a change: both versions checked, the old one building on the new, and what differs."""

import time
from dataclasses import dataclass, field

from tarinoi_debugger.analysis.compare.edits import CardChange, Edits, edits_between
from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.app.checking.check import Selection
from tarinoi_debugger.app.checking.report import CheckReport
from tarinoi_debugger.app.checking.searches import Searches
from tarinoi_debugger.app.review import terms as fitting
from tarinoi_debugger.app.review.broken_logs import BrokenLogs
from tarinoi_debugger.app.review.consequences import Line, Side, findings_only_in, is_mended, lines_only_in
from tarinoi_debugger.app.review.terms import Terms
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.story.story import Story

_SHARE_FOR_NEW, _SHARE_FOR_OLD = 0.6, 0.9
"""Of the time that is left. The old version needs less, since it builds on the new. The rest is for the ways."""


@dataclass(eq=False)
class Review:
    """`fixed` findings and `lost` lines are those of `old`, with its ids and ways. The others are those of `new`.

    Versions that do not differ are not searched, so the two checks may be empty. `unsettled` says, in sentences, what
    kept the review from being complete. `seconds` is the processor time that it took.
    """

    old: CheckReport
    new: CheckReport
    edits: Edits
    cards: list[CardChange]
    new_findings: list[Finding] = field(default_factory=list)
    fixed_findings: list[Finding] = field(default_factory=list)
    lost: list[Line] = field(default_factory=list)
    gained: list[Line] = field(default_factory=list)
    unsettled: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    logs: BrokenLogs | None = None
    seconds: float = 0.0

    @property
    def complete(self) -> bool:
        return not self.unsettled

    @property
    def cut_off(self) -> list[Line]:
        """The lost lines that still exist, unless the baseline accepts that they are never shown."""
        accepted = {each.card for each in self.new_findings if each.behind and self.new.accepted(each)}
        return [line for line in self.lost if line.twin and line.twin not in accepted]

    @property
    def failed(self) -> bool:
        fail_on = self.new.fail_on
        return bool(
            any(map(self.new.fails, self.new_findings))
            or self.cut_off
            or ("unknown" in fail_on and self.unsettled)
            or ("log" in fail_on and self.logs and self.logs.broken)
        )


class Reviewer:
    """Keeps its check of the old version, so that the next review costs only a check after an edit.

    Where others use the `searches` too, review within their `turn`.
    """

    def __init__(self, searches: Searches | None = None) -> None:
        self._searches = searches or Searches()
        self._old: CheckReport | None = None

    def review(
        self,
        old: Story,
        new: Story,
        terms: Terms,
        progress: Progress = no_progress,
        edits: Edits | None = None,
        clock: Clock | None = None,
    ) -> Review:
        """Give the `edits` if they are known. With no `clock`, each search has the time limit. Raises `InputError`."""
        began = time.thread_time()
        chosen = fitting.chosen_in_either(old, new, terms)
        review = _unchecked(old, new, terms, chosen, edits or edits_of(old, new, progress))
        if not (review.edits.none and old.problems == new.problems):
            self._check_new(review, terms, _saying("New version", progress), clock and clock.share(_SHARE_FOR_NEW))
            self._check_old(review, terms, _saying("Old version", progress), clock and clock.share(_SHARE_FOR_OLD))
            _compare(review, chosen)
        review.seconds = time.thread_time() - began
        return review

    def _check_new(self, review: Review, terms: Terms, progress: Progress, clock: Clock | None) -> None:
        if self._old and self._old.story.format is review.new.story.format:
            review.new.story.share_cards(self._old.story)
        if terms.lint:
            review.new.lint(progress, clock=clock)
        self._searches.share(review.new, progress, clock)
        review.new.sort()

    def _check_old(self, review: Review, terms: Terms, progress: Progress, clock: Clock | None) -> None:
        if self._old and _is_same(self._old, review.old) and self._old.linted == terms.lint:
            review.old = self._old
            return
        self._old = None
        review.old.story.share_cards(review.new.story)
        if terms.lint:
            review.old.lint(progress, clock=clock)
        self._searches.run_beside(review.old, review.new, progress, clock)
        review.old.sort()
        self._old = review.old


def edits_of(old: Story, new: Story, progress: Progress = no_progress) -> Edits:
    """Quick, beside the review. Raises `InputError`."""
    if old.format is not new.format:
        raise InputError("One of these is a playbook and the other a Tarinoi project, so they cannot be compared.")
    return edits_between(old, new, progress)


def _is_same(one: CheckReport, other: CheckReport) -> bool:
    return one.asks_as(other) and (one.baseline, one.fail_on) == (other.baseline, other.fail_on)


def _saying(which: str, progress: Progress) -> Progress:
    def tell(doing: str = "", done: int = 0, total: int = 0) -> None:
        progress(doing and f"{which}: {doing.lower()}", done, total)

    return tell


def _unchecked(old: Story, new: Story, terms: Terms, chosen: Selection | None, edits: Edits) -> Review:
    renamed, notes = edits.variables.renamed, list[str]()
    forward = fitting.spellings_in(new, renamed)
    back = fitting.spellings_in(old, {now: was for was, now in renamed.items()})
    new_game = fitting.game_for_new(terms, new, forward)
    old_game = fitting.game_for_old(new_game, old, edits, back, notes)
    before, after = (
        CheckReport(
            story,
            fitting.world_for(terms.world, spelt),
            terms.settings,
            fitting.selection_for(story, other, chosen),
            terms.baseline,
            terms.fail_on,
            game=game,
        )
        for story, other, spelt, game in ((old, new, back, old_game), (new, old, forward, new_game))
    )
    if unread := [each for each in old.problems if each.severity == "error"]:
        notes.append(f"Part of the old version could not be read, so its cards may seem added. {unread[0]}")
    if old.card_count and len(edits.versions.removed) == old.card_count:
        notes.append("The two versions have no card in common. They may be different projects.")
    cards = [each for each in edits.cards if chosen is None or chosen.covers(each.card)]
    return Review(before, after, edits, cards, notes=notes)


def _compare(review: Review, chosen: Selection | None) -> None:
    versions = review.edits.versions
    renamed = versions.renamed | review.edits.variables.renamed
    old = Side(review.old, renamed, set(versions.removed))
    new = Side(review.new, {now: was for was, now in renamed.items()}, set(versions.added))
    review.new_findings = list(findings_only_in(new, old, chosen))
    review.fixed_findings = [each for each in findings_only_in(old, new, chosen) if is_mended(each, old, new)]
    review.lost, review.gained = lines_only_in(old, new, chosen), lines_only_in(new, old, chosen)
    for which, side in (("old", old), ("new", new)):
        if reason := side.unsettled:
            review.unsettled.append(f"The {which} version is not fully searched, because {reason}.")
        if side.check.lint_cut_short:
            review.unsettled.append(f"Not every card of the {which} version was read, because the time limit ran out.")
