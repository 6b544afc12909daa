"""“Did you mean”, at a cost for each miss that does not grow with the number of names."""

from bisect import bisect
from collections.abc import Collection
from difflib import get_close_matches
from functools import cached_property

from tarinoi_debugger.story.phrases import leaf

_NEIGHBOURS = 4
_SLIP_LENGTHS = range(4, 100)
_LIKENESS = 0.75


class Speller:
    """Nothing is indexed until the first miss."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names
        self._hints: dict[str, str] = {}

    def hint(self, name: str, prefix: str = "") -> str:
        """A question that names the nearest known spelling, or nothing."""
        if name not in self._hints:
            self._hints[name] = self._nearest(name.casefold())
        return f"Did you mean {prefix}{self._hints[name]}?" if self._hints[name] else ""

    def _nearest(self, name: str) -> str:
        if name in self._spellings:
            return self._spellings[name]
        group = _group(name)
        slips = [self._by_slip[slip] for slip in _slips(name) if slip in self._by_slip]
        own_group = [slip for slip in slips if _group(slip) == group]
        guesses = own_group or slips or self._by_leaf.get(leaf(name)) or self._alike(name)
        return self._spellings[guesses[0]] if guesses else ""

    def _alike(self, name: str) -> list[str]:
        """Among the names of its group that sort next to it. The group would make any two look alike."""
        place, group = bisect(self._sorted, name), _group(name)
        nearby = self._sorted[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]
        leaves = {leaf(each): each for each in nearby if _group(each) == group and len(each) < _SLIP_LENGTHS.stop}
        return [leaves[each] for each in get_close_matches(leaf(name), leaves, n=1, cutoff=_LIKENESS)]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name.casefold(): name for name in sorted(self._names)}

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._spellings)

    @cached_property
    def _by_slip(self) -> dict[str, str]:
        return {slip: name for name in self._sorted for slip in _slips(name)} | {name: name for name in self._sorted}

    @cached_property
    def _by_leaf(self) -> dict[str, list[str]]:
        return {leaf(name): [name] for name in self._sorted}


def _group(name: str) -> str:
    return name.rpartition(".")[0]


def _slips(name: str) -> list[str]:
    """The name less one letter. Two names share a slip if a letter was added, dropped, changed or swapped."""
    return [name, *(name[:at] + name[at + 1 :] for at in range(len(name)))] if len(name) in _SLIP_LENGTHS else []
