"""`open`, which is also what runs when no subcommand is named."""

from pathlib import Path
from typing import Annotated

import typer

from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.cli.bindings import BindingsFile
from tarinoi_debugger.cli.check.search_options import GamePath
from tarinoi_debugger.cli.options import SOURCE_HELP, CommittedOnly, RulesOption, StartCard, WorldFile


def open_window(
    source: Annotated[str | None, typer.Argument(metavar="[SOURCE]", help=SOURCE_HELP, show_default=False)] = None,
    start: StartCard = None,
    rules: RulesOption = None,
    committed_only: CommittedOnly = False,
    world: WorldFile = None,
    game: GamePath = None,
    bindings: BindingsFile = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="LOG", help="Replay this log, up to its end or its first difference.")
    ] = None,
    screenshot: Annotated[
        Path | None,
        typer.Option(metavar="FILE.png", help="Save a picture of the window and exit. Needs no display."),
    ] = None,
) -> None:
    """Open the window (the default).

    Without a source, it opens the last project, or else the built-in sample.
    """
    from tarinoi_debugger.gui.launch import launch

    status = launch(
        source,
        start=start,
        rules=rules and rules.value,
        committed_only=committed_only,
        world=world and expanded(world),
        replay=replay and expanded(replay),
        screenshot=screenshot and expanded(screenshot),
        bindings=bindings and expanded(bindings),
        game=game and expanded(game),
    )
    raise SystemExit(status)
