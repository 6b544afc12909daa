import pytest
from PySide6.QtCore import Qt

from tarinoi_debugger.gui.features.world.stubs_panel import StubsPanel
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.edits import SetStub
from tarinoi_debugger.session.world.fake_world import Case, Stub
from tarinoi_debugger.story.commands import Next, Start
from tarinoi_debugger.story.values import CardRef, VariableRef
from tests.builders import card, function, npc, start, story, variable, write_feed
from tests.gui.features.world.world_driving import click, click_row, pick_in_menu, press, show, text
from tests.gui.windows import dock, open_window, place

Key = Qt.Key
DOWN, TAB, ENTER = Key.Key_Down, Key.Key_Tab, Key.Key_Return


@pytest.fixture
def panel(qtbot):
    tale = story(
        start("s", "roll"),
        card("roll", "pass>>won", "fail>>lost", output_selector="Fn.game.Roll(Card.CurrentContextCard)"),
        npc("won", "roll"),
        npc("lost", "roll", do='Fn.game.Mystery("<b>")'),
        npc("door", when='Fn.game.Has("key") && Fn.game.Has(Var.v.met)'),
        function("Roll", "string", "side-effect", ["card"]),
        function("Has", args=["item"]),
        variable("met", False),
    )
    return show(qtbot, StubsPanel(Workspace(tale)))


def stub(panel, name):
    return panel.workspace.session.now.world.stubs.get(name)


def test_the_games_functions_come_first_with_signature_and_effect(panel, qtmodeltester):
    qtmodeltester.check(panel.rows.model())
    assert [text(panel, key) for key in panel.rows.keys[:3]] == [
        "Has(item) asks pure",
        "Mystery(…) asks undeclared",
        "Roll(card) asks side-effect",
    ]
    assert "computed" in text(panel, "tarinoi.SetFlag")


@pytest.mark.parametrize(
    ("name", "keys", "expected"),
    [
        ("game.Has", [DOWN, TAB, "false"], Stub(returns=False)),
        ("game.Roll", [DOWN, TAB, DOWN], Stub(returns="pass")),
        ("game.Has", [DOWN, DOWN, TAB, TAB, DOWN], Stub(cases=(Case(("key",), True),))),
        ("game.Has", [DOWN, DOWN, TAB, "v.met", TAB, DOWN], Stub(cases=(Case((VariableRef("v.met"),), True),))),
        ("game.Roll", [DOWN, DOWN, TAB, TAB, DOWN], Stub(cases=(Case((CardRef("roll"),), "pass"),))),
        ("game.Roll", [DOWN] * 3 + [TAB, 'fail, pass,"a, b",'], Stub(sequence=("fail", "pass", "a, b"))),
        ("game.Has", [DOWN] * 4, Stub(behaves_as="tarinoi.FlagIsSet")),
        ("game.Has", [DOWN] * 5, Stub(unbound=True)),
    ],
)
def test_every_kind_of_stub_by_keyboard(panel, name, keys, expected):
    click_row(panel, name)
    press(*keys)
    assert stub(panel, name) is None
    press(ENTER)
    assert stub(panel, name) == expected
    assert not panel.editor.apply_button.isEnabled()


def test_a_bad_answer_cannot_be_applied(panel):
    click_row(panel, "game.Has")
    press(DOWN, TAB, "maybe", ENTER)
    assert stub(panel, "game.Has") is None
    assert "neither true nor false" in panel.editor.message.text()


def test_editing_cases_keeps_the_rest_of_the_stub_and_follows_back(panel):
    cases = tuple(Case((number,), True) for number in range(52))
    panel.workspace.do(SetStub("game.Has", Stub(cases=cases, sequence=(True, False))))
    click_row(panel, "game.Has")
    assert not panel.editor.apply_button.isEnabled()
    press(TAB, TAB, TAB, Key.Key_Space)
    click(panel.editor.add_button)
    press(TAB, "false")
    click(panel.editor.apply_button)
    edited = stub(panel, "game.Has")
    assert (set(edited.cases), edited.sequence) == ({*cases[1:], Case(("key",), False)}, (True, False))
    panel.workspace.go_to(0)
    assert panel.editor.kind.currentText() == "Ask me"


def test_a_stub_answers_the_open_question_and_calls_follow_the_timeline(panel):
    workspace = panel.workspace
    workspace.do(Start("s"))
    click_row(panel, "game.Roll")
    press(DOWN, DOWN, DOWN, TAB, "fail, pass", ENTER)
    assert workspace.session.now.state.card == "lost"
    workspace.do(Next())
    assert "2 calls so far" in panel.history.text()
    assert "Next in the sequence: “fail”" in panel.history.text()
    workspace.back()
    press(Key.Key_Escape)
    assert panel.rows.isVisible()
    assert text(panel, "game.Roll") == "Roll(card) 1× ◆ “fail”, “pass” in turn side-effect"
    pick_in_menu(panel, "game.Roll", "Remove the stub")
    assert text(panel, "game.Roll") == "Roll(card) 1× asks side-effect"
    workspace.do(Next())
    click_row(panel, "game.Mystery")
    assert "Mystery(“&lt;b&gt;”)" in panel.history.text()


def test_in_the_window_enter_only_applies_and_the_next_key_plays_on(qtbot, tmp_path):
    feed = write_feed(tmp_path / "f.ndjson", start("s", "a"), npc("a", "b"), npc("b"), function("Has"))
    window = open_window(qtbot, str(feed))
    window.workspace.do(Start("s"))
    dock(window, "Stubs").raise_()
    panel = dock(window, "Stubs").panel
    click_row(panel, "game.Has")
    panel.editor.kind.setCurrentText("Unbound")
    press(ENTER)
    assert (stub(panel, "game.Has"), place(window)) == (Stub(unbound=True), "a")
    press(Key.Key_Space)
    assert place(window) == "b"


def test_an_answer_that_names_no_pin_is_warned_of_and_can_still_be_tried(panel):
    click_row(panel, "game.Roll")
    press(DOWN, DOWN, DOWN, TAB, "fail, pas")
    assert "No pin is named “pas”. The pins are pass, fail." in panel.editor.message.text()
    press(ENTER)
    assert stub(panel, "game.Roll") == Stub(sequence=("fail", "pas"))


def test_answers_that_name_pins_get_no_warning(panel):
    click_row(panel, "game.Roll")
    press(DOWN, DOWN, DOWN, TAB, "fail, pass")
    assert panel.editor.message.text() == "Not applied yet."
