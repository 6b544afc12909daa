import random
from itertools import product

import pytest
from msgspec.structs import replace
from rpds import HashTrieMap

from tarinoi_debugger.analysis.search.all_starts import Checker, never_shown
from tarinoi_debugger.analysis.search.goals import Goal, Settings
from tarinoi_debugger.analysis.search.playbook.one_start import PlaybookSearch
from tarinoi_debugger.analysis.search.route import find_way
from tarinoi_debugger.session.run.script import format_command, parse_command, script_for
from tarinoi_debugger.session.run.script_player import Player
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD, FakeWorld, Stub
from tarinoi_debugger.session.world.host import FakeHost
from tarinoi_debugger.story.commands import Answer, Next, Start
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.events import Called, Cause
from tarinoi_debugger.story.runner import Phase
from tests.playbooks import (
    arm,
    branch,
    chance,
    choice,
    command,
    control,
    divert,
    end,
    line,
    option,
    query,
    random_choice,
    story_of,
)

VALUES = {"a": [True, False], "b": [True, False], "w": [0, 0.001, 100]}


def tangle(rng, size):
    """Few keys, and edges that lead anywhere, so that conditions clash and loops are common."""

    def flag(often=0.5):
        return rng.choice("ab") if rng.random() < often else None

    def node():
        on, many = rng.randrange(size), [rng.randrange(size) for _ in range(rng.randint(1, 3))]
        jump = divert(many[0], when=flag(0.8)) if rng.random() < 0.5 else None
        chances = [chance(to, rng.choice([None, 0, 95, 100, "w", "w", "a"]), flag(0.3)) for to in many]
        bare = rng.random() < 0.5 and any("condition" not in each for each in chances)
        return rng.choice(
            [
                line("Hi", query("a") if rng.random() < 0.1 else "", to=on, when=flag(), jump=jump),
                control(*[command("Ring")] * rng.randrange(2), to=on, when=flag(), jump=jump),
                choice(*(option(to, "Go", when=flag(0.8)) for to in many), to=on),
                branch(*(arm(to, flag(1)) for to in many), to=on),
                random_choice(*chances, to=None if bare else on),
            ]
        )

    return story_of(*(node() for _ in range(size - 1)), end())


def brute_force(story, own, mode):
    """Every state of the real runner. A loop counts if it has no effect, or the keys are fixed."""
    values = VALUES | (
        {"a": [True, False, 0, 0.001, 100]} if "a" in story.variables and story.variables["a"].type != "boolean" else {}
    )
    values["w"] = [*values["w"], own.variables["w"]]
    worlds = [own]
    if mode != "fixed":
        worlds += [
            FakeWorld(variables=HashTrieMap(dict(zip(values, row, strict=True)))) for row in product(*values.values())
        ]
    goals, known = set(), set()
    stack = [(story.runner.initial, index, Start("n0")) for index in range(len(worlds))]
    while stack:
        before, index, move = stack.pop()
        state, events = story.runner.step(before, move, FakeHost(story, worlds[index]))
        state = replace(state, laps=0)
        if state.phase is Phase.ENDED:
            goals |= {Goal(state.card, state.prompt.cause)} - {Goal(state.card, Cause.FLOW_END)}
            continue
        indices = [index]
        if state.phase in (Phase.LINE, Phase.PAUSED) and not state.skipped:
            goals.add(Goal(state.card))
            effect = any(isinstance(event, Called) and event.function != DRAW for event in events)
            if (effect and mode != "fixed") or (mode == "any" and state.phase is Phase.LINE):
                state, indices = state.after_write(), range(len(worlds))
        moves = [Next()]
        if state.phase is Phase.MENU:
            moves = [each.choice for each in state.prompt.options if each.available]
        elif state.phase is Phase.QUESTION:
            moves = list(map(Answer, state.prompt.choices))
        for each in indices:
            if (key := (state.phase, state.card, state.skipped, frozenset(state.trail), each)) not in known:
                known.add(key)
                stack += [(state, each, move) for move in moves]
    return goals


@pytest.mark.parametrize("mode", ["fixed", "inputs", "any"])
def test_the_search_finds_exactly_what_trying_everything_does(mode, seeds=range(120)):
    causes = set()
    for seed in seeds:
        rng = random.Random(seed)
        story = tangle(rng, rng.randint(3, 9))
        own = FakeWorld(variables=HashTrieMap({"b": rng.random() < 0.5, "w": rng.choice([0, 10, 10, 100, -1])}))
        run = PlaybookSearch(story, own, "n0", Settings(variables=mode), lambda *_: None)
        assert set(run.met) == brute_force(story, own, mode), seed
        assert all(map(run.witness, run.met)), seed
        causes |= {goal.cause for goal in run.met}
    assert causes == {None, Cause.LOOP, Cause.LEADS_NOWHERE, Cause.KEY_NEEDED_BOTH_WAYS, Cause.INVALID_WEIGHT}


@pytest.mark.parametrize(
    ("between", "modes"),
    [(control(to=2), []), (line("Well", to=2), ["any"]), (control(command("Unlock"), to=2), ["inputs", "any"])],
)
@pytest.mark.parametrize("mode", ["fixed", "inputs", "any"])
def test_when_a_key_may_change(between, modes, mode):
    story = story_of(branch(arm(4, "open"), to=1), between, branch(arm(3, "open"), to=4), line("In", to=4), end())
    settings = Settings(variables=mode)
    way = find_way(story, EMPTY_WORLD, "n3", settings)
    assert way.complete
    assert (bool(way.witness), bool(way.obstacles)) == (mode in modes, mode not in modes)
    results = list(Checker(0).check(story, EMPTY_WORLD, settings))
    assert ("n3" in [each.card for each in never_shown(story, results, settings)]) == (mode not in modes)


def test_a_witness_plays_in_a_world_with_a_seed_and_a_failing_effect():
    story = story_of(
        control(command("Ring"), to=1),
        random_choice(chance(3, 99), chance(2, 1)),
        random_choice(chance(3, "luck")),
        end(),
    )
    world = FakeWorld(
        variables=HashTrieMap({"luck": 0}), stubs=HashTrieMap({DRAW: Stub(seed=1), "Ring": Stub(fails="no")})
    )
    (searched,) = Checker(0).check(story, world, Settings(variables="fixed"))
    (finding,) = searched.findings
    player = Player(Session(story, world))
    for action in script_for(story, world, finding.witness.commands):
        player.do(parse_command(format_command(action)))
    assert (player.session.now.state.card, player.session.now.state.prompt.cause) == ("n2", Cause.LEADS_NOWHERE)


def test_hundreds_of_keys_are_settled_and_only_those_needed_are_assumed():
    keys = [f"key {number}" for number in range(300)]
    lines = [line("Hi", when=key, to=number + 1) for number, key in enumerate(keys * 2)]
    menu = choice(*(option(602, "Go", when=key) for key in keys[:3]), to=601)
    story = story_of(*lines, menu, line("Nothing to say", to=602), end())
    (searched,) = Checker(0).check(story, EMPTY_WORLD, Settings())
    assert searched.outcome.complete
    assert len(searched.shown) == 601
    way = find_way(story, EMPTY_WORLD, "n601", Settings()).witness
    assert way.assumptions == tuple(f"{key} is false at the start" for key in keys[:3])
