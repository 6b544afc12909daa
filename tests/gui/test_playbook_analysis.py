from tarinoi_debugger.gui.features.project import disk_changes as watching
from tarinoi_debugger.session.debug.breakpoints import On
from tests.gui.windows import open_window, place, press
from tests.playbooks import chance, choice, end, line, option, playbook, random_choice, write_playbook


def compile_script(folder, *unplayed):
    """Nodes put in front move every other node's number."""
    n = len(unplayed)
    nodes = line("Knock.", to=n + 1), line("Knock.", to=n + 2), line("Who is it?", to=n + 3), end()
    return write_playbook(folder, playbook(*unplayed, *nodes, entry=n), "draft").replace(folder / "door.playbook.json")


def test_the_run_and_its_breakpoints_follow_a_compile(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "LOOK_MILLISECONDS", 5)
    monkeypatch.setattr(watching, "SETTLE_MILLISECONDS", 5)
    window = open_window(qtbot, compile_script(tmp_path))
    press(qtbot, "F5", "Space")
    window.workspace.toggle_breakpoint(On.CARD, "n1")
    with qtbot.waitSignal(window.opener.changed):
        compile_script(tmp_path, end())
    assert place(window) == "n2"
    assert [each.target for each in window.workspace.breakpoints] == ["n2"]
    window.close()
    later = open_window(qtbot, compile_script(tmp_path, end(), end()))
    assert [each.target for each in later.workspace.breakpoints] == ["n3"]


def test_problems_and_ways(qtbot, tmp_path):
    document = playbook(
        choice(option(1, "Gamble", when="rich"), to=2), random_choice(chance(3, "luck")), line("Broke.", to=3), end()
    )
    window = open_window(qtbot, write_playbook(tmp_path, document))
    with qtbot.waitSignal(window.problems.checking.finished):
        window.problems.checking.begin(0)
    listed = [(row.kind, row.finding.card) for row in window.workspace.problems.rows]
    assert listed == [("dead end", "n1"), ("note", "n0")]
    with qtbot.waitSignal(window.ways.answered):
        window.ways.find("n2")
    assert place(window) == "n2"
