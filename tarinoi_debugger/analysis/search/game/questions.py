"""What the search of a whole game is asked, and how to tell that a real playthrough answers it."""

from collections.abc import Iterable
from itertools import islice

from msgspec import Struct

from tarinoi_debugger.analysis.search.game.model.machine import arrivals
from tarinoi_debugger.analysis.search.game.model.transitions import NO_NEEDS, Needs
from tarinoi_debugger.analysis.search.game.playing.playthroughs import place_of
from tarinoi_debugger.analysis.search.game.playing.steering import Steering
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached, every_picker
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.story.expressions import Node
from tarinoi_debugger.story.runner import Phase

_AT_REST = (Phase.IDLE, Phase.LINE, Phase.MENU, Phase.ENDED)
_INPUTS_TRIED = 64


class Question(Struct, frozen=True, kw_only=True):
    """Can play come to one of the `places`, to any ending if `ends`, or to rest where the `condition` holds?

    With a `start`, only in a visit of that card. With `marks`, only having shown one of those cards (if `marked`)
    or none of them (if not).
    """

    places: frozenset[Position] = frozenset()
    ends: bool = False
    condition: Node | None = None
    start: str | None = None
    marks: frozenset[str] = frozenset()
    marked: bool = False


def showing(cards: Iterable[str], marks: Iterable[str] = (), *, marked: bool = False) -> Question:
    return Question(places=arrivals(cards), marks=frozenset(marks), marked=marked)


def shown_at(node: Reached) -> str | None:
    goal = node.goal if node.move else None
    return goal.card if goal and goal.cause is None else None


def answer_at(steering: Steering, question: Question, node: Reached, wishes: Needs = NO_NEEDS) -> Reached | None:
    """The node if it is what is asked for, the marks aside. For a condition, inputs may be picked to suit it."""
    if question.condition:
        if node.state.phase not in _AT_REST:
            return None
        play = steering.play
        pickers = [steering.wishing(wishes)] if wishes else []
        for source in (pickers, islice(every_picker(), _INPUTS_TRIED)):
            for picker in source:
                if found := play.having_set(node, picker, holds=question.condition):
                    return found
        return None
    if question.start not in (None, node.state.start) or not node.move:
        return None
    if node.state.phase is Phase.ENDED:
        return node if question.ends or place_of(node) in question.places else None
    return node if (card := shown_at(node)) and Position("enter", card) in question.places else None


def answer_along(
    steering: Steering, question: Question, nodes: Iterable[Reached], wishes: Needs = NO_NEEDS
) -> Reached | None:
    """The first node of a route that answers the question."""
    marked = False
    for node in nodes:
        if marked == question.marked and (found := answer_at(steering, question, node, wishes)):
            return found
        marked = marked or shown_at(node) in question.marks
    return None
