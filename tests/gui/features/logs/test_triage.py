import json

import pytest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox

from tarinoi_debugger.session.playlog import write_log
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Choose, Next, Start
from tests.builders import npc, player, start, story, variable, write_feed
from tests.gui.features.logs.test_logs import drop, opened
from tests.gui.windows import click, dock, open_window, pick, place

pytestmark = pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")

CARDS = [
    variable("coins", 0),
    start("s", "hub"),
    npc("hub", "chat", "trap", "bye"),
    player("chat", "hub", do="Fn.tarinoi.IncrementCounter(Var.v.coins, 1)"),
    player("trap", y=1),
    player("bye", "rich", "wave", y=2),
    npc("rich", "flow:end", when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"),
    npc("wave", "flow:end", y=1),
]
BEGIN, CHAT, BYE = [Start("s"), Next()], [Choose("chat"), Next()], [Choose("bye"), Next()]


def record(path, *commands, cards=()):
    session = Session(story(*{each["document_id"]: each for each in (*CARDS, *cards)}.values()))
    for command in commands:
        session.do(command)
    path.parent.mkdir(exist_ok=True)
    write_log(path, session)
    return path


@pytest.fixture
def window(qtbot, tmp_path):
    return open_window(qtbot, write_feed(tmp_path / "story.ndjson", *CARDS))


def test_a_folder_of_logs_is_a_list_that_leads_to_each_incident(qtbot, window, tmp_path):
    folder = tmp_path / "logs"
    for chats in (1, 2):
        record(folder / f"stuck{chats}.playlog", *BEGIN, *CHAT * chats, Choose("trap"), *BEGIN, *BYE)
    record(folder / "fine.playlog", *BEGIN, *BYE)
    record(folder / "empty.playlog")
    with qtbot.waitSignal(window.triage.panel.filled):
        drop(window, folder)
    page = window.triage.panel.page
    assert dock(window, "Logs").isVisible()
    assert all(words in page.text() for words in ("2 of 4", "Dead end at “Line trap.”", "1 fine", "holds no play"))

    with qtbot.waitSignal(window.opener.changed):
        click(qtbot, page.control("Dead end at"))
    assert (place(window), window.logs.strip.headline.text()) == ("trap", "✕ stuck1.playlog: dead end at step 8")
    assert dock(window, "Why").isVisible()
    click(qtbot, page.control("List logs"))
    with qtbot.waitSignal(window.opener.changed):
        click(qtbot, page.control("stuck2.playlog"))
    assert window.workspace.session.now.number == 11

    with qtbot.waitSignal(window.workspace.notice):
        click(qtbot, page.control("Copy ticket"))
    assert all(words in QApplication.clipboard().text() for words in ("In 2 of 4 logs", "after 5 steps"))


def test_the_strip_goes_through_all_that_a_log_has(qtbot, window, tmp_path):
    earlier = player("chat", "tale"), npc("tale", "hub")
    commands = *BEGIN, Choose("chat"), Next(), Next(), Choose("trap"), *BEGIN, *BYE
    strip = opened(qtbot, window, record(tmp_path / "run.playlog", *commands, cards=earlier))
    assert "differs at step 5" in strip.headline.text()
    click(qtbot, strip.button("Show next (1 of 2)"))
    assert (place(window), "dead end" in strip.headline.text()) == ("trap", True)
    click(qtbot, strip.button("Show next (2 of 2)"))
    assert (place(window), strip.recorded.isVisible()) == ("chat", True)


def test_a_log_is_replayed_with_a_variables_new_name(qtbot, window, tmp_path):
    lines = [
        {"kind": "play_log", "version": 1, "rules": "plugin", "engine": "unity", "build": "0.9"},
        {"kind": "start", "card": "bye"},
        {"kind": "asked", "options": [{"card": "bye"}]},
        {"kind": "choose", "card": "bye"},
        {"kind": "read", "variable": "v.pence", "value": 9},
        {"kind": "said", "card": "rich"},
    ]
    (tmp_path / "game.playlog").write_text("".join(json.dumps(line) + "\n" for line in lines))
    strip = opened(qtbot, window, tmp_path / "game.playlog")
    assert all(words in strip.detail.text() for words in ("v.pence is gone", "Recorded in Unity, build 0.9."))
    with qtbot.waitSignal(window.opener.changed):
        click(qtbot, strip.button("Replay with coins"))
    assert (place(window), "plays as recorded" in strip.headline.text()) == ("rich", True)


def test_a_run_is_shortened_to_a_condition(qtbot, window, tmp_path):
    opened(qtbot, window, record(tmp_path / "run.playlog", *BEGIN, *BYE, *BEGIN, *CHAT * 3, *BYE))
    pick(window, "Log", "Shorten to a condition")
    dialog = window.findChild(QInputDialog)
    dialog.setTextValue("coins = 2")
    with qtbot.waitSignal(window.workspace.story_changed):
        dialog.accept()
    assert (window.workspace.session.now.number, window.workspace.session.value("v.coins")) == (7, 2)


def agree(qtbot, window, link, verb):
    click(qtbot, window.triage.panel.page.control(link))
    with qtbot.waitSignal(window.triage.panel.filled):
        click(qtbot, next(each for each in window.findChildren(QMessageBox)[-1].buttons() if each.text() == verb))
    qtbot.wait(1)
    return window.triage.panel.page.text()


def test_one_change_is_accepted_in_a_folder_but_no_new_dead_end(qtbot, window, tmp_path):
    folder, longer = tmp_path / "logs", (player("chat", "tale"), npc("tale", "hub"))
    for name in "ab":
        record(folder / f"{name}.playlog", *BEGIN, *CHAT, Next(), *BYE, cards=longer)
    stuck = record(folder / "c.playlog", *BEGIN, Choose("trap"), cards=[player("trap", "wave", y=1)])
    before = stuck.read_bytes()
    with qtbot.waitSignal(window.triage.panel.filled):
        drop(window, folder)
    assert "2 fine" in agree(qtbot, window, "Accept…", "Accept")
    assert "c.playlog: Not accepted" in agree(qtbot, window, "Accept…", "Accept")
    assert stuck.read_bytes() == before


def test_what_follows_from_a_change_is_opened_and_accepted_with_it(qtbot, window, tmp_path):
    richer = player("chat", "hub", do="Fn.tarinoi.IncrementCounter(Var.v.coins, 5)")
    log = record(tmp_path / "logs" / "run.playlog", *BEGIN, *CHAT, *BYE, cards=[richer])
    with qtbot.waitSignal(window.triage.panel.filled):
        drop(window, log.parent)
    assert "and 1 later change" in window.triage.panel.page.text()
    with qtbot.waitSignal(window.opener.changed):
        click(qtbot, window.triage.panel.page.control("Changed flow at"))
    assert place(window) == "bye"
    told = agree(qtbot, window, "Accept…", "Accept")
    assert "1 fine" in told and "run.playlog: Accepted" in told


def test_a_folder_is_carried_over_to_a_variables_new_name(qtbot, window, tmp_path):
    pence = variable("coins", 0) | {"identifier": "pence"}
    chat = player("chat", "hub", do="Fn.tarinoi.IncrementCounter(Var.v.pence, 1)")
    log = record(tmp_path / "logs" / "run.playlog", *BEGIN, *CHAT, cards=[pence, chat])
    with qtbot.waitSignal(window.triage.panel.filled):
        drop(window, log.parent)
    assert "v.pence is now v.coins" in window.triage.panel.page.text()
    world = {"variables": {"v.pence": 3}}, {"variables": {"v.coins": 3}}, "now names v.coins"
    game = *({"expect": [{"kind": "always", "holds": f"{name} < 9"}]} for name in ("pence", "v.coins")), "now names"
    for number, (before, after, told) in enumerate([world, game, ({}, {}, "does not name"), ([], [], "")]):
        (path := tmp_path / f"{number}.json").write_text(json.dumps(before))
        click(qtbot, window.triage.panel.page.control("Carry a world or game file over…"))
        dialog = window.findChildren(QFileDialog)[-1]
        dialog.selectFile(str(path))
        dialog.accept()
        qtbot.waitUntil(lambda: f"{path.name}{f' {told}' if told else ':'}" in window.triage.panel.page.text())  # noqa: B023
        assert json.loads(path.read_text()) == after
    assert "is now" not in agree(qtbot, window, "Carry the logs over…", "Rewrite")
    assert window.triage.panel.page.control("Carry a world or game file over to v.coins")
    assert ("v.coins" in log.read_text("utf-8"), "v.pence" in log.read_text("utf-8")) == (True, False)


def test_a_log_of_edits_alone_is_no_pass(qtbot, window, tmp_path):
    strip = opened(qtbot, window, record(tmp_path / "run.playlog", SetVariable("v.coins", 2)))
    assert (strip.headline.text(), window.workspace.session.value("v.coins")) == ("run.playlog holds no play", 2)
