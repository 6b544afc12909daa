"""The nearest of some wanted lines within one visit, found by playing the real runner."""

from collections import defaultdict
from collections.abc import Container, Iterator
from heapq import heappop, heappush
from itertools import count, islice
from typing import NamedTuple

from tarinoi_debugger.analysis.search.game.playing.playthroughs import place_of
from tarinoi_debugger.analysis.search.game.playing.steering import Steering
from tarinoi_debugger.analysis.search.game.questions import shown_at
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.explorer import MID_LEG, Picker, Reached, every_picker
from tarinoi_debugger.story.commands import Choose, Move, Start
from tarinoi_debugger.story.values import same

WRITE = 40
"""What a write costs, in steps. It may close a line that is open now, so those that need none come first."""

_DEAD_END, _TRAP = 200, 100_000
_ANSWERS_TRIED = 8


class Stretch(NamedTuple):
    """Play up to `end`. `harm` is the cost of its writes, dead ends and traps."""

    end: Reached
    harm: int


class Nearest(NamedTuple):
    """`gain` shows a wanted line and goes on to the next decision. With none, `exit` ends the visit."""

    gain: Stretch | None
    exit: Stretch | None


class Nearby:
    def __init__(self, steering: Steering, clock: Clock) -> None:
        self._play, self._bounds, self._clock = steering.play, steering.bounds, clock
        self._writes: defaultdict[str | None, list[str]] = defaultdict(list)
        scope = steering.play.scope
        for variable, cards in scope.story.usage.writes.items():
            for card in cards if variable in scope.relevant else ():
                self._writes[card].append(variable)

    def nearest(self, origin: Reached, wanted: Container[str], start: Start | None = None) -> Nearest:
        """Each card is tried once, in whatever state play first comes to it. So finding nothing proves nothing."""
        heap: list[tuple[int, bool, int, Stretch, Move | None]] = []
        turn, tried = count(), set[object]()
        way_out = endless = None

        def push(cost: int, gained: bool, stretch: Stretch, move: Move | None) -> None:
            # Once a line is gained, steps are free and taken depth first, so a menu of new options costs one try.
            order = next(turn)
            heappush(heap, (cost, not gained, -order if gained else order, stretch, move))

        def branch(cost: int, gained: bool, stretch: Stretch, onward: list[Move]) -> None:
            chosen = [move for move in onward if isinstance(move, Choose) and move.card in wanted]
            for move in onward if len(chosen) < len(onward) else ():
                if not (isinstance(move, Choose) and move.card in wanted):
                    push(cost, gained, stretch, move)
            for move in reversed(chosen):
                push(cost, True, stretch, move)

        branch(0, False, Stretch(origin, 0), [start] if start else self._play.moves(origin))
        while heap:
            cost, barren, _, stretch, move = heappop(heap)
            node = stretch.end
            if move:
                self._clock.check()
                for after in self._outcomes(node, move):
                    harm = self._harm(after)
                    gained = not barren or shown_at(after) in wanted
                    push(cost + harm + (not gained), gained, Stretch(after, stretch.harm + harm), None)
                continue
            if not barren and shown_at(node) in wanted:
                endless = endless or stretch
            if (place := (_where(node), barren)) in tried:
                continue
            tried.add(place)
            onward = self._play.moves(node)
            if not barren and len(onward) != 1:
                return Nearest(stretch, None)
            if onward:
                branch(cost, not barren, stretch, onward)
            elif not node.state.in_visit:
                way_out = way_out or stretch
        return Nearest(endless and Stretch(endless.end, _TRAP), way_out)

    def way_out(self, origin: Reached) -> Reached | None:
        """The end of the visit, by heading straight for it. Finding none proves nothing."""
        distances, turn, tried = self._bounds.to_an_end, count(), set[object]()
        heap = [(0, next(turn), origin)]
        while heap:
            distance, _, node = heappop(heap)
            if not node.state.in_visit:
                return node
            self._clock.check()
            for after in (after for move in self._play.moves(node) for after in self._outcomes(node, move)):
                place = place_of(after)
                if (where := _where(after)) not in tried and (place is None or place in distances):
                    tried.add(where)
                    heappush(heap, (distances[place] if place else distance, next(turn), after))
        return None

    def written(self, node: Reached) -> Iterator[str]:
        """What the cards changed in the step to the node, of the variables that some condition depends on."""
        before, story = node.parent, self._play.scope.story
        if before and node.world.variables is not before.world.variables:
            for card in dict.fromkeys([before.state.card, node.state.card]):
                for name in self._writes.get(card, ()):
                    if not same(node.world.value(name, story), before.world.value(name, story)):
                        yield name

    def _outcomes(self, node: Reached, move: Move) -> Iterator[Reached]:
        """One for each of a few answers that the game's functions may give. No variable is set."""
        for picker in islice(every_picker(), _ANSWERS_TRIED):
            if after := self._play.advance(node, move, _answering(picker)):
                yield after

    def _harm(self, node: Reached) -> int:
        harm, goal, place = 0, node.goal, place_of(node)
        if goal and goal.cause:
            harm += _DEAD_END
        elif place and place not in self._bounds.to_an_end:
            harm += _TRAP
        return harm + WRITE * any(self.written(node))


def at_rest(node: Reached) -> Reached:
    """The planner goes on from a card, and not from the menu that follows it."""
    while node.state.phase in MID_LEG and node.parent:
        node = node.parent
    return node


def _answering(picker: Picker) -> Picker:
    return lambda slot, values: values[0] if slot[3] else picker(slot, values)


def _where(node: Reached) -> object:
    return node.state.card, node.state.phase, node.state.skipped
