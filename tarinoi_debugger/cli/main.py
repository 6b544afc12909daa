"""The `tarinoi-debugger` command."""

import sys

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.cli.lost_output import OutputLost, watching
from tarinoi_debugger.cli.streams import print_aside, use_utf8

CUT_SHORT = 1
UNUSABLE_INPUT = 2
INTERRUPTED = 130


def main() -> None:
    use_utf8()
    with watching("stderr", needed=False):
        try:
            with watching("stdout", needed=True):
                _run(sys.argv[1:])
        except (InputError, OutputLost) as error:
            if isinstance(error, OutputLost) and error.reader_gone:
                sys.exit(CUT_SHORT)
            print_aside(str(error))
            sys.exit(UNUSABLE_INPUT)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


def _run(arguments: list[str]) -> None:
    if _only_opens_window(arguments):
        # Loading and building the parser would add a fifth to the window's start.
        from tarinoi_debugger.gui.launch import launch

        sys.exit(launch(arguments[0] if arguments else None))
    from tarinoi_debugger.cli.commands import run

    run(arguments)


def _only_opens_window(arguments: list[str]) -> bool:
    """Nothing, or a path, as a desktop's icon gives. A bare word may be a subcommand."""
    return len(arguments) <= 1 and not any(each.isalpha() or each.startswith("-") for each in arguments)
