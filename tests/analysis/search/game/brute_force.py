"""A whole game's questions, answered by playing every playthrough on the real runner. Nothing comes from the search.

`truth_of(story, world, game, variables)` is the way in. Constants that are compared with a variable must be literals,
list options or stubbed results, and the game may not set a variable that is copied or compared with another.
"""

from collections import defaultdict
from contextlib import suppress
from itertools import pairwise, product
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace
from rpds import HashTrieMap, HashTrieSet

from tarinoi_debugger.session.debug.watches import Watch, parse_condition
from tarinoi_debugger.session.world.game_file import NO_GAME_FILE
from tarinoi_debugger.session.world.host import FakeHost
from tarinoi_debugger.story.commands import Answer, Choose, Next, PickPin, Start
from tarinoi_debugger.story.events import AnswerNeeded, Cause, PinNeeded
from tarinoi_debugger.story.expressions import Call, ListOption, Literal, Variable, walk
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.values import VariableRef, is_number

_COMPARISONS = ("tarinoi.Number", "tarinoi.StringEquals", "=", "≠", "<", "≤", ">", "≥")
AT_REST = (Phase.IDLE, Phase.LINE, Phase.MENU, Phase.ENDED)


class Truth(NamedTuple):
    """`dead_ends` are (start, card, cause), and `verdicts` are by name. `game` can be asked about any place in play.

    Unless `whole`, there were too many states: what is listed does happen, but more may, and a verdict may be None.
    """

    whole: bool
    shown: set
    dead_ends: set
    no_way_out: set
    verdicts: dict
    game: "EveryPlaythrough"


class Place(NamedTuple):
    state: object
    world: object
    started: frozenset = frozenset()


class TooManyStates(Exception):
    pass


def shown_in(state):
    """The card that the step to this state showed, if any."""
    return state.card if state.phase is Phase.LINE or (state.phase is Phase.PAUSED and not state.skipped) else None


def truth_of(story, world, game=NO_GAME_FILE, variables="inputs", most_states=4000):
    every = EveryPlaythrough(story, world, game, variables, most_states)
    whole = False
    with suppress(TooManyStates):
        every.ahead([0])
        whole = True
    states = [place.state for place in every.places]
    endings = {(state.start, state.prompt.card, state.prompt.cause) for state in states if state.phase is Phase.ENDED}
    return Truth(
        whole,
        {card for card in map(shown_in, states) if card and story[card].kind == "line"},
        {ending for ending in endings if ending[2] is not Cause.FLOW_END},
        every.traps() if whole else set(),
        {each.name: every.verdict(each, whole) for each in game.expect},
        every,
    )


class Values:
    """Which variables the game may set, and the values that tell."""

    def __init__(self, story, world, game, mode):
        self._story, self._world = story, world
        played = {card.id for card in story.reached_from(story.starts)}
        trees = [(card.id, each.tree) for card in story.cards() for _, each in card.expressions() if each.tree]
        written = {
            arg.name
            for call in (node for _, tree in trees for node in walk(tree) if isinstance(node, Call))
            if not (function := story.function(call.function)).pure
            for arg in call.args[: 1 if function.builtin else None]
            if isinstance(arg, Variable)
        }
        unreadable = [each.source for card in story.cards() for each in card.effects if each.tree is None]
        written |= {name for name in story.variables for source in unreadable if f"(Var.{name}," in source}
        every = {
            *story.variables,
            *(node.name for _, tree in trees for node in walk(tree) if isinstance(node, Variable)),
        }
        by_mode = {"fixed": set(), "inputs": every - written, "any": every}[mode]
        self.settable = by_mode | set(game.game_sets)
        texts = [*(rule.when for rule in game.starts.values()), *(each.holds for each in game.expect)]
        roots = [tree for card, tree in trees if card in played] + [parse_condition(story, t) for t in texts if t]
        nodes = [node for root in roots for node in walk(root)]
        self.mentioned = sorted({node.name for node in nodes if isinstance(node, Variable)})
        self._compared, self._added, self._entangled = defaultdict(set), defaultdict(set), set()
        for call in (node for node in nodes if isinstance(node, Call)):
            self._read(call)

    def _read(self, call):
        names = [getattr(arg, "name", None) or getattr(arg, "function", None) for arg in call.args]
        if sum(isinstance(arg, Variable) for arg in call.args) > 1:
            self._entangled.update(names)
        elif call.function.startswith(_COMPARISONS):
            for name, other in zip(names, reversed(call.args), strict=True):
                self._compared[name].update(self._constants(other))
        elif call.function == "tarinoi.IncrementCounter":
            self._added[names[0]].update(self._constants(call.args[1]))

    def _constants(self, node):
        if isinstance(node, Literal):
            return [node.value]
        if isinstance(node, ListOption):
            return [self._story.lists[node.list].get(node.key, "")]
        stub = self._world.stubs.get(node.function) if isinstance(node, Call) else None
        return [*stub.sequence, *[stub.returns] * (stub.returns is not UNSET)] if stub else []

    def telling(self, name, kind=None):
        declared, constants = self._story.variables.get(name), sorted(self._compared[name])
        kind = kind or (declared.type if declared else "boolean")
        if kind != "number":
            return [True, False] if kind == "boolean" else [*constants, "none of them", *[""] * (name == "v.mood")]
        between = [(a + b) / 2 for a, b in pairwise(constants)] if any(each % 1 for each in constants) else []
        return sorted({each + step for each in constants for step in (-1, 0, 1)}.union(between))

    def alike(self, name, value):
        """One value stands for all that a counter holds once it has passed every constant for good."""
        added, constants = self._added[name], self._compared[name]
        if not added or not is_number(value) or name in self._entangled:
            return value
        if not constants:
            return 0
        if min(added) >= 0:
            return min(value, max(constants) + 1)
        return max(value, min(constants) - 1) if max(added) <= 0 else value


class _Meddler:
    """The game's side of the functions that have no stub and are not pure: each leaves its variables as told."""

    def __init__(self, values):
        self._values, self.passed = list(values), []

    def is_bound(self, _function):
        return None

    def reply(self, function, args, _card, host):
        if host.answered or host.story.function(function).returns == "void":
            for name in exposed_by(host.story, host.world, function, args):
                self.passed.append(name)
                if self._values and (value := self._values.pop(0)) is not None:
                    host.write(name, value)


def exposed_by(story, world, function, args):
    """The variables that this call may leave at any telling value."""
    declared = story.function(function)
    is_open = not (declared.pure or declared.builtin or function in world.stubs)
    return [arg.var for arg in args if is_open and isinstance(arg, VariableRef)]


class EveryPlaythrough:
    """A graph of `places`, by number, which grows as it is asked about. Number 0 is the outset."""

    def __init__(self, story, world, game, mode, most_states):
        self.story, self.rules, self.values = story, game, Values(story, world, game, mode)
        self.places, self._numbers, self._following, self._watches = [], {}, {}, {}
        self._once = HashTrieSet(card.id for card in story.cards() if card.once)
        # The plugins' current card outlasts a visit, which only the next start card can tell.
        self._keeps_context = any("Card." in each.source for s in story.starts for _, each in story[s].expressions())
        self._most_states = most_states
        self.number(Place(story.runner.initial, world))

    def holds(self, condition, world):
        if condition not in self._watches:
            self._watches[condition] = Watch(self.story, condition)
        return bool(self._watches[condition].read(world, None))

    def may_start(self, card, world, started):
        rule = self.rules.starts.get(card)
        return (
            card in self.story.starts
            and card not in started
            and not (rule and rule.when and not self.holds(rule.when, world))
        )

    def having_started(self, card, started):
        return started | {card} if card in self.rules.starts and self.rules.starts[card].once else started

    def can_show(self, place, cards):
        """Whether some way on from the place shows one of them. Raises `TooManyStates`."""
        return any(self._shows(number, cards) for number in self.ahead(self._onward(self.number(place))))

    def can_end(self, place):
        return any(map(self._is_over, self.ahead([self.number(place)], stop=self._is_over)))

    def number(self, place):
        state, world, started = place
        values = {name: self.values.alike(name, world.value(name, self.story)) for name in self.values.mentioned}
        seen = {start: kept for start, cards in world.seen.items() if (kept := cards & self._once)}
        waiting = state.pending and (state.pending.before.position(), state.pending.move, state.pending.replies)
        key = (
            (state.position(), state.start, state.seen & self._once, waiting, started),
            (tuple(values.values()), frozenset(seen.items()), world.positions, world.answers),
            state.phase is Phase.ENDED and state.prompt.cause,
        )
        if key not in self._numbers:
            self._numbers[key] = len(self.places)
            world = replace(world, variables=world.variables.update(values), seen=HashTrieMap(seen))
            self.places.append(Place(replace(state, seen=state.seen & self._once), world, started))
        return self._numbers[key]

    def ahead(self, numbers, stop=lambda _number: False, onward=None):
        """These, and all that they lead to without going past a `stop`."""
        found = list(dict.fromkeys(numbers))
        known = set(found)
        for number in found:
            for after in () if stop(number) else (onward or self._onward)(number):
                if after not in known:
                    known.add(after)
                    found.append(after)
        return found

    def traps(self):
        free = self._leading_to(filter(self._is_over, range(len(self.places))))
        return {place.state.start for number, place in enumerate(self.places) if number not in free}

    def verdict(self, expectation, whole):
        kind, cards, every = expectation.kind, expectation.cards, range(len(self.places))

        def shows(number):
            return self._shows(number, cards)

        def known(number):
            return self._following.get(number, ())

        if kind in ("reachable", "never"):
            found = any(map(shows, every))
        elif kind == "before":
            found = any(map(shows, self.ahead([0], lambda number: self._shows(number, expectation.first), known)))
        elif kind == "at_most_once":
            found = any(
                map(shows, self.ahead([n for first in filter(shows, every) for n in known(first)], onward=known))
            )
        elif kind == "always":
            found = any(p.state.phase in AT_REST and not self.holds(expectation.holds, p.world) for p in self.places)
        else:
            found = whole and not self._leading_to(filter(shows, every)).issuperset(self.ahead([0], shows))
        if not (found or whole):
            return None
        return "holds" if found == (kind == "reachable") else "broken"

    def _shows(self, number, cards):
        return shown_in(self.places[number].state) in cards

    def _is_over(self, number):
        return not self.places[number].state.in_visit

    def _leading_to(self, numbers):
        sources = defaultdict(list)
        for number, following in self._following.items():
            for after in following:
                sources[after].append(number)
        return set(self.ahead(numbers, onward=sources.__getitem__))

    def _onward(self, number):
        if number not in self._following:
            if len(self.places) > self._most_states:
                raise TooManyStates
            self._following[number] = [self.number(place) for place in self._after(*self.places[number])]
        return self._following[number]

    def _after(self, state, world, started):
        if state.phase is Phase.ENDED:
            resting = replace(self.story.runner.initial, context=state.context if self._keeps_context else None)
            yield Place(resting, replace(world, answers=HashTrieMap()), started)
        elif state.in_visit:
            for move in self._moves(state):
                yield from self._outcomes(state, world, started, move)
        else:
            for name in self.values.mentioned:
                for value in self.values.telling(name) if name in self.values.settable else ():
                    yield Place(state, replace(world, variables=world.variables.insert(name, value)), started)
            for card in self.story.starts:
                if self.may_start(card, world, started):
                    yield from self._outcomes(state, world, self.having_started(card, started), Start(card))

    def _moves(self, state):
        prompt = state.prompt
        if isinstance(prompt, PinNeeded):
            return map(PickPin, prompt.pins)
        if isinstance(prompt, AnswerNeeded):
            if self.story.function(prompt.function).returns == "number":
                return map(Answer, self.values.telling(prompt.function, "number") or [0])
            return map(Answer, prompt.choices or (True, False))
        return [*map(Choose, state.open_options)] or [Next()]

    def _outcomes(self, state, world, started, move):
        def play(meddler):
            host = FakeHost(self.story, world, meddler)
            return Place(self.story.runner.step(state, move, host)[0], host.world, started)

        yield play(idle := _Meddler([]))
        if idle.passed:
            for values in product(*([None, *self.values.telling(name)] for name in idle.passed)):
                yield play(_Meddler(values))
