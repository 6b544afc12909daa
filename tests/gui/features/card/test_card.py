import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tarinoi_debugger.gui.features.card.panel import CardPanel
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.commands import Next
from tests.builders import card, document, draft, jump, npc, start, story, variable

LEFT = Qt.MouseButton.LeftButton
MARKUP = "<b>Tea</b> &amp;  [color]"


@pytest.fixture
def panel(qtbot):
    props = [{"name": "zeal"}, {"name": MARKUP}]
    workspace = Workspace(
        story(
            variable("coins", 9),
            document("card-template", "t", "templates", label="Skill check"),
            start("s", "hello"),
            npc("hello", "pay", "gone", text=MARKUP),
            draft(npc("pay", "flow:end", text="Five.", when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)", once=True)),
            jump("leap", "pay", board="far"),
            card("odd", when="Var.v.coins &&", data={MARKUP: 1, "media_link": "clio://m", "zeal": 2}, props=props),
            card("note", kind="annotation", template_ref="t"),
        )
    )
    panel = CardPanel(workspace)
    qtbot.addWidget(panel)
    panel.resize(400, 800)
    with qtbot.waitActive(panel):
        panel.show()
    return panel


def page(qtbot, panel, card=None):
    if card:
        panel.workspace.select(card)
    qtbot.waitUntil(lambda: "Looking through" not in panel.view.toPlainText())
    return panel.view.toPlainText().replace("\ufffc", "")  # The avatar.


def click_link(qtbot, panel, text):
    cursor = panel.view.document().find(text)
    cursor.setPosition(cursor.selectionStart() + 1)
    qtbot.mouseClick(panel.view.viewport(), LEFT, pos=panel.view.cursorRect(cursor).center())


def test_it_shows_the_selection_or_else_the_current_card(qtbot, panel):
    assert panel.hint.isVisible()
    panel.workspace.restart("s")
    assert page(qtbot, panel).splitlines()[:2] == ["KEEPER", MARKUP]
    assert "⚠ Missing card gone" in page(qtbot, panel)
    panel.workspace.select("hello")
    panel.workspace.do(Next())
    assert page(qtbot, panel).splitlines()[1] == MARKUP
    panel.workspace.select(None)
    assert page(qtbot, panel).splitlines()[1] == "Five."


def test_conditions_layer_and_ways(qtbot, panel):
    text = page(qtbot, panel, "pay")
    for part in (
        "shown once",
        "uncommitted",
        "coins ≥ 5",
        "→ End of the dialogue",
        f"← Keeper: {MARKUP[:10]}",
        "on Far",
    ):
        assert part in text


def test_properties_keep_their_order_and_flaws_are_told(qtbot, panel):
    text = page(qtbot, panel, "odd")
    assert text.index("zeal") < text.index(MARKUP) < text.index("media_link") < text.index("Media link")
    assert "character 15 of" in text
    assert "Nothing leads to this card." in text


def test_links_lead_both_ways_and_to_find(qtbot, panel):
    page(qtbot, panel, "pay")
    click_link(qtbot, panel, "Jump to")
    assert (panel.workspace.board, panel.workspace.selected) == ("far", "leap")
    click_link(qtbot, panel, "Keeper: Five.")
    assert panel.workspace.selected == "pay"
    with qtbot.waitSignal(panel.workspace.find_requested) as request:
        panel.view.setFocus()
        while panel.view.textCursor().selectedText() != "v.coins":
            assert panel.view.hasFocus()
            qtbot.keyClick(panel.view, Qt.Key.Key_Tab)
        qtbot.keyClick(panel.view, Qt.Key.Key_Return)
    assert request.args == ["v.coins"]


def test_buttons(qtbot, panel):
    assert "Skill check" in page(qtbot, panel, "note")
    assert not panel.play_button.isEnabled()
    page(qtbot, panel, "hello")
    for button in (panel.copy_button, panel.play_button, panel.raw_button):
        qtbot.mouseClick(button, LEFT)
    assert QApplication.clipboard().text() == "hello"
    assert panel.workspace.session.now.state.card == "hello"
    assert f'"line": "{MARKUP}"' in page(qtbot, panel)
