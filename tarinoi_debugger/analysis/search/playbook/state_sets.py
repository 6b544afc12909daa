"""The values of the keys with which play can come to each place of a playbook, and a route to any of them."""

import heapq
from bisect import bisect_left
from collections.abc import Mapping
from typing import NamedTuple

from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.playbook.edges import GuardedEdge, GuardedEdges, StageOrGoal
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import Guard
from tarinoi_debugger.story.values import Value


class PlaybookLeg(NamedTuple):
    """The keys to change, and then the way to take."""

    changes: dict[str, Value]
    way: GuardedEdge


class _Arrival(NamedTuple):
    time: int
    way: GuardedEdge
    states: Guard


class Spread:
    """A place's set says nothing of keys that cannot be read before they are freed, which keeps it small."""

    def __init__(self, ways: GuardedEdges) -> None:
        self._ways, self._keys = ways, ways.keys
        self.arrivals: dict[StageOrGoal, list[_Arrival]] = {}
        self.reached: dict[StageOrGoal, Guard] = {ways.root: self._keys.true}
        self._order = self._upstream_first()
        self.live = dict.fromkeys(self._order, 0)

    def run(self, clock: Clock) -> None:
        """If the clock stops it, the `arrivals` so far still hold."""
        self._find_live_keys(clock)
        keys, live, reached, time = self._keys, self.live, self.reached, 0
        rank = {place: index for index, place in enumerate(self._order)}
        # A way back waits for the next round, so that each round passes a place once.
        queue, waiting = [(0, 0)], {0}
        while queue:
            clock.check()
            round_number, index = heapq.heappop(queue)
            waiting.remove(index)
            place = self._order[index]
            for way in self._ways.leaving.get(place, ()):
                if not (states := reached[place] & way.guard).satisfiable():
                    continue
                states = keys.true if way.frees else keys.forget(states, live[place] & ~live[way.target])
                known = reached.get(way.target, keys.false)
                time += 1
                grows = (states & ~known).satisfiable()
                if grows or rank[way.target] in waiting:
                    self.arrivals.setdefault(way.target, []).append(_Arrival(time, way, states))
                if grows:
                    reached[way.target] = known | states
                    if (following := rank[way.target]) not in waiting:
                        waiting.add(following)
                        heapq.heappush(queue, (round_number + (following <= index), following))

    def route(self, goal: StageOrGoal) -> list[PlaybookLeg]:
        """It changes a key only where the rest of the route needs that, and never comes back to where it has been."""
        keys, values = self._keys, dict(self._keys.own)
        legs: list[PlaybookLeg] = []
        passed: dict[StageOrGoal, int] = {}
        for needed, mask, stretch in reversed(self._stretches(goal)):
            if changes := keys.nearest(needed, values, mask):
                values |= changes
                passed = {}
            for way in reversed(stretch):
                if way.source in passed:
                    changes = legs[passed[way.source]].changes
                    del legs[passed[way.source] :]
                    passed = {place: index for place, index in passed.items() if index < len(legs)}
                passed[way.source] = len(legs)
                legs.append(PlaybookLeg(changes, way))
                changes = {}
        return legs

    def leading_to(self, targets: Mapping[StageOrGoal, Guard], clock: Clock) -> dict[StageOrGoal, Guard]:
        """For each place, the values of the keys with which some way on, with luck, comes to a target."""
        keys = self._keys
        leads = {place: targets.get(place, keys.false) for place in self._order}
        entering: dict[StageOrGoal, list[GuardedEdge]] = {place: [] for place in self._order}
        for way in self._ways:
            if way.source in leads:
                entering[way.target].append(way)
        waiting = {place for place, states in leads.items() if states.satisfiable()}
        while waiting:
            for place in reversed(self._order):
                if place in waiting:
                    clock.check()
                    waiting.remove(place)
                    for way in entering[place]:
                        more = way.guard if way.frees else way.guard & leads[place]
                        if (more & ~leads[way.source]).satisfiable():
                            leads[way.source] |= more
                            waiting.add(way.source)
        return leads

    def _stretches(self, goal: StageOrGoal) -> list[tuple[Guard, int, list[GuardedEdge]]]:
        """From the goal back: the ways between two chances to change the keys, and what they need of which keys."""
        keys, stretches = self._keys, []
        needed, mask, stretch = keys.true, 0, list[GuardedEdge]()
        place, before = goal, self.arrivals[goal][-1].time + 1
        while place != self._ways.root:
            arrivals = self.arrivals[place]
            earlier = arrivals[: bisect_left(arrivals, before, key=lambda arrival: arrival.time)]
            fitting = [each for each in earlier if (each.states & needed).satisfiable()]
            before, way, _ = next((each for each in fitting if self._is_plain(each, needed)), fitting[0])
            if way.frees:
                stretches.append((needed, mask, stretch))
                needed, mask, stretch = keys.true, 0, []
            needed, mask, place = needed & way.guard, mask | way.mask, way.source
            stretch.append(way)
        return [*stretches, (needed, mask, stretch)]

    def _is_plain(self, arrival: _Arrival, needed: Guard) -> bool:
        way = arrival.way
        return (arrival.states & way.guard & self._keys.as_they_are(way.mask) & needed).satisfiable()

    def _upstream_first(self) -> list[StageOrGoal]:
        leaving, root = self._ways.leaving, self._ways.root
        finished: list[StageOrGoal] = []
        known: set[StageOrGoal] = {root}
        stack = [(next(iter(known)), iter(leaving[root]))]
        while stack:
            if way := next((way for way in stack[-1][1] if way.target not in known), None):
                known.add(way.target)
                stack.append((way.target, reversed(leaving.get(way.target, []))))
            else:
                finished.append(stack.pop()[0])
        return finished[::-1]

    def _find_live_keys(self, clock: Clock) -> None:
        live, before = self.live, None
        while live != before:
            clock.check()
            before = dict(live)
            for place in reversed(self._order):
                for way in self._ways.leaving.get(place, ()):
                    live[place] |= way.mask | (0 if way.frees else live[way.target])
