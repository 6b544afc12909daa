"""What a runner reports, its decisions included."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from tarinoi_debugger.story.commands import Choose
from tarinoi_debugger.story.expressions import Check
from tarinoi_debugger.story.graph import Wire
from tarinoi_debugger.story.styled_text import Runs
from tarinoi_debugger.story.values import Argument, Value


class Verdict(StrEnum):
    TAKEN = "taken"
    OFFERED = "offered"
    CONDITION_FALSE = "condition_false"
    SPENT = "spent"
    NOT_SELECTED = "not_selected"
    OUTRANKED = "outranked"
    DROPPED = "dropped"
    PREEMPTED = "preempted"
    SKIPPED = "skipped"
    MISSING = "missing"
    UNKNOWN = "unknown"


OPEN_VERDICTS = frozenset({Verdict.TAKEN, Verdict.OFFERED, Verdict.SKIPPED})


class Cause(StrEnum):
    FLOW_END = "flow_end"
    NO_CONNECTIONS = "no_connections"
    NO_TARGET = "no_target"
    CONDITIONS_FALSE = "conditions_false"
    SPENT = "spent"
    MISSING_CARD = "missing_card"
    SELECTOR_MISMATCH = "selector_mismatch"
    BAD_JUMP = "bad_jump"
    LOOP = "loop"
    HANG = "hang"
    LEADS_NOWHERE = "leads_nowhere"
    KEY_NEEDED_BOTH_WAYS = "key_needed_both_ways"
    INVALID_WEIGHT = "invalid_weight"


class Ruling(Struct, frozen=True, gc=False):
    """The verdict on one wire, with the conditions tested for it and, if a rule decided it, that rule in words.

    `share` is the chance, from 0 to 1, of an arm of a random choice.
    """

    wire: Wire
    verdict: Verdict
    checks: tuple[Check, ...] = ()
    note: str = ""
    share: float | None = None


class Decision(Struct, frozen=True, gc=False):
    """How play left a card: one ruling for each wire, in wire order. A jump counts as a wire."""

    card: str
    rulings: tuple[Ruling, ...]
    selector: Check | None = None


class Write(Struct, frozen=True, gc=False):
    variable: str
    old: Value
    new: Value


class Called(Struct, frozen=True, gc=False):
    """A call that a game would receive, from an expression on `card`.

    `values` are the arguments with each variable replaced by what it held before the call.
    `origin` says who answered: `builtin`, `stub`, `asked`, or `logged` where nobody needed a result.
    `builtin` names the function that it was computed as. `failure` says why the game's side of it went wrong.
    """

    function: str
    args: tuple[Argument, ...]
    result: Value
    card: str
    values: tuple[Argument, ...] = ()
    writes: tuple[Write, ...] = ()
    origin: str = "stub"
    builtin: str | None = None
    warning: str = ""
    failure: str = ""


class Said(Struct, frozen=True, gc=False):
    card: str
    speaker: str | None
    text: str
    runs: Runs = ()


class Chosen(Struct, frozen=True, gc=False):
    """`card` holds the words: the option's own card or, where options are wires, the menu's, with the `pin`."""

    card: str
    speaker: str | None
    text: str
    runs: Runs = ()
    pin: str = ""


class Option(Struct, frozen=True, gc=False, omit_defaults=True):
    """`card` is where it leads. It has a `pin` if it is a wire of the menu's card, and not a card of its own."""

    card: str
    text: str
    available: bool
    visited: bool
    pin: str = ""
    runs: Runs = ()

    @property
    def choice(self) -> Choose:
        return Choose(self.card, self.pin)


class Asked(Struct, frozen=True, gc=False):
    """A menu, in display order, with the ruled-out options left in."""

    options: tuple[Option, ...]


class PinNeeded(Struct, frozen=True):
    card: str
    pins: tuple[str, ...]


class AnswerNeeded(Struct, frozen=True):
    """`choices` are the answers that make sense where the call stands, if there are only a few.

    A random choice has `shares`: the chance of each of the `choices`. Answering it with None draws one.
    """

    function: str
    args: tuple[Argument, ...]
    card: str
    choices: tuple[Value, ...] = ()
    shares: tuple[float, ...] = ()


class Halted(Struct, frozen=True):
    """An effect failed, and play stands at it until `Next` tries it again."""

    card: str
    message: str


class Invalidated(Struct, frozen=True):
    pass


class Ended(Struct, frozen=True):
    """`stalled` means that the game is told of no end, and loses this visit's seen set."""

    card: str
    cause: Cause
    stalled: bool
    message: str


class Warned(Struct, frozen=True):
    card: str
    message: str


class Refused(Struct, frozen=True):
    reason: str


Prompt = Said | Asked | PinNeeded | AnswerNeeded | Halted | Ended
Event = Prompt | Decision | Write | Called | Chosen | Invalidated | Warned | Refused


def refusal_in(events: Sequence[object]) -> str:
    """Why the command that gave these events was refused, or nothing."""
    return events[-1].reason if events and type(events[-1]) is Refused else ""
