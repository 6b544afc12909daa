"""A review of seeded edits says what brute force, run on both versions, finds to differ."""

import os

import pytest

from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.app.checking.check import Check, Selection
from tarinoi_debugger.app.checking.searches import Searches
from tarinoi_debugger.app.review.review import Reviewer
from tarinoi_debugger.app.review.terms import Terms
from tarinoi_debugger.app.review.ways import Ways
from tarinoi_debugger.base.progress import no_progress
from tests.analysis.search.game.agreement import replay
from tests.analysis.search.game.brute_force import truth_of
from tests.analysis.search.game.small_games import small_game

QUICK_SEEDS = (2, 5, 23, 34, 38, 53, 71, 74, 94, 116, 120, 158, 171, 184, 185, 212, 242, 297)
SEEDS = range(int(os.environ.get("REVIEW_GAMES", "0"))) or QUICK_SEEDS
"""Games that are soon played out, and whose edits matter. Set the variable to try every seed below it."""


def versions(seed):
    """One world and game file serve both, as on the command line. Every other edit is undone, not made."""
    before, after = small_game(seed), small_game(seed, edits=2 + seed % 3)
    stories = before.story(), after.story()
    return stories[:: -1 if seed % 2 else 1], after


def problems(truth):
    broken = {("expectation_broken", name) for name, verdict in truth.verdicts.items() if verdict == "broken"}
    return broken | {("dead_end", *each) for each in truth.dead_ends} | {("no_way_out", s) for s in truth.no_way_out}


def reported(findings):
    def key(each):
        return {
            "dead_end": (each.code, each.start, each.card, each.cause),
            "no_way_out": (each.code, each.start),
            "expectation_broken": (each.code, each.detail),
        }.get(each.code)

    return set(map(key, findings)) - {None}


def reviewed_among_checks(old, new, terms):
    """As in the window: the edit is made, undone and made again. Each review takes the search of a check."""
    searches = Searches(workers=0)
    reviewer = Reviewer(searches)
    for version in (new, old, new):
        check = Check(version, terms.world, terms.settings, Selection(version.starts), game=terms.game)
        searches.run(check, no_progress)
        review = reviewer.review(old, version, terms)
    assert review.edits.none or review.new.game_search is check.game_search
    return review


def compared(seed, review_of=lambda *asked: Reviewer().review(*asked), **limits):
    """What the review says and what is true, each as lost, gained, new and fixed. None if brute force gives up."""
    (old, new), small = versions(seed)
    world = small.world()
    truths = [truth_of(story, world, small.game, small.variables, most_states=1500) for story in (old, new)]
    if not all(truth.whole for truth in truths):
        return None
    terms = Terms(world=world, game=small.game, settings=Settings(variables=small.variables, **limits), lint=False)
    review = review_of(old, new, terms)
    for check, lines, truth in ((review.old, review.lost, truths[0]), (review.new, review.gained, truths[1])):
        for line in lines[:2] if not limits else ():
            assert line.card in replay(truth, world, Ways(review, check).to_line(line.card).witness).shown, seed
    before, after = truths
    said = [{line.card for line in lines} for lines in (review.lost, review.gained)]
    said += map(reported, (review.new_findings, review.fixed_findings))
    true = [before.shown - after.shown, after.shown - before.shown]
    true += [problems(after) - problems(before), problems(before) - problems(after)]
    return review.complete, said, true


def test_it_agrees_with_brute_force_on_both_versions():
    met = [0] * 4
    for seed in SEEDS:
        if found := compared(seed):
            complete, said, true = found
            assert said == true if complete else all(map(set.issubset, said, true)), seed
            met = [count + bool(each) for count, each in zip(met, said, strict=True)]
    assert min(met) >= 5, "The games must lose and gain lines, and make and mend problems."


def test_a_review_that_shares_its_searches_agrees_too():
    results = {seed: found for seed in SEEDS[1::2] if (found := compared(seed, reviewed_among_checks))}
    for seed, (complete, said, true) in results.items():
        assert said == true if complete else all(map(set.issubset, said, true)), seed
    assert any(complete and any(said) for complete, said, _ in results.values())


@pytest.mark.parametrize("seconds", [1e-6, 0.002])
def test_a_search_that_is_cut_short_claims_nothing_that_it_did_not_prove(seconds):
    results = {seed: found for seed in SEEDS[::2] if (found := compared(seed, time_limit=seconds))}
    for seed, (complete, said, true) in results.items():
        assert said == true if complete else all(map(set.issubset, said, true)), seed
    assert not all(complete for complete, *_ in results.values())
