import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from tarinoi_debugger.gui.workspace.workspace import QUICK_TO_DECODE
from tarinoi_debugger.session.playlog import write_log
from tarinoi_debugger.session.run.edits import SetSeen, SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Choose, Next, Start
from tests.builders import card, jump, npc, player, start, story, variable, write_feed
from tests.gui.windows import button, click, dock, open_window, pick, place, press

CONTROL = Qt.KeyboardModifier.ControlModifier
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


@pytest.fixture
def window(qtbot, tmp_path):
    return open_window(qtbot, str(write_feed(tmp_path / "ferry.ndjson", *FERRY)))


def ask_by_menu(qtbot, window, target):
    window.board.fit()
    point = window.board.card_rect(target).center().toPoint()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, window.board.mapToGlobal(point))
    QApplication.sendEvent(window.board, event)
    menu = QApplication.activePopupWidget()
    entry = next(each for each in menu.actions() if each.text() == "Find a way here")
    with qtbot.waitSignal(window.ways.answered):
        qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(entry).center())


def test_a_way_is_a_new_branch_and_its_assumptions_do_not_stick(qtbot, window):
    workspace = window.workspace
    workspace.do(SetVariable("v.coins", 1))
    workspace.do(Start("s"))
    old = workspace.session.now
    ask_by_menu(qtbot, window, "aboard")
    assert (place(window), workspace.session.value("v.coins"), workspace.session.branches) == ("aboard", 1, [old])
    assert "“<b>Aboard</b>”" in window.ways.banner.text()
    assert "v.pass is true before visit 1" in window.ways.banner.text()
    click(qtbot, button(window, "Back"))
    assert workspace.session.now.state.open_options == ("work", "wave")
    click(qtbot, button(window, "Start"))
    assert (workspace.session.value("v.pass"), workspace.session.value("v.coins")) == (False, 1)
    assert window.ways.banner.isHidden()


def test_why_leads_to_the_condition_that_can_never_hold(qtbot, window):
    window.workspace.do(Start("s"))
    window.workspace.select("pay")
    with qtbot.waitSignal(window.ways.answered):
        click(qtbot, dock(window, "Why").panel.page.control("Find a way here"))
    banner = window.ways.banner
    assert "“coins ≥ 5”, which can never hold" in banner.text() and place(window) == "hub"
    window.workspace.select(None)
    click(qtbot, banner.control("Show the card"))
    assert window.workspace.selected == "pay"
    with qtbot.waitSignal(window.ways.answered):
        click(qtbot, banner.control("Try any starting values"))
    assert place(window) == "pay"


def test_the_card_panel_the_console_and_the_key(qtbot, window):
    window.workspace.select("work")
    dock(window, "Card").bring_forward()
    with qtbot.waitSignal(window.ways.answered):
        click(qtbot, dock(window, "Card").panel.way_button)
    assert place(window) == "work" and "It assumes nothing." in window.ways.banner.text()
    window.workspace.select("gate")
    with qtbot.waitSignal(window.ways.answered):
        press(qtbot, "G", modifier=CONTROL)
    assert place(window) == "gate"
    with qtbot.waitSignal(window.console.filled):
        window.console.show_text("[ERROR] [Tarinoi] card 'aboard' in 'board' leads nowhere")
    with qtbot.waitSignal(window.ways.answered):
        click(qtbot, window.console.page.control("Find a way here"))
    assert place(window) == "aboard"


def test_cancelling_leaves_the_run_alone(qtbot, window):
    with qtbot.waitSignal(window.ways.started) as started:
        window.ways.find("aboard")
    click(qtbot, window.status.cancel)
    assert not started.args[0].running and place(window) is None and window.ways.banner.isHidden()


def test_a_route_that_no_longer_holds_is_told(qtbot, window):
    with qtbot.waitSignal(window.ways.answered):
        window.ways.find("work")
        window.workspace.do(SetSeen("s", "work", True))
    assert "no longer holds" in window.ways.banner.text()
    assert not window.workspace.play_route([Start("s"), Choose("pay")])
    assert "no longer holds after step 2" in window.status.notice.text()


LONG_ROUTE = [Start("s"), Next(), Next(), Next()] * 300


def test_a_long_route_is_played_while_the_window_goes_on(qtbot, window):
    with qtbot.waitCallback() as arrived:
        window.workspace.play_route(LONG_ROUTE, arrived)
        assert "250 of 1,200 steps" in window.status.notice.text()
    assert arrived.args == [True] and window.workspace.session.now.number == 1200


def test_back_stops_a_long_route(qtbot, window):
    told = []
    window.workspace.play_route(LONG_ROUTE, told.append)
    window.play_actions.back.trigger()
    QApplication.processEvents()
    assert not told and window.workspace.session.now.number == 248  # 249 is the silent start card.


def test_a_start_on_another_board_of_a_large_project_is_found_in_the_background(qtbot, tmp_path):
    crowd = [card(f"c{n}", board=f"crowd{n % 30}") for n in range(QUICK_TO_DECODE)]
    feed = write_feed(tmp_path / "far.ndjson", start("s", "go"), jump("go", "far"), npc("far", board="away"), *crowd)
    window = open_window(qtbot, feed)
    workspace = window.workspace
    with qtbot.waitSignal(workspace.moved):
        workspace.restart("far")
        assert workspace.session.now.number == 0
    assert (workspace.session.now.state.card, workspace.session.now.state.start) == ("far", "s")


def test_coverage_of_this_run_keeps_every_branch(qtbot, window):
    with qtbot.waitSignal(window.coverage.changed):
        pick(window, "View", "Coverage", "This run")
    assert "Board: 0 of 5 lines (0%)" in window.coverage.legend.text()
    window.workspace.do(Start("s"))
    window.workspace.do(Next())
    click(qtbot, button(window, "Start"))
    assert "Board: 2 of 5 lines (40%)  ·  Project: 2 of 5" in window.coverage.legend.text()
    assert window.coverage.coverage.wires == [("s", "gate"), ("gate", "hub"), ("hub", "work")]
    window.board.fit()
    shaded = window.board.grab(window.board.card_rect("aboard").toRect()).toImage()
    click(qtbot, window.coverage.legend.control("Close"))
    assert window.board.grab(window.board.card_rect("aboard").toRect()).toImage() != shaded


def test_coverage_of_a_folder_lists_bad_logs(qtbot, window, tmp_path):
    logs = tmp_path / "logs"
    logs.mkdir()
    good = Session(story(*FERRY, rules="plugin"))
    for command in (SetVariable("v.pass", True), Start("s"), Next(), Choose("wave"), Next()):
        good.do(command)
    write_log(logs / "good.playlog", good)
    old = Session(story(*FERRY[:4], npc("hub", "gone"), npc("gone")))
    old.do(Start("s"))
    old.do(Next())
    write_log(logs / "old.playlog", old)
    (logs / "torn.playlog").write_text("nonsense\n")
    pick(window, "View", "Coverage", "A folder")
    dialog = window.findChild(QFileDialog)
    with qtbot.waitSignal(window.coverage.changed):
        dialog.findChild(QLineEdit).setText(str(logs))
        dialog.accept()
    assert window.coverage.coverage.cards == ["s", "gate", "hub", "wave", "aboard"]
    assert ("aboard", "flow:end") in window.coverage.coverage.wires
    click(qtbot, window.coverage.legend.control("List 2 bad logs"))
    for part in ("2 logs in “logs”", "3 of 5 lines", "Counted in part: old.playlog", "Left out: torn.playlog"):
        assert part in window.coverage.legend.text()
