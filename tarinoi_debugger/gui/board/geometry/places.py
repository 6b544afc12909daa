"""The places that authors gave their cards, made fit to draw."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import isfinite

from tarinoi_debugger.story.graph import Card

_WIDEST_GAP, _CLOSED_GAP = 20_000, 340


def authored_places(cards: Sequence[Card]) -> dict[int, tuple[float, float]]:
    """The (x, y) of each card that has a place, by its number. One hidden right under another counts as having none."""
    taken: dict[tuple[float, float, bool], int] = {}
    for number, card in enumerate(cards):
        x, y = card.x, card.y
        if x is not None and y is not None and isfinite(x) and isfinite(y):
            taken.setdefault((x, y, card.kind == "backdrop"), number)
    xs, ys = _close_gaps({x for x, _, _ in taken}), _close_gaps({y for _, y, _ in taken})
    return {number: (xs[x], ys[y]) for (x, y, _), number in taken.items()}


def _close_gaps(values: set[float]) -> dict[float, float]:
    """The same order from zero, with any vast emptiness shrunk: one stray card must not make the rest a speck."""
    rising = sorted(values)
    gaps = (high - low if high - low <= _WIDEST_GAP else 2 * _CLOSED_GAP for low, high in pairwise(rising))
    return dict(zip(rising, accumulate(gaps, initial=0.0), strict=False))
