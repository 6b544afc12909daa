"""A way to each thing that a change brought or took, and the changed cards on it."""

import math
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.search.game.questions import showing
from tarinoi_debugger.analysis.search.game.routes import replayed, way_to
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.app.checking.report import CheckReport
from tarinoi_debugger.app.checking.routes import find_route
from tarinoi_debugger.app.review.review import Review
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.run.session import Session

_SECONDS_TO_SHORTEN = 1.0
_SHARE_FOR_LINES, _LEAST_FOR_LINES = 0.03, 5.0
_MOST_CHANGED = 5


class Way(Struct, frozen=True):
    """`changed` are the changed cards that it plays or, failing that, passes over. The last that it meets is first."""

    witness: Witness
    changed: tuple[str, ...]


class Ways:
    """In one version: give `review.old` for what is fixed or lost, and `review.new` for what is new or gained."""

    def __init__(self, review: Review, check: CheckReport) -> None:
        self.check, self._review = check, review
        self._to_lines: dict[str, Way | None] = {}
        versions, is_old = review.edits.versions, check is review.old
        here = {now: was for was, now in versions.renamed.items()} if is_old else {}
        edited = [each.card for each in review.edits.cards if {"rewired", "logic"}.intersection(each.changes)]
        self._changed = {here.get(card, card) for card in (*edited, *versions.reordered)}
        self._changed.update(versions.removed if is_old else versions.added)

    def along(self, witness: Witness) -> Way:
        story = self.check.story
        session, played = Session(story, self.check.world), []
        for command in witness.commands:
            session.step(command)
            played.append(session.now.state.card or "")
        cards = [card for card in dict.fromkeys(reversed(played)) if story.card(card)]
        beside = dict.fromkeys(target for card in cards for target in story[card].targets())
        changed = [card for card in cards if card in self._changed] or [
            card for card in beside if card in self._changed
        ]
        return Way(witness, tuple(changed[:_MOST_CHANGED]))

    def to_line(self, line: str, progress: Progress = no_progress, seconds: float = math.inf) -> Way | None:
        """The line is one that this version shows. None if the time for one question does not find it again."""
        if line not in self._to_lines:
            witness = self._witness(line, progress, seconds)
            self._to_lines[line] = self.along(witness) if witness else None
        return self._to_lines[line]

    def to_lines(self, progress: Progress = no_progress, most_seconds: float = math.inf) -> dict[str, Way]:
        """To the lost or gained lines, for as long as that stays a small part of the review. The foremost go first."""
        review, ways = self._review, {}
        lines = review.lost if self.check is review.old else review.gained
        clock = Clock(min(most_seconds, max(_LEAST_FOR_LINES, review.seconds * _SHARE_FOR_LINES)))
        for done, line in enumerate(sorted(lines, key=lambda each: (each.behind != each.card, not each.twin))):
            progress("Finding ways", done, len(lines))
            if clock.left <= 0:
                break
            if way := self.to_line(line.card, seconds=clock.left):
                ways[line.card] = way
        return ways

    def _witness(self, line: str, progress: Progress, seconds: float) -> Witness | None:
        check = self.check
        if check.game_search and (answers := check.game_search.answers):
            with suppress(GaveUp):
                clock = Clock(_SECONDS_TO_SHORTEN, progress)
                return replayed(answers.play, way_to(answers, showing([line]), answers.play.shown[line], clock))
        settings = replace(check.settings, time_limit=min(seconds, check.settings.time_limit))
        return find_route(check.story, check.world, line, settings, (), progress, game=check.game).witness
