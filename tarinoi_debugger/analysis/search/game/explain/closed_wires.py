"""What keeps play from a card that is proved never to be shown, though play comes right up to it."""

from tarinoi_debugger.analysis.search.game.explain.false_conditions import simplified, why_never
from tarinoi_debugger.analysis.search.game.explain.proofs import Proofs, departures
from tarinoi_debugger.analysis.search.game.model.machine import gate
from tarinoi_debugger.analysis.search.game.wording import any_of
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.formats.tarinoi.rules.exits import display_order
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS
from tarinoi_debugger.session.world.host import FakeHost
from tarinoi_debugger.story.events import Cause, Verdict
from tarinoi_debugger.story.expressions import And, Literal, Node, is_true
from tarinoi_debugger.story.graph import DEFAULT_PIN, END, Card
from tarinoi_debugger.story.phrases import full_stop, phrase, phrase_node, quote_card, shorten
from tarinoi_debugger.story.values import show

_BY_THE_RULES = (Verdict.PREEMPTED, Verdict.DROPPED, Verdict.MISSING)


def closed_start(proofs: Proofs, start: str, subject: str) -> str:
    when, own = proofs.scope.when.get(start), proofs.story[start].condition
    if isinstance(when, Literal) and not is_true(when.value):
        return _sentence(f"the game file never lets the player start {subject}")
    if when and (why := why_never(proofs, when, [gate(start)], by_elimination=own is None)):
        return _sentence(f"by the game file, starting {subject} {why}")
    if own and own.tree and (why := why_never(proofs, own.tree, [], by_elimination=when is None)):
        return _sentence(f"{subject} {why}")
    return _sentence(f"the game never starts {subject} while its condition holds")


def closed_wire(proofs: Proofs, source: str, target: str, subject: str) -> str:
    story, bounds = proofs.story, proofs.bounds
    before, card, after = story[source], story[target], f"after {quote_card(story, source)}"
    places = [place for place in departures(source) if place in bounds.facts]
    for hanging, why in ((before, before.hangs_on_leaving), (card, card.hangs_on_entry)):
        if why and any(arc.to == Position("end", hanging.id, Cause.HANG) for p in places for arc in bounds.leaving[p]):
            return _sentence(f"{story.engine} hangs before it shows {subject} {after}: {why}")
    seen = proofs.scope.world.seen
    if card.once and all(target in seen.get(start, ()) for place in places for start in bounds.starts_at[place]):
        return _sentence(f"{subject} is shown only once, and this world begins with it already seen")
    if rule := _ruled_out(proofs, source, target):
        return f"{_sentence(f'{subject} is never taken {after}')} {rule}"
    needs, rivals = _condition(proofs, before, card), _rivals(proofs, places, before, card)
    picked = before.selector and f"“{shorten(phrase(story, before.selector), 80)}”"
    spent = card.once and any(target in each for each in seen.values())
    loops = any(arc.to.stage == "end" and arc.to.card == target for place in places for arc in bounds.leaving[place])
    unsure = spent or loops or _may_be_ignored(proofs, before, card)
    only = not (rivals or picked or unsure)
    if needs and (why := why_never(proofs, needs, places, by_elimination=only, where=f"right {after}")):
        return _sentence(f"{subject} {why}")
    if unsure or only:
        return _sentence(f"play never goes on to {subject} {after}")
    pins = " or ".join(show(wire.pin) for wire in before.wires if wire.target == target)
    if not (needs or picked):
        return _sentence(f"{after}, {any_of(story, rivals)} always wins over {subject}")
    if not (needs or rivals):
        return _sentence(f"{picked} never picks pin {pins}, which leads to {subject}")
    ways = [f"“{shorten(phrase_node(story, simplified(needs)), 160)}” is false"] if needs else []
    ways += [f"{picked} does not pick pin {pins}"] * bool(picked)
    ways += [f"{any_of(story, rivals)} is taken instead"] * bool(rivals)
    return _sentence(f"play never goes on to {subject} {after}: either {', or '.join(ways)}")


def _sentence(text: str) -> str:
    return full_stop(text[0].upper() + text[1:])


def _weighs_every_wire(proofs: Proofs) -> bool:
    return RULE_SETS[proofs.story.rules].traversal.WEIGHS_EVERY_WIRE


def _condition(proofs: Proofs, before: Card, card: Card) -> Node | None:
    """What every wire between the two needs."""
    gated = _weighs_every_wire(proofs) and not before.selector and before.kind != "jump"
    pins = {before.pins.get(wire.pin) for wire in before.wires if wire.target == card.id} if gated else set()
    parts = [each.tree for each in (pins.pop() if len(pins) == 1 else None, card.condition) if each and each.tree]
    return And(tuple(parts)) if len(parts) > 1 else parts[0] if parts else None


def _may_be_ignored(proofs: Proofs, before: Card, card: Card) -> bool:
    """Whether something that `_condition` and `_rivals` leave out could close the wire."""
    if _weighs_every_wire(proofs):
        return len({before.pins.get(wire.pin) for wire in before.wires if wire.target == card.id}) > 1
    wires = [wire for wire in before.wires if wire.target == card.id]
    if any(wire.target == END for wire in before.wires) or (wires and card.board != before.board):
        return True
    if firsts := {wire.pin: wire for wire in reversed(before.wires) if wire.pin != DEFAULT_PIN}:
        return not any(wire in firsts.values() for wire in wires)
    return len(before.wires) > 1 and card.kind != "line"


def _rivals(proofs: Proofs, places: list[Position], before: Card, card: Card) -> list[str]:
    """The cards that may be taken in its place while it is open. An option has none."""
    if card.is_option or (_weighs_every_wire(proofs) and card.role != "npc"):
        return []
    pins = {wire.pin for wire in before.wires if wire.target == card.id}
    every = _weighs_every_wire(proofs)
    beside = {wire.target for wire in before.wires if wire.pin in pins or (every and not before.selector)} - {card.id}
    taken = {arc.to.card: None for place in places for arc in proofs.bounds.leaving[place] if arc.to.card in beside}
    rivals = [rival for each in taken if (rival := proofs.story.card(each)) and (rival.role == "npc" or not every)]
    return [each.id for each in rivals if each.is_option or display_order(each) <= display_order(card)]


def _ruled_out(proofs: Proofs, source: str, target: str) -> str:
    """The runner's own words, if no state at all lets play take the wire and the rules are why."""
    story, stand, transitions = proofs.story, proofs.stand_at(source), proofs.machine.transitions
    arcs = (arc for place in departures(source) if place in transitions for arc in transitions[place].arcs)
    if stand is None or any(arc.to.card == target for arc in arcs):
        return ""
    decision = story.runner.forecast(stand.state, lambda: FakeHost(story, stand.world, rehearsing=True))
    rulings = decision.rulings if decision else ()
    return next((each.note for each in rulings if each.wire.target == target and each.verdict in _BY_THE_RULES), "")
