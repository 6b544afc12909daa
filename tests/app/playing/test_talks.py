from tarinoi_debugger.app.playing.talks import News, Talks
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.game_file import GameFile
from tarinoi_debugger.story.commands import Choose, Next, Start
from tests.builders import npc, player, start, story, variable


def test_news_is_that_of_the_step_and_branch_where_play_stands():
    session = Session(
        story(
            start("s", "hub"),
            npc("hub", "left", "right"),
            player("left", "flow:end"),
            player("right", "flow:end", y=1),
        )
    )
    talks = Talks()

    def visit(option):
        for command in (Start("s"), Next(), Choose(option)):
            session.do(command)
        return session.now.number

    def news():
        return talks.at(session, GameFile())[0].news

    first = visit("left")
    visit("right")
    assert news() is News.NOTHING
    session.go_to(first)
    assert news() is News.UNTRIED
    visit("left")
    assert news() is News.UNTRIED


def test_a_line_that_takes_several_rounds_of_a_hub_is_new():
    session = Session(
        story(
            variable("n", 0),
            start("s", "hub"),
            npc("hub", "more", "leave", "enough"),
            player("more", "hub", do="Fn.tarinoi.IncrementCounter(Var.v.n, 1)"),
            player("leave", "flow:end", y=1),
            player("enough", "flow:end", y=2, when="Fn.tarinoi.NumberAtLeast(Var.v.n, 4)"),
        )
    )
    for command in (Start("s"), Next(), Choose("more"), Next(), Choose("leave")):
        session.do(command)
    talk = Talks().at(session, GameFile())[0]
    assert (talk.news, talk.line) == (News.NEW, "Line enough.")
