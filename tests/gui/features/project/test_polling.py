import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from tarinoi_debugger.app.opening import SAMPLE, LeftAt
from tarinoi_debugger.gui import startup
from tarinoi_debugger.gui.features.project import polling
from tarinoi_debugger.gui.features.project.connect_dialog import ConnectDialog
from tarinoi_debugger.gui.features.project.polling_setting import want_polling, wants_polling
from tarinoi_debugger.gui.workspace import projects
from tarinoi_debugger.sources.api.sync import copy_age, sync
from tarinoi_debugger.sources.api.tokens import forget_token, get_token, set_token
from tests.api_server import ApiServer, stall
from tests.builders import complete, npc, start
from tests.gui.windows import click, open_window, pick, place, press, show


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(polling, "POLL_MILLISECONDS", 5)
    with ApiServer(complete(start("s", "a"), npc("a", "b"), npc("b", "c"), npc("c", "flow:end"))) as server:
        yield server


@pytest.fixture
def synced(server):
    set_token(server.address, server.token)
    sync(server.address)
    return server


def shown(qtbot, kind):
    qtbot.waitUntil(lambda: isinstance(QApplication.activeModalWidget(), kind))
    return QApplication.activeModalWidget()


def submit(qtbot, dialog, **fields):
    for name, text in fields.items():
        getattr(dialog, name).clear()
        qtbot.keyClicks(getattr(dialog, name), text)
    click(qtbot, dialog.go)


def play_to_b(qtbot, window):
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    press(qtbot, "F5", "Space")


def wait_for_syncs(qtbot, window, number):
    for _ in range(number):
        qtbot.waitSignal(window.live.synced).wait()


@pytest.mark.usefixtures("memory_keyring")
def test_connect_play_and_see_a_changed_line_at_the_same_step(qtbot, server, private_home):
    window = open_window(qtbot, SAMPLE)
    assert not window.live.age.isVisible()
    pick(window, "File", "Connect to Tarinoi")
    dialog = shown(qtbot, ConnectDialog)
    qtbot.waitUntil(lambda: "system's keyring" in dialog.keeping.text())
    with qtbot.waitSignal(window.opener.arrived):
        submit(qtbot, dialog, address=f"{server.address}?token={server.token}", token=server.token)
    play_to_b(qtbot, window)
    step = window.workspace.session.now.number
    with qtbot.assertNotEmitted(window.opener.changed):
        wait_for_syncs(qtbot, window, 3)
    with qtbot.waitSignal(window.opener.carried):
        server.put(npc("b", "c", text="A new line."), draft=True)
    assert (place(window), window.workspace.session.now.number) == ("b", step)
    assert "A new line." in window.play.page.text()
    assert window.live.age.isVisible()
    assert window.live.age.text().startswith("synced ")
    window.close()
    assert (window.windowTitle(), projects.recent_sources()[0]) == ("ferry", server.address)
    assert not any(server.token.encode() in file.read_bytes() for file in private_home.rglob("*") if file.is_file())


def test_failures_and_cancelling_stay_in_the_dialog_and_keep_nothing(qtbot, server, tmp_path):
    dialog = show(qtbot, ConnectDialog(None))
    qtbot.waitUntil(lambda: "in memory" in dialog.keeping.text())
    for fields, cause in [
        ({"address": "ferry"}, "begins with https"),
        ({"address": server.address}, "No token"),
        ({"token": "wrong"}, "401"),
        ({"token": server.token, "ca_file": str(tmp_path / "gone.pem")}, "gone.pem"),
    ]:
        submit(qtbot, dialog, **fields)
        qtbot.waitUntil(lambda cause=cause: cause in dialog.message.text())
    server.script.append(stall)
    submit(qtbot, dialog, ca_file="")
    qtbot.waitUntil(server.stalled.is_set)
    click(qtbot, dialog.cancel)
    assert (dialog.isVisible(), dialog.go.isEnabled(), get_token(server.address)) == (True, True, None)


def test_the_last_copy_opens_at_once_and_catches_up_without_polling(qtbot, synced):
    want_polling(False)
    projects.remember(LeftAt(synced.address))
    synced.put(npc("b", "c", text="Newer."))
    window = startup.first_window(None, None, None, False, None, interactive=True)
    assert len(synced.requests) == 1
    with qtbot.waitSignal(window.opener.carried):
        show(qtbot, window)
    play_to_b(qtbot, window)
    assert "Newer." in window.play.page.text()
    for entry in ("Sync now", "Reload"):
        synced.put(npc("b", "c", text=f"After {entry}."))
        with qtbot.waitSignal(window.opener.carried):
            pick(window, "File", entry)
        assert f"After {entry}." in window.play.page.text()
    assert len(synced.requests) == 4
    pick(window, "File", "Follow changes")
    assert wants_polling()


def test_offline_is_quiet_until_the_user_asks(qtbot, synced):
    synced.stop()
    window = open_window(qtbot, synced.address)
    wait_for_syncs(qtbot, window, 2)
    assert window.live.age.text().startswith("offline  ·  synced")
    assert window.status.notice.text().startswith("This is the local copy. Tarinoi cannot be reached.")
    assert QApplication.activeModalWidget() is None
    pick(window, "File", "Sync now")
    box = shown(qtbot, QMessageBox)
    assert "cannot be reached" in box.text()
    box.close()


def test_starting_offline_with_no_token_opens_the_local_copy(qtbot, synced):
    forget_token(synced.address)
    synced.stop()
    window = show(qtbot, startup.first_window(synced.address, None, None, False, None, interactive=True))
    qtbot.waitUntil(lambda: window.status.notice.text().startswith("This is the local copy. You have no token"))
    assert QApplication.activeModalWidget() is None
    play_to_b(qtbot, window)
    assert place(window) == "b"


def test_a_refused_token_is_asked_for_again_and_the_place_is_kept(qtbot, synced):
    window = open_window(qtbot, synced.address)
    play_to_b(qtbot, window)
    synced.token = "another-made-up-token"
    dialog = shown(qtbot, ConnectDialog)
    assert "401" in dialog.message.text()
    assert "token needed" in window.live.age.text()
    synced.put(npc("b", "c", text="Meanwhile."))
    with qtbot.waitSignal(window.opener.carried):
        submit(qtbot, dialog, token=synced.token)
    assert (place(window), "Meanwhile." in window.play.page.text()) == ("b", True)


def test_an_address_on_the_command_line_asks_for_its_token(qtbot, server):
    def answer():
        if isinstance(dialog := QApplication.activeModalWidget(), ConnectDialog):
            timer.stop()
            submit(qtbot, dialog, token=server.token)

    timer = QTimer(interval=5, timeout=answer)
    timer.start()
    window = show(qtbot, startup.first_window(server.address, "s", None, False, None, interactive=True))
    assert place(window) == "a"


def test_an_address_reopens_from_the_recent_list_until_it_is_forgotten(qtbot, synced):
    projects.remember(LeftAt(synced.address))
    window = open_window(qtbot, SAMPLE)
    with qtbot.waitSignal(window.opener.arrived):
        pick(window, "File", "Open recent", "ferry")
    pick(window, "File", "Disconnect")
    with qtbot.waitSignal(window.opener.arrived):
        click(qtbot, next(each for each in shown(qtbot, QMessageBox).buttons() if each.text() == "Forget"))
    assert projects.recent_sources() == [SAMPLE]
    assert (get_token(synced.address), copy_age(synced.address)) == (None, None)
    assert not window.live.age.isVisible()
