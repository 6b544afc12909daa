"""A whole game as one graph of places, each with a `Transition` over a finite state.

The state is made of keys: ("variable", name), ("seen", card) of the dialogue being played, ("started", start card),
("position", function) of a stub's sequence, ("answer", function, arguments), ("trail", card) and the context card.
A visit begins at the place ("gate", start card), which tests the game file's rules, and stops at an ("end", ...).
"""

from collections.abc import Iterable
from itertools import chain, count

from tarinoi_debugger.analysis.search.game.model.cells import Cells, cells_of
from tarinoi_debugger.analysis.search.game.model.symbolic_step import RESET_TO, GameStep
from tarinoi_debugger.analysis.search.game.model.transitions import Transition, summary
from tarinoi_debugger.analysis.search.game.scope import GameScope
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.symbolic.evaluation import CONTEXT, UNASKED, ModelSetting
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey, Space
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import (
    Position,
    SymbolicExit,
    mirror_for,
    silent_cycles,
)
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import SMALL_DOMAIN, Domains
from tarinoi_debugger.story.expressions import Node

COARSE, FINE = 48, 600
"""How many values a wide variable keeps apart."""

_NO_OR_YES = Cells([False, True])
NO, YES = 1, 2
_STAGES = ("open", "enter", "choose", "skip", "leave", "pass")


def absolute(key: BitKey, start: str) -> BitKey:
    """Each start card has a seen set of its own."""
    return (*key, start) if key[0] == "seen" else key


def relative(key: BitKey) -> BitKey:
    return key[:2] if key[0] == "seen" else key


def arrivals(cards: Iterable[str]) -> frozenset[Position]:
    """The places at which these cards are shown."""
    return frozenset(Position(stage, card) for card in cards for stage in ("enter", "choose"))


def gate(start: str) -> Position:
    return Position("gate", start)


class Machine:
    """`transitions` covers every place that the guards, each taken alone, let play come to."""

    def __init__(self, scope: GameScope, domains: Domains, detail: int = COARSE) -> None:
        self.scope, self.domains, self.detail = scope, domains, detail
        self.space = Space()
        self.transitions: dict[Position, Transition] = {}
        self._mirror = mirror_for(scope)
        self._cells: dict[BitKey, Cells] = {}
        self.follows_context = scope.asks_by_card and len(scope.cards) < SMALL_DOMAIN
        self._cyclic: set[str] = set()
        self._attempts: set[tuple[str, str]] = set()
        self.step_bits = 0  # The most that any step uses.
        self.nodes_kept = 0  # By the last sweep of the BDD manager.

    def build(self, clock: Clock) -> None:
        places = [*map(gate, self.scope.starts), *chain(*self.scope.under_way.places.values())]
        attempts = self._attempts
        self._extend(places, attempts, clock)
        if cyclic := silent_cycles(self.scope, self.transitions, attempts):
            self._cyclic = cyclic
            watching = cyclic | {source for source, target in attempts if target in cyclic}
            again = [place for place in self.transitions if place.card in watching and place.stage != "end"]
            for place in again:
                del self.transitions[place]
            self._extend(again, attempts, clock)

    def build_on(self, old: "Machine", cards: set[str], starts: set[str], clock: Clock) -> set[Position] | None:
        """Model again only the steps of these cards and gates. Returns their places, or None if that is not enough."""
        scope = self.scope
        changed = {Position(stage, card) for card in cards for stage in _STAGES} | set(map(gate, starts))
        self.space, self.step_bits, self.nodes_kept = old.space, old.step_bits, old.nodes_kept
        self.transitions, self._cyclic = dict(old.transitions), old._cyclic
        self._attempts = {attempt for attempt in old._attempts if attempt[0] not in cards}
        again = [place for place in sorted(changed, key=repr) if self.transitions.pop(place, None)]
        again = [place for place in again if place.stage != "gate" and place.card in scope.cards]
        self._extend([*map(gate, scope.starts), *again], self._attempts, clock)
        return changed if silent_cycles(scope, self.transitions, self._attempts) <= self._cyclic else None

    def cells(self, key: BitKey) -> Cells:
        cells = self._cells.get(key)
        if cells is None:
            kind = key[0]
            if kind == "variable":
                cells = cells_of(self.domains, str(key[1]), self.detail)
            elif kind == "position":
                cells = Cells(range(len(self.scope.world.stubs[str(key[1])].sequence)))
            elif kind == "answer":
                cells = Cells([UNASKED, *self.domains.answers(str(key[1]))])
            elif key == CONTEXT:
                cells = Cells([None, *self.scope.cards])
            else:
                return _NO_OR_YES
            self._cells[key] = cells
        return cells

    def test(self, condition: Node) -> Transition:
        """A step that changes nothing, and has an arc if the condition can hold."""
        step = self._step()
        holds = step.holds(condition, self.space.true)
        step.writes.clear()
        place = Position("test")
        return self._keep(step, place, [SymbolicExit(place, holds)] * holds.satisfiable())

    def _step(self, clock: Clock | None = None) -> GameStep:
        return GameStep(ModelSetting(self.domains, self.space), self.cells, self.follows_context, clock)

    def _keep(self, step: GameStep, place: Position, exits: list[SymbolicExit]) -> Transition:
        self.step_bits = max(self.step_bits, self.space.taken)
        return summary(step, place, exits, self.cells)

    def _extend(self, places: list[Position], attempts: set[tuple[str, str]], clock: Clock) -> None:
        stack = places[::-1]
        for turn in count():
            if not stack:
                return
            place = stack.pop()
            if place not in self.transitions:
                if turn % 64 == 0:
                    clock.check()
                step = self._step(clock)
                if place.stage == "gate":
                    exits = self._gate(step, place.card)
                else:
                    exits = [] if place.stage == "end" else self._mirror(step, place, 0, self._cyclic, attempts).exits()
                self.transitions[place] = self._keep(step, place, exits)
                stack += [exit.to for exit in reversed(exits)]

    def _gate(self, step: GameStep, start: str) -> list[SymbolicExit]:
        allowed = self.space.true
        if start in self.scope.when:
            allowed = step.holds(self.scope.when[start], allowed)
            step.writes.clear()  # Looking does not move a stub's sequence on.
        if start in self.scope.only_once:
            allowed &= ~step.truth(step.read(("started", start)))
            step.write(("started", start), step.sure(True), self.space.true)
        for kind, value in RESET_TO.items():
            step.reset(str(kind), value, self.space.true)
        return [SymbolicExit(Position("open", start), allowed)] * allowed.satisfiable()
