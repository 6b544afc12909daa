"""The two ends of a test of an add-on: a game that takes a player's orders, and a bare debugger."""

import json
import time
from contextlib import suppress

import jsonschema

from tarinoi_debugger.base.files import resource
from tarinoi_debugger.session.playlog import read_log, replay

PATIENCE = 30
SCHEMA = json.loads(resource("schemas", "play-log.schema.json").read_text(encoding="utf-8"))


def brief(messages):
    fields = ("kind", "card", "pin", "variable", "function", "value")
    return [" ".join(str(each[field]) for field in fields if field in each) for each in messages]


def until(check):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := check()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return outcome


class Game:
    def __init__(self, process, log, story):
        self.process, self.log, self.story = process, log, story

    def do(self, *orders):
        for order in orders or [["wait"]]:
            print(json.dumps(order), file=self.process.stdin, flush=True)
            answer = json.loads(self.process.stdout.readline())
        return answer

    def records(self):
        return [json.loads(line) for line in self.log.read_bytes().split(b"\n")[:-1]]

    def difference(self):
        validator = jsonschema.validators.validator_for(SCHEMA)(SCHEMA)
        assert [error.message for record in self.records() for error in validator.iter_errors(record)] == []
        return replay(self.story, read_log(self.log)).difference


class Debugger:
    """The debugger's end of the protocol, with nothing left out or tidied."""

    def __init__(self, listener):
        self.listener, self.port, self.socket = listener, listener.getsockname()[1], None

    def accept(self):
        self.listener.listen()
        self.socket = self.listener.accept()[0]
        self.socket.settimeout(PATIENCE)
        self.lines = self.socket.makefile("rb")
        assert self.read_to("hello") == [{"kind": "hello", "protocol": 1}]

    def attach(self):
        self.accept()
        self.socket.sendall(b'{"kind":"welcome","protocol":1}\r\n')
        return self.read_to("caught_up")[:-1]

    def read_to(self, *kinds):
        messages = [json.loads(self.lines.readline())]
        while messages[-1]["kind"] not in kinds:
            messages.append(json.loads(self.lines.readline()))
        return messages

    def send(self, kind, **fields):
        self.socket.sendall(json.dumps({"kind": kind, "id": 7, **fields}).encode() + b"\n")
        *caused, self.answer = self.read_to("done", "refused")
        assert self.answer["id"] == 7
        return brief(caused) + ["refused"] * (self.answer["kind"] == "refused")

    def start(self, card, **more):
        return self.send("start", card=card, board="board", **more)

    def rest(self):
        """All that comes before the game hangs up."""
        with suppress(ConnectionResetError):
            return self.lines.read()
        return b""

    def leave(self):
        if self.socket:
            self.lines.close()
            self.socket.close()
