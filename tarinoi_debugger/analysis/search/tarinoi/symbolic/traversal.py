"""Tarinoi's traversal for all states at once. It mirrors `formats/tarinoi/rules/`.

Nothing is reported on this model's word alone except a proof, and a property test holds it to the real runner.
"""

from collections.abc import Callable, Collection, Iterable, Sequence

from msgspec import Struct

from tarinoi_debugger.analysis.search.goals import Clock, GaveUp, Goal
from tarinoi_debugger.analysis.search.tarinoi.scope import Scope
from tarinoi_debugger.analysis.search.tarinoi.symbolic.evaluation import (
    CONTEXT,
    UNASKED,
    ModelSetting,
    OpenCall,
    SymbolicStep,
    possible,
)
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import Cases, Guard
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import ANY
from tarinoi_debugger.formats.tarinoi.cards import TarinoiCard
from tarinoi_debugger.formats.tarinoi.rules.engines import GodotWalk, UnityWalk
from tarinoi_debugger.formats.tarinoi.rules.exits import display_order
from tarinoi_debugger.formats.tarinoi.rules.guide import GuideWalk
from tarinoi_debugger.formats.tarinoi.rules.plugin import PluginWalk
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS
from tarinoi_debugger.formats.tarinoi.rules.traversal import Traversal
from tarinoi_debugger.story.events import Cause
from tarinoi_debugger.story.expressions import Call, Expression
from tarinoi_debugger.story.graph import DECORATIONS, DEFAULT_PIN, END, JUMP_PIN, Card, Wire


class Position(Struct, frozen=True, gc=False, cache_hash=True):
    """`stage` is `begin`, `open`, an arrival (`enter`, `choose`, `skip`), a departure (`leave`, `pass`) or `end`."""

    stage: str
    card: str = ""
    cause: Cause | None = None

    @property
    def goal(self) -> Goal | None:
        if self.stage in ("enter", "choose"):
            return Goal(self.card)
        return Goal(self.card, self.cause) if self.cause and self.cause is not Cause.FLOW_END else None


BEGIN = Position("begin")


class SymbolicExit(Struct, frozen=True):
    to: Position
    when: Guard
    pin: str | None = None


class Model:
    """`steps` and `exits` cover every place that the guards let play reach, depth first.

    Only the cards in `cyclic` are watched for `loop`. `attempts` holds each (card, next card) that play tries.
    In a slice of the dialogue, `stand_ins` gives the places that play goes to instead of each one.
    """

    def __init__(
        self,
        setting: ModelSetting,
        visits: int,
        cyclic: Collection[str],
        clock: Clock,
        stand_ins: Callable[[Position], Sequence[Position]] | None = None,
    ) -> None:
        self.setting = setting
        self.steps: dict[Position, SymbolicStep] = {}
        self.exits: dict[Position, list[SymbolicExit]] = {}
        self.attempts: set[tuple[str, str]] = set()
        rules = mirror_for(setting.domains.scope)
        stack = [BEGIN]
        while stack:
            place = stack.pop()
            if place not in self.steps:
                clock.check()
                self.steps[place] = step = SymbolicStep(setting)
                exits = rules(step, place, visits, cyclic, self.attempts).exits()
                if stand_ins:
                    exits = [SymbolicExit(to, exit.when) for exit in exits for to in stand_ins(exit.to)]
                self.exits[place] = exits
                stack += [exit.to for exit in reversed(exits)]


def silent_cycles(scope: Scope, places: Iterable[Position], attempts: Collection[tuple[str, str]]) -> set[str]:
    """The cards that play might come back to without showing anything."""
    silent = {
        p.card for p in places if p.stage == "skip" or (p.stage == "enter" and scope.cards[p.card].kind != "line")
    }
    wires = [(source, target) for source, target in attempts if source in silent and target in silent]
    if not wires:
        return set()
    import networkx  # Slow to import, and most dialogues never get here.

    components = networkx.strongly_connected_components(networkx.DiGraph(wires))
    return {card for each in components if len(each) > 1 for card in each} | {a for a, b in wires if a == b}


def mirror_for(scope: Scope) -> type["Mirror"]:
    if scope.doubt:
        raise GaveUp(scope.doubt)
    return _MIRRORS[RULE_SETS[scope.story.rules].traversal]


class Mirror:
    """A rule set's step from one place, for every state."""

    def __init__(
        self, step: SymbolicStep, place: Position, visits: int, cyclic: Collection[str], attempts: set[tuple[str, str]]
    ) -> None:
        self.step, self.scope, self.place = step, step.scope, place
        self.true, self.false = step.space.true, step.space.false
        self.pin: str | None = None
        self._visits, self._cyclic, self._attempts = visits, cyclic, attempts
        self._exits: dict[tuple[Position, str | None], Guard] = {}

    def open_at(self, card: Card) -> None:
        raise NotImplementedError

    def follow_jump(self, card: Card) -> None:
        raise NotImplementedError

    def follow_wires(self, card: Card) -> None:
        raise NotImplementedError

    def carry(self, card: Card) -> None:
        """What follows is an expression of this card's."""
        self.step.carrier = card.id

    def exits(self) -> list[SymbolicExit]:
        stage = self.place.stage
        if stage == "begin":
            self._begin()
        elif stage == "end":
            self._end()
        elif stage == "open":
            self.open_at(self.scope.cards[self.place.card])
        elif stage in ("leave", "pass"):
            self._leave(self.scope.cards[self.place.card])
        else:
            self._arrive(self.scope.cards[self.place.card])
        return [SymbolicExit(to, when, pin) for (to, pin), when in self._exits.items()]

    def go(self, stage: str, card: str, when: Guard, cause: Cause | None = None) -> None:
        if when.satisfiable():
            key = Position(stage, card, cause), self.pin
            self._exits[key] = self._exits[key] | when if key in self._exits else when

    def offer(self, target: Card, when: Guard) -> None:
        """An option of a menu. Choosing a line that does nothing comes to the same as entering it."""
        self.go("choose" if target.effects or target.kind != "line" else "enter", target.id, when)

    def finish(self, card: str, cause: Cause, when: Guard) -> None:
        self.go("end", card, when, cause)

    def unless_looping(self, target: str, when: Guard) -> Guard:
        """Ends the part of `when` that has been here already, and returns the rest."""
        if self.place.stage == "open" or not when.satisfiable():
            return when
        self._attempts.add((self.place.card, target))
        if target not in self._cyclic:
            return when
        looped = self.step.truth(self.step.read(("trail", target)))
        self.finish(target, Cause.LOOP, when & looped)
        return when & ~looped

    def spent(self, card: Card) -> Guard:
        self.step.carrier = card.id
        return self.step.truth(self.step.read(("seen", card.id))) if card.once else self.false

    def passes(self, condition: Expression | None, card: Card, when: Guard) -> Guard:
        if condition is None or condition.tree is None:
            return when
        self.carry(card)
        return self.step.holds(condition.tree, when)

    def select(self, card: Card, call: Call, followed: Sequence[str]) -> Cases:
        self.carry(card)
        pins = list(dict.fromkeys([*followed, *card.selectable_pins()]))
        result = self.step.call(call, self.true, pins)
        if any(value is ANY for value, _ in result):
            return self.step.guess([*pins, None])
        return result

    def _begin(self) -> None:
        step = self.step
        picks = {
            name: step.unsettle(name, self.true) for name in sorted(step.concerning("variable", self.scope.inputs))
        }
        step.open_calls.append(OpenCall(self.true, "", "", picks))
        step.reset("answer", UNASKED, self.true)
        step.reset("trail", False, self.true)
        for card in step.concerning("saved", self.scope.once) if self.scope.forgetting and self._visits > 2 else ():
            step.carrier = card
            step.write(("saved", card), step.read(("seen", card)), self.true)
        self.go("open", self.scope.start, self.true)

    def _end(self) -> None:
        step = self.step
        if self._visits == 1:
            return
        for card in step.concerning("seen", self.scope.once) if self.place.cause in self.scope.forgetting else ():
            # With two visits only the first is followed by another, and it began with the world's own seen set.
            first = step.sure(possible(step.domains, ("seen", card))[0])
            step.carrier = card
            step.write(("seen", card), step.read(("saved", card)) if self._visits > 2 else first, self.true)
        self.go("begin", "", self.true)

    def _arrive(self, card: Card) -> None:
        step, stage = self.step, self.place.stage
        self.carry(card)
        if stage == "choose" or (stage == "enter" and card.kind == "line"):
            step.reset("trail", False, self.true)
            if card.once:
                step.write(("seen", card.id), step.sure(True), self.true)
        elif card.id in self._cyclic:
            step.write(("trail", card.id), step.sure(True), self.true)
        for effect in card.effects if stage != "skip" else ():
            if isinstance(effect.tree, Call):
                step.call(effect.tree, self.true, used=False)
        self.go("pass" if stage == "skip" else "leave", card.id, self.true)

    def _leave(self, card: Card) -> None:
        if card.kind == "jump" and self.place.stage == "leave":
            self.follow_jump(card)
            return
        self.step.context = card.id
        if self.step.tracks(CONTEXT):
            self.step.write(CONTEXT, self.step.sure(card.id), self.true)
        if card.hangs_on_leaving:
            self.finish(card.id, Cause.HANG, self.true)
        elif card.wires:
            self.follow_wires(card)
        else:
            self.finish(card.id, Cause.NO_TARGET if card.broken_wires else Cause.NO_CONNECTIONS, self.true)


class _GuideMirror(Mirror):
    def carry(self, card: Card) -> None:
        self.step.carrier = self.step.context = card.id

    def open_at(self, card: Card) -> None:
        self.go("enter", card.id, self.true)

    def follow_jump(self, card: Card) -> None:
        if card.jump is None or self._find(card.jump) is None:
            self.finish(card.id, Cause.BAD_JUMP, self.true)
        else:
            self._weigh(card, [Wire(JUMP_PIN, card.jump)], self.true, gated=False)

    def follow_wires(self, card: Card) -> None:
        if card.selector is None:
            self._weigh(card, card.wires, self.true, gated=True)
            return
        pins = list(dict.fromkeys(wire.pin for wire in card.wires))
        tree = card.selector.tree
        for name, when in self.select(card, tree, pins) if isinstance(tree, Call) else self.step.sure(None):
            if isinstance(name, str) and name in pins:
                self._weigh(card, [wire for wire in card.wires if wire.pin == name], when, gated=False)
            else:
                self.finish(card.id, Cause.SELECTOR_MISMATCH, when)

    def _find(self, card_id: str) -> Card | None:
        card = self.scope.cards.get(card_id)
        return None if card is None or card.kind in DECORATIONS else card

    def _weigh(self, card: Card, wires: Sequence[Wire], when: Guard, *, gated: bool) -> None:
        any_spent = any_false = end_open = self.false
        passing: list[tuple[Card, Guard]] = []
        for wire in wires:
            target = self._find(wire.target)
            if target is None and wire.target != END:
                continue
            spent = self.spent(target) if target else self.false
            tested = when & ~spent
            is_open = self.passes(card.pins[wire.pin], card, tested) if gated else tested
            if target:
                is_open = self.passes(target.condition, target, is_open)
                passing.append((target, is_open))
            else:
                end_open |= is_open
            any_spent, any_false = any_spent | spent, any_false | (tested & ~is_open)
        stuck = when & ~self._settle(passing)
        self.finish(card.id, Cause.FLOW_END, stuck & end_open)
        stuck &= ~end_open
        self.finish(wires[0].target if len(wires) == 1 else card.id, Cause.SPENT, stuck & any_spent)
        self.finish(card.id, Cause.CONDITIONS_FALSE, stuck & ~any_spent & any_false)
        self.finish(card.id, Cause.MISSING_CARD, stuck & ~any_spent & ~any_false)

    def _settle(self, passing: list[tuple[Card, Guard]]) -> Guard:
        """Returns when any card survives."""
        survives: dict[str, Guard] = {}
        for target, is_open in passing:
            survives[target.id] = survives.get(target.id, self.false) | is_open
        some = several = not_npc = higher = self.false
        for card_id, is_open in survives.items():
            some, several = some | is_open, several | (some & is_open)
            if self.scope.cards[card_id].role != "npc":
                not_npc |= is_open
        menu = several & not_npc
        for target, is_open in sorted(passing, key=lambda each: display_order(each[0])):
            if target.kind == "line" and target.role != "npc" and not target.effects:
                self.go("enter", target.id, is_open)
            else:
                self.offer(target, menu & is_open)
                self.go("enter", target.id, self.unless_looping(target.id, ~menu & is_open & ~higher))
            higher |= is_open
        return some


class _PluginMirror(Mirror):
    pin_named = staticmethod(PluginWalk.pin_named)

    def open_at(self, card: Card) -> None:
        self._admit(card, self.true)

    def follow_jump(self, card: Card) -> None:
        target = self.scope.cards.get(card.jump or "")
        if target is None or (isinstance(card, TarinoiCard) and card.old_jump):
            self.finish(card.id, Cause.BAD_JUMP, self.true)
        else:
            self._admit(target, self.true)

    def follow_wires(self, card: Card) -> None:
        named = {wire.pin: wire for wire in reversed(card.wires) if wire.pin != DEFAULT_PIN}
        if any(wire.target == END for wire in card.wires):
            self.finish(card.id, Cause.FLOW_END, self.true)
        elif named:
            self._follow_named_pin(card, named)
        elif len(card.wires) > 1:
            self._weigh(card)
        else:
            self._follow(card, card.wires[0], self.true)

    def _follow_named_pin(self, card: Card, named: dict[str, Wire]) -> None:
        tree = card.selector and card.selector.tree
        if isinstance(tree, Call) and self.scope.is_bound(tree.function):
            for result, when in self.select(card, tree, list(named)):
                if (wire := named.get(self.pin_named(result))) and wire.target:
                    self._follow(card, wire, when)
                else:
                    self.finish(card.id, Cause.SELECTOR_MISMATCH, when)
            return
        self.step.carrier = card.id
        for pin, when in self.step.choose(("card", card.id), list(named)):
            self.pin = pin
            self._follow(card, named[pin], when)

    def _follow(self, card: Card, wire: Wire, when: Guard) -> None:
        target = self.scope.cards.get(wire.target)
        if target and target.board == card.board:
            self._admit(target, when)
        else:
            self.finish(card.id, Cause.MISSING_CARD, self.unless_looping(wire.target, when))

    def _admit(self, target: Card, when: Guard) -> None:
        when = self.unless_looping(target.id, when)
        is_open = self.passes(target.condition, target, when)
        spent = self.spent(target) if target.kind == "line" else self.false
        self.go("skip", target.id, when & ~is_open)
        self.finish(target.id, Cause.SPENT, is_open & spent)
        if target.hangs_on_entry:
            self.finish(target.id, Cause.HANG, is_open & ~spent)
        elif target.role == "player":
            self.offer(target, is_open & ~spent)
        else:
            self.go("enter", target.id, is_open & ~spent)

    def _weigh(self, card: Card) -> None:
        any_spent = any_false = some = several = higher = self.false
        passing: list[tuple[Card, Guard]] = []
        for wire in card.wires:
            target = self.scope.cards.get(wire.target)
            if target and target.board == card.board and target.kind == "line":
                spent = self.spent(target)
                is_open = self.passes(target.condition, target, ~spent)
                any_spent, any_false = any_spent | spent, any_false | (~spent & ~is_open)
                passing.append((target, is_open))
                if target.is_option:
                    some, several = some | is_open, several | (some & is_open)
        for target, is_open in sorted(passing, key=lambda each: display_order(each[0])):
            if target.is_option:
                self.offer(target, is_open & several)
                self._admit(target, is_open & ~several)
            else:
                self._admit(target, is_open & ~some & ~higher)
            higher |= is_open
        self.finish(card.id, Cause.SPENT, ~higher & any_spent)
        self.finish(card.id, Cause.CONDITIONS_FALSE, ~higher & ~any_spent & any_false)
        self.finish(card.id, Cause.NO_TARGET, ~higher & ~any_spent & ~any_false)


class _GodotMirror(_PluginMirror):
    pin_named = staticmethod(GodotWalk.pin_named)


class _UnityMirror(_PluginMirror):
    pin_named = staticmethod(UnityWalk.pin_named)


_MIRRORS: dict[type[Traversal], type[Mirror]] = {
    GuideWalk: _GuideMirror,
    PluginWalk: _PluginMirror,
    GodotWalk: _GodotMirror,
    UnityWalk: _UnityMirror,
}
