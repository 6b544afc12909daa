"""The `plugin` rules: what the official Godot, Unity and Unreal plugins do, quirks included."""

from tarinoi_debugger.formats.tarinoi import differences as d
from tarinoi_debugger.formats.tarinoi.cards import TarinoiCard
from tarinoi_debugger.formats.tarinoi.rules.exits import display_order
from tarinoi_debugger.formats.tarinoi.rules.rule_set import RuleSet
from tarinoi_debugger.formats.tarinoi.rules.traversal import (
    Enter,
    Finish,
    Outcome,
    Traversal,
    Verdicts,
    nothing_survives,
    overrule,
)
from tarinoi_debugger.story.events import Asked, Cause, PinNeeded, Ruling, Verdict, Warned
from tarinoi_debugger.story.expressions import Check
from tarinoi_debugger.story.graph import DEFAULT_PIN, END, JUMP_PIN, Card, Wire
from tarinoi_debugger.story.phrases import of_engine, quote_card
from tarinoi_debugger.story.values import Argument, show

_PREEMPTED = "The plugins end the dialogue at once when any wire of a card leads to the end."
_BESIDE_NAMED_PINS = "The plugins ignore default wires on a card that has named pins."
_SKIPPED = "Its entry condition is false, so the plugins skip this card."
_SECOND_WIRE = "The plugins follow only the first wire of a named pin."
_NO_LINE = "Among several wires, the plugins ignore any that does not lead to a line."
_NPC_BESIDE_OPTIONS = "The plugins drop an NPC line that stands beside the player's options."
_OTHER_BOARD = "It leads to another board, where the plugins do not look. Use a jump card."
_OLD_JUMP = "This jump names its target in the old way (target_card_id), which the plugins no longer read."


class PluginWalk(Traversal):
    STALLS = frozenset({Cause.SELECTOR_MISMATCH, Cause.MISSING_CARD, Cause.BAD_JUMP, Cause.LOOP, Cause.HANG})
    WEIGHS_EVERY_WIRE = False

    @staticmethod
    def pin_named(result: Argument) -> str:
        """The plugins turn a selector's result into text, so the number 2 finds a pin named 2."""
        return result if isinstance(result, str) else "" if result is None else show(result)

    def open_at(self, card: Card) -> Outcome:
        ruling, outcome = self._admit(Wire("", card.id), card)
        if ruling.verdict is Verdict.SKIPPED:
            self.events.append(Warned(card.id, self._say(_SKIPPED)))
        return outcome

    def context_for(self, card: Card) -> str | None:
        return self.context

    def follow_jump(self, card: Card) -> Verdicts:
        if isinstance(card, TarinoiCard) and card.old_jump:
            return self.bad_jump(card, self._say(_OLD_JUMP))
        target = self.story.card(card.jump or "")
        if target is None:
            return self.bad_jump(card)
        ruling, outcome = self._admit(Wire(JUMP_PIN, target.id), target)
        return [ruling], outcome

    def follow_wires(self, card: Card) -> Verdicts:
        named: dict[str, Wire] = {}
        for wire in card.wires:
            if wire.target == END:
                rulings = [
                    Ruling(each, Verdict.TAKEN)
                    if each is wire
                    else Ruling(each, Verdict.PREEMPTED, note=self._say(_PREEMPTED))
                    for each in card.wires
                ]
                return rulings, Finish(card.id, Cause.FLOW_END)
            if wire.pin != DEFAULT_PIN:
                named.setdefault(wire.pin, wire)
        if named:
            return self._follow_named_pin(card, named)
        if len(card.wires) > 1:
            return self._weigh(card)
        ruling, outcome = self._follow(card, card.wires[0])
        return [ruling], outcome

    def _say(self, note: str) -> str:
        return of_engine(self.story, note)

    def _follow_named_pin(self, card: Card, named: dict[str, Wire]) -> Verdicts:
        outcome: Outcome = PinNeeded(card.id, tuple(named))
        if card.selector and self.pin is None:
            answer = self.call_selector(card, card.selector, list(named))
            if answer.trace and answer.trace.origin != "unbound":
                name = self.pin_named(answer.trace.value)
                if name in named and named[name].target:
                    self.pin = name
                else:
                    outcome = self.mismatch(card, answer, list(named))
        undecided = self.pin is None and isinstance(outcome, PinNeeded)
        rulings = []
        for wire in card.wires:
            if wire.pin == DEFAULT_PIN:
                ruling = Ruling(wire, Verdict.DROPPED, note=self._say(_BESIDE_NAMED_PINS))
            elif wire is not named[wire.pin]:
                ruling = Ruling(wire, Verdict.DROPPED, note=self._say(_SECOND_WIRE))
            elif wire.pin == self.pin:
                ruling, outcome = self._follow(card, wire)
            else:
                ruling = Ruling(wire, Verdict.UNKNOWN if undecided else Verdict.NOT_SELECTED)
            rulings.append(ruling)
        return rulings, outcome

    def _follow(self, card: Card, wire: Wire) -> tuple[Ruling, Outcome]:
        target = self.story.card(wire.target)
        if target is not None and target.board == card.board:
            return self._admit(wire, target)
        missing = Ruling(wire, Verdict.MISSING, note=self._say(_OTHER_BOARD) if target else "")
        # The loop guard comes before the look-up, so it can trip on a card of another board.
        looped = wire.target in self.trail
        return missing, Finish(wire.target, Cause.LOOP) if looped else Finish(card.id, Cause.MISSING_CARD)

    def _admit(self, wire: Wire, target: Card, earlier: tuple[Check, ...] = ()) -> tuple[Ruling, Outcome]:
        """Go to the one card that is left. Here, unlike in a menu, its condition comes before its being spent."""
        if target.id in self.trail:
            return Ruling(wire, Verdict.TAKEN, earlier), Finish(target.id, Cause.LOOP)
        checks = list(earlier)
        outcome: Outcome
        if not self.passes("entry", target.condition, target, checks):
            verdict, outcome = Verdict.SKIPPED, Enter(target, skipped=True)
        elif target.kind == "line" and self.is_spent(target):
            verdict, outcome = Verdict.SPENT, self.spent(target)
        elif target.hangs_on_entry:
            verdict, outcome = Verdict.TAKEN, self.hang(target, target.hangs_on_entry)
        elif target.role == "player":
            verdict, outcome = Verdict.OFFERED, self.menu([(target, True)])
        else:
            verdict, outcome = Verdict.TAKEN, Enter(target)
        return Ruling(wire, verdict, tuple(checks)), outcome

    def _weigh(self, card: Card) -> Verdicts:
        rulings: list[Ruling] = []
        options: list[tuple[Card, bool]] = []
        survivors: dict[int, Card] = {}
        for way in self.exits.of(card):
            wire, target = way.wire, way.target
            if target is None or target.board != card.board:
                rulings.append(Ruling(wire, Verdict.MISSING, note=self._say(_OTHER_BOARD) if target else ""))
                continue
            if target.kind != "line":
                ruling, is_open = Ruling(wire, Verdict.DROPPED, note=self._say(_NO_LINE)), False
            elif self.is_spent(target):
                ruling, is_open = way.spent, False
            elif target.condition is None:
                ruling, is_open = way.offered, True
            else:
                checks: list[Check] = []
                is_open = self.passes("entry", target.condition, target, checks)
                ruling = Ruling(wire, Verdict.OFFERED if is_open else Verdict.CONDITION_FALSE, tuple(checks))
            if is_open:
                survivors[len(rulings)] = target
            if way.is_option:
                options.append((target, is_open))
            rulings.append(ruling)
        if not survivors:
            return rulings, nothing_survives(card, rulings, Cause.NO_TARGET)
        return rulings, self._settle(rulings, survivors, options)

    def _settle(self, rulings: list[Ruling], survivors: dict[int, Card], options: list[tuple[Card, bool]]) -> Outcome:
        """`survivors` are keyed by their place in `rulings`, which this corrects."""
        kept = [index for index, target in survivors.items() if target.is_option]
        if kept:
            verdict, note = Verdict.DROPPED, self._say(_NPC_BESIDE_OPTIONS)
        else:
            kept = [min(survivors, key=lambda index: display_order(survivors[index]))]
            options.append((survivors[kept[0]], True))
            verdict = Verdict.OUTRANKED
            note = f"{quote_card(self.story, survivors[kept[0]].id)} also passes, and lies higher."
        for index in survivors.keys() - kept:
            rulings[index] = overrule(rulings[index], verdict, note)
        if len(kept) > 1 or self.keeps_menu:
            return self.menu(options)
        (index,) = kept
        rulings[index], outcome = self._admit(rulings[index].wire, survivors[index], rulings[index].checks)
        return self.menu(options) if isinstance(outcome, Asked) else outcome


PLUGIN = RuleSet(
    name="plugin",
    title="Plugin: as the official plugins play, whichever the engine",
    played_by="In Godot, Unity and Unreal",
    traversal=PluginWalk,
    differences=frozenset({d.NO_NEGATIVES, d.ASCII_ONLY, d.EMPTY_NAMES, d.NO_DRAFT_DELETIONS, d.COUNTS_ARGUMENTS}),
)
