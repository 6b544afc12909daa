"""Plays toward a place as a player with a guide would: from a false condition to the cards that write its variable,
and from those to their own conditions. It is quick and may fail, and then says what stood in its way.
"""

from collections.abc import Container, Iterator
from heapq import heappop, heappush
from itertools import count

from msgspec import Struct

from tarinoi_debugger.analysis.search.game.model.cells import indices
from tarinoi_debugger.analysis.search.game.model.machine import absolute, gate, relative
from tarinoi_debugger.analysis.search.game.model.symbolic_step import RESET_TO
from tarinoi_debugger.analysis.search.game.model.transitions import ALWAYS, NO_NEEDS, Arc, Needs, after, before
from tarinoi_debugger.analysis.search.game.playing.laps import lap_is_steady, leap
from tarinoi_debugger.analysis.search.game.playing.playthroughs import place_of
from tarinoi_debugger.analysis.search.game.playing.steering import Hop, Steering
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position

_HOPELESS = 1 << 30
_UNMET, _FOR_EACH_WAVE, _ASSUMED = 16, 8, 200
_GREED = 2
_DEEPEST = 40
_BASES = 2
_RESET = 1
"""The mask of the cell that a reset leaves."""


class _Path(Struct, gc=False):
    """Hops, as a chain from the first to the last, and the node that they can be played from, if one is known."""

    hop: Hop
    rest: "_Path | None"
    origin: Reached | None = None

    def hops(self) -> list[Hop]:
        hops, path = [self.hop], self.rest
        while path:
            hops.append(path.hop)
            path = path.rest
        return hops


class Planner:
    """`obstacles` are the keys that stood in the way of the last attempt, those nearest to its goal first."""

    def __init__(self, steering: Steering) -> None:
        self._steering, self._play, self._bounds = steering, steering.play, steering.bounds
        self._transitions = steering.machine.transitions
        self._layers: dict[tuple[BitKey, int], list[int]] = {}
        self.obstacles: dict[BitKey, None] = {}
        self._avoiding: Container[Position] = ()
        self._clock, self._effort = Clock(0), 0

    def attempt(self, clock: Clock, effort: int, avoiding: Container[Position] = ()) -> "Planner":
        """`effort` is roughly how many places it may look at."""
        self._clock, self._effort, self._avoiding, self.obstacles = clock, effort, avoiding, {}
        return self

    def take(self, arc: Arc, start: str, needs: Needs = NO_NEEDS) -> Reached | None:
        """Take the arc in a visit of `start`, going on from whichever playthrough suits best."""
        root = self._play.root
        path = self._work_back(root, arc, start, needs, anywhere=True)
        if path is None:
            return None
        if path.origin:
            node, refused = self._steering.follow(path.origin, path.hops())
            if not refused:
                return node
        bases = (self._holding(key, path.hop.before[key]) for key in self._unmet(root, path.hop.before, anew=True))
        for base in [*[base for base in bases if base][:_BASES], root]:
            if taken := self.take_from(base, arc, start, needs):
                return taken
        return None

    def take_from(self, node: Reached, arc: Arc, start: str, needs: Needs, depth: int = 0) -> Reached | None:
        """Go on from the node, and take the arc so that the needs hold after it."""
        steering, established, staying = self._steering, set[tuple[BitKey, int]](), False
        while depth < _DEEPEST and (path := self._work_back(node, arc, start, needs, staying=staying)):
            wanted, anew = path.hop.before, path.hop.arc.source.stage == "gate"
            unmet = self._unmet(node, wanted, anew=anew)
            keeping = {key: mask for key, mask in wanted.items() if key not in unmet and key[0] not in RESET_TO}
            if not unmet:
                ready = steering.leave(node, keeping, self._avoiding) if anew and node.state.in_visit else node
                if ready is None:
                    self.obstacles |= dict.fromkeys(keeping)
                    if staying := node.state.start == start:
                        continue
                    return None
                hops = path.hops()
                self._effort -= len(hops)
                node, refused = steering.follow(ready, hops)
                return None if refused else node
            key = unmet[0]
            further = (
                None
                if (key, wanted[key]) in established
                else self._establish(node, key, wanted[key], keeping, depth + 1)
            )
            if further is None:
                self.obstacles = dict.fromkeys([key, *self.obstacles, *keeping])
                return None
            established.add((key, wanted[key]))
            node = further
        return None

    def _holding(self, key: BitKey, mask: int) -> Reached | None:
        values = self._play.holding.get(str(key[1]), {}) if key[0] == "variable" else {}
        cells = self._steering.machine.cells(key)
        return next((node for (_, value), node in values.items() if cells.mask(value) & mask), None)

    def _unmet(self, node: Reached, needs: Needs, *, anew: bool) -> list[BitKey]:
        """The hardest first."""
        unmet = [key for key, mask in needs.items() if not self._steering.mask(node, key, anew=anew) & mask]
        return sorted(unmet, key=lambda key: -self._wave(key, needs[key]))

    def _wave(self, key: BitKey, mask: int) -> int:
        key = relative(key)
        return min(
            (self._bounds.first_wave.get((key, cell), 0) for cell in indices(mask & self._bounds.possible(key))),
            default=0,
        )

    def _establish(self, node: Reached, key: BitKey, mask: int, keeping: Needs, depth: int) -> Reached | None:
        """Write the key, again and again if need be, until it is within the mask."""
        steering, layers = self._steering, self._layers_around(key, mask)
        visited, laps = 0, [node]
        while not (now := steering.mask(node, key)) & mask:
            visited |= now
            away = next((index for index, layer in enumerate(layers) if layer & now), 0)
            effort = self._effort
            for wanted in (layers[away - 1], layers[-1] & ~visited & ~layers[away - 1]) if away else ():
                taken = (
                    self.take_from(node, arc, start, {**keeping, key: wanted}, depth)
                    for arc, start in self._writing(node, key, now, wanted)
                )
                if further := next(filter(None, taken), None):
                    break
            else:
                return None
            laps = [*laps[-2:], further]
            if steering.mask(further, key) == now:
                # The cell is a span of numbers, and laps that gain are worth going on with.
                if key[0] != "variable" or further.world.variables.get(str(key[1])) == node.world.variables.get(
                    str(key[1])
                ):
                    return None
                if lap_is_steady(steering, laps):
                    self._effort, laps[-1] = effort, leap(steering, laps)
            node = laps[-1]
        return node

    def _writing(self, node: Reached, key: BitKey, now: int, wanted: int) -> Iterator[tuple[Arc, str]]:
        bounds, named = self._bounds, relative(key)
        for place in bounds.writers.get(named, ()):
            if (
                self._effort > 0
                and after(self._transitions[place].effects.tables[named], now & bounds.at(place, named)) & wanted
            ):
                starts = bounds.starts_at[place]
                playing = [str(key[2])] if key[0] == "seen" else [node.state.start or "", *starts[:2]]
                for start in dict.fromkeys(each for each in playing if each and place in bounds.region(each)):
                    yield from ((arc, start) for arc in bounds.leaving[place] if place not in self._avoiding)

    def _layers_around(self, key: BitKey, mask: int) -> list[int]:
        """The cells from which no write, at most one, at most two and so on may bring the key within the mask."""
        key = relative(key)
        if (key, mask) not in self._layers:
            bounds, layers = self._bounds, [mask]
            writes = {
                (self._transitions[p].effects.tables[key], bounds.at(p, key)) for p in bounds.writers.get(key, ())
            }
            is_input = key[0] == "variable" and key[1] in self._play.scope.inputs
            while True:
                wider = bounds.possible(key) if is_input and layers[-1] & self._steering.telling(key) else 0
                for table, origins in writes:
                    wider |= before(table, layers[-1]) & origins
                if not wider & ~layers[-1]:
                    break
                layers.append(layers[-1] | wider)
            self._layers[key, mask] = layers
        return self._layers[key, mask]

    def _work_back(
        self, node: Reached, last: Arc, start: str, needs: Needs, *, anywhere: bool = False, staying: bool = False
    ) -> _Path | None:
        """A path that ends in the arc, from the node's own place, the start card or, if `anywhere`, a fitting node.

        If `staying`, it begins no new visit.
        """
        self._clock.check()
        steering, entering, region = self._steering, self._bounds.entering, self._bounds.region(start)
        here = place_of(node) if node.state.in_visit and node.state.start == start else None
        costs: dict[tuple[BitKey, int], int] = {}

        def cost_of(needs: Needs) -> int:
            total = 0
            for need in needs.items():
                if (cost := costs.get(need)) is None:
                    cost = costs[need] = self._cost(node, *need)
                total += cost
            return total

        heap: list[tuple[int, int, int, int, _Path]] = []
        closed = {gate(start)} if staying else set()
        turn = count()
        arcs, path, length, cost = [last], None, 0, cost_of(needs)
        while self._effort > 0:
            for arc in arcs:
                source = arc.source
                if source in closed or source not in region or (path and source in self._avoiding):
                    continue
                options = self._needed_before(arc, start, needs)
                if options:
                    earlier = options[0] if len(options) == 1 else min(options, key=cost_of)
                    price = cost if earlier is needs else cost_of(earlier)
                    if price < _HOPELESS:
                        longer = _Path(Hop(arc, start, earlier, needs), path)
                        heappush(
                            heap, (length + price + _GREED * region[source], -next(turn), length + 1, price, longer)
                        )
            while heap and heap[0][-1].hop.arc.source in closed:
                heappop(heap)
            if not heap:
                break
            _, _, length, cost, path = heappop(heap)
            self._effort -= 1
            place, needs = path.hop.arc.source, path.hop.before
            for stand in self._play.stands.get(place, ()) if anywhere else ():
                if stand.state.start == start and steering.meets(stand, needs):
                    path.origin = stand
                    return path
            if place.stage == "gate" or (place == here and self._can_go_on(node, needs)):
                return path
            closed.add(place)
            arcs = entering[place]
        return None

    def _can_go_on(self, node: Reached, needs: Needs) -> bool:
        """Whether the needs can come to hold without a new visit."""
        inputs = self._play.scope.inputs
        fixed = (key for key in needs if key[0] in RESET_TO or (key[0] == "variable" and key[1] in inputs))
        return all(self._steering.mask(node, key) & needs[key] for key in fixed)

    def _cost(self, node: Reached, key: BitKey, mask: int) -> int:
        if key[0] in RESET_TO:
            return 0
        steering = self._steering
        now = steering.mask(node, key, as_is=True)
        if now & mask:
            return 0
        if steering.mask(node, key, anew=True) & mask:
            return _ASSUMED
        if now & self._layers_around(key, mask)[-1]:
            return _UNMET + _FOR_EACH_WAVE * self._wave(key, mask)
        self.obstacles[key] = None
        return _HOPELESS

    def _needed_before(self, arc: Arc, start: str, needs: Needs) -> list[Needs]:
        """Each way in which the arc can be taken so that the needs hold after it."""
        effects = self._transitions[arc.source].effects
        if needs and (effects.tables or effects.resets):
            written = {absolute(key, start): table for key, table in effects.tables.items()}
            if any(key in written or key[0] in effects.resets for key in needs):
                earlier = {}
                for key, mask in needs.items():
                    possible = -1
                    if key in written:
                        possible = self._bounds.at(arc.source, relative(key))
                        mask = before(written[key], mask) & possible
                    elif key[0] in effects.resets and effects.resets[str(key[0])].valid():
                        mask = -1 if mask & _RESET else 0
                    if not mask:
                        self.obstacles[key] = None
                        return []
                    if mask != possible:
                        earlier[key] = mask
                needs = earlier
        if arc.alternatives is ALWAYS:
            return [needs]
        options: list[Needs] = []
        for alternative in arc.alternatives:
            merged = dict(needs)
            for key, mask in alternative.items():
                named = absolute(key, start)
                merged[named] = mask = mask & merged.get(named, -1)
                if not mask & self._bounds.at(arc.source, key):
                    self.obstacles[named] = None
                    break
            else:
                options.append(merged)
        return options
