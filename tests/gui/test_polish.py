"""What a first use of the window trips over."""

import pytest
from PySide6.QtCore import QSize

from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.gui.shell.theme import isolate_quotes
from tests.builders import card, npc, start, write_feed
from tests.gui.windows import dock, open_window, press


def test_the_buttons_in_why_share_a_line_while_they_fit(qtbot):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5", "Space")
    page = dock(window, "Why").panel.page
    for width, beside in ((700, True), (200, False)):
        page.setFixedSize(width, 900)
        cure, find = (page.control(words).geometry() for words in ("Set pence", "Find a way"))
        assert (cure.top() == find.top(), cure.intersects(find)) == (beside, False)


def test_a_screen_no_larger_than_the_window_leaves_no_room_for_its_frame(qtbot, monkeypatch):
    window = open_window(qtbot, SAMPLE)
    monkeypatch.setattr("tarinoi_debugger.gui.window.ROOMY_SIZE", QSize(window.screen().availableSize()))
    window.restore_layout()
    assert window.isMaximized()


@pytest.mark.parametrize(
    ("text", "told"), [("Go.", "“Go.”"), ("Go?", "“Go?”"), ("行け。", "“行け。”"), ("Go", "“Go”.")]
)
def test_a_sentence_has_one_full_stop(qtbot, tmp_path, text, told):
    documents = start("s", "a", label=text), card("a", "b"), npc("b", "flow:end")
    window = open_window(qtbot, write_feed(tmp_path / "story.ndjson", *documents))
    press(qtbot, "F10")
    assert f"Paused at {told}" in window.play.page.text().splitlines()


def test_quoted_arabic_keeps_its_punctuation():
    assert isolate_quotes("From “Go!” to “نعم!”.") == "From “Go!” to “\u2068نعم!\u2069”."
