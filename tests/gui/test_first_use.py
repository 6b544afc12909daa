"""A writer's first hour, on a small screen: the keys stay with play, and nothing is hidden or said twice."""

import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QDialog, QTabBar

from tarinoi_debugger.analysis.findings import DEAD_END, Finding
from tarinoi_debugger.app.opening import SAMPLE, SAMPLE_PLAYBOOK
from tarinoi_debugger.app.problem_list import ProblemList, listed
from tarinoi_debugger.gui.shell.tasks import Task
from tests import playbooks as p
from tests.builders import npc, player, start, story, write_feed
from tests.gui.windows import click, dock, open_window, pick, press

CTRL = Qt.KeyboardModifier.ControlModifier
FENCED = "\u2068{}\u2069".format


def steps(window):
    model = dock(window, "Timeline").panel.steps.model()
    return [model.index(row).data() for row in range(model.rowCount())]


def click_tab(qtbot, window, name):
    for bar in window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
        for index in range(bar.count()):
            if bar.isVisible() and bar.tabText(index) == name:
                qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(index).center())
    qtbot.waitUntil(dock(window, name).panel.isVisible)


@pytest.mark.parametrize(("left", "entered"), [("World", "Seen"), ("Stubs", "World"), ("Watch", "Timeline")])
def test_space_plays_on_after_the_panel_with_the_keyboard_is_put_away(qtbot, left, entered):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5")
    dock(window, left).take_focus()
    click_tab(qtbot, window, entered)
    press(qtbot, "Space")
    assert window.status.waiting.text().startswith("Waiting for your choice")


def test_the_export_key_works_in_a_text_field(qtbot):
    window = open_window(qtbot, SAMPLE)
    dock(window, "Boards").take_focus()
    press(qtbot, "E", modifier=CTRL)
    assert [each.windowTitle() for each in window.findChildren(QDialog) if each.isVisible()] == ["Export board"]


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


def test_why_keeps_to_the_way_that_was_cured(qtbot):
    window = open_window(qtbot, SAMPLE)
    press(qtbot, "F5", "Space", "2")
    page = dock(window, "Why").panel.page
    assert "next Lost Property." in page.text()
    press(qtbot, "Space", "Space")
    click(qtbot, page.control("Set pence to 5"))
    assert "✓ NumberAtLeast(pence = 5, 5)" in page.text().replace("\xa0", " ")


@pytest.mark.parametrize(
    ("between", "line", "told"),
    [
        (False, "Yes", ["3 chose: Yes"]),
        (False, "Gladly", ["3 chose: Yes  →  Ada: Gladly"]),
        (True, "Yes", ["3 chose: Yes · do(“nod”)", "4 line: Ada: (the chosen words)"]),
    ],
)
def test_the_timeline_has_an_option_and_its_line_once_each(qtbot, tmp_path, between, line, told):
    nodes = p.choice(p.option(1 if between else 2, "Yes")), p.control(p.do("nod"), to=2), p.line(line, to=3), p.end()
    window = open_window(qtbot, p.write_playbook(tmp_path, p.playbook(*nodes)))
    press(qtbot, "F5", "1")
    assert steps(window)[2:] == told


def test_the_timeline_names_an_effect_once(qtbot):
    window = open_window(qtbot, SAMPLE_PLAYBOOK)
    press(qtbot, "F5", *["Space"] * 3, "1", *["Space"] * 3)
    assert "".join(steps(window)).count("push off") == 1


def test_arabic_keeps_its_punctuation_beside_our_words(qtbot, tmp_path):
    documents = start("s", "a", label="ابدأ!"), npc("a", "b", text="نعم!", x=300), player("b", text="لا.", x=600)
    window = open_window(qtbot, write_feed(tmp_path / "story.ndjson", *documents))
    press(qtbot, "F5")
    assert steps(window) == [f"1 start: Visit 1 · {FENCED('ابدأ!')}", f"2 line: Keeper: {FENCED('نعم!')}"]
    assert dock(window, "Boards").panel.tree.topLevelItem(0).child(0).text(0) == f"▶ {FENCED('ابدأ!')}"
    for name in ("Seen", "Card"):
        dock(window, name).take_focus()
    assert FENCED("نعم!") in dock(window, "Seen").panel.rows.model().index(0).data()
    assert FENCED("لا.") in dock(window, "Card").panel.view.toPlainText()


def test_a_narrow_row_of_problems_says_what_is_wrong(qtbot):
    window = open_window(qtbot, SAMPLE)
    window.problems.checking.begin(0)
    click(qtbot, window.problems.summary)
    table = window.problems.panel.table
    qtbot.waitUntil(lambda: any(row.kind == "warning" for row in table.rows), timeout=30_000)
    warning = [row.kind for row in table.rows].index("warning")
    assert table.model().index(warning, 1).data().startswith("The Stacks  ·  In Godot, Unity and Unreal")


def test_dead_ends_are_listed_by_place_whichever_is_found_first():
    told = story(start("s", "a", "b"), npc("a"), npc("b"))
    found = [listed(told, Finding(DEAD_END, "error", card, "Stuck.")) for card in "ba"]
    assert [row.finding.card for row in ProblemList(found).rows] == ["a", "b"]


def test_find_answers_its_first_key_once_the_project_has_been_checked(qtbot):
    window = open_window(qtbot, SAMPLE)
    with qtbot.waitSignal(window.problems.checking.finished):
        window.problems.checking.begin(0)
    qtbot.waitUntil(lambda: not any(task.running for task in window.find_box.findChildren(Task)))
    qtbot.keyClicks(window.find_box, "t")
    assert window.find_box.results.list.count()
