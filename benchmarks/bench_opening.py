"""From the command to the first line of 120,000 cards in `play`, and to the sample's window."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measure import Figure, ratio

_ROUNDS = 3
_WINDOW_ROUNDS = 5
_KEEP_EVERY_LINE = """
import json, os, sys
kept = [json.loads(line) for line in open(sys.argv[1], encoding="utf-8")]
print("Kept:", len(kept), flush=True)
os._exit(0)
"""
_SAY_WHEN_PAINTED = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
def paint_once(*_):
    QApplication.processEvents()
    print("painted", flush=True)
    os._exit(0)
QApplication.exec = paint_once
"""
_EMPTY_WINDOW = """
application, window = QApplication([]), QMainWindow()
window.resize(1600, 940)
window.show()
application.exec()
"""
_OUR_WINDOW = "from tarinoi_debugger.cli.main import main; main()"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def main(scratch: Path) -> Iterator[Figure]:
    # An installed copy has its bytecode. The first round compiles it, and is never the best.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
    windows = [("-c", _SAY_WHEN_PAINTED + program) for program in (_EMPTY_WINDOW, _OUR_WINDOW)]
    empty, ours = _best(windows, "painted", _WINDOW_ROUNDS)
    yield ratio("The sample's window", ours.seconds, empty.seconds, 3)
    # The offscreen platform's own screen is small, and puts most panels behind tabs.
    screen, platform = scratch / "screen.json", os.environ.get("QT_QPA_PLATFORM", "offscreen")
    screen.write_text(json.dumps({"screens": [{"name": "large", "width": 1920, "height": 1080}]}), encoding="utf-8")
    os.environ["QT_QPA_PLATFORM"] = f"offscreen:configfile={screen}"
    empty, ours = _best(windows, "painted", _WINDOW_ROUNDS)
    os.environ["QT_QPA_PLATFORM"] = platform
    yield ratio("  on a screen of 1920×1080", ours.seconds, empty.seconds, None)

    feed, snapshot, folder = scratch / "game.ndjson", scratch / "game.db", scratch / "game"
    # A child's peak memory starts at its parent's, so this process must never hold the project.
    subprocess.run([sys.executable, "-m", "benchmarks.bench_opening", feed, snapshot, folder], check=True)
    plays = [("-m", "tarinoi_debugger", "play", path, "--start", "scene1-start") for path in (feed, snapshot, folder)]
    baseline, *costs = _best([("-c", _KEEP_EVERY_LINE, feed), *plays], ": ", _ROUNDS)  # As after a speaker.
    for name, cost, bound in zip(("feed", "snapshot", "folder"), costs, (0.75, None, None), strict=True):
        yield ratio(f"First line from a {name}", cost.seconds, baseline.seconds, bound)
        yield Figure("  peak memory", cost.megabytes, "MB", 400, f"against {baseline.megabytes:.0f} MB")


def _best(commands: list[Any], says: str, rounds: int) -> list[Cost]:
    """The commands take turns, so that other work on the machine slows them alike."""
    costs = [[_until_first_line(command, says) for command in commands] for _ in range(rounds)]
    return [min(each) for each in zip(*costs, strict=True)]


def _until_first_line(arguments: Any, says: str) -> Cost:
    began = time.perf_counter()
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, *arguments], stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        assert process.stdin and process.stdout and process.stderr
        line = next((line for line in process.stdout if says in line), "")
        seconds = time.perf_counter() - began
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
        assert line and status == 0, process.stderr.read()
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def _write_sources(feed: Path, snapshot: Path, folder: Path) -> None:
    from benchmarks.generator import write_project

    write_project(feed, cards=120_000)
    documents = [each for each in map(json.loads, feed.read_bytes().splitlines()) if "payload" in each]
    columns = list(documents[0])
    with closing(sqlite3.connect(snapshot)) as database, database:
        database.execute(f"CREATE TABLE documents ({', '.join(columns)})")
        rows = ([json.dumps(each[key]) if key == "payload" else each.get(key) for key in columns] for each in documents)
        database.executemany(f"INSERT INTO documents VALUES ({', '.join('?' * len(columns))})", rows)
    files: defaultdict[Path, dict[str, Any]] = defaultdict(dict)
    boards = folder / "boards"
    for each in documents:
        if each["document_type"] == "collection-manifest":
            files[boards / each["document_id"] / "collection.json"] = each
        else:
            files[boards / each["collection_id"] / "b-000.json"][each["document_id"]] = each
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content), encoding="utf-8")


if __name__ == "__main__":
    _write_sources(*map(Path, sys.argv[1:]))
