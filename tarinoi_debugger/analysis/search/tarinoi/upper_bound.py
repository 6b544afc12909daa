"""The bound from above: each decision is judged alone, as if the state could be anything.

That closes most questions (a hub with a repeatable exit cannot run dry), and maps out the rest for the exact method.
"""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property

from oxidd.bdd import BDDManager

from tarinoi_debugger.analysis.search.goals import Clock, Goal
from tarinoi_debugger.analysis.search.tarinoi.symbolic.evaluation import ModelSetting
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey, Space
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import BEGIN, Model, Position, silent_cycles
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import Domains
from tarinoi_debugger.story.events import Cause

_FORCE_ROUNDS = 20
_CROWD = 8


class _Reused(threading.local):
    """A manager is costly to make, so each thread keeps one for all its sketches."""

    @cached_property
    def manager(self) -> BDDManager:
        return Space().manager


_reused = _Reused()


class Sketch:
    """`goals` holds everything that might be met, in the order of the story. Whatever is not there cannot be."""

    def __init__(self, domains: Domains, visits: int, clock: Clock) -> None:
        self._space = Space(manager=_reused.manager)
        self.model = model = Model(ModelSetting(domains, self._space), visits, (), clock)
        self.cyclic = silent_cycles(domains.scope, model.steps, model.attempts)
        goals = (place.goal for place in model.steps)
        self.goals = [*dict.fromkeys(filter(None, goals)), *(Goal(card, Cause.LOOP) for card in sorted(self.cyclic))]
        self.keys = {key for step in model.steps.values() for key in step.reads}
        if self.cyclic:
            # This model has no loops, so it lacks what they read.
            self.keys |= {("trail", card) for card in self.cyclic}
            self.keys |= {key for key in model.steps[BEGIN].writes if key[0] == "saved"}

    def deciding(self, goals: Collection[Goal], most_places: float = math.inf) -> tuple[set[BitKey], set[Position]]:
        """The state that decides the goals and whatever decides the writes to it, and the places where that happens.

        It stops short once it has more than `most_places`.
        """
        steps = self.model.steps
        waiting = [place for goal in goals for place in _places_of(goal) if place in steps]
        keys: set[BitKey] = set()
        if any(goal.cause is Cause.LOOP for goal in goals):
            waiting += [place for place in steps if place.card in self.cyclic]
            keys = {("trail", card) for card in self.cyclic}
        done, places = set(waiting), set(waiting)
        while waiting and len(places) <= most_places:
            place = waiting.pop()
            # What decides a card that has one way in lies further back.
            behind = self.sources[place]
            certain = [each for each in behind if len(self.model.exits[each]) == 1 and len(behind) == 1]
            fresh = {key for each in (place, *behind) for key in steps[each].reads} - keys
            keys |= fresh
            places.update(each for each in behind if each != BEGIN)
            for other in (*certain, *(writer for key in fresh for writer in self.writers[key])):
                if other not in done and other != BEGIN:
                    done.add(other)
                    places.add(other)
                    waiting.append(other)
        return keys, places

    @cached_property
    def writers(self) -> defaultdict[BitKey, list[Position]]:
        """Leaves out what happens between visits."""
        writers = defaultdict(list)
        for place, step in self.model.steps.items():
            for key in () if place.stage in ("begin", "end") else step.writes:
                writers[key].append(place)
        return writers

    @cached_property
    def order(self) -> dict[BitKey, int]:
        """Every owner of bits with the choice bits it needs, related ones close together (the FORCE heuristic)."""
        whole_groups = self._groups()
        degree = Counter(key for group in whole_groups for key in group)
        # Something that every topic touches, such as a counter, pulls nothing toward it, and goes just above them all.
        groups = [[key for key in group if degree[key] <= _CROWD] for group in whole_groups]
        small_first = sorted(groups, key=lambda group: len(group) > _CROWD)
        order = list(dict.fromkeys(key for group in small_first for key in group))
        groups = [group for group in groups if 1 < len(group) <= _CROWD]
        for _ in range(_FORCE_ROUNDS):
            position = {key: index for index, key in enumerate(order)}
            pulls = defaultdict(list)
            for group in groups:
                centre = sum(position[key] for key in group) / len(group)
                for key in group:
                    pulls[key].append(centre)
            pulled = {key: sum(centres) / len(centres) for key, centres in pulls.items()}
            order.sort(key=(position | pulled).__getitem__)
        # A change costs least near the top, and on a first visit only the latest part of the story is changing.
        rank = {key: float(index) for index, key in enumerate(reversed(order))}
        for group in whole_groups:
            top = min((rank[key] for key in group if degree[key] <= _CROWD), default=len(order))
            rank |= {key: min(top - 0.5, rank.get(key, top)) for key in group if degree[key] > _CROWD}
        every = (*sorted(rank, key=rank.__getitem__), *sorted(self.keys, key=repr))
        return {key: self._space.choices_used.get(key, 0) for key in every}

    @cached_property
    def sources(self) -> defaultdict[Position, list[Position]]:
        sources = defaultdict(list)
        for place, exits in self.model.exits.items():
            for target in {exit.to for exit in exits}:
                sources[target].append(place)
        return sources

    def _groups(self) -> list[list[BitKey]]:
        """What each card touches. A card with one way in joins the card before it, as a reply joins its topic."""
        scope = self.model.setting.domains.scope
        touched: dict[str, dict[BitKey, None]] = {card: {} for card in scope.cards}
        for step in self.model.steps.values():
            for card, keys in step.touched.items():
                touched.get(card, {}).update(keys)
        for card in self.cyclic:
            touched[card]["trail", card] = None
        sources = defaultdict(list)
        for each in scope.cards.values():
            for target in set(each.targets()):
                sources[target].append(each.id)
        inherited: dict[str, dict[BitKey, None]] = {}
        groups = []
        for card, keys in touched.items():
            before = inherited.get(sources[card][0], {}) if len(sources[card]) == 1 else {}
            inherited[card] = keys or before
            if keys:
                groups.append(list(before | keys if len(before) + len(keys) <= _CROWD else keys))
        return groups


def _places_of(goal: Goal) -> list[Position]:
    return (
        [Position("end", goal.card, goal.cause)]
        if goal.cause
        else [Position("enter", goal.card), Position("choose", goal.card)]
    )
