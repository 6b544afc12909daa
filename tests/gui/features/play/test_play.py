import pytest
from PySide6.QtCore import Qt

from tarinoi_debugger.gui.widgets.page import PageControl
from tarinoi_debugger.story.commands import Next
from tests.builders import card, npc, player, start, write_feed
from tests.gui.desk import Desk, at_the_hub
from tests.gui.windows import open_window, press


@pytest.fixture
def hub(qtbot):
    return at_the_hub(qtbot)


def test_options_are_numbered_dimmed_or_ruled_out(hub):
    hub.press("1", Qt.Key.Key_Space, "1", Qt.Key.Key_Return)
    assert hub.play.page.text().splitlines()[-4:] == [
        "Line ask. spent",
        "Line pay. needs coins ≥ 5",
        "1 Line again. taken",
        "2 Line bye.",
    ]
    hub.click(hub.play, "2 Line bye.")
    assert "The end" in hub.play.page.text()


def test_effects_follow_their_line_and_both_switches_hide(hub):
    assert "Keeper Line hub.\n+ met: false → true" in hub.play.page.text()
    for switch in hub.play.actions():
        switch.trigger()
    assert "met" not in hub.play.page.text()
    assert "Line pay." not in hub.play.page.text()


def test_a_thousand_wires_are_capped_and_counted(qtbot):
    ids = [f"o{n}" for n in range(1000)]
    desk = Desk(qtbot, [start("s", *ids), *(player(id, y=n) for n, id in enumerate(ids))])
    assert "970 more options not shown" in desk.play.page.text()
    assert "980 more ways not shown" in desk.why.page.text()
    desk.click(desk.why, "Show more")
    assert "940 more ways not shown" in desk.why.page.text()
    desk.workspace.select("o900")
    assert "offered Line o900." in desk.why.page.text()
    assert len(desk.findChildren(PageControl)) < 60


def test_the_transcript_is_bounded_and_keeps_text_as_typed(qtbot):
    text = "<b>שלום</b> &amp; 日本語 👩‍👩‍👧"
    desk = Desk(qtbot, [start("s", "a"), npc("a", "b", text=text), npc("b", "a")])
    desk.workspace.do(*[Next()] * 400)
    first, *entries, last = desk.play.page.text().splitlines()
    assert first.startswith("Only the latest part")
    assert (len(entries), entries[-1], last) == (30, f"Keeper {text}", "Continue")
    assert desk.play.page.verticalScrollBar().value() == desk.play.page.verticalScrollBar().maximum()


@pytest.mark.parametrize(
    ("text", "told"), [("Go.", "“Go.”"), ("Go?", "“Go?”"), ("行け。", "“行け。”"), ("Go", "“Go”.")]
)
def test_a_sentence_has_one_full_stop(qtbot, tmp_path, text, told):
    documents = start("s", "a", label=text), card("a", "b"), npc("b", "flow:end")
    window = open_window(qtbot, write_feed(tmp_path / "story.ndjson", *documents))
    press(qtbot, "F10")
    assert f"Paused at {told}" in window.play.page.text().splitlines()
