"""Try the built program as a user would, with no Python on the PATH: `python packaging/smoke.py [PROGRAM]`.

On Linux it also opens a real window, which needs Xvfb, xdotool and tesseract. Pictures are left in build/smoke.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from PIL import Image, ImageGrab

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
from tests.api_server import ApiServer  # noqa: E402
from tests.builders import npc, start, write_feed  # noqa: E402

PICTURES = ROOT / "build" / "smoke"
BUILT = {
    "darwin": "Tarinoi Debugger.app/Contents/MacOS/tarinoi-debugger",
    "win32": "tarinoi-debugger/tarinoi-debugger.exe",
}.get(sys.platform, "tarinoi-debugger/tarinoi-debugger")
PATIENCE_SECONDS = 120
USERS_LIBRARIES = "/opt/users-own/lib"

# Bindings run inside the program, so they can also say what it was built with.
BINDINGS = """
import csv, json, pathlib, random, sqlite3, statistics, subprocess, xml.etree.ElementTree
from importlib.metadata import entry_points

import certifi
from generated.functions import GameFunctions
from tarinoi_debugger.sources.api.certificates import tls_context

class Game(GameFunctions):
    def CheckSkill(self, card):
        return "pass"

pathlib.Path("inside.json").write_text(json.dumps({
    "keyrings": [backend.load().__name__ for backend in entry_points(group="keyring.backends")],
    "authorities": tls_context(None) and pathlib.Path(certifi.where()).read_text().count("BEGIN CERTIFICATE"),
}))
"""
RUN_GIT = """
from tarinoi_debugger.sources.git.process import run_git
pathlib.Path("git.txt").write_text(run_git("-c", "alias.show-env=!/usr/bin/env", "show-env", progress=lambda **_: None))
"""


class Program:
    """Runs in `scratch`, and gets nothing of our environment that could lead it to a Python."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self.path, self.scratch = path, scratch
        (scratch / "bin").mkdir()
        self.environment = {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP", "TMP") if name in os.environ} | {
            "PATH": str(scratch / "bin"),
            "HOME": str(scratch),
            "USERPROFILE": str(scratch),
            "LANG": "C.UTF-8",
            "TARINOI_DEBUGGER_HOME": str(scratch / "home"),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        resources = next(path.parents[sys.platform == "darwin"].rglob("the-night-ferry.playbook.json")).parent
        self.sample, self.playbook = resources / "sample", resources / "the-night-ferry.playbook.json"

    def start(self, *arguments: object, **environment: str) -> psutil.Popen:
        with (self.scratch / "out").open("wb") as out:
            return psutil.Popen(
                [str(self.path), *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=out,
                cwd=self.scratch,
                env=self.environment | environment,
            )

    def run(self, *arguments: object, typed: str = "", **environment: str) -> str:
        process = self.start(*arguments, **environment)
        process.communicate(typed.encode(), timeout=PATIENCE_SECONDS)
        assert process.returncode == 0, f"{arguments} left with status {process.returncode}"
        return self.read("out")

    def read(self, name: str) -> str:
        return (self.scratch / name).read_text(encoding="utf-8")


def screenshots(program: Program) -> str:
    for name, source in (("sample", []), ("playbook", [program.playbook])):
        program.run(*source, "--screenshot", PICTURES / f"{name}.png")
        with Image.open(PICTURES / f"{name}.png") as picture:
            assert len(picture.getcolors(1 << 24)) > 200, f"{name}.png is all but blank"
    for command, option in (("open", "--screenshot"), ("export", "--out")):
        pictures = set()
        for line in ("Mind the step", "Ring the bell"):  # With no fonts, both would be the same row of boxes.
            feed = write_feed(program.scratch / "tale.ndjson", start("s", "a"), npc("a", "flow:end", x=300, text=line))
            program.run(command, feed, option, "letters.png")
            pictures.add((program.scratch / "letters.png").read_bytes())
        assert len(pictures) == 2, f"{command} {option} draws no letters"
    program.run("export", feed, "--out", "letters.svg")
    assert line in program.read("letters.svg"), "the SVG has lost words"
    return "both samples are drawn, and pictures have letters"


def play(program: Program) -> str:
    assert "Umbrellas left" in program.run("play", program.sample, "--start", "Ring the bell", typed="\nquit\n")
    assert '"said"' in program.run("play", program.playbook, "--json", typed="start n0\n")
    return "both samples say their first line"


def check(program: Program) -> str:
    generator = [sys.executable, "-m", "benchmarks.generator", program.scratch / "big.ndjson"]
    subprocess.run([*generator, "--cards", "1460", "--variables", "200"], cwd=ROOT, check=True, capture_output=True)
    process, workers = program.start("check", "big.ndjson", "--visits", "2", "--json"), set()
    for _ in waiting("check to end"):
        if process.poll() is not None:
            break
        with suppress(psutil.Error, OSError):  # A worker may end while it is looked at.
            workers |= {child.pid for child in process.children() if "--multiprocessing-fork" in child.cmdline()}
    report = json.loads(program.read("out"))
    dead_ends = {finding["card"] for finding in report["findings"] if finding["code"] == "dead_end"}
    assert workers, "no worker process was seen"
    assert process.returncode == 1
    assert dead_ends == {"scene10-hub3", "scene20-hub3"}, dead_ends
    assert [start["complete"] for start in report["starts"]] == [True] * 20, report["starts"]
    return f"{len(workers)} workers searched 20 dialogues, and found both planted dead ends"


def export(program: Program) -> str:
    for ending, mark in {
        "svg": b"<svg",
        "png": b"PNG",
        "dot": b"digraph",
        "mmd": b"flowchart",
        "yarn": b"===\n",
    }.items():
        program.run("export", program.playbook, "--out", f"board.{ending}")
        assert mark in (program.scratch / f"board.{ending}").read_bytes(), ending
    return "SVG, PNG, DOT, Mermaid and Yarn are written"


def sync(program: Program) -> str:
    with ApiServer([start("s", "a"), npc("a", "flow:end", text="Over the wire")]) as server:
        program.run("sync", server.address, TARINOI_API_TOKEN=server.token)
        assert "Over the wire" in program.run("play", server.address, "--start", "s", TARINOI_API_TOKEN=server.token)
    return "a project comes from a mock API on loopback, and plays"


def bindings(program: Program) -> str:
    program.run("bindings", program.sample, "--out", "generated")
    (program.scratch / "game.py").write_text(BINDINGS)
    program.run("play", program.sample, "--bindings", "game.py", typed="quit\n")
    inside = json.loads(program.read("inside.json"))
    assert {f"keyring.backends.{name}" for name in ("SecretService", "macOS", "Windows")} <= set(inside["keyrings"])
    assert inside["authorities"] > 50, inside
    return f"loaded, and they see {len(inside['keyrings'])} keyring backends and {inside['authorities']} authorities"


def git(program: Program) -> str:
    (program.scratch / "bin" / "git").symlink_to(shutil.which("git"))
    (program.scratch / "game.py").write_text(BINDINGS + RUN_GIT)
    for own in ({}, {"LD_LIBRARY_PATH": USERS_LIBRARIES}):
        program.run("play", program.sample, "--bindings", "game.py", typed="quit\n", **own)
        paths = re.findall(r"^(LD_LIBRARY_PATH|QT_PLUGIN_PATH)=(.*)", program.read("git.txt"), re.MULTILINE)
        assert dict(paths) == own, paths
    return "it gets the user's library path, and not the bundle's"


def real_window(program: Program) -> str:
    with x_server() as display:
        for name, source, verdict in (
            ("sample", program.sample, "and it is proved that there is no other"),
            ("playbook", program.playbook, "It is proved that no dialogue has a dead end"),
        ):
            window = program.start(source, DISPLAY=display, QT_SCALE_FACTOR="2")
            try:
                for _ in waiting(f"the verdict in the {name}'s Problems panel"):
                    assert window.poll() is None, f"the window left with status {window.returncode}"
                    words = read_screen(display, PICTURES / f"{name}-window.png")
                    if verdict in " ".join(word for word, _ in words):
                        break
                    if place := dict(words).get("fully"):  # In the status bar, once the search has ended.
                        click_the_count = ["xdotool", "mousemove", *place, "click", "1"]
                        subprocess.run(click_the_count, env=os.environ | {"DISPLAY": display}, check=True)
            finally:
                window.terminate()
                window.communicate()
    return "Problems fills in for both samples, with a proof for each"


def install(program: Program) -> str:
    home = program.scratch / "a user's $home"
    script, entry = program.path.parent / "install.sh", home / ".local/share/applications/tarinoi-debugger.desktop"
    environment = {"HOME": str(home), "PATH": os.defpath}
    subprocess.run([script], env=environment, check=True, capture_output=True)
    subprocess.run(["desktop-file-validate", entry], check=True)
    subprocess.run([home / ".local/bin/tarinoi-debugger", "--version"], env={}, check=True, capture_output=True)
    subprocess.run([script, "--remove"], env=environment, check=True, capture_output=True)
    assert all(path.is_dir() for path in home.rglob("*")), "--remove left files behind"
    return "the command runs, the desktop entry is valid, and --remove leaves no file"


def waiting(what: str) -> Iterator[None]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(0.05)
    raise TimeoutError(f"waited in vain for {what}")


@contextmanager
def x_server() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "2732x1536x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def read_screen(display: str, picture: Path) -> list[tuple[str, tuple[str, str]]]:
    """Each word with its place, in the lower half, where Problems and the status bar are."""
    screen = ImageGrab.grab(xdisplay=display)
    screen.save(picture, compress_level=1)
    top = screen.height // 2
    with tempfile.NamedTemporaryFile(suffix=".pgm") as half:
        screen.crop((0, top, *screen.size)).convert("L").save(half.name)
        reader = ["tesseract", half.name, "-", "--psm", "11", "-c", "thresholding_method=2", "tsv"]
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        table = subprocess.check_output(reader, env=environment, stderr=subprocess.DEVNULL, text=True)
    rows = csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    return [(row["text"], (row["left"], str(top + int(row["top"])))) for row in rows if row["text"]]


def main() -> None:
    PICTURES.mkdir(parents=True, exist_ok=True)
    trials = [screenshots, play, check, export, sync, bindings]
    if sys.platform == "linux":
        trials += [git, install, real_window]
    with tempfile.TemporaryDirectory() as scratch:
        program = Program(Path(sys.argv[1] if sys.argv[1:] else ROOT / "dist" / BUILT).resolve(), Path(scratch))
        for trial in trials:
            print(f"{trial.__name__}: {trial(program)}", flush=True)


if __name__ == "__main__":
    main()
