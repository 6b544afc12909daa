import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from tarinoi_debugger.analysis.search.game.search import GameSearch
from tarinoi_debugger.session.playlog import write_log
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Choose, Next, Start
from tests.builders import npc, story, write_feed
from tests.gui.stories import FERRY
from tests.gui.windows import button, click, open_window, pick


@pytest.fixture
def window(qtbot, tmp_path):
    return open_window(qtbot, str(write_feed(tmp_path / "ferry.ndjson", *FERRY)))


def test_coverage_of_this_run_keeps_every_branch(qtbot, window):
    with qtbot.waitSignal(window.coverage.changed):
        pick(window, "View", "Coverage", "This run")
    assert "Board: 0 of 5 lines (0%)" in window.coverage.legend.text()
    window.workspace.do(Start("s"))
    window.workspace.do(Next())
    click(qtbot, button(window, "Start"))
    assert "Board: 2 of 5 lines (40%)  ·  Project: 2 of 5" in window.coverage.legend.text()
    assert window.coverage.coverage.wires == [("s", "gate"), ("gate", "hub"), ("hub", "work")]
    window.board.fit()
    shaded = window.board.grab(window.board.card_rect("aboard").toRect()).toImage()
    click(qtbot, window.coverage.legend.control("Close"))
    assert window.board.grab(window.board.card_rect("aboard").toRect()).toImage() != shaded


def test_coverage_of_a_folder_lists_bad_logs(qtbot, window, tmp_path):
    logs = tmp_path / "logs"
    logs.mkdir()
    good = Session(story(*FERRY, rules="plugin"))
    for command in (SetVariable("v.pass", True), Start("s"), Next(), Choose("wave"), Next()):
        good.do(command)
    write_log(logs / "good.playlog", good)
    old = Session(story(*FERRY[:4], npc("hub", "gone"), npc("gone")))
    old.do(Start("s"))
    old.do(Next())
    write_log(logs / "old.playlog", old)
    (logs / "torn.playlog").write_text("nonsense\n")
    pick(window, "View", "Coverage", "A folder")
    dialog = window.findChild(QFileDialog)
    with qtbot.waitSignal(window.coverage.changed):
        dialog.findChild(QLineEdit).setText(str(logs))
        dialog.accept()
    assert window.coverage.coverage.cards == ["s", "gate", "hub", "wave", "aboard"]
    assert ("aboard", "flow:end") in window.coverage.coverage.wires
    click(qtbot, window.coverage.legend.control("List 2 bad logs"))
    for part in ("2 logs in “logs”", "3 of 5 lines", "Counted in part: old.playlog", "Left out: torn.playlog"):
        assert part in window.coverage.legend.text()


def choose_file(window, path):
    (dialog,) = (each for each in window.findChildren(QFileDialog) if each.isVisible())
    dialog.findChild(QLineEdit).setText(str(path))
    dialog.accept()


def test_what_is_left_is_listed_and_planned_and_the_plan_leaves_nothing(qtbot, window, tmp_path):
    page, folder = window.plan.panel.page, tmp_path / "plan"
    folder.mkdir()
    pick(window, "Log", "What is left")
    qtbot.waitUntil(lambda: "Lines: 0 of 4 played (0%), 4 left, 1 never" in page.text())
    click(qtbot, page.control("4 left"))
    click(qtbot, page.control(window.workspace.story["aboard"].text))
    assert window.workspace.selected == "aboard"

    click(qtbot, page.control("Save as CSV"))
    with qtbot.waitSignal(window.workspace.notice):
        choose_file(window, tmp_path / "lines.csv")
    assert ",aboard,left," in (tmp_path / "lines.csv").read_text(encoding="utf-8-sig")

    click(qtbot, page.control("Write a plan"))
    choose_file(window, folder)
    qtbot.waitUntil(lambda: "The plan shows 4 lines" in page.text())
    click(qtbot, page.control("Open"))
    qtbot.waitUntil(lambda: window.workspace.session.now.number > 2)

    qtbot.waitUntil(lambda: "Count a folder" in page.text())
    click(qtbot, page.control("Count a folder"))
    choose_file(window, folder)
    qtbot.waitUntil(lambda: "Lines: 4 of 4 played (100%)" in page.text())
    assert "Write a plan" not in page.text()


def test_the_plan_takes_the_search_that_problems_made(qtbot, window, monkeypatch):
    checking = window.problems.checking
    with qtbot.waitSignal(checking.finished):
        checking.begin(workers=0)
    monkeypatch.delattr(GameSearch, "run")
    pick(window, "Log", "What is left")
    qtbot.waitUntil(lambda: "Lines: 0 of 4 played (0%), 4 left, 1 never" in window.plan.panel.page.text())


def test_what_is_left_shrinks_as_this_run_is_played(qtbot, window):
    with qtbot.waitSignal(window.coverage.changed):
        pick(window, "View", "Coverage", "This run")
    click(qtbot, window.coverage.legend.control("What is left?"))
    window.workspace.do(Start("s"))
    window.workspace.do(Next())
    qtbot.waitUntil(
        lambda: "Lines: 2 of 4 played (50%), 2 left, 1 never shown Counting this run." in window.plan.panel.page.text()
    )
