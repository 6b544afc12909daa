"""A route to a card, or why there is none."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.app.lookup import card_called
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.story import Story

if TYPE_CHECKING:
    from tarinoi_debugger.analysis.search.route import RouteResult


def find_route(
    story: Story,
    world: FakeWorld,
    card: str,
    settings: Settings,
    starts: Sequence[str],
    progress: Progress = no_progress,
) -> "RouteResult":
    """Cards are named as a user names them. With no `starts`, any start will do."""
    from tarinoi_debugger.analysis.search.route import find_way  # Kept out of the window's start-up.

    named = tuple(dict.fromkeys(card_called(story, name) for name in starts))
    return find_way(story, world, card_called(story, card), settings, named, progress)
