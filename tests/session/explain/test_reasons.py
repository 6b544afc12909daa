"""The sentence that tells a writer why an option is hidden."""

import pytest

from tarinoi_debugger.session.explain.why import explain
from tests.builders import function, player, start, variable
from tests.playing import RULES, send, session_of

UNCHANGED = "(nothing has changed it yet)"
RICH = "Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(
    ("condition", "sentence"),
    [
        (RICH, f"coins is 3 {UNCHANGED}, but must be at least 5."),
        ("!Fn.tarinoi.NumberAtLeast(Var.v.coins, 2)", f"coins is 3 {UNCHANGED}, but must be less than 2."),
        ("Fn.tarinoi.NumberAtLeast(2, Var.v.coins)", f"coins is 3 {UNCHANGED}, but must be at most 2."),
        ("!Fn.tarinoi.FlagIsSet(Var.v.met)", "met is true (set at step 1 by you), but must be false."),
        (f"Var.v.met && {RICH}", f"coins is 3 {UNCHANGED}, but must be at least 5."),
        (
            f"{RICH} || !Var.v.met",
            f"coins is 3 {UNCHANGED}; and met is true (set at step 1 by you), "
            "but coins must be at least 5 or met must be false.",
        ),
        ("Fn.game.Lucky()", "Lucky() is false (from its stub), but must be true."),
        ("false", "The condition says false, whatever happens."),
    ],
)
def test_it_names_the_value_that_decided_and_what_it_must_become(rules, condition, sentence):
    declared = variable("coins", 3), variable("met", False), function("Lucky")
    cards = start("s", "a", "b", "c"), player("a", when=condition), player("b", y=1), player("c", y=2)
    session = session_of(*declared, *cards, rules=rules, stubs={"game.Lucky": {"returns": False}})
    send(session, "set v.met true", "start s")
    assert explain(session)[-1].ways[0].sentence == sentence
