"""A condition that a user typed, as it would stand on a card, so that the search treats both alike."""

from tarinoi_debugger.base.errors import InputError, did_you_mean
from tarinoi_debugger.session.debug.watches import parse_condition
from tarinoi_debugger.story import operations
from tarinoi_debugger.story.expressions import And, Call, ListOption, Literal, Node, Not, Or, Variable, walk
from tarinoi_debugger.story.phrases import leaf, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import PLAIN_TYPES, type_of

_ORDERS = {"<": operations.LESS, "≤": operations.AT_MOST, ">": operations.MORE, "≥": operations.AT_LEAST}
_EQUALS = {"number": operations.SAME_NUMBER, "string": operations.SAME_TEXT}


def card_condition(story: Story, text: str) -> Node:
    """Raises `InputError` if it cannot be read, names something unknown, or has an effect."""
    tree = _with_core_calls(story, parse_condition(story, text.strip()))
    for node in walk(tree):
        if isinstance(node, Variable) and node.name not in story.variables:
            if node.name not in story.usage.reads and node.name not in story.usage.writes:
                known = story.variables if "." in node.name else map(leaf, story.variables)
                raise InputError(f"There is no variable {shorten(node.name)}.{did_you_mean(node.name, known)}")
        elif isinstance(node, Call) and node.function not in story.functions:
            hint = did_you_mean(node.function, story.functions)
            raise InputError(f"There is no function {shorten(node.function)}.{hint}")
        elif isinstance(node, Call) and not story.function(node.function).pure:
            raise InputError(f"{leaf(node.function)} has an effect, so it is not called here.")
    return _with_texts_compared(story, tree) if story.text_is_false else tree


def core_call(story: Story, operation: operations.Operation, *args: Node) -> Call:
    return Call(next(name for name, function in story.functions.items() if function.builtin is operation), args)


def _with_core_calls(story: Story, node: Node) -> Node:
    match node:
        case Not(operand):
            return Not(_with_core_calls(story, operand))
        case And(operands) | Or(operands):
            return type(node)(tuple(_with_core_calls(story, each) for each in operands))
        case Call(sign, (left, right)) if sign in (*_ORDERS, "=", "≠"):
            same = _comparison(story, sign, _with_core_calls(story, left), _with_core_calls(story, right))
            return Not(same) if sign == "≠" else same
    return node


def _with_texts_compared(story: Story, node: Node) -> Node:
    """The engine cannot test text for truth, but it never sees this condition."""
    match node:
        case Not(operand):
            return Not(_with_texts_compared(story, operand))
        case And(operands) | Or(operands):
            return type(node)(tuple(_with_texts_compared(story, each) for each in operands))
        case Variable() if _type(story, node) == "any":
            return Or((node, Not(core_call(story, operations.SAME_TEXT, node, Literal("")))))
    return Not(core_call(story, operations.SAME_TEXT, node, Literal(""))) if _type(story, node) == "string" else node


def _comparison(story: Story, sign: str, left: Node, right: Node) -> Node:
    types = {_type(story, left), _type(story, right)} - {"any"}
    if sign in _ORDERS and types - {"number"}:
        raise InputError(f"{sign} compares numbers, and here one side is not a number.")
    if len(types) > 1 or Literal(None) in (left, right):
        raise InputError(f"The two sides of {sign} are never of one type, so the result is always the same.")
    if types == {"boolean"}:
        return Or((And((left, right)), And((Not(left), Not(right)))))
    if isinstance(left, Not | And | Or) or isinstance(right, Not | And | Or):
        raise InputError(f"One side of {sign} is a condition, and the other is not.")
    return core_call(story, _ORDERS.get(sign) or _EQUALS[next(iter(types), "number")], left, right)


def _type(story: Story, node: Node) -> str:
    match node:
        case Literal(value):
            return type_of(value)
        case ListOption(name, key):
            return type_of(story.lists.get(name, {}).get(key))
        case Variable(name):
            declared = story.variables.get(name)
            return PLAIN_TYPES.get(declared.type, "any") if declared and declared.type != "list-reference" else "any"
        case Call(function):
            return PLAIN_TYPES.get(story.function(function).returns, "any")
    return "boolean"
