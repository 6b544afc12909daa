"""What a driver tells a runner."""

from msgspec import Struct

from tarinoi_debugger.story.values import Value


class Start(Struct, frozen=True):
    """Begin a visit. `seen_as` is the start card whose seen set it uses; by default, the nearest that leads here."""

    card: str
    seen_as: str | None = None


class Next(Struct, frozen=True):
    """Leave the line or the card that play is paused at, or try a failed effect again."""


class Choose(Struct, frozen=True, omit_defaults=True, repr_omit_defaults=True):
    """`pin` tells apart options that lead to one card. Without it, the first available one is meant."""

    card: str
    pin: str = ""


class PickPin(Struct, frozen=True, omit_defaults=True, repr_omit_defaults=True):
    pin: str
    assumed: bool = False


class Answer(Struct, frozen=True, omit_defaults=True, repr_omit_defaults=True):
    """The result of the function that the runner asked about. None at a random choice draws, from `seed`."""

    value: Value
    seed: int = 0
    assumed: bool = False


class Reconsider(Struct, frozen=True):
    """The world has changed: withdraw the open menu and decide again, or put the open question to it again."""


Move = Start | Next | Choose | PickPin | Answer | Reconsider
