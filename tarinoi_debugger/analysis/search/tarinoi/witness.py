"""A way to a goal: replayed, cut short, and turned into the commands of an ordinary session."""

from collections import Counter
from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.search.goals import Goal
from tarinoi_debugger.analysis.search.tarinoi.explorer import MID_LEG, Explorer, Picks, Reached, preferring
from tarinoi_debugger.analysis.search.tarinoi.scope import Scope
from tarinoi_debugger.session.run.edits import Command, SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Answer, Choose, Move, Next, PickPin, Start
from tarinoi_debugger.story.events import AnswerNeeded, Called, Prompt
from tarinoi_debugger.story.expressions import Call, walk
from tarinoi_debugger.story.phrases import call_text, leaf, quote_card, quote_start
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.values import Value, same, show

_SHORTENING_STEPS = 8000
LONGEST_WRITTEN_OUT = 50_000
"""A way of more steps than this sets its counters, where it would go round and round to raise them."""


class Leg(Struct, frozen=True):
    """From one card `to` the next, or to an ending if that is None. `picks` include the inputs of its visit.

    A leg that begins a visit of a whole game has its `start`.
    """

    to: str | None
    picks: Picks
    pin: str | None = None
    start: str | None = None


class Witness(Struct, frozen=True):
    """One command for each step of a session, and in words what those commands take for granted."""

    commands: tuple[Command, ...]
    assumptions: tuple[str, ...]
    prompt: Prompt | None = None  # What the last command leaves showing.


def play_legs(explorer: Explorer, legs: Sequence[Leg], node: Reached) -> list[Reached]:
    """The node after each leg, as far as play follows them. An option that became the only one is still followed."""
    nodes: list[Reached] = []
    picks: Picks = {}
    for leg in legs:
        # An input that one visit never read still holds in the next.
        picks = {
            slot: value for slot, value in picks.items() if not slot[0] and slot[3] not in node.settled
        } | leg.picks
        wanted: list[Move] = [explorer.start, Next(), PickPin(leg.pin or ""), Choose(leg.to or "")]
        while True:
            moves = explorer.moves(node)
            move = next((move for move in wanted if move in moves), None)
            if move is None:
                return nodes
            node = explorer.advance(node, move, preferring(picks))
            if node.state.phase not in MID_LEG:
                break
        if leg.to != (None if node.state.phase is Phase.ENDED else node.state.card):
            return nodes
        nodes.append(node)
    return nodes


def witness(explorer: Explorer, goal: Goal) -> Witness | None:
    """None if an ordinary session, given the commands, does not meet the goal."""
    session = Session(explorer.scope.story, explorer.scope.world)
    assumptions = play_route(session, explorer.scope, _shorten(explorer, goal).route())
    if Reached(session.now.state, session.now.world).goal != goal:
        return None
    commands = tuple(step.command for step in session.steps if step.command)
    return Witness(commands, assumptions, session.now.state.prompt)


def play_route(session: Session, scope: Scope, route: list[Reached]) -> tuple[str, ...]:
    """Give the session the commands that follow the route. Returns what they take for granted, in words."""
    story = session.story
    assumptions: dict[str, None] = {}
    inputs = _inputs_by_visit(route)
    turns: Counter[tuple[str, str]] = Counter()

    def assume(variable: str, value: Value, when: str, wording: str = "{} is {} {}") -> None:
        if not same(session.value(variable), value):
            session.step(SetVariable(variable, value))
            assumptions[wording.format(variable, show(value), when)] = None

    for node in route:
        if node.leap:
            laps = f"{node.leap.times:,} more laps through {quote_card(story, node.state.card or '')}"
            for variable, value in node.leap.values.items():
                assume(variable, value, f"after {laps} (too many to write out, so the replay sets it)")
            continue
        if session.now.state.phase not in MID_LEG:
            turns.clear()
        if node.move is None or isinstance(node.move, Start):
            for slot, value in inputs[node.visit].items():
                assume(slot[3], value, _before(session, node), scope.INPUT_IN_WORDS)
        if node.move is None:
            continue
        events = session.step(node.move)
        while True:
            turns.update((e.function, e.card) for e in events if isinstance(e, Called) and e.origin in _OPEN_ORIGINS)
            question = session.now.state.prompt
            if not isinstance(question, AnswerNeeded):
                break
            call, text = (question.function, question.card), call_text(question.function, question.args, story)
            if (*call, turns[call], "") not in node.picks:
                return tuple(assumptions)
            for slot, value in node.picks.items():
                if slot[:3] == (*call, turns[call]) and slot[3]:
                    assume(slot[3], value, f"after {text}")
            answer = node.picks.get((*call, turns[call], ""))
            assumptions[f"{text} answers {show(answer)} {_where(session, question)}"] = None
            events = session.step(Answer(answer))
        # Nothing asks about a call whose result is unused, so what it wrote is set once its card is done.
        if setter := next((slot[0] for slot in node.picks if slot[0] and slot[3]), None):
            for variable, value in node.world.variables.items():
                unread = variable in scope.inputs and variable not in node.settled
                if variable in scope.relevant and not unread:
                    assume(variable, value, f"after {leaf(setter)} has run")
    return tuple(assumptions)


_OPEN_ORIGINS = ("asked", "logged")


def _before(session: Session, node: Reached) -> str:
    """Visits count for each dialogue, so one is named as soon as there are several."""
    visits = session.now.visits
    if not isinstance(node.move, Start):
        return "afterwards" if visits else "at the outset"
    start = node.move.seen_as or node.move.card
    named = f" to {quote_start(session.story, start)}" if any(each != start for each in visits) else ""
    return f"before visit {visits.get(start, 0) + 1}{named}"


def _where(session: Session, question: AnswerNeeded) -> str:
    """Checks look alike, so one with no words of its own goes by the line before it."""
    story, card = session.story, question.card
    # The answer may be what keeps play away from the card.
    tested = walk(condition.tree) if (condition := story[card].condition) and story[card].text else ()
    if any(isinstance(node, Call) and node.function == question.function for node in tested):
        return f"in the condition of {quote_card(story, card)}"
    worded = (step.state.card for step in session.now.backward() if story[step.state.card or card].text)
    before = None if story[card].text else next(worded, None)
    return f"after {quote_card(story, before)}" if before else f"at {quote_card(story, card)}"


def _inputs_by_visit(route: list[Reached]) -> dict[int, Picks]:
    inputs: dict[int, Picks] = {node.visit: {} for node in route}
    for node in route:
        inputs[node.visit] |= {slot: value for slot, value in node.picks.items() if not slot[0]}
    return inputs


def legs_of(route: list[Reached]) -> list[Leg]:
    """The laps of a leap are written out."""
    legs: list[Leg] = []
    inputs, pin, start = _inputs_by_visit(route), None, None
    for node in route:
        start = node.move.card if isinstance(node.move, Start) else start
        pin = node.move.pin if isinstance(node.move, PickPin) else pin
        if node.leap and node.parent:
            legs += legs[-len(legs_of(node.parent.route(node.leap.since))) :] * node.leap.times
        elif node.state.phase not in MID_LEG:
            to = None if node.state.phase is Phase.ENDED else node.state.card
            legs.append(Leg(to, inputs[node.visit] | node.picks, pin, start))
            pin = start = None
    return legs


def _shorten(explorer: Explorer, goal: Goal) -> Reached:
    """Cut out each round trip, and drop each change to a variable, that the goal can do without."""
    met = explorer.met[goal]
    leaps = [node for node in met.route() if node.leap]
    first = leaps[-1] if leaps and met.depth > LONGEST_WRITTEN_OUT else explorer.root
    legs = legs_of(met.route(first))
    if len(legs) > LONGEST_WRITTEN_OUT:
        return met
    nodes = [first, *play_legs(explorer, legs, first)]
    if len(nodes) <= len(legs):
        return met
    if len(legs) > _SHORTENING_STEPS:
        return nodes[-1]
    effort = 0

    def attempt(index: int, rest: list[Leg]) -> bool:
        nonlocal effort
        played = play_legs(explorer, rest, nodes[index])
        effort += len(played) + 1
        arrival = next((count for count, node in enumerate(played, 1) if node.goal == goal), None)
        if arrival:
            legs[index:], nodes[index + 1 :] = rest[:arrival], played[:arrival]
        return bool(arrival)

    def without(variables: Collection[str]) -> list[Leg]:
        return [replace(leg, picks={s: v for s, v in leg.picks.items() if s[3] not in variables}) for leg in legs]

    # Two bold tries come first, since on a long way there is no time for many small ones.
    arrival = next((index for index, leg in enumerate(legs) if leg.to == goal.card), len(legs) - 1)
    attempt(0, _without_round_trips(legs[: arrival + 1]) + legs[arrival + 1 :])
    starting = explorer.scope.starting_value
    changed = {s[3]: None for leg in legs for s, value in leg.picks.items() if s[3] and not same(value, starting(s[3]))}
    if changed and not attempt(0, without(changed)):
        for variable in changed:
            if effort < _SHORTENING_STEPS / 2:
                attempt(0, without({variable}))
    index = 0
    while index < len(legs) and effort < _SHORTENING_STEPS:
        here = legs[index - 1].to if index else None
        returns = [later for later in range(index, len(legs) - 1) if legs[later].to == here]
        cuts = dict.fromkeys(returns[-1:] + returns[len(returns) // 2 :][:1] + returns[:1])
        if not any(attempt(index, legs[later + 1 :]) for later in cuts):
            index += 1
    return nodes[-1]


def _without_round_trips(legs: list[Leg]) -> list[Leg]:
    last = {leg.to: index for index, leg in enumerate(legs)}
    kept, index = [], 0
    while index < len(legs):
        kept.append(legs[index])
        index = last[legs[index].to] + 1
    return kept
