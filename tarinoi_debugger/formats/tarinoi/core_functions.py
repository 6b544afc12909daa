"""The thirteen functions that every Tarinoi project has."""

import operator

from tarinoi_debugger.story.declarations import Builtin, Function, Parameter
from tarinoi_debugger.story.values import tidy

_FLAG = ("boolean",)
_NUMBERS = ("number", "number")
_TEXTS = ("string", "string")
_LARGEST = 1e308


def _add(counter: float, amount: float) -> int | float:
    """In doubles, as a game does, but never as far as infinity, which JSON cannot hold."""
    return tidy(max(-_LARGEST, min(_LARGEST, float(counter) + amount)))


_BUILTINS = {
    "SetFlag": Builtin(_FLAG, lambda _flag: True, writes=True),
    "ClearFlag": Builtin(_FLAG, lambda _flag: False, writes=True),
    "ToggleFlag": Builtin(_FLAG, operator.not_, writes=True),
    "SetCounter": Builtin(_NUMBERS, lambda _counter, number: number, writes=True, sign="←"),
    "IncrementCounter": Builtin(_NUMBERS, _add, writes=True, sign="+="),
    "SetText": Builtin(_TEXTS, lambda _old, text: text, writes=True, sign="←"),
    "FlagIsSet": Builtin(_FLAG, bool),
    "NumberEquals": Builtin(_NUMBERS, operator.eq, sign="="),
    "NumberAtLeast": Builtin(_NUMBERS, operator.ge, sign="≥"),
    "NumberGreaterThan": Builtin(_NUMBERS, operator.gt, sign=">"),
    "NumberAtMost": Builtin(_NUMBERS, operator.le, sign="≤"),
    "NumberLessThan": Builtin(_NUMBERS, operator.lt, sign="<"),
    "StringEquals": Builtin(_TEXTS, operator.eq, sign="="),
}


def _declare(name: str, builtin: Builtin) -> Function:
    names = ("variable", "value") if builtin.writes or len(builtin.types) == 1 else ("a", "b")
    parameters = tuple(map(Parameter, names, builtin.types))
    returns, effect = ("void", "mutation") if builtin.writes else ("boolean", "pure")
    return Function(f"tarinoi.{name}", parameters, returns, effect, builtin)


CORE_FUNCTIONS = {f"tarinoi.{name}": _declare(name, builtin) for name, builtin in _BUILTINS.items()}
