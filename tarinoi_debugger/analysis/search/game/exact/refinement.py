"""The exact method: ask a projection, and if its route does not replay, track what stopped it and ask again.

A proof on a projection holds for the game. Each round tracks more, so in the end the projection is the game itself.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from msgspec import Struct

from tarinoi_debugger.analysis.search.game.exact.key_bits import MARK
from tarinoi_debugger.analysis.search.game.exact.projection import Projection
from tarinoi_debugger.analysis.search.game.exact.state_sets import ModelRoute, StateSets
from tarinoi_debugger.analysis.search.game.model.machine import absolute, arrivals, relative
from tarinoi_debugger.analysis.search.game.model.symbolic_step import RESET_TO
from tarinoi_debugger.analysis.search.game.model.transitions import Arc, hull
from tarinoi_debugger.analysis.search.game.playing.planner import Planner
from tarinoi_debugger.analysis.search.game.playing.steering import Hop, Steering
from tarinoi_debugger.analysis.search.game.questions import Question, answer_along
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey, Guard
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position

Keys = dict[BitKey, None]
"""The keys tracked so far. The caller keeps them, so that a later try goes on where this one stopped."""

_EFFORT_FOR_A_HOP = 5000
_MOST_OBSTACLES = 4
_LARGEST_CONE = 48
_LOOK_BACK = 12


class Blurred(GaveUp):
    """The model allows a route that play does not, and tracking more would not help."""


class Loss(Struct, frozen=True):
    """A playthrough after which the goal is out of reach. `is_lost` is sure of each node that it says yes to."""

    node: Reached
    is_lost: Callable[[Reached], bool]


class Refiner:
    """Without a `planner`, only the projection's own route is tried."""

    def __init__(self, steering: Steering, planner: Planner | None) -> None:
        self._steering, self._planner = steering, planner
        self._bounds, self._machine = steering.bounds, steering.machine

    def reach(self, question: Question, keys: Keys, clock: Clock, roots: Sequence[Reached]) -> Reached | None:
        """A playthrough from one of the roots that answers the question, or None if there is none."""
        steering, machine = self._steering, self._machine
        test = machine.test(question.condition) if question.condition else None
        if test and not test.arcs:
            return None
        keys |= self._widened(test.effects.state_bits if test else ())
        if not keys:
            keys |= self._widened(
                key for place in sorted(question.places, key=repr) for key in self._guarding(place, question.start)
            )
            starts = [question.start] if question.start else self._starts_of(question)
            keys |= {absolute(key, start): None for start in starts for key in self._bounds.spent_on_entry(start)}
        while True:
            projection = Projection(steering, question, keys, roots, clock)
            wanted = machine.space.true
            if test:
                wanted = projection.local("", test.effects, test.arcs[0].when)
                wanted = wanted.exists(machine.space.cube([*test.effects.guessed_bits, *test.effects.chosen_bits]))
            if (route := StateSets(projection).route_to_goal(wanted)) is None:
                return None

            def answer(node: Reached, route: ModelRoute = route) -> Reached | None:
                return answer_along(steering, question, [route.root] * bool(test) + node.route(route.root), route.final)

            avoiding = frozenset() if question.marked else arrivals(question.marks)
            if found := self._replay(route, keys, clock, avoiding, answer):
                return found

    def lose(self, question: Question, keys: Keys, clock: Clock, traps: Collection[str] = ()) -> Loss | None:
        """A playthrough that has not met the goal and no longer can, or None if there is none.

        A visit of any start card but the `traps` is known to be able to end.
        """
        steering, play = self._steering, self._steering.play
        while True:
            projection = Projection(steering, question, keys, [play.root], clock, traps, stopping=not question.ends)
            sets = StateSets(projection)
            sets.route_to_goal()
            watched = {
                number
                for number, (start, place) in enumerate(projection.spots)
                if not question.ends or (start == question.start and place.stage not in ("gate", "end"))
            }
            # A start that the game does not allow is only not taken.
            judged = [number for number in sorted(watched) if projection.spots[number][1].stage != "gate"]
            sure = sets.can_go_on(watched)
            if all(sure[number] == sets.reached[number] for number in judged):
                return None
            possible = sets.may_go_on(watched)
            lost = {
                number: states
                for number in judged
                if (states := sets.reached[number] & ~possible[number]).satisfiable()
            }
            if not lost:
                doubts = list(sets.doubtful(sorted(watched), sure))
                self._track(keys, *(self._cone(self._read_by(doubts, how), keys) for how in range(3)))
                continue
            route, is_lost = sets.route_to(lost), _Lost(projection, lost)

            def answer(node: Reached, route: ModelRoute = route, is_lost: _Lost = is_lost) -> Reached | None:
                inputs = [str(key[1]) for key in route.final if key[0] == "variable" and key[1] in play.scope.inputs]
                node = play.having_set(node, steering.wishing(route.final), inputs) or node
                untouched = question.ends or not answer_along(steering, question, node.route())
                return node if untouched and is_lost(node) else None

            if found := self._replay(route, keys, clock, question.places, answer):
                return Loss(found, is_lost)

    def _replay(
        self,
        route: ModelRoute,
        keys: Keys,
        clock: Clock,
        avoiding: Collection[Position],
        answer: Callable[[Reached], Reached | None],
    ) -> Reached | None:
        """The answer that real play gives along the route. If it gives none, more keys are tracked."""
        stopped, refused = self._steering.follow(route.root, route.hops)
        if found := answer(stopped):
            return found
        obstacles: list[BitKey] = []
        if self._planner and route.hops:
            # Only the writes and the last hop matter to the keys, so the planner may take any way between them.
            node: Reached | None = route.root
            lasting = [hop for hop in route.decisive if any(self._changes(hop, key) for key in hop.after)]
            for hop in [*lasting, *[route.hops[-1]] * (not lasting or lasting[-1] is not route.hops[-1])]:
                needs = {key: mask for key, mask in hop.after.items() if key[0] not in (*RESET_TO, "saved", MARK[0])}
                planner = self._planner.attempt(clock, _EFFORT_FOR_A_HOP, avoiding)
                if not (node := node and planner.take_from(node, hop.arc, hop.start, needs)):
                    obstacles = list(planner.obstacles)
                    break
            if node and (found := answer(node)):
                return found
        played = route.hops[: route.hops.index(refused[-1]) + 1] if refused else route.hops
        arcs = [(hop.start, hop.arc) for hop in refused]
        self._track(
            keys,
            [key for key in obstacles if key not in keys][:_MOST_OBSTACLES],
            self._widened(key for key in obstacles[:1] if key in keys),
            self._violated(stopped, refused, keys),
            self._read_by(arcs, 1),
            self._read_by([(hop.start, hop.arc) for hop in played], 2),
        )
        return None

    def _starts_of(self, question: Question) -> list[str]:
        starts = (start for place in question.places for start in self._bounds.starts_at.get(place, ()))
        return sorted(set(starts))[:_MOST_OBSTACLES]

    @staticmethod
    def _changes(hop: Hop, key: BitKey) -> bool:
        return key[0] not in RESET_TO and hop.before[key] != hop.after[key]

    def _track(self, keys: Keys, *candidates: Iterable[BitKey]) -> None:
        """Add the first of the candidates that has something new."""
        for each in candidates:
            if fresh := [key for key in each if key not in keys]:
                keys |= dict.fromkeys(fresh)
                return
        domains = self._machine.domains
        blurred = [str(key[1]) for key in keys if key[0] == "variable" and self._machine.cells(key).blurred]
        if domains.vague:
            raise Blurred(
                f"{min(domains.vague)} has no stub, and may return too many values; give it one", curable=True
            )
        if blurred:
            raise Blurred(f"{min(blurred)} takes too many values", curable=True)
        raise Blurred("a route that the search found did not replay")

    def _violated(self, node: Reached, hops: Sequence[Hop], keys: Keys) -> Iterator[BitKey]:
        """The fewest keys that keep the node from each hop."""
        for hop in hops:
            anew = hops[0].arc.source.stage == "gate"
            named = [{absolute(key, hop.start): mask for key, mask in needs.items()} for needs in hop.arc.alternatives]
            wrong = [
                [key for key, mask in needs.items() if not self._steering.mask(node, key, anew=anew) & mask]
                for needs in named
            ]
            # An alternative that a tracked key rules out was not the one that the projection took.
            yield from min([each for each in wrong if keys.keys().isdisjoint(each)], key=len, default=[])

    def _read_by(self, arcs: Iterable[tuple[str, Arc]], how: int) -> Iterator[BitKey]:
        """What the arcs surely need (0), what their guards depend on (1), or all that their steps read (2)."""
        for start, arc in arcs:
            effects = self._machine.transitions[arc.source].effects
            for key in (hull(arc.alternatives), arc.keys, effects.state_bits)[how]:
                yield from self._named(key, arc.source, start)

    def _named(self, key: BitKey, place: Position, start: str | None) -> list[BitKey]:
        if key[0] != "seen":
            return [key]
        return [absolute(key, each) for each in ([start] if start else self._bounds.starts_at[place])]

    def _guarding(self, place: Position, start: str | None = None) -> list[BitKey]:
        """What the nearest guard before the place needs."""
        for _ in range(_LOOK_BACK):
            arcs = self._bounds.entering.get(place, [])
            needed = [key for arc in arcs[:_LOOK_BACK] for key in hull(arc.alternatives) if key[0] != "trail"]
            if needed or len(arcs) != 1:
                return [named for key in needed for named in self._named(key, place, start)[:_MOST_OBSTACLES]]
            place = arcs[0].source
        return []

    def _widened(self, keys: Iterable[BitKey]) -> Keys:
        """With what guards each addition to a counter. Else each reward of many would take a round of its own."""
        widened = dict.fromkeys(keys)
        for key in list(widened):
            for place in self._bounds.writers.get(key, ()) if key[0] == "variable" else ():
                if key in self._machine.transitions[place].effects.state_bits:
                    widened |= dict.fromkeys(self._guarding(place))
        return widened

    def _cone(self, keys: Iterable[BitKey], tracked: Keys) -> Iterator[BitKey]:
        """With what guards their writes, and so on, while that stays small."""
        cone = list(dict.fromkeys(key for key in keys if key not in tracked))
        known = set(cone)
        for key in cone:
            yield key
            for place in self._bounds.writers.get(relative(key), ()) if key[0] == "variable" else ():
                fresh = [each for each in self._guarding(place) if each not in known and each not in tracked]
                if len(cone) + len(fresh) <= _LARGEST_CONE:
                    known.update(fresh)
                    cone += fresh


class _Lost:
    def __init__(self, projection: Projection, lost: dict[int, Guard]) -> None:
        self._projection, self._lost = projection, dict(lost)
        if 0 in lost:
            # Between visits the projection still has the last one's answers, which the next will not inherit.
            stale = (bit for key, bits in projection.bits.now.items() if key[0] in RESET_TO for bit in bits)
            self._lost[0] = lost[0].exists(projection.machine.space.cube(stale))

    def __call__(self, node: Reached) -> bool:
        projection = self._projection
        number = projection.number_ahead(node)
        lost = None if number is None else self._lost.get(number)
        return lost is not None and projection.states_of(node, as_is=True).imp(lost).valid()
