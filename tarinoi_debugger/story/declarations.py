"""What a story declares besides cards: speakers, variables and functions."""

from collections.abc import Callable

from msgspec import Struct

from tarinoi_debugger.story.values import Value

DRAW = "random-choice"
"""The function that a random choice calls. It takes each arm's weight, and returns the number of an arm, from 1."""


class Speaker(Struct, frozen=True):
    name: str
    label: str
    is_player: bool = False
    can_speak: bool = True
    known: bool = True
    avatars: tuple[str, ...] = ()


class VariableDeclaration(Struct, frozen=True):
    """`type` is `boolean`, `number`, `string`, `list-reference` or `any`."""

    name: str
    type: str
    default: Value
    list: str | None = None


class Builtin(Struct, frozen=True):
    """A function that the debugger computes itself.

    `compute` takes one plain value for each of `types`. If the function `writes`, the result is stored in the
    variable that is its first argument. `sign` is its operator, if it has one: `≥`, `=`, `+=` and so on.
    """

    types: tuple[str, ...]
    compute: Callable[..., Value]
    writes: bool = False
    sign: str = ""


class Parameter(Struct, frozen=True):
    name: str
    type: str = "any"


class Function(Struct, frozen=True):
    """`effect` is `pure`, `side-effect` or `mutation`. `parameters` is None where they are not declared."""

    name: str
    parameters: tuple[Parameter, ...] | None = None
    returns: str = "any"
    effect: str = "side-effect"
    builtin: Builtin | None = None

    @property
    def pure(self) -> bool:
        return self.effect == "pure"
