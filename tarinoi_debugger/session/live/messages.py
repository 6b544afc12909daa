"""What the live protocol adds to the play log's records. docs/reference/live-protocol.md describes it."""

from msgspec import Struct

from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.story.values import Value

PROTOCOL = 1
HOST = "127.0.0.1"
DEFAULT_PORT = 47163


class Message(Struct, tag_field="kind", omit_defaults=True):
    pass


class Hello(Message, tag="hello"):
    protocol: int


class Welcome(Message, tag="welcome"):
    protocol: int


class CaughtUp(Message, tag="caught_up"):
    pass


class Held(Message, tag="held"):
    card: str


class Released(Message, tag="released"):
    pass


class Done(Message, tag="done"):
    id: int


class Refused(Message, tag="refused"):
    id: int
    reason: str | None = None


class Order(Message, kw_only=True):
    """A command for the game. The connection numbers it."""

    id: int = 0


class Start(Order, tag="start"):
    card: str
    board: str
    seen: list[str] | None = None


class Next(Order, tag="next"):
    pass


class Choose(Order, tag="choose"):
    card: str


class Pin(Order, tag="pin"):
    pin: str


class Abort(Order, tag="abort"):
    pass


class Set(Order, tag="set"):
    variable: str
    value: Value


class Look(Order, tag="look"):
    variables: list[str]


class MarkSeen(Order, tag="mark_seen"):
    start: str
    card: str
    seen: bool


class Answer(Struct, omit_defaults=True):
    function: str
    result: Value
    writes: dict[str, Value] | None = None


class Answers(Order, tag="answers"):
    calls: list[Answer]


class HoldAt(Order, tag="hold_at"):
    cards: list[str]
    all: bool = False


class Release(Order, tag="release"):
    pass


FromGame = records.Record | CaughtUp | Held | Released | Done | Refused
