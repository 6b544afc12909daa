"""Random play in a game on loopback: no false alarm if it plays our project, and never lost if it plays another."""

import random
import time
from types import SimpleNamespace

import pytest

from tarinoi_debugger.app.live.attachment import Attachment
from tarinoi_debugger.app.opening import OpenProject
from tarinoi_debugger.app.playing.play import Play
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.export.bug_report import bug_report
from tarinoi_debugger.session.debug.breakpoints import On
from tarinoi_debugger.session.explain.why import explain
from tarinoi_debugger.session.playlog.differences.comparing import same_flow
from tarinoi_debugger.session.playlog.writing import shown
from tarinoi_debugger.session.run.edits import SetStub, SetVariable
from tarinoi_debugger.session.run.history import summarize
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.events import Ended
from tests.builders import project
from tests.generated import any_command, generate, sensible_move
from tests.stand_in_game import StandInGame

SEEDS = range(6)


@pytest.fixture
def attached():
    attachments = []

    def attached(documents, game):
        ours = project(*documents)
        opened = OpenProject("", ours, ours.story("plugin"), False, None, 0)
        play, told = Play(opened.story), []
        attachments.append(attachment := Attachment(play, lambda: opened, told.append))
        attachment.listen(0)
        game.connect(attachment.listener.port)
        settle(attachment)
        play.take_up(attachment.follower.session)
        return play, attachment

    yield attached
    for each in attachments:
        each.stop()


def settle(attachment):
    deadline = time.monotonic() + 10
    while True:
        attachment.listener.poll(0.0005)
        attachment.poll()
        attachment.digest()
        assert time.monotonic() < deadline and not attachment.trouble
        if attachment.game and not (attachment.game.busy or attachment.news):
            return


def game_of(documents, dice):
    story = project(*documents).story("plugin")
    return StandInGame(story, {name: dice.choice([True, False, "pass", 2]) for name in sorted(story.functions)})


def play_on(dice, play, attachment, game):
    """One move of the game's, through any holds."""
    play.do(sensible_move(dice, SimpleNamespace(now=SimpleNamespace(state=game.state), story=game.story)))
    settle(attachment)
    while attachment.held_at:
        if dice.random() < 0.3:
            play.do(SetVariable("v.met", dice.random() < 0.5))
            settle(attachment)
        attachment.release(step=dice.random() < 0.3)
        settle(attachment)


def shows_the_same(play, game):
    ours, theirs = play.session.now.state.prompt, game.state.prompt
    return isinstance(ours, Ended) if isinstance(theirs, Ended) else same_flow(shown(theirs), ours)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_game_of_the_same_project_never_differs(attached, seed):
    dice, documents = random.Random(seed), generate(seed).documents
    game = game_of(documents, dice)
    play, attachment = attached(documents, game)
    for card in dice.sample(sorted(each.id for each in play.story.cards()), 3):
        play.breakpoints.toggle(On.CARD, card)
    for _ in range(30):
        play_on(dice, play, attachment, game)
        assert play.follows_game and shows_the_same(play, game)
    assert [each.difference.message for each in attachment.follower.partings] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_game_of_other_wires_is_followed_all_the_same(attached, seed):
    dice = random.Random(seed)
    game = game_of(generate(seed + 1000).documents, dice)
    play, attachment = attached(generate(seed).documents, game)
    for _ in range(30):
        play_on(dice, play, attachment, game)
        assert play.follows_game and shows_the_same(play, game)
        assert all(each.ways is not None for each in explain(play.session))
    assert attachment.follower.partings
    assert all(summarize(play.story, step) for step in play.session.steps) and bug_report(play.session)


def test_random_runs_with_edits_play_in_the_game_or_are_refused(attached):
    played = 0
    for seed in SEEDS:
        dice, generated = random.Random(seed), generate(seed)
        game = game_of(generated.documents, dice)
        play, attachment = attached(generated.documents, game)
        run = Session(play.story)
        for _ in range(40):
            if not isinstance(command := any_command(dice, run), SetStub):
                run.do(command)
        try:
            attachment.play_in_game(run)
        except InputError:
            continue
        settle(attachment)
        assert (seed, attachment.drive.over, attachment.drive.difference) == (seed, True, None)
        assert [each.difference.message for each in attachment.follower.partings] == []
        played += 1
    assert played > len(SEEDS) // 2


def test_a_variable_that_the_user_sets_in_the_game_is_theirs(attached):
    documents = generate(0).documents
    play, attachment = attached(documents, game_of(documents, random.Random(0)))
    play.do(SetVariable("v.met", not play.session.value("v.met")))
    settle(attachment)
    assert play.session.now.command.by_game
    assert summarize(play.story, play.session.now).kind == "set"
