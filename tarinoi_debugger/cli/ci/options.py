"""The options that ask for them."""

from pathlib import Path
from typing import Annotated

import typer

MarkdownFile = Annotated[
    Path | None, typer.Option("--markdown", metavar="FILE", help="Also write a summary for a pull request.")
]
SarifFile = Annotated[
    Path | None, typer.Option("--sarif", metavar="FILE", help="Also write SARIF, with each card's file and line.")
]
