"""Stories that the tests of several features play."""

from tests.builders import card, npc, player, start, variable

FERRY = (
    variable("coins", 3),
    variable("pass", False),
    start("s", "gate"),
    card("gate", "hub", x=200),
    npc("hub", "work", "pay", "wave", x=500),
    player("work", "hub", x=800, once=True, do="Fn.tarinoi.IncrementCounter(Var.v.coins, 1)"),
    player("pay", "flow:end", x=800, y=150, when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"),
    player("wave", "aboard", x=800, y=300, when="Var.v.pass"),
    npc("aboard", "flow:end", x=1100, y=300, text="<b>Aboard</b>"),
)
