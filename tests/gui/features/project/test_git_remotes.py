from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.gui.features.project.clone_dialog import CloneDialog
from tarinoi_debugger.session.world.game_file import Expectation, GameFile
from tests.gui.windows import click, open_window, pick, place, press
from tests.sources.repositories import commit, make_remote


def ask(window, entry):
    pick(window, "File", entry)
    return window.findChildren(CloneDialog)[-1]


def test_clone_play_pull_and_change_branch(qtbot, tmp_path):
    remote, window = make_remote(tmp_path / "tale"), open_window(qtbot, SAMPLE)
    dialog = ask(window, "Clone")
    qtbot.keyClicks(dialog.address, str(remote))
    click(qtbot, dialog.go)
    qtbot.waitUntil(dialog.branch.isEnabled)
    with qtbot.waitSignal(window.opener.arrived):
        click(qtbot, dialog.go)
    assert window.windowTitle() == "tale (main)"
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    press(qtbot, "F5", "Space")
    commit(remote, "Rewritten.", "--amend")
    with qtbot.waitSignal(window.opener.carried):
        pick(window, "File", "Pull")
    assert (place(window), "Rewritten." in window.play.page.text()) == ("b", True)
    assert "force-pushed" in window.status.notice.text()
    dialog = ask(window, "Choose another branch")
    qtbot.waitUntil(dialog.branch.isEnabled)
    qtbot.keyClicks(dialog.branch, "a")
    write_atomically(window.worlds.folder() / "Rich.json", b"{}")
    expected = (Expectation("Quiet", "never", ("b",)),)
    window.workspace.kept_game.change(add=GameFile(expect=expected))
    with qtbot.waitSignal(window.opener.carried):
        click(qtbot, dialog.go)
    assert (window.windowTitle(), place(window)) == ("tale (act-two)", "b")
    assert (window.worlds.folder() / "Rich.json").is_file()
    assert window.workspace.game.expect == expected


def test_the_dialog_explains_a_failure_and_hides_a_password(qtbot):
    window = open_window(qtbot, SAMPLE)
    dialog = ask(window, "Clone")
    qtbot.keyClicks(dialog.address, "--help")
    click(qtbot, dialog.go)
    qtbot.waitUntil(lambda: "not a Git address" in dialog.message.text())
    dialog.address.clear()
    qtbot.keyClicks(dialog.address, "https://me:s3cret@example.com/tale.git")
    assert dialog.address.text() == "https://example.com/tale.git"
