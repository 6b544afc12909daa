import socket
from contextlib import closing, suppress
from select import select

import pytest

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.live import connection, messages
from tarinoi_debugger.session.live.connection import Listener

HELLO = b'{"kind":"hello","protocol":1}\n'
WELCOME = b'{"kind":"welcome","protocol":1}\n'


class Owner:
    def __init__(self):
        self.events, self.peers = [], []
        self.listener = Listener(0, self)
        self.heard = self.left = self.turned_away = self.events.append

    def attached(self, game):
        self.events.append("attached")

    def call(self, data, peer=None):
        """Sends while the listener reads, and gives what came back: None if the connection is open and silent."""
        if peer is None:
            self.peers.append(peer := socket.create_connection(("127.0.0.1", self.listener.port)))
            peer.setblocking(False)
        with suppress(ConnectionError):
            while data:
                with suppress(BlockingIOError):
                    data = data[peer.send(data) :]
                self.listener.poll()
        while self.listener.poll(0.02) or (not select([peer], [], [], 0)[0] and self.listener.poll(0.2)):
            pass
        try:
            return peer.recv(1 << 20)
        except BlockingIOError:
            return None
        except ConnectionError:
            return b""


@pytest.fixture
def owner():
    owner = Owner()
    with closing(owner.listener):
        yield owner
    for peer in owner.peers:
        peer.close()


@pytest.mark.parametrize(
    "first",
    [
        b"POST / HTTP/1.1\r\nHost: x\r\n\r\n" + HELLO,
        b'{"protocol":1}\n',
        WELCOME,
        b'{"kind":"play_log","version":1,"rules":"plugin"}\n',
        b"\x16\x03\x01\xff\n",
        b"[" * 100_000 + b"\n",
        b"x" * (limits.LIVE_LINE_BYTES + 1),
    ],
    ids=["http", "no kind", "welcome", "a log", "binary", "deep", "long"],
)
def test_what_is_not_the_protocol_is_dropped_at_its_first_line(owner, first):
    assert (owner.call(first), owner.events) == (b"", [])
    assert owner.call(HELLO) == WELCOME


def test_a_silent_caller_keeps_no_game_out_and_is_dropped(owner, monkeypatch):
    assert owner.call(b"") is None
    assert owner.call(HELLO) == WELCOME
    monkeypatch.setattr(connection, "GREETING_SECONDS", 0)
    assert owner.call(b"", owner.peers[0]) == b""
    assert owner.listener.game


def test_another_version_and_a_second_game_are_told_of(owner):
    assert [owner.call(each) for each in (HELLO.replace(b"1", b"2"), HELLO, HELLO)] == [b"", WELCOME, b""]
    assert ["version 2" in owner.events[0], owner.events[1], "second game" in owner.events[2]] == [
        True,
        "attached",
        True,
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"x" * (limits.LIVE_LINE_BYTES + 1), "limit of 1 MB"),
        (b"{\n", "JSON"),
        (b'{"kind":"done","id":7}\n', "out of turn"),
    ],
    ids=["long", "damaged", "out of turn"],
)
def test_a_game_that_breaks_the_protocol_is_dropped_with_the_cause(owner, line, cause):
    owner.call(HELLO)
    assert owner.call(line, owner.peers[0]) == b""
    assert cause in owner.events[-1]


def test_orders_for_a_game_that_never_answers_have_a_limit(owner, monkeypatch):
    monkeypatch.setattr(limits, "LIVE_ORDERS", 10)
    owner.call(HELLO)
    replies = []
    for _ in range(100):
        owner.listener.game.order(messages.Next(), replies.append)
    assert owner.call(b"", owner.peers[0]).count(b"\n") == 64
    assert len(replies) == 26
    assert "still wait" in replies[0].refusal


def test_a_port_in_use_is_named(owner):
    with pytest.raises(InputError, match=f"Port {owner.listener.port} cannot be listened on"):
        Listener(owner.listener.port, owner)
