"""Mishaps as a command meets them: lost output, no data folder, an unfinished merge, a mistyped value."""

import errno
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tarinoi_debugger.base.files import resource
from tarinoi_debugger.session.world.game_file import game_from_json
from tests.builders import npc, start, variable, write_feed

CONFLICT = "unresolved Git merge conflict"


class Unwritable(io.StringIO):
    def __init__(self, code):
        super().__init__()
        self.code = code

    def write(self, text):
        raise OSError(self.code, os.strerror(self.code))


COMMANDS = ["--help", "--version", "play @ --start s", "play @ --json", "serve @", "check @", "cover @", "diff @ @"]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EPIPE, errno.EINVAL])
def test_a_full_disk_gets_a_sentence_and_a_closed_pipe_a_quiet_end(run, ferry, monkeypatch, command, code):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Unwritable(code))
        status, _, err = run(*(ferry if word == "@" else word for word in command.split()), typed="state\n")
    sentence = f"Standard output cannot be written: {os.strerror(code)}.\n"
    assert (status, err) == ((2, sentence) if code == errno.ENOSPC else (1, ""))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_that_fails_only_as_it_is_flushed(ferry):
    command = [sys.executable, "-m", "tarinoi_debugger", "--version"]
    with Path("/dev/full").open("w") as full:
        told = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
        untold = subprocess.run(command, stdout=full, stderr=full)
    assert told.stderr == "Standard output cannot be written: No space left on device.\n"
    assert told.returncode == untold.returncode == 2


def test_a_data_folder_that_cannot_be_made(ferry, tmp_path):
    command = [sys.executable, "-m", "tarinoi_debugger", ferry, "--screenshot", tmp_path / "picture.png"]
    environment = os.environ | {"TARINOI_DEBUGGER_HOME": str(ferry / "home")}
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 2
    assert done.stderr.startswith(f"{ferry / 'home'}") and done.stderr.count("\n") == 1
    assert "cannot make the folder" in done.stderr and "TARINOI_DEBUGGER_HOME" in done.stderr


def in_conflict(text, line, newline="\n"):
    lines = text.splitlines()
    here = lines[line - 1]
    lines[line - 1 : line] = ["<<<<<<< HEAD", here, "||||||| base", here, "=======", here, ">>>>>>> theirs"]
    return newline.join([*lines, ""]).encode()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("line", [1, 2])
@pytest.mark.parametrize("kind", ["--world", "--game", "--baseline", "log", "playbook"])
def test_a_file_with_a_conflict_is_refused_as_such(run, ferry, tmp_path, kind, line, newline):
    path = tmp_path / "merged.json"
    arguments = "check", ferry, kind, path
    if kind == "log":
        run("play", ferry, "--start", "s", "--record", path)
        arguments = "replay", ferry, path
    elif kind == "playbook":
        path.write_bytes(next(resource().glob("**/*.playbook.json")).read_bytes())
        arguments = "check", path
    else:
        path.write_text('{\n"version": 1\n}')
    path.write_bytes(in_conflict(path.read_text(encoding="utf-8"), line, newline))
    status, out, err = run(*arguments)
    assert status == 2
    assert f"{path}, line {line}: this file has an {CONFLICT}" in " ".join((out + err).split())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_conflict_in_a_feed_is_one_finding_more(run, ferry, newline):
    def findings():
        return [each["message"] for each in json.loads(run("check", ferry, "--json").out)["findings"]]

    before = findings()
    ferry.write_bytes(in_conflict(ferry.read_text(encoding="utf-8"), 1, newline))
    conflict, *others = findings()
    assert CONFLICT in conflict and others == before


@pytest.mark.parametrize(
    ("when", "said"),
    [
        ("Fn.tarinoi.NumberAtLeast(Var.v.level, 9)", "which is text and counts as 0, but must be at least 9"),
        ("Fn.tarinoi.FlagIsSet(Var.v.flag)", "which is text and counts as false, but must be true"),
        ("!Var.v.flag", "which is text and counts as true, but must be false"),
    ],
)
def test_why_says_what_a_value_of_another_type_counts_as(run, tmp_path, when, said):
    declared = variable("level", "10", "number"), variable("flag", "false", "boolean")
    cards = start("s", "a"), npc("a", "b"), npc("b", "flow:end", when=when)
    feed = write_feed(tmp_path / "guard.ndjson", *declared, *cards)
    assert said in " ".join(run("play", feed, "--start", "s", typed="why\n").out.split())


def test_no_break_spaces_in_a_game_file_are_spaces_except_in_quoted_text(run, ferry, tmp_path):
    expect = [
        {"name": "a", "kind": "stays reachable", "cards": ["leave"]},
        {"name": "b", "kind": "always", "holds": "coins >= 4"},
    ]
    plain = json.dumps(
        {"starts": {"The jetty": {"when": "coins < 9 and coins > 0"}}, "expect": expect}, separators=",:"
    )
    results = []
    for text in (plain, plain.replace(" ", "\xa0")):
        (tmp_path / "game.json").write_text(text, encoding="utf-8")
        results.append(run("check", ferry, "--game", tmp_path / "game.json"))
    assert results[0] == results[1] and results[0].status == 1
    quoted = {"starts": {"s": {"when": 'name\xa0== "A\xa0B"'}}}
    assert game_from_json(quoted, "").starts["s"].when == 'name == "A\xa0B"'
