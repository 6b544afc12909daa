"""Shortening, accepting and reporting, for any project and any way of playing it."""

import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tarinoi_debugger.export.bug_report import bug_report
from tarinoi_debugger.export.transcript import transcript_text
from tarinoi_debugger.session.debug.shorten import shorten
from tarinoi_debugger.session.debug.variations import place
from tarinoi_debugger.session.playlog import read_log, replay, write_log
from tarinoi_debugger.session.playlog.accepting import accept_changes
from tests.generated import any_command, generate
from tests.playing import RULES

pytestmark = pytest.mark.parametrize("rules", RULES)
seeds = st.integers(0, 2**32)


def played(seed, rules):
    session, dice = generate(seed).session(rules), random.Random(seed)
    for _ in range(40):
        session.do(any_command(dice, session), single=dice.random() < 0.2)
    return session


def logged(session, folders):
    path = folders.getbasetemp() / "any.playlog"
    write_log(path, session)
    return read_log(path)


@settings(max_examples=10)
@given(seed=seeds)
def test_a_shortened_log_replays_to_the_same_ending(rules, tmp_path_factory, seed):
    run = played(seed, rules)
    short = shorten(replay(run.story, logged(run, tmp_path_factory)).session)
    again = replay(run.story, logged(short, tmp_path_factory))
    assert (again.difference, place(again.session.now.state)) == (None, place(run.now.state))
    assert short.now.number <= run.now.number
    assert bug_report(again.session).startswith("# ")
    assert transcript_text(again.session) == transcript_text(short)


@settings(max_examples=10)
@given(seed=seeds)
@example(seed=342925)
def test_accepting_loses_nothing_of_a_log_that_holds_and_always_gives_one_that_does(rules, tmp_path_factory, seed):
    run = played(seed, rules)
    log = logged(run, tmp_path_factory)
    unchanged = accept_changes(run.story, log)
    assert (unchanged.losses, place(unchanged.session.now.state)) == ([], place(run.now.state))
    other = generate(seed + 1).session(rules).story
    assert replay(other, logged(accept_changes(other, log).session, tmp_path_factory)).difference is None
