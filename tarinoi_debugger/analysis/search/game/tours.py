"""Few playthroughs that together show some lines, each of which the search has already come to.

A tour takes whatever is near, first what writes nothing. When nothing is, the planner leads it to a line further off.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.model.machine import arrivals
from tarinoi_debugger.analysis.search.game.model.transitions import NO_NEEDS
from tarinoi_debugger.analysis.search.game.playing.nearest import Stretch, at_rest, nearest, written
from tarinoi_debugger.analysis.search.game.questions import showing, shown_at
from tarinoi_debugger.analysis.search.game.routes import replayed, way_to
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.story.commands import Start

_MOST_MISSES, _FEWEST_MISSES = 1000, 4


def tours(answers: Answers, lines: Iterable[str], seconds: float, progress: Progress) -> Iterator[Witness]:
    """`lines` come in the order of play. After `seconds`, what is left gets the ways that the search found."""
    wanted = dict.fromkeys(line for line in lines if line in answers.play.shown)
    total, play = len(wanted), answers.play
    effort = _Effort(seconds, lambda *_, **__: progress("Planning", total - len(wanted), total))
    dialogues = _Dialogues(answers, wanted)
    from_the_top = True
    while wanted:
        progress("Planning", total - len(wanted), total)
        tour, before = _Tour(answers, dialogues, wanted, effort), len(wanted)
        if not from_the_top:
            line = next(reversed(wanted))
            way = play.shown[line]
            with suppress(GaveUp):
                effort.far.check()
                way = way_to(answers, showing([line]), way, effort.far)
            tour.go_to(way)
            wanted.pop(line, None)
        with suppress(GaveUp):
            tour.play()
        from_the_top &= len(wanted) < before
        if len(wanted) < before:
            with suppress(GaveUp):
                yield replayed(play, tour.last_gain, whole=True)


class _Effort:
    """Taking what is `near` is cheap and does most of the work, so it goes on when the time for what is `far` is up.

    In a story that is played once through, nothing lies further off. So `misses`, the number of lines in a row that
    the planner may fail to reach, falls while it finds none.
    """

    def __init__(self, seconds: float, progress: Progress) -> None:
        self.near, self.far = Clock(seconds, progress), Clock(seconds / 2, progress)
        self.misses = _MOST_MISSES

    def note(self, *, paid: bool) -> None:
        self.misses = _MOST_MISSES if paid else max(self.misses // 4, _FEWEST_MISSES)


class _Dialogues:
    """By start card, the wanted `lines` that a visit may show. By variable, the starts that are its `readers`."""

    def __init__(self, answers: Answers, wanted: Iterable[str]) -> None:
        bounds = answers.bounds
        self.lines: dict[str, list[str]] = {start: [] for start in answers.scope.starts}
        self.readers: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for line in wanted:
            for start in {start for place in arrivals([line]) for start in bounds.starts_at.get(place, ())}:
                self.lines[start].append(line)
        for start, lines in self.lines.items():
            for place in bounds.region(start) if lines else ():
                for key in (key for arc in bounds.leaving[place] for key in arc.keys if key[0] == "variable"):
                    self.readers[str(key[1])][start] = None


class _Tour:
    """One playthrough. It strikes the lines that it shows from `wanted`."""

    def __init__(self, answers: Answers, dialogues: _Dialogues, wanted: dict[str, None], effort: _Effort) -> None:
        self._answers, self._dialogues, self._wanted = answers, dialogues, wanted
        self._effort, self._clock = effort, effort.near
        self._steering = answers.steering
        self._now = self.last_gain = answers.play.root
        self._worth_a_look = dict.fromkeys(dialogues.lines)

    def play(self) -> None:
        self._take_what_is_near()
        near, before = len(self._wanted), None
        while before != (before := len(self._wanted)):
            self._go_further()
        self._effort.note(paid=len(self._wanted) < near)

    def go_to(self, node: Reached, since: Reached | None = None) -> None:
        """`since` is where the way left this tour, if that was before where it stands."""
        for each in node.route(since or self._now):
            if (line := shown_at(each)) in self._wanted:
                del self._wanted[line or ""]
                self.last_gain = node
            if isinstance(each.move, Start):
                self._worth_a_look[each.move.card] = None
        for variable in written(self._steering, self._now, node):
            self._worth_a_look |= self._dialogues.readers.get(variable, {})
        self._now = node

    def _go_further(self) -> None:
        sources, missed = self._answers.scope.story.usage.sources, set[str]()
        clock, misses = self._effort.far, 0
        for line in list(self._wanted):
            if line not in self._wanted:
                continue
            clock.check()
            since = at_rest(self._now)
            if (above := sources.get(line, ())) and missed.issuperset(above):
                missed.add(line)
            elif found := self._answers.find(showing([line]), clock, since):
                self.go_to(found, since)
                self._take_what_is_near()
                misses = 0
            elif (misses := misses + 1) < self._effort.misses:
                missed.add(line)
            else:
                return

    def _take_what_is_near(self) -> None:
        harmful: dict[str, int] = {}
        while self._finish_visit() and (self._worth_a_look or harmful):
            if patient := bool(self._worth_a_look):
                del self._worth_a_look[start := next(iter(self._worth_a_look))]
            else:
                start = min(harmful, key=harmful.__getitem__)
            harmful.pop(start, None)
            if gain := self._opening(start):
                if gain.harm and patient:
                    harmful[start] = gain.harm
                else:
                    self.go_to(gain.end)

    def _opening(self, start: str) -> Stretch | None:
        lines = self._dialogues.lines[start]
        if not any(line in self._wanted for line in lines):
            return None
        return nearest(self._steering, self._now, [Start(start, start)], self._wanted, self._clock).gain

    def _finish_visit(self) -> bool:
        """With all that is near on the way. False if it cannot be ended."""
        steering = self._steering
        while self._now.state.in_visit:
            gain, way_out = nearest(steering, self._now, steering.play.moves(self._now), self._wanted, self._clock)
            if stretch := gain or way_out:
                self.go_to(stretch.end)
            elif left := steering.leave(since := at_rest(self._now), NO_NEEDS):
                self.go_to(left, since)
            else:
                return False
        return True
