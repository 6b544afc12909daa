"""The game as it looks to a few keys: a small graph whose edges are BDD relations on those keys alone.

Every other key may be anything at each step, and a dialogue that neither writes a key nor holds the goal is left
out. So this allows all that the game does, and perhaps more.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct
from oxidd.bdd import BDDFunction

from tarinoi_debugger.analysis.search.game.exact.key_bits import MARK, KeyBits, Relation
from tarinoi_debugger.analysis.search.game.model.bounds import Bounds
from tarinoi_debugger.analysis.search.game.model.machine import YES, absolute, gate, relative
from tarinoi_debugger.analysis.search.game.model.symbolic_step import RESET_TO
from tarinoi_debugger.analysis.search.game.model.transitions import Arc, Effects
from tarinoi_debugger.analysis.search.game.playing.playthroughs import place_of
from tarinoi_debugger.analysis.search.game.playing.steering import Steering
from tarinoi_debugger.analysis.search.game.questions import Question
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey, Guard
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import BEGIN, Position

Spot = tuple[str, Position]
"""A place in a visit of a start card. The start is empty where no key and no goal tells the starts apart."""

BETWEEN: Spot = ("", BEGIN)
_CROWD = 6


class Edge(Struct, eq=False, gc=False):
    """Only its first arc matters to the keys, and the others lead on. Without a `relation` it does nothing.

    `goal` counts the arcs up to the one that meets the goal, if one does. A `final` edge leads no further.
    """

    source: int
    to: int
    arcs: Sequence[Arc] = ()
    relation: Relation | None = None
    goal: int = 0
    final: bool = False


def starts_concerned(bounds: Bounds, question: Question, keys: Collection[BitKey], whole: Collection[str]) -> list[str]:
    """The dialogues that write a key or hold the goal."""
    lasting = (key for key in keys if key[0] != "seen" and key[0] not in RESET_TO)
    places = [place for key in lasting for place in bounds.writers.get(key, ())]
    places += [] if question.start else [place for place in question.places if place in bounds.leaving]
    starts = {start for place in places for start in bounds.starts_at[place]}.union(_own_starts(question, keys), whole)
    return [start for start in bounds.machine.scope.starts if start in starts]


def _own_starts(question: Question, keys: Collection[BitKey]) -> set[str]:
    return {str(key[2]) for key in keys if key[0] == "seen"} | ({question.start} if question.start else set())


class Projection:
    """`spots` are numbered from `BETWEEN`, and `edges` are in an order in which few passes settle them.

    `whole` are start cards to keep in any case. If `stopping`, play is not followed past the goal.
    """

    def __init__(
        self,
        steering: Steering,
        question: Question,
        keys: Collection[BitKey],
        roots: Sequence[Reached],
        clock: Clock,
        whole: Collection[str] = (),
        *,
        stopping: bool = False,
    ) -> None:
        self.steering, self.question, self.clock, self._stopping = steering, question, clock, stopping
        self.bounds, self.machine = steering.bounds, steering.machine
        self._own = _own_starts(question, keys)
        self._stalling = {start for start in self._own if self._can_stall(start)}
        self.bits = KeyBits(self.machine, self._ordered(keys))
        self._kinds = {key[0] for key in keys}
        self.spots: list[Spot] = [BETWEEN]
        self.numbers = {BETWEEN: 0}
        self.leaving: list[list[Edge]] = [[]]
        self._lay_out_between(starts_concerned(self.bounds, question, keys, whole))
        self.roots = [(root, self._number(spot)) for root in roots if (spot := self.spot_of(root))]
        for number, spot in enumerate(self.spots):
            if number:
                self.leaving[number] = list(self._edges(number, spot))
            if number % 256 == 0:
                clock.check()
        self.edges = self._schedule()

    def spot_of(self, node: Reached) -> Spot | None:
        if not node.state.in_visit:
            return BETWEEN
        place = place_of(node)
        return (self._context(node.state.start or ""), place) if place and place in self.bounds.leaving else None

    def number_ahead(self, node: Reached) -> int | None:
        """The spot that the node stands at, or comes to with no choice, no change and no goal on the way."""
        if (spot := self.spot_of(node)) is None:
            return None
        if spot in self.numbers:
            return self.numbers[spot]
        context, onward = spot[0], self.bounds.leaving[spot[1]]
        arcs = self._run_on(context, onward[0]) if len(onward) == 1 and self._is_idle(*spot) else []
        if not arcs or any(self._meets_goal(context, arc) for arc in arcs):
            return None
        is_over = arcs[-1].to.stage == "end" and context not in self._stalling
        return 0 if is_over else self.numbers.get((context, arcs[-1].to))

    def states_of(self, node: Reached, *, as_is: bool = False) -> Guard:
        masks = {key: self.steering.mask(node, key, as_is=as_is) for key in self.bits.keys if key != MARK}
        return self.bits.within({**masks, MARK: 1} if self.question.marks else masks)

    def local(self, context: str, effects: Effects, guard: Guard) -> Guard:
        """A step's guard, with the bits of the keys here in place of the step's own."""
        now, manager = self.bits.now, self.machine.space.manager
        pairs = [
            (bit, manager.var(ours))
            for key, bits in effects.state_bits.items()
            if (named := absolute(key, context)) in now
            for bit, ours in zip(bits, now[named], strict=True)
        ]
        return guard.substitute(BDDFunction.make_substitution(pairs)) if pairs else guard

    def _context(self, start: str) -> str:
        return start if start in self._own else ""

    def _can_stall(self, start: str) -> bool:
        forgetting = self.machine.scope.forgetting
        return bool(forgetting) and any(place.cause in forgetting for place in self.bounds.region(start))

    def _ordered(self, keys: Collection[BitKey]) -> list[BitKey]:
        """Keys that are known together where one is written lie together, below those that many share."""
        bounds, near = self.bounds, {key: dict[BitKey, None]() for key in keys}
        by_name: dict[BitKey, list[BitKey]] = {}
        for key in keys:
            by_name.setdefault(relative(key), []).append(key)
        for key in keys:
            for place in bounds.writers.get(relative(key), ()) if key[0] not in RESET_TO else ():
                for other in (each for name in bounds.facts[place] for each in by_name.get(name, ())):
                    near[key][other] = near[other][key] = None
        order = dict.fromkeys(key for key in keys if len(near[key]) > _CROWD)
        stack = list(keys)[::-1]
        while stack:
            if (key := stack.pop()) not in order:
                order[key] = None
                stack += reversed(near[key])
        twins = (
            [key, ("saved", *key[1:])] if key[0] == "seen" and key[2] in self._stalling else [key] for key in order
        )
        return [*[MARK] * bool(self.question.marks), *(key for pair in twins for key in pair)]

    def _number(self, spot: Spot) -> int:
        if (number := self.numbers.get(spot)) is None:
            number = self.numbers[spot] = len(self.spots)
            self.spots.append(spot)
            self.leaving.append([])
        return number

    def _lay_out_between(self, starts: list[str]) -> None:
        bits = self.bits
        for key in bits.keys:
            if key[0] == "variable" and key[1] in self.machine.scope.inputs:
                setting = bits.becomes(key, self.steering.telling(key)) | bits.copies(key, key)
                self.leaving[0].append(Edge(0, 0, relation=Relation(bits, setting, [key])))
        self.leaving[0] += [Edge(0, self._number((self._context(start), gate(start)))) for start in starts]

    def _edges(self, number: int, spot: Spot) -> Iterator[Edge]:
        (context, place), bits = spot, self.bits
        if place.stage == "end":
            # A stall loses the visit's seen set, and any other ending saves it.
            kinds = ("seen", "saved") if place.cause in self.machine.scope.forgetting else ("saved", "seen")
            written, copying = [key for key in bits.keys if key[0] == kinds[0] and key[2] == context], bits.true
            for key in written:
                copying &= bits.copies(key, (kinds[1], *key[1:]))
            yield Edge(number, 0, relation=Relation(bits, copying, written) if written else None)
            return
        effects = self.machine.transitions[place].effects
        written, writing = self._writing(context, place, effects)
        for arc in self.bounds.leaving[place]:
            relation = None
            if written or any(absolute(key, context) in bits.now for key in arc.keys):
                relation = Relation(bits, self.local(context, effects, arc.when & writing), written, effects)
            arcs = self._run_on(context, arc)
            goal = next((count for count, each in enumerate(arcs, 1) if self._meets_goal(context, each)), 0)
            to, final = arcs[-1].to, bool(goal) and self._stopping
            is_over = final or (to.stage == "end" and context not in self._stalling)
            yield Edge(number, 0 if is_over else self._number((context, to)), arcs, relation, goal, final)

    def _writing(self, context: str, place: Position, effects: Effects) -> tuple[list[BitKey], Guard]:
        bits, written, writing = self.bits, [], self.bits.true
        for key, cases in effects.writes.items():
            if (named := absolute(key, context)) in bits.now:
                written.append(named)
                writing &= bits.takes(named, cases)
        for kind, when in effects.resets.items():
            for key in bits.keys if kind in self._kinds else ():
                if key[0] == kind and key not in effects.writes:
                    written.append(key)
                    writing &= when.ite(bits.becomes(key, 1), bits.copies(key, key))
        if self._marks(place):
            written.append(MARK)
            writing &= bits.becomes(MARK, YES)
        return written, writing

    def _marks(self, place: Position) -> bool:
        return place.card in self.question.marks and place.stage in ("enter", "choose")

    def _is_idle(self, context: str, place: Position) -> bool:
        effects = self.machine.transitions[place].effects
        if self._marks(place) or not self._kinds.isdisjoint(effects.resets):
            return False
        return not (effects.tables and any(absolute(key, context) in self.bits.now for key in effects.tables))

    def _run_on(self, context: str, arc: Arc) -> list[Arc]:
        """The arc, and those after it that are the only way on and change none of the keys."""
        arcs, passed = [arc], set[Position]()
        while len(onward := self.bounds.leaving[place := arcs[-1].to]) == 1 and place not in passed:
            if (context, place) in self.numbers or not self._is_idle(context, place):
                break
            passed.add(place)
            arcs.append(onward[0])
        return arcs

    def _meets_goal(self, context: str, arc: Arc) -> bool:
        question, source = self.question, arc.source
        if question.condition:
            says = source.stage == "enter" and self.machine.scope.cards[source.card].kind == "line"
            return says or arc.to.stage in ("choose", "end")
        found = arc.to.stage == "end" if question.ends else arc.to in question.places
        return found and question.start in (None, context)

    def _schedule(self) -> list[Edge]:
        """Joins in reverse postorder, each followed at once by all that hangs on it alone.

        So a join is reached from all sides before it is left, and each topic of a hub builds on the last.
        """
        leaving = [self._distinct(edges) for edges in self.leaving]
        postorder, visited = [], {0}
        stack = [(0, iter([*reversed(leaving[0]), *(Edge(0, number) for _, number in self.roots)]))]
        while stack:
            if (edge := next(stack[-1][1], None)) is None:
                postorder.append(stack.pop()[0])
            elif edge.to not in visited:
                visited.add(edge.to)
                stack.append((edge.to, reversed(leaving[edge.to])))
        ways_in = Counter(edge.to for edges in leaving for edge in edges)
        ways_in.update(number for _, number in self.roots for _ in range(2))
        gates = {edge.to: edge for edge in leaving[0] if edge.to}
        order = [edge for edge in leaving[0] if not edge.to]
        for number in reversed(postorder[:-1]):
            waiting = [gates[number]] if number in gates else leaving[number][::-1] if ways_in[number] > 1 else []
            while waiting:
                order.append(edge := waiting.pop())
                if edge.to and ways_in[edge.to] == 1:
                    waiting += reversed(leaving[edge.to])
        return order

    @staticmethod
    def _distinct(edges: list[Edge]) -> list[Edge]:
        """Of the edges that do nothing, one to each spot is enough."""
        kept, reached = [], {edges[0].source} if edges else set()
        for edge in edges:
            if edge.relation or edge.goal:
                kept.append(edge)
            elif edge.to not in reached:
                reached.add(edge.to)
                kept.append(edge)
        return kept
