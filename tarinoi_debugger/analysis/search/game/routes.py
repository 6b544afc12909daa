"""Turns the playthrough that the search happened on into a player's way: few assumptions, short, and replayed."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from operator import attrgetter

from msgspec.structs import replace

from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.playing.playthroughs import Playthroughs
from tarinoi_debugger.analysis.search.game.questions import Question, answer_along
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached, preferring
from tarinoi_debugger.analysis.search.tarinoi.witness import Leg, Witness, legs_of, play_route
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.values import Value, is_number, same

Arrival = Callable[[Sequence[Reached]], Reached | None]
"""Given a route, the first node on it that will do."""

_WHERE = attrgetter("phase", "card", "start", "seen")
_SHORTENING_STEPS = 600
_LONGEST_TO_SHORTEN = 8000
_MOST_LIKELIER = 8


def way_to(answers: Answers, question: Question, found: Reached, clock: Clock, since: Reached | None = None) -> Reached:
    """The best of the way that was found and one planned afresh, cut down to what the question needs."""
    root = since or answers.play.root

    def arrival(nodes: Sequence[Reached]) -> Reached | None:
        return answer_along(answers.steering, question, [root, *nodes] if question.condition else nodes)

    ways = [found]
    with suppress(GaveUp):
        ways += filter(None, [answers.find(question, clock, root)])
    return shortened(answers.play, min(ways, key=lambda way: price(way, root)), arrival, root)


def shortened(play: Playthroughs, node: Reached, arrival: Arrival, root: Reached) -> Reached:
    """Drop each change to a variable, each visit and each round trip that the way can do without."""
    route = node.route(root)
    if node.depth - root.depth > _LONGEST_TO_SHORTEN:
        return node
    legs = legs_of([each for each in route if each.move or each.leap])
    nodes, best, effort = [root], node, 0

    def attempt(index: int, rest: list[Leg]) -> bool:
        nonlocal effort, best
        onward = list(played(play, nodes[index], rest))
        effort += len(onward) + 1
        arrived = arrival((onward or [nodes[index]])[-1].route(root))
        if arrived:
            kept = [each for each in onward if not each.parent or each.parent.depth < arrived.depth]
            legs[index:], nodes[index + 1 :], best = rest[: len(kept)], kept, arrived
        return bool(arrived)

    def without(variables: Collection[str]) -> list[Leg]:
        return [replace(leg, picks={s: v for s, v in leg.picks.items() if s[3] not in variables}) for leg in legs]

    def setting(variable: str, old: Value, new: Value) -> list[Leg]:
        return [
            replace(leg, picks={s: new if s[3] == variable and same(v, old) else v for s, v in leg.picks.items()})
            for leg in legs
        ]

    if not attempt(0, legs[:]):
        return node
    changed = dict.fromkeys(_assumed(route))
    if changed and not attempt(0, without(changed)):
        for variable in changed:
            if effort < _SHORTENING_STEPS * 4:
                attempt(0, without({variable}))
    picked = {(s[3], v): None for leg in legs for s, v in leg.picks.items() if s[3] in changed and is_number(v)}
    for variable, old in picked:
        for new in _likelier(play, variable, old):
            if effort > _SHORTENING_STEPS * 8 or attempt(0, setting(variable, old, new)):
                break
    effort, index = 0, len(legs) - 1
    # From the end, where a try is short, and where what is cut no longer needs what came before.
    while index >= 0 and effort < _SHORTENING_STEPS:
        if index < len(legs):
            any(attempt(index, legs[later:]) for later in _cuts(legs, index))
        index -= 1
    return best


def _likelier(play: Playthroughs, variable: str, value: float) -> list[float]:
    """A writer would take a way that needs a price of -6 for a false alarm, though 0 or 4 does as well."""
    first = play.scope.starting_value(variable)
    origin = first if is_number(first) else 0

    def oddness(number: float) -> tuple[bool, float]:
        return number < 0, abs(number - origin)

    numbers = [each for each in play.domains.telling(("variable", variable)) if is_number(each)]
    return sorted((each for each in numbers if oddness(each) < oddness(value)), key=oddness)[:_MOST_LIKELIER]


def _cuts(legs: list[Leg], index: int) -> list[int]:
    """Where play could go on, if it left out the legs from this one."""
    if legs[index].start:
        return [later for later in range(index + 1, len(legs)) if legs[later].start][:1]
    here = legs[index - 1].to if index else None
    return [later + 1 for later in range(index, len(legs) - 1) if here and legs[later].to == here][:1]


def played(play: Playthroughs, node: Reached, legs: Sequence[Leg]) -> Iterator[Reached]:
    for leg in legs:
        inputs = [slot[3] for slot in leg.picks if not slot[0]] if leg.start else []
        if (after := play.leg(node, leg, preferring(leg.picks), inputs)) is None:
            return
        yield (node := after)


def _assumed(route: Sequence[Reached]) -> Iterator[str]:
    """The variables that something other than a card changed, once for each time."""
    for node in route:
        for slot, value in node.picks.items():
            if slot[3] and node.parent and not same(value, node.parent.world.variables.get(slot[3])):
                yield slot[3]


def price(node: Reached, root: Reached) -> tuple[int, int]:
    route = node.route(root)
    answers = sum(1 for each in route for slot in each.picks if not slot[3])
    return answers + len(list(_assumed(route))), node.depth


def replayed(
    play: Playthroughs,
    node: Reached,
    *,
    whole: bool = False,
    since: Reached | None = None,
    asking: bool = False,
    visits: Mapping[str, int] | None = None,
) -> Witness:
    """The commands of an ordinary session that comes to the node. If `whole`, it then runs on past silent cards.

    If `asking`, it may stop at a question for which the node has no answer. `visits` came before `since`.
    """
    root, scope = since or play.root, play.scope
    play.memory.note([node])
    session = Session(scope.story, root.world)
    session.now.state, session.now.visits = root.state, session.now.visits.update(visits or {})
    assumptions = play_route(session, scope, node.route(root))
    if _WHERE(session.now.state) != _WHERE(node.state) and not (asking and session.now.state.pending):
        raise GaveUp("a route that the search found did not replay")
    if whole:
        session.run_on()
        if node.state.phase is Phase.PAUSED:
            play.memory.note(starts=[node.state.start or ""])
    return Witness(tuple(step.command for step in session.steps if step.command), assumptions, session.now.state.prompt)
