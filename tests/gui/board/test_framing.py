from itertools import combinations

import pytest
from PySide6.QtCore import QPointF, QRectF, Qt

from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.story.commands import Start
from tests.builders import npc, player, start, write_feed
from tests.gui.windows import open_window, pick, place, press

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


def test_following_play_keeps_the_users_zoom(qtbot):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5")
    press(qtbot, "Plus", "Plus", "Plus", modifier=CTRL)
    board = window.board
    chosen = board.camera.zoom
    assert chosen > 1
    for key in ("Space", "2", "Space", "Space"):
        press(qtbot, key)
        assert board.camera.zoom == pytest.approx(chosen)
        assert QRectF(board.rect()).contains(board.card_rect(place(window)).center())


@pytest.mark.parametrize("zoom", [0.4, 1])
def test_option_numbers_stay_apart_on_wires_that_run_together(qtbot, tmp_path, zoom):
    names = [f"option{number}" for number in range(8)]
    options = [player(name, "flow:end", x=700 + 300 * number, y=number) for number, name in enumerate(names)]
    feed = write_feed(tmp_path / "row.ndjson", start("s", "hub"), npc("hub", *names, x=300, y=400), *options)
    window = open_window(qtbot, feed)
    press(qtbot, "F5", "Space")
    overlay = window.board.overlay
    pills = [overlay.pill_rect(link, zoom) for link, label in overlay.labels.items() if label]
    assert len(pills) == 8 and not any(a.intersects(b) for a, b in combinations(pills, 2))


def test_arriving_at_a_boards_last_card_shows_what_leads_to_it(qtbot, tmp_path):
    chain = [npc(f"c{n}", f"c{n + 1}" if n < 9 else "flow:end", x=340 * n) for n in range(10)]
    window = open_window(qtbot, write_feed(tmp_path / "chain.ndjson", start("s", "c0", x=-340), *chain))
    window.board.setFixedSize(800, 400)
    window.workspace.talk("c9")
    assert all(QRectF(window.board.rect()).contains(window.board.card_rect(card)) for card in ("c8", "c9"))


def test_on_a_low_board_the_current_card_stays_above_the_caption(qtbot, tmp_path):
    feed = write_feed(tmp_path / "low.ndjson", start("s", "a"), npc("a", "flow:end", x=340, y=150))
    window = open_window(qtbot, feed)
    window.board.setFixedSize(400, 200)
    window.workspace.do(Start("s"), single=True)
    window.board.pan(QPointF(0, -1))
    press(qtbot, "Space")
    assert 200 - window.board.card_rect("a").bottom() >= 47 * window.board.camera.zoom
