import pytest
from PySide6.QtCore import Qt

from tarinoi_debugger.app.opening import SAMPLE
from tests.gui.windows import dock, open_window, press

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.mark.parametrize(("key", "said"), [("F8", "No breakpoint was hit"), ("1", "There is no option 1")])
def test_what_is_said_of_a_step_goes_with_the_next_move(qtbot, key, said):
    window = open_window(qtbot, SAMPLE)
    dock(window, "Play").take_focus()
    press(qtbot, "F5", key)
    assert window.status.notice.text().startswith(said)
    press(qtbot, "Z", modifier=CTRL)
    assert window.status.notice.text() == ""
