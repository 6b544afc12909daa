"""What a writer has to know beside a cause, lest it seem untrue of the cards in front of them."""

from collections.abc import Iterable, Iterator

from tarinoi_debugger.analysis.search.game.explain.false_conditions import listed_values
from tarinoi_debugger.analysis.search.game.explain.proofs import Proofs
from tarinoi_debugger.analysis.search.game.scope import GameScope
from tarinoi_debugger.story.expressions import Node, Variable, walk
from tarinoi_debugger.story.operations import ADD
from tarinoi_debugger.story.phrases import full_stop, quote_card
from tarinoi_debugger.story.values import is_number

_MOST_CAVEATS = 2


def with_caveats(proofs: Proofs, cause: str, conditions: Iterable[Node | None]) -> str:
    """For a cause that rests on these conditions."""
    tested = [node.name for tree in conditions for node in walk(tree) if isinstance(node, Variable)]
    caveats = list(_caveats(proofs, _with_sources(proofs.scope, tested)))
    return " ".join([cause, *map(full_stop, caveats[:_MOST_CAVEATS])])


def _caveats(proofs: Proofs, names: list[str]) -> Iterator[str]:
    scope, story, domains = proofs.scope, proofs.story, proofs.play.domains
    for name in names:
        if card := scope.unreadable_writes.get(name):
            effect = f"An effect of {quote_card(story, card)} would change {story.short_name(name)}"
            yield f"{effect}, but it cannot be read, so it never runs"
    # Telling values stand for all others only until a card adds to them.
    if any(write is ADD for name in names for write, _ in scope.writes.get(name, ())):
        for name in names:
            values = domains.seeds(name)
            if len(values) > 1 and any(map(is_number, values)):
                yield f"This assumes that the game sets {story.short_name(name)} only to {listed_values(values, 'or')}"


def _with_sources(scope: GameScope, tested: list[str]) -> list[str]:
    """And the variables that are copied or added to them."""
    names = list(dict.fromkeys(tested))
    for name in names:
        operands = (operand.name for _, operand in scope.writes.get(name, ()) if isinstance(operand, Variable))
        names += [each for each in dict.fromkeys(operands) if each not in names]
    return [name for name in names if name in scope.relevant]
