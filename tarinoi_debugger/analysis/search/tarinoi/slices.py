"""Proofs that need only a small part of a large dialogue, so that many hubs cost no more each than one does.

A slice keeps the state that decides some goals, and every place that writes it. The rest of the dialogue cannot change
that state, so it is replaced by something that allows more: play may come back at any later entry, or end.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

import networkx
from msgspec import Struct

from tarinoi_debugger.analysis.search.goals import Clock, Goal
from tarinoi_debugger.analysis.search.tarinoi.symbolic.evaluation import ModelSetting, possible
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey, Space
from tarinoi_debugger.analysis.search.tarinoi.symbolic.state_sets import Reachability
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import BEGIN, Model, Position
from tarinoi_debugger.analysis.search.tarinoi.upper_bound import Sketch
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import Domains
from tarinoi_debugger.story.events import Cause

LARGEST_SHARE = 1 / 8
"""A slice of more of the dialogue than this saves too little to be worth a try."""

_PLACES_AFTER_A_WRITE = 24
_KINDS = ("variable", "seen", "position")
"""For other kinds of state, the sketch does not know every place that writes them."""


class _Slice(Struct):
    keys: frozenset[BitKey]
    places: set[Position]
    goals: set[Goal]


class Slicer:
    def __init__(self, domains: Domains, sketch: Sketch, visits: int, clock: Clock) -> None:
        self._domains, self._sketch, self._visits, self._clock = domains, sketch, visits, clock
        causes = [place.cause for place in sketch.model.steps if place.cause] + [Cause.LOOP] * bool(sketch.cyclic)
        self._endings = [Position("end", "", cause) for cause in dict.fromkeys(causes)]

    def impossible(self, goals: Collection[Goal]) -> Iterator[set[Goal]]:
        """For each slice, the goals that it rules out."""
        slices = self._slices(goals)
        if not slices:
            return
        manager = Space().manager
        ranks, position = self._ranks(), {key: index for index, key in enumerate(self._sketch.order)}
        for each in slices:
            steps = (self._sketch.model.steps[place] for place in each.places)
            owners = {key for step in steps for touched in step.touched.values() for key in touched} | each.keys
            order = {key: self._sketch.order[key] for key in sorted(owners & position.keys(), key=position.__getitem__)}
            space = Space({key: possible(self._domains, key) for key in order if key in each.keys}, order, manager)
            yield self._unreachable(each, ModelSetting(self._domains, space, sliced=True), ranks)

    def _slices(self, goals: Collection[Goal]) -> list[_Slice]:
        """Goals that hang on the same state share a slice."""
        sketch, slices = self._sketch, dict[frozenset[BitKey], _Slice]()
        most = len(sketch.model.steps) * LARGEST_SHARE
        for goal in goals:
            self._clock.check()
            if goal.cause is Cause.LOOP:
                continue
            near, places = sketch.deciding({goal}, most)
            wide = self._domains.wide
            keys = frozenset(key for key in near if key[0] in _KINDS and not (key[0] == "variable" and key[1] in wide))
            if keys and len(places) <= most:
                if keys not in slices:
                    slices[keys] = _Slice(keys, self._after_writes(keys, places), set())
                slices[keys].places |= places
                slices[keys].goals.add(goal)
        return list(slices.values())

    def _after_writes(self, keys: Collection[BitKey], deciding: Collection[Position]) -> set[Position]:
        """The writers, and the way on from them: a topic is marked as seen on one card and counted on a later one."""
        sketch = self._sketch
        queue = list(dict.fromkeys(place for key in sorted(keys, key=repr) for place in sketch.writers[key]))
        places, most = set(queue), len(queue) * _PLACES_AFTER_A_WRITE
        for place in queue:
            for exit in sketch.model.exits[place]:
                decides = exit.to in deciding and not sketch.model.steps[exit.to].reads.isdisjoint(keys)
                if exit.to not in places and exit.to.stage != "end" and not decides and len(places) < most:
                    places.add(exit.to)
                    queue.append(exit.to)
        return places

    def _ranks(self) -> dict[Position, int]:
        """Within a visit, play never goes on to a place of lower rank."""
        graph: networkx.DiGraph[Position] = networkx.DiGraph()
        graph.add_node(BEGIN)
        exits = self._sketch.model.exits
        graph.add_edges_from((place, exit.to) for place in exits for exit in exits[place] if exit.to != BEGIN)
        condensed = networkx.condensation(graph)
        regions = (condensed.nodes[each]["members"] for each in networkx.topological_sort(condensed))
        return {place: rank for rank, members in enumerate(regions) for place in members}

    def _unreachable(self, part: _Slice, setting: ModelSetting, ranks: Mapping[Position, int]) -> set[Goal]:
        def is_kept(place: Position) -> bool:
            return place in part.places or place.stage in ("begin", "end")

        entries = [place for place in part.places if not all(map(is_kept, self._sketch.sources[place]))]
        entries.sort(key=lambda place: (ranks[place], repr(place)))

        def stand_ins(place: Position) -> Sequence[Position]:
            if is_kept(place):
                return [place]
            return [*(entry for entry in entries if ranks[entry] >= ranks.get(place, 0)), *self._endings]

        model = Model(setting, self._visits, self._sketch.cyclic, self._clock, stand_ins)
        unreached = set(part.goals)
        for place in Reachability(model, part.goals, self._visits, self._clock).explore():
            unreached.discard(place.goal)
            if not unreached:
                break
        return unreached
