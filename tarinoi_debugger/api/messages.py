"""What a `Stepper` asks of the world, and the replies. With the moves and events, this is the whole protocol."""

from collections.abc import Generator, Mapping
from typing import TypeAlias, TypeVar

from msgspec import Struct

from tarinoi_debugger.story.commands import Choose, Next, PickPin, Start
from tarinoi_debugger.story.values import Argument, Value

T = TypeVar("T")


class Call(Struct, frozen=True, kw_only=True):
    """A call of one of the game's functions, from an expression on `card`.

    `args` are plain: a variable's value, an entity's name, a card's id. `variables` names, for each of them, the
    variable that it came from, if any. `choices` are the results that make sense, empty if they cannot be listed,
    and None if nobody uses the result. `ordinal` counts the effects performed, from 1; it is 0 for any other call.
    """

    function: str
    args: tuple[Value, ...]
    variables: tuple[str | None, ...]
    card: str
    choices: tuple[Value, ...] | None
    ordinal: int = 0
    _references: tuple[Argument, ...] = ()  # The arguments as a `Called` event has them. Not public.


class Resolve(Struct, frozen=True):
    """Asks for variables, or with a `call`, for its result under the function's name. No keys ask for the version.

    A `simulated` call is an effect that is not performed, but whose result play needs.
    """

    keys: tuple[str, ...]
    call: Call | None = None
    simulated: bool = False


class Supply(Struct, frozen=True):
    """A variable that is left out has its declared default. With no `version`, a menu is trusted."""

    answers: Mapping[str, object]
    version: object = None


class Perform(Struct, frozen=True):
    """An effect. For a core function, `write` is all there is to do: a variable and its new value."""

    call: Call
    write: tuple[str, Value] | None = None


class Done(Struct, frozen=True):
    result: object = None


class Failed(Struct, frozen=True):
    """The effect did not land. Its request stays open, and a later `Done` goes on from there."""

    explanation: str


class Invalidate(Struct, frozen=True):
    """The world says that it has changed."""


Request = Resolve | Perform
Answered = Supply | Done
Message = Start | Next | Choose | PickPin | Invalidate | Answered | Failed
Asking: TypeAlias = Generator[Request, Answered, T]
