"""No false alarm and no false proof about a whole game, by any method, on games that use every construct."""

import time
from collections import Counter
from functools import cache, partial
from itertools import count, cycle

import pytest
from msgspec.structs import replace

from tarinoi_debugger.analysis.search.game.search import METHODS, GameSearch
from tarinoi_debugger.analysis.search.game.ways import way_in_game
from tarinoi_debugger.analysis.search.goals import VARIABLE_MODES, Settings
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS
from tests.analysis.search.game.agreement import assert_agrees, replay, unsettled
from tests.analysis.search.game.brute_force import truth_of
from tests.analysis.search.game.small_games import KINDS, small_game, untidy_game

SEEDS = range(90)
FIRST_FOR_ENGINES = 60
MOST_STATES = 1500


@cache
def played_out(seed, edits):
    small = (untidy_game if seed % 5 == 4 else small_game)(seed, edits=edits)
    small = small.for_engines(seed) if seed >= FIRST_FOR_ENGINES else small
    story, world = small.story(), small.world()
    truth = truth_of(story, world, small.game, small.variables, MOST_STATES)
    return truth, (story, world, small.game, Settings(variables=small.variables, time_limit=60 if truth.whole else 0.1))


def compare(seed, *, edits=0, **how):
    truth, asked = played_out(seed, edits)
    search = GameSearch(*asked, **how)
    search.run()
    result = search.result()
    assert_agrees(result, truth, search.world)
    # The finer cells are a last resort, and too many to compare one variable with another.
    if truth.whole and how.get("method") != "fine":
        assert not unsettled(result)
    return search


@pytest.mark.parametrize("seed", SEEDS)
def test_the_search_agrees_with_brute_force_before_and_after_an_edit(seed):
    compare(seed, edits=1, earlier=compare(seed))


@pytest.mark.parametrize(("method", "seed"), list(zip(cycle(METHODS), SEEDS)))
def test_each_exact_method_agrees_with_brute_force(method, seed):
    compare(seed, method=method)


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_there_is_a_way_to_just_the_lines_that_brute_force_shows(seed):
    truth, (story, world, *asked) = played_out(seed, 0)
    for line in (card.id for card in story.cards() if card.kind == "line" and truth.whole):
        way = way_in_game(story, world, *asked, card=line)
        assert (way.complete, way.witness is not None) == (True, line in truth.shown), line
        assert way.witness is None or line in replay(truth, world, way.witness).shown


@pytest.mark.parametrize("seed", [3, 28])
def test_wherever_the_time_runs_out_what_is_claimed_is_true(seed, monkeypatch):
    truth, (story, world, game, settings) = played_out(seed, 0)
    ticking = partial(next, count(step=0.001))
    monkeypatch.setattr(time, "thread_time", ticking)
    monkeypatch.setattr(time, "perf_counter", ticking)
    finished = set()
    for limit in (0.001 * 1.4**power for power in range(30)):
        search = GameSearch(story, world, game, replace(settings, time_limit=limit))
        search.run()
        assert_agrees(search.result(), truth, world)
        finished.add(not unsettled(search.result()))
    assert finished == {True, False}


def test_the_games_that_brute_force_finishes_have_some_of_everything():
    met = Counter()
    for truth, (story, _, game, settings) in (played_out(seed, 0) for seed in SEEDS):
        if not truth.whole:
            continue
        met.update((each.kind, truth.verdicts[each.name]) for each in game.expect)
        met.update([(story.rules, settings.variables), ("dead end", bool(truth.dead_ends))])
        met.update(
            [
                story.rules,
                ("store", story.history_store),
                ("trap", bool(truth.no_way_out)),
                ("game_sets", bool(game.game_sets)),
            ]
        )
    wanted = [(kind, verdict) for kind in KINDS for verdict in ("holds", "broken")]
    wanted += [(rules, mode) for rules in ("guide", "plugin") for mode in VARIABLE_MODES] + list(RULE_SETS)
    wanted += [(name, has) for name in ("dead end", "store", "trap", "game_sets") for has in (True, False)]
    assert [each for each in wanted if met[each] < 3] == []
