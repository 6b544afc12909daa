"""What Why says beyond the condition itself: who can change it, and where a value came from."""

import pytest

from tarinoi_debugger.app.playing.play import Play
from tarinoi_debugger.session.explain.setters import setters
from tarinoi_debugger.session.playlog import replay
from tarinoi_debugger.session.playlog.reading import read_log
from tarinoi_debugger.session.playlog.writing import write_log
from tarinoi_debugger.session.run.edits import SetVariable, is_assumed
from tarinoi_debugger.story.commands import Start
from tests.builders import document, function, npc, start, story, variable

RAISE, LOWER = "Fn.tarinoi.IncrementCounter(Var.v.coins, 1)", "Fn.tarinoi.IncrementCounter(Var.v.coins, -1)"


def guarded(when, *more):
    cards = start("s", "hub"), npc("hub", "door", "bye"), npc("door", when=when), npc("bye", y=1)
    return Play(story(*cards, variable("coins", 3), variable("met", False), *more))


def door(play):
    return next(way for way in play.explanations[-1].ways if way.wire.target == "door")


@pytest.mark.parametrize(
    ("when", "effect", "deed"),
    [
        ("Var.v.met", "Fn.tarinoi.SetFlag(Var.v.met)", "sets it"),
        ("Var.v.met", "Fn.tarinoi.ClearFlag(Var.v.met)", "No card changes it that way."),
        ("Var.v.met", RAISE, "No card sets it, so only the game can."),
        ("Var.v.met", "Fn.game.Meet(Var.v.met)", "may set it"),
        ("Fn.tarinoi.NumberAtLeast(Var.v.coins, 9)", RAISE, "raises it by 1"),
        ("Fn.tarinoi.NumberAtLeast(Var.v.coins, 9)", LOWER, "No card changes it that way."),
        ("Fn.tarinoi.NumberEquals(Var.v.coins, 0)", LOWER, "lowers it by 1"),
    ],
)
def test_only_a_card_that_moves_it_the_right_way_is_named(when, effect, deed):
    play = guarded(when, function("Meet", "void", "mutation", ["who"]), npc("far", board="inn", do=effect))
    play.do(Start("s"))
    assert [each.deed for each in setters(play.story, play.explanations[-1], door(play))] == [deed]


def test_a_group_that_carries_the_meaning_is_kept():
    group = document("collection-manifest", "c-met", "root", "met", collection_type="variable-collection")
    guard = document("variable-declaration", "guard", "c-met", "guard", data_type="boolean", default_value=False)
    play = guarded("Var.met.guard || Var.v.met", group, guard)
    play.do(Start("s"))
    assert "met.guard" in play.story.variables
    assert "met.guard is false" in door(play).sentence and "v.met" not in door(play).sentence


def test_what_a_route_assumed_is_not_credited_to_the_user_even_in_its_log(tmp_path):
    play = guarded("Var.v.met")
    assert not play.follow_route([SetVariable("v.met", True), Start("s")])
    play.do(Start("s"))
    assert "assumed by a route at step 1" in door(play).sentence
    write_log(tmp_path / "run.playlog", play.session)
    assert is_assumed(replay(play.story, read_log(tmp_path / "run.playlog")).session.steps[1].command)
