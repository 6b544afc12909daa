"""Making real play follow a path of the model."""

from collections import Counter
from collections.abc import Container, Sequence
from heapq import heappop, heappush
from itertools import count, islice
from typing import cast

from msgspec import Struct

from tarinoi_debugger.analysis.search.game.model.bounds import Bounds
from tarinoi_debugger.analysis.search.game.model.cells import indices
from tarinoi_debugger.analysis.search.game.model.machine import NO, YES, absolute
from tarinoi_debugger.analysis.search.game.model.symbolic_step import RESET_TO
from tarinoi_debugger.analysis.search.game.model.transitions import NO_NEEDS, Arc, Needs, cells_guard, hull
from tarinoi_debugger.analysis.search.game.playing.playthroughs import Playthroughs, place_of
from tarinoi_debugger.analysis.search.tarinoi.explorer import CallSlot, Picker, Picks, Reached, every_picker, preferring
from tarinoi_debugger.analysis.search.tarinoi.symbolic.evaluation import CONTEXT, UNASKED, pin_down
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey, Guard
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.analysis.search.tarinoi.witness import Leg
from tarinoi_debugger.formats.tarinoi.rules.traversal import TarinoiState
from tarinoi_debugger.story.runner import NOTHING_SEEN
from tarinoi_debugger.story.values import Value

_STOPS = ("leave", "pass", "end")
_BLIND_TRIES = 64
_LAPS_TO_LEAVE = 3
_MOST_STEPS_TO_LEAVE, _FEWEST_STEPS_TO_LEAVE = 2000, 60


class Hop(Struct, frozen=True, gc=False):
    """An arc in a visit of `start`, with what the rest of the path needs `before` and `after` it."""

    arc: Arc
    start: str
    before: Needs = NO_NEEDS
    after: Needs = NO_NEEDS


class Steering:
    """Seen keys here are absolute: they name their start card."""

    def __init__(self, play: Playthroughs, bounds: Bounds) -> None:
        self.play, self.bounds, self.machine = play, bounds, bounds.machine
        self._scope = play.scope
        self._not_left = Counter[str]()

    def mask(self, node: Reached, key: BitKey, *, anew: bool = False, as_is: bool = False) -> int:
        """The cells that the key may be in, now or at a visit begun `anew`. Inputs may be picked unless `as_is`."""
        kind, state, world = key[0], node.state, node.world
        anew = anew or not state.in_visit
        if kind == "variable":
            name, cells = str(key[1]), self.machine.cells(key)
            value = world.value(name, self._scope.story)
            if name in self._scope.inputs and not as_is and (anew or name not in node.settled):
                return cells.mask(value) | self.telling(key)
            return cells.mask(value)
        if kind == "seen" or kind == "saved":
            playing = kind == "seen" and state.in_visit and state.start == key[2]
            saved = world.seen.get(str(key[2]), NOTHING_SEEN) if self._scope.story.history_store else NOTHING_SEEN
            return YES if key[1] in (state.seen if playing else saved) else NO
        if kind == "started":
            return YES if key[1] in node.started else NO
        cells = self.machine.cells(key)
        if kind == "position":
            return 1 << world.positions.get(str(key[1]), 0) % len(cells.values)
        assert isinstance(state, TarinoiState)
        if key == CONTEXT:
            return cells.mask(state.context)
        if anew:
            return cells.mask(RESET_TO[kind])
        if kind == "trail":
            return YES if key[1] in state.trail else NO
        return cells.mask(world.answers.get(cast(bytes, key[2]), UNASKED)) or cells.every

    def telling(self, key: BitKey) -> int:
        cells, mask = self.machine.cells(key), 0
        for value in self.play.domains.telling(("variable", str(key[1]))):
            mask |= cells.mask(value)
        return mask

    def meets(self, node: Reached, needs: Needs) -> bool:
        return all(self.mask(node, key) & mask for key, mask in needs.items())

    def wishing(self, wishes: Needs, picks: Picks | None = None) -> Picker:
        """Picks each input within its wish."""
        otherwise = preferring(picks or {})

        def pick(slot: CallSlot, values: Sequence[Value]) -> Value:
            if not slot[0] and (wish := wishes.get(key := ("variable", slot[3]))):
                cells = self.machine.cells(key)
                return next((value for value in values if cells.mask(value) & wish), values[0])
            return otherwise(slot, values)

        return pick

    def follow(self, node: Reached, hops: Sequence[Hop]) -> tuple[Reached, list[Hop]]:
        """As far as play goes along. Returns the last node, and the hops of the leg that it would not take, if any."""
        leg: list[Hop] = []
        for index, hop in enumerate(hops, 1):
            leg.append(hop)
            if hop.arc.to.stage in _STOPS or index == len(hops):
                if (after := self._take(node, leg)) is None:
                    return node, leg
                node, leg = after, []
        return node, []

    def leave(self, node: Reached, keeping: Needs, avoiding: Container[Position] = ()) -> Reached | None:
        """Play to the end of the visit, by a short way that undoes nothing that is needed."""
        distances, leaving, turn = self.bounds.to_an_end, self.bounds.leaving, count()
        start, laps = node.state.start or "", Counter[Position]()
        heap: list[tuple[int, int, Reached, Arc | None]] = [(0, 0, node, None)]
        # In a dialogue that traps the player every try fails slowly, so each failure halves the next try.
        for _ in range(max(_FEWEST_STEPS_TO_LEAVE, _MOST_STEPS_TO_LEAVE >> self._not_left[start])):
            if not heap:
                break
            _, _, node, arc = heappop(heap)
            if arc:
                after = self._take(node, [Hop(arc, start)]) if self._may_take(node, arc, start) else None
                if after is None or not all(self.mask(after, key, anew=True) & mask for key, mask in keeping.items()):
                    continue
                node = after
            if not node.state.in_visit:
                return node
            if (place := place_of(node)) is None:
                for move in self.play.moves(node):
                    heappush(heap, (0, -next(turn), self.play.advance(node, move) or node, None))
            elif laps[place] < _LAPS_TO_LEAVE:
                laps[place] += 1
                for arc in leaving.get(place, ()):
                    if arc.to in distances and arc.to not in avoiding:
                        heappush(heap, (distances[arc.to], -next(turn), node, arc))
        self._not_left[start] += 1
        return None

    def _may_take(self, node: Reached, arc: Arc, start: str) -> bool:
        return any(
            all(self.mask(node, absolute(key, start)) & mask for key, mask in needs.items())
            for needs in arc.alternatives
        )

    def _take(self, node: Reached, hops: list[Hop]) -> Reached | None:
        first, last = hops[0].arc, hops[-1].arc
        begins = first.source.stage == "gate"
        pin = next((hop.arc.pin for hop in hops if hop.arc.pin), None)
        leg = Leg(None if last.to.stage == "end" else last.to.card, {}, pin, hops[0].start if begins else None)
        picks: Picks = {}
        wishes = {key: mask for hop in reversed(hops) for key, mask in hop.before.items()}
        turns = Counter[tuple[str, str]]()
        blind = False
        for hop in hops:
            effects = self.machine.transitions[hop.arc.source].effects
            blind = blind or bool(effects.guessed_bits)
            if effects.open_calls or any(key[0] == "variable" and key[1] in self._scope.inputs for key in hop.arc.keys):
                self._pin(node, hop, hop is hops[0], begins, wishes, picks, turns)
        pickers = [self.wishing(wishes, picks)]
        # Where the model could only guess, it cannot say what to pick.
        for source in (pickers, islice(every_picker(), _BLIND_TRIES * blind)):
            for picker in source:
                after = self.play.leg(node, leg, picker)
                if after and _agrees(place_of(after), last.to):
                    return after
        return None

    def _pin(
        self,
        node: Reached,
        hop: Hop,
        first: bool,
        begins: bool,
        wishes: dict[BitKey, int],
        picks: Picks,
        turns: Counter[tuple[str, str]],
    ) -> None:
        """Work out the answers and inputs under which play takes the hop."""
        machine, whole = self.machine, hop.arc.when
        effects = machine.transitions[hop.arc.source].effects

        def within(key: BitKey, mask: int) -> Guard:
            return whole & cells_guard(machine.space, effects.state_bits[key], len(machine.cells(key).values), mask)

        inputs = []
        for key in effects.state_bits:
            named = absolute(key, hop.start)
            mask = self.mask(node, named, anew=begins)
            if mask & (mask - 1):
                inputs.append(key)
            wished = (wishes if key[0] == "variable" else hop.before).get(named, -1)
            options = (mask & wished, mask) if first or wished < 0 else (mask & wished, wished)
            whole = next((both for each in options if (both := within(key, each)).satisfiable()), whole)
        for key, cases in effects.writes.items():
            if wanted := hop.after.get(absolute(key, hop.start)):
                cells, written = machine.cells(key), machine.space.false
                for value, guard in cases:
                    written |= guard if wanted >> cells.index(value) & 1 else machine.space.false
                whole = both if (both := whole & written).satisfiable() else whole
        for key in inputs:
            if key[0] == "variable":
                worth_trying = self.telling(key) & hull(hop.arc.alternatives).get(key, -1)
                values = (self.mask(node, key, as_is=True), *(1 << cell for cell in indices(worth_trying)))
                wishes[key], whole = next(
                    ((each, both) for each in values if (both := within(key, each)).satisfiable()), (0, whole)
                )
        picks |= pin_down(effects.open_calls, whole, turns)[1]


def _agrees(place: Position | None, wanted: Position) -> bool:
    if wanted.stage == "open":
        return True
    if place is None or wanted.stage == "end":
        return place == wanted
    return (place.stage == "pass") == (wanted.stage in ("skip", "pass"))
