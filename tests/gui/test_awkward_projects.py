"""pytest-qt fails a test on any exception in a slot or a paint, and on any warning of Qt's."""

import os
import random

import pytest
from PySide6.QtWidgets import QDockWidget

from tests import awkward_projects
from tests.builders import write_feed
from tests.fuzzing import damage_lines
from tests.gui.windows import button, click, open_window, place


def play_and_draw_every_panel(qtbot, feed):
    """Returns the card at which play first stopped."""
    window = open_window(qtbot, feed)
    if window.workspace.story.card("s"):
        window.workspace.restart("s")
    first = place(window)
    for dock in window.findChildren(QDockWidget):
        dock.show()
        dock.raise_()
        assert not dock.grab().isNull()
    click(qtbot, button(window, "Next"))
    assert not window.grab().isNull()
    return first


@pytest.mark.parametrize("shape", awkward_projects.SHAPES)
def test_the_window_copes(qtbot, tmp_path, shape):
    first = play_and_draw_every_panel(qtbot, write_feed(tmp_path / "odd.ndjson", *shape(30)))
    assert (first is None) == (shape is awkward_projects.no_cards)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_ROUNDS", "2"))))
def test_a_damaged_feed(qtbot, tmp_path, seed):
    feed, rng = write_feed(tmp_path / "odd.ndjson", *awkward_projects.many_conditions(4)), random.Random(seed)
    for _ in range(8):
        feed.write_bytes(damage_lines(rng, feed.read_bytes()))
    play_and_draw_every_panel(qtbot, feed)
