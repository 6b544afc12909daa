"""Listening for a game, and talking to it. Nothing here blocks or starts a thread: the owner calls `poll`.

What is not polled for stays in the socket, so a game that sends faster than we read fills no queue of ours.
"""

import codecs
import os
import select
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

import msgspec
from msgspec.structs import replace

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.live import messages
from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.stored import flaw_in

GREETING_SECONDS = 5.0
_MOST_CALLERS = 8
_READ_BYTES = 16 * 1024
_ORDERS_IN_FLIGHT = 64
_decode = msgspec.json.Decoder(messages.FromGame).decode


class Reply(NamedTuple):
    """`caused` are the records that came since the reply before. `refusal` is empty if the order was carried out."""

    caused: list[records.Record]
    refusal: str = ""


class Listening(Protocol):
    def attached(self, game: "Game") -> None: ...

    def heard(self, message: messages.FromGame) -> None:
        """Everything but the replies to orders. Raising `InputError` drops the game."""

    def left(self, reason: str) -> None:
        """The reason is empty if the game just closed the connection."""

    def turned_away(self, reason: str) -> None: ...


class LineSplitter:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._rest = bytearray()
        self._begun = False

    def feed(self, data: bytes) -> list[bytes]:
        """The lines that are now whole, blank ones left out. `data` must be shorter than the limit."""
        front, newline, back = data.partition(b"\n")
        self._rest += front
        if len(self._rest) > self._limit:
            raise InputError(f"a line is over the limit of {self._limit // limits.MEGABYTE} MB")
        if not newline:
            return []
        *lines, rest = back.split(b"\n")
        first = bytes(self._rest) if self._begun else bytes(self._rest).removeprefix(codecs.BOM_UTF8)
        self._rest, self._begun = bytearray(rest), True
        return [line for line in (first, *lines) if line.strip()]


def decoded(line: bytes) -> messages.FromGame:
    try:
        message: messages.FromGame = _decode(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"a line cannot be read: {flaw_in(error)}") from error
    return message


class Game:
    """One connection. It is a game once it has said hello."""

    def __init__(self, peer: socket.socket) -> None:
        peer.setblocking(False)
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = peer
        self.answered_at = time.monotonic()
        self.unsent = bytearray()
        self._lines = LineSplitter(limits.LIVE_LINE_BYTES)
        self._received = 0
        self._last_id = 0
        self._waiting: deque[tuple[bytes, int, Callable[[Reply], object]]] = deque()
        self._in_flight: deque[tuple[int, Callable[[Reply], object]]] = deque()
        self._caused: list[records.Record] = []

    @property
    def busy(self) -> bool:
        return bool(self._in_flight)

    def order(self, order: messages.Order, then: Callable[[Reply], object] = lambda _reply: None) -> None:
        """`then` is called from `poll`, unless the game leaves first. An order past a limit is refused at once."""
        self._last_id += 1
        line = msgspec.json.encode(replace(order, id=self._last_id))
        if len(line) >= limits.LIVE_LINE_BYTES:
            then(Reply([], f"The command is over the limit of {limits.LIVE_LINE_BYTES // limits.MEGABYTE} MB."))
        elif len(self._waiting) >= limits.LIVE_ORDERS:
            then(Reply([], f"{limits.LIVE_ORDERS:,} earlier commands still wait for the game."))
        else:
            self._waiting.append((line, self._last_id, then))
            self.flush()

    def flush(self) -> None:
        while self._waiting and len(self._in_flight) < _ORDERS_IN_FLIGHT:
            line, number, then = self._waiting.popleft()
            self.unsent += line + b"\n"
            self._in_flight.append((number, then))
        if self.unsent:
            with suppress(OSError):  # If the connection is broken, the next read says so.
                del self.unsent[: self.socket.send(self.unsent)]

    def read(self) -> list[bytes] | None:
        """None once the connection is closed."""
        try:
            data = self.socket.recv(_READ_BYTES)
        except BlockingIOError:
            return []
        except OSError:
            return None
        self._received += len(data)
        if self._received > limits.LOG_BYTES:
            raise InputError(f"its log is over the limit of {limits.LOG_BYTES // limits.MEGABYTE} MB")
        return self._lines.feed(data) if data else None

    def take(self, message: messages.FromGame, owner: Listening) -> None:
        if not isinstance(message, messages.Done | messages.Refused):
            if self._in_flight and not isinstance(message, messages.Message):
                self._caused.append(message)
            owner.heard(message)
            return
        if not self._in_flight or self._in_flight[0][0] != message.id:
            raise InputError(f"it answered command {message.id} out of turn")
        self.answered_at = time.monotonic()
        caused, self._caused = self._caused, []
        refusal = (message.reason or "It gave no reason.") if isinstance(message, messages.Refused) else ""
        self._in_flight.popleft()[1](Reply(caused, refusal))
        self.flush()


class Listener:
    """Port 0 picks a free one, which `port` then holds."""

    def __init__(self, port: int, owner: Listening) -> None:
        try:
            self._server = socket.create_server((messages.HOST, port))
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else str(error)
            raise InputError(
                f"Port {port} cannot be listened on: {cause}. Close any other debugger that listens, or pick another."
            ) from error
        self._server.setblocking(False)
        self.port: int = self._server.getsockname()[1]
        self.game: Game | None = None
        self._owner = owner
        self._callers: list[Game] = []

    def poll(self, seconds: float = 0) -> bool:
        """Wait at most so long for something to arrive, and handle some of it. False if nothing came."""
        game = self.game
        sockets = [self._server, *(each.socket for each in (*self._callers, game) if each)]
        ready = select.select(sockets, [game.socket] if game and game.unsent else [], [], seconds)[0]
        if game:
            game.flush()
            if game.socket in ready:
                self._hear(game)
        for caller in list(self._callers):
            if caller.socket in ready:
                self._greet(caller)
            if caller in self._callers and time.monotonic() - caller.answered_at > GREETING_SECONDS:
                self._turn_away(caller)
        if self._server in ready:
            with suppress(OSError):
                self._callers.append(Game(self._server.accept()[0]))
            if len(self._callers) > _MOST_CALLERS:
                self._turn_away(self._callers[0])
        return bool(ready)

    def drop(self, reason: str = "") -> None:
        if game := self.game:
            self.game = None
            game.socket.close()
            self._owner.left(reason)

    def close(self) -> None:
        self.drop()
        for caller in list(self._callers):
            self._turn_away(caller)
        self._server.close()

    def _hear(self, game: Game, lines: list[bytes] | None = None) -> None:
        try:
            lines = game.read() if lines is None else lines
            for line in lines or ():
                if game is self.game:
                    game.take(decoded(line), self._owner)
        except InputError as error:
            self.drop(f"The game was disconnected: {str(error).rstrip('.')}.")
        if lines is None:
            self.drop()

    def _greet(self, caller: Game) -> None:
        try:
            lines = caller.read()
            if lines == []:
                return
            hello = msgspec.json.decode(lines[0], type=messages.Hello | messages.Welcome) if lines else None
        except (InputError, ValueError, RecursionError):
            lines = hello = None
        if not (lines and isinstance(hello, messages.Hello)):
            self._turn_away(caller)
        elif hello.protocol != messages.PROTOCOL:
            speaks = f"it speaks version {hello.protocol} of the protocol, and this debugger {messages.PROTOCOL}"
            self._turn_away(caller, f"A game was turned away: {speaks}. Give it this debugger's add-on.")
        elif self.game:
            self._turn_away(caller, "A second game was turned away. It attaches once the first has left.")
        else:
            self._callers.remove(caller)
            self.game = caller
            caller.unsent += msgspec.json.encode(messages.Welcome(messages.PROTOCOL)) + b"\n"
            caller.flush()
            self._owner.attached(caller)
            self._hear(caller, lines[1:])

    def _turn_away(self, caller: Game, reason: str = "") -> None:
        self._callers.remove(caller)
        caller.socket.close()
        if reason:
            self._owner.turned_away(reason)
