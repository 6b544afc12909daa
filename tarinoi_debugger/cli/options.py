"""The source and its options, which every subcommand spells and opens in the same way."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.cli.streams import print_aside
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS

if TYPE_CHECKING:
    from tarinoi_debugger.session.world.fake_world import FakeWorld
    from tarinoi_debugger.story.story import Story

SOURCE_HELP = (
    "A Git checkout or folder, a saved feed (.ndjson), an engine snapshot (.db), an API address or a playbook."
)
_MOST_PROBLEMS_SHOWN = 10


RuleSet = StrEnum("RuleSet", list(RULE_SETS))  # type: ignore[misc]
Source = Annotated[str, typer.Argument(metavar="SOURCE", help=SOURCE_HELP, show_default=False)]
RulesOption = Annotated[
    RuleSet | None,
    typer.Option(
        "--rules",
        case_sensitive=False,
        help="Play as Tarinoi's guide says, as your engine does, or as all three plugins do. "
        "Default: the game file's engine, or else guide; plugin for a snapshot.",
    ),
]
CommittedOnly = Annotated[bool, typer.Option("--committed-only", help="Leave out uncommitted changes.")]
WorldFile = Annotated[
    Path | None, typer.Option("--world", metavar="FILE", help="Begin with this file's variables, stubs and seen sets.")
]
StartCard = Annotated[
    str | None,
    typer.Option("--start", metavar="CARD", help="Where to start: a card's id, a start's label or an anchor."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Write JSON, for scripts.")]


def open_story(source: str, rules: RuleSet | None, committed_only: bool, game: Path | None = None) -> "Story":
    story = story_of(source, rules, committed_only, game)
    list_problems(story)
    return story


def story_of(source: str, rules: RuleSet | None, committed_only: bool, game: Path | None) -> "Story":
    from tarinoi_debugger.session.world.game_file import story_under
    from tarinoi_debugger.sources import open_project

    return story_under(open_project(source), rules and rules.value, committed_only, game)


def list_problems(story: "Story") -> None:
    """Documents that could not be read go on standard error."""
    for problem in story.problems[:_MOST_PROBLEMS_SHOWN]:
        print_aside(f"{problem.severity}: {problem}")
    if len(story.problems) > _MOST_PROBLEMS_SHOWN:
        print_aside(f"… and {len(story.problems) - _MOST_PROBLEMS_SHOWN:,} more.")


def open_world(path: Path | None, story: "Story") -> "FakeWorld":
    from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
    from tarinoi_debugger.session.world.world_file import load_world, world_warnings

    world = EMPTY_WORLD if path is None else load_world(expanded(path), story)
    for warning in world_warnings(world, story):
        print_aside(f"warning: {path}: {warning}")
    return world
