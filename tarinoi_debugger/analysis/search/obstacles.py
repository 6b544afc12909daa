"""Why no run comes to a card: the wires from cards that are reached toward cards that are not."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct, field

from tarinoi_debugger.analysis.search.goals import Clock, GaveUp, Goal
from tarinoi_debugger.analysis.search.tarinoi.enumeration import enumerate_states
from tarinoi_debugger.analysis.search.tarinoi.one_start import Search
from tarinoi_debugger.story.events import OPEN_VERDICTS, Decision, Event, Ruling, Verdict
from tarinoi_debugger.story.expressions import Check, Expression, Trace, Variable
from tarinoi_debugger.story.phrases import full_stop, phrase, quote_card, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import show

_MOST_STEPS = 5000
_MOST_VALUES = 4
_NO_CARD = Goal("")
_FAILED = (Verdict.CONDITION_FALSE, Verdict.SKIPPED)
_CLAUSES = {
    Verdict.CONDITION_FALSE: "barred by {conditions}",
    Verdict.SKIPPED: "skipped, for want of {conditions}",
    Verdict.SPENT: "spent, since this world begins with it already seen",
    Verdict.OUTRANKED: "outranked",
    Verdict.DROPPED: "dropped",
    Verdict.PREEMPTED: "cut off",
    Verdict.MISSING: "out of reach",
}


class Obstacle(Struct, frozen=True):
    """Play never enters `card`. It does come to `source`, if there is one, from which a wire leads there."""

    card: str
    source: str | None
    message: str


def loose_ends(story: Story, above: Sequence[str], starts: Sequence[str]) -> tuple[Obstacle, ...]:
    """For a card that no start leads to. `above` holds it, then the cards that do lead to it."""
    card = above[0]
    if starts:
        names = " or ".join(quote_card(story, start) for start in starts)
        return (Obstacle(card, None, full_stop(f"No wire or jump leads from {names} to {quote_card(story, card)}")),)
    unwired = [each for each in above if each not in story.usage.sources]
    circle = f"{quote_card(story, card)} is wired only from a circle of cards that no start card leads to."
    return tuple(
        Obstacle(each, None, f"Nothing is wired to {quote_card(story, each)}, and it is no start card.")
        for each in unwired
    ) or (Obstacle(card, None, circle),)


class _Record(Struct):
    """What became of the wires between two cards. Dictionaries serve as sets that keep their order."""

    rulings: dict[Verdict, Ruling] = field(default_factory=dict)
    tested: dict[Expression, None] = field(default_factory=dict)
    failed: dict[Expression, None] = field(default_factory=dict)
    values: dict[str, dict[str, None]] = field(default_factory=dict)
    selector: Check | None = None


class Survey:
    """Watches the real runner decide. It says "never" only of what is proved, and else "in every run tried"."""

    def __init__(self, story: Story, above: Sequence[str]) -> None:
        self._story, self._card, self._above = story, above[0], set(above)
        self._records: defaultdict[tuple[str, str], _Record] = defaultdict(_Record)
        self._passed: set[str] = set()
        self._undecided: set[str] = set()
        self._saw_all = True

    def add(self, run: Search, clock: Clock) -> None:
        explorer = run.explorer
        explorer.watcher = self._watch
        try:
            enumerate_states(explorer, [_NO_CARD], clock, _MOST_STEPS)
            if not explorer.domains.vague:
                return
        except GaveUp:
            pass
        self._saw_all = False
        run.settle(lambda goal: goal.cause is None and goal.card in self._above)
        self._undecided.update(goal.card for goal in run.undecided)
        # The search stops at a card as soon as it has met it, so what is decided there may not have been seen yet.
        for goal, node in list(explorer.met.items()):
            if goal.cause is None and goal.card in self._above:
                for move in explorer.moves(node):
                    next(explorer.every_outcome(node, move))

    def obstacles(self) -> tuple[Obstacle, ...]:
        """Nearest to the card first."""
        found, queue, known = [], [self._card], {self._card}
        for card in queue:
            for source in self._story.usage.sources.get(card, ()):
                if source in self._passed and source != self._card:
                    found.append(Obstacle(card, source, self._sentence(source, card)))
                elif source not in known:
                    known.add(source)
                    queue.append(source)
        condition = self._story[self._card].condition
        if not found and condition:
            found.append(
                Obstacle(self._card, None, f"Its condition, {self._conditions([condition])}, never holds at the start.")
            )
        return tuple(found)

    def _watch(self, events: Sequence[Event]) -> None:
        for decision in events:
            if isinstance(decision, Decision) and decision.card in self._above:
                self._passed.add(decision.card)
                for ruling in decision.rulings:
                    # While a pin is yet to be picked the verdict is unknown, and the real one follows.
                    if ruling.wire.target in self._above and ruling.verdict is not Verdict.UNKNOWN:
                        _note(self._records[decision.card, ruling.wire.target], ruling, decision.selector)

    def _sentence(self, source: str, card: str) -> str:
        story, record = self._story, self._records[source, card]
        before, title = quote_card(story, source), quote_card(story, card)
        closed = {v: ruling for v, ruling in record.rulings.items() if v in _FAILED or v not in OPEN_VERDICTS}
        if not closed:
            return full_stop(f"Play does not follow the wire from {before} to {title}")
        if len(closed) > 1 and Verdict.NOT_SELECTED in closed:
            del closed[Verdict.NOT_SELECTED]
            before += " (with its pin selected)"
        conditions = self._conditions(record.failed if self._saw_all else record.tested)
        # Nothing outranks an option or a lone wire, so only a condition can have kept play from it.
        unrivalled = story[card].is_option or len(story[source].targets()) == 1
        proved = self._saw_all or (unrivalled and card not in self._undecided and len(closed) == 1)
        if proved and closed.keys() <= {*_FAILED}:
            return f"{title} needs {conditions}, which can never hold after {before}.{self._values(record)}"
        clauses = [
            self._unselected(record, ruling)
            if verdict is Verdict.NOT_SELECTED
            else _CLAUSES[verdict].format(conditions=conditions)
            for verdict, ruling in closed.items()
        ]
        notes = "".join(f" {ruling.note}" for ruling in closed.values() if ruling.note)
        when = f"After {before}, {title} is always"
        if not self._saw_all:
            when = f"In every run tried, after {before}, {title} was"
        return f"{when} {', or else '.join(clauses)}.{notes}{self._values(record)}"

    def _conditions(self, expressions: Iterable[Expression]) -> str:
        return " together with ".join(f"“{shorten(phrase(self._story, each), 160)}”" for each in expressions)

    def _unselected(self, record: _Record, ruling: Ruling) -> str:
        if record.selector and record.selector.expression.tree is None:
            return "not selected, since the selector cannot be read"
        chooser = phrase(self._story, record.selector.expression) if record.selector else "the game"
        return f"not selected, since {chooser} does not name pin {show(ruling.wire.pin)}"

    def _values(self, record: _Record) -> str:
        told = [
            f"{self._story.short_name(name)} was {' or '.join(values)}"
            for name, values in record.values.items()
            if len(values) <= _MOST_VALUES
        ]
        return f" In the runs tried, {'; '.join(told[:_MOST_VALUES])}." if told else ""


def _note(record: _Record, ruling: Ruling, selector: Check | None) -> None:
    record.rulings.setdefault(ruling.verdict, ruling)
    record.selector = record.selector or selector
    for check in ruling.checks:
        record.tested[check.expression] = None
        if check.trace and not check.passed:
            record.failed[check.expression] = None
            _note_values(record, check.trace)


def _note_values(record: _Record, trace: Trace) -> None:
    if isinstance(trace.node, Variable):
        values = record.values.setdefault(trace.node.name, {})
        if len(values) <= _MOST_VALUES:
            values[shorten(show(trace.value))] = None
    for part in trace.parts:
        _note_values(record, part)
