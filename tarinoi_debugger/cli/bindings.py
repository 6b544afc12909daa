"""`bindings`, and the `--bindings` option of the commands that play."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.cli.options import CommittedOnly, RulesOption, Source, WorldFile, open_story, open_world
from tarinoi_debugger.cli.streams import print_aside
from tarinoi_debugger.story.phrases import harmless

if TYPE_CHECKING:
    from tarinoi_debugger.session.run.session import Session

BindingsFile = Annotated[
    Path | None, typer.Option("--bindings", metavar="FILE", help="Run this Python file, and play with its functions.")
]


def bindings(
    source: Source,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder of the generated package.")],
    check: Annotated[bool, typer.Option("--check", help="Write nothing. List the drift, with status 1.")] = False,
    rules: RulesOption = None,
    committed_only: CommittedOnly = False,
    world: WorldFile = None,
) -> None:
    """Generate typed Python for the functions, variables, lists and entities."""
    from tarinoi_debugger.export.bindings.folder import drift, write_bindings

    story = open_story(source, rules, committed_only)
    open_world(world, story)  # Every command takes a world, and refuses a bad one alike.
    changes = (drift if check else write_bindings)(story, expanded(out))
    verdict = "is up to date" if not changes else "has drifted from the project" if check else "was written"
    print(*map(harmless, [*changes, f"{out} {verdict}."]), sep="\n")
    if check and changes:
        raise typer.Exit(1)


def bound(session: "Session", path: Path, *, stoppable: bool) -> "Session":
    """A run that begins with the file's variables in its world, so that Back cannot undo them."""
    from tarinoi_debugger.session.run.session import Session
    from tarinoi_debugger.session.world.bound_game import load_bindings, stopped_by_interrupt

    game = load_bindings(expanded(path), stopped_by_interrupt if stoppable else nullcontext)
    for warning in game.warnings(session.story):
        print_aside(f"warning: {path}: {warning}")
    session.do(*game.starting_values(session.story, session.now.world))
    run = Session(session.story, session.now.world)
    run.game = game
    return run
