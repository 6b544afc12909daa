import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tarinoi_debugger.base import limits
from tarinoi_debugger.session.playlog.save import write_save
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Next, Start
from tests import playbooks as pb
from tests.builders import card, function, npc, player, start, variable, write_feed

DOCS = Path(__file__).parents[3] / "docs"
MANUAL = (DOCS / "reference/serve.md").read_text(encoding="utf-8")
EXCHANGES = dict(re.findall(r"\$ tarinoi-debugger serve docs/examples/(\S+)\n(.*?)```", MANUAL, re.DOTALL))


@pytest.fixture
def serve(run):
    def serve(source, *commands, flags=()):
        lines = [each if isinstance(each, bytes) else json.dumps(each).encode() for each in commands]
        finished = run("serve", source, *flags, typed=b"\n".join(lines))
        assert (finished.status, finished.err) == (0, "")
        answers = [json.loads(line)["events"] for line in finished.out.splitlines()]
        assert len(answers) == len(commands)
        return answers

    return serve


@pytest.fixture
def book(tmp_path):
    greeting = pb.line("Hello, ", pb.query("Guest.Name"), pb.command("Ring", "bell"), to=1, speaker=0)
    menu = pb.choice(pb.option(2, "Go in", when="Guest.HasTicket"), pb.option(2, "Leave"))
    document = pb.playbook(greeting, menu, pb.end(), speakers=[{"name": "Keeper"}], anchors={"menu": 1})
    return pb.write_playbook(tmp_path, document, "gate.playbook.json")


@pytest.fixture
def gate(tmp_path):
    paying = ["Fn.tarinoi.IncrementCounter(Var.v.coins, -5)", "Fn.game.Ring(Ent.cast.keeper)"]
    return write_feed(
        tmp_path / "gate.ndjson",
        variable("coins", 3),
        function("IsOpen", args=["gate"]),
        function("Ring", returns="void", effect="side-effect", args=["who"]),
        function("Roll", returns="string", effect="side-effect"),
        start("gate", "hello"),
        npc("hello", "pay", "wait", "leave", text="Five coins.", when='Fn.game.IsOpen("north")'),
        player("pay", "flow:end", text="Pay", when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)", do=paying),
        player("wait", "hello", text="Wait", y=1, once=True),
        player("leave", "flow:end", text="Leave", y=2),
        card("dice", "win>>hello", "lose>>flow:end", output_selector="Fn.game.Roll()"),
    )


OPEN, POOR = {"supply": {"game.IsOpen": True}}, {"supply": {"v.coins": 3}}
TO_MENU = ["start", OPEN, "next", {"supply": {"v.coins": 5}}]


def worked(name):
    commands, answers = [], []
    for line in EXCHANGES[name].splitlines():
        if line.startswith(">"):
            commands.append(json.loads(line[1:]))
            answers.append([])
        else:
            answers[-1].append(json.loads(line[1:]))
    return commands, answers


def gist(answers):
    return [" ".join(e["refused"]["reason"] if "refused" in e else next(iter(e)) for e in each) for each in answers]


@pytest.fixture(params=["book", "gate"])
def source(request):
    return request.getfixturevalue(request.param)


def test_the_manuals_exchanges(serve, source):
    commands, answers = worked(source.name)
    assert serve(DOCS / "examples" / source.name, *commands) == answers


def test_a_process_answers_each_line_before_it_gets_the_next(source):
    arguments = [sys.executable, "-m", "tarinoi_debugger", "serve", source]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:
        for command, answer in zip(*worked(source.name), strict=True):
            print(json.dumps(command), file=server.stdin, flush=True)
            assert json.loads(server.stdout.readline()) == {"events": answer}
    assert server.returncode == 0


def test_a_refused_source_exits_before_reading(run, tmp_path):
    finished = run("serve", pb.write_playbook(tmp_path, pb.playbook(pb.line("Hi", to=5))), typed='"start"\n')
    assert (finished.status, finished.out, "node 5" in finished.err) == (2, "", True)


def test_bad_lines_are_refused_and_the_server_goes_on(serve, source, monkeypatch):
    monkeypatch.setattr(limits, "SERVE_LINE_BYTES", 20_000)
    deep = b'{"supply":' + b"[" * 200 + b"]" * 200 + b"}"
    bad = [b"next", b'"\xff"', b'{"start":"\\ud800"}', b"[" * 9000, deep, b"9" * 5000, b"NaN", b'"' + b"x" * 50_000]
    bad += [b"null", b"{}", b'["next"]', b'{"save": 1}', b'"supply"']
    commands, answers = worked(source.name)
    got = serve(source, commands[0], *bad, *commands[1:])
    assert gist(got[1 : len(bad) + 1]) == ["unknown-command"] * len(bad)
    assert got[len(bad) + 1 :] == answers[1:]


def test_a_bom_crlf_and_blank_lines_change_nothing(run, source):
    typed = b'\xef\xbb\xbf"start"\r\n\r\n  \n"describe"\r\n'
    assert run("serve", source, typed=typed) == run("serve", source, typed='"start"\n"describe"')


def test_nan_is_refused_for_the_protocols_own_reason(serve, tmp_path, gate):
    dice = pb.write_playbook(tmp_path, pb.playbook(pb.random_choice(pb.chance(0))))
    assert gist(serve(dice, "start", b'{"drawn": NaN}')) == ["draw", "invalid-draw"]
    assert gist(serve(gate, "start", b'{"supply": {"game.IsOpen": NaN}}'))[-1] == "wrong-answer-kind"


def test_a_playbooks_edge_is_unknown_until_its_key_is_asked(serve, book):
    idle, _, (at, out) = serve(book, "describe", {"start": "menu"}, "describe")
    assert idle == [{"at": {"waiting": "start", "anchors": {"menu": 1}}}, {"out": []}]
    assert (at["at"]["waiting"], [edge["satisfied"] for edge in out["out"]]) == ("supply", [None, True])


def test_a_save_at_any_point_goes_on_alike_in_another_server(serve, source):
    commands, answers = worked(source.name)
    for cut in range(len(commands) + 1):
        ((saved,),) = serve(source, *commands[:cut], "save")[-1:]
        restored, again, *rest = serve(source, {"restore": saved["saved"]}, "save", *commands[cut:])
        assert (again, rest) == ([saved], answers[cut:])
        assert restored[0]["restored"]["effect_ordinal"] == saved["saved"]["effect_ordinal"]
    assert saved["saved"]["effect_ordinal"] == sum("perform" in event for each in answers for event in each)


def test_restoring_says_the_line_and_asks_for_an_open_effect_again(serve, book):
    _, heard, (saved,) = serve(book, "start", {"supply": {"Guest.Name": "Ada"}}, "save")
    assert serve(book, {"restore": saved["saved"]}) == [
        [{"restored": {"effect_ordinal": 0, "waiting": "done"}}, *heard]
    ]


@pytest.mark.parametrize("seed", range(12))
def test_saves_hold_in_generated_playbooks_whatever_is_sent(serve, tmp_path, seed):
    path, dice = pb.write_playbook(tmp_path, pb.generated(seed)), random.Random(seed)
    commands = ["start"]
    for _ in range(15):
        events = {name: payload for event in serve(path, *commands)[-1] for name, payload in event.items()}
        values = {"boolean": dice.random() < 0.6, "text": "x", "number": dice.randrange(3)}
        replies = {
            "resolve": {"supply": {k: values[kind] for kind, keys in events.get("resolve", {}).items() for k in keys}},
            "perform": "done",
            "offer": {"choose": 0},
            "draw": {"drawn": dice.random()},
            "ended": "start",
            "refused": "start",
        }
        commands.append(next((replies[name] for name in events if name in replies), "next"))
    cut = dice.randrange(len(commands))
    whole = serve(path, *commands[:cut], "save", "describe", *commands[cut:], "save")
    assert serve(path, {"restore": whole[cut][0]["saved"]}, "describe", *commands[cut:], "save")[1:] == whole[cut + 1 :]


def test_a_damaged_or_foreign_save_changes_nothing(serve, source):
    commands, answers = worked(source.name)
    save = serve(source, *commands, "save")[-1][0]["saved"]
    changes = [{"version": 2}, {"version": 0}, {"state": save["state"][4:]}, {"effect_ordinal": 9}, {"kind": []}]
    damaged = [None, "x", {}, *(save | each for each in changes), *(save | {key: None} for key in save)]
    foreign = [save | {"fingerprint": "0"}, save | {"rules": "plugin"}]
    got = serve(source, commands[0], *({"restore": each} for each in damaged + foreign), *commands[1:])
    assert gist(got[1 : 1 - len(commands)]) == ["invalid-save"] * len(damaged) + ["foreign-save"] * 2
    assert got[1 - len(commands) :] == answers[1:]


def window_save(source, *commands):
    session = Session(open_project(source).story())
    for command in commands:
        session.step(command)
    write_save(path := source.with_suffix(".playsave"), session)
    return {"restore": json.loads(path.read_text(encoding="utf-8"))}


def test_a_projects_save_from_the_window(serve, ferry):
    save = window_save(ferry, SetVariable("v.coins", 5), Start("hub"), Next())
    got = serve(ferry, save, "save", {"choose": 0})
    assert gist(got) == ["restored offer", "saved", "ended"]
    assert serve(ferry, {"restore": got[1][0]["saved"]}, {"choose": 0}) == got[::2]
    assert gist(serve(ferry, window_save(ferry, Start("s")))) == ["restored said"]
    assert gist(serve(ferry, window_save(ferry, Start("-t"), Next()))) == ["restored resolve"]
    assert gist(serve(ferry, {"restore": save["restore"] | {"state": {}}})) == ["invalid-save"]


def test_a_playbooks_save_from_the_window(serve, book):
    restored, asked = serve(book, window_save(book, Start("n0")), "next")
    assert restored == [{"restored": {"effect_ordinal": 1, "waiting": "next"}}]
    assert serve(book, window_save(book, Start("n0"), Next(), Next()))[0][1:] == asked


def test_a_project_refuses_as_a_playbook_does(serve, gate):
    exchange = [
        ("next", "not-started"),
        ({"start": "nowhere"}, "no-such-anchor"),
        ("start", "resolve"),
        *((each, "misplaced") for each in ("next", "done", {"failed": ""}, {"drawn": 0}, "invalidate", {"seen": {}})),
        ({"supply": {}}, "unanswered-key"),
        ({"supply": {"game.IsOpen": True, "x": 1}}, "unasked-key"),
        ({"supply": {"game.IsOpen": []}}, "wrong-answer-kind"),
        ({"start": "nowhere"}, "no-such-anchor"),
        (OPEN, "said"),
        ({"unbound": "all"}, "unknown-command"),
        ("next", "resolve"),
        (POOR, "offer"),
        ({"choose": 3}, "no-such-option"),
        ({"choose": 0}, "unavailable-option"),
        ({"choose": 2}, "ended"),
        ("next", "already-ended"),
    ]
    assert gist(serve(gate, *(command for command, _ in exchange))) == [answer for _, answer in exchange]


def test_an_effect_can_fail_and_give_a_result(serve, gate):
    got = serve(gate, {"start": "dice"}, {"failed": "no dice"}, "done", {"done": {"game.Roll": "lose"}})
    assert gist(got) == ["perform", "", "unanswered-key", "ended"]
    assert got[0][0]["perform"]["choices"] == ["win", "lose"]


def test_pins(serve, ferry):
    got = serve(ferry, {"start": "u"}, {"pin": "no luck"}, {"pin": "hard luck"}, flags=["--rules", "plugin"])
    assert got[0][-1] == {"pins": {"card": "u", "names": ["hard luck", "good luck"]}}
    assert gist(got[1:]) == ["no-such-pin", "said"]


def test_unbound_functions_and_seen_sets_by_command_or_world_file(serve, gate, tmp_path):
    assert gist(serve(gate, {"unbound": ["game.IsOpen"]}, "start")) == ["", "warning ended"]
    spent = serve(gate, {"seen": {"gate": ["wait"]}}, *TO_MENU)[-1]
    assert [each["available"] for each in spent[0]["offer"]["options"]] == [True, False, True]
    world = tmp_path / "world.json"
    world.write_text(json.dumps({"seen": {"gate": ["wait"]}, "variables": {"v.coins": 9}}))
    *_, asked, offered = serve(gate, *TO_MENU, flags=["--world", world])
    assert (asked[0]["resolve"]["defaults"], offered) == ({"v.coins": 9}, spent)
    world.write_text(json.dumps({"stubs": {"game.IsOpen": {"unbound": True}}}))
    assert gist(serve(gate, "start", flags=["--world", world])) == ["warning ended"]


def test_describe_forecasts_at_a_line_and_explains_a_menu(serve, gate):
    got = serve(gate, "start", OPEN, "describe", "save", POOR, "describe", "next", "describe", POOR, "describe")
    assert gist(got)[2:] == ["resolve", "saved", "at out", "resolve", "resolve", "at out", "offer", "at out"]
    assert got[3] == serve(gate, "start", OPEN, "save")[-1]
    forecast, undecided, explained = (got[index][1]["out"] for index in (4, 7, 9))
    assert forecast == explained
    assert [edge["satisfied"] for edge in explained] == [False, True, True]
    assert (explained[0]["target"], explained[0]["why"]) == ("pay", "needs coins ≥ 5")
    assert (undecided[0]["verdict"], undecided[0]["conditions"]) == ("unknown", explained[0]["conditions"])
