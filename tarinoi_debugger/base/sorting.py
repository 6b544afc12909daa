"""Sorting names as people read them, and a whole project's ids on a background thread."""

import re
from collections.abc import Callable, Iterator, Sequence
from heapq import merge

_AT_ONCE = 5000
_DIGITS = re.compile("[0-9]+")


def reading_key(name: str) -> str:
    """Scene 2 before Scene 10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), name.casefold())


def sorted_gently(ids: Sequence[str], key: Callable[[str], str] | None = None) -> Iterator[str]:
    """In the order of `sorted`, one call of which would keep every other thread waiting until it is done."""
    return merge(*(sorted(ids[first : first + _AT_ONCE], key=key) for first in range(0, len(ids), _AT_ONCE)), key=key)
