"""One step through a playbook: a decision at one node, and the arrival at the next."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tarinoi_debugger.base import limits
from tarinoi_debugger.formats.playbook import cards, rules
from tarinoi_debugger.formats.playbook import document as doc
from tarinoi_debugger.formats.playbook.keys import answer_as
from tarinoi_debugger.formats.playbook.rules import Refusal
from tarinoi_debugger.formats.playbook.speech import Segment, line_segments, query_keys, says_something
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.evaluation import Evaluator, Question
from tarinoi_debugger.story.events import (
    AnswerNeeded,
    Asked,
    Called,
    Cause,
    Chosen,
    Decision,
    Ended,
    Event,
    Halted,
    Option,
    Prompt,
    Ruling,
    Said,
    Verdict,
    Warned,
)
from tarinoi_debugger.story.expressions import Check, Expression, Trace, Variable
from tarinoi_debugger.story.graph import DEFAULT_PIN, END, Card, Wire
from tarinoi_debugger.story.phrases import percent, quote_card
from tarinoi_debugger.story.runner import NOTHING_SEEN, Host, Phase, Seen, State
from tarinoi_debugger.story.styled_text import Runs, StyledText, plain_text
from tarinoi_debugger.story.values import TYPE_NAMES, Value, same, show, tidy, type_of

if TYPE_CHECKING:
    from tarinoi_debugger.formats.playbook.story import PlaybookStory

_ENDINGS = {
    Cause.FLOW_END: "The dialogue ends here, as written.",
    Cause.LOOP: "Play came back to {card} without showing anything, and would go round for ever.",
    Cause.LEADS_NOWHERE: "No arm of {card} has a share above 0, and there is no other way on.",
    Cause.KEY_NEEDED_BOTH_WAYS: "{card} cannot be played, because a game gives one answer for each key.",
    Cause.INVALID_WEIGHT: "{card} cannot be drawn.",
}
_FALLS_THROUGH = {
    "choice": "Play falls through here only if no option is available.",
    "random": "Play falls through here only if no arm has a share above 0.",
}


class PlaybookState(State, frozen=True, gc=False, kw_only=True):
    """`trail`: the cards entered since a line, a menu, a draw or a write. `laps`: such draws and writes in a row.

    Where an effect has failed, `segment` is the one that it ends, and `spoken` the line up to there.
    """

    trail: Seen = NOTHING_SEEN
    laps: int = 0
    segment: int = 0
    spoken: Runs = ()

    def after_write(self) -> State:
        return replace(self, trail=NOTHING_SEEN)

    def position(self) -> Hashable:
        return super().position(), self.trail, self.segment


class PlaybookTraversal:
    """A state being changed."""

    def __init__(self, story: "PlaybookStory", state: PlaybookState, host: Host) -> None:
        self.state = state
        self.events: list[Event] = []
        self._story = story
        self._host = host

    @property
    def _card(self) -> Card:
        return self._story[self.state.card or ""]

    @property
    def _node(self) -> doc.Node:
        return self._story.nodes[self.state.card or ""]

    def begin(self, card: str, start: str) -> None:
        self.state = PlaybookState(start=start)
        self._arrive(card, skipped=not _passed(self._entry(card)))

    def choose(self, option: Option) -> None:
        self.events.append(Chosen(self._card.id, None, option.text, option.runs, option.pin))
        self._arrive(option.card, skipped=not _passed(self._entry(option.card)))

    def forecast(self) -> Decision | None:
        try:
            return Decision(self._card.id, tuple(self._rulings(draw=False)))
        except Refusal:
            return None

    def leave(self) -> None:
        try:
            rulings = self._rulings(draw=True)
        except Refusal as refusal:
            self._refuse(refusal)
            return
        self.events.append(Decision(self._card.id, tuple(rulings)))
        taken = next((ruling for ruling in rulings if ruling.verdict in (Verdict.TAKEN, Verdict.SKIPPED)), None)
        if any(ruling.verdict is Verdict.OFFERED for ruling in rulings):
            self._offer(rulings)
        elif taken is None:
            self._finish(Cause.LEADS_NOWHERE)
        elif taken.wire.target == END:
            self._finish(Cause.FLOW_END)
        else:
            self._arrive(taken.wire.target, skipped=taken.verdict is Verdict.SKIPPED)

    def play(self) -> None:
        """Perform the card's effects and show its line, or go on with that from the effect that failed."""
        node, card, state = self._node, self._card, self.state
        is_line = isinstance(node, doc.Line)
        parts = line_segments(node) if isinstance(node, doc.Line) else [Segment((), e) for e in cards.effects(node)]
        spoken, retrying = list(state.spoken), state.phase is Phase.HALTED
        for index, part in enumerate(parts[state.segment :], state.segment):
            if not (retrying and index == state.segment) and (index == 0 or says_something(part.words)):
                spoken += self._filled(part.words)
            if part.effect is None:
                continue
            if not self._perform(part.effect):
                self.state = replace(self.state, segment=index, spoken=tuple(spoken))
                message = f"Play waits here until {cards.effect_text(part.effect)} succeeds."
                self.show(Phase.HALTED, Halted(card.id, message))
                return
            spoken += cards.to_runs((part.effect,))
        self.state = replace(self.state, phase=Phase.PAUSED, prompt=None, segment=0, spoken=())
        if is_line:
            self.show(Phase.LINE, Said(card.id, card.speaker.label if card.speaker else None, *_words(spoken)))

    def show(self, phase: Phase, prompt: Prompt) -> None:
        self.state = replace(self.state, phase=phase, prompt=prompt)
        if phase in (Phase.LINE, Phase.MENU):
            self.state = replace(self.state, trail=NOTHING_SEEN, laps=0)
        self.events.append(prompt)

    def _arrive(self, card: str, *, skipped: bool) -> None:
        before = self.state
        trail = before.trail.insert(card)
        self.state = replace(before, phase=Phase.PAUSED, card=card, prompt=None, skipped=skipped, trail=trail)
        if card in before.trail or before.laps > limits.SILENT_DRAWS:
            self._finish(Cause.LOOP)
            return
        try:
            rules.needs_on_arrival(self._node)
        except Refusal as refusal:
            self._refuse(refusal)
            return
        if not skipped:
            self.play()

    def _rulings(self, *, draw: bool) -> list[Ruling]:
        """Without `draw`, a random choice is left open."""
        node, card = self._node, self._card
        if self.state.skipped:
            note = "Its card is skipped, and a skipped card's jump is never taken."
            arms = [Ruling(wire, Verdict.NOT_SELECTED, note=note) for wire in card.wires if wire.pin != DEFAULT_PIN]
        else:
            arms = [self._tested(wire) for wire in card.wires if wire.pin != DEFAULT_PIN]
            if isinstance(node, doc.RandomChoice):
                arms = self._drawn(node, arms) if draw else self._weighed(node, arms)[0]
            elif not isinstance(node, doc.Choice):
                arms = _first_that_passes(arms)
        by_pin = {ruling.wire.pin: ruling for ruling in arms}
        outranked = any(ruling.verdict in (Verdict.TAKEN, Verdict.OFFERED, Verdict.UNKNOWN) for ruling in arms)
        note = _FALLS_THROUGH.get(card.kind, "Another way is open, so play does not fall through here.")
        verdict = (Verdict.OUTRANKED, (), note) if outranked else (Verdict.TAKEN, self._own_check(), "")
        rulings = [by_pin.get(wire.pin) or Ruling(wire, *verdict) for wire in card.wires]
        return [self._entered(ruling) if ruling.verdict is Verdict.TAKEN else ruling for ruling in rulings]

    def _own_check(self) -> tuple[Check, ...]:
        """The record of why this card is skipped, if it is."""
        condition = self._card.condition
        return (_check("own", condition, False),) if condition and self.state.skipped else ()

    def _tested(self, wire: Wire) -> Ruling:
        checks = self._checks("arm", self._card.pins[wire.pin])
        return Ruling(wire, Verdict.OFFERED if _passed(checks) else Verdict.CONDITION_FALSE, checks)

    def _entered(self, ruling: Ruling) -> Ruling:
        entry = self._entry(ruling.wire.target)
        if _passed(entry):
            return replace(ruling, checks=ruling.checks + entry)
        return replace(ruling, verdict=Verdict.SKIPPED, checks=ruling.checks + entry, note="")

    def _weighed(self, node: doc.RandomChoice, arms: list[Ruling]) -> tuple[list[Ruling], list[float]]:
        answers = {check.expression.source: check.passed for arm in arms for check in arm.checks}
        numbers = {key: self._read("number", key) for key in rules.needs_on_arrival(node).get("number", ())}
        weights = rules.shares(node, {**answers, **numbers})
        total, rulings = rules.total(weights), []
        for arm, weight in zip(arms, weights, strict=True):
            if arm.verdict is Verdict.CONDITION_FALSE:
                rulings.append(replace(arm, share=0.0))
            elif weight > 0:
                note = f"It depends on the draw: its chance is {percent(weight / total)}."
                rulings.append(Ruling(arm.wire, Verdict.UNKNOWN, arm.checks, note, weight / total))
            else:
                note = f"It is never drawn: its weight, {self._card.labels[arm.wire.pin]}, comes to 0."
                rulings.append(Ruling(arm.wire, Verdict.NOT_SELECTED, arm.checks, note, 0.0))
        return rulings, weights

    def _drawn(self, node: doc.RandomChoice, arms: list[Ruling]) -> list[Ruling]:
        arms, weights = self._weighed(node, arms)
        shares = {number: arm.share or 0.0 for number, arm in enumerate(arms, 1) if arm.verdict is Verdict.UNKNOWN}
        if not shares:
            return arms
        args = tuple(map(tidy, weights))
        called = self._host.call(DRAW, args, self._card.id, tuple(shares))
        if called is None or not any(same(called.result, number) for number in shares):
            raise Question(AnswerNeeded(DRAW, args, self._card.id, tuple(shares), tuple(shares.values())))
        self.events.append(called)
        if len(shares) > 1:
            self._may_go_otherwise()
        for number, share in shares.items():
            drawn = number == called.result
            note = f"It was {'drawn' if drawn else 'not drawn'}: its chance was {percent(share)}."
            verdict = Verdict.TAKEN if drawn else Verdict.NOT_SELECTED
            arms[number - 1] = replace(arms[number - 1], verdict=verdict, note=note)
        return arms

    def _offer(self, rulings: list[Ruling]) -> None:
        options = []
        for ruling, edge in zip(rulings, self._node.out, strict=True):
            if isinstance(edge, doc.Option):
                text, runs = _words(self._filled(cards.option_words(self._story.playbook, edge)))
                available = ruling.verdict is Verdict.OFFERED
                options.append(Option(ruling.wire.target, text, available, False, ruling.wire.pin, runs))
        self.show(Phase.MENU, Asked(tuple(options)))

    def _perform(self, effect: doc.Effect) -> bool:
        """False if it failed."""
        first = len(self.events)
        Evaluator(self._story, self._host, self.events).call(cards.effect_call(effect), self._card.id, None, None)
        called = next((event for event in self.events[first:] if isinstance(event, Called)), None)
        if called and called.writes:
            self._may_go_otherwise()
        return not (called and called.failure)

    def _may_go_otherwise(self) -> None:
        """After a draw or a write, coming back to a card is no proof of an endless loop."""
        self.state = replace(self.state, trail=NOTHING_SEEN, laps=self.state.laps + 1)

    def _entry(self, card_id: str) -> tuple[Check, ...]:
        card = self._story.card(card_id)
        return self._checks("entry", card.condition, card_id) if card else ()

    def _checks(self, role: str, condition: Expression | None, card: str = "") -> tuple[Check, ...]:
        return (_check(role, condition, self._read("boolean", condition.source, card)),) if condition else ()

    def _filled(self, words: doc.Speech) -> Runs:
        return cards.to_runs(words, {key: self._read("string", key) for key in query_keys(words)})

    def _read(self, kind: str, key: str, card: str = "") -> Value:
        value = self._host.read(key)
        answer = answer_as(kind, key, value)
        if value is not None and type_of(value) != kind:
            message = (
                f"{key} is needed as {TYPE_NAMES[kind]} here, so {show(value)} reads as {show(answer)}. "
                "A game that answered so would be refused."
            )
            self.events.append(Warned(card or self._card.id, message))
        return answer

    def _refuse(self, refusal: Refusal) -> None:
        self._finish(Cause(refusal.reason.replace("-", "_")), f" {refusal}")

    def _finish(self, cause: Cause, detail: str = "") -> None:
        message = _ENDINGS[cause].format(card=quote_card(self._story, self._card.id)) + detail
        self.show(Phase.ENDED, Ended(self._card.id, cause, False, message))


def _check(role: str, condition: Expression, value: Value) -> Check:
    return Check(role, condition, Trace(Variable(condition.source), value))


def _passed(checks: tuple[Check, ...]) -> bool:
    return all(check.passed for check in checks)


def _words(runs: Iterable[StyledText]) -> tuple[str, Runs]:
    kept = tuple(runs)
    return plain_text(kept), kept


def _first_that_passes(arms: list[Ruling]) -> list[Ruling]:
    rulings, taken = [], False
    for arm in arms:
        if arm.verdict is Verdict.CONDITION_FALSE:
            rulings.append(arm)
        elif not taken:
            taken = True
            rulings.append(replace(arm, verdict=Verdict.TAKEN))
        else:
            note = "An earlier arm is open, and comes first."
            rulings.append(replace(arm, verdict=Verdict.OUTRANKED, note=note))
    return rulings
