import pytest

from tarinoi_debugger.app.playing.play import Play
from tarinoi_debugger.export.bug_report import bug_report
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Choose, Next, Start
from tests.builders import npc, start, variable, write_feed


@pytest.fixture
def play(tmp_path):
    cards = start("s", "a"), npc("a", "b", do="Fn.tarinoi.IncrementCounter(Var.v.coins, 1)"), npc("b", "flow:end")
    feed = write_feed(tmp_path / "purse.ndjson", variable("coins", 0), variable("rank", 0), *cards)
    return Play(open_project(feed).story())


def test_a_fresh_start_keeps_what_the_user_set_and_drops_what_play_or_a_route_did(play):
    play.do(SetVariable("v.coins", 5))
    play.rewind()
    assert play.follow_route([SetVariable("v.rank", 2)]) == ""
    play.do(Start("s"), Next())
    play.do(Next())
    assert (play.session.value("v.coins"), play.session.value("v.rank")) == (6, 2)
    assert dict(play.set_up_world().variables) == {"v.coins": 5}
    play.afresh(Start("b"))
    assert (play.session.value("v.coins"), play.session.value("v.rank")) == (5, 0)


def test_a_route_that_is_refused_says_where(play):
    assert play.follow_route([Start("s"), Choose("nothing")]).startswith("This route no longer holds after step 1.")


def test_a_snapshot_stays_as_it_was_and_cannot_be_played_on(play):
    play.do(Start("s"))
    snapshot, report = play.snapshot(), bug_report(play.session)
    play.do(Next())
    assert bug_report(snapshot) == report != bug_report(play.session)
    with pytest.raises(RuntimeError):
        snapshot.do(Next())
