from PySide6.QtCore import QRectF, Qt

from tarinoi_debugger.app.opening import SAMPLE
from tests.gui.windows import open_window, pick, press

CTRL = Qt.KeyboardModifier.ControlModifier


def test_five_options_fit_on_a_small_board_under_a_strip(qtbot):
    window = open_window(qtbot, SAMPLE)
    window.board.setFixedSize(757, 385)
    story = window.workspace.story
    window.workspace.show_board(next(key for key, board in story.boards.items() if board.label == "The Stacks"))
    pick(window, "Play", "Start")
    press(qtbot, "F8")
    options = window.workspace.session.now.state.prompt.options
    whole = QRectF(window.board.rect())
    assert [whole.contains(window.board.card_rect(option.card)) for option in options] == [True] * 5


def test_every_option_of_the_tours_menu_is_in_view_and_clear_of_the_minimap(qtbot):
    window = open_window(qtbot, SAMPLE)
    window.board.setFixedSize(757, 398)
    press(qtbot, "F5", "Space")
    board, options = window.board, window.workspace.session.now.state.prompt.options
    rects = [board.card_rect(option.card) for option in options]
    assert [QRectF(board.rect()).contains(rect) for rect in rects] == [True] * 4
    assert not any(rect.intersects(QRectF(board.minimap.geometry())) for rect in rects)


def test_another_project_does_not_inherit_the_zoom(qtbot):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, *["Minus"] * 6, modifier=CTRL)
    with qtbot.waitSignal(window.opener.arrived):
        pick(window, "File", "Open the sample playbook")
    press(qtbot, "F5")
    qtbot.waitUntil(lambda: window.board.camera.zoom > 0.6)
