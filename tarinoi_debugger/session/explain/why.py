"""Describe: every way out of a card, its verdict, and one sentence. It reads the record, and changes nothing."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from msgspec import Struct

from tarinoi_debugger.session.explain.reasons import Reasons, Span, Spans
from tarinoi_debugger.session.run.edits import SetSeen
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Move, Start
from tarinoi_debugger.story.events import OPEN_VERDICTS, Called, Chosen, Decision, Ruling, Verdict
from tarinoi_debugger.story.expressions import MISCOUNTED, Check, Trace
from tarinoi_debugger.story.graph import END, Wire
from tarinoi_debugger.story.phrases import VERDICT_LABELS, flaw_text, phrase, wire_title
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.values import show

MOST_SILENT_STEPS = 50
_OPEN, _ENDS = "It is open", "The dialogue ends here"
_PLAIN = ((Span(f"{_OPEN}."),), (Span(f"{_ENDS}."),))


class ExplainedWire(Struct, frozen=True):
    """One wire. `spans` make up the sentence; `hint` is the reason in a few words, for beside a ruled-out option."""

    wire: Wire
    verdict: Verdict
    title: str
    spans: tuple[Span, ...]
    hint: str
    checks: tuple[Check, ...]

    @property
    def failed_check(self) -> Trace | None:
        """The condition that closes it, if one does."""
        closed = self.verdict in (Verdict.CONDITION_FALSE, Verdict.SKIPPED)
        return self.checks[-1].trace if closed and self.checks else None

    @property
    def goes_without_saying(self) -> bool:
        """It is open, with nothing to decide it."""
        return self.spans in _PLAIN

    @property
    def sentence(self) -> str:
        return "".join(span.text for span in self.spans)


class Explanation:
    """One decision: a `forecast` made at `step`, or the record of that step. `before` is the world that it saw."""

    def __init__(self, session: Session, decision: Decision, step: Step, *, forecast: bool) -> None:
        self.decision = decision
        self.card = decision.card
        self.selector = decision.selector
        self.step = step.number
        self.forecast = forecast
        self.before = step if forecast or step.parent is None else step.parent
        self._story = session.story
        self._steps = session.steps
        earlier = () if forecast else takewhile(lambda event: event is not decision, step.events)
        writes = {w.variable: self.step for event in earlier if isinstance(event, Called) for w in event.writes}
        save = session.from_save.name if session.from_save else ""
        self._reasons = Reasons(session.story, session.steps, self.before, step, writes, save)

    @cached_property
    def ways(self) -> tuple[ExplainedWire, ...]:
        return tuple(map(self.way, self.decision.rulings))

    @property
    def summary(self) -> str:
        verdicts = [ruling.verdict for ruling in self.decision.rulings]
        total, passable = len(verdicts), sum(verdict in OPEN_VERDICTS for verdict in verdicts)
        if Verdict.UNKNOWN in verdicts:
            drawn = any(ruling.share for ruling in self.decision.rulings)
            return f"The way out of this card depends on {'the draw' if drawn else 'an answer'}."
        if any(ruling.share and ruling.verdict in OPEN_VERDICTS for ruling in self.decision.rulings):
            return "The way out of this card was drawn."
        if total < 2:
            return f"The only way out of this card is {'open' if passable else 'closed'}." if total else "No way out."
        if passable == total:
            return f"{'Both' if total == 2 else f'All {total}'} ways out of this card are open."
        return f"{passable or 'None'} of the {total} ways out of this card {'are' if passable > 1 else 'is'} open."

    def way(self, ruling: Ruling) -> ExplainedWire:
        hint = VERDICT_LABELS[ruling.verdict]
        last = ruling.checks[-1] if ruling.checks else None
        if ruling.verdict is Verdict.OUTRANKED and self._winning_arm:
            because = self._reasons.because(self._winning_arm, failed=False)
            spans = [Span(f"{ruling.note.removesuffix('.')}: "), *because, Span(".")]
        elif ruling.note:
            spans = [Span(ruling.note)]
        elif ruling.verdict in (Verdict.CONDITION_FALSE, Verdict.SKIPPED) and last and last.trace:
            spans, hint = self._failure(ruling, last), self._reasons.hint(last.trace)
        elif ruling.verdict is Verdict.SPENT:
            spans = self._spending(ruling.wire.target)
        elif ruling.verdict is Verdict.NOT_SELECTED:
            spans = [Span(self._other_pin(ruling.wire))]
        elif ruling.verdict is Verdict.MISSING:
            spans = [Span(f"It leads to a card that does not exist ({ruling.wire.target or 'no id'}).")]
        elif ruling.verdict is Verdict.UNKNOWN:
            spans = [Span("It depends on the pin that is picked.")]
        else:
            spans = self._success(ruling)
        title = wire_title(self._story, self.card, ruling.wire)
        return ExplainedWire(ruling.wire, ruling.verdict, title, tuple(spans), hint, ruling.checks)

    @cached_property
    def _winning_arm(self) -> Trace | None:
        """The condition that made play take one arm, and so pass over the rest."""
        taken = (r for r in self.decision.rulings if r.verdict in (Verdict.TAKEN, Verdict.SKIPPED) and r.share is None)
        return next((check.trace for ruling in taken for check in ruling.checks if check.role == "arm"), None)

    def _failure(self, ruling: Ruling, check: Check) -> Spans:
        assert check.trace is not None
        spans = self._reasons.because(check.trace, failed=True)
        if ruling.verdict is Verdict.SKIPPED:
            return [Span(f"{self._story.runner.skipping}, because "), *spans, Span(".")]
        if check.role == "pin":
            return [Span(f"Pin {show(ruling.wire.pin)} is closed: "), *spans, Span(".")]
        if check.role != "arm" and spans[0].text.startswith("the "):
            spans[0] = Span(f"T{spans[0].text[1:]}")
        return [*spans, Span(".")]

    def _success(self, ruling: Ruling) -> Spans:
        for check in ruling.checks:
            if check.expression.tree is None:
                return [Span(f"Its condition cannot be read, so it counts as true: {flaw_text(check.expression)}")]
            if check.role == "own" and check.trace:
                because = self._reasons.because(check.trace, failed=True)
                return [Span("Play falls through here without playing the card, because "), *because, Span(".")]
        spans: Spans = []
        if self.selector and self.selector.trace and self.selector.trace.origin != "unbound":
            spans = [Span(f"{phrase(self._story, self.selector.expression)} named pin {show(ruling.wire.pin)}")]
        # The plugins may test one condition twice.
        for trace in {check.role: check.trace for check in ruling.checks if check.trace}.values():
            spans += [Span("; and " if spans else ""), *self._reasons.because(trace, failed=False)]
        opening = _ENDS if ruling.wire.target == END else _OPEN
        spans = [Span(f"{opening}: "), *spans, Span(".")] if spans else [Span(f"{opening}.")]
        return [*spans, *self._coming_back(ruling.wire.target)]

    def _coming_back(self, card: str) -> Spans:
        """Of a card that would be spent, if the game kept seen sets."""
        state, target = self.before.state, self._story.card(card)
        if self._story.history_store or target is None or not target.once or card in state.seen:
            return []
        forgotten = "the game has no history store, so each visit begins with nothing seen."
        if card in self.before.world.seen.get(state.start or "", ()):
            return [Span(f" It is shown once and marked as seen, but {forgotten}")]
        number = self.before.spent_at.get((state.start or "", card))
        if number is None or isinstance(self._steps[number].command, SetSeen):
            return []
        return [Span(" It is shown once, and was seen at "), Span(f"step {number}", number), Span(f", but {forgotten}")]

    def _spending(self, card: str) -> Spans:
        number = self.before.spent_at.get((self.before.state.start or "", card))
        if number is None:
            return [Span("It is shown once, and this world began with it already seen.")]
        step = self._steps[number]
        if isinstance(step.command, SetSeen):
            how = "you marked it as seen"
        else:
            how = "was chosen" if any(isinstance(event, Chosen) for event in step.events) else "was shown"
        then = step.visits.get(self.before.state.start or "", 0)
        visit = f", in visit {then}" if 0 < then < self.before.visit else ""
        return [Span(f"It is shown once, and {how} at "), Span(f"step {number}", number), Span(f"{visit}.")]

    def _other_pin(self, wire: Wire) -> str:
        selector, pin = self.selector, show(wire.pin)
        if selector and selector.trace and selector.trace.origin == MISCOUNTED:
            return f"{phrase(self._story, selector.expression)} has the wrong number of arguments, so it is not called."
        if selector and selector.trace and selector.trace.origin != "unbound":
            return f"{phrase(self._story, selector.expression)} answered {show(selector.trace.value)}, not {pin}."
        picked = next((r.wire.pin for r in self.decision.rulings if r.verdict not in _PASSED_OVER), None)
        if picked is not None or selector is None:
            return f"Pin {show(picked)} was picked, not {pin}."
        if selector.trace:
            return f"The game has not bound {phrase(self._story, selector.expression)}, so no pin is selected."
        return f"The selector cannot be read, so no pin is selected: {flaw_text(selector.expression)}"


_PASSED_OVER = (Verdict.NOT_SELECTED, Verdict.DROPPED)


def explain(session: Session) -> list[Explanation]:
    """Each decision since the last line or menu, in order, then the forecast if play stands before one."""
    explanations: list[Explanation] = []
    for step in islice(_since_last_prompt(session.now), MOST_SILENT_STEPS):
        if (decision := step.decision) and not (explanations and explanations[-1].card == decision.card):
            explanations.append(Explanation(session, decision, step, forecast=False))
    explanations.reverse()
    state = session.now.state
    # A question about the effects of the card just entered comes after the decision, which is then on record.
    asking = state.pending and state.pending.before
    waiting = takewhile(lambda step: step.state.pending and step.state.pending.before is asking, session.now.backward())
    if not any(step.decision for step in waiting) and (decision := session.forecast()):
        explanations.append(Explanation(session, decision, session.now, forecast=True))
    return explanations


def describe(session: Session) -> Explanation | None:
    """At a menu or an ending, the decision that led there. At a line, a forecast of the next one."""
    explanations = explain(session)
    return explanations[-1] if explanations else None


def _since_last_prompt(now: Step) -> Iterator[Step]:
    """The moves that led here from the last line or menu, latest first."""
    for step in now.backward():
        if isinstance(step.command, Move):
            yield step
            left_a_prompt = step.parent and step.parent.state.phase in (Phase.LINE, Phase.MENU)
            if left_a_prompt or isinstance(step.command, Start):
                return
