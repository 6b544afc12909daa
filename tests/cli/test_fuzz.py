"""Damaged input is used or refused, and never a traceback. FUZZ_ROUNDS=500 makes it a long run."""

import json
import os
import random
from contextlib import suppress
from pathlib import Path

import pytest

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.console.reading import read_console_file
from tarinoi_debugger.session.explain.why import explain
from tarinoi_debugger.session.playlog import write_log
from tarinoi_debugger.session.playlog.save import read_save, write_save
from tarinoi_debugger.sources import open_project
from tests import playbooks
from tests.builders import card, function, jump, npc, options, player, start, variable, write_feed
from tests.fuzzing import damage_bytes, damage_json, damage_lines
from tests.playing import RULES, send, session_of

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "3"))
CONDITION = (
    '!(Fn.tarinoi.NumberAtLeast(Var.v.coins, 2.5) && Var.v.met) || Fn.game.Has("a", Ent.cast.hero, Ls.lists.m.a)'
)
EARN = "Fn.tarinoi.IncrementCounter(Var.v.coins, 1)"
WORLD = {
    "version": 1,
    "variables": {"v.coins": 4, "v.met": True},
    "stubs": {
        "game.Roll": {"sequence": ["pass", "fail"]},
        "game.Has": {"cases": [{"args": ["a", {"entity": "cast.hero"}, 1], "returns": True}], "seed": 3},
    },
    "seen": {"s": ["bye"]},
}
SCRIPT = """start s\ndescribe\nnext\nset v.coins 7\ndescribe\nchoose 1\nanswer "pass"\nstep\nnext\nnext
state\nback\nstart s\nnext\nchoose ask\nunstub game.Roll\npin pass\nnext\nwhy\nagain\n1\n"""
SUPPLY = {"supply": {"v.coins": 5, "v.met": False}}
SERVED = [
    *("start", "next", "describe", SUPPLY, "invalidate", SUPPLY, {"choose": 0}, {"supply": {"v.coins": 5}}, "save"),
    *({"failed": "no"}, "done", {"supply": {"game.Roll": "pass"}}, {"pin": "pass"}, "next", {"start": "s"}, "next"),
]
BOOK_SERVED = [
    *("start", {"supply": {"met": True}}, {"supply": {"name": "A"}}, "describe", {"failed": "no"}, "done", "next"),
    *({"supply": {"luck": 5}}, "save", {"drawn": 0}, {"supply": {"met": True}}, {"choose": 1}, {"start": "door"}),
]
BOOK = playbooks.playbook(
    playbooks.line("Hello ", playbooks.query("name"), playbooks.command("Ring", "2"), to=1, when="met"),
    playbooks.random_choice(playbooks.chance(2, 30), playbooks.chance(2, "luck"), playbooks.chance(3), to=3),
    playbooks.choice(playbooks.option(0, playbooks.styled("bold", "Again"), when="met"), playbooks.option(3, "On")),
    playbooks.branch(playbooks.arm(4, "met"), playbooks.arm(4)),
    playbooks.end(),
    anchors={"door": 2},
)
BOOK_SCRIPT = 'start n0\nset met true\nset luck 5\nset name "A"\nstart n0\nnext\nanswer 1\ndescribe\nchoose 2\n'


def documents(condition=CONDITION, effect=EARN):
    return [
        *(variable("coins", 4), variable("met", False), options("m", a=1)),
        *(function("Has", args="abc"), function("Roll", "string")),
        start("s", "hub", label="Jetty"),
        npc("hub", "ask", "bye"),
        player("ask", "roll", once=True, do=effect, when=condition),
        card("roll", "pass>>won", "fail>>back", pins={"pass": None, "fail": None}, output_selector="Fn.game.Roll()"),
        npc("won", "back"),
        jump("back", "hub"),
        player("bye", "flow:end", y=1, when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 4)"),
    ]


def played(commands=4):
    session = session_of(*documents(), **WORLD)
    send(session, *["start s", "next", "set v.coins 9", "choose ask", "next", "start s", "next"][:commands])
    return session


@pytest.fixture(params=range(ROUNDS))
def rng(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_feed(Path("game.ndjson"), *documents())
    playbooks.write_playbook(tmp_path, BOOK, "game.playbook.json")
    return random.Random(request.param)


@pytest.fixture
def survives(run):
    def survives(*arguments, typed=""):
        status, out, err = run(*arguments, typed=typed)
        assert status in (0, 1) or (status == 2 and (err or out))
        assert "the search failed" not in out + err
        return out

    return survives


def spoil(rng, name, damage):
    path = Path(name)
    path.write_bytes(damage(rng, path.read_bytes()))
    return path


def use_every_way(survives, rng, source, script, served, board, goal):
    rules = ("--rules", rng.choice(RULES)) if source.endswith("ndjson") else ()
    survives("play", source, *rules, "--json", "--record", "run.playlog", typed=script)
    survives("play", source, *rules, typed=script)
    survives("replay", source, "run.playlog")
    survives("check", source, *rules, "--budget", "2", "--junit", "report.xml", "--witnesses", "witnesses")
    survives("reach", source, goal, *rules, "--budget", "2")
    survives("serve", source, typed="\n".join(map(json.dumps, served)))
    for suffix in ("dot", "mmd", "yarn"):
        survives("export", source, "--board", board, "--out", f"board.{suffix}")


def test_feeds(rng, survives):
    for _ in range(3):
        spoil(rng, "game.ndjson", damage_lines)
    use_every_way(survives, rng, "game.ndjson", SCRIPT, SERVED, "board", "won")
    survives("bindings", "game.ndjson", "--out", "bindings")


def test_expressions(rng, survives):
    damaged = (damage_bytes(rng, each.encode()).decode(errors="replace") for each in (CONDITION, EARN))
    write_feed(Path("game.ndjson"), *documents(*damaged))
    use_every_way(survives, rng, "game.ndjson", SCRIPT, SERVED, "board", "won")


def test_playbooks(rng, survives):
    spoil(rng, "game.playbook.json", damage_json)
    use_every_way(survives, rng, "game.playbook.json", BOOK_SCRIPT, BOOK_SERVED, "test", "n4")


def test_logs(rng, survives):
    write_log(Path("run.playlog"), played(7))
    survives("play", "game.playbook.json", "--json", "--record", "book.playlog", typed=BOOK_SCRIPT)
    for source, log in (("game.ndjson", "run.playlog"), ("game.playbook.json", "book.playlog")):
        for number in range(15):
            Path(f"{number}.playlog").write_bytes(damage_lines(rng, Path(log).read_bytes()))
        survives("replay", source, *(f"{number}.playlog" for number in range(15)))


def test_saves(rng):
    session = played(rng.randint(1, 5))
    write_save(Path("run.playsave"), session)
    whole = Path("run.playsave").read_bytes()
    for _ in range(30):
        Path("run.playsave").write_bytes(damage_json(rng, whole))
        try:
            resumed = read_save(Path("run.playsave"), session.story)
        except InputError as refusal:
            assert "run.playsave, line" in str(refusal)
            continue
        for command in ("set v.met false", "next", "choose 1", "next", "start s"):
            explain(resumed)
            with suppress(InputError):
                send(resumed, command)
        write_log(Path("run.playlog"), resumed)


def test_worlds(rng, survives):
    Path("world.json").write_text(json.dumps(WORLD))
    world = ("--world", spoil(rng, "world.json", damage_json))
    survives("play", "game.ndjson", *world, "--record", "run.playlog", typed=SCRIPT)
    survives("check", "game.ndjson", *world, "--budget", "2")


def test_baselines(rng, survives):
    check = ("check", "game.ndjson", "--baseline", "baseline.json")
    survives(*check, "--update-baseline", "--reason", "Meant.")
    spoil(rng, "baseline.json", damage_json)
    survives(*check, "--update-baseline", "--reason", "Meant.")


def test_console_text(rng):
    lines = b"[Tarinoi] nothing follows card 'hub': of 3 possible continuation(s), 2 were shown_once cards\n"
    lines += b"ERROR: Tarinoi: Switch mismatch on card roll: selector returned 'crit'\n"
    Path("Player.log").write_bytes(lines + b"".join(damage_bytes(rng, lines) for _ in range(20)))
    assert read_console_file(Path("Player.log"), open_project(Path("game.ndjson")).story("guide"))


@pytest.mark.parametrize(
    ("source", "script", "valid"),
    [("game.ndjson", SCRIPT, SERVED), ("game.playbook.json", BOOK_SCRIPT, BOOK_SERVED)],
    ids=["project", "playbook"],
)
def test_commands(rng, survives, source, script, valid):
    script = script.encode().splitlines() * 5
    typed = b"\n".join(damage_bytes(rng, line) if rng.random() < 0.4 else line for line in script)
    survives("play", source, typed=typed)
    assert all(map(json.loads, survives("play", source, "--json", "--record", "log", typed=typed).split("\n")[:-1]))
    served = survives("serve", source, typed="\n".join(map(json.dumps, valid))).splitlines()
    write_save(Path("run.playsave"), played())
    saves = [
        json.loads(served[valid.index("save")])["events"][0]["saved"],
        json.loads(Path("run.playsave").read_bytes()),
    ]
    restores = [{"restore": save} for save in saves]
    commands = [json.dumps(each).encode() for each in [*valid[:4], *restores * 3, *valid] * 3]
    typed = b"\n".join(damage_json(rng, line) if rng.random() < 0.4 else line for line in commands)
    assert all(map(json.loads, survives("serve", source, typed=typed).split("\n")[:-1]))
