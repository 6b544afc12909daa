import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog

from tests.builders import draft, npc, player, write_feed
from tests.cli.test_diff import CARDS, NO_KEY, edited
from tests.gui.windows import click, dock, open_window, pick, place
from tests.sources.repositories import git


@pytest.fixture
def feed(tmp_path):
    return write_feed(tmp_path / "story.ndjson", *CARDS)


def reviewed(qtbot, window, words):
    qtbot.waitUntil(lambda: words in dock(window, "Changes").panel.page.text(), timeout=30_000)
    return dock(window, "Changes").panel.page


def showing_changes(qtbot, feed):
    window = open_window(qtbot, feed)
    pick(window, "Problems", "What changed")
    return window


def edit(qtbot, window, feed, *documents):
    write_feed(feed, *documents)
    with qtbot.waitSignal(window.opener.changed):
        pick(window, "File", "Reload")


def play(qtbot, window, words="Play to it"):
    with qtbot.waitSignal(window.comparing.played):
        click(qtbot, dock(window, "Changes").panel.page.control(words))


def compare_with(window, title):
    next(
        each for each in dock(window, "Changes").panel.menu.actions() if each.text().replace("&", "").startswith(title)
    ).trigger()


def changes_on(window, board):
    (row,) = dock(window, "Boards").panel.tree.findItems(board, Qt.MatchFlag.MatchExactly)
    return row.data(0, Qt.ItemDataRole.AccessibleDescriptionRole)


def test_edit_a_draft_see_the_line_that_it_cuts_off_and_play_to_it(qtbot, feed):
    window = showing_changes(qtbot, feed)
    reviewed(qtbot, window, "Nothing has changed.")
    edit(qtbot, window, feed, *CARDS, draft(NO_KEY))
    page = reviewed(qtbot, window, "cut off House › “Line unlock.”, and 1 more line behind it")
    assert "committed layer" in dock(window, "Changes").panel.against.text()
    assert "logic changed Board › “Line search.”" in page.text() and "now Fn.tarinoi.ClearFlag" in page.text()
    assert (changes_on(window, "Board"), changes_on(window, "House")) == ("1 change", "2 changes")

    play(qtbot, window)
    steps = window.workspace.session.steps
    assert window.workspace.session.now.state.start == "door"
    assert "search" in {step.state.card for step in steps} and "unlock" not in {step.state.card for step in steps}
    assert dock(window, "Why").isVisible() and "Line unlock." in dock(window, "Why").panel.page.text()

    click(qtbot, page.control("“Line search.”"))
    assert window.workspace.selected == "search"
    assert window.workspace.changes.edited == {"search": "logic changed"}
    dock(window, "Changes").close()
    assert changes_on(window, "House") is None and not window.workspace.changes.edited


def test_what_came_while_the_window_was_closed_is_listed_until_it_is_marked_as_seen(qtbot, feed):
    window = showing_changes(qtbot, feed)
    reviewed(qtbot, window, "Nothing has changed.")
    window.close()
    write_feed(feed, *edited(player("leave", "wave", y=100, board="house"), npc("wave", board="house")))
    window = showing_changes(qtbot, feed)
    page = reviewed(qtbot, window, "new error Dead end: House › “Line wave.”")
    assert "can be shown House › “Line wave.”" in page.text()
    play(qtbot, window)
    assert place(window) == "wave"

    click(qtbot, dock(window, "Changes").panel.seen)
    reviewed(qtbot, window, "Nothing has changed.")
    edit(qtbot, window, feed, *CARDS)
    assert "removed House › “Line wave.”" in reviewed(qtbot, window, "fixed Dead end").text()
    play(qtbot, window, "Play the old way")
    assert window.workspace.session.now.state.prompt.cause == "flow_end"


def test_a_reload_before_the_panel_is_first_opened_is_not_missed(qtbot, feed):
    window = open_window(qtbot, feed)
    edit(qtbot, window, feed, *edited(NO_KEY))
    pick(window, "Window", "Changes")
    reviewed(qtbot, window, "2 lines can no longer be shown")


def test_an_edit_made_before_the_first_look_is_found_from_the_empty_list(qtbot, feed, tmp_path):
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "First")
    window = showing_changes(qtbot, write_feed(feed, *edited(NO_KEY)))
    page = reviewed(qtbot, window, "For an edit made before then")
    click(qtbot, page.control("choose an older version"))
    assert QApplication.activePopupWidget() is dock(window, "Changes").panel.menu
    qtbot.keyClick(dock(window, "Changes").panel.menu, "g")
    reviewed(qtbot, window, "2 lines can no longer be shown")
    assert "the last Git commit" in dock(window, "Changes").panel.against.text()


def test_a_revision_and_another_source(qtbot, feed, tmp_path):
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "First")
    window = showing_changes(qtbot, write_feed(feed, *edited(NO_KEY)))
    for revision, words in (("nowhere", "knows no revision"), ("HEAD", "2 lines can no longer be shown")):
        compare_with(window, "A Git revision")
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, QInputDialog)
        dialog.setTextValue(revision)
        dialog.accept()
        reviewed(qtbot, window, words)

    other = write_feed(tmp_path / "other.ndjson", *edited(NO_KEY, npc("inside", "flow:end", board="house", text="Hi.")))
    compare_with(window, "Another file")
    window.findChild(QFileDialog).fileSelected.emit(str(other))
    reviewed(qtbot, window, "Line: was Hi.; now Line inside.")
