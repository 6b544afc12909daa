"""The `tarinoi-debugger` command."""

import sys

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.cli.streams import print_aside, use_utf8

UNUSABLE_INPUT = 2


def main() -> None:
    use_utf8()
    arguments = sys.argv[1:]
    try:
        if _only_opens_window(arguments):
            # Loading and building the parser would add a fifth to the window's start.
            from tarinoi_debugger.gui.launch import launch

            sys.exit(launch(arguments[0] if arguments else None))
        from tarinoi_debugger.cli.commands import run

        run(arguments)
    except InputError as error:
        print_aside(str(error))
        sys.exit(UNUSABLE_INPUT)


def _only_opens_window(arguments: list[str]) -> bool:
    """Nothing, or a path, as a desktop's icon gives. A bare word may be a subcommand."""
    return len(arguments) <= 1 and not any(each.isalpha() or each.startswith("-") for each in arguments)
