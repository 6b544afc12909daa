import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from tarinoi_debugger.session.run.edits import SetSeen, SetVariable
from tarinoi_debugger.story.commands import Choose, Start
from tests.builders import write_feed
from tests.gui.stories import FERRY
from tests.gui.windows import button, click, dock, open_window, place, press

CONTROL = Qt.KeyboardModifier.ControlModifier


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


def test_a_way_goes_on_from_the_run_and_its_assumptions_do_not_stick(qtbot, window):
    workspace = window.workspace
    workspace.do(SetVariable("v.coins", 1))
    workspace.do(Start("s"))
    old = workspace.session.now
    ask_by_menu(qtbot, window, "aboard")
    assert place(window) == "aboard" and workspace.session.is_on_branch(old)
    assert f"on from step {old.number} of your run" in window.ways.banner.text()
    assert "“<b>Aboard</b>”" in window.ways.banner.text()
    assert "the game sets v.pass to true before visit 2" in window.ways.banner.text()
    click(qtbot, button(window, "Back"))
    assert place(window) == "wave"
    click(qtbot, button(window, "Start afresh"))
    assert (workspace.session.value("v.pass"), workspace.session.value("v.coins")) == (False, 1)
    workspace.do(SetVariable("v.coins", 2))
    assert window.ways.banner.isHidden()


def test_why_leads_to_the_condition_that_can_never_hold(qtbot, window):
    window.workspace.do(Start("s"))
    window.workspace.select("pay")
    with qtbot.waitSignal(window.ways.answered):
        click(qtbot, dock(window, "Why").panel.page.control("Find a way here"))
    banner = window.ways.banner
    assert "“coins ≥ 5”" in banner.text() and place(window) == "hub"
    window.workspace.select(None)
    click(qtbot, banner.control("Show the card"))
    assert window.workspace.selected == "pay"
    with qtbot.waitSignal(window.ways.answered):
        click(qtbot, banner.control("Let the game set any variable"))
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
    with qtbot.waitSignal(window.console.panel.filled):
        window.console.panel.show_text("[ERROR] [Tarinoi] card 'aboard' in 'board' leads nowhere")
    with qtbot.waitSignal(window.ways.answered):
        click(qtbot, window.console.panel.page.control("Find a way here"))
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
