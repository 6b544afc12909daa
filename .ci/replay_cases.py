"""Records each session case of the given files, and checks that its log replays to the same events."""

import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.playlog import Recorder, read_log, replay
from tarinoi_debugger.session.run.script import Action, Order, parse_command
from tarinoi_debugger.session.run.script_player import Player
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.world_file import world_from_json
from tarinoi_debugger.sources import open_project


def replays_alike(case: dict, folder: Path) -> bool:
    feed, log = folder / "project.ndjson", folder / "run.playlog"
    feed.write_text("".join(json.dumps(document) + "\n" for document in case["documents"]), encoding="utf-8")
    story = open_project(feed).story(case["rules"])
    session = Session(story, world_from_json(case.get("world"), case["name"], story))
    player, recorder = Player(session), Recorder(log, session)
    for step in case["session"]:
        with suppress(InputError):  # Some cases expect a refusal.
            request = parse_command(step["send"])
            if request is Order.BACK:
                player.back()
            elif isinstance(request, Action):
                player.do(request)
        recorder.sync()
    recorder.close()
    again = replay(story, read_log(log))
    return not (again.difference or again.notes) and events(again.session) == events(session)


def events(session: Session) -> list:
    """Of every branch, and of the way to where play stands."""
    ends = [*session.branches, session.steps[-1], session.now]
    return [[step.events for step in end.backward()] for end in ends]


def main() -> int:
    lines = [line for file in sys.argv[1:] for line in Path(file).read_bytes().splitlines()]
    cases = [case for case in map(json.loads, lines) if "session" in case]
    with tempfile.TemporaryDirectory() as folder:
        failed = [case["name"] for case in cases if not replays_alike(case, Path(folder))]
    print(
        *(f"FAIL {name}" for name in failed),
        f"{len(cases) - len(failed)} replayed alike, {len(failed)} did not",
        sep="\n",
    )
    return 1 if failed or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
