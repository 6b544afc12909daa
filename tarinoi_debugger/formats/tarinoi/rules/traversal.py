"""One step of Tarinoi's traversal: a decision at one card, and the arrival at the next.

This is the part that all rule sets share. Each one's own file holds what differs.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

from msgspec import Struct

from tarinoi_debugger.formats.tarinoi.cards import TarinoiCard
from tarinoi_debugger.formats.tarinoi.rules.exits import Exits
from tarinoi_debugger.story.evaluation import Evaluator, Question
from tarinoi_debugger.story.events import (
    Asked,
    Cause,
    Chosen,
    Decision,
    Ended,
    Event,
    PinNeeded,
    Prompt,
    Ruling,
    Said,
    Verdict,
    Warned,
)
from tarinoi_debugger.story.expressions import MISCOUNTED, Call, Check, Expression, Trace
from tarinoi_debugger.story.graph import JUMP_PIN, Card, Wire
from tarinoi_debugger.story.phrases import call_text, flaw_text, of_engine, quote_card
from tarinoi_debugger.story.runner import NOTHING_SEEN, Host, Phase, Seen, State
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Value, show

_ENDINGS = {
    Cause.FLOW_END: "The dialogue ends here, as written.",
    Cause.NO_CONNECTIONS: "No wire leaves {card}, so play stops there. Wire it to another card, or to the end.",
    Cause.NO_TARGET: "No wire from {card} leads to a card that can be played.",
    Cause.CONDITIONS_FALSE: "Every way on from {card} has a condition that is false.",
    Cause.SPENT: "Every way on from {card} is spent or ruled out.",
    Cause.MISSING_CARD: "{card} is wired to a card that cannot be found.",
    Cause.SELECTOR_MISMATCH: "The selector of {card} named no pin that can be followed.",
    Cause.BAD_JUMP: "{card} does not name a card that can be found.",
    Cause.LOOP: "Play came back to {card} without showing anything, and would go round for ever.",
}


class TarinoiState(State, frozen=True, gc=False, kw_only=True):
    """`trail`: the cards entered since the last line or menu. `context`: the card whose wires were last followed.

    `pin`: the one selected on `card`, with the `selector`'s check.
    `opening`: the menu is the very card that the visit began at.
    """

    trail: Seen = NOTHING_SEEN
    context: str | None = None
    pin: str | None = None
    selector: Check | None = None
    opening: bool = False

    def position(self) -> Hashable:
        return super().position(), self.trail, self.context


class Enter(Struct, gc=False):
    card: Card
    skipped: bool = False


class Finish(Struct, gc=False):
    card: str
    cause: Cause
    message: str = ""


Outcome = Enter | Finish | Asked | PinNeeded
Verdicts = tuple[list[Ruling], Outcome]


class Traversal(ABC):
    """A state being changed. `assume` makes it a forecast: a condition that needs an answer counts as that."""

    STALLS: frozenset[Cause] = frozenset()
    WEIGHS_EVERY_WIRE = True
    """If not, pin conditions are ignored, a named pin has one wire, and among several wires only lines count."""

    def __init__(self, story: Story, exits: Exits, state: TarinoiState, host: Host, assume: bool | None = None) -> None:
        self.events: list[Event] = []
        self.open_questions: dict[Expression, str] = {}
        self.story = story
        self.exits = exits
        self.host = host
        self.keeps_menu = False
        self._assume = assume
        self._evaluator = Evaluator(story, host, self.events)
        self.phase, self.start, self.card, self.seen = state.phase, state.start, state.card, state.seen
        self.prompt, self.trail, self.context, self.skipped = state.prompt, state.trail, state.context, state.skipped
        self.pin, self.selector, self.opening = state.pin, state.selector, state.opening

    def state(self) -> TarinoiState:
        return TarinoiState(
            phase=self.phase,
            start=self.start,
            card=self.card,
            seen=self.seen,
            prompt=self.prompt,
            trail=self.trail,
            context=self.context,
            skipped=self.skipped,
            pin=self.pin,
            selector=self.selector,
            opening=self.opening,
        )

    @abstractmethod
    def open_at(self, card: Card) -> Outcome:
        """What becomes of the card that a visit begins at."""

    @abstractmethod
    def follow_wires(self, card: Card) -> Verdicts: ...

    @abstractmethod
    def follow_jump(self, card: Card) -> Verdicts: ...

    @abstractmethod
    def context_for(self, card: Card) -> str | None:
        """`Card.CurrentContextCard` in an expression that this card carries."""

    def begin(self, card: Card, seen_as: str) -> None:
        if self.phase not in (Phase.IDLE, Phase.ENDED):
            self._save_seen()
        saved = self.host.load_seen(seen_as)  # This also tells the host that a visit begins.
        self.seen = saved if self.story.history_store else NOTHING_SEEN
        self.start, self.card, self.trail = seen_as, card.id, NOTHING_SEEN
        self.skipped, self.pin, self.selector, self.opening = False, None, None, True
        self.act(self.open_at(card))

    def leave(self) -> None:
        card = self.story[self.card or ""]
        if self.opening:
            self.act(self.open_at(card))
            return
        decision, outcome = self.decide(card)
        self.events.append(decision)
        self.act(outcome)

    def choose(self, card: Card) -> None:
        self.stand_at(card)
        self._see(card)
        self.run_effects(card)
        self.events.append(Chosen(card.id, card.speaker.label if card.speaker else None, card.text))

    def decide(self, card: Card) -> tuple[Decision, Outcome]:
        if card.kind == "jump" and not self.skipped:
            rulings, outcome = self.follow_jump(card)
            return Decision(card.id, tuple(rulings), self.selector), outcome
        self.context = card.id
        plain = len(card.wires) == 1 and not card.selector and self.pin is None and not self.keeps_menu
        if plain and (foregone := self.exits.foregone.get(card.id)):
            return foregone[0], Enter(foregone[1])
        if card.hangs_on_leaving:
            outcome = self.hang(card, card.hangs_on_leaving)
            rulings = [Ruling(wire, Verdict.DROPPED, note=outcome.message) for wire in card.wires]
        elif card.wires:
            rulings, outcome = self.follow_wires(card)
        else:
            rulings, outcome = [], Finish(card.id, Cause.NO_TARGET if card.broken_wires else Cause.NO_CONNECTIONS)
        decision = Decision(card.id, tuple(rulings), self.selector)
        if plain and isinstance(outcome, Enter) and not outcome.card.once and not rulings[0].checks:
            self.exits.foregone[card.id] = decision, outcome.card
        return decision, outcome

    def act(self, outcome: Outcome) -> None:
        if type(outcome) is Enter:
            self.enter(outcome.card, skipped=outcome.skipped)
        elif type(outcome) is Asked:
            self.trail = NOTHING_SEEN
            self.show(Phase.MENU, outcome)
        elif type(outcome) is PinNeeded:
            self.show(Phase.PIN, outcome)
        elif type(outcome) is Finish:
            self.finish(outcome)

    def enter(self, card: Card, *, skipped: bool) -> None:
        if card.id in self.trail:
            self.finish(Finish(card.id, Cause.LOOP))
            return
        self.stand_at(card, skipped=skipped)
        if not skipped:
            self.run_effects(card)
        if skipped or card.kind != "line":
            self.trail = self.trail.insert(card.id)
        else:
            self._see(card)
            self.trail = NOTHING_SEEN
            self.show(Phase.LINE, Said(card.id, card.speaker.label if card.speaker else None, card.text))

    def _see(self, card: Card) -> None:
        # Inserting copies part of the set even if the card is in it, and a run keeps every step's set.
        if card.id not in self.seen:
            self.seen = self.seen.insert(card.id)

    def stand_at(self, card: Card, *, skipped: bool = False) -> None:
        self.phase, self.card, self.prompt, self.skipped = Phase.PAUSED, card.id, None, skipped
        self.pin, self.selector, self.opening = None, None, False
        if isinstance(card, TarinoiCard) and card.oddities:
            self.events += [Warned(card.id, oddity) for oddity in card.oddities]

    def finish(self, ending: Finish) -> None:
        stalled = ending.cause in self.STALLS
        message = ending.message or _ENDINGS[ending.cause].format(card=quote_card(self.story, ending.card))
        if stalled:
            lost = ", and this visit's seen set is lost" if self.story.history_store else ""
            message += f" The game stalls here: it is told of no end{lost}."
        else:
            self._save_seen()
        self.card = ending.card
        self.show(Phase.ENDED, Ended(ending.card, ending.cause, stalled, message))

    def _save_seen(self) -> None:
        if self.start is not None and self.story.history_store:
            self.host.save_seen(self.start, self.seen)

    def hang(self, card: Card, because: str) -> Finish:
        title = quote_card(self.story, card.id)
        return Finish(card.id, Cause.HANG, f"{self.story.engine} hangs on a script error at {title}: {because}.")

    def show(self, phase: Phase, prompt: Prompt) -> None:
        self.phase, self.prompt = phase, prompt
        self.events.append(prompt)

    def run_effects(self, card: Card) -> None:
        for effect in card.effects:
            self._warn_of_flaw(effect, card, "It is skipped.")
            if isinstance(effect.tree, Call):
                self._evaluator.call(effect.tree, card.id, self.context_for(card), None)

    def passes(self, role: str, condition: Expression | None, card: Card, checks: list[Check]) -> bool:
        """Test a condition that `card` carries, and add the record of it to `checks`."""
        if condition is None:
            return True
        self._warn_of_flaw(condition, card, "It counts as true.")
        trace = self._evaluate(condition, card, None)
        checks.append(Check(role, condition, trace))
        return trace.holds if trace else condition.tree is None or bool(self._assume)

    def call_selector(self, card: Card, selector: Expression, pins: Sequence[str]) -> Check:
        """The check has no trace if the selector cannot be read, or if this is a forecast and it needs an answer.

        `pins` can be followed, and are offered first.
        """
        choices = tuple(dict.fromkeys([*pins, *card.selectable_pins()]))
        self._warn_of_flaw(selector, card, "It is not called.")
        self.selector = Check("selector", selector, self._evaluate(selector, card, choices))
        return self.selector

    def mismatch(self, card: Card, answer: Check, pins: Sequence[str]) -> Finish:
        if answer.trace is None or answer.trace.origin == "unbound":
            trouble = "cannot be read" if answer.trace is None else "calls a function that the game has not bound"
        elif isinstance(name := answer.trace.value, str) and name in card.pins and name not in pins:
            wired = any(wire.pin == name for wire in card.wires)
            flaw = "the plugins never follow that pin beside named ones" if wired else "that pin has no wire"
            trouble = f"answered {show(name)}, but {of_engine(self.story, flaw)}"
        elif answer.trace.origin == MISCOUNTED:
            trouble = "has the wrong number of arguments, so it is not called"
        else:
            trouble = f"answered {show(answer.trace.value)}, but its pins are {', '.join(map(show, pins))}"
        message = f"The selector of {quote_card(self.story, card.id)} {trouble}."
        return Finish(card.id, Cause.SELECTOR_MISMATCH, message)

    def is_spent(self, card: Card) -> bool:
        return card.once and card.id in self.seen

    def spent(self, card: Card) -> Finish:
        title = quote_card(self.story, card.id)
        return Finish(card.id, Cause.SPENT, f"{title} is the only way on, but it is shown once and already spent.")

    def bad_jump(self, card: Card, note: str = "") -> Verdicts:
        rulings = [Ruling(Wire(JUMP_PIN, card.jump), Verdict.MISSING, note=note)] if card.jump else []
        return rulings, Finish(card.id, Cause.BAD_JUMP, note)

    def menu(self, candidates: list[tuple[Card, bool]]) -> Asked:
        """From each candidate and whether it is available. Two wires to one card make one option."""
        if len({card.id for card, _ in candidates}) < len(candidates):
            available = {card.id for card, is_open in candidates if is_open}
            kept = {card.id: (card, is_open) for card, is_open in candidates if is_open == (card.id in available)}
            candidates = list(kept.values())
        return Asked(self.exits.options(candidates, self.seen))

    def _evaluate(self, expression: Expression, card: Card, choices: tuple[Value, ...] | None) -> Trace | None:
        """With no `choices`, it is a condition."""
        if expression.tree is None:
            return None
        try:
            if choices is None:
                return self._evaluator.test(expression.tree, card.id, self.context_for(card))
            return self._evaluator.evaluate(expression.tree, card.id, self.context_for(card), choices)
        except Question as question:
            if self._assume is None:
                raise
            self.open_questions[expression] = call_text(question.prompt.function, question.prompt.args, self.story)
            return None

    def _warn_of_flaw(self, expression: Expression, card: Card, consequence: str) -> None:
        if expression.flaw:
            message = flaw_text(expression) + (f" {consequence}" if expression.tree is None else "")
            self.events.append(Warned(card.id, message))


def overrule(ruling: Ruling, verdict: Verdict, note: str = "") -> Ruling:
    return Ruling(ruling.wire, verdict, ruling.checks, note)


def nothing_survives(card: Card, rulings: list[Ruling], otherwise: Cause) -> Finish:
    verdicts = {ruling.verdict for ruling in rulings}
    if Verdict.SPENT in verdicts:
        return Finish(card.id, Cause.SPENT)
    return Finish(card.id, Cause.CONDITIONS_FALSE if Verdict.CONDITION_FALSE in verdicts else otherwise)
