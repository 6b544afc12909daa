"""What is typed in a Windows terminal, where no shell expands anything. It works the same on every system."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.api_server import ApiServer

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def record(run, ferry, *names):
    for name in names:
        assert run("play", ferry, "--start", "s", "--record", name).status == 0


def test_a_name_may_begin_with_a_tilde(run, ferry, tmp_path):
    record(run, ferry, "~new run.playlog")
    assert (tmp_path / "~new run.playlog").is_file()


@pytest.mark.parametrize(
    ("pattern", "names"), [("*.playlog", "ab"), ("?.playlog", "ab"), ("run [1]/*", "c"), ("**/*.playlog", "abc")]
)
def test_a_pattern_stands_for_its_logs(run, ferry, tmp_path, pattern, names):
    (tmp_path / "run [1]").mkdir()
    record(run, ferry, "a.playlog", "b.playlog", "run [1]/c.playlog")
    status, out, _ = run("replay", ferry, pattern, "--json")
    assert (status, "".join(log["log"].removesuffix(".playlog")[-1] for log in json.loads(out)["logs"])) == (0, names)


def test_a_pattern_that_matches_nothing_cannot_pass(run, ferry):
    status, out, err = run("replay", ferry, "*.playlog")
    assert status == 2
    assert "*.playlog: cannot read it: No such file" in out + err


def test_nobody_is_asked_for_a_token_through_the_null_device():
    with ApiServer() as server:
        command = [sys.executable, "-m", "tarinoi_debugger", "sync", server.address]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, cwd=ROOT)
    assert done.returncode == 2
    assert b"TARINOI_API_TOKEN" in done.stderr
