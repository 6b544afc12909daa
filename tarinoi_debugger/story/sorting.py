"""Sorting a whole project's ids on a background thread."""

from collections.abc import Callable, Iterator, Sequence
from heapq import merge

_AT_ONCE = 5000


def sorted_gently(ids: Sequence[str], key: Callable[[str], str] | None = None) -> Iterator[str]:
    """In the order of `sorted`, one call of which would keep every other thread waiting until it is done."""
    return merge(*(sorted(ids[first : first + _AT_ONCE], key=key) for first in range(0, len(ids), _AT_ONCE)), key=key)
