"""A one-way counter with far thresholds, as few values. Between two of them only its remainder is kept.

This allows more than play does, since an addition may also carry the counter to just short of the next threshold.
"""

import math
from collections.abc import Collection, Mapping
from fractions import Fraction
from itertools import pairwise

from msgspec import Struct

from tarinoi_debugger.analysis.search.tarinoi.values_to_try import Domains, distinct, identity
from tarinoi_debugger.story.expressions import Call, Variable
from tarinoi_debugger.story.operations import ADD, SET_NUMBER, SET_TEXT
from tarinoi_debugger.story.values import Value, is_number, read_as, tidy

LEAP = "\0leap"
"""Stands for the function in the slot of a pick that says to which value a counter left its fold."""

_MOST_VALUES = 4096


class Fold(Struct):
    """Each of the `stretches` is free of thresholds, and is given as if the counter grew.

    `period` is a multiple of every addition. `values` are all that the folded counter can hold, its first one first.
    """

    direction: int
    period: float
    stretches: list[tuple[float, float]]
    values: list[Value]

    def stand_ins(self, value: Value) -> list[Value]:
        """Within a stretch: the first value there with the same remainder, and the first beyond it."""
        if is_number(value):
            grown = value * self.direction
            for ends in self.stretches:
                if ends[0] <= grown < ends[1]:
                    return [tidy((end + (grown - end) % self.period) * self.direction) for end in ends]
        return [value]

    def shortfall(self, value: float, wanted: float) -> float:
        """What has to be added, in whole periods, for the counter to have come as far as `wanted`."""
        return max(0, math.ceil((wanted - value) * self.direction / self.period)) * self.period * self.direction


def fold_counters(
    domains: Domains, counters: Collection[str], gains: Mapping[str, Collection[float]], margin: int
) -> dict[str, Fold]:
    """`gains` are what known laps add. `margin` is how many periods stay exact after each threshold."""
    return {name: fold for name in counters if (fold := _fold(domains, name, gains.get(name, ()), margin))}


def _fold(domains: Domains, name: str, gains: Collection[float], margin: int) -> Fold | None:
    scope, direction = domains.scope, domains.limits[name][0]
    seeds = domains.seeds(name)
    for builtin, operand in scope.writes[name]:
        if builtin in (SET_NUMBER, SET_TEXT):
            seeds.append(read_as(builtin.types[1], scope.constant_or_unset(operand)))
        elif builtin is not ADD:
            return None
    additions, numbers = domains.additions(name), [seed if is_number(seed) else 0 for seed in seeds]
    if not any(additions) or not all(domains.adds_exactly(name, number) for number in numbers):
        return None
    amounts = [Fraction(amount) for amount in (*additions, *gains) if amount]
    period = math.lcm(*(each.numerator for each in amounts)) / math.gcd(*(each.denominator for each in amounts))
    # Only a lap can take the counter further than all its cards add together.
    exact = _added_by_all_cards(domains, name) + margin * period
    landmarks = sorted(number * direction for number in (*numbers, *domains.thresholds(name)))
    gaps = ((math.ceil(low) + exact, math.floor(high) - period) for low, high in pairwise(landmarks))
    values = distinct(domains.saturate(name, seed) for seed in seeds)
    fold = Fold(direction, period, [(low, high) for low, high in gaps if high - low >= 2 * period], values)
    known = set(map(identity, values))
    for old in values:
        for amount in additions:
            for new in fold.stand_ins(domains.saturate(name, tidy((old if is_number(old) else 0) + amount))):
                if identity(new) not in known:
                    known.add(identity(new))
                    values.append(new)
        if len(values) > _MOST_VALUES:
            return None
    return fold


def _added_by_all_cards(domains: Domains, name: str) -> float:
    scope = domains.scope
    calls = (effect.tree for card in scope.cards.values() for effect in card.effects if isinstance(effect.tree, Call))
    operands = (call.args[1] for call in calls if len(call.args) > 1 and call.args[0] == Variable(name))
    amounts = (scope.constant_or_unset(operand) for operand in operands)
    additions = domains.additions(name)
    return sum(abs(amount) for amount in amounts if is_number(amount) and amount in additions)
