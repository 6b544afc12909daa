"""The search's questions, answered by trying everything on the real runner, with none of its shortcuts.

It takes nothing from the search but `Goal`. The values that it tries are those that the manual promises.
"""

from collections import deque
from itertools import pairwise, product

from msgspec.structs import replace

from tarinoi_debugger.analysis.search.goals import Goal
from tarinoi_debugger.session.world.host import FakeHost, Reply
from tarinoi_debugger.story.commands import Answer, Choose, Next, PickPin, Start
from tarinoi_debugger.story.events import AnswerNeeded, Called, Cause, Chosen, Ended, PinNeeded, Said
from tarinoi_debugger.story.expressions import Call, ListOption, Literal, Variable, walk

KEEP = object()


class Purse:
    """The generated projects' one setter, `game.Pay`, leaves these values in turn."""

    def __init__(self, values):
        self.values = list(values)

    def is_bound(self, _function):
        return None

    def reply(self, function, args, _card, host):
        if function != "game.Pay":
            return None
        if self.values and (value := self.values.pop(0)) is not KEEP:
            host.write(args[0].var, value)
        return Reply(None, "logged")


def telling_numbers(story, world, calls):
    """What the generated projects' one counter is compared with, one on either side, and between fractions."""
    constants = set()
    for call in calls:
        match call:
            case Call(name, (Variable("v.coins"), other)) if name.startswith("tarinoi.Number"):
                if isinstance(other, Literal):
                    constants.add(other.value)
                elif isinstance(other, ListOption):
                    constants.add(story.lists[other.list][other.key])
                else:
                    constants |= {0, world.stubs[other.function].returns if other.function in world.stubs else 0}
    between = [(a + b) / 2 for a, b in pairwise(sorted(constants))] if any(each % 1 for each in constants) else []
    return sorted({each + step for each in constants for step in (-1, 0, 1)}.union(between))


def pins_of(card):
    """What a selector with no stub may name."""
    return sorted({wire.pin for wire in card.wires} | (card.pins.keys() - {"default"}))


def brute_force(story, world, start, settings, most_states):
    """The lines and dead ends that were met, and whether every state was visited."""
    cards = list(story.reached_from([start]))
    once = {card.id for card in cards if card.once}
    nodes = [node for card in cards for _, expression in card.expressions() for node in walk(expression.tree)]
    calls = [node for node in nodes if isinstance(node, Call)]
    numbers = telling_numbers(story, world, calls)
    payments = [KEEP, *numbers]
    telling = {"v.coins": numbers, "v.mood": ["calm", "cross", "", "neither"]}
    written = {call.args[0] for call in calls if story.function(call.function).effect == "mutation"}
    mentioned = {node for node in nodes if isinstance(node, Variable)}
    inputs = {"fixed": (), "inputs": mentioned - written, "any": mentioned}[settings.variables]
    names = sorted(variable.name for variable in inputs)

    def outcomes(state, world, move):
        def play(values):
            host = FakeHost(story, world, Purse(values))
            return *story.runner.step(state, move, host), host.world

        paid = sum(isinstance(event, Called) and event.function == "game.Pay" for event in play([])[1])
        for after, events, changed in map(play, product(payments, repeat=paid)):
            if isinstance(question := after.prompt, AnswerNeeded):
                is_selector = any(isinstance(choice, str) for choice in question.choices)
                coins = changed.value("v.coins", story) or 0
                plain = {*numbers, coins - 1, coins, coins + 1} if question.function == "game.Count" else [True, False]
                for answer in pins_of(story[question.card]) if is_selector else plain:
                    yield from outcomes(after, changed, Answer(answer))
            else:
                yield after, events, changed

    def moves(state, world, visit):
        if isinstance(state.prompt, PinNeeded):
            return [(PickPin(pin), world) for pin in state.prompt.pins]
        if state.in_visit:
            return [(Choose(card), world) for card in state.open_options] or [(Next(), world)]
        tries = product(*({world.value(name, story), *telling.get(name, [True, False])} for name in names))
        worlds = [replace(world, variables=world.variables.update(dict(zip(names, t, strict=True)))) for t in tries]
        return [(Start(start), each) for each in worlds if visit < settings.visits_in_a_row]

    met, known, queue = set(), set(), deque([(story.runner.initial, world, 0)])
    while queue and len(known) < most_states:
        state, world, visit = queue.popleft()
        for move, prepared in moves(state, world, visit):
            for after, events, changed in outcomes(state, prepared, move):
                met |= {Goal(e.card) for e in events if isinstance(e, Said | Chosen) and story[e.card].kind == "line"}
                if isinstance(after.prompt, Ended) and after.prompt.cause is not Cause.FLOW_END:
                    met.add(Goal(after.prompt.card, after.prompt.cause))
                place = after, changed, visit + isinstance(move, Start)
                seen = [sorted(each & once) for each in (set(after.seen), set(changed.seen.get(start, ())))]
                maps = [sorted(each.items()) for each in (changed.variables, changed.positions, changed.answers)]
                if (key := (after.position(), repr((seen, maps)), place[2])) not in known:
                    known.add(key)
                    queue.append(place)
    return met, not queue


def found_by(outcome, story):
    """A search's result, in the same terms."""
    lines = {Goal(card) for card in outcome.entered if story[card].kind == "line"}
    return lines | {Goal(each.ending.card, each.ending.cause) for each in outcome.dead_ends}
