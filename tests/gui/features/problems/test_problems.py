import json
import multiprocessing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLineEdit

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.search import all_starts
from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.cli.commands import app
from tarinoi_debugger.gui.features.boards.counts import COUNT_ROLE
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.story.events import Cause
from tests import playbooks as p
from tests.builders import npc, player, start, variable, write_feed
from tests.gui.windows import click, dock, open_window, pick, place, press

DRY_HUB = (
    start("s", "hub", label="Knock"),
    npc("hub", "ask", "beg", text="<b>Well?</b>", y=200),
    player("ask", "flow:end", once=True, x=400),
    player("beg", "flow:end", once=True, when="false", x=400, y=200),
)
GATE = (
    variable("open", False),
    start("s2", "gate", board="yard"),
    npc("gate", "in", board="yard"),
    npc("in", "flow:end", when="Var.v.open", board="yard"),
)
FINE = (start("s", "a"), npc("a", "flow:end"))


@pytest.fixture
def checked(qtbot, tmp_path):
    def open_checked(*documents, workers=0):
        window = open_window(qtbot, write_feed(tmp_path / "story.ndjson", *documents))
        with settling(qtbot, window):
            window.problems.checking.begin(workers)
        click(qtbot, window.problems.summary)
        qtbot.waitUntil(window.problems.dock.panel.isVisible)
        return window, window.problems.dock.panel

    return open_checked


def settling(qtbot, window):
    return qtbot.waitSignal(window.problems.checking.finished, timeout=60_000)


def cards(panel, kind="dead end"):
    return [row.finding.card for row in panel.table.rows if row.kind == kind]


def click_row(qtbot, panel, number, *, twice=False):
    spot = panel.table.visualRect(panel.table.model().index(number, 1)).center()
    for act in (qtbot.mouseClick, qtbot.mouseDClick)[: 1 + twice]:
        act(panel.table.viewport(), Qt.MouseButton.LeftButton, pos=spot)


def answer(qtbot, window, kind, text):
    dialog = next(each for each in window.findChildren(kind) if each.isVisible())
    field = dialog.findChild(QLineEdit)
    field.setText(str(text))
    dialog.accept()


def test_a_dead_end_plays_with_why_open_and_saves_as_a_log(qtbot, checked, tmp_path):
    window, panel = checked(*DRY_HUB, workers=1)
    assert not multiprocessing.active_children()
    assert window.problems.summary.text().endswith("1 of 1 dialogue fully searched")
    dock(window, "Why").close()
    click_row(qtbot, panel, 0, twice=True)
    assert (place(window), window.workspace.session.now.state.prompt.cause) == ("hub", Cause.SPENT)
    assert dock(window, "Why").isVisible()
    window.workspace.back()
    click(qtbot, panel.save_button)
    with qtbot.waitSignal(window.workspace.notice):
        answer(qtbot, window, QFileDialog, tmp_path / "dry.playlog")
    assert "spent" in (tmp_path / "dry.playlog").read_text("utf-8")
    assert not app(["replay", str(tmp_path / "story.ndjson"), str(tmp_path / "dry.playlog")], standalone_mode=False)


def test_a_problem_shows_on_its_card_and_board(qtbot, checked):
    window, panel = checked(*DRY_HUB)
    sentence = panel.table.rows[0].finding.message
    window.workspace.reveal("hub")
    assert sentence in window.board.tip_at(window.board.card_rect("hub").center())
    dock(window, "Card").bring_forward()
    qtbot.waitUntil(lambda: sentence in dock(window, "Card").panel.view.toPlainText())
    counted = dock(window, "Boards").panel.tree.topLevelItem(0).data(0, COUNT_ROLE)
    assert counted == f"{len(panel.table.rows)} dead end"
    click_row(qtbot, panel, 0)
    assert sentence in panel.page.text()
    assert "<b>Well?</b>" in panel.page.text()
    qtbot.keyClick(panel.table, Qt.Key.Key_Escape)
    assert "proved that there is no other" in panel.page.text()


def test_keys_go_from_problem_to_problem(qtbot, checked):
    window, panel = checked(*DRY_HUB, *GATE, npc("stray", "flow:end"))
    assert cards(panel) == ["hub", "gate"]
    press(qtbot, "F4", "F4")
    assert place(window) == "gate"
    press(qtbot, "Up", "Return")
    assert place(window) == "hub"
    qtbot.keyClicks(panel.filter, "stray")
    press(qtbot, "F4", modifier=Qt.KeyboardModifier.ShiftModifier)
    assert (window.workspace.selected, place(window)) == ("stray", "hub")


def test_filters(qtbot, checked):
    window, panel = checked(*DRY_HUB, *GATE)
    qtbot.keyClick(panel.this_board, Qt.Key.Key_Space)
    assert cards(panel) == ["hub"]
    window.workspace.show_board("yard")
    assert cards(panel) == ["gate"]
    qtbot.keyClicks(panel.kinds, "W")
    assert cards(panel) == []
    qtbot.keyClicks(panel.filter, "no such words")
    assert "No problem matches" in panel.page.text()


def test_a_proof_states_its_assumptions(checked):
    window, panel = checked(*FINE)
    assert "Nothing is wrong. It is proved" in panel.page.text()
    assert "in any order of dialogues" in panel.page.text()
    assert window.problems.summary.text() == "No problems; 1 of 1 dialogue fully searched"


def test_it_follows_the_settings_but_always_begins_with_a_new_game(qtbot, checked):
    window, panel = checked(*GATE)
    window.workspace.do(SetVariable("v.open", True))
    with settling(qtbot, window):
        pick(window, "Problems", "Search settings", "Variables", "Only cards")
    assert cards(panel) == ["gate"]
    click_row(qtbot, panel, 0, twice=True)
    assert window.workspace.session.now.state.prompt.cause is Cause.CONDITIONS_FALSE
    assert window.worlds.name == "New game"
    assert open_window(qtbot, window.opener.opened.source).problems.checking.settings.variables == "fixed"


def test_a_mended_project_is_searched_again(qtbot, checked, tmp_path):
    window, panel = checked(*DRY_HUB)
    write_feed(tmp_path / "story.ndjson", *FINE)
    pick(window, "File", "Reload")
    qtbot.waitUntil(lambda: "Nothing is wrong" in panel.page.text())


def test_stopping_claims_no_proof_and_an_unknown_gives_its_reason(qtbot, checked, monkeypatch):
    window, panel = checked(*FINE)
    monkeypatch.setattr(all_starts, "search", lambda *_: 1 / 0)
    pick(window, "Problems", "Search settings", "Talk", "Alone, once")
    assert panel.search_button.text() == "Stop"
    click(qtbot, panel.search_button)
    assert window.problems.summary.text().endswith("0 of 1 dialogue fully searched (stopped)")
    with settling(qtbot, window):
        click(qtbot, panel.search_button)
    assert "proved" not in panel.page.text()
    click_row(qtbot, panel, 0)
    assert "Not fully searched, because the search failed" in panel.page.text()


def test_accepting_needs_a_reason_and_is_remembered(qtbot, checked, tmp_path):
    window, panel = checked(*DRY_HUB)
    click_row(qtbot, panel, 0)
    click(qtbot, panel.accept_button)
    dialog = window.findChild(QInputDialog)
    qtbot.keyClicks(dialog.findChild(QLineEdit), " ")
    qtbot.keyClick(dialog.findChild(QLineEdit), Qt.Key.Key_Return)
    assert dialog.isVisible()
    answer(qtbot, window, QInputDialog, "She slams the door")
    answer(qtbot, window, QFileDialog, tmp_path / "known.json")
    assert json.loads((tmp_path / "known.json").read_text("utf-8"))["accepted"][0]["reason"] == "She slams the door"
    window, panel = checked(*DRY_HUB)
    assert cards(panel) == []
    assert "1 accepted problem" in panel.page.text()
    pick(window, "Problems", "Stop using")
    assert cards(panel) == ["hub"]


def test_a_long_list_keeps_dead_ends_first(qtbot, checked, monkeypatch):
    many = [Finding("odd", "error", "ask", f"Oddity {n}.", detail=str(n)) for n in range(20_000)]
    monkeypatch.setattr("tarinoi_debugger.analysis.lint.lint", lambda *_, **__: many)
    window, panel = checked(*DRY_HUB)
    assert (panel.table.rows[0].kind, window.problems.dock.windowTitle()) == ("dead end", "Problems (20,002)")
    qtbot.keyClicks(panel.filter, "19999")
    assert [row.finding for row in panel.table.rows] == many[-1:]


def test_a_dead_end_that_two_starts_reach_is_listed_and_accepted_once(qtbot, checked, tmp_path):
    window, panel = checked(start("far", "way", label="Ring"), npc("way", "hub"), *DRY_HUB)
    assert cards(panel) == ["hub"]
    assert "1 dead end, and" in panel.page.text()
    click_row(qtbot, panel, 0)
    assert "It happens on visit 2." in panel.page.text()
    assert "from “Knock”.\nIt is also reached from “Ring”." in panel.page.text()
    click(qtbot, panel.accept_button)
    answer(qtbot, window, QInputDialog, "She slams the door")
    answer(qtbot, window, QFileDialog, tmp_path / "known.json")
    assert cards(panel) == []
    assert len(json.loads((tmp_path / "known.json").read_text("utf-8"))["accepted"]) == 2


def test_a_folder_counts_the_problems_of_its_boards(qtbot):
    window = open_window(qtbot, SAMPLE)
    with settling(qtbot, window):
        window.problems.checking.begin(0)
    tree = dock(window, "Boards").panel.tree
    folders = [tree.topLevelItem(number) for number in range(2)]
    qtbot.waitUntil(lambda: [each.data(0, COUNT_ROLE) for each in folders] == ["2 dead end", "3 dead end"])


def test_a_narrow_row_of_problems_says_what_is_wrong(qtbot):
    window = open_window(qtbot, SAMPLE)
    window.problems.checking.begin(0)
    click(qtbot, window.problems.summary)
    table = window.problems.dock.panel.table
    qtbot.waitUntil(lambda: any(row.kind == "warning" for row in table.rows), timeout=30_000)
    warning = [row.kind for row in table.rows].index("warning")
    assert table.model().index(warning, 1).data().startswith("Plugins: this card ends the dialogue at once")


def test_a_flood_on_one_board_is_one_row_that_unfolds(qtbot, checked):
    window, panel = checked(*FINE, *(npc(f"stray{n}", "flow:end") for n in range(8)))
    (group,) = panel.table.rows
    assert (len(group.members), window.problems.dock.windowTitle()) == (8, "Problems (8)")
    click_row(qtbot, panel, 0, twice=True)
    assert len(panel.table.rows) == 9
    click(qtbot, panel.open_button)
    assert len(panel.table.rows) == 1
    press(qtbot, "F4")
    assert window.workspace.selected == group.members[0].finding.card


def test_a_playbooks_dead_ends_lead_with_their_cause_and_differ(qtbot, tmp_path):
    document = p.playbook(
        p.line("Heads?", to=1),
        p.random_choice(p.chance(2, "luck")),
        p.line("Tails?", to=3),
        p.random_choice(p.chance(4, "skill")),
        p.end(),
    )
    window = open_window(qtbot, p.write_playbook(tmp_path, document))
    with settling(qtbot, window):
        window.problems.checking.begin(0)
    rows = [row for row in window.workspace.problems.rows if row.kind == "dead end"]
    assert len({row.sentence[:40] for row in rows}) == len(rows) > 1
    assert {row.sentence.partition(".")[0] for row in rows} <= {"No arm is open", "Bad weight"}
    assert {row.where.partition(" › ")[2] for row in rows} == {"after “Heads?”", "after “Tails?”"}


@pytest.mark.parametrize(
    ("documents", "point"),
    [
        (DRY_HUB, "All spent or ruled out after “<b>Well?</b>”"),
        (GATE, "Every condition is false after “"),
        ((start("s", "a", label="Knock"), npc("a", "b"), npc("b", "a")), "Can never end after starting “Knock”."),
        (
            (
                start("s", "a"),
                npc("a", "b", "c"),
                player("b", "flow:end"),
                player("c", "d", when="false"),
                npc("d", "b"),
            ),
            "2 lines never shown, from “",
        ),
    ],
)
def test_a_row_leads_with_its_point(checked, documents, point):
    _, panel = checked(*documents)
    assert any(row.sentence.startswith(point) for row in panel.table.rows)
