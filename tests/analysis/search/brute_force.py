"""The search's questions, answered by trying everything on the real runner, with none of its shortcuts."""

from collections import deque
from itertools import product

from msgspec.structs import replace

from tarinoi_debugger.analysis.search.goals import Goal
from tarinoi_debugger.analysis.search.tarinoi.scope import Scope
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import Domains
from tarinoi_debugger.session.world.host import FakeHost, Reply
from tarinoi_debugger.story.commands import Answer, Choose, Next, PickPin, Start
from tarinoi_debugger.story.events import AnswerNeeded, Called, Cause, Chosen, Ended, PinNeeded, Said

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


def brute_force(story, world, start, settings, most_states):
    """The lines and dead ends that were met, and whether every state was visited."""
    scope = Scope(story, world, start, settings.variables)
    domains = Domains(scope)
    payments = [KEEP, *domains.telling(("variable", "v.coins"))]

    def outcomes(state, world, move):
        def play(values):
            host = FakeHost(story, world, Purse(values))
            return *story.runner.step(state, move, host), host.world

        paid = sum(isinstance(event, Called) and event.function == "game.Pay" for event in play([])[1])
        for after, events, changed in map(play, product(payments, repeat=paid)):
            if isinstance(question := after.prompt, AnswerNeeded):
                is_selector = any(isinstance(choice, str) for choice in question.choices)
                for answer in question.choices if is_selector else domains.answers(question.function):
                    yield from outcomes(after, changed, Answer(answer))
            else:
                yield after, events, changed

    def moves(state, world, visit):
        if isinstance(state.prompt, PinNeeded):
            return [(PickPin(pin), world) for pin in state.prompt.pins]
        if state.in_visit:
            return [(Choose(card), world) for card in state.open_options] or [(Next(), world)]
        names = sorted(scope.inputs)
        tries = product(*(domains.tries(name, FakeHost(story, world).read(name)) for name in names))
        worlds = [replace(world, variables=world.variables.update(dict(zip(names, t, strict=True)))) for t in tries]
        return [(Start(start), each) for each in worlds if visit < settings.visits]

    met, known, queue = set(), set(), deque([(story.runner.initial, world, 0)])
    while queue and len(known) < most_states:
        state, world, visit = queue.popleft()
        for move, prepared in moves(state, world, visit):
            for after, events, changed in outcomes(state, prepared, move):
                met |= {Goal(e.card) for e in events if isinstance(e, Said | Chosen) and story[e.card].kind == "line"}
                if isinstance(after.prompt, Ended) and after.prompt.cause is not Cause.FLOW_END:
                    met.add(Goal(after.prompt.card, after.prompt.cause))
                place = after, changed, visit + isinstance(move, Start)
                seen = [sorted(each & scope.once) for each in (set(after.seen), set(changed.seen.get(start, ())))]
                maps = [sorted(each.items()) for each in (changed.variables, changed.positions, changed.answers)]
                if (key := (after.position(), repr((seen, maps)), place[2])) not in known:
                    known.add(key)
                    queue.append(place)
    return met, not queue
