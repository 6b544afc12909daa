"""`rename`: carry logs, worlds and game files over to a variable's new name."""

from pathlib import Path
from typing import Annotated

import typer

from tarinoi_debugger.cli.options import Source
from tarinoi_debugger.cli.streams import print_aside


def rename(
    source: Source,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The variable's old name, as group.name.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its name in the project now.")],
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Logs, folders of logs, saves, worlds and game files.")
    ],
) -> None:
    """Rewrite your logs, worlds and game files for a variable that was renamed. The project is not touched."""
    from tarinoi_debugger.app.logs.renaming import carry_over
    from tarinoi_debugger.session.playlog.finding import find_logs
    from tarinoi_debugger.sources import open_project
    from tarinoi_debugger.story.phrases import count, harmless

    found = find_logs(files)
    rewritten, errors = carry_over(open_project(source).story(), old, new, found)
    for path in rewritten:
        print(harmless(f"Rewrote {path}"))
    for error in errors:
        print_aside(error)
    print(harmless(f"{len(rewritten):,} of {count(len(found), 'file')} named {old}."))
    raise typer.Exit(2 if errors else 0)
