"""How far a number can go if each card that moves it that way can do so only once. It takes no search."""

from collections.abc import Sequence

from tarinoi_debugger.analysis.search.game.explain.writes import Write
from tarinoi_debugger.analysis.search.game.model.bounds import Bounds
from tarinoi_debugger.analysis.search.game.model.machine import arrivals
from tarinoi_debugger.analysis.search.game.model.transitions import after
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.story.values import is_number


def ceiling(bounds: Bounds, variable: str, writes: Sequence[Write], direction: int) -> float | None:
    """A value that it never passes, upward for a `direction` of 1 and downward for -1. None if none is known."""
    scope = bounds.machine.scope
    total = scope.starting_value(variable)
    if variable in scope.inputs or variable in scope.exposed or not is_number(total) or total % 1:
        return None
    for write in writes:
        # Whole numbers only, since a sum of fractions depends on its order.
        if not (write.amount and write.on_arrival) or write.amount % 1:
            return None
        places = [place for place in arrivals([write.card]) if place in bounds.facts]
        if places and write.amount * direction > 0:
            if not (_is_spent_for_good(bounds, places) or _closes_its_own_way(bounds, places)):
                return None
            total += write.amount
    return total


def _is_spent_for_good(bounds: Bounds, places: list[Position]) -> bool:
    """Each start card has a seen set of its own, and a stall loses it."""
    card = bounds.machine.scope.cards[places[0].card]
    starts = {start for place in places for start in bounds.starts_at[place]}
    if not (card.once and card.kind == "line" and len(starts) == 1):
        return False
    return not any(place.cause in bounds.machine.scope.forgetting for place in bounds.region(starts.pop()))


def _closes_its_own_way(bounds: Bounds, places: list[Position]) -> bool:
    """Whether the card moves some variable on from the values that it needs, and nothing can move it back."""
    machine = bounds.machine
    keys = (key for key in machine.transitions[places[0]].effects.tables if key[0] == "variable")
    return any(key[1] not in machine.scope.inputs and _never_returns(bounds, places, key) for key in keys)


def _never_returns(bounds: Bounds, places: list[Position], key: BitKey) -> bool:
    def written(writers: Sequence[Position], mask: int) -> int:
        reached = 0
        for place in writers:
            reached |= after(bounds.machine.transitions[place].effects.tables[key], mask & bounds.at(place, key))
        return reached

    later = written(places, -1)
    while (more := later | written(bounds.writers[key], later)) != later:
        later = more
    return not any(later & bounds.at(place, key) for place in places)
