"""A plan is legal, replays, and shows every line that brute force can."""

import os
import random
import re

import pytest

from tarinoi_debugger.analysis.search.goals import Clock, Settings
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.app.cover.lines import search_lines, sort_lines
from tarinoi_debugger.app.cover.logs import cover_logs
from tarinoi_debugger.app.cover.plan import make_plan, write_plan
from tarinoi_debugger.base.progress import no_progress
from tarinoi_debugger.session.live.orders import passages
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tarinoi_debugger.session.world.game_file import NO_GAME_FILE
from tarinoi_debugger.story.commands import Start
from tests import builders
from tests.analysis.search.game.agreement import replay
from tests.analysis.search.game.brute_force import truth_of
from tests.analysis.search.game.small_games import small_game, untidy_game
from tests.builders import jump, npc, player, start, variable

SEEDS = range(int(os.environ.get("PLAN_SEEDS", "30")))


def commands(playthrough):
    return tuple(step.command for step in playthrough.run.steps[1:])


def planned(story, **settings):
    check = search_lines(story, EMPTY_WORLD, Settings(**settings), NO_GAME_FILE, no_progress)
    return make_plan(check, sort_lines(check, ()).left, no_progress)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_plan_is_legal_replays_and_shows_all_that_brute_force_can(seed, tmp_path):
    small = (untidy_game if seed % 5 == 4 else small_game)(seed)
    small = small.for_engines(seed // 3) if seed % 3 == 2 else small
    story, world = small.story(), small.world()
    truth = truth_of(story, world, small.game, small.variables, 1000)
    settings = Settings(variables=small.variables, time_limit=60 if truth.whole else 0.3)
    check = search_lines(story, world, settings, small.game, no_progress)
    played = set(random.Random(seed).sample(sorted(truth.shown), len(truth.shown) // 3 * (seed % 2)))
    lines = sort_lines(check, played)
    every = {card.id for card in story.cards() if card.kind == "line"}
    assert truth.shown.isdisjoint(lines.never)
    if truth.whole:
        assert (set(lines.left), set(lines.never)) == (truth.shown - played, every - truth.shown)

    plan = make_plan(check, lines.left, no_progress, Clock(600))
    assert not plan.missed and sorted(line for each in plan.playthroughs for line in each.lines) == lines.left
    for each in plan.playthroughs:
        assert each.lines and each.lines <= set(replay(truth, world, Witness(commands(each), ())).shown)
        assert passages(each.run)

    logs = write_plan(tmp_path, plan)
    again = cover_logs(builders.project(*small.documents), story, logs, no_progress)
    assert (again.logs, again.unusable, again.in_part) == (logs, [], [])
    assert sort_lines(check, {*played, *again.coverage.cards}).left == []
    for log, each in zip(logs, plan.playthroughs, strict=True):
        assert log.with_suffix(".md").read_text(encoding="utf-8").count("**new") == len(each.lines) + 1


def quests(number):
    """Each is given in one dialogue and paid in the next. In between, a third has one more thing to say."""
    menus, cards = [[] for _ in range(number)], []
    for quest in range(number):
        stage, at = f"Var.v.q{quest}", f"Fn.tarinoi.NumberEquals(Var.v.q{quest}, {{}})".format
        cards.append(variable(f"q{quest}", 0))
        topics = {
            "give": {"when": at(0), "do": f"Fn.tarinoi.SetCounter({stage}, 1)"},
            "pay": {"when": at(1), "do": f"Fn.tarinoi.SetCounter({stage}, 2)"},
            "gossip": {"when": at(1)},
            "chat": {"once": True},
        }
        for offset, (name, logic) in enumerate(topics.items()):
            person = (quest + offset) % number
            menus[person].append(f"{name}{quest}")
            cards.append(player(f"{name}{quest}", f"hub{person}", **logic))
    for person, options in enumerate(menus):
        cards += [start(f"s{person}", f"hub{person}"), npc(f"hub{person}", *options, f"bye{person}")]
        cards.append(player(f"bye{person}", "flow:end"))
    return builders.story(*cards)


def test_one_playthrough_goes_through_many_dialogues():
    plan = planned(quests(20))
    assert len(plan.playthroughs) <= 2 and sum(len(each.lines) for each in plan.playthroughs) == 120


@pytest.mark.parametrize("visits", [None, 1])
def test_with_no_time_to_plan_the_plan_says_what_it_leaves_out(visits):
    check = search_lines(quests(4), EMPTY_WORLD, Settings(visits=visits), NO_GAME_FILE, no_progress, workers=0)
    left = sort_lines(check, ()).left
    plan = make_plan(check, left, no_progress, Clock(0))
    assert (plan.playthroughs, plan.missed) == ([], left) and f"leaves out {len(left)} lines" in plan.in_words()
    assert "leaves out" not in make_plan(check, left, no_progress).in_words()


def test_a_conversation_with_no_way_out_comes_last_in_its_playthrough():
    cards = []
    for name in ("a", "z"):
        cards += [start(f"s{name}", f"round{name}"), npc(f"round{name}", f"again{name}")]
        cards.append(player(f"again{name}", f"round{name}"))
    for name in "bcdef":
        cards += [start(f"s{name}", name), npc(name, "flow:end")]
    plan = planned(builders.story(*cards))
    assert [len(each.lines) for each in plan.playthroughs] == [7, 2]
    assert "2 of them stop in a conversation from which no way out was found" in plan.in_words()


def test_a_long_playthrough_is_in_parts_that_a_tester_can_take_up(tmp_path):
    plan = planned(quests(20))
    steps = write_plan(tmp_path, plan)[0].with_suffix(".md").read_text(encoding="utf-8")
    numbers = [int(each) for each in re.findall(r"^(\d+)\. ", steps, re.MULTILINE)]
    assert numbers == list(range(1, len(numbers) + 1))
    resumed = re.findall(r"Steps (\d+) .* save .* step (\d+) in Timeline\.\n\n(\d+)\. \*\*Start", steps)
    assert len(resumed) == steps.count("## Part") - 1 > 0
    for first, origin, number in resumed:
        assert first == number and isinstance(plan.playthroughs[0].run.steps[int(origin) + 1].command, Start)


def test_only_a_variable_that_no_card_writes_is_set():
    story = builders.story(
        variable("night", False),
        variable("met", False),
        start("s", "hello"),
        npc("hello", "flow:end", do="Fn.tarinoi.SetFlag(Var.v.met)"),
        start("t", "late"),
        npc("late", "flow:end", when="Var.v.met && Var.v.night"),
    )
    (only,) = planned(story).playthroughs
    assert [each.name for each in commands(only) if isinstance(each, SetVariable)] == ["v.night"]


def test_a_line_that_only_a_jump_from_another_board_leads_to_is_left():
    story = builders.story(
        start("s", "j"),
        jump("j", "far"),
        npc("far", "flow:end", board="other"),
        npc("orphan", "flow:end", board="other"),
    )
    lines = sort_lines(search_lines(story, EMPTY_WORLD, Settings(), NO_GAME_FILE, no_progress, boards=["other"]), ())
    assert (lines.left, lines.never) == (["far"], ["orphan"])
