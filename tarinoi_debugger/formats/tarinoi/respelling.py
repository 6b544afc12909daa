"""Names as they are declared, for an engine that ignores their letter case. That of a group or a list counts."""

from collections.abc import Collection

from msgspec.structs import replace

from tarinoi_debugger.formats.tarinoi.cards import TarinoiCard
from tarinoi_debugger.story.expressions import And, Call, Entity, Expression, Node, Not, Or, Variable
from tarinoi_debugger.story.story import Story


class Respeller:
    def __init__(self, story: Story) -> None:
        self._variables, self._functions = _spellings(story.variables), _spellings(story.functions)
        self._entities = _spellings(story.entities)

    def card(self, card: TarinoiCard) -> TarinoiCard:
        respelt = replace(
            card,
            condition=card.condition and self._expression(card.condition),
            selector=card.selector and self._expression(card.selector),
            effects=tuple(map(self._expression, card.effects)),
        )
        return card if respelt == card else replace(respelt, reads_alike=False)

    def _expression(self, expression: Expression) -> Expression:
        return replace(expression, tree=self._node(expression.tree)) if expression.tree else expression

    def _node(self, node: Node) -> Node:
        match node:
            case Variable(name):
                return Variable(_declared(name, self._variables))
            case Entity(name):
                return Entity(_declared(name, self._entities))
            case Call(name, args):
                return Call(_declared(name, self._functions), tuple(map(self._node, args)))
            case Not(operand):
                return Not(self._node(operand))
            case And(operands) | Or(operands):
                return type(node)(tuple(map(self._node, operands)))
        return node


def _folded(name: str) -> str:
    group, _, own = name.partition(".")
    return f"{group}.{own.lower()}"


def _spellings(names: Collection[str]) -> dict[str, str]:
    return {_folded(name): name for name in sorted(names)}


def _declared(name: str, spellings: dict[str, str]) -> str:
    return spellings.get(_folded(name), name)
