"""The places that authors gave their cards, made fit to draw."""

from collections.abc import Sequence
from math import isfinite

import numpy as np

from tarinoi_debugger.gui.board.geometry.boxes import Floats
from tarinoi_debugger.story.graph import Card

_WIDEST_GAP, _CLOSED_GAP = 20_000, 340


def authored_places(cards: Sequence[Card]) -> tuple[list[int], Floats]:
    """Which cards have a place, and the (x, y) of each. One hidden right under another counts as having none."""
    taken: dict[tuple[float, float, bool], int] = {}
    for number, card in enumerate(cards):
        x, y = card.x, card.y
        if x is not None and y is not None and isfinite(x) and isfinite(y):
            taken.setdefault((x, y, card.kind == "backdrop"), number)
    if not taken:
        return [], np.zeros((0, 2))
    authored = np.array(list(taken), float)
    return list(taken.values()), np.column_stack([_close_gaps(authored[:, 0]), _close_gaps(authored[:, 1])])


def _close_gaps(values: Floats) -> Floats:
    """The same order from zero, with any vast emptiness shrunk: one stray card must not make the rest a speck."""
    distinct, position = np.unique(values, return_inverse=True)
    gaps = np.diff(distinct / 2)  # Halved, since the gap between the largest numbers is itself too large.
    gaps[gaps > _WIDEST_GAP / 2] = _CLOSED_GAP
    return np.concatenate([[0], np.cumsum(gaps * 2)])[position]
