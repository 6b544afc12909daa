import random
from collections import Counter
from itertools import product

import networkx
import pytest
from msgspec.structs import replace
from rpds import HashTrieMap

from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.analysis.search.playbook.expectations import judge_playbook
from tarinoi_debugger.session.run.script import format_command, script_for
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD, FakeWorld
from tarinoi_debugger.session.world.game_file import Expectation, GameFile
from tarinoi_debugger.session.world.host import FakeHost
from tarinoi_debugger.story.commands import Answer, Next, Start
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.events import Called
from tarinoi_debugger.story.runner import Phase
from tests.analysis.search.test_playbook_search import VALUES, tangle
from tests.playbooks import arm, branch, choice, command, control, end, line, option, story_of

OUTSET = "outset"


def every_state(story, own, mode):
    """The real runner's states as a graph. Each knows the card that coming to it has `shown`."""
    mixed = "a" in story.variables and story.variables["a"].type != "boolean"
    values = VALUES | ({"a": [True, False, 0, 0.001, 100]} if mixed else {})
    rows = product(*values.values()) if mode != "fixed" else ()
    worlds = [own, *(FakeWorld(variables=HashTrieMap(dict(zip(values, row, strict=True)))) for row in rows)]
    graph = networkx.DiGraph()
    graph.add_node(OUTSET, shown=None, phase=None)
    stack = [(OUTSET, story.runner.initial, index, Start("n0")) for index in range(len(worlds))]
    while stack:
        source, before, index, move = stack.pop()
        state, events = story.runner.step(before, move, FakeHost(story, worlds[index]))
        state, indices = replace(state, laps=0), (index,)
        shown = state.card if state.phase in (Phase.LINE, Phase.PAUSED) and not state.skipped else None
        effect = any(isinstance(event, Called) and event.function != DRAW for event in events)
        if shown and ((effect and mode != "fixed") or (mode == "any" and state.phase is Phase.LINE)):
            state, indices = state.after_write(), range(len(worlds))
        key = state.phase, state.card, state.skipped, frozenset(state.trail), indices
        if key not in graph:
            graph.add_node(key, shown=shown, phase=state.phase)
            moves = [] if state.phase is Phase.ENDED else [Next()]
            if state.phase is Phase.MENU:
                moves = [each.choice for each in state.prompt.options if each.available]
            elif state.phase is Phase.QUESTION:
                moves = list(map(Answer, state.prompt.choices))
            stack += [(key, state, each, move) for each in indices for move in moves]
        graph.add_edge(source, key)
    return graph


def above(graph, nodes):
    return set(networkx.multi_source_dijkstra_path_length(graph.reverse(copy=False), nodes)) if nodes else set()


def is_broken(graph, expectation):
    def showing(cards):
        return {node for node, shown in graph.nodes(data="shown") if shown in cards}

    def before_any(nodes):
        rest = networkx.restricted_view(graph, [], list(graph.out_edges(nodes)))
        return {OUTSET, *networkx.descendants(rest, OUTSET)}

    goals = showing(expectation.cards)
    match expectation.kind:
        case "reachable":
            return not goals
        case "never":
            return bool(goals)
        case "before":
            return bool(goals & before_any(showing(expectation.first)))
        case "at_most_once":
            return not above(graph, goals).isdisjoint(after for goal in goals for after in graph[goal])
    return not before_any(goals) <= above(graph, goals)


def can_be_trapped(graph):
    speaking = {node for node, phase in graph.nodes(data="phase") if phase in (Phase.LINE, Phase.MENU)}
    return above(graph, set(graph) - above(graph, speaking)) != set(graph)


@pytest.mark.parametrize(("mode", "seeds"), [("fixed", 60), ("inputs", 40), ("any", 30)])
def test_every_verdict_is_that_of_trying_everything(mode, seeds):
    verdicts, traps = Counter(), 0
    for seed in range(seeds):
        rng = random.Random(seed)
        story = tangle(rng, rng.randint(3, 8))
        own = FakeWorld(variables=HashTrieMap({"b": rng.random() < 0.5, "w": rng.choice([0, 100])}))
        graph, cards = every_state(story, own, mode), [card.id for card in story.reached_from(["n0"])]

        def some(rng=rng, cards=cards):
            return tuple(dict.fromkeys(rng.choices(cards, k=rng.randint(1, 2))))

        kinds = ["reachable", "never", "before", "at_most_once", "stays_reachable"] * 2
        expect = tuple(Expectation(kind, kind, some(), some() if kind == "before" else ()) for kind in kinds)
        findings, judgements = judge_playbook(story, own, GameFile(expect=expect), Settings(variables=mode))
        for each in judgements:
            if each.verdict == "unknown" and mode != "fixed" and each.expectation.kind == "at_most_once":
                continue  # Going round a silent loop with an effect does not replay: the runner ends it.
            assert each.verdict == ("broken" if is_broken(graph, each.expectation) else "holds"), (seed, each)
            verdicts[each.expectation.kind, each.verdict] += 1
        trapped = any(finding.code == "no_way_out" for finding in findings)
        assert trapped == can_be_trapped(graph), seed
        traps += trapped
    assert len(verdicts) == 10
    assert traps


def judged(story, expectation, world=EMPTY_WORLD, **settings):
    _, (judgement,) = judge_playbook(story, world, GameFile(expect=(expectation,)), Settings(**settings))
    script = judgement.witness and script_for(story, world, judgement.witness.commands)
    return judgement.verdict, script and list(map(format_command, script))


def test_the_last_command_is_the_point_of_no_return():
    story = story_of(
        line("Hello", to=1),
        choice(option(2, "Stay"), option(3, "Leave")),
        line("You win", to=5),
        control(to=4),
        line("Farewell", to=5),
        end(),
    )
    verdict, script = judged(story, Expectation("Winnable", "stays_reachable", ("n2",)))
    assert (verdict, script[:2], len(script)) == ("broken", ["start n0", "next"], 3)
    assert script[2].startswith("choose")


def test_a_goal_that_never_had_a_way_has_no_commands():
    story = story_of(branch(arm(1, "open"), to=2), line("In", to=2), end())
    shut = FakeWorld(variables=HashTrieMap({"open": False}))
    assert judged(story, Expectation("In", "stays_reachable", ("n1",)), shut, variables="fixed") == ("broken", [])


@pytest.mark.parametrize(
    ("holds", "mode", "expected"),
    [
        ("open", "fixed", ("holds", None)),
        ("not open", "fixed", ("broken", [])),
        ("open", "inputs", ("broken", ["set open false"])),
        ("open or not open", "any", ("holds", None)),
    ],
)
def test_always_is_about_what_the_game_may_answer(holds, mode, expected):
    story = story_of(line("In", when="open", to=1), end())
    assert judged(story, Expectation("Open", "always", holds=holds), variables=mode) == expected


@pytest.mark.parametrize(("between", "traps"), [(control(to=0), 1), (control(command("Unlock"), to=0), 0)])
def test_a_conversation_has_a_way_out_if_an_effect_may_open_one(between, traps):
    story = story_of(choice(option(1, "Wait"), option(2, "Leave", when="open")), between, end())
    findings, _ = judge_playbook(story, EMPTY_WORLD, GameFile(), Settings())
    assert [(each.code, each.card) for each in findings] == [("no_way_out", "n0")] * traps
    for finding in findings:
        session = Session(story, EMPTY_WORLD)
        for each in finding.witness.commands:
            session.step(each)
        assert [each.text for each in session.now.state.prompt.options if each.available] == ["Wait"]
