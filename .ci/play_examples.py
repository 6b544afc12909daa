"""Plays each given playbook 500 times, with seeded random keys, choices and draws. Each must reach its end."""

import random
import sys
from collections import Counter

from tarinoi_debugger.session.explain.why import explain
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD, seeded
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Next, Start
from tarinoi_debugger.story.events import Asked, Cause, Ended
from tarinoi_debugger.story.story import Story

RUNS = 500
MOST_TURNS = 2_000


def ending(story: Story, seed: int) -> str:
    """Seed 0 plays with no set-up, from the entry. With other seeds, a flag may change before any turn."""
    rng, session = random.Random(seed), Session(story, seeded(EMPTY_WORLD, seed))
    flags = [name for name, declared in story.variables.items() if declared.type == "boolean"] if seed else []
    session.do(*(SetVariable(name, rng.random() < 0.5) for name in flags))
    session.do(Start(rng.choice(story.starts) if seed % 2 else story.starts[0]))
    for _ in range(MOST_TURNS):
        if flags and rng.random() < 0.1:
            session.do(SetVariable(rng.choice(flags), rng.random() < 0.5))
        if seed % 10 == 0 and not all(way.sentence for each in explain(session) for way in each.ways):
            return "unexplained"
        match session.now.state.prompt:
            case Ended(cause=cause):
                return cause
            case Asked(options):
                session.do(rng.choice([option.choice for option in options if option.available]))
            case _:
                session.do(Next())
    return "unfinished"


def main() -> int:
    failed = not sys.argv[1:]
    for file in sys.argv[1:]:
        story = open_project(file).story()
        endings = Counter(ending(story, seed) for seed in range(RUNS))
        print(f"{story.title}: {', '.join(f'{runs} {cause}' for cause, runs in endings.items())}")
        failed |= endings[Cause.FLOW_END] < RUNS
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
