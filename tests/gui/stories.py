"""Stories that the tests of several features play."""

from tests.builders import card, npc, player, start, variable

RING = (
    variable("ring", True),
    variable("lent", False),
    start("s", "hub", label="Pawnbroker"),
    npc("hub", "keep", "sell", x=300),
    player("keep", "flow:end", x=600),
    player("sell", "flow:end", x=600, y=150, text="Sell the ring.", do="Fn.tarinoi.ClearFlag(Var.v.ring)"),
    start("m", "gossip", label="Maud", board="inn"),
    npc("gossip", "flow:end", board="inn", x=300, text="He lent money.", do="Fn.tarinoi.SetFlag(Var.v.lent)"),
    start("p", "greet", label="Priest", board="church"),
    npc("greet", "wed", "bye", board="church", x=300),
    npc("wed", "flow:end", board="church", x=600, text="I wed you.", when="Var.v.ring && Var.v.lent"),
    npc("bye", "flow:end", board="church", x=600, y=150),
)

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
