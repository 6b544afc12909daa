"""Changes that the user makes to the world. Like a move, each is a step that can be undone."""

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.session.world.fake_world import FakeWorld, Stub
from tarinoi_debugger.story.commands import Answer, Move, PickPin
from tarinoi_debugger.story.values import Value


class SetVariable(Struct, frozen=True):
    """`by_game` marks a write that a recorded game made. Such a write never withdraws a menu.

    It is also `by_user` if the game made it at the user's word.
    """

    name: str
    value: Value
    by_game: bool = False
    assumed: bool = False
    by_user: bool = False

    @property
    def is_games_own(self) -> bool:
        return self.by_game and not self.by_user


class SetStub(Struct, frozen=True):
    """None removes the stub."""

    function: str
    stub: Stub | None
    assumed: bool = False


class SetSeen(Struct, frozen=True):
    start: str
    card: str
    seen: bool


class ForgetSeen(Struct, frozen=True):
    """Empty the seen set of one start card, or of all."""

    start: str | None = None


class LoadWorld(Struct, frozen=True):
    world: FakeWorld
    name: str = ""


Edit = SetVariable | SetStub | SetSeen | ForgetSeen | LoadWorld
Command = Move | Edit
_Assumable = SetVariable | SetStub | Answer | PickPin


def as_assumed(command: Command) -> Command:
    """The command as a route gives it. What it says for the game is then not taken for the user's doing."""
    return replace(command, assumed=True) if isinstance(command, _Assumable) else command


def is_assumed(command: Command | None) -> bool:
    return isinstance(command, _Assumable) and command.assumed
