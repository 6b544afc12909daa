"""The lines of a play log. docs/reference/play-log.md describes them, and the JSON Schema is generated from them."""

from sys import intern
from typing import Annotated, Any

from msgspec import Meta, Struct

from tarinoi_debugger.story.values import Value

VERSION = 1
SYSTEM_LINE = "__system__"
UNNAMED_LINE = ""

Json = dict[str, Any]


class Line(Struct, tag_field="kind", omit_defaults=True, gc=False, kw_only=True):
    t: float | None = None


class Header(Line, tag="play_log"):
    version: Annotated[int, Meta(ge=1, le=VERSION)]
    rules: str
    committed_only: bool | None = None
    fingerprint: str | None = None
    project: str | None = None
    recorder: str | None = None
    world: Json | None = None
    resumed: Json | None = None
    outline: list[str] | None = None
    engine: str | None = None
    engine_version: str | None = None
    build: str | None = None
    started: str | None = None
    history_store: bool | None = None
    has_writes: bool | None = None
    documents: dict[str, str] | None = None


class Fingerprint(Line, tag="fingerprint"):
    fingerprint: str


class Start(Line, tag="start"):
    card: str
    seen: list[str] | None = None
    seen_as: str | None = None


class Next(Line, tag="next"):
    pass


class Choose(Line, tag="choose"):
    card: str
    pin: str | None = None


class Pin(Line, tag="pin"):
    pin: str
    assumed: bool | None = None


class Resume(Line, tag="resume"):
    pass


class Reconsider(Line, tag="reconsider"):
    pass


class Set(Line, tag="set"):
    variable: str
    value: Value
    by_game: bool | None = None
    assumed: bool | None = None
    document: str | None = None
    by_user: bool | None = None


class Stub(Line, tag="stub"):
    function: str
    stub: Json | None = None
    assumed: bool | None = None


class MarkSeen(Line, tag="mark_seen"):
    start: str
    card: str
    seen: bool


class ForgetSeen(Line, tag="forget_seen"):
    start: str | None = None


class LoadWorld(Line, tag="load_world"):
    world: Json
    name: str | None = None


class GoTo(Line, tag="go_to"):
    command: Annotated[int, Meta(ge=0)]


class Called(Line, tag="called"):
    function: str
    args: list[Value | Json] | None = None
    result: Value = None
    writes: dict[str, Value] | None = None
    failure: str | None = None
    card: str | None = None
    origin: str | None = None
    assumed: bool | None = None


class Read(Line, tag="read"):
    variable: str
    value: Value
    looked: bool | None = None


class Wrote(Line, tag="wrote"):
    variable: str
    value: Value
    document: str | None = None


class Unbound(Line, tag="unbound"):
    function: str


class Said(Line, tag="said"):
    card: str
    text: str | None = None
    speaker: str | None = None

    def __post_init__(self) -> None:
        # A long log says the same lines again and again, and one copy of each will do.
        self.card = intern(self.card)
        self.text, self.speaker = self.text and intern(self.text), self.speaker and intern(self.speaker)


class Option(Struct, omit_defaults=True, gc=False):
    card: str
    text: str | None = None
    available: bool | None = None
    pin: str | None = None

    def __post_init__(self) -> None:
        self.card, self.text = intern(self.card), self.text and intern(self.text)


class Asked(Line, tag="asked"):
    options: list[Option]


class PinNeeded(Line, tag="pin_needed"):
    pins: list[str] | None = None
    card: str | None = None


class Halted(Line, tag="halted"):
    card: str


class Ended(Line, tag="ended"):
    card: str | None = None
    cause: str | None = None
    stalled: bool | None = None
    aborted: bool | None = None


class Error(Line, tag="error"):
    message: str | None = None


class Thrown(Line, tag="exception"):
    message: str
    function: str | None = None
    where: str | None = None
    trace: str | None = None


class Hung(Line, tag="hung"):
    card: str | None = None


class Paused(Line, tag="paused"):
    card: str
    again: bool | None = None


class AnswerNeeded(Line, tag="answer_needed"):
    function: str


Shown = Said | Asked | PinNeeded | Halted | Ended
Stop = Shown | Error | Hung | Paused | AnswerNeeded
Command = Start | Next | Choose | Pin | Resume | Reconsider | Set | Stub | MarkSeen | ForgetSeen | LoadWorld
Record = Header | Fingerprint | Command | GoTo | Called | Read | Wrote | Unbound | Thrown | Stop
