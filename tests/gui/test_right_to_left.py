import pytest
from PySide6.QtGui import QColor, QImage, QPainter

from tarinoi_debugger.gui.shell.theme import isolate_quotes
from tarinoi_debugger.gui.widgets.rows import Row, Shape, words
from tests.builders import npc, player, start, write_feed
from tests.gui.windows import dock, open_window, press

FENCED = "\u2067{}\u2069".format


def steps(window):
    model = dock(window, "Timeline").panel.steps.model()
    return [model.index(row).data() for row in range(model.rowCount())]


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


def test_quoted_arabic_keeps_its_punctuation():
    assert isolate_quotes("From “Go!” to “نعم!”.") == "From “Go!” to “\u2067نعم!\u2069”."


@pytest.mark.parametrize(("text", "right"), [("שלום לך", True), ("GPS שלום לך", True), ("שלום means peace", False)])
def test_a_line_runs_the_way_that_most_of_it_does(qapp, text, right):
    black, picture = QColor("black"), QImage(600, 40, QImage.Format.Format_ARGB32)
    picture.fill(0)
    with QPainter(picture) as painter:
        Shape(Row(runs=(words(text, black),), authored=True), 600, qapp.font()).paint(painter)
    inked = {x >= 300 for x in range(600) for y in range(40) if picture.pixel(x, y)}
    assert inked == {right}
