"""What cards do to a variable, as far as their text says."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from tarinoi_debugger.analysis.search.game.scope import GameScope
from tarinoi_debugger.story import operations
from tarinoi_debugger.story.expressions import Call, Variable, walk
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.values import Value, is_number, read_as


class Write(Struct, frozen=True):
    """It sets the variable to the one value in `result`, or adds an `amount`. With neither, it does something else.

    Unless it is made `on_arrival`, it is part of a condition or a selector, and may run though its card is not shown.
    """

    card: str
    variable: str
    on_arrival: bool
    result: tuple[Value] | None = None
    amount: float = 0


def writes_on(scope: GameScope, card: Card) -> Iterator[Write]:
    calls = ((role, node) for role, each in card.expressions() for node in walk(each.tree) if isinstance(node, Call))
    for role, call in calls:
        write = partial(Write, card.id, on_arrival=role == "effect")
        function = scope.story.function(scope.computed_as(call.function) or call.function)
        builtin, (target, operand, *_) = function.builtin, (*call.args, None, None)
        if builtin is None:
            yield from (write(arg.name) for arg in call.args if type(arg) is Variable and not function.pure)
        elif builtin.writes and isinstance(target, Variable):
            constant = None if isinstance(operand, Variable) else scope.constant(operand)
            value = read_as(builtin.types[-1], constant[0]) if constant else None
            if constant is None or builtin is operations.TOGGLE_FLAG or not scope.computed_as(call.function):
                yield write(target.name)
            elif builtin is operations.ADD:
                yield write(target.name, amount=value if is_number(value) else 0)
            else:
                yield write(target.name, result=(builtin.compute(*[value] * len(builtin.types)),))


def writes_of(scope: GameScope, variable: str) -> list[Write]:
    """On any card of the project. A stub can make a function that only reads write."""
    story = scope.story
    cards = story.usage.writes.get(variable, [])
    if any(stub.behaves_as for stub in scope.world.stubs.values()):
        cards = list(dict.fromkeys([*cards, *story.usage.reads.get(variable, ())]))
    return [write for card in cards for write in writes_on(scope, story[card]) if write.variable == variable]
