"""A run, and whatever the user is in the middle of, outlasts edits and restarts."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tarinoi_debugger.gui.features.logs.earlier_runs import EarlierRunsDialog
from tarinoi_debugger.gui.startup import first_window
from tarinoi_debugger.session.playlog.save import write_save
from tarinoi_debugger.session.run.edits import SetVariable
from tests.builders import function, npc, player, start, variable, write_feed
from tests.gui.windows import click, dock, pick, place, press, show
from tests.playing import send, session_of

ALT = Qt.KeyboardModifier.AltModifier
SHOP = (
    variable("coins", 3),
    variable("rounds", 0),
    function("Name", "string"),
    start("s", "hub", label="Shop"),
    npc("hub", "chat", "haggle", "buy", "bye"),
    player("chat", "news", do="Fn.tarinoi.IncrementCounter(Var.v.rounds, 1)"),
    player("haggle", "hub", y=1),
    player("buy", "hub", y=2, when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"),
    player("bye", "flow:end", y=3),
    npc("news", "hub"),
    start("t", "who", label="Door", y=9),
    npc("who", "flow:end", y=9, when='Fn.tarinoi.StringEquals(Fn.game.Name(), "Ann")'),
)
ADDED_LINE = npc("news", "more"), npc("more", "hub", text="And more.")


@pytest.fixture
def feed(tmp_path):
    return write_feed(tmp_path / "shop.ndjson", *SHOP)


@pytest.fixture
def window(qtbot, feed):
    return launch(qtbot, feed)


def launch(qtbot, source=None):
    return show(qtbot, first_window(source, None, None, False, None, interactive=True))


def edit(qtbot, window, feed, *changed):
    write_feed(feed, *SHOP, *changed)
    with qtbot.waitSignal(window.opener.carried):
        window.opener.follow_disk()


def panel(window, name):
    dock(window, name).take_focus()
    return dock(window, name).panel


def choices(window):
    """Of each branch, the current one first."""
    run = window.workspace.session
    ways = [[step.command for step in end.backward()][::-1] for end in (run.steps[-1], *run.branches)]
    return [[command.card for command in way if hasattr(command, "card")] for way in ways]


def play_on(qtbot, window, option):
    """Choose, and read on to the next menu."""
    press(qtbot, option)
    while window.workspace.session.now.state.phase.name == "LINE":
        press(qtbot, "Space")


def test_a_long_run_with_three_branches_outlasts_an_added_line_and_a_restart(qtbot, window, feed):
    press(qtbot, "F5", "Space")
    window.workspace.do(SetVariable("v.coins", 4))
    for length in (30, 60):
        while window.workspace.session.now.number < length:
            play_on(qtbot, window, "1")
        press(qtbot, "2")
        press(qtbot, "Left", modifier=ALT)
    while window.workspace.session.now.number < 104:
        play_on(qtbot, window, "1")
    press(qtbot, "Left", modifier=ALT)
    before, run = choices(window), window.workspace.session
    step, rounds = run.now.number, run.value("v.rounds")
    assert (len(before), step >= 100, place(window)) == (3, True, "hub")

    edit(qtbot, window, feed, *ADDED_LINE)
    timeline = panel(window, "Timeline")
    assert timeline.next_change.text() == f"◆ {rounds} changed"
    assert not window.logs.strip.isVisible()

    for _ in range(3):
        run = window.workspace.session
        assert choices(window) == before
        assert (run.now.number, place(window), run.following is None) == (step + rounds, "hub", False)
        assert (run.value("v.rounds"), run.value("v.coins")) == (rounds, 4)
        assert panel(window, "Timeline").next_change.text() == f"◆ {rounds} changed"
        window.close()
        window = launch(qtbot)
    assert len(list(window.logs.journal.folder().glob("*.playlog"))) == 1


def test_the_timeline_leads_to_each_change(qtbot, window, feed):
    press(qtbot, "F5", "Space")
    play_on(qtbot, window, "1")
    edit(qtbot, window, feed, *ADDED_LINE, player("haggle", "hub", y=1, text="Too dear."))
    timeline, met = panel(window, "Timeline"), []
    for _ in range(2):
        click(qtbot, timeline.next_change)
        met.append(timeline.steps.model().index(window.workspace.session.now.number - 1).data().split("◆ ")[1])
    assert met == ["Option reworded from “Line haggle.”", "New line"]


def test_the_mark_of_a_long_line_quotes_the_part_that_changed(qtbot, window, feed):
    opening = "Stand back from the edge. Nothing is moving tonight, but"
    edit(qtbot, window, feed, npc("news", "hub", text=f"{opening} it's the principle."))
    press(qtbot, "F5", "Space", "1")
    edit(qtbot, window, feed, npc("news", "hub", text=f"{opening} rules are rules."))
    assert [*window.workspace.session.changes.values()] == [["Reworded from “…tonight, but it's the principle.”"]]


def test_each_branch_keeps_its_own_marks_over_a_restart_until_another_edit(qtbot, window, feed):
    def marks():
        return {(step.number, step.state.card, *changes) for step, changes in window.workspace.session.changes.items()}

    press(qtbot, "F5", "Space", "1")
    press(qtbot, "Left", modifier=ALT)
    play_on(qtbot, window, "2")
    edit(qtbot, window, feed, npc("news", "hub", text="No news."))
    before = marks()
    assert [mark[1:] for mark in before] == [("news", "Reworded from “Line news.”")]
    play_on(qtbot, window, "1")
    window.close()
    window = launch(qtbot)
    assert marks() == before
    window.close()
    write_feed(feed, *SHOP)
    window = launch(qtbot)
    assert {mark[2:] for mark in marks()} == {("Reworded from “No news.”",)}


def test_a_run_stops_where_its_choice_is_gone_until_the_edit_is_undone(qtbot, window, feed):
    press(qtbot, "F5", "Space")
    for option in "121":
        play_on(qtbot, window, option)
    before = choices(window)
    edit(qtbot, window, feed, npc("hub", "chat", "bye"))
    assert choices(window) == [["s", "chat"]]
    assert "your run stops at step" in window.logs.strip.headline.text()
    edit(qtbot, window, feed)
    assert (choices(window), window.logs.strip.isVisible()) == (before, False)


def test_a_menu_of_one_is_no_difference_between_rules(qtbot, tmp_path):
    cards = start("s", "a"), npc("a", "only"), player("only", "b"), npc("b", "c"), npc("c", "flow:end")
    window = launch(qtbot, write_feed(tmp_path / "one.ndjson", *cards))
    press(qtbot, "F5")
    while place(window) != "c":
        press(qtbot, "1" if window.workspace.session.now.state.open_options else "Space")
    for rules in ("Plugin", "Guide"):
        with qtbot.waitSignal(window.opener.carried):
            pick(window, "Play", "Rules", rules)
        assert (place(window), window.logs.strip.isVisible(), window.workspace.session.changes) == ("c", False, {})


def test_earlier_runs_are_listed_by_dialogue_and_ending(qtbot, window, feed):
    press(qtbot, "F5", "Space")
    play_on(qtbot, window, "3")
    window.close()
    window = show(qtbot, first_window(feed, "t", None, False, None, interactive=True))
    pick(window, "Log", "Open an earlier run")
    qtbot.waitUntil(lambda: window.findChild(EarlierRunsDialog) is not None)
    listed = window.findChild(EarlierRunsDialog).list
    rows = {(row.text(0), row.text(3)) for row in map(listed.topLevelItem, range(2))}
    assert rows == {("Door", "Left at a question"), ("Shop", "Ended at “Line bye.”")}
    with qtbot.waitSignal(window.opener.carried):
        qtbot.keyClick(listed, Qt.Key.Key_Return)
    assert choices(window) == [["s", "bye"]]


def test_a_reload_keeps_what_is_being_typed(qtbot, window, feed):
    window.workspace.restart("t")
    qtbot.keyClicks(window.play.question.field, "An")
    stubs = panel(window, "Stubs")
    stubs.open_function("game.Name")
    stubs.editor.kind.setCurrentIndex(1)
    qtbot.keyClicks(stubs.editor.value, "Bo")
    edit(qtbot, window, feed, *ADDED_LINE)
    assert window.play.question.field.text() == "An"
    assert stubs.editor.isVisible()
    click(qtbot, stubs.editor.apply_button)
    assert window.workspace.session.now.world.stubs["game.Name"].returns == "Bo"

    rows = panel(window, "World").rows
    rows.triggered.emit("v.coins")
    qtbot.keyClicks(QApplication.focusWidget(), "1")
    edit(qtbot, window, feed, variable("added", 0))
    press(qtbot, "2", "Return")
    qtbot.waitUntil(lambda: (window.workspace.session.value("v.coins"), rows.keys[0]) == (12, "v.added"))

    window.find_box.activate("more")
    edit(qtbot, window, feed, *ADDED_LINE)
    assert window.find_box.results.isVisible()


def test_a_reload_keeps_each_panels_choice_and_closes_menus(qtbot, window, feed):
    press(qtbot, "F5", "Space", "1")
    press(qtbot, "Left", modifier=ALT)
    press(qtbot, "2")
    seen = panel(window, "Seen")
    qtbot.keyClick(seen.starts, Qt.Key.Key_Down)
    tree = panel(window, "Boards").tree
    tree.topLevelItem(0).setExpanded(False)
    branches = panel(window, "Timeline").branches
    branches.popup(window.pos())
    edit(qtbot, window, feed, *ADDED_LINE)
    assert not branches.isVisible()
    assert panel(window, "Seen").starts.currentText().startswith("Door")
    assert not panel(window, "Boards").tree.topLevelItem(0).isExpanded()


def test_a_save_loads_past_an_edit_and_leaves_the_chosen_world_alone(qtbot, window, feed, tmp_path):
    run = session_of(*SHOP)
    send(run, "set v.coins 1", "start s", "next")
    write_save(tmp_path / "poor.playsave", run)
    window.workspace.do(SetVariable("v.coins", 4))
    edit(qtbot, window, feed, player("bye", "flow:end", y=3, text="Farewell."))
    with qtbot.waitSignal(window.workspace.story_changed):
        window.logs.open(tmp_path / "poor.playsave")
    for _ in range(2):
        assert "Farewell." in window.play.page.text()
        assert "as it was in the save “poor.playsave”" in panel(window, "Why").page.text()
        window.close()
        window = launch(qtbot)
    pick(window, "Play", "Start afresh")
    assert window.workspace.session.value("v.coins") == 4
