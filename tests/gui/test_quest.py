"""The sample's quest, played and mended by clicks and keys."""

import json
import shutil
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.story.commands import Choose
from tests.gui.features.problems.test_expectations import checked, expect, verdicts
from tests.gui.features.problems.test_problems import cards, click_row
from tests.gui.windows import click, open_window, place, press, talk_to

ENDING, GIVE_TEA = "zWNy2fHIjhTCL6fOzSpSa", "gwKnNFnick37PjGKqSryO"
ONE_CUP_LEFT, DRY = "M1urhtgwxHb8KFC5nNNmE", "zrGmjG2OC6rdZYZf9WFi2"


def choose(qtbot, window, words):
    click(qtbot, window.play.page.control(words))


def fetch_the_tea(qtbot, window):
    talk_to(qtbot, window, "bench")
    press(qtbot, "Space", "Space")
    choose(qtbot, window, "I'll find her")
    press(qtbot, "Space")
    talk_to(qtbot, window, "parcels")
    press(qtbot, "Space", "Space", "Space")
    talk_to(qtbot, window, "tea urn")
    press(qtbot, "Space", "1", "Space")


def let_dot_find_another_cup(project):
    [file] = [each for each in project.rglob("*.json") if ONE_CUP_LEFT in each.read_text(encoding="utf-8")]
    documents = json.loads(file.read_text(encoding="utf-8"))
    holding = 'Fn.tarinoi.StringEquals(Var.glove.tea, "in your hand")'
    for card, condition in ((ONE_CUP_LEFT, f"!{holding}"), (DRY, holding)):
        documents[card]["payload"]["input_pin"]["condition"] = condition
    file.write_text(json.dumps(documents), encoding="utf-8")


def test_the_quest_is_played_through_five_visits_in_one_world(qtbot):
    window = open_window(qtbot, SAMPLE)
    fetch_the_tea(qtbot, window)
    talk_to(qtbot, window, "signal box")
    press(qtbot, "F8")
    assert "The man on the bench something new" in window.play.page.text()
    choose(qtbot, window, "The man on the bench")
    press(qtbot, "F8")
    assert place(window) == ENDING and window.workspace.session.value("glove.shillings") == 1
    said = window.play.page.text()
    assert "Visit 1 · “Climb to the signal box”" in said and "Visit 2 · “The man on the bench”" in said


def test_a_stuck_run_is_told_at_which_step_the_quest_was_lost(qtbot):
    window = open_window(qtbot, SAMPLE)
    fetch_the_tea(qtbot, window)
    talk_to(qtbot, window, "guard")
    press(qtbot, "Space")
    choose(qtbot, window, "You look frozen")
    talk_to(qtbot, window, "signal box")
    press(qtbot, "K", modifier=Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(QApplication.focusWidget(), "Narrator: He takes the footbridge")
    qtbot.waitUntil(lambda: window.find_box.results.list.count() > 0)
    press(qtbot, "Return")
    press(qtbot, "G", modifier=Qt.KeyboardModifier.ControlModifier)
    lost = next(step.number for step in window.workspace.session.steps if step.command == Choose(GIVE_TEA))
    qtbot.waitUntil(lambda: f"impossible at step {lost}," in window.ways.banner.text(), timeout=30_000)


def test_an_ending_that_must_stay_reachable_is_lost_at_the_guard_and_holds_after_an_edit(qtbot, tmp_path):
    project = Path(shutil.copytree(SAMPLE, tmp_path / "sample"))
    window = checked(qtbot, project)
    problems = window.problems.dock.panel
    expect(qtbot, window, ENDING, "Must stay reachable")
    assert [verdict for _, verdict in verdicts(qtbot, window)] == ["broken"]

    click(qtbot, window.problems.summary)
    qtbot.waitUntil(lambda: cards(problems, "broken") == [GIVE_TEA])
    click_row(qtbot, problems, [row.kind for row in problems.table.rows].index("broken"), twice=True)
    chosen = [step.command for step in window.workspace.session.steps if isinstance(step.command, Choose)]
    assert chosen[-1] == Choose(GIVE_TEA) and window.workspace.session.value("glove.tea") == "drunk"
    here = place(window)

    with qtbot.waitSignal(window.workspace.story_changed, timeout=30_000):
        let_dot_find_another_cup(project)
    assert [verdict for _, verdict in verdicts(qtbot, window)] == ["met"]
    assert place(window) == here
    talk_to(qtbot, window, "tea urn")
    press(qtbot, "Space", "1")
    assert window.workspace.session.value("glove.tea") == "in your hand"
