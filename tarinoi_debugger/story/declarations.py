"""What a story declares besides cards: speakers, variables and functions."""

from typing import Literal

from msgspec import Struct

from tarinoi_debugger.story.operations import Operation
from tarinoi_debugger.story.values import Value

DRAW = "random-choice"
"""The function that a random choice calls. It takes each arm's weight, and returns the number of an arm, from 1."""


class Speaker(Struct, frozen=True):
    """`odd_side`: what the project says in place of true or false, of whether this is the player."""

    name: str
    label: str
    is_player: bool = False
    can_speak: bool = True
    known: bool = True
    avatars: tuple[str, ...] = ()
    odd_side: Literal["", "null", "a number", "text"] = ""


class VariableDeclaration(Struct, frozen=True):
    """`type` is `boolean`, `number`, `string`, `list-reference` or `any`. Its `document` outlasts its name."""

    name: str
    type: str
    default: Value
    list: str | None = None
    document: str | None = None


class Parameter(Struct, frozen=True):
    name: str
    type: str = "any"


class Function(Struct, frozen=True):
    """`effect` is `pure`, `side-effect` or `mutation`. `parameters` is None where they are not declared.

    `builtin` is the operation of a core function, which the debugger computes itself.
    """

    name: str
    parameters: tuple[Parameter, ...] | None = None
    returns: str = "any"
    effect: str = "side-effect"
    builtin: Operation | None = None

    @property
    def pure(self) -> bool:
        return self.effect == "pure"
