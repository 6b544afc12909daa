"""Laps that only add to one-way counters. Until one of those leaves its span, each lap is like the last."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from tarinoi_debugger.analysis.search.game.model.cells import number_span
from tarinoi_debugger.analysis.search.game.playing.steering import Steering
from tarinoi_debugger.analysis.search.tarinoi.explorer import Leap, Reached
from tarinoi_debugger.analysis.search.tarinoi.witness import LONGEST_WRITTEN_OUT
from tarinoi_debugger.story.values import is_number, same, tidy


def gains(first: Reached, last: Reached) -> dict[str, float] | None:
    """What the lap between two nodes of a route adds to each number. None if it changes anything else."""
    a, b = first.state, last.state
    if (a.position(), a.start, a.seen, first.started) != (b.position(), b.start, b.seen, last.started):
        return None
    if replace(last.world, variables=first.world.variables) != first.world:
        return None
    added = {}
    for name, new in last.world.variables.items():
        if not same(old := first.world.variables.get(name), new):
            if not (is_number(old) and is_number(new)):
                return None
            added[name] = new - old
    return added


def lap_is_steady(steering: Steering, nodes: Sequence[Reached]) -> bool:
    """For the ends of two laps in a row. A lap that sets a counter seems to add to it once, but not twice."""
    if len(nodes) < 3 or not (added := gains(nodes[1], nodes[2])) or not gains(nodes[0], nodes[1]):
        return False
    scope, limits = steering.play.scope, steering.play.domains.limits
    keys = [("variable", name) for name in added if name in scope.relevant]
    return all(key[1] in limits and steering.mask(nodes[0], key) == steering.mask(nodes[2], key) for key in keys)


def leap(steering: Steering, nodes: Sequence[Reached]) -> Reached:
    """Skip the laps of a steady run if they are too many to write out. The last few are left to be played."""
    first, last = nodes[1:]
    added, domains, rooms = gains(first, last) or {}, steering.play.domains, []
    values = {name: number_span(last.world.variables[name]).low for name in added}
    for name, gain in added.items():
        if name in domains.limits:
            cells = steering.machine.cells(("variable", name))
            span = number_span(cells.within(cells.mask(values[name]))[0])
            if not domains.adds_exactly(name, values[name]):
                return last
            if name in domains.wide and math.isfinite(end := span.high if gain > 0 else span.low):
                rooms.append(int((end - values[name]) // gain) - 1)
    times, steps = min(rooms, default=0), last.depth - first.depth
    if times * steps <= LONGEST_WRITTEN_OUT or added != gains(nodes[0], first):
        return last
    final = {name: tidy(values[name] + gain * times) for name, gain in added.items()}
    world = replace(last.world, variables=last.world.variables.update(final))
    return replace(
        last,
        world=world,
        parent=last,
        move=None,
        picks={},
        depth=last.depth + steps * times,
        leap=Leap(first, times, final),
    )
