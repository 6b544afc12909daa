"""What the add-on adds to a line and to an idle frame, in headless Godot, on a hub of 20 topics."""

import json
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench_headless import write_hub
from benchmarks.measure import Figure
from tests.engines import godot

_ROUNDS = 3
_PATIENCE = 60


def _play(command: list[str], log: Path, mode: str) -> dict[str, float]:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(_PATIENCE)
        if mode != "without":
            command = [*command, f"--port={listener.getsockname()[1]}", f"--log={log}"]
        if mode == "attached":
            listener.listen()
            command.append("--attached")
        with subprocess.Popen(command, stdout=subprocess.PIPE) as game:
            if mode == "attached":
                with listener.accept()[0] as peer, peer.makefile("rb") as lines:
                    peer.sendall(b'{"kind":"welcome","protocol":1}\n')
                    if lines.read().count(b'"said"') < 1000:
                        raise RuntimeError("The game did not send its lines.")
            measured: dict[str, float] = json.loads(game.communicate(timeout=_PATIENCE)[0])
    return measured


def main(scratch: Path) -> Iterator[Figure]:
    command = godot.build(scratch / "game", Path(__file__).with_name("play_godot.gd"))
    if not command:
        print("  skipped: needs Godot 4.5 or later, as godot on the PATH")
        return
    # Without a fixed rate, Godot sleeps between frames.
    command = [command[0], "--fixed-fps", "60", *command[1:], f"--project={write_hub(scratch / 'hub.ndjson')}"]
    runs: dict[str, list[dict[str, float]]] = {"without": [], "no debugger": [], "attached": []}
    for number in range(_ROUNDS):
        for mode, measured in runs.items():
            measured.append(_play(command, scratch / f"{mode} {number}.playlog", mode))
    for what in ("line", "frame"):
        best = {mode: min(each[what] for each in measured) for mode, measured in runs.items()}
        for mode in ("no debugger", "attached"):
            detail = f"{best[mode]:.0f} µs against {best['without']:.0f} µs"
            name = "A line" if what == "line" else "An idle frame"
            yield Figure(f"{name}, {mode}", best[mode] / best["without"], "×", detail=detail)
