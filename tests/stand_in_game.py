"""A game that speaks the live protocol on loopback. It plays its own story, which may differ from the debugger's."""

import json
import socket
import threading
from contextlib import suppress

import msgspec
from msgspec.structs import replace
from rpds import HashTrieSet

from tarinoi_debugger.session.playlog.writing import shown
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.host import FakeHost, Reply
from tarinoi_debugger.story.commands import Choose, Next, PickPin, Start
from tarinoi_debugger.story.events import Chosen, Said, refusal_in
from tarinoi_debugger.story.runner import Phase


class Recording(FakeHost):
    def __init__(self, game):
        super().__init__(game.story, game.world, self)
        self.records, self.answers, self.functions = [], list(game.answers), game.functions

    def read(self, variable):
        self.records.append({"kind": "read", "variable": variable, "value": super().read(variable)})
        return self.records[-1]["value"]

    def write(self, variable, value):
        write = super().write(variable, value)
        self.records[-1] = {"kind": "wrote", "variable": variable, "value": value}
        return write

    def is_bound(self, function):
        return True

    def reply(self, function, args, card, host):
        if self.story.function(function).builtin:
            return None
        answer = next((each for each in self.answers if each["function"] == function), None)
        if answer:
            self.answers.remove(answer)
        answer = answer or {"function": function, "result": self.functions.get(function)}
        for variable, value in answer.get("writes", {}).items():
            self.world = replace(self.world, variables=self.world.variables.insert(variable, value))
        self.records.append({"kind": "called", **answer})
        return Reply(answer["result"], "game")


class StandInGame:
    """`play` is what its own player does. `functions` holds what each of its functions returns."""

    def __init__(self, story, functions=None, **header):
        self.story, self.functions = story, functions or {}
        self.state, self.world = story.runner.initial, FakeWorld()
        self.log = [{"kind": "play_log", "version": 1, "rules": "plugin", **header}]
        self.orders, self.answers, self.hold_at, self.held = [], [], {}, None
        self.welcomed, self.gone = threading.Event(), threading.Event()
        self._socket, self._lock = None, threading.RLock()

    def connect(self, port):
        self.welcomed.clear()
        self.gone.clear()
        peer = socket.create_connection(("127.0.0.1", port))
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        peer.sendall(b'{"kind":"hello","protocol":1}\n')
        self._peer = peer
        threading.Thread(target=self._serve, args=(peer,), daemon=True).start()
        return self

    def quit(self):
        """On Windows, it is `gone` only once the debugger has closed its side too."""
        with suppress(OSError):
            self._peer.shutdown(socket.SHUT_RDWR)

    def value(self, variable):
        return self.world.value(variable, self.story)

    def play(self, kind, **fields):
        with self._lock:
            assert not self._do({"kind": kind, **fields})

    def send(self, *messages):
        if self._socket:
            with suppress(OSError):
                self._socket.sendall(b"".join(msgspec.json.encode(each) + b"\n" for each in messages))

    def record(self, *records):
        self.log += records
        self.send(*records)

    def _serve(self, peer):
        with peer, peer.makefile("rb") as lines, suppress(OSError):
            if lines.readline():
                with self._lock:
                    self._socket = peer
                    self.send(*self.log, {"kind": "caught_up"})
                self.welcomed.set()
                for order in map(json.loads, lines):
                    with self._lock:
                        self.orders.append(order)
                        reason = self._do(order)
                        self.send({"kind": "refused" if reason else "done", "id": order["id"], "reason": reason})
        with self._lock:
            self._socket, self.answers, self.hold_at = None, [], {}
            self._do({"kind": "release"})
        self.gone.set()

    def _do(self, order):
        fields = {key: value for key, value in order.items() if key not in ("id", "board")}
        match order["kind"]:
            case "next" | "choose" | "pin" if self.held:
                return "The dialogue is held."
            case "next":
                return self._move(Next(), fields)
            case "choose":
                return self._move(Choose(order["card"]), fields)
            case "pin":
                return self._move(PickPin(order["pin"]), fields)
            case "start":
                self._do({"kind": "abort"})
                if "seen" in order:
                    self._store(order["card"], HashTrieSet(order["seen"]))
                seen = sorted(self.world.seen.get(order["card"], ()))
                return self._move(Start(order["card"], order["card"]), {**fields, "seen": seen})
            case "abort":
                self._end_hold()
                if self.state.in_visit:
                    self._store(self.state.start, self.state.seen)
                    self.state = self.story.runner.initial
                    self.record({"kind": "ended", "aborted": True})
            case "set":
                if order["variable"] not in self.story.variables:
                    return "There is no such variable."
                self.world = replace(
                    self.world, variables=self.world.variables.insert(order["variable"], order["value"])
                )
                self.record({**fields, "by_game": True})
            case "mark_seen":
                mark = HashTrieSet.insert if order["seen"] else HashTrieSet.discard
                self._store(order["start"], mark(self.world.seen.get(order["start"], HashTrieSet()), order["card"]))
                if self.state.start == order["start"]:
                    self.state = replace(self.state, seen=mark(self.state.seen, order["card"]))
                self.record(fields)
            case "look":
                self.record(
                    *({"kind": "read", "variable": each, "value": self.value(each)} for each in order["variables"])
                )
            case "answers":
                self.answers = order["calls"]
            case "hold_at":
                self.hold_at = order
            case "release":
                if move := self._end_hold():
                    self._walk(move, may_hold=False)
        return ""

    def _store(self, start, seen):
        self.world = replace(self.world, seen=self.world.seen.insert(start, seen))

    def _end_hold(self):
        move, self.held = self.held, None
        if move:
            self.send({"kind": "released"})
        return move

    def _move(self, move, record):
        if reason := refusal_in(self.story.runner.step(self.state, move, Recording(self))[1]):
            return reason
        self.record(record)
        self._walk(move)
        return ""

    def _walk(self, move, may_hold=True):
        while True:
            host = Recording(self)
            state, events = self.story.runner.step(self.state, move, host)
            enters = state.phase is Phase.PAUSED or any(isinstance(each, Said | Chosen) for each in events)
            if may_hold and enters and (self.hold_at.get("all") or state.card in self.hold_at.get("cards", ())):
                self.held = move
                self.send({"kind": "held", "card": state.card})
                return
            self.state, self.world, self.answers = state, host.world, host.answers
            self.record(*host.records)
            if state.phase is not Phase.PAUSED:
                self.record(msgspec.to_builtins(shown(state.prompt)))
                return
            move, may_hold = Next(), True
