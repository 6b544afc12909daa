import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tarinoi_debugger.app.opening import SAMPLE
from tests import playbooks as p
from tests.gui.windows import dock, open_window, press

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


def test_the_key_for_why_shows_the_focus_even_if_why_has_it(qtbot):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5", "Space")
    page = dock(window, "Why").panel.page
    page.setFocus()
    press(qtbot, "7", modifier=CTRL)
    assert QApplication.focusWidget().parentWidget() is page.viewport()


def test_the_buttons_in_why_share_a_line_while_they_fit(qtbot):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5", "Space")
    page = dock(window, "Why").panel.page
    for width, beside in ((700, True), (200, False)):
        page.setFixedSize(width, 900)
        cure, find = (page.control(words).geometry() for words in ("Set pence", "Find a way"))
        assert (cure.top() == find.top(), cure.intersects(find)) == (beside, False)
