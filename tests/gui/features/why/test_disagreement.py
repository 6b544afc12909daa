from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.story.commands import Choose, Next, Start
from tests.gui.windows import click, dock, open_window

TO_THE_DOOR = (Start("TBoaPbXPkWK5ZvL5_seLj"), Next(), Next(), Next(), Choose("jvrghpKNnxnPCzYqiNOt0"))


def test_why_tells_of_the_samples_early_end_and_switches_rules(qtbot):
    window = open_window(qtbot, SAMPLE)
    page = dock(window, "Why").panel.page
    for command in TO_THE_DOOR:
        window.workspace.do(command)
    qtbot.waitUntil(lambda: "In Godot, Unity and Unreal this card ends the dialogue at once, because" in page.text())
    click(qtbot, page.control("Play by the plugin rules"))
    qtbot.waitUntil(lambda: "By the integration guide’s rules this card leads to “The flame" in page.text())
    assert window.workspace.story.rules == "plugin"
