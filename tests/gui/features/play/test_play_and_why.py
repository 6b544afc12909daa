import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QWidget

from tarinoi_debugger.gui.features.play.panel import PlayPanel
from tarinoi_debugger.gui.features.why.panel import WhyPanel
from tarinoi_debugger.gui.widgets.page import PageControl
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.story.commands import Next, Start
from tests.builders import card, function, npc, player, start, story, variable

HUB = (
    start("s", "hub"),
    npc("hub", "ask", "pay", "again", "bye", do="Fn.tarinoi.SetFlag(Var.v.met)"),
    player("ask", "hub", once=True),
    player("pay", "flow:end", y=1, when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5) && Var.v.met"),
    player("again", "hub", y=2),
    player("bye", "flow:end", y=3),
    variable("coins", 3),
    variable("met", False),
)
ROLL = (
    start("s", "roll"),
    card("roll", "pass>>won", "fail>>lost", output_selector="Fn.game.Roll(2)"),
    npc("won", "flow:end"),
    npc("lost", "flow:end"),
    function("Roll", "string", "side-effect", ["level"]),
)


class Desk(QWidget):
    """Both panels, 300 pixels wide, with play begun at `s`."""

    def __init__(self, qtbot, documents, rules="guide"):
        super().__init__()
        self.qtbot = qtbot
        self.workspace = Workspace(story(*documents, rules=rules))
        self.play, self.why = PlayPanel(self.workspace), WhyPanel(self.workspace)
        layout = QHBoxLayout(self)
        for panel in (self.play, self.why):
            panel.setFixedSize(300, 500)
            layout.addWidget(panel)
        qtbot.addWidget(self)
        with qtbot.waitActive(self):
            self.show()
            self.activateWindow()
        self.workspace.do(Start("s"))

    def click(self, panel, words):
        """Whatever lies uppermost there gets the click, as it would from a mouse."""
        centre = panel.page.control(words).geometry().center()
        self.qtbot.mouseClick(panel.page.viewport().childAt(centre), Qt.MouseButton.LeftButton)

    def press(self, *keys):
        for key in keys:
            self.qtbot.keyClick(self.focusWidget(), key)


@pytest.fixture
def hub(qtbot):
    desk = Desk(qtbot, HUB)
    desk.click(desk.play, "Continue")
    desk.play.setFocus()
    return desk


def test_options_are_numbered_dimmed_or_ruled_out(hub):
    hub.press("1", Qt.Key.Key_Space, "1", Qt.Key.Key_Return)
    assert hub.play.page.text().splitlines()[-4:] == [
        "Line ask. spent",
        "Line pay. needs coins ≥ 5",
        "1 Line again. taken",
        "2 Line bye.",
    ]
    hub.click(hub.play, "2 Line bye.")
    assert "The end" in hub.play.page.text()


def test_effects_follow_their_line_and_both_switches_hide(hub):
    assert "Keeper Line hub.\n+ met: false → true" in hub.play.page.text()
    for switch in hub.play.actions():
        switch.trigger()
    assert "met" not in hub.play.page.text()
    assert "Line pay." not in hub.play.page.text()


def test_an_entry_reveals_its_card_and_a_selection_opens_its_way(hub):
    hub.click(hub.play, "Line hub.")
    assert hub.workspace.selected == "hub"
    hub.click(hub.why, "Line bye.")
    assert "decided" not in hub.why.page.text()
    hub.click(hub.play, "Line pay.")
    assert "✕ NumberAtLeast(coins\u00a0=\u00a03, 5) decided\n– and met not evaluated" in hub.why.page.text()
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


def test_a_thousand_wires_are_capped_and_counted(qtbot):
    ids = [f"o{n}" for n in range(1000)]
    desk = Desk(qtbot, [start("s", *ids), *(player(id, y=n) for n, id in enumerate(ids))])
    assert "970 more options not shown" in desk.play.page.text()
    assert "980 more ways not shown" in desk.why.page.text()
    desk.click(desk.why, "Show more")
    assert "940 more ways not shown" in desk.why.page.text()
    desk.workspace.select("o900")
    assert "offered Line o900." in desk.why.page.text()
    assert len(desk.findChildren(PageControl)) < 60


def test_a_long_silent_chain_says_what_is_left_out(qtbot):
    desk = Desk(qtbot, [start("s", "c0"), *(card(f"c{n}", f"c{n + 1}") for n in range(200)), npc("c200")])
    desk.click(desk.why, "Show all")
    assert "Only the last 50 steps are listed" in desk.why.page.text()


def test_the_transcript_is_bounded_and_keeps_text_as_typed(qtbot):
    text = "<b>שלום</b> &amp; 日本語 👩‍👩‍👧"
    desk = Desk(qtbot, [start("s", "a"), npc("a", "b", text=text), npc("b", "a")])
    desk.workspace.do(*[Next()] * 400)
    first, *entries, last = desk.play.page.text().splitlines()
    assert first.startswith("Only the latest part")
    assert (len(entries), entries[-1], last) == (30, f"Keeper {text}", "Continue")
    assert desk.play.page.verticalScrollBar().value() == desk.play.page.verticalScrollBar().maximum()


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


def test_a_call_is_asked_about_as_the_board_words_it(qtbot):
    roll = card("roll", "pass>>flow:end", output_selector="Fn.game.Roll(Var.v.n)")
    desk = Desk(qtbot, [start("s", "roll"), roll, variable("n", 1), function("Roll", "string", "side-effect", ["n"])])
    assert "What does Roll(n) answer?" in desk.play.page.text()


def test_why_lists_ways_in_the_order_of_the_menu(qtbot):
    desk = Desk(qtbot, [start("s", "low", "high"), player("low", y=90), player("high", y=-90)])
    for page in (desk.play.page, desk.why.page):
        assert page.text().index("Line high") < page.text().index("Line low")


@pytest.mark.parametrize(
    ("condition", "told"),
    [
        ("!Fn.tarinoi.NumberEquals(Var.v.n, 0)", "✕ not (NumberEquals(n = 0, 0) → true)"),
        ("!Var.v.met", "✕ not (met = true)"),
        ("!Fn.tarinoi.FlagIsSet(Var.v.met)", "✕ not FlagIsSet(met = true)"),
    ],
)
def test_a_value_under_not_is_never_read_as_that_of_the_whole(qtbot, condition, told):
    desk = Desk(qtbot, [start("s", "a"), npc("a", when=condition), variable("n", 0), variable("met", True)])
    assert told in desk.why.page.text().replace("\xa0", " ").splitlines()
