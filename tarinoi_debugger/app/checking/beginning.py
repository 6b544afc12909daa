"""The game's real beginning, from which the window's check starts whatever world is being played in."""

from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.app.playing.play import Play
from tarinoi_debugger.session.run.edits import Command, LoadWorld
from tarinoi_debugger.session.world.fake_world import FakeWorld

NEW_GAME = "New game"


def beginning(play: Play) -> FakeWorld:
    """Every variable at its default and nothing seen. Stubs stay, since they stand for the game's own functions."""
    return FakeWorld(stubs=play.set_up_world().stubs)


def from_the_beginning(play: Play, world: FakeWorld, way: Witness) -> tuple[Command, ...]:
    """The commands for a way that was found in `world`. A route is played in the user's, so that may have to go."""
    return way.commands if same_world(play.set_up_world(), world) else (LoadWorld(world, NEW_GAME), *way.commands)


def same_world(one: FakeWorld, other: FakeWorld) -> bool:
    # To Python, 1 equals true; their spellings differ.
    maps = (one.variables, other.variables), (one.stubs, other.stubs)
    return one == other and all(repr(value) == repr(b[name]) for a, b in maps for name, value in a.items())
