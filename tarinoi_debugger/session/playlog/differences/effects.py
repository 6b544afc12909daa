"""What the dialogue wrote in a log, beside what it writes now."""

from collections.abc import Sequence
from math import isclose

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieMap

from tarinoi_debugger.session.playlog.differences.comparing import name_card
from tarinoi_debugger.session.playlog.differences.lineage import Lineage
from tarinoi_debugger.session.playlog.turns import Turn
from tarinoi_debugger.session.run.edits import Edit, LoadWorld, SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.values import Value, is_number, same, show

_MOST_CHANGES = 200
_AS_NEAR_AS_FLOATS = 1e-6  # An engine may keep a number in 32 bits.


class ChangedEffect(Struct, frozen=True):
    """The first time that `card` did something else to a `variable`, or began or ceased to call a `function`.

    For a variable, `recorded` and `actual` are its values after that step. For a function, whether it is called.
    """

    step: int
    line: int
    card: str | None
    variable: str | None
    function: str | None
    recorded: Value
    actual: Value
    message: str


class Effects:
    """`apart` holds the log's value of each variable that may have another in the replay.

    Unless the log is `complete`, that it has no record of a write proves nothing.
    """

    def __init__(self, session: Session, *, complete: bool) -> None:
        self.apart: HashTrieMap[str, Value] = HashTrieMap()
        self.lineage = Lineage(session.story)
        self._session, self._complete = session, complete
        self._changes: dict[tuple[str, str | None], ChangedEffect] = {}

    def compare(self, turn: Turn, steps: Sequence[Step], *, in_step: bool) -> None:
        """`steps` were made for the turn. Out of step the values are followed, but no card is to blame."""
        for edit in (*turn.before, turn.command) if self.apart else ():
            if isinstance(edit, SetVariable):
                self.apart = self.apart.discard(edit.name)
            elif isinstance(edit, LoadWorld):
                self.apart = HashTrieMap()
        olds: dict[str, Value] = {}
        writers: dict[str, Step] = {}
        for step in steps:
            if step.parent and step.written is not step.parent.written and not isinstance(step.command, Edit):
                for write in step.writes():
                    olds.setdefault(write.variable, write.old)
                    writers[write.variable] = step
        written = turn.written or {}
        for variable in {**olds, **written}:
            now = self._session.value(variable)
            old = olds.get(variable, now)
            was = self.apart.get(variable, old)
            recorded = written.get(variable, was if self._complete and turn.stop else now)
            if as_good_as(recorded, now):
                self.apart = self.apart.discard(variable)
                continue
            if variable not in self.apart:
                self.lineage.set_apart(variable)
            self.apart = self.apart.insert(variable, recorded)
            # A sum that went wrong earlier stays wrong, through no fault of the cards that add to it later.
            if in_step and steps and (as_good_as(was, old) or _rises_differ(was, recorded, old, now)):
                self._blame(turn, writers.get(variable), steps[-1], variable, recorded, now)

    def _blame(self, turn: Turn, writer: Step | None, last: Step, variable: str, recorded: Value, now: Value) -> None:
        step, card = (writer, writer.writer(variable)) if writer else (last, last.state.card)
        named = name_card(self._session.story, card or "")
        self.lineage.set_apart(variable, card)
        if writer:
            message = f"At step {step.number:,}, {named} makes {variable} {_figure(now)}, not {_figure(recorded)}."
        else:
            message = (
                f"At step {step.number:,}, on the way to {named}, the log has {variable} become {_figure(recorded)}. "
                f"Now it stays {_figure(now)}."
            )
        self._add(ChangedEffect(step.number, turn.line, card, variable, None, recorded, now, message))

    def note_call(self, turn: Turn, function: str, card: str | None, message: str, *, is_new: bool) -> None:
        step = self._session.now.number
        self._add(ChangedEffect(step, turn.line, card, None, function, not is_new, is_new, message))

    def _add(self, change: ChangedEffect) -> None:
        if len(self._changes) < _MOST_CHANGES:
            self._changes.setdefault((change.variable or change.function or "", change.card), change)

    def changes(self, *, with_endings: bool) -> list[ChangedEffect]:
        """Where a variable ends says something of its effects only if play went the log's way."""
        changes = list(self._changes.values())
        for index, change in enumerate(changes if with_endings else ()):
            if (name := change.variable) and name in self.apart:
                ending = f"{name} ends at {_figure(self._session.value(name))}, not {_figure(self.apart[name])}."
                changes[index] = replace(change, message=f"{ending} {change.message}")
        return changes


def as_good_as(one: Value, other: Value) -> bool:
    if is_number(one) and is_number(other) and (one % 1 or other % 1):
        return isclose(one, other, rel_tol=_AS_NEAR_AS_FLOATS, abs_tol=_AS_NEAR_AS_FLOATS)
    return same(one, other)


def _rises_differ(was: Value, recorded: Value, old: Value, now: Value) -> bool:
    numbers = is_number(was) and is_number(recorded) and is_number(old) and is_number(now)
    return numbers and not as_good_as(recorded - was, now - old)  # type: ignore[operator]


def _figure(value: Value) -> str:
    return f"{value:,}" if is_number(value) else show(value)
