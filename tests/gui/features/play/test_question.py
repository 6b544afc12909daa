import pytest
from PySide6.QtCore import Qt

from tarinoi_debugger.story.commands import Start
from tests.builders import card, function, npc, start, variable
from tests.gui.desk import Desk

ROLL = (
    start("s", "roll"),
    card("roll", "pass>>won", "fail>>lost", output_selector="Fn.game.Roll(2)"),
    npc("won", "flow:end"),
    npc("lost", "flow:end"),
    function("Roll", "string", "side-effect", ["level"]),
)


@pytest.mark.parametrize("always", [False, True])
def test_a_function_is_asked_again_unless_always_answered(qtbot, always):
    desk = Desk(qtbot, ROLL)
    if always:
        desk.play.question.always.setFocus()
        desk.press(Qt.Key.Key_Space)
    desk.click(desk.play, "2 fail")
    assert "Line lost." in desk.play.page.text()
    desk.click(desk.why, "Check: Roll(2)")
    assert "Roll(2) → “fail”" in desk.why.page.text()
    desk.workspace.do(Start("s"))
    assert desk.play.question.isVisible() != always


def test_a_typed_answer_must_fit_the_function(qtbot):
    rich = npc("a", when="Fn.tarinoi.NumberAtLeast(Fn.game.Gold(), 5)")
    desk = Desk(qtbot, [start("s", "a"), rich, function("Gold", "number")])
    desk.press("x", Qt.Key.Key_Return)
    assert desk.play.question.objection.isVisible()
    desk.press(Qt.Key.Key_Backspace, "7", Qt.Key.Key_Return)
    assert "Keeper Line a.\n› You answered 7 to Gold()" in desk.play.page.text()


def test_a_pin_is_always_picked_until_told_otherwise(qtbot):
    desk = Desk(qtbot, [start("s", "fork"), card("fork", "left>>a", "right>>b"), npc("a"), npc("b")], "plugin")
    desk.play.question.always.setFocus()
    desk.press(Qt.Key.Key_Space, "2")
    desk.workspace.do(Start("s"))
    assert desk.play.page.text().count("Line b.") == 2
    desk.click(desk.play, "Ask me again")
    desk.workspace.do(Start("s"))
    assert desk.play.page.text().endswith("1 left\n2 right")


def test_a_call_is_asked_about_as_the_board_words_it(qtbot):
    roll = card("roll", "pass>>flow:end", output_selector="Fn.game.Roll(Var.v.n)")
    desk = Desk(qtbot, [start("s", "roll"), roll, variable("n", 1), function("Roll", "string", "side-effect", ["n"])])
    assert "What does Roll(n) answer?" in desk.play.page.text()
