"""Constructs that the official plugins can play differently from the guide's rules.

Both readings of the project are consulted, so the findings are the same whichever one is being played.
Under the rules of one engine they speak of that engine alone, and what stalls it is an error.
"""

import re
from collections.abc import Iterator, Sequence

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.lint.catalogue import CODES
from tarinoi_debugger.analysis.lint.differences_words import REASONS, WORDINGS, Difference
from tarinoi_debugger.analysis.lint.godot import WHOLE_NUMBER, is_godot, read_differently
from tarinoi_debugger.formats.tarinoi.cards import TarinoiCard
from tarinoi_debugger.formats.tarinoi.rules.guide import GUIDE
from tarinoi_debugger.story.events import OPEN_VERDICTS, Decision, Verdict
from tarinoi_debugger.story.expressions import (
    And,
    Call,
    CurrentCard,
    Expression,
    ListOption,
    Literal,
    Node,
    Not,
    Variable,
    walk,
)
from tarinoi_debugger.story.graph import DECORATIONS, DEFAULT_PIN, END, JUMP_PIN, Card, Wire
from tarinoi_debugger.story.phrases import of_engine, phrase, quote_card, shorten
from tarinoi_debugger.story.story import Story

_NOT_ONLY_TEXT = re.compile(r"|true|false|-?[0-9]+(\.[0-9]+)?")


def plugin_differences(story: Story, card: Card) -> Iterator[Finding]:
    if story.counterpart is None:
        return
    readings = _Readings(story)
    found = [*readings.on_card(card.id), *readings.on_leaving(card.id)]
    for each in {(each.code, each.detail): each for each in found}.values():
        if each.code in WORDINGS and (each.code != "plugin_once_ignored" or readings.can_be_an_option(card)):
            severity = "error" if each.stalls and story.engine else CODES[each.code]
            yield Finding(each.code, severity, card.id, WORDINGS[each.code].message(story, each.it), detail=each.detail)


def reason(story: Story, decisions: Sequence[Decision], cards: Sequence[str], *, stalls: bool) -> str:
    """Why a step came out differently, from its decision under each rule set and the cards that it arrived at."""
    readings = _Readings(story)
    fates = [{(r.wire, _fate(r.verdict)) for r in decision.rulings} for decision in decisions]
    changed = {wire for wire, _ in fates[0] ^ fates[-1]} if fates else set()
    leaving = list(readings.on_leaving(decisions[0].card)) if decisions else []
    carried = [each for card in [*(w.target for w in changed), *cards] for each in readings.on_card(card)]
    traces = [decision.selector.trace if decision.selector else None for decision in decisions]
    unbound = bool(traces) and all(trace and trace.origin == "unbound" for trace in traces)
    likeliest_first = [
        *([Difference("plugin_unusable_selector")] if unbound else []),
        *(each for each in leaving if not each.wires),
        *(each for each in leaving if changed.intersection(each.wires)),
        *carried,
        # Only the opening of a visit has no decision, and a visit may begin at any kind of card.
        *([] if decisions else [Difference("plugin_start_condition")]),
        *([Difference("plugin_stalls")] if stalls else []),
        *leaving,
    ]
    return of_engine(story, REASONS[likeliest_first[0].code]) if likeliest_first else ""


def guide_and_engine(story: Story) -> tuple[Story, Story]:
    """A story and its counterpart, of which one follows the guide."""
    other = story.counterpart
    assert other is not None
    return (story, other) if story.rules == GUIDE.name else (other, story)


def _fate(verdict: Verdict) -> Verdict:
    return Verdict.TAKEN if verdict in OPEN_VERDICTS and verdict is not Verdict.SKIPPED else verdict


class _Readings:
    def __init__(self, story: Story) -> None:
        self._guide, self._plugin = guide_and_engine(story)

    def on_card(self, card_id: str) -> Iterator[Difference]:
        """What differs wherever play comes from."""
        card, as_plugin = self._guide.card(card_id), self._plugin.card(card_id)
        if card is None or as_plugin is None or card.kind in DECORATIONS:
            return
        if card.board != as_plugin.board:
            yield Difference("plugin_undeletes", "this card’s copy on another board", card.id)
        if card.speaker and card.speaker != as_plugin.speaker:
            yield Difference("plugin_undeletes", f"the speaker {card.speaker.name}", card.speaker.name)
        elif card.speaker and card.speaker.odd_side and card.role != as_plugin.role and not as_plugin.hangs_on_entry:
            yield Difference("engine_not_player", shorten(card.speaker.label), card.speaker.name)
        if card.kind == "start" and as_plugin.condition and _can_fail(as_plugin.condition):
            yield Difference("plugin_start_condition", self._quote(as_plugin.condition))
        if card.once and card.kind != "line":
            yield Difference("plugin_once_ignored")
        if card.once and not as_plugin.once and card.board == as_plugin.board:
            yield Difference("engine_never_spent")
        if is_godot(self._plugin):
            yield from read_differently(self._plugin, as_plugin, card)
        in_plugin = {(role, each.source): each for role, each in as_plugin.expressions()}
        for role, expression in card.expressions():
            other = in_plugin.get((role, expression.source), expression)
            if role == "pin" or (expression.tree is None and other.tree is None):
                continue
            if other.tree is None:
                negative = other.flaw is not None and other.source.startswith("-", other.flaw.position)
                code = "plugin_negative_number" if negative else "plugin_unreadable"
                yield Difference(code, self._quote(expression), expression.source)
                continue
            if other.tree != expression.tree:
                yield Difference("read_anyway")
            for node in walk(other.tree):
                if isinstance(node, Call) and self._plugin.miscounted(node):
                    yield Difference("miscounted")
                elif isinstance(node, CurrentCard) and role != "selector":
                    yield Difference("plugin_context_card", self._quote(expression), expression.source)
                elif name := self._undeleted(node):
                    yield Difference("plugin_undeletes", name, name)

    def on_leaving(self, card_id: str) -> Iterator[Difference]:
        card = self._guide.card(card_id)
        if card is None or card.kind in DECORATIONS:
            return
        if card.kind == "jump":
            yield from self._jump(card)
        elif any(wire.target == END for wire in card.wires):
            yield from self._ending(card)
        elif any(wire.pin != DEFAULT_PIN for wire in card.wires):
            yield from self._named_pins(card)
        elif card.wires:
            yield from self._unheeded(card)
            yield from self._several(card) if len(card.wires) > 1 else self._only_way(card.wires[0], card)

    def _jump(self, card: Card) -> Iterator[Difference]:
        if isinstance(card, TarinoiCard) and card.old_jump and self._guide.card(card.jump or ""):
            yield Difference("plugin_old_jump", self._title(card.jump or ""), stalls=True)
        elif isinstance(card, TarinoiCard) and (card.old_jump or card.jump is None):
            yield Difference("plugin_stalls", "this jump’s target", stalls=True)
        else:
            yield from self._only_way(Wire(JUMP_PIN, card.jump or ""), card)

    def _ending(self, card: Card) -> Iterator[Difference]:
        """The plugins look at nothing else on such a card, so nothing else is reported until this is mended."""
        onward = next((wire for wire in card.wires if self._is_playable(wire.target)), None)
        if onward:
            yield Difference("plugin_ends_at_once", self._title(onward.target))
        else:
            yield from self._unheeded(card)

    def _unheeded(self, card: Card) -> Iterator[Difference]:
        """A selector that the plugins do not call, or else the pin conditions that the guide tests in its place."""
        if card.selector:
            yield Difference("plugin_selector_ignored", self._quote(card.selector))
            return
        for pin, condition in card.pins.items():
            if _can_fail(condition) and (wires := [wire for wire in card.wires if wire.pin == pin]):
                yield Difference("plugin_pin_condition", f"“{shorten(pin)}”", pin, wires)

    def _named_pins(self, card: Card) -> Iterator[Difference]:
        if card.selector is None:
            yield Difference("plugin_asks_for_pin")
            yield from self._unheeded(card)
            return
        as_plugin = (self._plugin.card(card.id) or card).selector
        call = (as_plugin and as_plugin.tree) or card.selector.tree
        function = self._guide.functions.get(call.function) if isinstance(call, Call) else None
        if function is None:
            yield Difference("plugin_unusable_selector", self._quote(card.selector), wires=card.wires)
        by_pin: dict[str, list[Wire]] = {}
        for wire in card.wires:
            by_pin.setdefault(wire.pin, []).append(wire)
        for pin, wires in by_pin.items():
            if pin == DEFAULT_PIN:
                yield Difference("plugin_default_pin", self._title(wires[0].target), wires=wires)
                continue
            if len(wires) > 1:
                yield Difference("plugin_first_wire_only", f"“{shorten(pin)}”", pin, wires)
            if function and function.returns != "string" and _NOT_ONLY_TEXT.fullmatch(pin):
                is_float = is_godot(self._plugin) and WHOLE_NUMBER.fullmatch(pin)
                yield Difference("godot_number_as_pin" if is_float else "plugin_pin_as_text", f"“{pin}”", pin, wires)
            yield from self._only_way(wires[0], card)

    def _only_way(self, wire: Wire, card: Card) -> Iterator[Difference]:
        target = self._plugin.card(wire.target)
        if target is None:
            yield self._about("plugin_stalls", wire, stalls=True)
        elif self._guide.card(wire.target) is None:
            yield self._about("plugin_undeletes", wire)
        elif card.kind != "jump" and card.board != target.board:
            yield self._about(
                "plugin_stalls" if target.kind in DECORATIONS else "plugin_other_board", wire, stalls=True
            )
        elif target.kind in DECORATIONS:
            yield self._about("plugin_enters_note", wire)
        elif _can_fail(target.condition) and not self._has_just_held(target, card):
            yield self._about("plugin_skips_card", wire)

    def _has_just_held(self, target: Card, card: Card) -> bool:
        """Whether the card before it demanded as much, and nothing has run since."""
        if card.kind != "line" or card.effects or card.selector or any(card.pins.values()):
            return False
        demands = _demands(card)
        return all(map(self._is_pure, demands)) and all(part in demands for part in _demands(target))

    def _several(self, card: Card) -> Iterator[Difference]:
        lines: list[tuple[Wire, Card]] = []
        for wire in card.wires:
            target = self._plugin.card(wire.target)
            if target is None or target.kind in DECORATIONS:
                continue
            if self._guide.card(wire.target) is None:
                if target.kind == "line" and target.board == card.board:
                    yield self._about("plugin_undeletes", wire)
            elif target.board != card.board:
                yield self._about("plugin_other_board", wire)
            elif target.kind != "line":
                yield self._about("plugin_drops_card", wire)
            else:
                lines.append((wire, target))
        options = [line for _, line in lines if line.role == "player"]
        others = [line for _, line in lines if line.role != "player"]
        always_offered = any(not line.once and not _can_fail(line.condition) for line in options)
        for wire, line in lines:
            if line.ranks_as_npc and len(lines) > 1:
                yield Difference("godot_null_line_mode", self._title(line.id), line.id, card.wires)
            if line.role != "player" and self._can_stand_beside(line, options):
                yield self._about("plugin_drops_npc_line", wire)
            if not line.role and self._can_stand_beside(line, others):
                yield Difference("plugin_unknown_speaker", self._title(line.id), line.id, card.wires)
            if line.condition and not always_offered and not self._is_pure(line.condition.tree):
                yield self._about("plugin_tests_twice", wire)

    def _can_stand_beside(self, line: Card, others: list[Card]) -> bool:
        """False only where each of the others demands the very opposite of something that the line demands."""
        if not others:
            return False
        demands = [part for part in _demands(line) if self._is_pure(part)]
        opposites = {part.operand if isinstance(part, Not) else Not(part) for part in demands}
        return any(other is not line and opposites.isdisjoint(_demands(other)) for other in others)

    def can_be_an_option(self, card: Card) -> bool:
        """A card that is no line joins the seen set only by being chosen. This reads every card, so Why never asks."""
        return any(len(self._guide[source].wires) > 1 for source in self._guide.usage.sources.get(card.id, ()))

    def _undeleted(self, node: Node) -> str:
        """The name of the declaration that this node uses, if only the plugins see it."""
        guide, plugin = self._guide, self._plugin
        if guide.variables is plugin.variables:
            return ""
        match node:
            case Variable(name) if guide.variables.get(name) != plugin.variables.get(name):
                return name
            case ListOption(name) if guide.lists.get(name) != plugin.lists.get(name):
                return name
            case Call(name) if guide.functions.get(name) != plugin.functions.get(name):
                return name
        return ""

    def _is_pure(self, tree: Node | None) -> bool:
        return all(self._guide.function(node.function).pure for node in walk(tree) if isinstance(node, Call))

    def _is_playable(self, card_id: str) -> bool:
        card = self._guide.card(card_id)
        return card is not None and card.kind not in DECORATIONS

    def _about(self, code: str, wire: Wire, *, stalls: bool = False) -> Difference:
        return Difference(code, self._title(wire.target), wire.target, (wire,), stalls)

    def _title(self, card_id: str) -> str:
        return quote_card(self._guide if self._guide.card(card_id) else self._plugin, card_id)

    def _quote(self, expression: Expression) -> str:
        return f"“{shorten(phrase(self._guide, expression), 80)}”"


def _can_fail(condition: Expression | None) -> bool:
    return condition is not None and condition.tree is not None and condition.tree != Literal(True)


def _demands(line: Card) -> tuple[Node, ...]:
    tree = line.condition.tree if line.condition else None
    return () if tree is None else tree.operands if isinstance(tree, And) else (tree,)
