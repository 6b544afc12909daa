"""After the first hour: what one project, step or search leaves behind must not get in the way of the next."""

import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from tarinoi_debugger.app.opening import SAMPLE, SAMPLE_PLAYBOOK
from tests import playbooks as p
from tests.gui.windows import click, dock, open_window, pick, press

CTRL = Qt.KeyboardModifier.ControlModifier


def click_where_it_shows(qtbot, widget):
    """Through the window, so that whatever lies on top gets the click."""
    window = widget.window()
    qtbot.mouseClick(window.windowHandle(), Qt.MouseButton.LeftButton, pos=widget.mapTo(window, widget.rect().center()))


@pytest.mark.parametrize("lines_before", range(4))
def test_a_link_in_a_row_can_be_clicked_whatever_the_page_showed_before(qtbot, tmp_path, lines_before):
    lines = [p.line(f"Line {number}", to=number + 1) for number in range(lines_before)]
    ring = p.control(p.do("ring"), to=lines_before + 1)
    nodes = *lines, ring, p.line("Hello", to=lines_before + 2), p.end()
    window = open_window(qtbot, p.write_playbook(tmp_path, p.playbook(*nodes)))
    press(qtbot, "F5", *["Space"] * (lines_before + 1), "F5", *["Space"] * lines_before)
    click_where_it_shows(qtbot, window.play.page.control("make it fail"))
    assert window.status.waiting.text().startswith("An effect failed")


@pytest.mark.parametrize(("key", "said"), [("F8", "No breakpoint was hit"), ("1", "There is no option 1")])
def test_what_is_said_of_a_step_goes_with_the_next_move(qtbot, key, said):
    window = open_window(qtbot, SAMPLE)
    dock(window, "Play").take_focus()
    press(qtbot, "F5", key)
    assert window.status.notice.text().startswith(said)
    press(qtbot, "Z", modifier=CTRL)
    assert window.status.notice.text() == ""


def test_space_plays_on_after_starting_from_a_text_field(qtbot):
    window = open_window(qtbot, SAMPLE)
    dock(window, "Boards").panel.filter.setFocus()
    press(qtbot, "F5", "Space")
    assert window.status.waiting.text().startswith("Waiting for your choice")


def test_leaving_find_after_a_click_gives_the_board_the_keyboard(qtbot):
    window = open_window(qtbot, SAMPLE)
    click(qtbot, window.find_box)
    press(qtbot, "Escape")
    assert QApplication.focusWidget() is window.board


def test_another_project_opens_with_no_filters(qtbot):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5")
    fields = [window.find_box]
    for name in ("Boards", "Seen", "Stubs", "World", "Problems"):
        dock(window, name).take_focus()
        fields.append(dock(window, name).panel.findChild(QLineEdit))
        qtbot.keyClicks(fields[-1], "pe")
    window.find_box.setText("pe")
    with qtbot.waitSignal(window.opener.arrived):
        window.opener.open(SAMPLE_PLAYBOOK)
    assert [field.text() for field in fields] == [""] * 6


def test_the_key_for_why_shows_the_focus_even_if_why_has_it(qtbot):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5", "Space")
    page = dock(window, "Why").panel.page
    page.setFocus()
    press(qtbot, "7", modifier=CTRL)
    assert QApplication.focusWidget().parentWidget() is page.viewport()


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
