"""Small screens, the text size, the large Play panel, and speakers' colours."""

from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QApplication

from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.gui.features.view.actions import remembered_text_size
from tarinoi_debugger.gui.shell.speaker_colors import speaker_color
from tarinoi_debugger.gui.shell.text_size import apply_text_size
from tarinoi_debugger.gui.widgets.page import PageControl
from tests.builders import npc, player, start, story
from tests.gui.windows import dock, open_window, pick, press

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def window(qtbot, qapp):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5", "Space")
    yield window
    apply_text_size(qapp, 100)


def options_in_sight(window):
    page = window.play.page
    whole = [each for each in page.findChildren(PageControl) if each.visibleRegion().boundingRect() == each.rect()]
    options = window.workspace.session.now.state.prompt.options
    return sum(any(option.text in each.accessibleName() for each in whole) for option in options)


@pytest.mark.parametrize("size", [(910, 450), (683, 325)], ids=["1366x768 at 150%", "at 200%"])
def test_on_a_small_screen_the_menu_and_find_are_in_sight(qtbot, window, size):
    window.resize(*size)
    qtbot.waitUntil(lambda: not dock(window, "World").panel.isVisible() and options_in_sight(window) == 4)
    assert window.size().toTuple() == size
    press(qtbot, "K", modifier=CTRL)
    qtbot.keyClicks(QApplication.focusWidget(), "Dot: One cup left")
    results = window.find_box.results
    qtbot.waitUntil(lambda: results.isVisible() and results.list.count() > 0)
    for part in (window.find_box, results):
        assert window.geometry().contains(QRect(part.mapToGlobal(QPoint()), part.size()))


def test_on_a_laptop_no_panel_scrolls_as_a_whole(qtbot, window):
    for name in ("Boards", "World", "Stubs", "Seen", "Why", "Timeline", "Problems", "Expectations"):
        dock(window, name).bring_forward()
        qtbot.wait(20)
        frame = dock(window, name).widget()
        assert dock(window, name).panel.isVisible() and frame.widget().size() == frame.viewport().size(), name


def test_one_key_gives_play_most_of_the_window_and_takes_it_back(qtbot, window):
    dock(window, "Boards").close()
    narrow = window.play.width()
    press(qtbot, "F11")
    qtbot.waitUntil(lambda: window.play.width() > 0.6 * window.width())
    assert not dock(window, "World").panel.isVisible()
    press(qtbot, "2", "Space", "F11")
    qtbot.waitUntil(lambda: window.play.width() == narrow)
    assert "Eight bars" in window.play.page.text()
    assert [dock(window, name).panel.isVisible() for name in ("World", "Boards")] == [True, False]


def test_the_text_grows_with_its_rows_and_its_size_is_remembered(qtbot, window):
    def heights():
        option = window.play.page.control("What do people hand in")
        return option.height(), dock(window, "World").panel.rows.rowHeight(0)

    normal = heights()
    press(qtbot, "Period", "Period", modifier=CTRL)
    qtbot.waitUntil(lambda: all(now > before for now, before in zip(heights(), normal, strict=True)))
    assert remembered_text_size() == 130
    pick(window, "View", "Text size", "Normal")
    qtbot.waitUntil(lambda: heights() == normal)


def test_the_samples_speakers_differ_in_colour(window):
    tale = window.workspace.story
    lines = [card for board in tale.boards for card in tale.cards(board) if card.speaker]
    inks = {card.speaker.name: speaker_color(tale, card) for card in lines}
    assert len(inks) >= 8 and all(a != b for a, b in combinations(inks.values(), 2))


def test_a_speaker_keeps_their_colour_when_lines_are_added(qapp):
    before = story(start("s", "a"), npc("a", "flow:end"))
    after = story(start("s", "p"), player("p", "new"), npc("new", "a"), npc("a", "flow:end"))
    assert speaker_color(before, before["a"]) == speaker_color(after, after["new"]) != speaker_color(after, after["p"])


@pytest.mark.parametrize("size", [(910, 490), (683, 360)], ids=["1366x768 at 150%", "at 200%"])
def test_on_a_small_screen_the_map_has_the_window_until_a_panel_is_needed(qtbot, window, size):
    window.resize(*size)
    qtbot.waitUntil(lambda: not dock(window, "World").panel.isVisible() and options_in_sight(window) == 4)
    QApplication.processEvents()
    before = window.stage.size()
    for needing_a_panel in (lambda: press(qtbot, "1"), lambda: pick(window, "Window", "Play"), None):
        press(qtbot, "M", modifier=CTRL)
        qtbot.waitUntil(lambda: window.stage.width() == size[0] and not window.play.isVisible())
        with qtbot.waitSignal(window.opener.carried):
            window.opener.reload()
        assert not window.play.isVisible()
        if needing_a_panel:
            needing_a_panel()
            assert window.play.isVisible()
            assert window.stage.map.isVisible()
        press(qtbot, "M", modifier=CTRL)
        qtbot.waitUntil(lambda: window.play.isVisible() and window.stage.size() == before)
