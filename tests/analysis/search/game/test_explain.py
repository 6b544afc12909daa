import re
from contextlib import suppress

import pytest
from rpds import HashTrieMap, HashTrieSet

from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.explain.ceilings import ceiling
from tarinoi_debugger.analysis.search.game.explain.writes import writes_of
from tarinoi_debugger.analysis.search.game.scope import GameScope
from tarinoi_debugger.analysis.search.game.search import GameSearch
from tarinoi_debugger.analysis.search.game.ways import way_in_game
from tarinoi_debugger.analysis.search.goals import Clock, Settings
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD, FakeWorld
from tarinoi_debugger.session.world.game_file import NO_GAME_FILE, Expectation, GameFile, StartRule
from tarinoi_debugger.story.values import show
from tests.analysis.search.game.brute_force import EveryPlaythrough, TooManyStates
from tests.analysis.search.game.small_games import small_game
from tests.builders import card, npc, player, start, story, variable

END = "flow:end"
NUMBERS = [variable(name, 0) for name in ("stage", "gold", "potions")]
FLAGS = [variable(name, False) for name in ("red", "blue")]


def core(function, name, *values):
    return f"Fn.tarinoi.{function}({', '.join([f'Var.v.{name}', *map(str, values)])})"


def add(name, amount):
    return core("IncrementCounter", name, amount)


def shop(*options, rules="guide"):
    """A menu of these cards, of which those that are the player's are wired from it."""
    offered = [each["document_id"] for each in options if each["payload"].get("entity_ref") == "hero"]
    cards = start("shop", "hub"), npc("hub", *offered, "bye"), player("bye", END), *options
    return story(*NUMBERS, *FLAGS, *cards, rules=rules)


def found(tale, code, game=NO_GAME_FILE, world=EMPTY_WORLD):
    search = GameSearch(tale, world, game, Settings())
    search.run()
    return {each.card: each for each in search.result().findings if each.code == code}


def cause(tale, line="shut", **more):
    finding = found(tale, "never_shown", **more)[line]
    assert finding.behind == line
    return finding.message.removeprefix(f"No playthrough shows “Line {line}.” ")


STAGES = [player(f"s{number}", END, do=core("SetCounter", "stage", number)) for number in (1, 2, 3, 4)]
REWARDS = [player(f"r{amount}", END, do=add("gold", amount), once=True) for amount in (3, 4)]
RED, BLUE = core("FlagIsSet", "red"), core("FlagIsSet", "blue")
SIDES = [
    player(a, END, when=f"!{core('FlagIsSet', b)}", do=core("SetFlag", a))
    for a, b in (("red", "blue"), ("blue", "red"))
]


@pytest.mark.parametrize("rules", ["guide", "plugin"])
@pytest.mark.parametrize(
    ("others", "when", "expected"),
    [
        (
            STAGES,
            core("NumberEquals", "stage", 5),
            "“stage = 5”, but nothing sets stage to 5; cards set it to 1, 2, 3 and 4.",
        ),
        (
            REWARDS,
            core("NumberAtLeast", "gold", 8),
            "but gold can reach 7 at most: each card that raises it is shown only once.",
        ),
        (REWARDS, core("NumberLessThan", "gold", 0), "but gold starts at 0, and nothing lowers it."),
        (SIDES, f"{RED} && {BLUE}", "“red” and “blue” together, which never happens."),
        ([player("wipe", END, do=core("ClearFlag", "red"))], RED, "“red”, but nothing sets red."),
        (
            [npc("lost", END, do=core("SetFlag", "red"))],
            RED,
            "but only “Line lost.” could make it so, which no start card leads to.",
        ),
        (SIDES, core("NumberEquals", "red", 1), "“red = 1”, but red is true or false, and this tests it as a number."),
        (STAGES, core("FlagIsSet", "stage"), "but stage is a number, and this tests it as true or false."),
        (
            [player("mark", END, do=core("SetFlag", "stage"))],
            core("NumberEquals", "stage", 1),
            "but nothing sets stage to 1; cards set it to true.",
        ),
        ([], "false", "It is switched off: its condition is just “false”."),
    ],
)
def test_a_false_condition_has_its_cause(others, when, expected, rules):
    assert cause(shop(*others, player("shut", END, when=when), rules=rules)).endswith(expected)


def test_a_value_that_lasts_only_between_silent_cards_is_not_denied():
    blip = card("up", "down", do=add("gold", 9)), card("down", END, do=core("SetCounter", "gold", 0))
    tale = shop(player("go", "up"), *blip, player("shut", END, when=core("NumberAtLeast", "gold", 8)))
    assert cause(tale) == "It needs “gold ≥ 8”, which never holds right after “Line hub.”"


def test_a_value_that_another_wires_condition_takes_away_is_not_denied():
    wipe = player("wipe", "hub", when=f"!{core('ClearFlag', 'red')}", do=core("SetFlag", "red"))
    assert cause(shop(wipe, player("shut", END, when=RED))) == "It needs “red”, which never holds when it is tested."


def test_an_effect_that_the_plugins_cannot_read_is_named():
    pay, debt = player("pay", END, do=add("gold", -2)), player("shut", END, when=core("NumberLessThan", "gold", 0))
    assert cause(shop(pay, debt, rules="plugin")).endswith(
        "An effect of “Line pay.” would change gold, but it cannot be read, so it never runs."
    )


@pytest.mark.parametrize(
    ("effects", "set_by_game"),
    [([add("gold", -10)], "gold"), ([core("SetCounter", "gold", "Var.v.stage"), add("gold", -10)], "stage")],
)
@pytest.mark.parametrize(("when", "rival"), [(core("NumberAtLeast", "gold", 5), None), (None, "NumberLessThan")])
def test_a_cause_names_the_values_tried_where_a_higher_one_could_open_the_way(effects, set_by_game, when, rival):
    poor = npc("poor", END, when=rival and core(rival, "gold", 5), y=0 if rival else 9)
    cards = start("s", "pay"), npc("pay", "shut", "poor", do=effects), npc("shut", END, when=when, y=5), poor
    tale, game = story(*NUMBERS, *cards), GameFile(game_sets=(f"v.{set_by_game}",))
    assert cause(tale, game=game).endswith(f" This assumes that the game sets {set_by_game} only to 0, 4, 5 or 6.")
    rich = FakeWorld(variables=HashTrieMap({f"v.{set_by_game}": 100}))
    assert "shut" not in found(tale, "never_shown", game, rich)


def test_a_higher_line_always_wins():
    tale = story(start("s", "a"), npc("a", "top", "shut"), npc("top", END, y=0), npc("shut", END, y=9))
    assert cause(tale) == "After “Line a.”, “Line top.” always wins over it."


def test_the_plugins_own_rule_is_named():
    tale = story(start("s", "a"), npc("a", END, "shut"), npc("shut", END), rules="plugin")
    assert "The plugins end the dialogue at once" in cause(tale)


def test_a_line_that_the_world_has_spent():
    world = FakeWorld(seen=HashTrieMap({"shop": HashTrieSet(["shut"])}))
    assert "already seen" in cause(shop(player("shut", END, once=True)), world=world)


def test_all_behind_a_start_that_is_never_allowed_are_one_cause():
    tale = story(
        start("s", "fork", label="Mill"), card("fork", "a", "b"), player("a", "c"), player("b", "c"), npc("c", END)
    )
    findings = found(tale, "never_shown", GameFile({"s": StartRule("false")}))
    assert {line: each.behind for line, each in findings.items()} == dict.fromkeys("abc", "a")
    assert "“Mill”, which play never reaches. The game file never lets the player start it." in findings["a"].message


def test_reach_and_expectations_give_the_same_cause():
    tale = shop(*STAGES, player("shut", "deep", when=core("NumberEquals", "stage", 5)), npc("deep", END))
    (obstacle,) = way_in_game(tale, EMPTY_WORLD, NO_GAME_FILE, Settings(), "deep").obstacles
    assert (obstacle.card, obstacle.source) == ("shut", "hub")
    assert obstacle.message.startswith("“Line shut.” needs “stage = 5”, but nothing sets stage to 5")
    broken = found(tale, "expectation_broken", GameFile(expect=(Expectation("Deep", "reachable", ("deep",)),)))
    assert broken["deep"].message.endswith(obstacle.message)


def test_a_condition_that_is_out_of_reach_has_its_cause():
    (obstacle,) = way_in_game(shop(*REWARDS), EMPTY_WORLD, NO_GAME_FILE, Settings(), when="gold > 20").obstacles
    assert "gold can reach 7 at most" in obstacle.message


def value_after(tale, finding):
    session = Session(tale, EMPTY_WORLD)
    for command in finding.witness.commands:
        session.step(command)
    return session.value(finding.detail)


BUY = player("buy", "hub", when=core("NumberAtLeast", "gold", 3), do=[add("gold", -3), add("potions", 1)])


def test_an_endless_reward_is_noted_once_and_not_what_it_buys():
    horse = player("horse", END, when=core("NumberAtLeast", "gold", 400))
    tale = shop(player("beg", "alms"), npc("alms", "hub", do=add("gold", 5)), BUY, horse)
    notes = found(tale, "endless_reward")
    assert list(notes) == ["beg"]
    assert value_after(tale, notes["beg"]) == 10


def test_a_reward_of_a_tenth_is_told_as_one():
    tale = shop(player("beg", "hub", do=add("gold", 0.1)), player("one", END, when=core("NumberAtLeast", "gold", 1)))
    assert "raise gold by 0.1 each time" in found(tale, "endless_reward")["beg"].message


def test_selling_for_more_than_the_price_is_an_endless_reward():
    sell = player("sell", "hub", when=core("NumberAtLeast", "potions", 1), do=[add("gold", 5), add("potions", -1)])
    assert "sell" in found(shop(*REWARDS, BUY, sell), "endless_reward")


@pytest.mark.parametrize(
    "cards",
    [
        [*REWARDS, BUY],
        [player("beg", "hub", when=core("NumberLessThan", "gold", 100), do=add("gold", 1))],
        [player("beg", "hub", do=[core("SetCounter", "gold", 0), add("gold", 1)])],
        [player("owe", "hub", do=[add("gold", -3), add("potions", 1)])],
        [start("door", "count"), npc("count", END, do=add("stage", 1))],
    ],
)
def test_what_is_limited_paid_for_or_only_counted_is_no_endless_reward(cards):
    assert not found(shop(*cards), "endless_reward")


@pytest.mark.parametrize(
    ("cards", "lowest"),
    [
        ([player("pay", "hub", do=add("gold", -2))], -2),
        ([*REWARDS, player("pay", "hub", when=core("NumberAtLeast", "gold", 4), do=add("gold", -5))], -1),
        ([*REWARDS, BUY], None),
    ],
)
def test_a_number_that_goes_below_zero(cards, lowest):
    tale = shop(*cards)
    assert [value_after(tale, each) for each in found(tale, "below_zero").values()] == [lowest] * bool(lowest)


def test_a_number_that_no_condition_reads_is_followed_down():
    tale = story(variable("hp", 10), start("s", "hit"), npc("hit", END, do=add("hp", -3)))
    assert value_after(tale, found(tale, "below_zero")["hit"]) == -2


CLAIMS = {
    r"(\w+) can reach (\S+) at most": lambda value, most: value <= float(most),
    r"(\w+) never falls below (-?\d+(?:\.\d+)?)": lambda value, least: value >= float(least),
    r"(\w+) starts at (\S+), and nothing raises": lambda value, first: value <= float(first),
    r"(\w+) starts at (\S+), and nothing lowers": lambda value, first: value >= float(first),
    r"nothing sets (\w+) to (\S+);": lambda value, missing: show(value) != missing,
    r"but (\w+) is (?:always|only ever) ((?:(?!right after)[^.])+)\.": lambda value, listed: show(value) in listed,
}


def test_no_cause_denies_a_value_that_some_playthrough_gives(seeds=(4, 37, 38, 117, 162, 174, 203)):
    claims = 0
    for seed in seeds:
        small = small_game(seed)
        tale, world = small.story(), small.world()
        search = GameSearch(tale, world, small.game, Settings(variables=small.variables, time_limit=5))
        search.run()
        said = " ".join(each.message for each in search.result().findings if each.code == "never_shown")
        every = EveryPlaythrough(tale, world, small.game, small.variables, 1500)
        stated = [(match, is_true) for pattern, is_true in CLAIMS.items() for match in re.finditer(pattern, said)]
        with suppress(TooManyStates):
            list(every.ahead([0] * bool(stated)))
        for match, is_true in stated:
            values = {place.world.value(f"v.{match[1]}", tale) for place in every.places}
            assert all(is_true(value, match[2]) for value in values), (seed, match[0], values)
            claims += 1
    assert claims


@pytest.mark.parametrize(("reopens", "most"), [(False, 5), (True, None)])
def test_a_reward_that_closes_its_own_quest_is_counted_once(reopens, most):
    pay = player("pay", END, when=core("NumberEquals", "stage", 0), do=[add("gold", 5), core("SetCounter", "stage", 1)])
    again = player("again", END, do=core("SetCounter", "stage", 0 if reopens else 2))
    tale = shop(pay, again, player("rich", END, when=core("NumberAtLeast", "gold", 6)))
    scope = GameScope(tale, EMPTY_WORLD, NO_GAME_FILE, "inputs")
    assert ceiling(Answers(scope, Clock(60)).bounds, "v.gold", writes_of(scope, "v.gold"), 1) == most
