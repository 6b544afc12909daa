import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPainter

from tarinoi_debugger.gui.widgets.rows import Row, Shape, words


@pytest.mark.parametrize("style", [{}, {"mono": True}, {"mono": True, "small": True}])
@pytest.mark.parametrize("small_sign", [False, True])
def test_a_sign_stands_on_the_baseline_of_its_text(qapp, style, small_sign):
    black = QColor("black")
    row = Row(runs=(words("H", black, **style),), mark=words("H", black, small=small_sign))
    picture = QImage(60, 40, QImage.Format.Format_RGB32)
    picture.fill(Qt.GlobalColor.white)
    with QPainter(picture) as painter:
        Shape(row, 60, qapp.font()).paint(painter)

    def lowest_ink(columns):
        return max(y for x in columns for y in range(40) if picture.pixelColor(x, y).lightness() < 160)

    assert lowest_ink(range(22)) == pytest.approx(lowest_ink(range(22, 60)), abs=1)
