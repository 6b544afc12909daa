"""Random play on a hub of 20 topics, against inkjs playing the same story with the same choices."""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Figure
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.events import Chosen, Said
from tarinoi_debugger.story.story import Story
from tests.builders import npc, player, start, variable, write_feed

_TOPICS = range(20)
_GAMES = 300
_ROUNDS = 3
_INSTALL = "skipped: needs Node.js, `npm install --prefix DIR inkjs` and NODE_PATH=DIR/node_modules"


def _needs(topic: int) -> int:
    """Every fourth topic opens only after that many others."""
    return topic // 4 + 1 if topic % 4 == 3 else 0


def write_hub(path: Path) -> Path:
    cards = [start("start", "hub"), npc("hub", *(f"ask{n}" for n in _TOPICS), "leave", text="What else?")]
    for n in _TOPICS:
        when = f"Fn.tarinoi.NumberAtLeast(Var.v.asked, {_needs(n)})" if _needs(n) else None
        cards.append(player(f"ask{n}", f"reply{n}", text=f"Tell me of topic {n}.", once=True, when=when, y=n))
        cards.append(
            npc(f"reply{n}", "hub", text=f"So much for {n}.", do="Fn.tarinoi.IncrementCounter(Var.v.asked, 1)")
        )
    cards.append(player("leave", "flow:end", text="Goodbye.", y=len(_TOPICS)))
    return write_feed(path, variable("asked", 0), *cards)


def write_ink(path: Path) -> Path:
    lines = ["VAR asked = 0", "-> hub", "== hub", "What else?"]
    for n in _TOPICS:
        when = f"{{asked >= {_needs(n)}}} " if _needs(n) else ""
        lines += [f"* {when}Tell me of topic {n}.", "~ asked += 1", f"So much for {n}.", "-> hub"]
    path.write_text("\n".join([*lines, "+ Goodbye.", "-> END"]), encoding="utf-8")
    return path


def play(story: Story, games: int) -> list[str]:
    """Each game begins in a new world. The generator is MINSTD, which JavaScript can compute alike."""
    lines: list[str] = []
    chance = 1
    for _ in range(games):
        session = Session(story)
        events = session.do(Start("start"))
        while True:
            lines += [event.text for event in events if isinstance(event, Said | Chosen)]
            if not session.now.state.in_visit:
                break
            if options := session.now.state.open_options:
                if len(options) > 1:
                    chance = chance * 48271 % 2147483647
                events = session.do(Choose(options[chance % len(options)]))
            else:
                events = session.do(Next())
    return lines


def main(scratch: Path) -> Iterator[Figure]:
    project, ink = open_project(write_hub(scratch / "hub.ndjson")), write_ink(scratch / "hub.ink")
    node = shutil.which("node")
    has_inkjs = node and subprocess.run([node, "-e", "require('inkjs/full')"], capture_output=True).returncode == 0
    seconds: dict[str, list[float]] = {name: [] for name in (*project.rule_sets, "inkjs")}
    heard = []
    for _ in range(_ROUNDS):
        for rules in project.rule_sets:
            began = time.process_time()
            heard.append(play(project.story(rules), _GAMES))
            seconds[rules].append(time.process_time() - began)
        if node and has_inkjs:
            command = [node, str(Path(__file__).with_name("play_ink.cjs")), str(ink), str(_GAMES)]
            played = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            heard.append(played["lines"])
            seconds["inkjs"].append(played["seconds"])
    if any(lines != heard[0] for lines in heard):
        raise RuntimeError("The runs did not say the same lines.")
    speeds = {name: len(heard[0]) / min(times) for name, times in seconds.items() if times}
    for rules in project.rule_sets:
        if has_inkjs:
            detail = f"{speeds[rules]:,.0f} lines a second against {speeds['inkjs']:,.0f}"
            yield Figure(f"Time for a line, {rules} rules", speeds["inkjs"] / speeds[rules], "×", 1 / 3, detail)
        else:
            yield Figure(f"Time for a line, {rules} rules", 1e6 / speeds[rules], "µs", detail=f"inkjs {_INSTALL}")
