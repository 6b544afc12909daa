"""Plays the real runner with nobody at the keys, and remembers how each goal was first met."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieSet

from tarinoi_debugger.analysis.search.goals import Goal
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import Domains
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.host import FakeHost, Reply
from tarinoi_debugger.story.commands import Choose, Move, Next, PickPin, Start
from tarinoi_debugger.story.evaluation import YES_OR_NO
from tarinoi_debugger.story.events import Asked, Cause, Ended, Event, PinNeeded
from tarinoi_debugger.story.runner import NOTHING_SEEN, Choices, Phase, Seen, State
from tarinoi_debugger.story.values import Argument, Value, VariableRef, same

CallSlot = tuple[str, str, int, str]
"""What a pick is for: (function, card, how many such calls came before it in the leg, variable).

The variable is empty for the call's result. For an input, all but the variable is empty.
"""
Picks = dict[CallSlot, Value]
Picker = Callable[[CallSlot, Sequence[Value]], Value]

MID_LEG = (Phase.MENU, Phase.PIN)


def input_slot(variable: str) -> CallSlot:
    return "", "", 0, variable


class Leap(Struct, frozen=True):
    """The lap that began at `since` is gone round `times` more, unplayed, which leaves the counters at `values`."""

    since: "Reached"
    times: int
    values: Mapping[str, Value]


class Reached(Struct, eq=False):
    """A place in play, and the way there. A leg runs from one card to the next, through any menu or pin prompt.

    `picks` are those of the leg so far. An input is `settled` once this visit has read it.
    A node is reached by a `move`, by a `leap`, whose steps count toward `depth`, or else by the game setting inputs.
    `started` holds the start cards that may be started only once, and have been.
    """

    state: State
    world: FakeWorld
    visit: int = 0
    settled: Seen = NOTHING_SEEN
    parent: "Reached | None" = None
    move: Move | None = None
    picks: Picks = {}
    depth: int = 0
    leap: Leap | None = None
    started: Seen = NOTHING_SEEN

    def __repr__(self) -> str:
        return f"<Node {self.depth}: {self.move}>"

    def route(self, since: "Reached | None" = None) -> list["Reached"]:
        nodes, node = [], self
        while node.parent is not None and node is not since:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]

    @property
    def goal(self) -> Goal | None:
        state = self.state
        if isinstance(state.prompt, Ended):
            return None if state.prompt.cause is Cause.FLOW_END else Goal(state.prompt.card, state.prompt.cause)
        entered = state.phase is Phase.LINE or (state.phase is Phase.PAUSED and not state.skipped)
        return Goal(state.card) if entered and state.card else None


class Explorer:
    """`met` holds the shortest way seen to each goal. `latest` holds the last place seen at each card."""

    def __init__(self, domains: Domains, visits: int) -> None:
        self.domains, self.visits = domains, visits
        self.scope = scope = domains.scope
        self.root = Reached(scope.story.runner.initial, scope.world)
        self.met: dict[Goal, Reached] = {}
        self.latest: dict[str, Reached] = {}
        self.watcher: Callable[[list[Event]], None] | None = None
        self.start = Start(scope.start, scope.seen_as)

    def moves(self, node: Reached) -> list[Move]:
        prompt = node.state.prompt
        if isinstance(prompt, Asked):
            return list(map(Choose, node.state.open_options))
        if isinstance(prompt, PinNeeded):
            return [PickPin(pin) for pin in prompt.pins]
        if node.state.in_visit:
            return [Next()]
        return [self.start] if node.visit < self.visits else []

    def advance(self, node: Reached, move: Move, picker: Picker) -> Reached:
        begins = isinstance(move, Start)
        picks = dict(node.picks) if node.state.phase in MID_LEG else {}
        host = Trial(self.domains, node.world, HashTrieSet() if begins else node.settled, picks, picker)
        state, events = self.scope.story.runner.step(node.state, move, host)
        if self.watcher:
            self.watcher(events)
        after = Reached(state, host.world, node.visit + begins, host.settled, node, move, picks, node.depth + 1)
        if goal := after.goal:
            best = self.met.get(goal)
            if best is None or after.depth < best.depth:
                self.met[goal] = after
            if goal.cause is None:
                self.latest[goal.card] = after
        return after

    def every_outcome(self, node: Reached, move: Move) -> Iterator[Reached]:
        return (self.advance(node, move, picker) for picker in every_picker())


def every_picker() -> Iterator[Picker]:
    """Each combination of picks, counted like an odometer whose wheels depend on those before. Use each in turn."""
    wheels: list[list[int]] = []
    while True:
        yield _odometer(wheels)
        while wheels and wheels[-1][0] + 1 == wheels[-1][1]:
            wheels.pop()
        if not wheels:
            return
        wheels[-1][0] += 1


def preferring(picks: Picks) -> Picker:
    """Where there is no such pick, it takes the first, which leaves a variable as it is."""
    return lambda slot, values: next((each for each in values if slot in picks and same(each, picks[slot])), values[0])


def _odometer(wheels: list[list[int]]) -> Picker:
    turns = count()

    def pick(_slot: CallSlot, values: Sequence[Value]) -> Value:
        turn = next(turns)
        if turn == len(wheels):
            wheels.append([0, len(values)])
        return values[wheels[turn][0]]

    return pick


class Trial(FakeHost):
    """Where the fake world would ask, this picks. An input is picked when first read, so unread ones cost nothing."""

    def __init__(self, domains: Domains, world: FakeWorld, settled: Seen, picks: Picks, picker: Picker) -> None:
        super().__init__(domains.scope.story, world)
        self.settled = settled
        self._scope, self._domains, self._picks, self._picker = domains.scope, domains, picks, picker

    def read(self, variable: str) -> Value:
        value = super().read(variable)
        if variable in self._scope.inputs and variable not in self.settled:
            self.settled = self.settled.insert(variable)
            value = self._pick(input_slot(variable), self._domains.tries(variable, value))
            self.world = replace(self.world, variables=self.world.variables.insert(variable, value))
        return value

    def improvise(
        self,
        function: str,
        args: tuple[Argument, ...],
        card: str,
        choices: Choices,
        answer: tuple[Value] | None,
    ) -> Reply | None:
        turn = next(turn for turn in count() if (function, card, turn, "") not in self._picks)
        reply = super().improvise(function, args, card, choices, answer)
        if reply is None:
            pins = () if choices is YES_OR_NO else choices
            picked = self._pick((function, card, turn, ""), pins or self._domains.answers(function))
            reply = super().improvise(function, args, card, choices, (picked,))
        self._picks[function, card, turn, ""] = reply.result if reply else None
        if not self.story.function(function).pure:
            for name in dict.fromkeys(arg.var for arg in args if isinstance(arg, VariableRef)):
                if name in self._scope.exposed:
                    old = self.read(name)
                    new = self._pick((function, card, turn, name), self._domains.tries(name, old))
                    if not same(new, old):
                        self.write(name, new)
        return reply

    def _pick(self, slot: CallSlot, values: Sequence[Value]) -> Value:
        self._picks[slot] = value = self._picker(slot, values)
        return value
