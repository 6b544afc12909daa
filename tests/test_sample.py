"""The built-in sample: it shows off every construct, ends properly, and has the bugs that its notes promise."""

import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pytest

from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story import expressions
from tarinoi_debugger.story.commands import Answer, Choose, Next, Start
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Cause, Ended, Prompt, Refused, Said

SAMPLE = Path(__file__).parents[1] / "resources" / "sample"
ASK_EVERYTHING_AND_LEAVE = ("What do people", "I've lost the end", "I'll come back")
PLEDGE_THE_WATCH = ("Is there another way", "Take his watch")
PAST_THE_TUNES = ("Take me to the tunes", "pass")
WORK_IT_OUT = ("It's broken", "Read the label", "He never whistled")
AFTERNOONS, TEMPERS = "Look at the shelf", "Look in the cage"


@pytest.fixture(scope="module")
def project():
    return open_project(SAMPLE)


@pytest.fixture(scope="module")
def story(project):
    return project.story("guide")


def find(story, opening, kinds=("start", "line")):
    (card,) = [card for card in story.cards() if card.kind in kinds and card.text.startswith(opening)]
    return card.id


def visit(session, start, *replies):
    """Plays until the ending, or the first menu that no reply is left for. A reply opens an option, or is an answer."""
    story, replies = session.story, list(replies)
    command = Start(find(story, start))
    while True:
        events = session.do(command)
        assert not [event for event in events if isinstance(event, Refused)]
        prompt = [event for event in events if isinstance(event, Prompt)][-1]
        match prompt:
            case Said():
                command = Next()
            case Asked() if replies:
                command = Choose(find(story, replies.pop(0)))
            case AnswerNeeded():
                command = Answer(replies.pop(0))
            case _:
                assert not replies
                return prompt


def assert_ends(story, ending, cause, opening):
    assert isinstance(ending, Ended)
    assert (ending.cause, ending.card) == (cause, find(story, opening))


def test_it_opens_cleanly_at_the_beginning(story):
    assert not story.problems
    assert [(*board.folder, board.label) for board in story.boards.values()] == [
        ("Act 1", "The Counter"),
        ("Act 2", "The Stacks"),
        ("Act 2", "The Waiting Room"),
        ("Platform Two", "The Bench"),
        ("Platform Two", "The Guard's Van"),
        ("Platform Two", "The Parcels Hatch"),
        ("Platform Two", "The Signal Box"),
        ("Platform Two", "The Tea Urn"),
    ]
    assert [story[start].text for start in story.starts[:2]] == ["Ring the bell", "A week later"]
    assert 100 <= len(list(story.cards())) <= 150


def test_it_uses_every_kind_of_card_and_wiring(story):
    cards = list(story.cards())
    assert {card.kind for card in cards} == {"start", "line", "blank", "media", "jump", "annotation", "backdrop"}
    assert {role for card in cards for role, _ in card.expressions()} == {"entry", "effect", "selector", "pin"}
    assert {wire.pin for card in cards for wire in card.wires} > {"default", "pass", "fail"}
    assert any(card.once for card in cards)
    assert any(card.jump and story[card.jump].board != card.board for card in cards)
    assert any(sum(story[target].role == "npc" for target in card.targets()) > 1 for card in cards)
    assert any(card.speaker and card.speaker.avatars for card in cards)
    check = story.details(find(story, "Sympathy check", ["blank"]))
    assert ("Template", "Skill check") in check.facts
    assert ("threshold", "8") in check.properties


def test_it_uses_every_kind_of_expression_and_only_declared_names(story):
    written = [expression for card in story.cards() for _, expression in card.expressions()]
    assert not [expression for expression in written if expression.flaw]
    nodes = [node for expression in written for node in expressions.walk(expression.tree)]
    assert {type(node) for node in nodes} == set(expressions.Node.__args__)

    def each(kind):
        return [node for node in nodes if isinstance(node, kind)]

    assert {node.name for node in each(expressions.Variable)} == set(story.variables)
    assert {node.name for node in each(expressions.Entity)} <= set(story.entities)
    assert all(node.key in story.lists[node.list] for node in each(expressions.ListOption))
    functions = [story.functions[node.function] for node in each(expressions.Call)]
    assert any(function.builtin for function in functions)
    assert {function.effect for function in functions if not function.builtin} == {"pure", "side-effect", "mutation"}
    assert {variable.type for variable in story.variables.values()} == {"boolean", "number", "string", "list-reference"}
    assert story.variables["player.mood"].list == "story.moods"


def test_no_card_covers_another(story):
    for board in story.boards:
        cards = [card for card in story.cards(board) if card.kind != "backdrop"]
        assert not [
            (a.text, b.text) for a, b in combinations(cards, 2) if abs(a.x - b.x) < 240 and abs(a.y - b.y) < 130
        ]


def test_the_first_menu_hides_the_option_that_costs_too_much(story):
    menu = visit(Session(story), "Ring the bell")
    assert [option.text for option in menu.options if not option.available] == ["Fivepence. Please find it."]
    assert len(menu.options) == 4


@pytest.mark.parametrize(
    ("replies", "last_line", "a_week_later"),
    [
        ((*WORK_IT_OUT, "Whistle the answer", True), "The rain has stopped", "We've had a complaint"),
        ((*WORK_IT_OUT, "Let me keep the box"), "Some evenings", "Things are held"),
        (("Put the lid back", True), "All the way home", "Things are held"),
        (("Put the lid back", False), "She lends you", "Things are held"),
    ],
)
def test_each_ending_is_reached_and_remembered(story, replies, last_line, a_week_later):
    session = Session(story)
    ending = visit(session, "Ring the bell", *PLEDGE_THE_WATCH, *PAST_THE_TUNES, *replies)
    assert_ends(story, ending, Cause.FLOW_END, last_line)
    assert_ends(story, visit(session, "A week later"), Cause.FLOW_END, a_week_later)


def test_the_office_is_shut_to_a_stranger(story):
    assert_ends(story, visit(Session(story), "A week later"), Cause.FLOW_END, "Shut for stocktaking")


def test_the_counter_runs_dry_on_the_second_visit_until_you_have_fivepence(story):
    session = Session(story)
    assert_ends(story, visit(session, "Ring the bell", *ASK_EVERYTHING_AND_LEAVE), Cause.FLOW_END, "I'll put that with")
    assert_ends(story, visit(session, "Ring the bell"), Cause.SPENT, "Lost Property.")
    session.do(SetVariable("player.pence", 5))
    assert find(story, AFTERNOONS) in [option.card for option in visit(session, "Ring the bell").options]


def test_only_the_plugins_end_the_story_at_the_banging_door(project, story):
    assert isinstance(visit(Session(story), "Down the stairs", "What's behind the door"), Asked)
    ending = visit(Session(project.story("plugin")), "Down the stairs", "What's behind the door")
    assert_ends(story, ending, Cause.FLOW_END, "Lost causes")


def test_afternoons_then_tempers_leaves_wick_with_nothing_to_say(story):
    ending = visit(Session(story), "Down the stairs", AFTERNOONS, TEMPERS, "Take me to the tunes")
    assert_ends(story, ending, Cause.CONDITIONS_FALSE, "They hang from the vault")


@pytest.mark.parametrize("shelves", [(), (AFTERNOONS,), (TEMPERS,), (TEMPERS, AFTERNOONS)])
def test_any_other_order_of_the_shelves_leads_to_the_shoebox(story, shelves):
    menu = visit(Session(story), "Down the stairs", *shelves, *PAST_THE_TUNES)
    assert find(story, "Read the label") in [option.card for option in menu.options]


BENCH, PARCELS, URN, GUARD, BOX = "The man on", "Knock at Parcels", "Stop at the tea", "Hail the guard", "Climb to"


@pytest.fixture
def with_tea(story):
    session = Session(story)
    visit(session, BENCH, "I'll find her")
    visit(session, PARCELS)
    visit(session, URN, "I'll have it")
    return session


def test_the_glove_goes_home_and_the_only_shilling_is_paid_twice(story, with_tea):
    assert_ends(story, visit(with_tea, BOX), Cause.FLOW_END, "I have been holding his train")
    for shillings in (1, 2):
        assert_ends(story, visit(with_tea, BENCH), Cause.FLOW_END, "He takes the footbridge")
        assert with_tea.value("glove.shillings") == shillings


def test_giving_the_guard_the_last_cup_loses_the_errand_with_no_dead_end(story, with_tea):
    visit(with_tea, GUARD, "You look frozen")
    for start, last_line in ((URN, "Dry as a sermon"), (BOX, "Go away"), (BENCH, "No hurry")):
        assert_ends(story, visit(with_tea, start), Cause.FLOW_END, last_line)


def test_the_game_file_catches_the_three_bugs_of_the_errand():
    command = [sys.executable, "-m", "tarinoi_debugger", "check", SAMPLE, "--game", f"{SAMPLE}.game.json"]
    report = subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout
    assert "“The errand can always be finished” is broken: after choosing “You look frozen." in report
    assert "“The shilling is paid once” is broken" in report
    assert "“Parcels names the owner first” is broken" in report
    assert "Expectations: 2 met, 3 broken." in report
