from tarinoi_debugger.session.edits import SetVariable
from tarinoi_debugger.session.redo import redo
from tarinoi_debugger.session.session import Session
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.runner import Phase
from tests.builders import card, npc, player, start, story, variable

MENU = [npc("hub", "a", "b"), player("a", "end"), player("b", "end", y=9), npc("end", "flow:end"), variable("n", 0)]


def played():
    run = Session(story(start("s", "hub"), *MENU))
    for command in (Start("s"), SetVariable("v.n", 4), Next(), Choose("b")):
        run.do(command)
    return run


def test_the_place_is_kept_when_silent_cards_were_added():
    session, whole = redo(played(), story(start("s", "x"), card("x", "y"), card("y", "hub"), *MENU))
    assert (whole, session.now.state.card, session.value("v.n")) == (True, "end", 4)
    session.back()
    assert session.now.state.phase is Phase.MENU


def test_it_stops_before_the_first_move_that_is_refused():
    other = story(start("s", "hub"), npc("hub", "a", "c"), player("c", "end", y=9), *MENU[1:])
    session, whole = redo(played(), other)
    assert (whole, session.now.state.phase) == (False, Phase.MENU)


def test_a_pause_between_cards_is_kept():
    tale = story(start("s", "x"), card("x", "hub"), *MENU)
    run = Session(tale)
    run.do(Start("s"), single=True)
    run.do(Next(), single=True)
    assert redo(run, tale)[0].now.state == run.now.state
