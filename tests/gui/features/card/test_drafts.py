import pytest

from tarinoi_debugger.analysis.lint import lint
from tests.builders import draft, npc, start, story, write_feed
from tests.gui.windows import button, click, dock, open_window, pick, place

ROWS = [
    start("s", "a"),
    npc("a", "flow:end", text="The <b>ferry</b> costs five coins.", x=300),
    draft(npc("a", "new", text="The <b>ferry</b> costs nine coins.", x=300, once=True)),
    draft(npc("new", "flow:end", x=600)),
    npc("moved", "flow:end"),
    draft(npc("moved"), is_moved=True),
    draft(npc("moved", "flow:end", board="far")),
    npc("lone", "flow:end", y=200),
    draft(npc("lone"), is_tombstone=True),
]


@pytest.fixture
def window(qtbot, tmp_path):
    return open_window(qtbot, write_feed(tmp_path / "p.ndjson", *ROWS))


def card_view(window, card):
    dock(window, "Card").raise_()
    window.workspace.reveal(card)
    return dock(window, "Card").panel.view


def test_committed_stands_beside_draft(window):
    view = card_view(window, "a")
    assert "Line\nThe <b>ferry</b> costs five coins.\nThe <b>ferry</b> costs nine coins." in view.toPlainText()
    assert "Shown once\nno\nyes" in view.toPlainText()
    assert view.document().find("five").charFormat().fontStrikeOut()
    assert "Committed\nDraft\nBoard\nBoard\nFar\n" in card_view(window, "moved").toPlainText()
    assert "no committed version" in card_view(window, "new").toPlainText()
    assert "Committed\nDraft" not in card_view(window, "s").toPlainText()


def test_the_switch_replays_the_run_on_the_other_layer(qtbot, window):
    click(qtbot, button(window, "Start"))
    assert "nine coins" in window.play.page.text()
    pick(window, "Play", "Drafts", "Committed only")
    qtbot.waitUntil(lambda: "five coins" in window.play.page.text())
    assert place(window) == "a"


@pytest.mark.parametrize("rules", ["guide", "plugin"])
def test_a_hidden_card_is_reported_with_nothing_wired_to_it(rules):
    assert [each.card for each in lint(story(*ROWS, rules=rules)) if each.code == "uncommitted_deletion"] == ["lone"]


def test_problems_lists_the_hidden_card(qtbot, window):
    window.problems.checking.begin(0)
    qtbot.waitUntil(lambda: "not committed" in "".join(window.workspace.problems.sentences("lone")))
