import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tarinoi_debugger.analysis.search.goals import Goal, Settings
from tarinoi_debugger.analysis.search.route import find_way
from tarinoi_debugger.app.checking.routes import find_route
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import resource
from tarinoi_debugger.session.run.edits import SetSeen, SetStub
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD, Stub
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.graph import DECORATIONS
from tests.analysis.search.brute_force import brute_force
from tests.builders import card, function, jump, npc, player, start, story, variable
from tests.generated import generate

RICH = "Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"
EARN = "Fn.tarinoi.IncrementCounter(Var.v.coins, 1)"


def reach(tale, target, *starts, world=EMPTY_WORLD, **asked):
    found = find_way(tale, world, target, Settings(**asked), starts)
    if found.witness:
        session = Session(tale, world)
        for command in found.witness.commands:
            session.step(command)
        assert session.now.state.card == target
    return found


def causes(found):
    assert found.complete and found.witness is None
    return [each.message for each in found.obstacles]


@pytest.mark.parametrize("rules", ["guide", "plugin"])
@settings(max_examples=15)
@given(seed=st.integers(0, 10**6))
def test_every_card_has_a_way_or_a_cause(seed, rules):
    session = generate(seed, cards=6 + seed % 5).session(rules)
    tale, world = session.story, session.now.world
    truth, whole_truth = brute_force(tale, world, "c0", Settings(visits=1), 300)
    for each in tale.cards() if whole_truth else ():
        if each.kind not in DECORATIONS:
            found = reach(tale, each.id, "c0", world=world, visits=1)
            assert each.kind != "line" or bool(found.witness) == (Goal(each.id) in truth)
            assert bool(found.witness) + bool(found.obstacles) + bool(found.reason) == 1


def test_a_way_assumes_no_more_than_it_needs():
    found = reach(open_project(str(resource("sample"))).story(), "wERie1XyKBPG7FhamnWyl")
    assert found.witness.assumptions == ("player.pence is 5 before visit 1",)


def test_a_further_start_wins_if_it_assumes_nothing():
    tale = story(
        variable("key", False),
        start("near", "door"),
        npc("door", "room"),
        npc("room", when="Var.v.key"),
        start("far", "take", board="other"),
        npc("take", "go", do="Fn.tarinoi.SetFlag(Var.v.key)", board="other"),
        jump("go", "door", board="other"),
    )
    assert (reach(tale, "room").start, reach(tale, "room").witness.assumptions) == ("far", ())
    assert reach(tale, "room", "near").witness.assumptions == ("v.key is true before visit 1",)
    assert reach(tale, "door").start == "near"


def test_a_longer_way_wins_if_it_asks_nothing():
    tale = story(
        function("Lucky"),
        start("s", "short", "long"),
        player("short", "luck"),
        npc("luck", "goal", when="Fn.game.Lucky()"),
        player("long", "a", y=1),
        npc("a", "b"),
        npc("b", "goal"),
        npc("goal"),
    )
    assert reach(tale, "goal").witness.assumptions == ()
    assert reach(tale, "luck").witness.assumptions == ("Lucky() answers true in the condition of “Line luck.”",)


def test_the_condition_that_can_never_hold_is_named_with_its_values():
    tale = story(
        variable("coins", 3),
        start("s", "hub"),
        npc("hub", "work", "pay", "bye"),
        player("work", "hub", do=EARN, once=True),
        player("pay", "boat", when=RICH),
        player("bye", "flow:end"),
        npc("boat"),
    )
    assert causes(reach(tale, "boat")) == [
        "“Line pay.” needs “coins ≥ 5”, which can never hold after “Line hub.”. In the runs tried, coins was 3 or 4."
    ]
    assert reach(tale, "boat", variables="any").witness


def test_other_causes():
    tale = story(
        start("s", "top", "low"),
        npc("top"),
        npc("low", y=1),
        npc("loose", "behind"),
        npc("behind"),
        npc("ring", "ring"),
    )
    assert causes(reach(tale, "low")) == [
        "After “Start”, “Line low.” is always outranked. “Line top.” also passes, and lies higher."
    ]
    assert causes(reach(tale, "behind")) == ["Nothing is wired to “Line loose.”, and it is no start card."]
    assert "circle" in causes(reach(tale, "ring"))[0]
    assert causes(reach(tale, "behind", "s")) == ["No wire or jump leads from “Start” to “Line behind.”"]


def test_spent_and_unselected():
    tale = story(
        function("Roll", "string"),
        start("s", "pick"),
        card("pick", "a>>used", "b>>other", output_selector="Fn.game.Roll()"),
        npc("used", once=True),
        npc("other"),
    )
    session = Session(tale)
    session.do(SetSeen("s", "used", True), SetStub("game.Roll", Stub(returns="a")))
    assert "always spent" in causes(reach(tale, "used", world=session.now.world))[0]
    assert "Roll() does not name pin “b”" in causes(reach(tale, "other", world=session.now.world))[0]


def test_a_card_that_the_plugins_skip_is_not_blamed_for_what_lies_behind_it():
    cards = start("s", "a"), npc("a", "b", when="false"), npc("b", when="false")
    assert [each.card for each in reach(story(*cards, rules="plugin"), "b").obstacles] == ["b"]
    assert [each.card for each in reach(story(*cards), "b").obstacles] == ["a"]


def test_a_pin_that_the_game_picks_does_not_hide_the_condition():
    tale = story(start("s", "a>>x", "b>>y"), npc("x", when="false"), npc("y"), rules="plugin")
    assert causes(reach(tale, "x")) == [
        "“Line x.” needs “false”, which can never hold after “Start” (with its pin selected)."
    ]


def test_unknown_says_why():
    tale = story(
        variable("coins", 0),
        start("s", "hub"),
        npc("hub", "work", "pay"),
        player("work", "hub", do=EARN),
        player("pay", when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 100000)"),
    )
    found = reach(tale, "pay", budget=0)
    assert (found.witness, found.complete, found.reason) == (None, False, "from “Start”, the time budget ran out")


@pytest.mark.parametrize("target", ["note", "nothing"])
def test_what_cannot_be_played_is_refused(target):
    with pytest.raises(InputError, match=target):
        find_route(story(start("s"), card("note", kind="annotation")), EMPTY_WORLD, target, Settings(), ())
