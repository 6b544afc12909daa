import copy
import random

import pytest

from tarinoi_debugger.analysis.baseline import entry_for, read_baseline, write_baseline
from tarinoi_debugger.analysis.lint import lint
from tarinoi_debugger.app.cover.logs import cover_logs
from tarinoi_debugger.base.progress import no_progress
from tarinoi_debugger.export.bug_report import bug_report
from tarinoi_debugger.session.debug.shorten import shorten
from tarinoi_debugger.session.playlog import carry_over, read_log, replay, write_log
from tarinoi_debugger.session.playlog.accepting import accept_changes
from tarinoi_debugger.session.playlog.save import read_save, write_save
from tarinoi_debugger.session.run.edits import SetStub, SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import Stub
from tarinoi_debugger.story.commands import Answer, Choose, Next, Start
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.runner import Phase
from tests.playbooks import (
    FLAGS,
    chance,
    choice,
    command,
    control,
    end,
    generated,
    line,
    option,
    playbook,
    project_of,
    random_choice,
)

SCRIPT = playbook(
    line("Knock.", to=1),
    choice(option(2, "Wait"), option(4, "Leave"), option(4, "Run")),
    line("Knock.", to=3),
    control(command("Ring"), to=4),
    random_choice(chance(5, 50), chance(6, 50), chance(6, 0)),
    line("Knock.", to=6),
    line("Nobody is home.", to=7),
    end(),
    anchors={"door": 0, "street": 4},
)


def story(document):
    return project_of(document).story()


def renumbered(document, seed=0):
    """The document, and each card's new id."""
    document, size = copy.deepcopy(document), len(document["nodes"])
    new = random.Random(seed).sample(range(size), size)
    for node in document["nodes"]:
        node["id"] = new[node["id"]]
        for edge in node["out"]:
            edge["target"] = new[edge["target"]]
    document["nodes"].sort(key=lambda node: node["id"])
    document |= {
        "entry": new[document["entry"]],
        "anchors": {name: new[to] for name, to in document["anchors"].items()},
    }
    return document, {f"n{old}": f"n{new[old]}" for old in range(size)}


def edited(replacements):
    nodes = dict(enumerate(SCRIPT["nodes"])) | replacements
    document, ids = renumbered(SCRIPT | {"nodes": [node | {"id": number} for number, node in nodes.items()]})
    return story(document), ids


@pytest.fixture
def run():
    session = Session(story(SCRIPT))
    for move in (Start("door"), Next(), Choose("n2", "1"), Next(), Answer(1), Next()):
        session.do(move)
    assert session.now.state.card == "n6"
    return session


@pytest.fixture
def log(run, tmp_path):
    write_log(tmp_path / "run.playlog", run)
    return read_log(tmp_path / "run.playlog")


def wander(session, rng):
    session.do(Start("n0"))
    for _ in range(rng.randrange(25)):
        state = session.now.state
        edits = [SetVariable(rng.choice(FLAGS), rng.random() < 0.5), SetStub(DRAW, Stub(seed=3))]
        if rng.random() < 0.2:
            move = rng.choice([*edits, SetStub("Ring", Stub(fails="jammed")), SetStub("do", Stub(fails="dark"))])
        elif state.phase is Phase.MENU:
            move = rng.choice([each.choice for each in state.prompt.options if each.available])
        elif state.phase is Phase.QUESTION:
            move = Answer(rng.choice([None, *state.prompt.choices]))
        elif state.phase is Phase.HALTED:
            move = rng.choice([Next(), SetStub("Ring", None), SetStub("do", None)])
        else:
            move = Next() if state.in_visit else Start("n0")
        session.do(move, single=rng.random() < 0.2)
    return session


def test_any_run_is_saved_shortened_reported_and_replayed_after_renumbering(tmp_path):
    phases = set()
    for seed in range(80):
        document = generated(seed)
        run = wander(Session(story(document)), random.Random(seed))
        state = run.now.state
        phases.add(state.phase)
        write_save(tmp_path / "save", run)
        resumed = read_save(tmp_path / "save", run.story)
        assert resumed.now.state == state, seed
        assert shorten(run).now.state.card == state.card, seed
        assert bug_report(run)
        compiled, ids = renumbered(document, seed)
        resumed.do(Next())
        for session in (run, resumed):
            write_log(tmp_path / "log", session)
            again = replay(story(compiled), read_log(tmp_path / "log"))
            assert again.notes == ["The project has changed since this log was recorded."], seed
            for result in (again, carry_over(session, story(compiled))):
                assert result.difference is None, seed
                was, now = session.now.state, result.session.now.state
                assert (now.card, now.phase) == (ids[was.card], was.phase), seed
    assert phases >= {Phase.HALTED, Phase.QUESTION, Phase.MENU, Phase.LINE, Phase.ENDED}


@pytest.mark.parametrize("number", [0, 2, 5, 6])
def test_a_reworded_line_is_only_a_note(log, number):
    today, ids = edited({number: line("Something else entirely", to=number + 1)})
    result = replay(today, log)
    assert result.difference is None
    assert result.notes[1].startswith(f"Card {ids[f'n{number}']} was reworded")


def test_an_added_line_is_the_difference_and_can_be_accepted(log):
    today, ids = edited({5: line("Knock.", to=8), 8: line("A dog barks.", to=6)})
    difference = replay(today, log).difference
    assert "Nobody is home" in difference.recorded
    assert "A dog barks" in difference.actual
    accepted = accept_changes(today, log)
    assert (accepted.session.now.state.card, accepted.losses) == (ids["n6"], [])


@pytest.mark.parametrize(
    "change",
    [
        {1: choice(option(4, "Run"), option(2, "Stay"), option(4, "Leave"))},
        {1: choice(option(8, "Wait"), option(4, "Leave"), option(4, "Run")), 8: control(to=2)},
        {4: random_choice(chance(5, 10), chance(6, 90))},
        {8: line("Knock.", to=7)},
    ],
)
def test_edits_that_leave_the_flow_alone(run, change):
    today, ids = edited(change)
    result = carry_over(run, today)
    assert (result.difference, result.session.now.state.card) == (None, ids["n6"])


@pytest.mark.parametrize(
    "change",
    [
        {4: random_choice(chance(5, 0), chance(6, 90))},
        {1: choice(option(2, "Wait"), option(4, "Leave"))},
        {1: choice(option(4, "Wait"), option(2, "Leave"), option(4, "Run"))},
    ],
)
def test_edits_that_change_the_flow(log, change):
    assert replay(edited(change)[0], log).difference


def test_a_description_follows_a_repeated_line_and_never_passes_to_its_twin():
    def script(*words):
        return story(playbook(*(line(each, to=number + 1) for number, each in enumerate(words)), end()))

    description = script("A", "Yes", "B", "C", "D", "Yes", "E").places.describe("n1")
    assert (
        script("New", "Yes", "Too", "A", "Yes", "B", "C", "D", "Yes", "E").places.follow("n1", description)[0] == "n4"
    )
    gone = script("A", "B", "C", "D", "Yes", "E").places.follow("n1", description)
    assert gone == ("former-n1", description)
    assert script("Z", "A", "Yes", "B", "C", "D", "Yes", "E").places.follow(*gone)[0] == "n2"


def test_a_baseline_survives_a_compile(tmp_path):
    before, (today, _) = story(renumbered(SCRIPT, 1)[0]), edited({8: line("Hm.", to=6), 5: line("Knock.", to=8)})
    write_baseline(tmp_path / "baseline.json", [entry_for(before, each, "Meant") for each in lint(before)])
    (finding,) = lint(today)
    assert finding.card != next(lint(before)).card
    assert list(read_baseline(tmp_path / "baseline.json", today)) == [finding.identity]


def test_coverage_counts_an_old_log_under_the_new_numbers(log):
    document, ids = renumbered(SCRIPT)
    today = project_of(document)
    coverage, used, unusable, in_part = cover_logs(today, today.story(), [log.path.parent], no_progress)
    assert (used, unusable, in_part) == ([log.path], [], [])
    assert coverage.cards == [ids[f"n{number}"] for number in range(7)]
    assert (ids["n1"], ids["n2"]) in coverage.wires
