"""The search's three answers on dialogues whose truth is known by construction."""

import pytest

from tarinoi_debugger.analysis.search.goals import Goal, Settings
from tarinoi_debugger.analysis.search.tarinoi.one_start import search
from tarinoi_debugger.session.world.world_file import world_from_json
from tarinoi_debugger.story.commands import Start
from tests.builders import card, function, npc, options, player, start, story, variable

END = "flow:end"
every_method = pytest.mark.parametrize("method", [None, "enumeration", "bdd"])


def searched(*documents, rules="guide", world=None, method=None, **settings):
    playable = story(*documents, rules=rules)
    return search(playable, world_from_json(world or {}, "test"), "s", Settings(**settings), method=method)


def dead_ends(outcome):
    assert outcome.complete, outcome.reason
    return {(each.ending.card, each.ending.cause) for each in outcome.dead_ends}


def at_least(number, name="n"):
    return f"Fn.tarinoi.NumberAtLeast(Var.v.{name}, {number})"


def add(amount, name="n"):
    return f"Fn.tarinoi.IncrementCounter(Var.v.{name}, {amount})"


def hub(topics, *others):
    """Each topic is shown once, sets its own flag and counts itself in `n`."""
    yield from (variable("n", 0), start("s", "hub"), npc("hub", *(f"t{i}" for i in range(topics)), *others))
    for i in range(topics):
        yield from (variable(f"f{i}", False), player(f"t{i}", f"r{i}", once=True, y=i))
        yield npc(f"r{i}", "hub", do=[f"Fn.tarinoi.SetFlag(Var.v.f{i})", add(1)])


@pytest.mark.parametrize(("needed", "expected"), [(30, set()), (31, {("hub", "spent")})])
@pytest.mark.parametrize("rules", ["guide", "plugin"])
def test_an_exit_that_counts_thirty_topics(needed, expected, rules):
    outcome = searched(*hub(30, "bye"), player("bye", END, when=at_least(needed)), rules=rules)
    assert dead_ends(outcome) == expected
    assert ("bye" in outcome.entered) == (needed == 30)


def test_the_one_subset_of_topics_that_breaks_is_found_without_a_detour():
    subset = " && ".join(f"{'' if i % 3 == 0 else '!'}Var.v.f{i}" for i in range(30))
    outcome = searched(*hub(30, "bye", "secret"), player("bye", END), player("secret", when=subset))
    assert dead_ends(outcome) == {("secret", "no_connections")}
    chosen = {getattr(command, "card", None) for command in outcome.dead_ends[0].witness.commands}
    assert chosen == {None, "s", "secret", *(f"t{i}" for i in range(0, 30, 3))}


@every_method
@pytest.mark.parametrize(("visits", "expected"), [(1, set()), (2, {("hello", "spent")})])
def test_a_second_visit(method, visits, expected):
    assert (
        dead_ends(searched(start("s", "hello"), npc("hello", END, once=True), visits=visits, method=method)) == expected
    )


def counting(step, wanted, topics=0):
    secret = player("secret", when=f"Fn.tarinoi.NumberEquals(Var.v.score, {wanted})")
    lap = player("again", "hub", do=add(step, "score"))
    return *hub(topics, "again", "secret", "bye"), variable("score", 0), lap, secret, player("bye", END)


@every_method
@pytest.mark.parametrize(("step", "wanted", "found"), [(1, 300, True), (2, 601, False), (-5, -1500, True)])
def test_a_counter_that_goes_one_way_is_decided(method, step, wanted, found):
    outcome = searched(*counting(step, wanted), method=method, visits=1)
    assert dead_ends(outcome) == ({("secret", "no_connections")} if found else set())


def test_a_far_threshold_beside_a_large_hub_is_reached():
    assert dead_ends(searched(*counting(1, 4200, topics=12), visits=1)) == {("secret", "no_connections")}


def test_a_threshold_that_the_topics_cannot_add_up_to_is_ruled_out():
    outcome = searched(*hub(30, "bye", "secret"), player("bye", END), player("secret", when=at_least(10**9)))
    assert dead_ends(outcome) == set()


def test_a_far_threshold_with_rounding_on_the_way_is_unknown_not_proved():
    outcome = searched(*counting(0.1, 10**9), budget=0.5)
    assert not outcome.complete
    assert Goal("secret") in outcome.undecided


def hubs(count, *, short=None, first=()):
    """A chain of hubs, each left once its three topics are counted. The exit of hub `short` needs a fourth."""
    yield start("s", "h0", do=first)
    for h in range(count):
        yield from (variable(f"n{h}", 0), npc(f"h{h}", *(f"t{h}-{i}" for i in range(3)), f"x{h}"))
        yield player(f"x{h}", f"h{h + 1}" if h + 1 < count else END, when=at_least(3 + (h == short), f"n{h}"))
        for i in range(3):
            yield from (player(f"t{h}-{i}", f"r{h}-{i}", once=True), npc(f"r{h}-{i}", f"h{h}", do=add(1, f"n{h}")))


@pytest.mark.parametrize("rules", ["guide", "plugin"])
def test_many_hubs_are_proved_one_by_one(rules):
    assert dead_ends(searched(*hubs(20), rules=rules)) == set()
    assert dead_ends(searched(*hubs(20, short=17), rules=rules, method="bdd")) == {("h17", "spent")}


@pytest.mark.parametrize(("visits", "expected"), [(1, set()), (2, {("h15", "spent")})])
def test_a_hub_is_not_proved_without_a_far_card_that_resets_its_counter(visits, expected):
    documents = hubs(20, first="Fn.tarinoi.SetCounter(Var.v.n15, 0)")
    assert dead_ends(searched(*documents, visits=visits, method="bdd")) == expected


@every_method
def test_an_input_is_tried_around_what_its_rival_is_compared_with(method):
    secret = npc("secret", y=-1, when=f"{at_least(100)} && Fn.tarinoi.NumberGreaterThan(Var.v.price, Var.v.n)")
    documents = variable("n", 0), variable("price", 0), start("s", "secret", "bye"), secret, npc("bye", END)
    assert dead_ends(searched(*documents, method=method)) == {("secret", "no_connections")}


def test_an_endless_counter_compared_with_an_input_of_many_values():
    sale = " || ".join(f"Fn.tarinoi.NumberEquals(Var.v.price, {10 * i})" for i in range(12))
    documents = (
        *(variable("n", 0), variable("price", 0), variable("done", False)),
        start("s", "sale", "work"),
        player("sale", "work", when=sale),
        player("work", "work", "buy", do=add(1)),
        player("buy", "paid", when="Fn.tarinoi.NumberAtLeast(Var.v.n, Var.v.price)"),
        npc("paid", "bye", do="Fn.tarinoi.SetFlag(Var.v.done)"),
        npc("bye", END, when="Var.v.done"),
    )
    assert dead_ends(searched(*documents, method="bdd")) == set()


@every_method
def test_a_stub_that_fails_gives_no_result_and_sets_nothing(method):
    documents = variable("n", 0), start("s", "a", do="Fn.game.Pay(Var.v.n)"), npc("a", "secret", "bye")
    secret = npc("secret", y=-1, when=f"Fn.game.Has() || {at_least(1)}")
    stubs = {"game.Pay": {"fails": "no purse"}, "game.Has": {"fails": "no bag"}}
    outcome = searched(*documents, secret, npc("bye", END), world={"stubs": stubs}, variables="fixed", method=method)
    assert dead_ends(outcome) == set()


@every_method
@pytest.mark.parametrize(("effect", "expected"), [("pure", set()), ("side-effect", {("s", "conditions_false")})])
def test_if_and_else_on_a_game_function(method, effect, expected):
    yes, no = npc("yes", END, when="Fn.game.Has()"), npc("no", END, when="!Fn.game.Has()")
    assert (
        dead_ends(searched(function("Has", effect=effect), start("s", "yes", "no"), yes, no, method=method)) == expected
    )


@every_method
def test_a_games_own_setter_may_leave_any_telling_value(method):
    documents = variable("n", 0), start("s", "pay"), card("pay", "poor", do="Fn.game.Pay(Var.v.n)")
    poor = npc("poor", END, when=f"!{at_least(5)}")
    outcome = searched(*documents, poor, variables="fixed", method=method)
    assert dead_ends(outcome) == {("pay", "conditions_false")}
    assert outcome.dead_ends[0].witness.assumptions == ("v.n is 5 after Pay has run",)
    stubbed = {"stubs": {"game.Pay": {"returns": None}}}
    assert dead_ends(searched(*documents, poor, variables="fixed", world=stubbed, method=method)) == set()


@every_method
@pytest.mark.parametrize(("variables", "expected"), [("fixed", set()), ("inputs", {"s"}), ("any", {"s", "day"})])
def test_which_variables_are_tried(method, variables, expected):
    day, awake = (
        npc("day", "awake", when="!Var.v.night"),
        npc("awake", END, when="!Var.v.asleep", do=["Fn.tarinoi.ClearFlag(Var.v.asleep)"]),
    )
    documents = variable("night", False), variable("asleep", False), start("s", "day"), day, awake
    assert {at for at, _ in dead_ends(searched(*documents, variables=variables, method=method))} == expected


def test_a_finding_names_the_input_that_it_assumed_and_sets_it_before_the_start():
    documents = variable("night", False), variable("rain", False), start("s", "a")
    outcome = searched(*documents, npc("a", "b", when="Var.v.rain || !Var.v.rain"), npc("b", END, when="!Var.v.night"))
    (witness,) = (each.witness for each in outcome.dead_ends)
    assert witness.assumptions == ("v.night is true before visit 1",)
    assert isinstance(witness.commands[1], Start)


@every_method
def test_a_line_for_each_key_of_a_list_leaves_no_gap(method):
    lines = [
        npc(key, END, when=f"Fn.tarinoi.StringEquals(Var.v.mood, Ls.lists.moods.{key})") for key in ("calm", "cross")
    ]
    documents = variable("mood", "calm", "list-reference"), start("s", "calm", "cross"), *lines
    assert dead_ends(searched(*documents, options("moods", calm="calm", cross="cross"), method=method)) == set()
    more = options("moods", calm="calm", cross="cross", glum="glum")
    assert dead_ends(searched(*documents, more, method=method)) == {("s", "conditions_false")}


@every_method
def test_a_result_that_is_added_up_gives_no_false_proof(method):
    roll = card("roll", "bye", "secret", do=add("Fn.game.Roll()"))
    secret = npc("secret", y=-1, when=f"{at_least(50)} && !{at_least(51)} && Fn.tarinoi.NumberLessThan(Var.v.n, 99)")
    outcome = searched(variable("n", 7), start("s", "roll"), roll, secret, npc("bye", END), visits=1, method=method)
    assert "game.Roll has no stub" in outcome.reason


@every_method
def test_two_game_functions_may_name_different_things(method):
    yes, no = npc("yes", END, when="Fn.game.Has(Fn.game.Left())"), npc("no", END, when="!Fn.game.Has(Fn.game.Right())")
    functions = function("Has"), function("Left", "string"), function("Right", "string")
    assert dead_ends(searched(*functions, start("s", "yes", "no"), yes, no, method=method)) == {
        ("s", "conditions_false")
    }


@every_method
def test_one_is_not_true(method):
    one, true = (f"Fn.tarinoi.SetCounter(Var.v.n, {value})" for value in ("1", "true"))
    documents = variable("n", 5), start("s", "a", do=true), card("a", "b", do=one), npc("b", when=at_least(1))
    assert dead_ends(searched(*documents, method=method)) == {("b", "no_connections")}


def test_an_interrupt_cancels():
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        search(story(*hub(3)), world_from_json({}, "test"), "s", Settings(), interrupt)
