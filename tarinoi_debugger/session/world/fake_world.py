"""The fake world: variables, stubs and saved seen sets, as one immutable value."""

from __future__ import annotations

from msgspec import UNSET, Struct, UnsetType, field
from msgspec.structs import replace
from rpds import HashTrieMap

from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.runner import Seen
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Argument, Value

FAILS_AS_TOLD = "its stub makes it fail"


class Case(Struct, frozen=True):
    args: tuple[Argument, ...]
    returns: Value


class Stub(Struct, frozen=True, kw_only=True):
    """What stands in for a game's function. The first field that applies answers; if none does, play asks.

    `fails` is the reason why each call fails. `seed` draws the arms of random choices.
    """

    unbound: bool = False
    fails: str = ""
    cases: tuple[Case, ...] = ()
    sequence: tuple[Value, ...] = ()
    returns: Value | UnsetType = UNSET
    behaves_as: str | None = None
    seed: int | None = None


class FakeWorld(Struct, frozen=True, gc=False, kw_only=True):
    """`variables` holds only what was set; the rest are at their defaults. `seen` is keyed by start card.

    `positions` says how far each sequence or seed has got, and `answers` what pure functions were told since the
    last change.
    """

    variables: HashTrieMap[str, Value] = field(default_factory=HashTrieMap)
    stubs: HashTrieMap[str, Stub] = field(default_factory=HashTrieMap)
    seen: HashTrieMap[str, Seen] = field(default_factory=HashTrieMap)
    positions: HashTrieMap[str, int] = field(default_factory=HashTrieMap)
    answers: HashTrieMap[bytes, Value] = field(default_factory=HashTrieMap)

    def value(self, variable: str, story: Story) -> Value:
        value = self.variables.get(variable, UNSET)
        return story.default(variable) if value is UNSET else value


EMPTY_WORLD = FakeWorld()


def seeded(world: FakeWorld, seed: int) -> FakeWorld:
    """The same world, in which random choices are drawn from the seed."""
    return replace(world, stubs=world.stubs.insert(DRAW, Stub(seed=seed)), positions=world.positions.discard(DRAW))
