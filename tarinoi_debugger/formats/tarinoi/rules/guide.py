"""The `guide` rules: Tarinoi's published contract, completed where it is silent."""

from tarinoi_debugger.formats.tarinoi.rules.exits import Exit, display_order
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
from tarinoi_debugger.story.events import Cause, Ruling, Verdict
from tarinoi_debugger.story.expressions import Check
from tarinoi_debugger.story.graph import DECORATIONS, END, JUMP_PIN, Card, Wire
from tarinoi_debugger.story.phrases import quote_card

_NEVER_PLAYED = "It leads to a note or a backdrop, which is never played."


class GuideWalk(Traversal):
    def open_at(self, card: Card) -> Outcome:
        return Enter(card)

    def context_for(self, card: Card) -> str | None:
        return card.id

    def follow_jump(self, card: Card) -> Verdicts:
        target = self.story.card(card.jump or "")
        if target is None or target.kind in DECORATIONS:
            return self.bad_jump(card)
        return self._weigh(card, (self.exits.along(Wire(JUMP_PIN, target.id)),), JUMP_PIN)

    def follow_wires(self, card: Card) -> Verdicts:
        if card.selector and self.pin is None:
            pins = list(dict.fromkeys(wire.pin for wire in card.wires))
            answer = self.call_selector(card, card.selector, pins)
            name = answer.trace.value if answer.trace else None
            if not isinstance(name, str) or name not in pins:
                verdict = Verdict.UNKNOWN if card.selector in self.open_questions else Verdict.NOT_SELECTED
                return [Ruling(wire, verdict) for wire in card.wires], self.mismatch(card, answer, pins)
            self.pin = name
        return self._weigh(card, self.exits.of(card), self.pin)

    def _weigh(self, card: Card, exits: tuple[Exit, ...], selected: str | None) -> Verdicts:
        """Every wire that passes starts out as offered, and is overruled if no menu comes of it."""
        rulings: list[Ruling] = []
        candidates: list[tuple[Card, bool]] = []
        for way in exits:
            wire, target = way.wire, way.target
            if selected is not None and wire.pin != selected:
                rulings.append(Ruling(wire, Verdict.NOT_SELECTED))
            elif target is None and wire.target != END:
                rulings.append(Ruling(wire, Verdict.MISSING))
            elif target is not None and target.kind in DECORATIONS:
                rulings.append(Ruling(wire, Verdict.MISSING, note=_NEVER_PLAYED))
            elif target is not None and self.is_spent(target):
                rulings.append(way.spent)
                candidates.append((target, False))
            elif target is not None and not target.condition and not card.pins.get(wire.pin):
                rulings.append(way.offered)
                candidates.append((target, True))
            else:
                checks: list[Check] = []
                is_open = selected is not None or self.passes("pin", card.pins[wire.pin], card, checks)
                if target is not None:
                    is_open = is_open and self.passes("entry", target.condition, target, checks)
                    candidates.append((target, is_open))
                rulings.append(Ruling(wire, Verdict.OFFERED if is_open else Verdict.CONDITION_FALSE, tuple(checks)))
        return self._settle(card, rulings, candidates)

    def _settle(self, card: Card, rulings: list[Ruling], candidates: list[tuple[Card, bool]]) -> Verdicts:
        survivors = {target.id: target for target, is_open in candidates if is_open}
        if not survivors:
            if any(ruling.verdict is Verdict.OFFERED for ruling in rulings):
                return _only(END, rulings, Verdict.TAKEN), Finish(card.id, Cause.FLOW_END)
            weighed = [ruling.verdict for ruling in rulings if ruling.verdict is not Verdict.NOT_SELECTED]
            if weighed == [Verdict.SPENT]:
                return rulings, self.spent(candidates[0][0])
            return rulings, nothing_survives(card, rulings, Cause.MISSING_CARD)
        for index, ruling in enumerate(rulings):
            if ruling.wire.target == END and ruling.verdict is Verdict.OFFERED:
                rulings[index] = overrule(ruling, Verdict.OUTRANKED, "The dialogue only ends when no card can follow.")
        if len(survivors) > 1 and any(target.role != "npc" for target in survivors.values()):
            return rulings, self.menu(candidates)
        winner = min(survivors.values(), key=display_order)
        note = f"{quote_card(self.story, winner.id)} also passes, and lies higher." if len(survivors) > 1 else ""
        if self.keeps_menu:
            shown = [(target, is_open) for target, is_open in candidates if target is winner or not is_open]
            return _only(winner.id, rulings, Verdict.OFFERED, note), self.menu(shown)
        return _only(winner.id, rulings, Verdict.TAKEN, note), Enter(winner)


def _only(target: str, rulings: list[Ruling], verdict: Verdict, note: str = "") -> list[Ruling]:
    """Of the wires that passed, those to `target` get the verdict, and the others are outranked."""
    return [
        ruling
        if ruling.verdict is not Verdict.OFFERED
        else overrule(ruling, verdict)
        if ruling.wire.target == target
        else overrule(ruling, Verdict.OUTRANKED, note)
        for ruling in rulings
    ]


GUIDE = RuleSet(
    name="guide",
    title="Guide: as the integration guide says",
    played_by="By the integration guide’s rules",
    traversal=GuideWalk,
    compared_with="plugin",
)
