"""The bound from above: what may hold at each place, in any order of dialogues and after any number of visits.

One fixed point works out two things together. `possible` has the cells that each key can take anywhere, which ignores
the order of events. `facts` has what the way to a place, within its visit, says of the state there. An arc that
neither allows is never taken, and that settles most questions without any search.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from functools import cached_property
from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple

from tarinoi_debugger.analysis.search.game.model.cells import indices
from tarinoi_debugger.analysis.search.game.model.machine import NO, YES, Machine, gate
from tarinoi_debugger.analysis.search.game.model.transitions import (
    ALWAYS,
    NO_NEEDS,
    Arc,
    Needs,
    Transition,
    after,
    hull,
)
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position

_MOST_FACTS = 24
_COST_OF_A_NEED = 6


class Edited(NamedTuple):
    """The `places` whose steps have changed since the `old` bounds, and the `keys` whose cells have."""

    old: "Bounds"
    places: set[Position]
    keys: set[BitKey]


class Bounds:
    """`waves` has each arc that may be taken, with how many rounds of writes have to come before it.

    After an edit, only the `unsettled` starts are worked out again. What was possible elsewhere still is.
    """

    def __init__(self, machine: Machine, clock: Clock, edited: Edited | None = None) -> None:
        self.machine, self._clock = machine, clock
        self.facts: dict[Position, Needs] = {}
        self.waves: dict[Arc, int] = {}
        self.first_wave: dict[tuple[BitKey, int], int] = {}
        self.leaving: dict[Position, list[Arc]] = {}
        self.entering: dict[Position, list[Arc]] = {}
        self.writers: dict[BitKey, list[Position]] = {}
        self.unsettled = set(machine.scope.starts)
        self._possible: dict[BitKey, int] = {}
        self._readers: dict[BitKey, dict[Position, None]] = {}
        self._seen_before = {card for seen in machine.scope.world.seen.values() for card in seen}
        self._seen_before |= machine.scope.under_way.seen
        self._regions: dict[str, dict[Position, int]] = {}
        if edited:
            self._take_over(*edited)
        places, arcs = len(self.facts), len(self.waves)
        self._settle(
            [place for start in machine.scope.starts if start in self.unsettled for place in self._roots(start)]
        )
        fresh = list(islice(self.waves, arcs, None))
        self._index(list(islice(self.facts, places, None)), fresh)
        if edited:
            self.unsettled.update(start for arc in fresh for start in edited.old.starts_at.get(arc.source, ()))
            self._regions = {start: each for start, each in edited.old._regions.items() if start not in self.unsettled}

    def _roots(self, start: str) -> list[Position]:
        return [gate(start), *self.machine.scope.under_way.places.get(start, ())]

    def _take_over(self, old: "Bounds", changed: set[Position], keys: set[BitKey]) -> None:
        """Keep all but what is known of the places that only the edited dialogues come to."""
        self.unsettled = {start for place in changed for start in old.starts_at.get(place, ())}
        self.unsettled.update(place.card for place in changed if place.stage == "gate")
        self.facts, self.waves, self.writers = dict(old.facts), dict(old.waves), dict(old.writers)
        self.leaving, self.entering = dict(old.leaving), dict(old.entering)
        self._possible = {key: mask for key, mask in old._possible.items() if key not in keys}
        self.first_wave = {cell: wave for cell, wave in old.first_wave.items() if cell[0] not in keys}
        self._readers = old._readers
        places = {place for start in self.unsettled for place in old._regions.get(start, ())}
        dropped = {place for place in places if self.unsettled.issuperset(old.starts_at[place])}
        for place in places - dropped:
            self.facts[place] = {key: mask for key, mask in self.facts[place].items() if key not in keys}
            self.entering[place] = [arc for arc in self.entering[place] if arc.source not in dropped]
        for place in dropped:
            del self.facts[place], self.entering[place]
            for arc in self.leaving.pop(place):
                del self.waves[arc]
        for key in {key for place in dropped for key in old.machine.transitions[place].effects.tables}:
            self.writers[key] = [place for place in self.writers[key] if place not in dropped]

    def _index(self, places: list[Position], arcs: list[Arc]) -> None:
        """Lists are replaced and never changed, since older bounds may share them."""
        transitions, waves = self.machine.transitions, self.waves
        entering: defaultdict[Position, list[Arc]] = defaultdict(list, {place: [] for place in places})
        writers: defaultdict[BitKey, list[Position]] = defaultdict(list)
        for place in dict.fromkeys([*places, *(arc.source for arc in arcs)]):
            self.leaving[place] = [arc for arc in transitions[place].arcs if arc in waves]
        for arc in arcs:
            entering[arc.to].append(arc)
        for place in places:
            for key in transitions[place].effects.tables:
                writers[key].append(place)
        self.entering |= {place: self.entering.get(place, []) + each for place, each in entering.items()}
        self.writers |= {key: self.writers.get(key, []) + each for key, each in writers.items()}

    def possible(self, key: BitKey) -> int:
        mask = self._possible.get(key)
        if mask is None:
            scope, cells = self.machine.scope, self.machine.cells(key)
            if key[0] == "variable":
                name, mask = str(key[1]), 0
                first = scope.starting_value(name)
                for value in self.machine.domains.tries(name, first) if name in scope.inputs else [first]:
                    mask |= cells.mask(value)
                for world in scope.under_way.worlds:
                    mask |= cells.mask(world.value(name, scope.story))
            elif key[0] == "seen":
                mask = NO | YES if key[1] in self._seen_before else NO
            else:
                mask = cells.every
            self._possible[key] = mask
        return mask

    def at(self, place: Position, key: BitKey) -> int:
        return self.facts[place].get(key, -1) & self.possible(key)

    def region(self, start: str) -> dict[Position, int]:
        """The places that a visit of this start may come to, each with a rough cost of getting there."""
        if start not in self._regions:
            costs: dict[Position, int] = {}
            heap = [(0, turn, place) for turn, place in enumerate(self._roots(start)) if place in self.facts]
            turn = len(heap)
            while heap:
                cost, _, place = heappop(heap)
                if place not in costs:
                    costs[place] = cost
                    for arc in self.leaving[place]:
                        if arc.to not in costs:
                            turn += 1
                            heappush(
                                heap, (cost + 1 + _COST_OF_A_NEED * self.waves[arc] * bool(arc.keys), turn, arc.to)
                            )
            self._regions[start] = costs
        return self._regions[start]

    def spent_on_entry(self, start: str) -> list[BitKey]:
        """The seen key of a card that a visit cannot get past twice, if there is one before the first real choice."""
        place, passed = gate(start), set()
        while place not in passed:
            passed.add(place)
            onward = [arc for arc in self.leaving.get(place, ()) if arc.to.stage != "end"]
            if len(onward) != 1:
                break
            if spent := [key for key, mask in hull(onward[0].alternatives).items() if key[0] == "seen" and mask == NO]:
                return spent[:1]
            place = onward[0].to
        return []

    @cached_property
    def starts_at(self) -> dict[Position, Sequence[str]]:
        """For each place, the start cards from which a visit may come there, the nearest first."""
        starts: dict[Position, Sequence[str]] = dict.fromkeys(self.facts, ())
        shared: dict[Position, list[str]] = {}
        for start in self.machine.scope.starts:
            self._clock.check()
            alone = (start,)  # Most places have one start, and a list for each would keep the garbage collector busy.
            for place in self.region(start):
                if first := starts[place]:
                    shared.setdefault(place, [*first]).append(start)
                else:
                    starts[place] = alone
        for place, several in shared.items():
            starts[place] = sorted(several, key=lambda start: self._regions[start][place])
        return starts

    @cached_property
    def to_an_end(self) -> dict[Position, int]:
        """How many arcs lie between each place and the nearest ending."""
        distances = {place: 0 for place in self.facts if place.stage == "end"}
        queue = deque(distances)
        while queue:
            place = queue.popleft()
            for arc in self.entering[place]:
                if arc.source not in distances:
                    distances[arc.source] = distances[place] + 1
                    queue.append(arc.source)
        return distances

    def _settle(self, roots: list[Position]) -> None:
        transitions, facts = self.machine.transitions, self.facts
        places = list(transitions)
        ranks = {place: rank for rank, place in enumerate(places)}
        earlier, readers = self._readers, defaultdict[BitKey, dict[Position, None]](dict)
        facts.update(dict.fromkeys(roots, NO_NEEDS))
        waiting, wave, turn = {ranks[place] for place in roots}, 0, 0
        while waiting:
            heap, written = sorted(waiting), dict[BitKey, int]()
            while heap:
                if (turn := turn + 1) % 1024 == 0:
                    self._clock.check()
                waiting.discard(rank := heappop(heap))
                place = places[rank]
                transition = transitions[place]
                for key in transition.effects.state_bits:
                    readers[key][place] = None
                for arc in transition.arcs:
                    known = self._along(arc, transition, facts[place], written)
                    if known is None:
                        continue
                    self.waves.setdefault(arc, wave)
                    old = facts.get(arc.to)
                    if old is None or (old and old is not known and (known := hull([old, known])) != old):
                        facts[arc.to] = known
                        if (rank := ranks[arc.to]) not in waiting:
                            waiting.add(rank)
                            heappush(heap, rank)
            wave += 1
            for key, mask in written.items():
                if fresh := mask & ~self.possible(key):
                    self._possible[key] |= fresh
                    self.first_wave.update({(key, cell): wave for cell in indices(fresh)})
                    for reading in (earlier, readers):
                        waiting.update(ranks[place] for place in reading.get(key, ()) if place in facts)
        self._readers = earlier | {key: earlier.get(key, {}) | places for key, places in readers.items()}

    def _along(self, arc: Arc, transition: Transition, known: Needs, written: dict[BitKey, int]) -> Needs | None:
        """What is known after the arc, or None if it cannot be taken."""
        effects = transition.effects
        if arc.alternatives is not ALWAYS:
            possible = self.possible
            allowed = [
                needs
                for needs in arc.alternatives
                if all(mask & known.get(key, -1) & possible(key) for key, mask in needs.items())
            ]
            if not allowed:
                return None
            if needed := hull(allowed):
                known = {
                    **known,
                    **{key: mask & known.get(key, -1) for key, mask in needed.items() if key[0] != "trail"},
                }
        if not (effects.tables or (known and "answer" in effects.resets)):
            return known
        result = {key: mask for key, mask in known.items() if key[0] not in effects.resets}
        for key, table in effects.tables.items():
            # A step that does not read the key is not looked at again when more of its cells become possible.
            reached = after(table, known.get(key, -1) & self.possible(key)) if key in effects.state_bits else table[0]
            written[key] = written.get(key, 0) | reached
            result.pop(key, None)
            if key[0] != "trail":
                result[key] = reached
        return dict(list(result.items())[-_MOST_FACTS:]) if len(result) > _MOST_FACTS else result
