"""Why a condition came out as it did, in a writer's words: which value decided, and which step set it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from tarinoi_debugger.session.run.edits import SetVariable, is_assumed
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.expressions import (
    MISCOUNTED,
    And,
    Call,
    ListOption,
    Literal,
    Not,
    Or,
    Trace,
    Variable,
    is_true,
    walk,
)
from tarinoi_debugger.story.operations import IS_SET
from tarinoi_debugger.story.phrases import phrase_node, quote_card
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import TYPE_NAMES, ZEROS, show, type_of

_BOUNDS = {"≥": "at least ", ">": "more than ", "≤": "at most ", "<": "less than ", "=": "", "≠": "anything but "}
_OPPOSITE = {"≥": "<", ">": "≤", "≤": ">", "<": "≥", "=": "≠"}
_MIRRORED = {"≥": "≤", ">": "<", "≤": "≥", "<": ">", "=": "=", "≠": "≠"}
_ANSWERERS = {"stub": " (from its stub)", "asked": " (your answer)", "game": " (from the game)"}
_MOST_CLAUSES = 4


class Span(Struct, frozen=True):
    """A run of plain text. With a `step`, it links to that step."""

    text: str
    step: int | None = None


Spans = list[Span]


def deciding_parts(trace: Trace) -> Iterator[Trace]:
    """The variables, calls and constants whose values settled the outcome."""
    if not isinstance(trace.node, Not | And | Or):
        yield trace
        return
    short_circuited = isinstance(trace.node, Not) or trace.value == isinstance(trace.node, Or)
    for part in trace.parts[-1:] if short_circuited else trace.parts:
        yield from deciding_parts(part)


class Reasons:
    """A decision saw the world of `before`, and the writes `since` in the step at which it was `made`."""

    def __init__(
        self, story: Story, steps: Sequence[Step], before: Step, made: Step, since: dict[str, int], save: str = ""
    ) -> None:
        self._save = save  # The name of the one that the run began from.
        self._made = made
        self._story = story
        self._steps = steps
        self._before = before
        self._since = since

    def because(self, trace: Trace, *, failed: bool) -> Spans:
        """A clause for each deciding part. If the condition `failed`, also what one of them must become."""
        parts = list(deciding_parts(trace))
        spans: Spans = []
        for part in parts[:_MOST_CLAUSES]:
            spans += [Span("; and "), *self._clause(part)] if spans else self._clause(part)
        if parts[_MOST_CLAUSES:]:
            return [*spans, Span(f"; and {len(parts) - _MOST_CLAUSES} more")]
        needs = [need for part in parts if failed and not self._failed_call(part) and (need := self._need(part))]
        if needs and len(parts) == 1:
            return [*spans, Span(f", but must be {needs[0][1]}")]
        either = " or ".join(f"{name} must be {wanted}" for name, wanted in needs)
        return [*spans, Span(f", but {either}")] if needs else spans

    def hint(self, trace: Trace) -> str:
        """A few words on what a failed condition needs."""
        needs = []
        for part in list(deciding_parts(trace))[:2]:
            if failed := self._failed_call(part):
                return f"{self._name(failed)} failed"
            if part.no_truth or part.origin == MISCOUNTED:
                return "script error" if part.no_truth else "not called"
            if comparison := self._comparison(part):
                subject, sign, other = comparison
                needs.append(f"{self._name(subject)} {sign} {self._name(other)}")
            elif isinstance(part.node, Literal):
                return "never"
            else:
                needs.append(f"{'not ' if is_true(part.value) else ''}{self._name(self._flag(part))}")
        return f"needs {' or '.join(needs)}"

    def _failed_call(self, part: Trace) -> Trace | None:
        return next((each for each in part.walk() if each.failure), None)

    def _clause(self, part: Trace) -> Spans:
        if failed := self._failed_call(part):
            return [Span(f"{self._name(failed)} failed, and so gave no answer ({failed.failure})")]
        engine = self._story.engine or "the plugin"
        if part.no_truth:
            return [Span(f"{self._name(part)} is {show(part.value)}, which in {engine} is a script error, and false")]
        if part.origin == MISCOUNTED:
            return [Span(f"{self._name(part)} has the wrong number of arguments, so {engine} does not call it")]
        if comparison := self._comparison(part):
            return [*self._is(comparison[0]), *self._counts_as(part, comparison[0])]
        subject = self._flag(part)
        if subject.origin == "unbound":
            return [Span(f"the game has not bound {self._name(subject)}, so it counts as false")]
        if not _varies(subject):
            return [Span(f"the condition says {self._constant(subject)}, whatever happens")]
        return [*self._is(subject), *self._counts_as(part, subject)]

    def _counts_as(self, part: Trace, subject: Trace) -> Spans:
        """For a value that is not of the type that `part` takes it for."""
        given = type_of(subject.value)
        builtin = self._story.function(part.builtin).builtin if part.builtin and subject is not part else None
        if builtin and given not in (builtin.types[0], "any"):
            return [Span(f", which is {TYPE_NAMES[given]} and counts as {show(ZEROS[builtin.types[0]])}")]
        declared = self._story.variables.get(subject.node.name) if isinstance(subject.node, Variable) else None
        if subject is part and declared and declared.type == "boolean" and given not in ("boolean", "any"):
            return [Span(f", which is {TYPE_NAMES[given]} and counts as {show(is_true(subject.value))}")]
        return []

    def _need(self, part: Trace) -> tuple[str, str] | None:
        """The name of what decided, and what would reverse the outcome, if anything could."""
        if part.no_truth or part.origin == MISCOUNTED:
            return None
        if comparison := self._comparison(part):
            subject, sign, other = comparison
            bound = f"{self._name(other)} ({show(other.value)})" if _varies(other) else self._constant(other)
            return self._name(subject), _BOUNDS[sign] + bound
        subject = self._flag(part)
        if subject.origin == "unbound" or not _varies(subject):
            return None
        wanted = "false" if is_true(part.value) else "true"
        is_flag = isinstance(part.value, bool) or self._counts_as(part, subject)
        if subject is part and isinstance(part.value, int | float | str) and not is_flag:
            zero = show(type(part.value)())
            wanted = zero if is_true(part.value) else f"anything but {zero}"
        return self._name(subject), wanted

    def _comparison(self, part: Trace) -> tuple[Trace, str, Trace] | None:
        """The side that can change, the sign that would reverse the outcome, and the other side."""
        builtin = self._story.function(part.builtin).builtin if part.builtin else None
        if builtin is None or builtin.writes or builtin.sign not in _OPPOSITE or len(part.parts) != 2:
            return None
        sign = _OPPOSITE[builtin.sign] if part.value else builtin.sign
        left, right = part.parts
        return (right, _MIRRORED[sign], left) if _varies(right) and not _varies(left) else (left, sign, right)

    def _flag(self, part: Trace) -> Trace:
        """`met` rather than `FlagIsSet(met)`."""
        builtin = self._story.function(part.builtin).builtin if part.builtin else None
        return part.parts[0] if builtin is IS_SET and len(part.parts) == 1 else part

    def _is(self, subject: Trace) -> Spans:
        name, value = self._name(subject), show(subject.value)
        if isinstance(subject.node, Variable):
            return [Span(f"{name} is {value} ("), *self._origin(subject.node.name), Span(")")]
        if not isinstance(subject.node, Call):
            return [Span(f"the value is always {value}")]
        if subject.origin == "asked" and self._made.answer_is_assumed(subject.node.function):
            return [Span(f"{name} is {value} (assumed by a route)")]
        return [Span(f"{name} is {value}{_ANSWERERS.get(subject.origin, '')}")]

    def _origin(self, variable: str) -> Spans:
        number = self._since.get(variable) or self._before.written.get(variable)
        if number is None:
            if loaded := self._before.loaded:
                return [Span("since the world was loaded at "), Span(f"step {loaded}", loaded)]
            known = variable in self._story.variables or variable in self._before.world.variables
            if known and self._save:
                return [Span(f"as it was in the save {show(self._save)}")]
            return [Span("nothing has changed it yet" if known else "no such variable is declared")]
        step = self._steps[number]
        if is_assumed(step.command) and isinstance(step.command, SetVariable):
            return [Span("assumed by a route at "), Span(f"step {number}", number)]
        if isinstance(step.command, SetVariable):
            writer = "the game" if step.command.is_games_own else "you"
        else:
            writer = quote_card(self._story, step.writer(variable))
        return [Span("set at "), Span(f"step {number}", number), Span(f" by {writer}")]

    def _name(self, part: Trace) -> str:
        return phrase_node(self._story, part.node)

    def _constant(self, part: Trace) -> str:
        if isinstance(part.node, ListOption) and part.node.key != part.value:
            return f"{show(part.value)} ({part.node.key})"
        return show(part.value)


def _varies(part: Trace) -> bool:
    return any(isinstance(node, Variable | Call) for node in walk(part.node))
