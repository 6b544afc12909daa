"""The `tarinoi-debugger` command. Each subcommand imports what it needs only when it runs, so start-up stays fast."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from tarinoi_debugger import __version__
from tarinoi_debugger.cli import bindings, check, export, play, reach, replay, serve, sync, window
from tarinoi_debugger.cli.streams import use_utf8
from tarinoi_debugger.story.errors import InputError
from tarinoi_debugger.story.phrases import harmless

PROGRAM = "tarinoi-debugger"
UNUSABLE_INPUT = 2

_COMMANDS: dict[str, Callable[..., None]] = {
    "open": window.open_window,
    "play": play.play,
    "serve": serve.serve,
    "replay": replay.replay,
    "reach": reach.reach,
    "check": check.check,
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


def main() -> None:
    use_utf8()
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in (*_COMMANDS, *_OWN_FLAGS):
        arguments.insert(0, "open")
    try:
        if arguments[0] == "open" and len(arguments) <= 2 and not arguments[-1].startswith("-"):
            # Nothing to parse, and building the parser takes a tenth of a second.
            window.open_window(arguments[1] if arguments[1:] else None)
        app(arguments, prog_name=PROGRAM)
    except InputError as error:
        print(harmless(str(error)), file=sys.stderr)
        sys.exit(UNUSABLE_INPUT)
