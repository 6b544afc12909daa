"""Three dialogues: Maud sets what the guard tests, and he can jump to a cell with a dead end."""

from tests.builders import jump, npc, player, start, variable

TOWN = (
    variable("debt", False),
    start("maud", "lent", board="inn"),
    npc("lent", "flow:end", board="inn", text="He lent money.", do="Fn.tarinoi.SetFlag(Var.v.debt)"),
    start("guard", "halt", board="gate"),
    npc("halt", "ask", "rude", board="gate", x=300),
    player("ask", "flow:end", board="gate", x=600, text="About that debt.", when="Var.v.debt"),
    player("rude", "away", board="gate", x=600, y=200),
    jump("away", "cell", board="gate", x=900, y=200),
    start("cell", "stuck", board="cell"),
    npc("stuck", "nowhere", board="cell"),
)
