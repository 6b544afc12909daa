"""`sync`: update the local copy of a project from Tarinoi's API."""

import getpass
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tarinoi_debugger.cli.streams import is_terminal, print_aside
from tarinoi_debugger.story.phrases import count, harmless

if TYPE_CHECKING:
    from tarinoi_debugger.sources.api.sync import SyncResult


def sync(
    address: Annotated[
        str, typer.Argument(metavar="ADDRESS", help="The project's documents address.", show_default=False)
    ],
    ca_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Trust this certificate authority for the address from now on.")
    ] = None,
    forget: Annotated[
        bool, typer.Option("--forget", help="Forget the address's token and CA file, and do not sync.")
    ] = False,
) -> None:
    """Update the local copy of a project from Tarinoi's API.

    The token comes from the system's keyring or TARINOI_API_TOKEN. In a terminal, it asks for one if it must.
    """
    from tarinoi_debugger.sources.api.address import clean_address, project_name
    from tarinoi_debugger.sources.api.certificates import set_ca_file
    from tarinoi_debugger.sources.api.errors import NoToken, TokenNeeded
    from tarinoi_debugger.sources.api.tokens import forget_token

    address = clean_address(address)
    if forget:
        forget_token(address)
        set_ca_file(address, None)
        print(f"Forgot the token and the CA file of {address}.")
        return
    if ca_file:
        set_ca_file(address, ca_file)
    try:
        result = _sync(address)
    except TokenNeeded as error:
        if not is_terminal(sys.stdin):
            raise
        if not isinstance(error, NoToken):
            print_aside(str(error))
        result = _sync_with_new_token(address)
    if result.rebuilt:
        print_aside("The local copy was damaged, and has been rebuilt.")
    news = f"received {count(result.documents, 'document')}" if result.documents else "nothing new"
    print(harmless(f"{project_name(address)} is up to date: {news}."))


def _sync_with_new_token(address: str) -> "SyncResult":
    """A token is kept only once the server has taken it."""
    from tarinoi_debugger.sources.api import tokens

    token = tokens.clean_token(getpass.getpass("API token (not shown as you type): "))
    result = _sync(address, token)
    if tokens.set_token(address, token):
        print_aside("The token is now in the system's keyring.")
    else:
        print_aside(f"There is no keyring here, so the token was not kept. Set {tokens.TOKEN_VARIABLE}.")
    return result


def _sync(address: str, token: str | None = None) -> "SyncResult":
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn

    from tarinoi_debugger.sources.api import sync

    columns = SpinnerColumn(), TextColumn("Syncing: {task.completed:,} documents (Ctrl+C stops)")
    unseen = not is_terminal(sys.stderr)
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=unseen) as display:
        task = display.add_task("")
        return sync.sync(address, lambda doing="", done=0, total=0: display.update(task, completed=done), token=token)
