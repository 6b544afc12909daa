"""The game file: what Tarinoi does not know about a game, and what its designers expect of it."""

from typing import Literal

from msgspec import Struct

ExpectationKind = Literal["reachable", "never", "before", "at_most_once", "always", "stays_reachable"]


class StartRule(Struct, frozen=True, omit_defaults=True):
    """`when` the game lets the player start a dialogue, written as a watch is, and whether only `once`."""

    when: str = ""
    once: bool = False


class Expectation(Struct, frozen=True, omit_defaults=True):
    """`first` belongs to `before`, and `holds` to `always`, which alone has no `cards`."""

    name: str
    kind: ExpectationKind
    cards: tuple[str, ...] = ()
    first: tuple[str, ...] = ()
    holds: str = ""


class GameFile(Struct, frozen=True, omit_defaults=True):
    """`starts` is keyed by start card. `game_sets` are variables that the game may set between visits."""

    starts: dict[str, StartRule] = {}
    game_sets: tuple[str, ...] = ()
    expect: tuple[Expectation, ...] = ()


NO_GAME_FILE = GameFile()
