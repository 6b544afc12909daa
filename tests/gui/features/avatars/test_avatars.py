import pytest
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QDialogButtonBox, QFileDialog, QLineEdit, QPlainTextEdit

from tarinoi_debugger.gui.workspace.avatar_files import files_of, index_folder, read_first, write_placeholders
from tarinoi_debugger.gui.workspace.avatars import Picture
from tarinoi_debugger.story.declarations import Speaker
from tests.builders import document, npc, start, write_feed
from tests.gui.windows import button, click, dock, open_window, pick

RED = QColor("#ff0000")


def quiet(*_):
    pass


def paint(path, color=RED, size=(64, 64), kind=QImage.Format.Format_RGB32):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = QImage(*size, kind)
    image.fill(color)
    assert image.save(str(path), "PNG")
    return path


def shows_red(widget):
    return bytes(widget.grab().toImage().constBits()).count(b"\x00\x00\xff\xff") > 300


def choose(qtbot, window, entry, folder):
    pick(window, "View", "Avatars", entry)
    dialog = next(each for each in window.findChildren(QFileDialog) if each.isVisible())
    name = dialog.findChild(QLineEdit, "fileNameEdit")
    name.setText(str(folder))
    click(qtbot, dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Open))
    assert dialog.result() == QFileDialog.DialogCode.Accepted


@pytest.fixture
def source(tmp_path):
    refs = [{"variant": "sad", "link": "ann--sad"}, {"variant": "default", "link": "ann--default"}]
    ann = document("entity", "e-ann", "c-cast", "ann", label="Ann Lee", avatar_refs=refs)
    return write_feed(tmp_path / "p.ndjson", ann, start("s", "a"), npc("a", "flow:end", who="ann"))


def test_the_default_variant_shows_in_play_and_card_and_is_remembered(qtbot, source, tmp_path):
    paint(tmp_path / "art/cast/ANN--Default.JPG")
    paint(tmp_path / "art/ann--sad.png", QColor("blue"))
    window = open_window(qtbot, source)
    click(qtbot, button(window, "Start"))
    assert not shows_red(window.play)
    choose(qtbot, window, "Choose", tmp_path / "art")
    qtbot.waitUntil(lambda: shows_red(window.play))
    window.close()
    again = open_window(qtbot, source)
    click(qtbot, button(again, "Start"))
    dock(again, "Card").raise_()
    qtbot.waitUntil(lambda: shows_red(dock(again, "Card").panel))
    pick(again, "View", "Avatars", "Show initials")
    assert not shows_red(dock(again, "Card").panel)


def test_placeholders_spare_existing_files(qtbot, source, tmp_path):
    art = paint(tmp_path / "art/Ann--Sad.png")
    before = art.read_bytes()
    window = open_window(qtbot, source)
    choose(qtbot, window, "Write", art.parent)
    qtbot.waitUntil(lambda: window.findChild(QPlainTextEdit, "Placeholders") is not None)
    told = window.findChild(QPlainTextEdit, "Placeholders").toPlainText()
    assert "Written:\nann--default.png\n\nSkipped:\nann--sad: Ann--Sad.png is already there" in told
    assert art.read_bytes() == before
    assert QImage(str(art.parent / "ann--default.png")).size().toTuple() == (320, 320)
    assert read_first([art.parent / "ann--default.png", art])[0].pixelColor(9, 9) == RED


def test_odd_links_stay_in_the_folder(qapp, tmp_path):
    outside, folder = paint(tmp_path / "out/up.png"), tmp_path / "out/art"
    folder.mkdir()
    links = ("../up", str(outside.with_suffix("")), "..\\up", "a\0b", "..", "CON", "Zoë: <1>")
    assert files_of(index_folder(folder, quiet), links) == []
    written, skipped = write_placeholders(folder, [Speaker("a", "A", avatars=(*links, "x" * 999))], quiet)
    assert (len(written), len(skipped)) == (len(links), 1)
    assert {path.parent for path in files_of(index_folder(folder, quiet), links)} == {folder}
    assert set(outside.parent.iterdir()) == {outside, folder}


def test_broken_and_huge_images_are_passed_over(qapp, tmp_path):
    broken = tmp_path / "broken.png"
    broken.write_bytes(paint(broken).read_bytes()[:50])
    huge = paint(tmp_path / "huge.png", 0, (7000, 7000), QImage.Format.Format_Mono)
    image, unreadable = read_first([broken, huge, paint(tmp_path / "tall.png", size=(10, 900))])
    assert unreadable == [broken, huge]
    picture = Picture(image)
    assert picture.disc(30, 2.0).size().toTuple() == (60, 60)
    assert picture.disc(30, 2.0) is picture.disc(30, 2.0)
