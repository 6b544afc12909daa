"""The subcommands, and their parser. Each imports what it needs only when it runs, so start-up stays fast."""

from collections.abc import Callable
from typing import Annotated

import typer

from tarinoi_debugger import __version__
from tarinoi_debugger.cli import bindings, drive, export, reach, rename, sync, window
from tarinoi_debugger.cli.check.command import check
from tarinoi_debugger.cli.cover.command import cover
from tarinoi_debugger.cli.diff.command import diff
from tarinoi_debugger.cli.play.command import play
from tarinoi_debugger.cli.replay.command import replay
from tarinoi_debugger.cli.serve.command import serve

PROGRAM = "tarinoi-debugger"

_COMMANDS: dict[str, Callable[..., None]] = {
    "open": window.open_window,
    "play": play,
    "serve": serve,
    "replay": replay,
    "drive": drive.drive,
    "rename": rename.rename,
    "reach": reach.reach,
    "check": check,
    "cover": cover,
    "diff": diff,
    "bindings": bindings.bindings,
    "export": export.export,
    "sync": sync.sync,
}
_OWN_FLAGS = ("--help", "-h", "--version")

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for _name, _command in _COMMANDS.items():
    app.command(_name)(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(PROGRAM, __version__)
        raise typer.Exit


@app.callback()
def _program(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Step through game dialogue without the game, and see why each wire was or was not taken.

    With no command, it opens the window: tarinoi-debugger [SOURCE]
    """


def run(arguments: list[str]) -> None:
    named = bool(arguments) and arguments[0] in (*_COMMANDS, *_OWN_FLAGS)
    app(arguments if named else ["open", *arguments], prog_name=PROGRAM)
