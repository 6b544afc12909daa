"""The options of a search, which every subcommand that searches spells in the same way."""

import math
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.paths import expanded

if TYPE_CHECKING:
    from tarinoi_debugger.analysis.search.goals import Settings
    from tarinoi_debugger.session.world.game_file import GameFile
    from tarinoi_debugger.story.story import Story

_MOST_VISITS = 1000


class VariableMode(StrEnum):
    fixed = "fixed"
    inputs = "inputs"
    any = "any"


Starts = Annotated[
    list[str] | None, typer.Option("--start", metavar="CARD", help="Report only this card's dialogue. May be repeated.")
]
Boards = Annotated[
    list[str] | None,
    typer.Option("--board", metavar="NAME", help="Report only this board, or folder of boards. May be repeated."),
]
Variables = Annotated[
    VariableMode,
    typer.Option(
        "--variables",
        case_sensitive=False,
        help="Which variables may hold other values than the world's: none, those that no card writes, or all.",
    ),
]
Visits = Annotated[
    int | None,
    typer.Option(
        "--visits", metavar="N", help="Search each dialogue alone, up to N times in a row, in place of the whole game."
    ),
]
Budget = Annotated[
    float, typer.Option("--budget", metavar="SECONDS", help="The processor time allowed for each start card.")
]
TimeLimit = Annotated[
    float | None,
    typer.Option(
        "--time-limit",
        metavar="SECONDS",
        help="The processor time allowed in all. Default: 600; none with --visits.",
    ),
]
GamePath = Annotated[
    Path | None,
    typer.Option("--game", metavar="FILE", help="When dialogues can start, what the game sets, and what is expected."),
]


def search_settings(
    variables: VariableMode, visits: int | None, budget: float, time_limit: float | None, game: Path | None
) -> "Settings":
    from tarinoi_debugger.analysis.search.goals import Settings

    if visits is not None and not 1 <= visits <= _MOST_VISITS:
        raise InputError(f"--visits takes a number from 1 to {_MOST_VISITS:,}.")
    if game and visits:
        raise InputError("--game describes the whole game, and --visits searches each dialogue alone. Leave one out.")
    for flag, seconds in (("--budget", budget), ("--time-limit", time_limit)):
        if seconds is not None and not 0 < seconds < math.inf:
            raise InputError(f"{flag} takes a number of seconds above 0.")
    time_limit = time_limit or (math.inf if visits else Settings().time_limit)
    return Settings(variables=variables.value, visits=visits, budget=budget, time_limit=time_limit)


def game_for(path: Path | None, story: "Story") -> "GameFile":
    from tarinoi_debugger.session.world.game_file import NO_GAME_FILE

    if path is None:
        return NO_GAME_FILE

    from tarinoi_debugger.app.game.resolving import open_game

    return open_game(expanded(path), story)
