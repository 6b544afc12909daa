"""What a core function can do. Whatever reasons about one asks which of these it is, and never reads its sign."""

import operator
from collections.abc import Callable

from msgspec import Struct

from tarinoi_debugger.story.values import Value, tidy

_FLAG = ("boolean",)
_NUMBERS = ("number", "number")
_TEXTS = ("string", "string")
_LARGEST = 1e308


class Operation(Struct, frozen=True, eq=False):
    """`compute` takes one plain value for each of `types`. If the operation `writes`, the result is stored in the
    variable that is its first argument. `sign` is only for showing it: `≥`, `=`, `+=` and so on.
    """

    types: tuple[str, ...]
    compute: Callable[..., Value]
    writes: bool = False
    sign: str = ""


def _add(counter: float, amount: float) -> int | float:
    """In doubles, as a game does, but never as far as infinity, which JSON cannot hold."""
    return tidy(max(-_LARGEST, min(_LARGEST, float(counter) + amount)))


SET_FLAG = Operation(_FLAG, lambda _flag: True, writes=True)
CLEAR_FLAG = Operation(_FLAG, lambda _flag: False, writes=True)
TOGGLE_FLAG = Operation(_FLAG, operator.not_, writes=True)
SET_NUMBER = Operation(_NUMBERS, lambda _old, number: number, writes=True, sign="←")
ADD = Operation(_NUMBERS, _add, writes=True, sign="+=")
SET_TEXT = Operation(_TEXTS, lambda _old, text: text, writes=True, sign="←")
IS_SET = Operation(_FLAG, bool)
SAME_NUMBER = Operation(_NUMBERS, operator.eq, sign="=")
AT_LEAST = Operation(_NUMBERS, operator.ge, sign="≥")
MORE = Operation(_NUMBERS, operator.gt, sign=">")
AT_MOST = Operation(_NUMBERS, operator.le, sign="≤")
LESS = Operation(_NUMBERS, operator.lt, sign="<")
SAME_TEXT = Operation(_TEXTS, operator.eq, sign="=")
