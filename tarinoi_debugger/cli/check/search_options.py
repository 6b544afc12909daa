"""The options of a search, which every subcommand that searches spells in the same way."""

import math
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from tarinoi_debugger.base.errors import InputError

if TYPE_CHECKING:
    from tarinoi_debugger.analysis.search.goals import Settings

_MOST_VISITS = 1000


class VariableMode(StrEnum):
    fixed = "fixed"
    inputs = "inputs"
    any = "any"


Variables = Annotated[
    VariableMode,
    typer.Option(
        "--variables",
        case_sensitive=False,
        help="Which variables may hold other values than the world's: none, those the dialogue only reads, or all.",
    ),
]
Visits = Annotated[
    int, typer.Option("--visits", metavar="N", help="Start each dialogue up to this many times in a row.")
]
Budget = Annotated[float, typer.Option("--budget", metavar="SECONDS", help="The time allowed for each start card.")]


def search_settings(variables: VariableMode, visits: int, budget: float) -> "Settings":
    from tarinoi_debugger.analysis.search.goals import Settings

    if not 1 <= visits <= _MOST_VISITS:
        raise InputError(f"--visits takes a number from 1 to {_MOST_VISITS:,}.")
    if not 0 < budget < math.inf:
        raise InputError("--budget takes a number of seconds above 0.")
    return Settings(variables=variables.value, visits=visits, budget=budget)
