"""The BDD variables of a search, and values that depend on them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import reduce
from operator import and_
from typing import Any

from oxidd.bdd import BDDFunction, BDDManager

from tarinoi_debugger.analysis.search.tarinoi.values_to_try import identity

Guard = BDDFunction
BitKey = tuple[Hashable, ...]
"""One part of the state, such as ("variable", name) or ("seen", card). ("card", id) owns a card's free choices."""
Cases = Sequence[tuple[Any, Guard]]
"""A value that depends on the state: each possibility with when it holds. The guards do not overlap."""

_NODES = 1 << 24
_CACHE = 1 << 20


def width(values: int) -> int:
    return (values - 1).bit_length()


def merge(cases: Iterable[tuple[Any, Guard]]) -> Cases:
    """One entry for each value, and none that cannot hold."""
    merged: dict[tuple[bool, Any], Guard] = {}
    for value, guard in cases:
        if guard.satisfiable():
            key = identity(value)
            merged[key] = merged[key] | guard if key in merged else guard
    return [(value, guard) for (_, value), guard in merged.items()]


class Space:
    """Each `tracked` key has bits for its value now and after a step. Free choices get bits of their own.

    With an `order`, bits are laid out beforehand, each owner's choices beside its state. Without one, nothing is
    tracked, and each step reuses the same bits in the order that it meets them.
    """

    def __init__(
        self,
        tracked: Mapping[BitKey, Sequence[Any]] | None = None,
        order: Mapping[BitKey, int] | None = None,
        manager: BDDManager | None = None,
    ) -> None:
        self.manager = manager or BDDManager(_NODES, _CACHE, 1)
        self.true, self.false = self.manager.true(), self.manager.false()
        self.tracked = tracked or {}
        self.tracked_by_kind: defaultdict[Hashable, dict[BitKey, None]] = defaultdict(dict)
        for key in self.tracked:
            self.tracked_by_kind[key[0]][key] = None
        self.now: dict[BitKey, list[int]] = {}
        self.after: dict[BitKey, list[int]] = {}
        self.choice_bits: dict[BitKey, list[int]] = {}
        self.choices_used: dict[BitKey, int] = {}
        self._reuses = order is None
        self.taken = 0
        self._cases: dict[BitKey, Cases] = {}
        self._codes: dict[tuple[tuple[int, ...], int], list[Guard]] = {}
        for key, choices in (order or {}).items():
            self.choice_bits[key] = self.allot(choices)
            if key in self.tracked:
                bits = self.allot(2 * width(len(self.tracked[key])))
                self.now[key], self.after[key] = bits[::2], bits[1::2]

    def begin_step(self) -> None:
        if self._reuses:
            self.choice_bits, self.taken = {}, 0

    def value(self, key: BitKey) -> Cases:
        if key not in self._cases:
            values = self.tracked[key]
            self._cases[key] = list(zip(values, self.codes(self.now[key], len(values)), strict=True))
        return self._cases[key]

    def choice(self, owner: BitKey, offset: int, values: Sequence[Any]) -> Cases:
        """Any of the values, freely. `offset` is how many of the owner's bits this step has used."""
        bits, end = self.choice_bits.setdefault(owner, []), offset + width(len(values))
        bits += self.allot(end - len(bits))
        self.choices_used[owner] = max(end, self.choices_used.get(owner, 0))
        return list(zip(values, self.codes(bits[offset:end], len(values)), strict=True))

    def codes(self, bits: Sequence[int], count: int) -> list[Guard]:
        """`count` guards that share out every setting of the bits."""
        key = tuple(bits), count
        if key not in self._codes:
            codes = [self.true]
            for bit in map(self.manager.var, bits):
                split = min(len(codes), count - len(codes))
                codes = [half for code in codes[:split] for half in (code & ~bit, code & bit)] + codes[split:]
            self._codes[key] = codes
        return self._codes[key]

    def cube(self, bits: Iterable[int]) -> Guard:
        return reduce(and_, map(self.manager.var, sorted(bits, reverse=True)), self.true)

    def allot(self, count: int) -> list[int]:
        first, self.taken = self.taken, self.taken + max(0, count)
        if self.taken > self.manager.num_vars():
            self.manager.add_vars(self.taken - self.manager.num_vars())
        return list(range(first, self.taken))
