"""The nearest of some wanted lines within one visit, found by playing the real runner."""

from collections.abc import Container, Iterator
from heapq import heappop, heappush
from itertools import count, islice
from typing import NamedTuple

from tarinoi_debugger.analysis.search.game.playing.playthroughs import place_of
from tarinoi_debugger.analysis.search.game.playing.steering import Steering
from tarinoi_debugger.analysis.search.game.questions import shown_at
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.explorer import MID_LEG, Picker, Reached, every_picker
from tarinoi_debugger.story.commands import Choose, Move
from tarinoi_debugger.story.values import same

WRITE = 40
"""What a write costs, in steps. It may close a line that is open now, so those that need none come first."""

_DEAD_END, _TRAP = 200, 100_000
_ANSWERS_TRIED = 8


class Stretch(NamedTuple):
    """Play up to `end`. `harm` is the cost of its writes, dead ends and traps."""

    end: Reached
    harm: int


class Nearest(NamedTuple):
    """`gain` shows a wanted line and goes on to the next decision. With none, `exit` ends the visit."""

    gain: Stretch | None
    exit: Stretch | None


def nearest(steering: Steering, origin: Reached, moves: list[Move], wanted: Container[str], clock: Clock) -> Nearest:
    """Each card is tried once, in whatever state play first comes to it. So finding nothing proves nothing."""
    heap: list[tuple[int, bool, int, Stretch, Move | None]] = []
    turn, tried = count(), set[object]()
    way_out = endless = None

    def push(cost: int, gained: bool, stretch: Stretch, move: Move | None) -> None:
        # Once a line is gained, steps are free and taken depth first, so a menu of new options costs one try.
        order = next(turn)
        heappush(heap, (cost, not gained, -order if gained else order, stretch, move))

    def branch(cost: int, gained: bool, stretch: Stretch, onward: list[Move]) -> None:
        chosen = [move for move in onward if isinstance(move, Choose) and move.card in wanted]
        for move in onward if len(chosen) < len(onward) else ():
            if not (isinstance(move, Choose) and move.card in wanted):
                push(cost, gained, stretch, move)
        for move in reversed(chosen):
            push(cost, True, stretch, move)

    branch(0, False, Stretch(origin, 0), moves)
    while heap:
        cost, barren, _, stretch, move = heappop(heap)
        node = stretch.end
        if move:
            clock.check()
            for after in _outcomes(steering, node, move):
                harm = _harm(steering, node, after)
                gained = not barren or shown_at(after) in wanted
                push(cost + harm + (not gained), gained, Stretch(after, stretch.harm + harm), None)
            continue
        if not barren and shown_at(node) in wanted:
            endless = endless or stretch
        if (place := (node.state.card, node.state.phase, node.state.skipped, barren)) in tried:
            continue
        tried.add(place)
        onward = steering.play.moves(node)
        if not barren and len(onward) != 1:
            return Nearest(stretch, None)
        if onward:
            branch(cost, not barren, stretch, onward)
        elif not node.state.in_visit:
            way_out = way_out or stretch
    return Nearest(endless and Stretch(endless.end, _TRAP), way_out)


def at_rest(node: Reached) -> Reached:
    """The planner goes on from a card, and not from the menu that follows it."""
    while node.state.phase in MID_LEG and node.parent:
        node = node.parent
    return node


def _outcomes(steering: Steering, node: Reached, move: Move) -> Iterator[Reached]:
    """One for each of a few answers that the game's functions may give. No variable is set."""
    for picker in islice(every_picker(), _ANSWERS_TRIED):
        if after := steering.play.advance(node, move, _answering(picker)):
            yield after


def _answering(picker: Picker) -> Picker:
    return lambda slot, values: values[0] if slot[3] else picker(slot, values)


def _harm(steering: Steering, before: Reached, after: Reached) -> int:
    harm, goal, place = 0, after.goal, place_of(after)
    if goal and goal.cause:
        harm += _DEAD_END
    elif place and place not in steering.bounds.to_an_end:
        harm += _TRAP
    return harm + WRITE * any(written(steering, before, after))


def written(steering: Steering, before: Reached, after: Reached) -> Iterator[str]:
    """The variables that differ, of those that some condition depends on."""
    scope = steering.play.scope
    if after.world.variables is not before.world.variables:
        for name, value in after.world.variables.items():
            if name in scope.relevant and not same(value, before.world.value(name, scope.story)):
                yield name
