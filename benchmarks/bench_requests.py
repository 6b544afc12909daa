"""One step that makes many requests of the world, in the Python drivers and in `serve`: 4,000 against 250."""

import asyncio
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import Figure, processor_seconds
from tarinoi_debugger import AsyncDriver, Driver, load
from tarinoi_debugger.cli.serve.project_run import ProjectRun
from tarinoi_debugger.cli.serve.server import Server
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tarinoi_debugger.story.story import Story
from tests.builders import function, npc, player, start, write_feed

_FEW, _MANY = 250, 4000
_ROUNDS = 5


def write_busy(path: Path, requests: int) -> Path:
    """Half of the requests are a card's effects, and half are the conditions of its options."""
    half = range(requests // 2)
    effects = [f"Fn.game.Log({n})" for n in half]
    options = [player(f"o{n}", "flow:end", when=f"Fn.game.Has({n})", y=n) for n in half]
    declared = function("Log", "void", "side-effect", ["what"]), function("Has", args=["what"])
    hub = npc("hub", *(f"o{n}" for n in half), do=effects)
    return write_feed(path, *declared, start("start", "hub"), hub, *options)


def _driver(story: Story) -> int:
    driver = Driver(story)
    driver.start("start")
    driver.next()
    return driver.ordinal


def _async_driver(story: Story) -> int:
    async def play() -> int:
        driver = AsyncDriver(story)
        await driver.start("start")
        await driver.next()
        return driver.ordinal

    return asyncio.run(play())


def _serve(story: Story) -> int:
    run = ProjectRun(story, EMPTY_WORLD)
    server = Server(story, run)
    commands = {"start": "start", "next": "next", "done": "done", "supply": {"supply": {"game.Has": True}}}
    while command := commands.get(run.waiting):
        events = server.answer(json.dumps(command).encode())
        if any("refused" in event for event in events):
            raise RuntimeError(events)
    return run.effect_ordinal


def main(scratch: Path) -> Iterator[Figure]:
    stories = {size: load(write_busy(scratch / f"{size}.ndjson", size)) for size in (_FEW, _MANY)}

    def each_request(play: Callable[[Story], int], size: int) -> float:
        if play(stories[size]) != size // 2:
            raise RuntimeError("Not every effect was performed.")
        return min(processor_seconds(partial(play, stories[size])) for _ in range(_ROUNDS)) / size

    for name, play in {"Driver": _driver, "AsyncDriver": _async_driver, "serve": _serve}.items():
        few, many = each_request(play, _FEW), each_request(play, _MANY)
        yield Figure(f"A request, {name}", many / few, "×", 2, f"{many * 1e6:.0f} µs against {few * 1e6:.0f} µs")
