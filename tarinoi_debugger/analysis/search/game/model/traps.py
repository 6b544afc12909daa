"""Where a visit might never end. From everywhere else it can, whatever the state, and that needs no search."""

from collections import deque
from collections.abc import Collection

from tarinoi_debugger.analysis.search.game.model.bounds import Bounds
from tarinoi_debugger.analysis.search.game.model.machine import NO
from tarinoi_debugger.analysis.search.game.model.transitions import Arc, hull
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position


def may_trap(bounds: Bounds, clock: Clock) -> set[Position]:
    """Spending a card counts as a way out if all that follows has one, since there are only so many to spend."""
    free = {place for place in bounds.facts if place.stage == "end"}
    _free_from(bounds, free, [arc for place in free for arc in bounds.entering[place]], ())
    doubtful = bounds.facts.keys() - free
    spending = {arc for place in doubtful for arc in bounds.leaving[place] if _spends(bounds, arc)}
    while True:
        clock.check()
        _free_from(bounds, free, [arc for place in doubtful for arc in bounds.leaving[place]], spending)
        trapped = doubtful - free
        if not (failing := {arc for arc in spending if arc.to in trapped}):
            return trapped
        spending -= failing
        free -= doubtful


def _spends(bounds: Bounds, arc: Arc) -> bool:
    key = "seen", arc.to.card
    return key in bounds.machine.transitions[arc.to].effects.tables and hull(arc.alternatives).get(key) == NO


def _free_from(bounds: Bounds, free: set[Position], arcs: list[Arc], spending: Collection[Arc]) -> None:
    """Add each place from which the player can always come to a free one, or spend a card."""
    transitions, space, queue = bounds.machine.transitions, bounds.machine.space, deque(arcs)
    while queue:
        arc = queue.popleft()
        if arc.source in free or not (arc.to in free or arc in spending):
            continue
        if not arc.when.valid():
            transition, way_out = transitions[arc.source], space.false
            for each in transition.arcs:
                if each.to in free or each in spending or each not in bounds.waves:
                    way_out |= each.when
            guessed, chosen = map(space.cube, (transition.effects.guessed_bits, transition.effects.chosen_bits))
            if not way_out.forall(guessed).exists(chosen).valid():
                continue
        free.add(arc.source)
        queue += bounds.entering[arc.source]
