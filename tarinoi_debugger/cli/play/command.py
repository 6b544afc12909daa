"""`play`: a dialogue in the terminal, against the fake world."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.cli.bindings import BindingsFile, bound
from tarinoi_debugger.cli.options import (
    AsJson,
    CommittedOnly,
    RulesOption,
    Source,
    StartCard,
    WorldFile,
    open_story,
    open_world,
)

if TYPE_CHECKING:
    from tarinoi_debugger.session.run.script_player import Player
    from tarinoi_debugger.session.run.session import Session


def play(
    source: Source,
    start: StartCard = None,
    rules: RulesOption = None,
    committed_only: CommittedOnly = False,
    world: WorldFile = None,
    game: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the engine and the history store from this game file.")
    ] = None,
    record: Annotated[Path | None, typer.Option(metavar="LOG", help="Write a play log of the run, as it goes.")] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Draw a playbook's random choices from this seed, without asking.")
    ] = None,
    bindings: BindingsFile = None,
    as_json: AsJson = False,
) -> None:
    """Play a dialogue in the terminal.

    Type help while playing to see what you can do. With --json, each command on standard input is answered by
    one line of events.
    """
    from tarinoi_debugger.session.run.session import Session
    from tarinoi_debugger.session.world.fake_world import seeded

    story = open_story(source, rules, committed_only, game)
    opened = open_world(world, story)
    session = Session(story, opened if seed is None else seeded(opened, seed))
    if bindings:
        session = bound(session, bindings, stoppable=not as_json)
    with _player(session, record and expanded(record)) as player:
        if as_json:
            from tarinoi_debugger.cli.play.json_lines import play_json

            play_json(player, start)
        else:
            from tarinoi_debugger.cli.play.interactive import TextPlay

            TextPlay(player).run(start)


@contextmanager
def _player(session: "Session", log: Path | None) -> Iterator["Player"]:
    from tarinoi_debugger.session.run.script_player import Player

    if log is None:
        yield Player(session)
        return

    from tarinoi_debugger.session.playlog import Recorder, is_log

    with file_errors(log, "write"):
        if log.is_file() and log.stat().st_size and not is_log(log):
            raise InputError(f"{log}: this file is not a play log, so it is not replaced. Name another to record to.")
        log.parent.mkdir(parents=True, exist_ok=True)
    with closing(Recorder(log, session)) as recorder:
        yield Player(session, recorder.sync)
