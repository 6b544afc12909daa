"""Past a limit the refusal is clear and cheap: each command runs under a cap on memory and processor time."""

import json
import subprocess
import sys

import pytest

from tarinoi_debugger.base import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on address space.")

MEGABYTE = limits.MEGABYTE
CAPPED = f"""
import resource
resource.setrlimit(resource.RLIMIT_AS, ({280 * MEGABYTE},) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from tarinoi_debugger.cli.main import main
main()
"""
HEADER = b'{"kind":"play_log","version":1,"rules":"guide"}\n'
DEEP = b'{"nodes":' + b"[" * 1_000_000


def capped(*arguments, stdin=subprocess.DEVNULL):
    command = [sys.executable, "-c", CAPPED, *map(str, arguments)]
    done = subprocess.run(command, stdin=stdin, capture_output=True, encoding="utf-8", check=False)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


def sparse(path, size, front=b"", back=b""):
    """Takes no room on the disk."""
    with path.open("wb") as file:
        file.write(front)
        file.seek(max(size, len(front)))
        file.write(back)
        file.truncate()
    return path


@pytest.mark.parametrize(
    ("command", "name", "front", "size", "refusal"),
    [
        ("play FILE", "big.ndjson", b"", limits.SOURCE_BYTES + 1, "limit of 2,048 MB"),
        ("play FILE", "big.db", b"SQLite format 3\0", limits.SOURCE_BYTES + 1, "limit of 2,048 MB"),
        ("play FILE", "line.ndjson", b"", 1000 * MEGABYTE, "limit of 16 MB"),
        ("play FILE", "junk.ndjson", b"junk\n" * 1_000_000, 0, "Nothing else there is a Tarinoi document"),
        ("play FILE", "big.playbook.json", b"", 1000 * MEGABYTE, "limit of 64 MB"),
        ("play FILE", "deep.playbook.json", DEEP, 0, "limit of 100"),
        ("play GAME --world FILE", "big.json", b"", 1000 * MEGABYTE, "limit of 32 MB"),
        ("play GAME --world FILE", "deep.json", DEEP, 0, "nested too deeply"),
        ("check GAME --baseline FILE", "big.json", b"", 1000 * MEGABYTE, "limit of 128 MB"),
        ("replay GAME FILE", "big.playlog", HEADER, 1000 * MEGABYTE, "limit of 256 MB"),
        ("replay GAME FILE", "line.playlog", HEADER, limits.LOG_BYTES, "limit of 64 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_its_limit(ferry, tmp_path, command, name, front, size, refusal):
    files = {"GAME": ferry, "FILE": sparse(tmp_path / name, size, front)}
    status, said = capped(*(files.get(word, word) for word in command.split()))
    assert status == 2
    assert refusal in said
    assert name in said


@pytest.mark.parametrize(
    ("command", "after", "limit"),
    [("play --json", "start s", 16), ("play --start s", "start s", 16), ("serve", json.dumps({"start": "s"}), 64)],
)
def test_a_command_too_large_to_hold_is_refused_and_play_goes_on(ferry, tmp_path, command, after, limit):
    with sparse(tmp_path / "typed", 150 * MEGABYTE, back=f"\n{after}\n".encode()).open("rb") as typed:
        status, said = capped(*command.split(), ferry, stdin=typed)
    assert status == 0
    assert "vas-tu" in said.partition(f"limit of {limit} MB")[2]
