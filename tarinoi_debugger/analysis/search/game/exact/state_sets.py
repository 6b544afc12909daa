"""Fixed points on a projection: the states that play may reach, and those from which it may, or surely can, go on."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from msgspec import Struct

from tarinoi_debugger.analysis.search.game.exact.key_bits import MARK, Relation
from tarinoi_debugger.analysis.search.game.exact.projection import Edge, Projection
from tarinoi_debugger.analysis.search.game.model.machine import NO, YES
from tarinoi_debugger.analysis.search.game.model.transitions import Arc, Needs
from tarinoi_debugger.analysis.search.game.playing.steering import Hop
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import Guard

_NODES_BETWEEN_SWEEPS = 3_000_000


class ModelRoute(Struct, frozen=True):
    """A route that the projection allows, from one of its roots to the `final` state. `decisive` hops write a key."""

    root: Reached
    hops: list[Hop]
    decisive: list[Hop]
    final: Needs


class _Exits:
    """The edges from a spot, by where they lead (None for the goal). The `idle` ones are joined, as a hub has many.

    `bits` are the step's own: those guessed, those chosen and those read.
    """

    def __init__(self, projection: Projection, number: int) -> None:
        space, (context, place) = projection.bits.space, projection.spots[number]
        self.idle: dict[int | None, Guard] = {}
        self.relations: list[tuple[int | None, Relation]] = []
        self.bits: tuple[Guard, ...] | None = None
        self.ruled_out = space.false
        for edge in reversed(projection.leaving[number]):
            to = None if edge.goal else edge.to
            if edge.relation:
                self.relations.append((to, edge.relation))
            else:
                self.idle[to] = self.idle.get(to, space.false) | (edge.arcs[0].when if edge.arcs else space.true)
        if place.stage not in ("begin", "end"):
            transition = projection.machine.transitions[place]
            effects = transition.effects
            read = [bit for bits in effects.state_bits.values() for bit in bits]
            self.bits = tuple(map(space.cube, (effects.guessed_bits, effects.chosen_bits, read)))
            # No real state takes an arc that the bounds rule out, so a state that would is no loss.
            for arc in transition.arcs if place.stage != "gate" else ():
                if arc not in projection.bounds.waves:
                    self.ruled_out |= projection.local(context, effects, arc.when)


class StateSets:
    """Each spot keeps the history of its set, stamped by a counter, which is what lets a route be traced back."""

    def __init__(self, projection: Projection) -> None:
        self._projection, self._bits, self._clock = projection, projection.bits, projection.clock
        self.reached = [self._bits.false] * len(projection.spots)
        self._history: defaultdict[int, list[tuple[int, Guard]]] = defaultdict(list)
        self._time = self._checks = 0
        self._exits: dict[int, _Exits] = {}
        for root, number in projection.roots:
            self.reached[number] |= projection.states_of(root)
            self._history[number] = [(0, self.reached[number])]

    def route_to_goal(self, wanted: Guard | None = None) -> ModelRoute | None:
        """Stops at the first route to the goal in a `wanted` state. Without one, `reached` is then complete."""
        question = self._projection.question
        if wanted is not None and question.marks:
            wanted &= self._bits.within({MARK: YES if question.marked else NO})
        reached, edges = self.reached, self._projection.edges
        stamps, applied = [0] * len(reached), [-1] * len(edges)
        began = -1
        while began != self._time:
            began = self._time
            self._clock.check()
            for index, edge in enumerate(edges):
                if applied[index] == stamps[edge.source]:
                    continue
                applied[index] = stamps[edge.source]
                states = reached[edge.source]
                if edge.relation:
                    self._check()
                    states = edge.relation.image(states)
                if edge.goal and wanted is not None and (found := states & wanted).satisfiable():
                    return self._trace(edge.to, found, edge)
                if not edge.final and (new := reached[edge.to] | states) != reached[edge.to]:
                    self._time += 1
                    reached[edge.to], stamps[edge.to] = new, self._time
                    self._history[edge.to].append((self._time, new))
            if question.condition and wanted is not None and (found := reached[0] & wanted).satisfiable():
                return self._trace(0, found)
        return None

    def route_to(self, states: dict[int, Guard]) -> ModelRoute:
        """To the earliest of these reached states."""
        number = min(states, key=lambda number: self._earliest(number, states[number], self._time + 1) or (0,))
        return self._trace(number, states[number])

    def may_go_on(self, watched: Collection[int]) -> list[Guard]:
        """The reached states from which some route of the projection comes to the goal."""
        winning = [self._bits.false] * len(self.reached)
        edges = [edge for edge in reversed(self._projection.edges) if edge.source in watched]
        applied: list[Guard | None] = [None] * len(edges)
        changed = True
        while changed:
            changed = False
            for index, edge in enumerate(edges):
                if (ahead := self._bits.true if edge.goal else winning[edge.to]) != applied[index]:
                    self._check()
                    applied[index] = ahead
                    states = self.reached[edge.source] & (edge.relation.preimage(ahead) if edge.relation else ahead)
                    if (new := winning[edge.source] | states) != winning[edge.source]:
                        winning[edge.source], changed = new, True
        return winning

    def can_go_on(self, watched: Collection[int]) -> list[Guard]:
        """The reached states from which the player, with luck, comes to the goal whatever the other keys hold."""
        projection = self._projection
        winning = [self._bits.false] * len(self.reached)
        sources = defaultdict(set)
        for number in watched:
            for edge in projection.leaving[number]:
                sources[edge.to].add(number)
        order = list(dict.fromkeys([*(edge.source for edge in reversed(projection.edges)), *watched]))
        waiting = set(watched)
        while waiting:
            for number in order:
                if number in waiting:
                    waiting.discard(number)
                    if winning[number] != self.reached[number]:
                        self._check()
                        new = self.reached[number] & self._forced(number, winning)
                        if new != winning[number]:
                            winning[number] = new
                            waiting |= sources[number]
        return winning

    def doubtful(self, watched: Collection[int], winning: list[Guard]) -> Iterator[tuple[str, Arc]]:
        """The arcs, each with its start, that would lead a state to a winning one if the other keys let them."""
        for number in watched:
            if (unsure := self.reached[number] & ~winning[number]).satisfiable():
                for edge in self._projection.leaving[number]:
                    ahead = self._bits.true if edge.goal else winning[edge.to]
                    if (
                        edge.arcs
                        and (unsure & (edge.relation.preimage(ahead) if edge.relation else ahead)).satisfiable()
                    ):
                        yield self._projection.spots[number][0], edge.arcs[0]

    def _forced(self, number: int, winning: list[Guard]) -> Guard:
        space = self._bits.space
        if (exits := self._exits.get(number)) is None:
            exits = self._exits[number] = _Exits(self._projection, number)
        result = sure = space.false
        for to, when in exits.idle.items():
            ahead = space.true if to is None else winning[to]
            if when.valid():
                sure |= ahead
            else:
                result |= when & ahead
        for to, relation in exits.relations:
            if (ahead := space.true if to is None else winning[to]).satisfiable():
                result |= relation.preimage(ahead, exact=True)
        if exits.bits is None or not result.satisfiable():
            return result | sure
        guessed, chosen, read = exits.bits
        return sure | (result | exits.ruled_out).forall(guessed).exists(chosen).forall(read)

    def _trace(self, number: int, states: Guard, last: Edge | None = None) -> ModelRoute:
        """Back from where the states were first reached, always to the earliest that will do."""
        bits, projection = self._bits, self._projection
        time, states = (
            (self._time + 1, states) if last else self._earliest(number, states, self._time + 1) or (0, states)
        )
        final = state = bits.one_of(states)
        states = bits.within(state)
        trail: list[tuple[Edge, Needs, Needs]] = []
        while time:
            self._check()
            ways = []
            for edge in [last] if last and not trail else self._entering[number]:
                leading = edge.relation.preimage(states) if edge.relation else states
                if way := self._earliest(edge.source, leading, time):
                    ways.append((*way, edge))
            time, before, edge = min(ways, key=lambda way: way[0])
            earlier = bits.one_of(before) if edge.relation and edge.relation.written else state
            trail.append((edge, earlier, state))
            number, states, state = edge.source, states if earlier is state else bits.within(earlier), earlier
        root = next(
            root
            for root, at in projection.roots
            if at == number and (projection.states_of(root) & states).satisfiable()
        )
        hops, decisive, start = [], [], root.state.start or ""
        for edge, earlier, later in reversed(trail):
            for index, arc in enumerate(edge.arcs[: edge.goal] if edge is last and later is final else edge.arcs):
                start = arc.source.card if arc.source.stage == "gate" else start
                hops.append(Hop(arc, start, later if index else earlier, later))
                decisive += [hops[-1]] if not index and edge.relation and edge.relation.written else []
        return ModelRoute(root, hops, decisive, final)

    def _earliest(self, number: int, states: Guard, before_time: int) -> tuple[int, Guard] | None:
        history = self._history[number]
        known = bisect_left(history, before_time, key=lambda entry: entry[0])
        if not known or not (history[known - 1][1] & states).satisfiable():
            return None
        first = bisect_left(history, True, hi=known - 1, key=lambda entry: (entry[1] & states).satisfiable())
        return history[first][0], history[first][1] & states

    @cached_property
    def _entering(self) -> defaultdict[int, list[Edge]]:
        entering = defaultdict(list)
        for edge in self._projection.edges:
            if not edge.final:
                entering[edge.to].append(edge)
        return entering

    def _check(self) -> None:
        self._clock.check()
        self._checks += 1
        machine = self._projection.machine
        manager = machine.space.manager
        if self._checks % 64 == 0 and manager.approx_num_inner_nodes() > machine.nodes_kept + _NODES_BETWEEN_SWEEPS:
            manager.gc()
            machine.nodes_kept = manager.approx_num_inner_nodes()
