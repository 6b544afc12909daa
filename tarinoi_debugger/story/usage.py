"""Cross-references: what leads to a card, and where a variable or function is used."""

from collections.abc import Iterable, Iterator, Mapping

from tarinoi_debugger.story.declarations import Function
from tarinoi_debugger.story.expressions import Call, ListOption, Node, Variable, children
from tarinoi_debugger.story.graph import Card, nearest_first
from tarinoi_debugger.story.operations import ADD


class Usage:
    """Each mapping goes from an id or a full name to card ids, in project order.

    A variable counts as written where a function that is not pure receives it, since that function may set it.
    `lists` goes from a variable to the list whose options it is compared with or set to, but not those added to it.
    """

    def __init__(self, cards: Iterable[Card], functions: Mapping[str, Function]) -> None:
        self.sources: dict[str, tuple[str, ...]] = {}
        several: dict[str, list[str]] = {}
        self.reads: dict[str, list[str]] = {}
        self.writes: dict[str, list[str]] = {}
        self.calls: dict[str, list[str]] = {}
        self.lists: dict[str, str] = {}
        self._functions = functions
        for card in cards:
            alone = (card.id,)
            for target in card.targets():
                first = self.sources.setdefault(target, alone)
                if first[0] != card.id:
                    _note(several, target, card.id)
            for variable in card.queries:
                _note(self.reads, variable, card.id)
            for _, expression in card.expressions():
                if expression.tree is not None:
                    self._visit(expression.tree, card.id)
        # The garbage collector would walk a list for every card, but it leaves tuples of text alone.
        for target, others in several.items():
            self.sources[target] += tuple(others)

    def above(self, card: str) -> Iterator[str]:
        """The card and all that lead to it, nearest first."""
        return nearest_first(card, lambda each: self.sources.get(each, ()))

    def _visit(self, node: Node, card: str) -> None:
        if isinstance(node, Variable):
            _note(self.reads, node.name, card)
        elif isinstance(node, Call):
            self._visit_call(node, card)
        else:
            for child in children(node):
                self._visit(child, card)

    def _visit_call(self, call: Call, card: str) -> None:
        _note(self.calls, call.function, card)
        function = self._functions.get(call.function) or Function(call.function)
        for position, arg in enumerate(call.args):
            if not isinstance(arg, Variable):
                self._visit(arg, card)
                continue
            written = function.builtin.writes and position == 0 if function.builtin else not function.pure
            _note(self.writes if written else self.reads, arg.name, card)
            if written and not function.builtin:
                _note(self.reads, arg.name, card)
            for other in call.args:
                if isinstance(other, ListOption) and function.builtin is not ADD:
                    self.lists.setdefault(arg.name, other.list)


def _note(index: dict[str, list[str]], key: str, card: str) -> None:
    cards = index.setdefault(key, [])
    if not cards or cards[-1] != card:
        cards.append(card)
