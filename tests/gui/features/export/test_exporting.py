import threading
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.board.painting import pictures
from tarinoi_debugger.gui.board.painting.pictures import PicturedRun, picture
from tarinoi_debugger.gui.features.export import dialog as exporting
from tarinoi_debugger.gui.features.export.dialog import ExportDialog
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Next, Start
from tests.builders import document, npc, player, start, story, write_feed
from tests.export.awkward import CONTROLS, LINES, cards
from tests.gui.windows import click, open_window, pick


def draw(drawn, suffix, play=None):
    return picture(drawn, "board", suffix, play, lambda *_: None)


def texts(svg):
    return [each.text or "" for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def letters(text):
    return "".join(text.replace("\u200e", "").split())


def test_the_svg_is_well_formed_and_holds_the_text_as_text(qapp):
    label = document("collection-manifest", "board", "root", "b", label="<&\x07>", collection_type="card-collection")
    # Rows are counted without fonts, so a wide one can cut a line short. Here it cuts only the padding.
    roomy = cards([*(line + " ." * 10 for line in LINES[:-2]), *LINES[-2:], CONTROLS])
    shown = letters("".join(texts(draw(story(*roomy, label), ".svg")[0])))
    for part in (*LINES[:-2], "שלום", "مرحبا", "日本語", "👩‍👩‍👧"):
        assert letters(part) in shown
    assert "עולם!\u200f" in shown


def test_a_long_path_is_drawn_whole(qapp):
    session = Session(story(*cards(["Hello."] * 150)))
    for command in (Start("s"), *[Next()] * 149):
        session.do(command)
    svg = ElementTree.fromstring(draw(session.story, ".svg", PicturedRun(session.now, []))[0])
    assert sum(len(group) for group in svg.iter() if group.get("stroke-width") == "3") == 150


def test_a_huge_board_is_scaled_as_png_and_refused_as_svg(qapp, monkeypatch):
    monkeypatch.setattr(pictures, "MOST_SVG_CARDS", 10)
    wide = story(*(npc(f"l{number}", x=9000 * number) for number in range(11)))
    content, notes = draw(wide, ".png")
    assert QImage.fromData(content).width() == pictures.LONGEST_SIDE
    assert "too small to show all its words" in notes[0]
    with pytest.raises(InputError, match="11 cards"):
        draw(wide, ".svg")


@pytest.fixture
def window(qtbot, tmp_path):
    menu = player("a", "flow:end", x=700), player("b", x=700, y=150), player("c", x=700, y=300, when="false")
    feed = write_feed(tmp_path / "inn.ndjson", start("s", "hub"), npc("hub", "a", "b", "c", x=300), *menu)
    window = open_window(qtbot, feed)
    window.workspace.do(Start("s"))
    window.workspace.do(Next())
    return window


@pytest.fixture
def dialog(window):
    pick(window, "File", "Export board")
    return window.findChild(ExportDialog)


@pytest.fixture
def export_to(qtbot, dialog, monkeypatch):
    def export_to(path):
        monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])
        click(qtbot, dialog.go)

    return export_to


@pytest.mark.parametrize("with_play", [True, False])
def test_a_picture_shows_the_verdicts_if_asked(qtbot, dialog, export_to, tmp_path, with_play):
    dialog.with_play.setChecked(with_play)
    with qtbot.waitSignal(dialog.accepted):
        export_to(tmp_path / "inn.SVG")
    shown = texts((tmp_path / "inn.SVG").read_bytes())
    assert "Linehub." in letters("".join(shown))
    assert ({"1", "2"} <= set(map(str.strip, shown))) == with_play


def test_yarn_keeps_the_dialog_open_with_its_losses(qtbot, window, dialog, export_to, tmp_path):
    with qtbot.waitSignal(window.workspace.notice):
        export_to(tmp_path / "inn.yarn")
    assert dialog.notes.isVisible()
    assert "no way on" in dialog.notes.toPlainText()
    assert "-> You: Line a." in (tmp_path / "inn.yarn").read_text(encoding="utf-8")


def test_a_bad_place_is_told_in_the_dialog(dialog, export_to, tmp_path):
    export_to(tmp_path / "no" / "inn.png")
    assert "there is no folder" in dialog.message.text()


def test_a_cancelled_export_leaves_no_file(qtbot, dialog, export_to, tmp_path, monkeypatch):
    cancelled, threads = threading.Event(), []

    def slow(*_):
        threads.append(threading.current_thread())
        cancelled.wait()
        return "", []

    monkeypatch.setitem(exporting.WRITERS, ".dot", slow)
    export_to(tmp_path / "inn.dot")
    qtbot.waitUntil(lambda: bool(threads))
    click(qtbot, dialog.cancel)
    cancelled.set()
    threads[0].join()
    assert not (tmp_path / "inn.dot").exists()
