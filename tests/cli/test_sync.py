import os
import subprocess
import sys

import pytest

from tarinoi_debugger.cli.main import main
from tarinoi_debugger.sources.api.tokens import set_token
from tests.api_server import TOKEN, ApiServer
from tests.builders import complete, npc, start

DOCUMENTS = complete(start("s", "a"), npc("a", "flow:end", text="Welcome aboard."))


@pytest.fixture
def server():
    with ApiServer(DOCUMENTS) as server:
        yield server


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tarinoi-debugger", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, "".join(capsys.readouterr())

    return run


def test_sync_tells_what_arrived(server, command, monkeypatch):
    status, output = command("sync", server.address)
    assert status == 2 and "TARINOI_API_TOKEN" in output
    monkeypatch.setenv("TARINOI_API_TOKEN", TOKEN)
    assert command("sync", server.address) == (0, f"ferry is up to date: received {len(DOCUMENTS)} documents.\n")
    assert command("sync", f" {server.address}/?cursor=1") == (0, "ferry is up to date: nothing new.\n")
    server.stop()
    assert command("sync", server.address)[0] == 2


def test_forget(server, command, memory_keyring):
    set_token(server.address, TOKEN)
    assert command("sync", server.address, "--forget")[0] == 0
    assert (memory_keyring.passwords, server.requests) == ({}, [])


def test_every_command_takes_an_address_and_tells_the_age_offline(server, command, monkeypatch, tmp_path):
    monkeypatch.setenv("TARINOI_API_TOKEN", TOKEN)
    log = tmp_path / "run.jsonl"
    play = [sys.executable, "-m", "tarinoi_debugger", "play", server.address, "--json", "--record", log]
    assert b"Welcome aboard." in subprocess.run(play, input=b"start s\n", capture_output=True, check=True).stdout
    assert TOKEN not in log.read_text("utf-8")
    server.stop()
    for name, *more in (["replay", log], ["reach", "a"], ["check"], ["check", "--no-lint"]):
        status, output = command(name, server.address, *more)
        assert status == 0 and "synced less than a minute ago" in " ".join(output.split()), name


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked_for_the_token_without_echo(server):
    terminal, child = os.openpty()
    arguments = [sys.executable, "-m", "tarinoi_debugger", "sync", server.address]
    with subprocess.Popen(arguments, stdin=child, stdout=child, stderr=child, start_new_session=True) as process:
        os.close(child)
        screen = b""
        while b"as you type): " not in screen:
            screen += os.read(terminal, 4096)
        os.write(terminal, TOKEN.encode() + b"\n")
        while b"up to date" not in screen:
            screen += os.read(terminal, 4096)
    os.close(terminal)
    assert process.returncode == 0
    assert b"token was not kept" in screen and TOKEN.encode() not in screen


def test_httpx_and_keyring_are_imported_only_for_an_address():
    code = (
        "import sys, tarinoi_debugger.cli.commands, tarinoi_debugger.sources as s, tarinoi_debugger.base.files as f;"
        "s.open_project(f.resource('sample')); print({'httpx', 'keyring'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
