import random

import pytest

from tarinoi_debugger.app.playing.news import News
from tarinoi_debugger.app.playing.talks import Talks
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.game_file import GameFile
from tarinoi_debugger.story.commands import Choose, Next, Start
from tests.builders import npc, player, start, story, variable
from tests.generated import any_command, generate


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


@pytest.mark.parametrize("rules", ["guide", "plugin"])
def test_news_kept_from_earlier_endings_is_what_a_first_look_finds(rules):
    marks = set()
    for seed in range(40):
        dice, session, talks, game = random.Random(seed), generate(seed).session(rules), Talks(), GameFile()
        for _ in range(60):
            if dice.random() < 0.1:
                session.go_to(dice.randint(0, session.now.number))
            session.do(any_command(dice, session))
            assert talks.at(session, game) == Talks().at(session, game), seed
            marks.update(talk.news for talk in talks.at(session, game))
    assert marks >= {News.NEW, News.UNTRIED, News.NOTHING}
