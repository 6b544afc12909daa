"""Lines that compete at one card: those that can never win, and those whose order the board does not show."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.lint.catalogue import finding
from tarinoi_debugger.formats.tarinoi.rules.exits import display_order
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS
from tarinoi_debugger.story.expressions import And, Call, CurrentCard, Expression, Literal, Node, Not, walk
from tarinoi_debugger.story.graph import DECORATIONS, DEFAULT_PIN, Card, Wire
from tarinoi_debugger.story.phrases import quote_card
from tarinoi_debugger.story.story import Story

Requirements = frozenset[Node]
"""The parts of a condition that must all hold."""

_NOTHING: Requirements = frozenset()


def weighs_every_wire(story: Story) -> bool:
    return RULE_SETS[story.rules].traversal.WEIGHS_EVERY_WIRE


def rivals(story: Story, card: Card) -> list[list[Wire]]:
    """The card's wires, in the groups that are weighed against each other."""
    if not weighs_every_wire(story) and any(wire.pin != DEFAULT_PIN for wire in card.wires):
        return [[wire] for wire in card.wires]
    groups: dict[str, list[Wire]] = {}
    for wire in card.wires:
        groups.setdefault(wire.pin if card.selector else "", []).append(wire)
    return list(groups.values())


def pin_condition(story: Story, card: Card, wire: Wire) -> Expression | None:
    """The condition of the wire's pin, where it counts."""
    return None if card.selector or not weighs_every_wire(story) else card.pins[wire.pin]


def ranking(story: Story, card: Card) -> Iterator[Finding]:
    if len(card.wires) < 2 or card.kind == "jump":
        return
    for wires in rivals(story, card):
        targets: dict[str, Card] = {}
        needs: dict[str, Requirements] = {}
        for wire in wires:
            target = story.card(wire.target)
            if target is not None and target.kind not in DECORATIONS:
                # Of a card on two pins, only its own condition is sure to be needed, and it may need more.
                gate = None if target.id in targets else pin_condition(story, card, wire)
                needs[target.id] = _needs(gate) | _needs(target.condition)
                targets[target.id] = target
        ranked = sorted(targets.values(), key=display_order)
        if all(target.role == "npc" for target in ranked):
            gated = {wire.target for wire in wires if pin_condition(story, card, wire)}
            unsure = gated if len(wires) > len({wire.target for wire in wires}) else set()
            yield from _outranked(story, card, ranked, needs, unsure)
        yield from _tied(story, ranked, needs)


def _needs(condition: Expression | None) -> Requirements:
    if condition is None or condition.tree is None:
        return _NOTHING
    parts = condition.tree.operands if isinstance(condition.tree, And) else (condition.tree,)
    return frozenset(parts) - {Literal(True)}


def _outranked(
    story: Story, card: Card, ranked: list[Card], needs: dict[str, Requirements], unsure: set[str]
) -> Iterator[Finding]:
    above: dict[Requirements, Card] = {}
    for line in ranked:
        own = needs[line.id]
        # Looking up these few subsets, not all, keeps a card with a thousand wires cheap.
        weaker = (_NOTHING, own, *(frozenset([part]) for part in own))
        winners = [above[each] for each in weaker if each in above]
        if winners:
            winner = min(winners, key=lambda each: (display_order(each), each.id))
            passes = "passes whenever this one does" if needs[winner.id] else "always passes"
            message = (
                f"After {quote_card(story, card.id)} this line is never shown, because {quote_card(story, winner.id)} "
                f"comes first and {passes}. Move this line above it, or give that one a narrower condition."
            )
            yield finding("outranked_line", line.id, message, winner.id)
        elif _dependable(story, line, own) and line.id not in unsure:
            above[own] = line


def _dependable(story: Story, line: Card, needs: Requirements) -> bool:
    """Whether the line is there whenever another finds the same needs met."""
    if line.once or (line.condition and line.condition.tree is None):
        return False
    return not any(
        isinstance(node, CurrentCard) or (isinstance(node, Call) and not story.function(node.function).pure)
        for part in needs
        for node in walk(part)
    )


def _tied(story: Story, ranked: list[Card], needs: dict[str, Requirements]) -> Iterator[Finding]:
    for _, level in groupby(ranked, key=display_order):
        for first, second in pairwise(level):
            if first.y is not None and not _exclusive(needs[first.id], needs[second.id]):
                message = (
                    f"This card and {quote_card(story, first.id)} are at exactly the same height, so the order in "
                    "which they were wired decides which comes first. Move one of them up or down."
                )
                yield finding("tied_options", second.id, message, first.id)
                break


def _exclusive(one: Requirements, other: Requirements) -> bool:
    return any(Not(part) in other for part in one) or any(Not(part) in one for part in other)
