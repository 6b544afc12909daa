"""A proof, by real play, that a lap can be gone round for ever and raises a number each time.

The lap must leave all else as it was, lower no number, and still play the same once each rising number has passed
every constant that a card on the lap compares it with.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.explain.writes import writes_on
from tarinoi_debugger.analysis.search.game.model.cells import number_span
from tarinoi_debugger.analysis.search.game.playing.laps import gains
from tarinoi_debugger.analysis.search.game.questions import Question, shown_at
from tarinoi_debugger.analysis.search.game.routes import played
from tarinoi_debugger.analysis.search.game.scope import GameScope
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.explorer import Leap, Reached
from tarinoi_debugger.analysis.search.tarinoi.witness import legs_of
from tarinoi_debugger.story import operations
from tarinoi_debugger.story.expressions import Call, Node, Variable, walk
from tarinoi_debugger.story.values import tidy

_LAPS_PLANNED = 3
_LAPS_PLAYED = 60
_DECIMALS = 9  # A gain is the difference of two doubles, and so a tenth is not quite 0.1.


class Lap(Struct, frozen=True):
    """`end` is where it has first been gone round. It lowers the numbers in `spends`, and makes up for that."""

    end: Reached
    gain: float
    spends: frozenset[str]


def endless_lap(answers: Answers, node: Reached, question: Question, variable: str, clock: Clock) -> Lap | None:
    """From the node, which answers the question, back to the same. The first few laps may differ from the rest."""
    for _ in range(_LAPS_PLANNED):
        if (end := answers.find(question, clock, node)) is None:
            return None
        route = end.route(node)
        answers.memory.note(starts=[each.state.start or "" for each in route])
        if gain := _gain_for_ever(answers, route, variable, clock):
            cards = (answers.scope.cards[card] for each in route if (card := shown_at(each)))
            spends = (each.variable for card in cards for each in writes_on(answers.scope, card) if each.amount < 0)
            return Lap(end, round(gain, _DECIMALS), frozenset(spends))
        node = end
    return None


def _gain_for_ever(answers: Answers, route: list[Reached], variable: str, clock: Clock) -> float:
    scope, legs, node = answers.scope, legs_of([each for each in route if each.move]), route[-1]
    previous = None
    for _ in range(_LAPS_PLAYED):
        clock.check()
        nodes = list(played(answers.play, node, legs))
        if len(nodes) < len(legs):
            return 0
        added = gains(node, nodes[-1])
        if added is not None and added == previous:
            if added.get(variable, 0) <= 0 or min(added.values()) < 0:
                return 0
            rooms: list[float] = []
            for name, gain in added.items():
                if (thresholds := _thresholds(scope, name, nodes)) is None:
                    return 0
                values = [number_span(each.world.value(name, scope.story)).low for each in (node, *nodes)]
                rooms += [(each - max(values)) // gain for each in thresholds if each >= min(values)]
            if not rooms:
                return added[variable]
            # Laps that stay short of the next constant are all like this one.
            world, laps = nodes[-1].world, max(0, min(rooms) - 1)
            later = {name: tidy(number_span(world.variables[name]).low + gain * laps) for name, gain in added.items()}
            world, leap = replace(world, variables=world.variables.update(later)), Leap(node, int(laps), later)
            nodes[-1] = replace(nodes[-1], world=world, parent=nodes[-1], move=None, picks={}, leap=leap)
        node, previous = nodes[-1], added
    return 0


def _thresholds(scope: GameScope, name: str, nodes: Sequence[Reached]) -> list[float] | None:
    """The constants that the lap may compare the number with. None if it may use it in any other way."""
    thresholds, number = list[float](), Variable(name)
    for part in (part for tree in _evaluated(scope, nodes) for part in walk(tree)):
        if isinstance(part, Call) and number in part.args:
            builtin = None if part.function in scope.world.stubs else scope.story.function(part.function).builtin
            others = [scope.constant(arg) for arg in part.args if arg != number]
            if builtin is operations.IS_SET:
                thresholds.append(0)
            elif not (builtin and builtin.types[0] == "number" and len(others) == 1 and others[0]):
                return None
            elif not builtin.writes:
                thresholds.append(number_span(others[0][0]).low)
            elif builtin is not operations.ADD or part.args[0] != number:
                return None
        elif part == number:
            thresholds.append(0)
    return thresholds


def _evaluated(scope: GameScope, nodes: Sequence[Reached]) -> Iterator[Node | None]:
    for node in nodes:
        yield scope.when.get(node.state.start or "")
        if card := scope.cards.get(node.state.card or ""):
            yield from (expression.tree for _, expression in card.expressions())
            targets = (scope.cards.get(target) for target in card.targets())
            yield from (target.condition.tree for target in targets if target and target.condition)
