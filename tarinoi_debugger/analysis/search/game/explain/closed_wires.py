"""What keeps play from a card that is proved never to be shown, though play comes right up to it."""

from collections import defaultdict
from functools import cached_property

from tarinoi_debugger.analysis.search.game.explain.caveats import with_caveats
from tarinoi_debugger.analysis.search.game.explain.false_conditions import simplified, why_never
from tarinoi_debugger.analysis.search.game.explain.proofs import Proofs, departures
from tarinoi_debugger.analysis.search.game.model.machine import gate
from tarinoi_debugger.analysis.search.game.wording import any_of
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.formats.tarinoi.rules.exits import display_order
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS
from tarinoi_debugger.session.world.host import FakeHost
from tarinoi_debugger.story.events import Cause, Verdict
from tarinoi_debugger.story.expressions import And, Expression, Literal, Node, is_true
from tarinoi_debugger.story.graph import DEFAULT_PIN, END, Card, Wire
from tarinoi_debugger.story.phrases import full_stop, phrase, phrase_node, quote_card, shorten
from tarinoi_debugger.story.values import show

_BY_THE_RULES = (Verdict.PREEMPTED, Verdict.DROPPED, Verdict.MISSING)
_RIVALS_READ = 8


def closed_start(proofs: Proofs, start: str, subject: str) -> str:
    when, own = proofs.scope.when.get(start), proofs.story[start].condition
    if isinstance(when, Literal) and not is_true(when.value):
        return _sentence(f"the game file never lets the player start {subject}")
    if when and (why := why_never(proofs, when, [gate(start)], by_elimination=own is None)):
        return with_caveats(proofs, _sentence(f"by the game file, starting {subject} {why}"), [when])
    if own and own.tree and (why := why_never(proofs, own.tree, [], by_elimination=when is None)):
        return with_caveats(proofs, _sentence(f"{subject} {why}"), [own.tree])
    return _sentence(f"the game never starts {subject} while its condition holds")


class Fork:
    """A card and its ways on. What all of its wires share is worked out once, since a hub may have thousands."""

    def __init__(self, proofs: Proofs, source: str) -> None:
        self._proofs, self._story, self._before = proofs, proofs.story, proofs.story[source]
        self._weighs_every_wire = RULE_SETS[proofs.story.rules].traversal.WEIGHS_EVERY_WIRE
        self._places = [place for place in departures(source) if place in proofs.bounds.facts]
        self._onward = dict.fromkeys(arc.to for place in self._places for arc in proofs.bounds.leaving[place])
        self._ends_at = {place.card for place in self._onward if place.stage == "end"}
        self._wires = defaultdict[str, list[Wire]](list)
        self._first_of_pin: dict[str, Wire] = {}
        for wire in self._before.wires:
            self._wires[wire.target].append(wire)
            if wire.pin != DEFAULT_PIN:
                self._first_of_pin.setdefault(wire.pin, wire)

    def why_closed(self, target: str, subject: str) -> str:
        proofs, story, places = self._proofs, self._story, self._places
        before, card, after = self._before, story[target], f"after {quote_card(story, self._before.id)}"
        for hanging, why in ((before, before.hangs_on_leaving), (card, card.hangs_on_entry)):
            if why and Position("end", hanging.id, Cause.HANG) in self._onward:
                return _sentence(f"{story.engine} hangs before it shows {subject} {after}: {why}")
        seen, starts_at = proofs.scope.world.seen, proofs.bounds.starts_at
        if card.once and all(target in seen.get(start, ()) for place in places for start in starts_at[place]):
            return _sentence(f"{subject} is shown only once, and this world begins with it already seen")
        if rule := self._ruled_out.get(target):
            return f"{_sentence(f'{subject} is never taken {after}')} {rule}"
        needs, rivals = self._condition(card), self._rivals(card)
        conditions = [needs, *(self._condition(story[rival]) for rival in rivals[:_RIVALS_READ])]
        return with_caveats(proofs, self._why_not_taken(card, subject, needs, rivals), conditions)

    def _why_not_taken(self, card: Card, subject: str, needs: Node | None, rivals: list[str]) -> str:
        proofs, story, places, before = self._proofs, self._story, self._places, self._before
        target, after = card.id, f"after {quote_card(story, before.id)}"
        picked = before.selector and f"“{shorten(phrase(story, before.selector), 80)}”"
        spent = card.once and any(target in each for each in proofs.scope.world.seen.values())
        unsure = spent or target in self._ends_at or self._may_be_ignored(card)
        only = not (rivals or picked or unsure)
        if needs and (why := why_never(proofs, needs, places, by_elimination=only, where=f"right {after}")):
            return _sentence(f"{subject} {why}")
        if unsure or only:
            return _sentence(f"play never goes on to {subject} {after}")
        pins = " or ".join(show(wire.pin) for wire in self._wires[target])
        if not (needs or picked):
            return _sentence(f"{after}, {any_of(story, rivals)} always wins over {subject}")
        if not (needs or rivals):
            return _sentence(f"{picked} never picks pin {pins}, which leads to {subject}")
        ways = [f"“{shorten(phrase_node(story, simplified(needs)), 160)}” is false"] if needs else []
        ways += [f"{picked} does not pick pin {pins}"] * bool(picked)
        ways += [f"{any_of(story, rivals)} is taken instead"] * bool(rivals)
        return _sentence(f"play never goes on to {subject} {after}: either {', or '.join(ways)}")

    def _pin_conditions(self, card: Card) -> set[Expression | None]:
        return {self._before.pins.get(wire.pin) for wire in self._wires[card.id]}

    def _condition(self, card: Card) -> Node | None:
        """What every wire to the card needs."""
        gated = self._weighs_every_wire and not self._before.selector and self._before.kind != "jump"
        pins = self._pin_conditions(card) if gated else set()
        parts = [each.tree for each in (pins.pop() if len(pins) == 1 else None, card.condition) if each and each.tree]
        return And(tuple(parts)) if len(parts) > 1 else parts[0] if parts else None

    def _may_be_ignored(self, card: Card) -> bool:
        """Whether something that `_condition` and `_rivals` leave out could close the wire."""
        if self._weighs_every_wire:
            return len(self._pin_conditions(card)) > 1
        before, wires = self._before, self._wires[card.id]
        if self._wires[END] or (wires and card.board != before.board):
            return True
        if self._first_of_pin:
            return not any(self._first_of_pin.get(wire.pin) == wire for wire in wires)
        return len(before.wires) > 1 and card.kind != "line"

    def _rivals(self, card: Card) -> list[str]:
        """The cards that may be taken in its place while it is open. An option has none."""
        every = self._weighs_every_wire
        if card.is_option or (every and card.role != "npc"):
            return []
        pins, any_pin = {wire.pin for wire in self._wires[card.id]}, every and not self._before.selector
        others = (place.card for place in self._onward if place.card != card.id)
        taken = {each: None for each in others if any(any_pin or wire.pin in pins for wire in self._wires[each])}
        rivals = [rival for each in taken if (rival := self._story.card(each)) and (rival.role == "npc" or not every)]
        return [each.id for each in rivals if each.is_option or display_order(each) <= display_order(card)]

    @cached_property
    def _ruled_out(self) -> dict[str, str]:
        """The runner's own words for each card that no state at all lets play go to, where the rules are why."""
        story, source, transitions = self._story, self._before.id, self._proofs.machine.transitions
        stand = self._proofs.stand_at(source)
        arcs = (arc for place in departures(source) if place in transitions for arc in transitions[place].arcs)
        unmodelled = {wire.target for wire in self._before.wires} - {arc.to.card for arc in arcs}
        if stand is None or not unmodelled:
            return {}
        decision = story.runner.forecast(stand.state, lambda: FakeHost(story, stand.world, rehearsing=True))
        rulings = (each for each in reversed(decision.rulings if decision else ()) if each.verdict in _BY_THE_RULES)
        return {each.wire.target: each.note for each in rulings if each.wire.target in unmodelled}


def _sentence(text: str) -> str:
    return full_stop(text[0].upper() + text[1:])
