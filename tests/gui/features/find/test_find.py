from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from tarinoi_debugger.gui.features.find.field import FindBox
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tests.builders import npc, start, story, variable

Key = Qt.Key


@pytest.fixture
def box(qtbot):
    workspace = Workspace(
        story(
            variable("met", False),
            start("s", "hello"),
            npc("hello", text="Café <b>open</b> 🙂 late", do="Fn.tarinoi.SetFlag(Var.v.met)"),
            npc("again", text="The cafe again.", when="Var.v.met", board="far"),
            *(npc(f"n{number}", text=f"Sheep {number}") for number in range(60)),
        )
    )
    window = QWidget()
    window.resize(800, 600)
    box, elsewhere = FindBox(workspace), QLineEdit(objectName="elsewhere")
    layout = QVBoxLayout(window)
    layout.addWidget(box)
    layout.addStretch()
    layout.addWidget(elsewhere)
    qtbot.addWidget(window)
    with qtbot.waitActive(window):
        window.show()
    elsewhere.setFocus()
    yield box


def rows(box):
    return [box.results.list.item(row).text().split("\n")[0] for row in range(box.results.list.count())]


def search(qtbot, box, text):
    box.activate()
    qtbot.keyClicks(box, text)
    qtbot.waitUntil(lambda: not box.results.note.text().startswith("Reading"))


def click(qtbot, box, row):
    view = box.results.list
    view.scrollToItem(view.item(row))
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualItemRect(view.item(row)).center())


def test_keys_lead_to_a_card_on_another_board_and_give_the_keyboard_back(qtbot, box):
    stolen = []
    for key in (Key.Key_Down, Key.Key_Return):
        QShortcut(key, box.window(), lambda: stolen.append(True))
    search(qtbot, box, "cafe")
    assert rows(box) == ["Cards (2)", "Café <b>open</b> 🙂 late", "The cafe again."]
    assert not box.results.grab().isNull()
    for key in (Key.Key_Up, Key.Key_Down, Key.Key_Down, Key.Key_Return):
        qtbot.keyClick(box, key)
    assert (box.workspace.board, box.workspace.selected, stolen) == ("far", "again", [])
    assert not box.results.isVisible()
    assert box.window().focusWidget().objectName() == "elsewhere"


def test_a_variable_leads_to_its_uses_and_a_click_to_the_card(qtbot, box):
    search(qtbot, box, "met")
    qtbot.keyClick(box, Key.Key_Return)
    assert box.text() == "v.met"
    assert rows(box)[::2] == ["v.met is written on (1)", "v.met is read on (1)"]
    click(qtbot, box, 3)
    assert box.workspace.selected == "again"


def test_another_panel_can_ask(qtbot, box):
    box.workspace.find_requested.emit("v.met")
    qtbot.waitUntil(lambda: "v.met is read on (1)" in rows(box))
    assert box.hasFocus()


def test_coming_back_keeps_the_place_in_the_results(qtbot, box):
    search(qtbot, box, "sheep")
    for expected in ("n1", "n2"):
        box.activate()
        qtbot.keyClick(box, Key.Key_Down)
        qtbot.keyClick(box, Key.Key_Return)
        assert box.workspace.selected == expected


def test_long_results_come_a_page_at_a_time(qtbot, box):
    search(qtbot, box, "sheep")
    assert rows(box)[-1] == "Show more (10 left)"
    click(qtbot, box, 51)
    assert (rows(box)[-1], box.results.list.currentRow()) == ("Sheep 59", 51)
    assert box.results.isVisible()


def test_no_match_says_so_and_escape_closes(qtbot, box):
    search(qtbot, box, "<i>goat")
    assert box.results.note.text() == "Nothing in this project matches “<i>goat”."
    qtbot.keyClick(box, Key.Key_Return)
    qtbot.keyClick(box, Key.Key_Escape)
    assert not box.results.isVisible()
    assert box.workspace.selected is None


def test_a_cancelled_index_is_built_on_the_next_search(qtbot, box):
    box.activate("cafe")
    qtbot.keyClick(box, Key.Key_Escape)
    box.activate()
    qtbot.waitUntil(lambda: "Cards (2)" in rows(box))


def test_a_new_story_is_searched_anew(qtbot, box):
    search(qtbot, box, "cafe")
    box.workspace.use(Session(story(npc("new", text="Another cafe")), EMPTY_WORLD))
    assert box.results.isVisible()
    qtbot.waitUntil(lambda: rows(box) == ["Cards (1)", "Another cafe"])


def test_a_large_project_gives_first_matches_that_say_so_and_the_rest_keep_the_cursor(qtbot, box, monkeypatch):
    large, may_finish = story(*(npc(f"n{number:04}", text=f"Goat {number}") for number in range(2100))), Event()

    def slow_cards(cards=large.cards):
        may_finish.wait(10)
        return cards()

    monkeypatch.setattr(large, "cards", slow_cards)
    box.workspace.use(Session(large, EMPTY_WORLD))
    search(qtbot, box, "goat")
    assert rows(box)[:2] == ["Cards (50 so far)", "Goat 0"]
    assert box.results.note.text().startswith("These are only the first matches.")
    qtbot.keyClick(box, Key.Key_Down)
    may_finish.set()
    qtbot.waitUntil(lambda: rows(box)[0] == "Cards (2,100)")
    assert "first" not in box.results.note.text()
    qtbot.keyClick(box, Key.Key_Return)
    assert box.workspace.selected == "n0001"
