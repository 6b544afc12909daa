import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from tests.builders import function, npc, player, start, variable, write_feed
from tests.gui.windows import click, dock, open_window, pick, press

TEXT = """\
[DEBUG] [Tarinoi] card 'far' is shown_once and already seen
[ERROR] [Tarinoi] card 'hub' in 'board' leads nowhere
[WARN]  [Tarinoi] card 'gone' is not a line
[DEBUG] [Tarinoi] card 'far' is shown_once and already seen
"""


@pytest.fixture
def window(qtbot, tmp_path):
    cards = start("s", "hub"), npc("hub", text="Well <b>now</b>."), npc("far", text="Far away.", board="other")
    return open_window(qtbot, write_feed(tmp_path / "story.ndjson", *cards))


def paste(qtbot, window, text, signal=None):
    QApplication.clipboard().setText(text)
    with qtbot.waitSignal(signal or window.console.panel.filled):
        press(qtbot, "V", modifier=Qt.KeyboardModifier.ControlModifier)


def test_pasted_text_lists_cards_that_are_a_click_from_the_board(qtbot, window):
    paste(qtbot, window, TEXT)
    page = window.console.panel.page
    assert dock(window, "Console").isVisible()
    assert window.workspace.selected == "hub"
    wanted = ["Far away.", "2 times, lines 1 to 4", "Keeper: Well <b>now</b>.", "No wire", "Card gone is not in this"]
    places = [page.text().index(words) for words in wanted]
    assert places == sorted(places)
    click(qtbot, page.control("Far away."))
    assert (window.workspace.board, window.workspace.selected) == ("other", "far")
    click(qtbot, page.control("hide notes"))
    assert "Far away." not in page.text()


def test_a_stray_paste_keeps_the_list_and_a_text_field_keeps_its_paste(qtbot, window):
    paste(qtbot, window, TEXT)
    paste(qtbot, window, "milk", window.workspace.notice)
    assert "No wire" in window.console.panel.page.text()
    pick(window, "View", "Find")
    press(qtbot, "V", modifier=Qt.KeyboardModifier.ControlModifier)
    assert window.find_box.text() == "milk"


def test_a_long_file_opens_at_its_dead_end_and_turns_pages(qtbot, window, tmp_path):
    path = tmp_path / "Player.log"
    path.write_text("".join(f"[WARN] [Tarinoi] oddity {number}.\n" for number in range(150)) + TEXT)
    with qtbot.waitSignal(window.console.panel.filled):
        window.console.panel.open(path)
    page = window.console.panel.page
    assert "No wire" in page.text()
    click(qtbot, page.control("100 earlier messages"))
    assert "oddity 0." in page.text()
    assert "53 later messages" in page.text()


def test_a_missing_file_is_explained(qtbot, window, tmp_path):
    window.console.panel.open(tmp_path / "none.log")
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None)
    assert "none.log: cannot read it" in window.findChild(QMessageBox).text()


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("nothing follows card 'hub' — all 2 possible continuation(s) were ruled out", "conditions_false"),
        ("Card 'roll' has no pin '', which its output selector returned.", "selector_mismatch"),
    ],
)
def test_a_way_to_a_dead_end_goes_into_it(qtbot, tmp_path, message, cause):
    cards = [
        start("s", "calm", "angry"),
        player("calm", "hub"),
        player("angry", "detour", y=1),
        npc("detour", "hub", do="Fn.tarinoi.SetFlag(Var.v.angry)"),
        npc("hub", "roll", "never"),
        npc("roll", "pass>>never", when="!Var.v.angry", output_selector="Fn.game.Roll()"),
        npc("never", "flow:end", when="false"),
        variable("angry", False),
        function("Roll", "string"),
    ]
    window = open_window(qtbot, write_feed(tmp_path / "story.ndjson", *cards))
    paste(qtbot, window, f"[ERROR] [Tarinoi] {message}")
    with qtbot.waitSignal(window.ways.answered, timeout=20_000):
        click(qtbot, window.console.panel.page.control("Find a way here"))
    assert window.workspace.session.now.state.prompt.cause == cause
