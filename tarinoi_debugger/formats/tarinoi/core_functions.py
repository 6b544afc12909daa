"""The functions that every Tarinoi project has, each with its operation."""

from tarinoi_debugger.story import operations
from tarinoi_debugger.story.declarations import Function, Parameter

_OPERATIONS = {
    "SetFlag": operations.SET_FLAG,
    "ClearFlag": operations.CLEAR_FLAG,
    "ToggleFlag": operations.TOGGLE_FLAG,
    "SetCounter": operations.SET_NUMBER,
    "IncrementCounter": operations.ADD,
    "SetText": operations.SET_TEXT,
    "FlagIsSet": operations.IS_SET,
    "NumberEquals": operations.SAME_NUMBER,
    "NumberAtLeast": operations.AT_LEAST,
    "NumberGreaterThan": operations.MORE,
    "NumberAtMost": operations.AT_MOST,
    "NumberLessThan": operations.LESS,
    "StringEquals": operations.SAME_TEXT,
}


def declare(name: str, operation: operations.Operation) -> Function:
    names = ("variable", "value") if operation.writes or len(operation.types) == 1 else ("a", "b")
    parameters = tuple(map(Parameter, names, operation.types))
    returns, effect = ("void", "mutation") if operation.writes else ("boolean", "pure")
    return Function(f"tarinoi.{name}", parameters, returns, effect, operation)


CORE_FUNCTIONS = {f"tarinoi.{name}": declare(name, operation) for name, operation in _OPERATIONS.items()}
