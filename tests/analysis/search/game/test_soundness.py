"""Small games on which a shortcut of the search could go wrong, each held to brute force."""

import pytest

from tarinoi_debugger.analysis.search.game.search import METHODS, GameSearch
from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tarinoi_debugger.session.world.game_file import NO_GAME_FILE, Expectation, GameFile, StartRule
from tarinoi_debugger.session.world.world_file import world_from_json
from tests.analysis.search.game.agreement import assert_agrees, unsettled
from tests.analysis.search.game.brute_force import truth_of
from tests.awkward_projects import many_conditions
from tests.builders import function, npc, start, story, variable

END = "flow:end"


def checked(*documents, game=NO_GAME_FILE, rules="guide", variables="inputs", **world):
    """The truth, once every method has come to it. `world` holds the keys of a world file."""
    asked = story(*documents, rules=rules), world_from_json(world, "test"), game
    truth = truth_of(*asked, variables)
    assert truth.whole
    for method in (None, *METHODS):
        search = GameSearch(*asked, Settings(variables=variables), method=method)
        search.run()
        assert_agrees(search.result(), truth, search.world)
        assert not unsettled(search.result())
    return truth


def test_a_value_that_is_written_twice_in_a_row_still_opens_its_way():
    write = "Fn.tarinoi.SetCounter(Var.v.stage, 1)"
    cards = start("s", "a", do=write), npc("a", "b", do=write)
    last = npc("b", END, when="Fn.tarinoi.NumberEquals(Var.v.stage, 1)")
    assert checked(variable("stage", 0), *cards, last).shown == {"a", "b"}


def test_the_point_of_no_return_is_the_answer_that_decides_and_not_a_later_one_in_its_step():
    cards = (
        start("s", "won", "other", "lost"),
        npc("won", END, when="Fn.game.Lucky()"),
        npc("other", END, when="Fn.game.Lucky()", y=10),
        npc("lost", END, y=20),
    )
    game = GameFile({"s": StartRule(once=True)}, expect=(Expectation("Win", "stays_reachable", ("won",)),))
    assert checked(function("Lucky", effect="side-effect"), *cards, game=game).verdicts == {"Win": "broken"}


@pytest.mark.parametrize("wired", [True, False])
def test_a_variable_whose_only_write_the_plugins_cannot_read_is_not_the_games_to_set(wired):
    pay = npc("pay", END, do="Fn.tarinoi.IncrementCounter(Var.v.gold, -3)")
    cards = variable("gold", 5), start("s", "pay" if wired else END), pay
    game = GameFile(expect=(Expectation("No debt", "always", holds="gold >= 0"),))
    assert checked(*cards, game=game, rules="plugin").verdicts == {"No debt": "holds"}


def test_a_counter_is_raised_far_within_a_visit_that_cannot_end_before():
    lap = npc("lap", "out", "lap", do="Fn.tarinoi.IncrementCounter(Var.v.laps, 1)", y=10)
    out = npc("out", END, when="Fn.tarinoi.NumberAtLeast(Var.v.laps, 700)")
    search = GameSearch(story(variable("laps", 0), start("s", "lap"), lap, out), EMPTY_WORLD, NO_GAME_FILE, Settings())
    search.run()
    assert search.result().shown == {"lap", "out"}


def test_a_goal_can_be_lost_by_an_answer_that_ends_the_only_visit():
    cards = function("Has"), start("s", "won"), npc("won", END, when="Fn.game.Has()")
    game = GameFile({"s": StartRule(once=True)}, expect=(Expectation("Win", "stays_reachable", ("won",)),))
    assert checked(*cards, game=game).verdicts == {"Win": "broken"}


def test_a_note_on_a_number_that_nothing_tests_goes_when_its_default_is_raised():
    cards, search, codes = (
        (start("s", "pay"), npc("pay", END, do="Fn.tarinoi.IncrementCounter(Var.v.gold, -3)")),
        None,
        [],
    )
    for default in (2, 3):
        game = GameFile({"s": StartRule(once=True)})
        search = GameSearch(story(variable("gold", default), *cards), EMPTY_WORLD, game, Settings(), earlier=search)
        search.run()
        codes.append([finding.code for finding in search.result().findings])
    assert codes == [["below_zero"], []]


def test_the_current_card_as_a_condition_holds_only_once_the_plugin_has_followed_a_wire():
    first = start("s", "again", "hello", when="Card.CurrentContextCard", do="Fn.tarinoi.SetFlag(Var.v.met)")
    cards = variable("met", False), first, npc("again", END, when="Var.v.met"), npc("hello", END, y=10)
    assert checked(*cards, rules="unity").shown == {"again", "hello"}


def test_the_search_can_be_stopped_while_it_models_one_wide_switch():
    wide = story(*many_conditions(300))
    calls = []
    GameSearch(wide, EMPTY_WORLD, GameFile(), Settings(time_limit=5)).run(lambda doing="", *_: calls.append(doing))
    assert calls.count("Reading the game") >= 300
