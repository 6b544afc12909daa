import pytest
from PySide6.QtCore import Qt

from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.session.run.edits import SetVariable
from tests.builders import card, npc, player, start, variable
from tests.gui.desk import Desk, at_the_hub
from tests.gui.windows import click, dock, open_window, press


@pytest.fixture
def hub(qtbot):
    return at_the_hub(qtbot)


def test_an_entry_reveals_its_card_and_a_selection_opens_its_way(hub):
    hub.click(hub.play, "Line hub.")
    assert hub.workspace.selected == "hub"
    hub.click(hub.why, "Line bye.")
    assert "decided" not in hub.why.page.text()
    hub.click(hub.play, "Line pay.")
    assert "✕ coins\u00a0(3) ≥ 5 decided\n– and met not evaluated" in hub.why.page.text()
    hub.click(hub.why, "as written")
    assert "Fn.tarinoi.NumberAtLeast(Var.v.coins, 5) && Var.v.met" in hub.why.page.text()


def test_the_remedy_works_by_keyboard(hub):
    hub.why.setFocus()
    for _ in range(8):
        hub.press(Qt.Key.Key_Down)
        if hub.focusWidget().accessibleName() == "Set coins to 5":
            break
    hub.press(Qt.Key.Key_Return)
    assert "2 Line pay." in hub.play.page.text()


def test_a_link_goes_to_the_step_that_wrote_the_value(hub):
    hub.workspace.do(SetVariable("v.coins", 1))
    step = hub.workspace.session.now.written["v.coins"]
    hub.click(hub.why, f"step {step}")
    assert hub.workspace.session.now.number == step


def test_a_dead_end_is_explained_and_cured(qtbot):
    desk = Desk(qtbot, [start("s", "a"), npc("a", "flow:end", once=True)])
    desk.click(desk.play, "Continue")
    desk.click(desk.play, "Talk again")
    assert "Dead end: this was not meant" in desk.play.page.text()
    desk.click(desk.why, "Forget it")
    assert desk.play.page.text().endswith("Keeper Line a.\nContinue")


def test_a_long_silent_chain_says_what_is_left_out(qtbot):
    desk = Desk(qtbot, [start("s", "c0"), *(card(f"c{n}", f"c{n + 1}") for n in range(200)), npc("c200")])
    desk.click(desk.why, "Show all")
    assert "Only the last 50 steps are listed" in desk.why.page.text()


def test_whys_heading_stays_in_view_and_can_be_clicked(qtbot):
    options = [player(f"o{number}", "flow:end", y=number) for number in range(18)]
    desk = Desk(qtbot, [start("s", "hub"), npc("hub", *(f"o{number}" for number in range(18))), *options])
    bar = desk.why.page.verticalScrollBar()
    heading = desk.why.page.control("What comes next")
    before = heading.geometry()
    bar.setValue(bar.maximum())
    assert bar.value() > before.height()
    assert desk.why.page.viewport().childAt(before.center()) is heading
    qtbot.mouseClick(heading, Qt.MouseButton.LeftButton)
    assert desk.workspace.selected == "hub"


def test_why_lists_ways_in_the_order_of_the_menu(qtbot):
    desk = Desk(qtbot, [start("s", "low", "high"), player("low", y=90), player("high", y=-90)])
    for page in (desk.play.page, desk.why.page):
        assert page.text().index("Line high") < page.text().index("Line low")


@pytest.mark.parametrize(
    ("condition", "told"),
    [
        ("!Fn.tarinoi.NumberEquals(Var.v.n, 0)", "✕ not (n (0) = 0)"),
        ("!Var.v.met", "✕ not met (true)"),
        ("!Fn.tarinoi.FlagIsSet(Var.v.met)", "✕ not met (true)"),
    ],
)
def test_a_value_under_not_is_never_read_as_that_of_the_whole(qtbot, condition, told):
    desk = Desk(qtbot, [start("s", "a"), npc("a", when=condition), variable("n", 0), variable("met", True)])
    assert told in desk.why.page.text().replace("\xa0", " ").splitlines()


def test_why_keeps_to_the_way_that_was_cured(qtbot):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5", "Space", "2")
    page = dock(window, "Why").panel.page
    assert "next Lost Property." in page.text()
    press(qtbot, "Space", "Space")
    click(qtbot, page.control("Set pence to 5"))
    assert "✓ pence (5) ≥ 5" in page.text().replace("\xa0", " ")
