"""Triage of 1,000 logs of 500 steps, against a tenth as many logs, and against logs a tenth as long."""

import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.generator import write_project
from benchmarks.measure import Figure, peak_memory, processor_seconds, ratio
from tarinoi_debugger.app.logs.batch import Summary, triage_logs
from tarinoi_debugger.session.playlog import write_log
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.events import Cause, Ended
from tarinoi_debugger.story.story import Project, Story

LOGS, STEPS = 1000, 500
DISTINCT_RUNS = 100  # The other logs are copies, which cost a triage just as much.


def main(scratch: Path) -> Iterator[Figure]:
    project = open_project(write_project(scratch / "game.ndjson", cards=4000, variables=300, dead_end_every=1).path)
    sizes = {
        "warm": (LOGS // 10, STEPS),
        "few": (LOGS // 10, STEPS),
        "short": (LOGS, STEPS // 10),
        "all": (LOGS, STEPS),
    }
    costs = {name: _seconds_a_step(project, scratch / name, *size) for name, size in sizes.items()}
    whole = LOGS * STEPS
    yield ratio("A step, against a tenth of the logs", costs["all"] * whole, costs["few"] * whole, 1.5)
    yield ratio("A step, against a tenth of the length", costs["all"] * whole, costs["short"] * whole, 1.5)
    yield peak_memory()


def _seconds_a_step(project: Project, folder: Path, logs: int, steps: int) -> float:
    folder.mkdir()
    planted = 0
    for seed in range(DISTINCT_RUNS):
        run, dead_ends = _random_run(project.story("plugin"), steps, seed)
        write_log(first := folder / f"{seed}.playlog", run)
        for copy in range(1, logs // DISTINCT_RUNS):
            (folder / f"{seed}-{copy}.playlog").write_bytes(first.read_bytes())
        planted += dead_ends * (logs // DISTINCT_RUNS)
    found: list[Summary] = []
    seconds = processor_seconds(lambda: found.append(triage_logs(project, [folder])))
    met = sum(sighting.times for group in found[0].groups for sighting in group.logs)
    assert met == planted, f"{met} dead ends were listed, not {planted}"
    assert planted or steps < STEPS, "no run met a dead end"
    assert [each.status for each in found[0].logs] == ["same"] * logs
    return seconds / sum(each.steps for each in found[0].logs)


def _random_run(story: Story, steps: int, seed: int) -> tuple[Session, int]:
    """With the number of dead ends that it met."""
    dice, run, dead_ends = random.Random(seed), Session(story), 0
    while run.now.number < steps:
        state = run.now.state
        if not state.in_visit:
            run.do(Start(dice.choice(story.starts)))
        else:
            run.do(Choose(dice.choice(state.open_options)) if state.open_options else Next())
        ending = run.now.state.prompt
        dead_ends += isinstance(ending, Ended) and ending.cause is not Cause.FLOW_END
    return run, dead_ends
