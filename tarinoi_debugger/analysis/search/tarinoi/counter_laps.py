"""Laps that change nothing but one-way counters. Until a threshold comes, each is like the last, and can be skipped."""

import math
from collections.abc import Hashable, Sequence
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.counter_folding import LEAP, Fold
from tarinoi_debugger.analysis.search.tarinoi.enumeration import StateKeys
from tarinoi_debugger.analysis.search.tarinoi.explorer import Explorer, Leap, Reached
from tarinoi_debugger.analysis.search.tarinoi.witness import Leg, legs_of, play_legs
from tarinoi_debugger.story.values import is_number, tidy


class Lap(Struct, frozen=True):
    """It leads from `first` to `last`, and can be gone round `room` more times before a counter meets a threshold."""

    first: Reached
    last: Reached
    gains: dict[str, float]
    room: int


class Laps:
    """`gains` holds what each lap that was found adds to each counter."""

    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self._keys = StateKeys(explorer)
        self.gains: dict[str, set[float]] = {}

    def counts(self, node: Reached) -> dict[str, float]:
        """The one-way counters that have yet to pass their last threshold."""
        domains, story = self._explorer.domains, self._explorer.scope.story
        return {
            name: value
            for name, (direction, limit) in domains.limits.items()
            if is_number(value := node.world.value(name, story)) and (limit - value) * direction > 0
        }

    def place(self, node: Reached) -> Hashable:
        """Equal at both ends of a lap."""
        counts = self.counts(node)
        return self._keys(node, counts), tuple(counts)

    def between(self, first: Reached, last: Reached) -> Lap | None:
        """For two nodes of one route that have the same `place`."""
        domains, route = self._explorer.domains, last.route(first)
        before, after = self.counts(first), self.counts(last)
        gains = {name: after[name] - before[name] for name in before if after[name] != before[name]}
        if not gains or any(node.leap for node in route):
            return None
        rooms = []
        for name, gain in gains.items():
            ahead = [each for each in domains.thresholds(name) if (each - before[name]) * gain >= 0]
            if gain * domains.limits[name][0] < 0 or not ahead or not domains.adds_exactly(name, before[name]):
                return None
            nearest = Fraction(min(ahead) if gain > 0 else max(ahead))
            rooms.append(math.ceil((nearest - Fraction(after[name])) / Fraction(gain)) - 1)
        if min(rooms) < 3:
            return None
        # A lap that sets a counter seems to add to it the first time round, but not the second.
        legs = legs_of(route)
        again = play_legs(self._explorer, legs, last)[len(legs) - 1 :]
        expected = {name: value + gains.get(name, 0) for name, value in after.items()}
        if not again or self.place(again[0]) != self.place(last) or self.counts(again[0]) != expected:
            return None
        for name, gain in gains.items():
            self.gains.setdefault(name, set()).add(abs(gain))
        return Lap(first, last, gains, min(rooms))

    def repeat(self, lap: Lap, times: int) -> Reached:
        last, counts = lap.last, self.counts(lap.last)
        values = {name: tidy(counts[name] + gain * times) for name, gain in lap.gains.items()}
        return replace(
            last,
            world=replace(last.world, variables=last.world.variables.update(values)),
            parent=last,
            move=None,
            picks={},
            depth=last.depth + (last.depth - lap.first.depth) * times,
            leap=Leap(lap.first, times, values),
        )

    def follow(self, legs: Sequence[Leg], folds: dict[str, Fold], clock: Clock) -> None:
        """Play a way that was found with folded counters. Where one leaves its fold, repeat an earlier lap to match."""
        explorer = self._explorer
        nodes, index = [explorer.root, *play_legs(explorer, legs, explorer.root)], 1
        while folds and index < len(nodes):
            clock.check()
            counts = self.counts(nodes[index])
            for (function, _, _, name), value in legs[index - 1].picks.items():
                if function == LEAP and name in counts and is_number(value):
                    shortfall = folds[name].shortfall(counts[name], value)
                    if shortfall and (made_up := self._make_up(nodes[: index + 1], name, shortfall)):
                        index, node = made_up
                        nodes[index:] = [node, *play_legs(explorer, legs[index:], node)]
                        break
            index += 1

    def _make_up(self, nodes: Sequence[Reached], counter: str, amount: float) -> tuple[int, Reached] | None:
        """The end of the latest lap that can add just that amount, and the node that takes its place."""
        later: dict[Hashable, int] = {}
        for index in reversed(range(len(nodes))):
            place = self.place(nodes[index])
            lap = self.between(nodes[index], nodes[later[place]]) if place in later else None
            if lap and counter in lap.gains:
                times, rest = divmod(amount, lap.gains[counter])
                if not rest and times <= lap.room:
                    return later[place], self.repeat(lap, int(times))
            later[place] = index
        return None
