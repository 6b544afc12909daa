import threading
from itertools import combinations

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from tarinoi_debugger.analysis.map.game_map import Subject
from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.gui.features.map import panel as map_panel
from tests.builders import npc, start, variable, write_feed
from tests.gui.features.problems.test_expectations import use_menu
from tests.gui.windows import click, dock, open_window, pick, place, press
from tests.town import TOWN

MAUD, GUARD = Subject("dialogue", "maud"), Subject("dialogue", "guard")


def open_map(qtbot, source):
    window = open_window(qtbot, source)
    with qtbot.waitSignal(window.stage.map.drawn):
        press(qtbot, "M", modifier=Qt.KeyboardModifier.ControlModifier)
    return window


@pytest.fixture
def town(qtbot, tmp_path):
    return open_map(qtbot, write_feed(tmp_path / "town.ndjson", *TOWN))


def shown(window):
    return window.stage.map.canvas.scene.layout.shown


def titles(window):
    return sorted(box.title for box in shown(window))


def spot(window, subject):
    canvas = window.stage.map.canvas
    middle = canvas.box_rect(subject).center().toPoint()
    assert canvas.rect().contains(middle)
    return middle


def select(qtbot, window, subject):
    qtbot.mouseClick(window.stage.map.canvas, Qt.MouseButton.LeftButton, pos=spot(window, subject))


def test_a_link_leads_to_the_variables_page_and_on_to_the_card(qtbot, town):
    page = town.stage.map.page
    select(qtbot, town, GUARD)
    click(qtbot, page.control("debt"))
    assert titles(town) == ["Gate", "Inn", "v.debt"]
    for part in ("It begins as false.", "set by", "He lent money.", "Tested by", "About that debt."):
        assert part in page.text()
    click(qtbot, page.control("“He lent money.”"))
    assert town.board.isVisible()
    assert town.workspace.selected == "lent"


def test_enter_shows_a_neighbourhood_and_backspace_returns(qtbot, town):
    select(qtbot, town, MAUD)
    press(qtbot, "Return")
    assert titles(town) == ["Gate", "Inn"]
    assert place(town) is None
    press(qtbot, "Backspace")
    assert titles(town) == ["Cell", "Gate", "Inn"]


def test_a_cards_menu_shows_its_neighbourhood(qtbot, town):
    town.workspace.reveal("ask")
    qtbot.waitUntil(lambda: town.board.rect().contains(town.board.card_rect("ask").center().toPoint()))
    use_menu(qtbot, town.board, town.board.card_rect("ask").center().toPoint(), "Show on the map")
    assert town.stage.map.isVisible()
    assert titles(town) == ["About that debt.", "Gate", "Inn"]


def test_the_playthrough_coverage_and_problems_are_on_it(qtbot, town):
    panel = town.stage.map
    for dialogue in (MAUD, GUARD):
        use_menu(qtbot, panel.canvas, spot(town, dialogue), "Play from here")
        town.play_actions.next.trigger()
    assert panel.isVisible()
    assert {shown(town)[at].title: turns for at, turns in panel.canvas.overlay.turns.items()} == {
        "Inn": [1],
        "Gate": [2],
    }
    with qtbot.waitSignal(town.coverage.changed):
        pick(town, "View", "Coverage", "This run")
    select(qtbot, town, MAUD)
    assert "1 of 1 line played. Number 1 in this playthrough." in panel.page.text()
    town.problems.checking.begin(0)
    qtbot.waitUntil(lambda: "Cell" in [shown(town)[at].title for at in panel.canvas.overlay.problems], timeout=20_000)


def test_a_reload_keeps_the_view(qtbot, town, tmp_path):
    town.workspace.variable_page_requested.emit("v.debt")
    more = start("bank", "owed", board="bank"), npc("owed", "flow:end", board="bank", when="Var.v.debt")
    write_feed(tmp_path / "town.ndjson", *TOWN, *more)
    with qtbot.waitSignal(town.stage.map.drawn):
        town.opener.reload()
    assert titles(town) == ["Bank", "Gate", "Inn", "v.debt"]


def test_a_large_game_opens_folded_and_unfolds_to_readable_boxes(qtbot, tmp_path):
    documents = []
    for n in range(300):
        board, effect = f"scene {n}", f"Fn.tarinoi.SetFlag(Var.v.f{n})"
        line = npc(f"l{n}", "flow:end", board=board, do=effect, when=f"!Var.v.f{n * 37 % 300}")
        documents += [variable(f"f{n}", False), start(f"s{n}", f"l{n}", board=board), line]
    window = open_map(qtbot, write_feed(tmp_path / "large.ndjson", *documents))
    assert len(shown(window)) == 12
    canvas, folder = window.stage.map.canvas, shown(window)[5]
    while folder.subject.kind == "folder":
        qtbot.mouseDClick(canvas, Qt.MouseButton.LeftButton, pos=spot(window, folder.subject))
        assert folder not in shown(window)
        folder = next(box for box in shown(window) if box.dialogues[:1] == folder.dialogues[:1])
    assert folder.title == "Scene 125"
    assert canvas.rect().contains(canvas.box_rect(folder.subject).toRect())
    assert canvas.camera.zoom > 0.4
    assert not any(a.intersects(b) for a, b in combinations([canvas.box_rect(x.subject) for x in shown(window)], 2))


def test_a_cancelled_map_can_be_drawn_again(qtbot, tmp_path, monkeypatch):
    gate, real = threading.Event(), map_panel.GameMap
    monkeypatch.setattr(map_panel, "GameMap", lambda *given: gate.wait(10) and real(*given))
    window = open_window(qtbot, write_feed(tmp_path / "town.ndjson", *TOWN))
    pick(window, "View", "Map")
    click(qtbot, window.status.cancel)
    gate.set()
    with qtbot.waitSignal(window.stage.map.drawn):
        click(qtbot, window.stage.map.page.control("Draw it"))
    assert titles(window) == ["Cell", "Gate", "Inn"]


def test_the_view_is_exported(qtbot, town, tmp_path):
    click(qtbot, town.stage.map.export_button)
    dialog, out = town.findChild(QFileDialog), tmp_path / "town.svg"
    dialog.fileSelected.emit(str(out))
    dialog.close()
    qtbot.waitUntil(out.exists)
    assert all(word in out.read_text("utf-8") for word in ("Inn", "Gate", "debt"))


def test_the_whole_sample_is_in_view_on_a_laptop_even_under_the_tour(qtbot):
    window = open_window(qtbot, SAMPLE)
    window.resize(1366, 745)
    pick(window, "Help", "Take the tour")
    with qtbot.waitSignal(window.stage.map.drawn):
        press(qtbot, "M", modifier=Qt.KeyboardModifier.ControlModifier)
    canvas = window.stage.map.canvas
    assert len(shown(window)) == 9
    assert all(canvas.rect().contains(canvas.box_rect(box.subject).toRect()) for box in shown(window))
    assert canvas.height() > 0.8 * window.stage.height()


def test_the_map_gives_way_to_a_board_that_is_asked_for(qtbot):
    window = open_map(qtbot, SAMPLE)
    tree, control = dock(window, "Boards").panel.tree, Qt.KeyboardModifier.ControlModifier
    (row,) = tree.findItems("The Counter", Qt.MatchFlag.MatchRecursive)
    qtbot.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=tree.visualItemRect(row).center())
    assert not window.stage.map.isVisible() and not window.stage.entry.isChecked() and tree.hasFocus()

    press(qtbot, "M", modifier=control)
    press(qtbot, "F5")
    assert window.stage.map.isVisible()
    pick(window, "Help", "Take the tour")
    assert not window.stage.map.isVisible()
