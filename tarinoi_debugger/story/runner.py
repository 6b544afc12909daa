"""The interface between a runner and whoever drives it.

A runner is a function of state, move and the host's answers. It keeps nothing, and it moves one card at a time.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from enum import StrEnum
from typing import Protocol, TypeAlias

from msgspec import Struct
from rpds import HashTrieSet

from tarinoi_debugger.story.commands import Answer, Choose, Move, Next, PickPin, Reconsider, Start
from tarinoi_debugger.story.events import Asked, Called, Decision, Event, Prompt
from tarinoi_debugger.story.values import Argument, Value

Seen: TypeAlias = "HashTrieSet[str]"
NOTHING_SEEN: Seen = HashTrieSet()

Choices = tuple[Value, ...] | None
"""The results that make sense where a call stands: empty if they cannot be listed, None if nobody uses the result."""


class Phase(StrEnum):
    """What play waits for."""

    IDLE = "idle"
    PAUSED = "paused"
    LINE = "line"
    MENU = "menu"
    PIN = "pin"
    QUESTION = "question"
    HALTED = "halted"
    ENDED = "ended"


_BETWEEN_VISITS = Phase.IDLE, Phase.ENDED


class Pending(Struct, frozen=True):
    """A step that stopped to ask. It resumes by running again from `before`, with the host's replies so far."""

    before: "State"
    move: Move
    replies: tuple[object, ...]
    reported: int


class State(Struct, frozen=True, gc=False, kw_only=True):
    """Where play is. Each runner adds what it alone needs.

    `start` is the card whose seen set the visit uses. `card` is where play stands: at a menu, the card that the
    options lead from. `prompt` is the line, menu, question or ending that is showing. `skipped` means that play
    passes `card` without entering it.
    """

    phase: Phase = Phase.IDLE
    start: str | None = None
    card: str | None = None
    seen: Seen = NOTHING_SEEN
    prompt: Prompt | None = None
    skipped: bool = False
    pending: Pending | None = None

    @property
    def in_visit(self) -> bool:
        return self.phase not in _BETWEEN_VISITS

    @property
    def open_options(self) -> tuple[str, ...]:
        if type(self.prompt) is not Asked:
            return ()
        return tuple([option.card for option in self.prompt.options if option.available])

    def after_write(self) -> "State":
        """The state once a variable has been set from outside the dialogue."""
        return self

    def position(self) -> Hashable:
        """Equal for two states that play on alike, given the same seen set and world."""
        return self.phase, self.card, self.skipped, self.open_options


class Host(Protocol):
    """The game, as a runner sees it."""

    def read(self, variable: str) -> Value: ...

    def is_bound(self, function: str) -> bool: ...

    def call(
        self, function: str, args: tuple[Argument, ...], card: str, choices: Choices, answer: tuple[Value] | None = None
    ) -> Called | None:
        """Make a call, or return None to have the runner stop and ask. `answer` holds the reply once it has asked."""

    def load_seen(self, start: str) -> Seen: ...

    def save_seen(self, start: str, seen: Seen) -> None: ...


class Runner(ABC):
    """`skipping` begins the sentence about a card that play passes without entering."""

    initial: State
    skipping = "Play skips this card and falls through to the next"

    @abstractmethod
    def step(self, state: State, move: Move, host: Host) -> tuple[State, list[Event]]:
        """Play as far as the next card boundary. A refused move returns the same state and one `Refused`."""

    @abstractmethod
    def forecast(self, state: State, spare_host: Callable[[], Host]) -> Decision | None:
        """The decision that comes next, if play stands before or inside one. Each host it takes is thrown away."""


_PHASES_FOR: dict[type[Move], tuple[Phase, ...]] = {
    Start: tuple(Phase),
    Next: (Phase.PAUSED, Phase.LINE, Phase.HALTED),
    Choose: (Phase.MENU,),
    PickPin: (Phase.PIN,),
    Answer: (Phase.QUESTION,),
    Reconsider: (Phase.MENU, Phase.PIN, Phase.QUESTION),
}
_WAITING_FOR = {
    Phase.IDLE: "No dialogue has started.",
    Phase.PAUSED: "Play is paused between cards: go on with next.",
    Phase.LINE: "A line is showing: go on with next.",
    Phase.MENU: "A menu is open: choose an option.",
    Phase.PIN: "Play waits for a pin to be picked.",
    Phase.QUESTION: "Play waits for an answer.",
    Phase.HALTED: "An effect has failed: try it again with next.",
    Phase.ENDED: "The dialogue has ended: start another.",
}


def refusal(state: State, move: Move) -> str:
    """Why this kind of move is out of place now, or nothing."""
    return "" if state.phase in _PHASES_FOR[type(move)] else _WAITING_FOR[state.phase]
