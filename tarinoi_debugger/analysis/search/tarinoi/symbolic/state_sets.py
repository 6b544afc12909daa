"""The exact method for large dialogues: the set of states that reach each place, as a BDD."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

import networkx
from oxidd.bdd import BDDFunction, BDDSubstitution
from oxidd.util import BooleanOperator

from tarinoi_debugger.analysis.search.goals import Clock, Goal
from tarinoi_debugger.analysis.search.tarinoi.explorer import Picks
from tarinoi_debugger.analysis.search.tarinoi.symbolic.evaluation import SymbolicStep, pin_down
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey, Guard, Space
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import BEGIN, Model, Position, SymbolicExit
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import identity
from tarinoi_debugger.analysis.search.tarinoi.witness import Leg

_AND = BooleanOperator.AND
_NODES_BETWEEN_SWEEPS = 3_000_000


class _Edge:
    """One exit as a relation between the state before and after. State that nothing will read again is let go."""

    def __init__(
        self,
        source: Position,
        exit: SymbolicExit,
        step: SymbolicStep,
        live_before: set[BitKey],
        live_after: set[BitKey],
    ) -> None:
        self.source, self.exit, self.step = source, exit, step
        self.space: Space = step.space
        self.applied_to: Guard = self.space.false
        self.written = [key for key in step.writes if key in live_after]
        self._dropped = (live_before - live_after) | set(self.written)

    @cached_property
    def relation(self) -> Guard:
        """Over the state before, the step's choices and the state after. A value out of range has no successor."""
        relation = self.exit.when
        for key in sorted(self.written, key=lambda key: self.space.now[key], reverse=True):
            relation &= self._assignment(key)
        return relation

    @cached_property
    def out_of_range(self) -> dict[BitKey, Guard]:
        lost = {key: self.exit.when & ~self._assignment(key).exists(self._after_bits) for key in self._counters}
        return {key: when for key, when in lost.items() if when.satisfiable()}

    def image(self, states: Guard) -> Guard:
        result = states.apply_exists(_AND, self._possible, self._dropped_bits)
        return result.substitute(self._to_now) if self.written else result

    def narrow(self, after: Guard) -> Guard:
        """The relation, restricted to lead into `after`."""
        pairs = [(now, self.space.manager.var(later)) for now, later in self._bit_pairs]
        return self.relation & (after.substitute(BDDFunction.make_substitution(pairs)) if pairs else after)

    def before(self, whole: Guard) -> Guard:
        return whole.exists(self._choice_bits & self._after_bits)

    @property
    def _counters(self) -> list[BitKey]:
        return [key for key in self.written if key[0] == "variable"]

    def _assignment(self, key: BitKey) -> Guard:
        values = self.space.tracked[key]
        codes = dict(zip(map(identity, values), self.space.codes(self.space.after[key], len(values)), strict=True))
        assignment = self.space.false
        for value, guard in self.step.writes[key]:
            assignment |= guard & codes.get(identity(value), self.space.false)
        return assignment

    @cached_property
    def _bit_pairs(self) -> list[tuple[int, int]]:
        return [pair for key in self.written for pair in zip(self.space.now[key], self.space.after[key], strict=True)]

    @cached_property
    def _to_now(self) -> BDDSubstitution:
        return BDDFunction.make_substitution([(later, self.space.manager.var(now)) for now, later in self._bit_pairs])

    @cached_property
    def _possible(self) -> Guard:
        return self.relation.exists(self._choice_bits)

    @cached_property
    def _choice_bits(self) -> Guard:
        used = self.step.choices.items()
        return self.space.cube(bit for owner, count in used for bit in self.space.choice_bits[owner][:count])

    @cached_property
    def _after_bits(self) -> Guard:
        return self.space.cube(later for _, later in self._bit_pairs)

    @cached_property
    def _dropped_bits(self) -> Guard:
        return self.space.cube(bit for key in self._dropped for bit in self.space.now[key])


class Reachability:
    """Only the places from which a goal can be reached take part.

    Each place keeps the history of its set, stamped by a counter, which is what lets a way to it be traced back.
    """

    def __init__(self, model: Model, goals: Collection[Goal], visits: int, clock: Clock) -> None:
        self._model, self._goals, self._visits, self._clock = model, goals, visits, clock
        self._space = model.setting.space
        graph: networkx.DiGraph[Position] = networkx.DiGraph()
        graph.add_edges_from((place, exit.to) for place, exits in model.exits.items() for exit in exits)
        # With counters cut short, a goal beyond the cut is not even in the model, so every place has to be watched.
        targets = [place for place in model.steps if place.goal in goals or not model.setting.bounding]
        places = {
            BEGIN,
            *(place for layer in networkx.bfs_layers(graph.reverse(copy=False), targets) for place in layer),
        }
        graph.remove_nodes_from([place for place in model.steps if place not in places])
        live = self._liveness(places, graph)
        self._leaving: dict[Position, list[_Edge]] = {place: [] for place in model.steps if place in places}
        self._entering: defaultdict[Position, list[_Edge]] = defaultdict(list)
        for place, edges in self._leaving.items():
            for exit in model.exits[place]:
                if exit.to in places:
                    edges.append(_Edge(place, exit, model.steps[place], live[place], live[exit.to]))
                    self._entering[exit.to].append(edges[-1])
        graph.remove_edges_from(list(graph.in_edges(BEGIN)))
        condensed = networkx.condensation(graph)
        self._regions: list[set[Position]] = [
            condensed.nodes[n]["members"] for n in networkx.topological_sort(condensed)
        ]
        self._history: defaultdict[Position, list[tuple[int, Guard]]] = defaultdict(list)
        self._time = 0
        self._next_sweep = _NODES_BETWEEN_SWEEPS
        initial = self._space.true
        for key in live[BEGIN]:
            initial &= self._space.value(key)[0][1]
        self._history[BEGIN].append((0, initial))

    def explore(self) -> Iterator[Position]:
        """Each place that meets a goal, as soon as it is reached. Once this is exhausted, no other can be."""
        position = {place: index for index, place in enumerate(self._leaving)}
        for _ in range(self._visits):
            began = self._time
            for region in self._regions:
                yield from self._saturate(region, min(region, key=position.__getitem__))
            for edge in self._entering[BEGIN]:
                self._apply(edge)
            if self._time == began:
                return

    def out_of_range(self) -> set[BitKey]:
        """The variables that some reached state takes beyond the values that the space has for them."""
        return {
            key
            for edges in self._leaving.values()
            for edge in edges
            for key, when in edge.out_of_range.items()
            if (self._reached(edge.source) & when).satisfiable()
        }

    def legs_to(self, place: Position) -> list[Leg]:
        """Trace back from where the place was first reached, always to the earliest states that will do."""
        time, states = self._history[place][0]
        trail: list[tuple[_Edge, Picks]] = []
        while time:
            self._clock.check()
            ways = filter(None, (self._earliest(edge, states, time) for edge in self._entering[place]))
            time, edge, whole = min(ways, key=lambda way: way[0])
            whole, calls = pin_down(edge.step.open_calls, whole, Counter())
            trail.append((edge, calls))
            place, states = edge.source, edge.before(whole.pick_cube_dd())
        return _legs(trail[::-1])

    def _earliest(self, edge: _Edge, after: Guard, before_time: int) -> tuple[int, _Edge, Guard] | None:
        history = self._history[edge.source]
        known = bisect_left(history, before_time, key=lambda entry: entry[0])
        if not known or not (history[known - 1][1] & (leading := edge.narrow(after))).satisfiable():
            return None
        first = bisect_left(history, True, hi=known - 1, key=lambda entry: (entry[1] & leading).satisfiable())
        return history[first][0], edge, history[first][1] & leading

    def _saturate(self, region: set[Position], head: Position) -> Iterator[Position]:
        """Go round a strongly connected region until nothing grows.

        The wires are taken depth first, so each topic of a hub builds on the last, and a lap that added states to
        its hub is run again at once. That takes a few rounds where breadth first takes one for each topic.
        """
        edges, lap_ends = self._schedule(region, head)
        while True:
            began, index = self._time, 0
            laps: list[tuple[int, Guard]] = []
            while index < len(edges):
                edge = edges[index]
                if len(self._leaving[edge.source]) > 1:
                    laps.append((index, self._reached(edge.source)))
                if self._apply(edge) and len(self._history[edge.exit.to]) == 1 and edge.exit.to.goal in self._goals:
                    yield edge.exit.to
                index += 1
                while laps and lap_ends[laps[-1][0]] == index:
                    first, before = laps.pop()
                    if self._reached(edges[first].source) != before:
                        index = first
            if self._time == began or len(region) == 1:
                break
        for place in region:
            for edge in self._leaving[place]:
                leaves = edge.exit.to not in region and edge.exit.to != BEGIN
                if leaves and self._apply(edge) and len(self._history[edge.exit.to]) == 1:
                    yield from [edge.exit.to] if edge.exit.to.goal in self._goals else []

    def _schedule(self, region: set[Position], head: Position) -> tuple[list[_Edge], list[int]]:
        """The region's own edges, depth first, and for each where the edges beneath it end."""
        edges: list[_Edge] = []
        lap_ends: list[int] = []
        visited, stack = {head}, [(-1, iter(self._leaving[head]))]
        while stack:
            edge = next(stack[-1][1], None)
            if edge is None:
                if (opener := stack.pop()[0]) >= 0:
                    lap_ends[opener] = len(edges)
            elif edge.exit.to in region and edge.exit.to != BEGIN:
                edges.append(edge)
                lap_ends.append(len(edges))
                if edge.exit.to not in visited:
                    visited.add(edge.exit.to)
                    stack.append((len(edges) - 1, iter(self._leaving[edge.exit.to])))
        return edges, lap_ends

    def _reached(self, place: Position) -> Guard:
        history = self._history[place]
        return history[-1][1] if history else self._space.false

    def _apply(self, edge: _Edge) -> bool:
        states = self._reached(edge.source)
        if states == edge.applied_to:
            return False
        self._clock.check()
        self._sweep()
        edge.applied_to, old = states, self._reached(edge.exit.to)
        new = old | edge.image(states)
        if new == old:
            return False
        self._time += 1
        self._history[edge.exit.to].append((self._time, new))
        return True

    def _sweep(self) -> None:
        manager = self._space.manager
        if manager.approx_num_inner_nodes() > self._next_sweep:
            manager.gc()
            self._next_sweep = manager.approx_num_inner_nodes() + _NODES_BETWEEN_SWEEPS

    def _liveness(self, places: set[Position], graph: "networkx.DiGraph[Position]") -> dict[Position, set[BitKey]]:
        """The keys that some step may read, from each place on, before another writes them."""
        steps, keys = self._model.steps, list(self._space.now)
        bit = {key: 1 << index for index, key in enumerate(keys)}
        live = {place: sum(bit.get(key, 0) for key in steps[place].reads) for place in places}
        kept = {place: ~sum(bit.get(key, 0) for key in steps[place].writes) for place in places}
        backward, changed = [place for place in reversed(steps) if place in places], True
        while changed:
            self._clock.check()
            changed = False
            for place in backward:
                for source in graph.predecessors(place):
                    if (more := live[source] | (live[place] & kept[source])) != live[source]:
                        live[source], changed = more, True
        sets = {mask: {key for key in keys if mask & bit[key]} for mask in set(live.values())}
        return {place: sets[mask] for place, mask in live.items()}


def _legs(trail: list[tuple[_Edge, Picks]]) -> list[Leg]:
    """A leg is a departure and the arrival that follows it."""
    legs: list[Leg] = []
    inputs: Picks = {}
    for edge, picks in trail:
        to = edge.exit.to
        if edge.source == BEGIN:
            inputs = picks
        elif edge.source.stage in ("open", "leave", "pass"):
            legs.append(Leg(None if to.stage == "end" else to.card, inputs | picks, edge.exit.pin))
        elif picks:
            made = legs[-1].picks
            turns = Counter(slot[:2] for slot in made if slot[0] and not slot[3])
            made |= {(*slot[:2], slot[2] + turns[slot[:2]], slot[3]): value for slot, value in picks.items()}
    return legs
