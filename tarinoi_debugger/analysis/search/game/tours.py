"""Few playthroughs that together show some lines, each of which the search has already come to.

The first tour takes whatever is near, first what writes nothing. Each line that is left then goes to a tour that can
be led there, and begins a new one only if there is none. A visit that cannot be ended is the last of its tour, so its
lines wait until all the others have been taken.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.model.machine import arrivals
from tarinoi_debugger.analysis.search.game.model.transitions import NO_NEEDS
from tarinoi_debugger.analysis.search.game.playing.nearest import Nearby, at_rest
from tarinoi_debugger.analysis.search.game.questions import showing, shown_at
from tarinoi_debugger.analysis.search.game.routes import played, replayed, way_to
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness, legs_of
from tarinoi_debugger.story.commands import Start

_PLANS_TRIED, _REPLAYS_TRIED = 2, 12


class Tour(NamedTuple):
    """It is `trapped` if no way was found to end its last visit."""

    way: Witness
    trapped: bool = False


def tours(answers: Answers, lines: Sequence[str], clock: Clock) -> Iterator[Tour]:
    """`lines` come in the order of play. When the clock runs out, the rest are left out."""
    planning = _Planning(answers, lines, clock)
    with suppress(GaveUp):
        planning.run()
    for draft in planning.drafts:
        with suppress(GaveUp):
            yield Tour(replayed(planning.play, draft.last_gain, whole=True), draft.now.state.in_visit)


@dataclass(eq=False)
class _Draft:
    """A tour so far. It ends at `last_gain`, unless it goes on from `now` to another."""

    now: Reached
    last_gain: Reached


class _Planning:
    """`wanted` are the lines that no tour shows yet, but for those that are `put_off` because they led into a trap."""

    def __init__(self, answers: Answers, lines: Sequence[str], clock: Clock) -> None:
        self._known, self._answers, self._clock = answers.play.shown, answers.aside(), clock
        self._lines = [line for line in lines if line in self._known]
        self._wanted, self._put_off, self._avoids_traps = set(self._lines), set[str](), True
        self.play, self.drafts = self._answers.play, list[_Draft]()
        self._nearby = Nearby(self._answers.steering, clock)
        self._visitors: defaultdict[str, dict[_Draft, None]] = defaultdict(dict)

    def run(self) -> None:
        self._take_what_is_near(_Draft(self.play.root, self.play.root))
        self._take_the_rest()
        self._wanted, self._put_off, self._avoids_traps = self._put_off, set(), False
        self._take_the_rest()

    def _take_what_is_near(self, draft: _Draft) -> None:
        """A dialogue is looked at again after a visit, and after a write to what one of its untaken wires tests."""
        lines, readers = self._dialogues()
        worth_a_look, harmful, passed = dict.fromkeys(lines), dict[str, int](), set[str | None]()
        while worth_a_look or harmful:
            if patient := bool(worth_a_look):
                del worth_a_look[start := next(iter(worth_a_look))]
            else:
                start = min(harmful, key=harmful.__getitem__)
            harmful.pop(start, None)
            if self._wanted.isdisjoint(lines[start]):
                continue
            gain = self._nearby.nearest(since := draft.now, self._wanted, Start(start, start)).gain
            if gain and gain.harm and patient:
                harmful[start] = gain.harm
            elif gain:
                self._visit(draft, gain.end, since)
                worth_a_look[start] = None
                for node in draft.now.route(since):
                    passed.add(shown_at(node))
                    for variable in self._nearby.written(node):
                        worth_a_look |= {each: None for each, card in readers[variable] if card not in passed}

    def _dialogues(self) -> tuple[dict[str, list[str]], defaultdict[str, list[tuple[str, str]]]]:
        """By start, the lines that a visit may show. By variable, each start and card whose wire tests it."""
        bounds, readers = self._answers.bounds, defaultdict[str, list[tuple[str, str]]](list)
        lines: dict[str, list[str]] = {start: [] for start in self.play.scope.starts}
        for line in self._lines:
            for start in {start for place in arrivals([line]) for start in bounds.starts_at.get(place, ())}:
                lines[start].append(line)
        for start in filter(lines.__getitem__, lines):
            self._clock.check()
            for arc in (arc for place in bounds.region(start) for arc in bounds.leaving[place]):
                for key in arc.keys if arc.to.card in self._known else ():
                    if key[0] == "variable":
                        readers[str(key[1])].append((start, arc.to.card))
        return lines, readers

    def _take_the_rest(self) -> None:
        for line in reversed(self._lines):  # The way to a late line shows the early ones too.
            if line in self._wanted:
                self._clock.check()
                self._visit(*self._way_to(line))

    def _way_to(self, line: str) -> tuple[_Draft, Reached, Reached]:
        """A tour, a node that shows the line, and the node at which the way there leaves the tour.

        The search's own way began with a new game, so it is likeliest to play where its dialogue is still to come.
        """
        question, known, root = showing([line]), self._known[line], self.play.root
        visitors = self._visitors[known.state.start or ""]
        strangers = [draft for draft in self.drafts if draft not in visitors and not draft.now.state.in_visit]
        for draft in [*list(reversed(visitors))[:_PLANS_TRIED], *strangers[:_PLANS_TRIED]]:
            if found := self._answers.find(question, self._clock, since := at_rest(draft.now)):
                return draft, found, since
        legs = legs_of([node for node in known.route() if node.move or node.leap]) if strangers else []
        for draft in reversed(strangers[-_REPLAYS_TRIED:]):
            for node in played(self.play, draft.now, legs):
                self._clock.check()
                if shown_at(node) == line:
                    return draft, node, draft.now
        return _Draft(root, root), way_to(self._answers, question, known, self._clock), root

    def _visit(self, draft: _Draft, node: Reached, since: Reached) -> None:
        """Go to the node, and on to the end of its visit with all that is near. While traps are avoided, stop short."""
        stops, gains = [node], self._strike(node, since)
        while (found := self._nearby.nearest(stops[-1], self._wanted)).gain:
            gains |= self._strike(found.gain.end, stops[-1])
            stops.append(found.gain.end)
        end = found.exit.end if found.exit else self._answers.steering.leave(at_rest(stops[-1]), NO_NEEDS)
        if end is None and self._avoids_traps:
            self._put_off |= gains
            end = self._last_way_out(stops)
        if end or not self._avoids_traps:
            self._extend(draft, end or stops[-1], since, gains)

    def _strike(self, node: Reached, since: Reached) -> set[str]:
        gains = self._wanted.intersection(map(shown_at, node.route(since)))
        self._wanted -= gains
        return gains

    def _last_way_out(self, stops: list[Reached]) -> Reached | None:
        """The end of the visit, from as late a stop as has one. The last has none."""
        ends: list[Reached] = []

        def is_trapped(stop: Reached) -> bool:
            if end := self._nearby.way_out(stop):
                ends.append(end)
            return end is None

        if stops[1:] and not is_trapped(stops[0]):
            bisect_left(stops, True, 1, len(stops) - 1, key=is_trapped)
        return ends[-1] if ends else None

    def _extend(self, draft: _Draft, end: Reached, since: Reached, gains: set[str]) -> None:
        """Unless nothing is gained on the way."""
        unshown, last_gain = (gains, self._wanted, self._put_off), None
        for node in end.route(since):
            if (line := shown_at(node)) and any(line in lines for lines in unshown):
                for lines in unshown:
                    lines.discard(line)
                visitors, last_gain = self._visitors[node.state.start or ""], node
                visitors[draft] = visitors.pop(draft, None)
        if last_gain:
            if draft.last_gain is self.play.root:
                self.drafts.append(draft)
            draft.now, draft.last_gain = end, last_gain
