import io
import sys
from typing import NamedTuple

import pytest

from tarinoi_debugger.cli.main import main
from tests.builders import card, function, npc, player, start, variable, write_feed


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(monkeypatch, capsys):
    """The command, in this process. `typed` is its standard input, as text or as bytes."""

    def run(*arguments, typed=""):
        data = typed if isinstance(typed, bytes) else typed.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="ascii"))
        monkeypatch.setattr(sys, "argv", ["tarinoi-debugger", *map(str, arguments)])
        monkeypatch.setenv("COLUMNS", "100")
        with pytest.raises(SystemExit) as finished:
            main()
        return Finished(finished.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def ferry(tmp_path):
    return write_feed(
        tmp_path / "ferry.ndjson",
        variable("coins", 3),
        variable("name", ""),
        function("Has"),
        start("s", "gate", label="The jetty"),
        card("gate", "hub"),
        npc("hub", "pay", "ask", "leave", text="Où vas-tu ?"),
        player("pay", "flow:end", text="Here is the fare.", when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"),
        player("ask", "hub", text="Any work?", y=1, once=True, do="Fn.tarinoi.IncrementCounter(Var.v.coins, 1)"),
        player("leave", "shut", text="Goodbye.", y=2),
        npc("shut", text="Mind the step."),
        start("-t", "key", label="Back door", y=1),
        npc(
            "key", "flow:end", text="It opens.", when="Fn.game.Has(Var.v.name, Ent.cast.hero, Card.CurrentContextCard)"
        ),
        start("u", "hard luck>>shut", "good luck>>hub", label="Dice", y=2, when="1 +"),
    )
