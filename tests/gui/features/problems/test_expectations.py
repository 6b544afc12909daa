import json
import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QMenu

from tarinoi_debugger.cli.commands import app
from tarinoi_debugger.gui.startup import first_window
from tarinoi_debugger.gui.widgets.page import PageControl
from tarinoi_debugger.story.commands import Choose
from tests.builders import npc, player, start, write_feed
from tests.gui.features.problems.test_problems import answer, cards, click_row, settling
from tests.gui.windows import click, dock, open_window, pick, press

MILL = Path(__file__).parents[4] / "docs/examples/mill.ndjson"


def checked(qtbot, source):
    window = open_window(qtbot, source)
    with settling(qtbot, window):
        window.problems.checking.begin(0)
    return window


@pytest.fixture
def mill(qtbot, tmp_path):
    return checked(qtbot, shutil.copy(MILL, tmp_path))


def settle(qtbot, window):
    qtbot.waitUntil(lambda: not window.problems.checking.running, timeout=30_000)


def use_menu(qtbot, widget, spot, *path):
    QApplication.sendEvent(widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, spot, widget.mapToGlobal(spot)))
    for title in path:
        menu = QApplication.activePopupWidget()
        assert isinstance(menu, QMenu)
        menu.setActiveAction(next(each for each in menu.actions() if each.text() == title))
        if QApplication.activePopupWidget() is menu:
            qtbot.keyClick(menu, Qt.Key.Key_Return)


def expect(qtbot, window, card, title):
    window.workspace.reveal(card)
    qtbot.waitUntil(lambda: window.board.rect().contains(window.board.card_rect(card).center().toPoint()))
    use_menu(qtbot, window.board, window.board.card_rect(card).center().toPoint(), "Expect", title)


def verdicts(qtbot, window):
    settle(qtbot, window)
    with qtbot.waitActive(window):  # With no window manager, it is not active again after a menu or a dialog.
        window.activateWindow()
    dock(window, "Expectations").take_focus()
    qtbot.waitUntil(dock(window, "Expectations").panel.rows.hasFocus)
    rows = dock(window, "Expectations").panel.rows
    return [(row.title, row.value) for row in (rows.row(rows.index_of(key)) for key in rows.keys)]


def dialog_of(window):
    return next(each for each in window.findChildren(QDialog) if each.isVisible())


def follow_link(qtbot, window, name):
    click(qtbot, window.problems.summary)
    panel = window.problems.dock.panel
    qtbot.waitUntil(panel.isVisible)
    click_row(qtbot, panel, 0)
    panel.page.setFixedHeight(600)
    links = panel.page.findChildren(PageControl)
    click(qtbot, next(each for each in links if each.isVisible() and each.accessibleName() == name))
    settle(qtbot, window)


def test_an_ending_that_must_stay_reachable_plays_to_where_it_is_lost(qtbot, mill):
    expect(qtbot, mill, "mended", "Must stay reachable")
    broken = [("Must stay reachable: It turns again!", "broken")]
    assert verdicts(qtbot, mill) == broken
    press(qtbot, "Down", "Return")
    assert [step.command for step in mill.workspace.session.steps].count(Choose("ale")) == 1
    assert mill.workspace.problems.rows[0].sentence.startswith("Lost after choosing “An ale")
    again = checked(qtbot, mill.opener.opened.source)
    assert verdicts(qtbot, again) == broken
    press(qtbot, "Down", "Delete")
    assert verdicts(qtbot, again) == []
    assert cards(again.problems.dock.panel, "broken") == []


def test_picking_an_expectation_again_takes_it_back(qtbot, mill):
    expect(qtbot, mill, "mended", "Must be reachable")
    expect(qtbot, mill, "mended", "Never")
    assert [verdict for _, verdict in verdicts(qtbot, mill)] == ["broken", "met"]
    assert dock(mill, "Expectations").panel.current.about == "Can be shown: “It turns again!”"
    expect(qtbot, mill, "mended", "Never")
    assert verdicts(qtbot, mill) == [("Must be reachable: It turns again!", "met")]


def test_not_before_asks_for_the_other_card(qtbot, mill):
    expect(qtbot, mill, "gear", "Not before…")
    picker = dialog_of(mill)
    qtbot.keyClicks(picker.filter, "turns again")
    qtbot.waitUntil(lambda: picker.rows.keys == ["mended"])
    qtbot.keyClick(picker.filter, Qt.Key.Key_Return)
    assert [verdict for _, verdict in verdicts(qtbot, mill)] == ["broken"]
    assert mill.workspace.game.expect[0].first == ("mended",)


def test_must_always_keeps_a_bad_condition_in_its_field(qtbot, mill):
    rows = dock(mill, "World").panel.rows
    gold = next(key for key in rows.keys if key.endswith("gold"))
    use_menu(qtbot, rows.viewport(), rows.visualRect(rows.index_of(gold)).center(), "Must always…")
    dialog = dialog_of(mill)
    field = dialog.findChild(QLineEdit)
    assert field.text() == f"{gold} >= 0"
    field.setText("glod >= 0")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    assert "glod" in dialog.message.text()
    field.setText("gold >= 0")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    assert verdicts(qtbot, mill) == [("Must always: gold >= 0", "broken")]


def test_the_game_sets_this_too(qtbot, mill):
    expect(qtbot, mill, "mended", "Must stay reachable")
    settle(qtbot, mill)
    gold = next(name for name in mill.workspace.story.variables if name.endswith("gold"))
    follow_link(qtbot, mill, gold)
    assert [verdict for _, verdict in verdicts(qtbot, mill)] == ["met", "assumed"]


def test_the_game_does_not_allow_a_second_visit(qtbot, tmp_path):
    hub = npc("hub", "ask", "beg"), player("ask", "flow:end", once=True), player("beg", "flow:end", when="false")
    window = checked(qtbot, write_feed(tmp_path / "story.ndjson", start("s", "hub", label="Knock"), *hub))
    follow_link(qtbot, window, "only once")
    assert cards(window.problems.dock.panel) == []
    assert verdicts(qtbot, window) == [("“Knock” starts only once", "assumed")]


def test_a_saved_game_file_serves_check_and_the_game_option(qtbot, mill, tmp_path, capsys):
    expect(qtbot, mill, "mended", "Never")
    pick(mill, "Problems", "Game file", "Save as")
    answer(qtbot, mill, QFileDialog, tmp_path / "game.json")
    with pytest.raises(SystemExit):
        app(["check", str(MILL), "--game", str(tmp_path / "game.json"), "--json"])
    assert json.loads(capsys.readouterr().out)["expectations"][0]["verdict"] == "broken"
    other = first_window(MILL, None, None, False, None, interactive=False, game_file=tmp_path / "game.json")
    qtbot.addWidget(other)
    assert other.workspace.game == mill.workspace.game


def test_an_expectation_outlives_its_card(qtbot, mill):
    expect(qtbot, mill, "mended", "Must be reachable")
    feed = Path(mill.opener.opened.source)
    for text, verdict in (
        (MILL.read_text("utf-8").replace('"mended"', '"fixed"'), "left out"),
        (MILL.read_text("utf-8"), "met"),
    ):
        feed.write_text(text)
        with qtbot.waitSignal(mill.workspace.story_changed):
            pick(mill, "File", "Reload")
        assert verdicts(qtbot, mill)[0][1] == verdict
