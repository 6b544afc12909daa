import json
import os
import re
import signal
import subprocess
import sys

import pytest


def spawn(*arguments, python_flags=(), stderr=subprocess.PIPE, **environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    command = [sys.executable, *python_flags, "-m", "tarinoi_debugger", *arguments]
    return subprocess.Popen(command, env={**os.environ, **environment}, **pipes)


def test_version_and_help(run):
    assert re.fullmatch(r"tarinoi-debugger \d+\.\d+\.\d+\n", run("--version").out)
    assert "play" in run("--help").out


def test_with_no_subcommand_it_opens_the_window(run, monkeypatch, tmp_path):
    launches = []
    monkeypatch.setattr("tarinoi_debugger.gui.launch.launch", lambda source, **how: launches.append((source, how)) or 0)
    assert run().status == run("--rules", "plugin", "game", "--start=-a", "--screenshot", tmp_path).status == 0
    plain = {
        "start": None,
        "rules": None,
        "committed_only": False,
        "world": None,
        "replay": None,
        "screenshot": None,
        "bindings": None,
        "game": None,
    }
    assert launches == [(None, {}), ("game", {**plain, "start": "-a", "rules": "plugin", "screenshot": tmp_path})]


def test_a_source_alone_opens_the_window_however_it_is_spelled(run, monkeypatch):
    opened = []
    monkeypatch.setattr("tarinoi_debugger.gui.launch.launch", lambda source, **how: opened.append(source) or 0)
    sources = ["game", "./play", "game.ndjson", "遊び"]
    assert [run(source).status for source in sources] == [0] * 4
    assert opened == sources


def test_unusable_input_is_one_message_and_status_2(run, ferry, tmp_path):
    for arguments in ([tmp_path / "absent"], [ferry, "--world", tmp_path / "absent"], [ferry, "--world", "~absent"]):
        status, out, err = run("play", *arguments, "--json")
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert "absent" in err


def test_what_was_left_out_is_listed_on_standard_error(run, ferry, tmp_path):
    ferry.write_text("{broken\n" + ferry.read_text("utf-8"), "utf-8")
    world = tmp_path / "world.json"
    world.write_text('{"variables": {"v.cions": 1}}')
    status, out, err = run("play", ferry, "--json", "--start", "s", "--world", world)
    assert (status, json.loads(out)["events"][0]["kind"]) == (0, "said")
    assert "line 1" in err
    assert "Did you mean v.coins?" in err


def test_play_answers_at_once_in_utf8_and_never_loads_qt(ferry, tmp_path):
    with (
        (tmp_path / "imports").open("wb") as listing,  # More than a pipe holds on Windows.
        spawn(
            "play", ferry, "--json", python_flags=["-X", "importtime"], stderr=listing, PYTHONIOENCODING="ascii"
        ) as process,
    ):
        process.stdin.write(b"start s\n")
        process.stdin.flush()
        assert "Où vas-tu" in process.stdout.readline().decode()
        process.communicate()
    imports = (tmp_path / "imports").read_bytes()
    assert process.returncode == 0
    assert b"typer" in imports
    assert b"PySide6" not in imports


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals and pipes")
@pytest.mark.parametrize("flags", [[], ["--json"]])
@pytest.mark.parametrize("mishap", ["interrupt", "closed pipe"])
def test_an_interruption_leaves_no_traceback(ferry, flags, mishap):
    with spawn("play", ferry, "--start", "s", *flags) as process:
        process.stdout.readline()
        if mishap == "interrupt":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
        _, err = process.communicate(b"state\n")
    assert err == b""
