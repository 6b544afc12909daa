import json
import re
from pathlib import Path

import pytest

from tarinoi_debugger.base.files import resource

SAMPLE = resource("sample")
CHECK, PASSED, FAILED = "jDRk5KOG0JyhvDQCsS3iB", "r_lbB01zN9dKbKDceH8qg", "J3o2VRLj05M2kntLRKLRX"


@pytest.fixture
def example(run, tmp_path):
    assert run("bindings", SAMPLE, "--out", tmp_path / "lost_property").status == 0
    manual = (Path(__file__).parents[2] / "docs/reference/bindings.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1] + "\nprint('loaded')\n"
    (tmp_path / "my_game.py").write_text(code, encoding="utf-8-sig", newline="\r\n")
    return tmp_path / "my_game.py"


def last_events(finished):
    return [json.loads(line) for line in finished.out.splitlines()][-1]["events"]


@pytest.mark.parametrize(("clues", "line"), [(1, FAILED), (2, PASSED)])
def test_the_manuals_skill_check_plays_and_replays_without_the_code(run, example, tmp_path, clues, line):
    typed, log = f"set player.clues {clues}\nstart {CHECK}", tmp_path / "run.playlog"
    assert (
        last_events(run("play", SAMPLE, "--json", "--bindings", example, "--record", log, typed=typed))[-1]["card"]
        == line
    )
    example.unlink()
    assert run("replay", SAMPLE, log).status == 0


def test_a_failure_is_told_in_both_forms(run, example):
    example.write_bytes(example.read_bytes().replace(b"threshold", b"treshold"))
    arguments = "play", SAMPLE, "--bindings", example, "--start", CHECK
    assert "Did you mean threshold?" in last_events(run(*arguments, "--json"))[0]["failure"]
    assert "failed: AttributeError" in run(*arguments).out


def test_check_has_a_status_and_writes_nothing(run, example, ferry, tmp_path):
    assert run("bindings", SAMPLE, "--out", tmp_path / "lost_property", "--check").status == 0
    status, out, _ = run("bindings", ferry, "--out", tmp_path / "lost_property", "--check")
    assert status == 1 and "GameFunctions.CheckSkill removed" in out
    assert run("bindings", SAMPLE, "--out", tmp_path / "none", "--check").status == 1
    assert not (tmp_path / "none").exists()
    assert run("bindings", SAMPLE, "--out", example).status == 2


def test_ctrl_c_stops_a_call_and_play_goes_on(run, example):
    stuck = "\nimport signal\ndef stuck(*_):\n    while True: signal.raise_signal(signal.SIGINT)\n"
    code = example.read_text(encoding="utf-8-sig")
    own = re.search(r"class (\w+)\(GameFunctions", code)[1]
    example.write_text(f"{code}{stuck}{own}.CheckSkill = stuck\n", encoding="utf-8")
    arguments = "play", SAMPLE, "--bindings", example, "--start", CHECK
    status, out, _ = run(*arguments, typed="help\n")
    assert status == 0 and "You stopped it (my_game.py, line" in " ".join(out.split()) and "Leave." in out
    assert run(*arguments, "--json").status == 130
