import pytest

from tarinoi_debugger.app.opening import SAMPLE_PLAYBOOK
from tests import playbooks as p
from tests.gui.windows import dock, open_window, press


def steps(window):
    model = dock(window, "Timeline").panel.steps.model()
    return [model.index(row).data() for row in range(model.rowCount())]


@pytest.mark.parametrize(
    ("between", "line", "told"),
    [
        (False, "Yes", ["3 chose: Yes"]),
        (False, "Gladly", ["3 chose: Yes  →  Ada: Gladly"]),
        (True, "Yes", ["3 chose: Yes · do(“nod”)", "4 line: Ada: (the chosen words)"]),
    ],
)
def test_the_timeline_has_an_option_and_its_line_once_each(qtbot, tmp_path, between, line, told):
    nodes = p.choice(p.option(1 if between else 2, "Yes")), p.control(p.do("nod"), to=2), p.line(line, to=3), p.end()
    window = open_window(qtbot, p.write_playbook(tmp_path, p.playbook(*nodes)))
    press(qtbot, "F5", "1")
    assert steps(window)[2:] == told


def test_the_timeline_names_an_effect_once(qtbot):
    window = open_window(qtbot, SAMPLE_PLAYBOOK)
    press(qtbot, "F5", *["Space"] * 3, "1", *["Space"] * 3)
    assert "".join(steps(window)).count("push off") == 1
