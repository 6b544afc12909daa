"""Playbooks in the whole window, by clicks and keys."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from tarinoi_debugger.analysis.find.index import FindIndex
from tarinoi_debugger.app.opening import SAMPLE, SAMPLE_PLAYBOOK
from tarinoi_debugger.gui.board.menu import fill_card_menu
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.startup import first_window
from tarinoi_debugger.gui.widgets.rows import LONGEST_TEXT
from tarinoi_debugger.gui.widgets.speech import speech
from tarinoi_debugger.story.events import Cause
from tests import playbooks as p
from tests.gui.windows import button, click, dock, open_window, pick, place, press, show


@pytest.fixture
def opened(qtbot, tmp_path):
    return lambda *nodes, **fields: open_window(qtbot, p.write_playbook(tmp_path, p.playbook(*nodes, **fields)))


def panel(window, name):
    dock(window, name).take_focus()
    return dock(window, name).panel


def toggle(qtbot, window, key):
    rows = panel(window, "World").rows
    spot = rows.visualRect(rows.index_of(key)).adjusted(0, 0, -20, 0)
    qtbot.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, pos=(spot.topRight() + spot.bottomRight()) / 2)


def toss():
    arms = p.chance(1, 30), p.chance(2, 0), p.chance(3, when="lucky")
    return p.random_choice(*arms), p.line("Heads", to=0), p.line("Edge", to=0), p.line("Tails", to=0)


def test_the_sample_opens_from_the_menu_and_plays_to_its_end_by_keys(qtbot):
    window = open_window(qtbot, SAMPLE)
    with qtbot.waitSignal(window.opener.arrived):
        pick(window, "File", "Open the sample playbook")
    press(qtbot, "F5", *["Space"] * 3, "1", *["Space"] * 3, "1", "Space", "3", *["Space"] * 3, "1", *["Space"] * 4)
    assert window.workspace.session.now.state.prompt.cause is Cause.FLOW_END
    assert "Leave the birch" in window.play.page.text()


def test_the_samples_bug_goes_as_documented(qtbot):
    window = open_window(qtbot, SAMPLE_PLAYBOOK)
    for key in ("HasTicket", "HasTwopence"):
        toggle(qtbot, window, key)
    press(qtbot, "F5", *["Space"] * 3)
    assert window.workspace.session.now.state.prompt.text.startswith("Fare's paid")
    assert "Choice: Here's my ticket." in panel(window, "Why").page.text()


def test_speech_has_its_styles_and_markup_in_it_stays_text(qtbot, opened):
    parts = "<b>*x*</b> ", p.styled("bold", p.styled("italic", p.query("who"))), p.link("a.md", " map"), p.tag("shy")
    window = opened(p.line(*parts, p.image("b.png", "gull"), to=1), p.end())
    press(qtbot, "F5")
    said = window.workspace.session.now.state.prompt
    runs = {run.text: run for run in speech(said.text, said.runs, colors().text)}
    assert (runs["who"].bold, runs["who"].italic, runs["who"].shaded) == (True, True, True)
    assert runs[" map"].underlined
    assert not runs[" map"].link
    assert not runs["<b>*x*</b> "].bold
    assert "<b>*x*</b> who map (a.md) #shy [image: gull] (b.png)" in window.play.page.text()
    pick(window, "View", "Player")
    assert "<b>*x*</b> who map[image: gull]" in window.play.page.text()
    card = panel(window, "Card").view
    assert "<b>*x*</b> {who} map (a.md)" in card.toPlainText()
    assert 'src="b.png"' not in card.toHtml()


def test_a_line_of_very_many_runs_is_cut():
    card = p.story_of(p.line(*[p.styled("bold", "ab"), "c"] * 5000, to=1), p.end())["n0"]
    shown = "".join(run.text for run in speech(card.text, card.runs, colors().text))
    assert len(shown) <= LONGEST_TEXT + 1
    assert shown.endswith("…")


def test_options_that_share_a_target_are_told_apart(qtbot, opened):
    options = p.option(1, "Bribe", when="rich"), p.option(1, "Nod"), p.option(1, "Wave")
    window = opened(p.choice(*options), p.line("Pass.", to=0))
    toggle(qtbot, window, "rich")
    press(qtbot, "F5")
    assert window.play.page.text().splitlines()[-3:] == ["Bribe needs rich", "1 Nod", "2 Wave"]
    press(qtbot, "2", "Space")
    click(qtbot, window.play.page.control("1 Nod"))
    chosen = [row for row in window.play.page.text().splitlines() if "chosen" in row]
    assert chosen == ["You · chosen Wave", "You · chosen Nod"]


@pytest.mark.parametrize("key", ["Space", "Return"])
def test_one_next_too_many_leaves_the_clicked_key_alone(qtbot, opened, key):
    window = opened(p.line("Hi", to=1), p.choice(p.option(0, "Bribe", when="rich"), p.option(0, "Nod")))
    toggle(qtbot, window, "rich")
    press(qtbot, "F5", key, key)
    assert window.workspace.session.value("rich") is False


def test_an_effect_is_made_to_fail_and_tried_again(qtbot, opened):
    window = opened(p.line("Hi", to=1), p.control(p.do("dim"), p.command("Ring"), to=2), p.line("Rung", to=3), p.end())
    page = window.play.page
    press(qtbot, "F5", "Space")
    click(qtbot, page.control("make it fail"))
    assert "An effect failed" in page.text()
    press(qtbot, "Space")
    click(qtbot, page.control("Try again"))
    assert place(window) == "n1"
    click(qtbot, page.control("Let it succeed"))
    assert place(window) == "n2"
    assert page.text().count("do(“dim”)") == 1


def test_an_effect_fails_for_the_reason_typed_in_stubs(qtbot, opened):
    window = opened(p.line("Hi ", p.command("Ring"), to=1), p.end())
    stubs = panel(window, "Stubs")
    stubs.rows.enter()
    press(qtbot, "F2")
    kinds = stubs.editor.kind
    assert [kinds.itemText(index) for index in range(kinds.count())] == ["Let it succeed", "Make it fail"]
    press(qtbot, "Down")
    stubs.editor.reason.selectAll()
    qtbot.keyClicks(stubs.editor.reason, "no bell")
    click(qtbot, stubs.editor.apply_button)
    click(qtbot, button(window, "Start"))
    assert "Ring() failed: no bell" in window.play.page.text()


def test_a_random_choice_shows_its_shares_and_is_forced_or_drawn(qtbot, opened):
    window = opened(*toss())
    press(qtbot, "F5")
    assert "1 Heads 30%\n2 Tails 70%\nEdge" in window.play.page.text()
    press(qtbot, "2")
    assert place(window) == "n3"
    assert "You forced arm 3, with a chance of 70%" in window.play.page.text()
    press(qtbot, "Space")
    toggle(qtbot, window, "lucky")
    assert "1 Heads 100%" in window.play.page.text()
    click(qtbot, button(window, "Next"))
    assert place(window) == "n1"


def test_a_seed_draws_the_same_again(qtbot, opened):
    window = opened(*toss())
    field = window.play.question.field
    press(qtbot, "F5")
    for seed in ("x", "7"):
        click(qtbot, field)
        field.selectAll()
        qtbot.keyClicks(field, seed)
        qtbot.keyClick(field, Qt.Key.Key_Return)
        assert (place(window) == "n0") == (seed == "x")

    def draws():
        click(qtbot, button(window, "Start afresh"))
        return [click(qtbot, button(window, "Next")) or place(window) for _ in range(12)]

    first = draws()
    assert set(first) == {"n1", "n3"}
    assert draws() == first


def test_an_anchor_picked_in_boards_is_what_start_plays(qtbot, opened):
    window = opened(p.line("One", to=1), p.line("Two", to=2), p.end(), anchors={"hall": 0, "attic": 1})
    tree = panel(window, "Boards").tree
    attic = tree.topLevelItem(0).child(1)
    assert attic.text(0) == "▷ attic"
    qtbot.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=tree.visualItemRect(attic).center())
    press(qtbot, "F5")
    assert place(window) == "n1"


def test_find_knows_an_options_words_and_an_anchor():
    story = p.story_of(p.choice(p.option(1, "Haggle")), p.line("No", to=2), p.end(), anchors={"stall": 1})
    found = [[key for group in FindIndex(story).search(word) for key in group.keys] for word in ("haggle", "stall")]
    assert found == [["n0"], ["n1"]]


def test_controls_that_mean_nothing_go_and_come_back(qtbot, opened):
    window = opened(p.line("One", to=1), p.end())

    def offered():
        menus = (window.bindings, window.avatars, window.logs.recorders, window.switches.rules)
        return {window.switches.rules_button.isVisible(), *(menu.menuAction().isEnabled() for menu in menus)}

    assert offered() == {False}
    assert "nothing is ever spent" in panel(window, "Seen").rows.hint.text()
    with qtbot.waitSignal(window.opener.arrived):
        window.opener.open(SAMPLE)
    qtbot.waitUntil(lambda: offered() == {True})
    assert panel(window, "Seen").rows.keys


def test_a_watch_follows_a_key_and_a_breakpoint_stops_at_an_effect(qtbot, opened):
    nodes = p.line("Hi", to=1), p.control(p.do("dim"), to=2), p.line("Bye", to=3, when="Ada.trusts you"), p.end()
    window = opened(*nodes)
    watch = panel(window, "Watch")
    qtbot.keyClicks(watch.field, "not Ada.trusts you")
    press(qtbot, "Return")
    toggle(qtbot, window, "Ada.trusts you")
    assert watch.rows.row(watch.rows.model().index(0)).value == "false → true"
    window.workspace.select("n1")
    press(qtbot, "F9", "F8")
    qtbot.waitUntil(lambda: place(window) == "n1")
    assert "Breakpoint" in window.time.hit_label.text()


def test_opening_a_script_says_to_compile_it(qtbot, tmp_path):
    window, script = open_window(qtbot, SAMPLE), tmp_path / "inn.dialogue.md"
    script.write_text("# The inn\n\nAda: Hello.\n")
    window.opener.open(script)
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None)
    assert "ddown compile" in window.findChild(QMessageBox).text()


def test_a_dropped_playbook_opens(qtbot, tmp_path):
    window, dropped = open_window(qtbot, SAMPLE), QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(p.write_playbook(tmp_path, p.playbook(p.end())))])
    how = Qt.DropAction.CopyAction, dropped, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    with qtbot.waitSignal(window.opener.arrived):
        QApplication.sendEvent(window, QDragEnterEvent(QPointF(9, 9), *how))
        QApplication.sendEvent(window, QDropEvent(QPointF(9, 9), *how))
    assert window.workspace.story.title == "test"


def test_a_recompiled_playbook_keeps_the_place_and_the_breakpoint(qtbot, opened, tmp_path):
    window = opened(p.line("One", to=1), p.line("Two", to=2), p.end(), anchors={"hall": 0})
    press(qtbot, "F5", "Space", "F9")
    window.workspace.select("n0")
    nodes = p.line("Aside", to=3), p.line("One", to=2), p.line("Two", to=3), p.end()
    with qtbot.waitSignal(window.opener.carried):
        p.write_playbook(tmp_path, p.playbook(*nodes, entry=1, anchors={"porch": 0, "hall": 1}))
        press(qtbot, "R", modifier=Qt.KeyboardModifier.ControlModifier)
    assert (place(window), window.workspace.selected) == ("n2", "n1")
    assert [each.target for each in window.workspace.breakpoints] == ["n2"]


def test_an_option_that_its_line_repeats_is_shown_once(qtbot, opened):
    window = opened(p.choice(p.option(1, "Nod"), p.option(1, "Wave")), p.line("Nod", to=0))
    press(qtbot, "F5", "1")
    assert window.play.page.text().splitlines()[1:] == ["Ada · chosen Nod", "Continue"]


def test_draws_differ_from_start_to_start_and_step_repeats_one(qtbot, opened):
    window = opened(p.random_choice(p.chance(1), p.chance(2)), p.line("Heads", to=0), p.line("Tails", to=0))
    drawn = set()
    for _ in range(40):
        press(qtbot, "F5", "Space")
        drawn.add(arm := place(window))
        window.workspace.back()
        press(qtbot, "F10")
        assert place(window) == arm
        if len(drawn) == 2:
            break
    assert drawn == {"n1", "n2"}


@pytest.mark.parametrize("start", ["the-crossing", "#the-crossing", "The Crossing", "n9"])
def test_the_window_starts_at_an_anchor_named_on_the_command_line(qtbot, start):
    window = show(qtbot, first_window(SAMPLE_PLAYBOOK, start, None, False, None, interactive=False))
    assert window.workspace.session.now.state.start == "n9"


@pytest.mark.parametrize("quick_to_decode", [1, 3000], ids=["large", "small"])
def test_a_cards_menu_offers_no_seen_sets(qtbot, monkeypatch, quick_to_decode):
    monkeypatch.setattr("tarinoi_debugger.gui.board.menu.QUICK_TO_DECODE", quick_to_decode)
    window = open_window(qtbot, SAMPLE_PLAYBOOK)
    menu = QMenu(window)
    fill_card_menu(menu, window.workspace, window.workspace.story["n9"])
    assert [entry.text() for entry in menu.actions() if entry.text().startswith("Play")] == ["Play from here"]


def test_problems_and_ways(qtbot, tmp_path):
    document = p.playbook(
        p.choice(p.option(1, "Gamble", when="rich"), to=2),
        p.random_choice(p.chance(3, "luck")),
        p.line("Broke.", to=3),
        p.end(),
    )
    window = open_window(qtbot, p.write_playbook(tmp_path, document))
    with qtbot.waitSignal(window.problems.checking.finished):
        window.problems.checking.begin(0)
    listed = [(row.kind, row.finding.card) for row in window.workspace.problems.rows]
    assert listed == [("dead end", "n1"), ("note", "n0")]
    with qtbot.waitSignal(window.ways.answered):
        window.ways.find("n2")
    assert place(window) == "n2"


def test_a_scenes_title_is_whole_when_the_scene_begins_out_of_view(qtbot):
    window = open_window(qtbot, SAMPLE_PLAYBOOK)
    press(qtbot, "F5", "Space", "Space", "Space")
    board = window.board
    _, (left, top, *_) = board.scene.layout.frames[0]
    assert left < board.camera.area.left() - 200

    def title_at_the_edge():
        row = board.camera.transform.map(QPointF(left, top + 8)).y()
        return board.grab().copy(8, round(row), 90, 20).toImage()

    before = title_at_the_edge()
    assert any(before.pixelColor(x, 10) != before.pixelColor(0, 10) for x in range(90))
    board.camera.centre_on(board.camera.area.center() + QPointF(40, 0))
    assert title_at_the_edge() == before
