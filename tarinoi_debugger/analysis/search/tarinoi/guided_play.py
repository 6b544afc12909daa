"""The bound from below: quick walks that head for whatever has not been met yet."""

import random
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from tarinoi_debugger.analysis.search.goals import Clock, Goal
from tarinoi_debugger.analysis.search.tarinoi.counter_laps import Laps
from tarinoi_debugger.analysis.search.tarinoi.explorer import CallSlot, Explorer, Reached
from tarinoi_debugger.story.commands import Choose, Move, PickPin
from tarinoi_debugger.story.expressions import Variable, walk
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.values import Value, is_number

_NEIGHBOURHOOD = 200
_TRIES_FOR_A_GOAL = 8
_IDLE_ROUNDS = 2
_WIDE_MENU = 50
_MOST_LAPS = 200_000


class Walker:
    def __init__(self, explorer: Explorer, clock: Clock) -> None:
        self._explorer, self._clock = explorer, clock
        self._random = random.Random(0)
        self._tried: Counter[Move] = Counter()
        self._adventurous = False
        self._sources: defaultdict[str, list[str]] = defaultdict(list)
        for card in explorer.scope.cards.values():
            for target in card.targets():
                self._sources[target].append(card.id)

    def pursue(self, goals: Sequence[Goal]) -> None:
        """Until every goal is met, or nothing new turns up. The first round takes the world as it is."""
        met, idle = self._explorer.met, 0
        while idle <= _IDLE_ROUNDS and any(goal not in met for goal in goals):
            before = len(met)
            self._wander()
            for goal in goals:
                if goal not in met:
                    self._approach(goal)
            idle = 0 if len(met) > before else idle + 1
            self._adventurous = True

    def count_up(self, goals: Sequence[Goal], laps: Laps) -> None:
        """Go round each loop that moves a one-way counter, and try for the goals whenever it nears a threshold."""
        explorer, domains = self._explorer, self._explorer.domains
        counters = domains.wide & domains.limits.keys()
        for card in explorer.scope.cards.values():
            if (moved := counters & _variables_of_effects(card)) and (node := explorer.met.get(Goal(card.id))):
                self._count(min(moved), node, goals, laps)

    def _count(self, counter: str, node: Reached, goals: Sequence[Goal], laps: Laps) -> None:
        explorer, (direction, limit) = self._explorer, self._explorer.domains.limits[counter]
        card, story = node.state.card or "", explorer.scope.story
        thresholds = sorted(value * direction for value in explorer.domains.bounding(counter) if is_number(value))
        distances, stage = self._distances(card), -1
        passed: dict[Hashable, Reached] = {}
        for _ in range(_MOST_LAPS):
            self._clock.check()
            value = node.world.value(counter, story)
            if not is_number(value) or (value - limit) * direction > 0 or all(goal in explorer.met for goal in goals):
                return
            back = next((each for each in islice(self._toward(node, distances), 100) if each.goal == Goal(card)), None)
            if back is None or not is_number(after := back.world.value(counter, story)) or after == value:
                return
            if stage != (stage := bisect_right(thresholds, after * direction)):
                for goal in goals:
                    self._head_for(goal, back, self._distances(goal.card), 100)
            place = laps.place(back)
            lap = laps.between(passed[place], back) if place in passed else None
            # The last laps are played, so that the goals are tried on both sides of the threshold.
            node = passed[place] = laps.repeat(lap, lap.room - 2) if lap else back

    def _wander(self) -> None:
        """From the start, always taking the least tried way."""
        explorer = self._explorer
        node = explorer.root
        for step in range(10 * len(explorer.scope.cards) + 100):
            if step % 20 == 0:
                self._clock.check()
            if not (moves := explorer.moves(node)):
                return
            if len(moves) > _WIDE_MENU:
                self._try_each(node, moves)
            move = min(moves, key=lambda move: self._tried[move] + self._random.random())
            self._tried[move] += 1
            node = explorer.advance(node, move, self._pick)

    def _try_each(self, node: Reached, moves: list[Move]) -> None:
        """Coming back to a wide menu for each option would weigh all its wires each time."""
        for move in moves:
            if not self._tried[move]:
                self._clock.check()
                self._tried[move] += 1
                self._explorer.advance(node, move, self._pick)

    def _approach(self, goal: Goal) -> None:
        """From places already reached near the goal: the earliest at each card, and the latest."""
        explorer, distances = self._explorer, self._distances(goal.card)
        tries = 0
        for card, distance in distances.items():
            for node in dict.fromkeys((explorer.met.get(Goal(card)), explorer.latest.get(card))):
                if node is None or (distance == 0 and goal.cause is None):
                    continue
                self._clock.check()
                # A hub runs dry only after many laps, while a line is usually shown on the first or not at all.
                laps = 4 * len(explorer.scope.cards[goal.card].wires) if goal.cause and tries < 2 else 0
                self._head_for(goal, node, distances, 2 * distance + 8 + 2 * laps)
                tries += 1
                if goal in explorer.met or tries == _TRIES_FOR_A_GOAL:
                    return

    def _head_for(self, goal: Goal, node: Reached, distances: dict[str, int], steps: int) -> None:
        for _ in islice(self._toward(node, distances), steps):
            if goal in self._explorer.met:
                return

    def _toward(self, node: Reached, distances: dict[str, int]) -> Iterator[Reached]:
        """Play on by the shortest way, but tire of a way that has been taken."""
        explorer = self._explorer
        taken: Counter[Move] = Counter()

        def cost(move: Move) -> float:
            target = move.card if isinstance(move, Choose) else None
            if isinstance(move, PickPin):
                wires = explorer.scope.cards[node.state.card or ""].wires
                target = next(wire.target for wire in wires if wire.pin == move.pin)
            return distances.get(target or "", _NEIGHBOURHOOD) + 4 * taken[move] + self._random.random()

        while moves := explorer.moves(node):
            move = min(moves, key=cost)
            taken[move] += 1
            node = explorer.advance(node, move, self._pick)
            yield node

    def _distances(self, card: str) -> dict[str, int]:
        """Wires to the card from those around it, nearest first."""
        distances, queue = {card: 0}, deque([card])
        while queue and len(distances) < _NEIGHBOURHOOD:
            nearer = queue.popleft()
            for source in self._sources[nearer]:
                if source not in distances:
                    distances[source] = distances[nearer] + 1
                    queue.append(source)
        return distances

    def _pick(self, slot: CallSlot, values: Sequence[Value]) -> Value:
        return self._random.choice(values) if self._adventurous or not slot[3] else values[0]


def _variables_of_effects(card: Card) -> set[str]:
    return {node.name for effect in card.effects for node in walk(effect.tree) if isinstance(node, Variable)}
