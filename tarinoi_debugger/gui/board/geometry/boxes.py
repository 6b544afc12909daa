"""Finding the few boxes, among very many, that touch an area."""

from math import isqrt

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Box = tuple[float, float, float, float]
"""Left, top, right, bottom."""

_GROUP = 128


class BoxIndex:
    """Neighbours are packed into groups, so that a search tests the groups and then only their members."""

    def __init__(self, boxes: Floats) -> None:
        groups = -(-len(boxes) // _GROUP)
        strip = boxes[:, 0].argsort().argsort() // (_GROUP * (isqrt(groups) + 1))
        order = np.lexsort((boxes[:, 1], strip))
        # With the far edges negated, touching is one comparison. The padding touches nothing.
        edges = np.full((groups * _GROUP, 4), np.inf)
        edges[: len(boxes)] = boxes[order] * (1, 1, -1, -1)
        self._edges = edges.reshape(groups, _GROUP, 4).transpose(2, 0, 1).copy()
        self._group_edges = self._edges.min(axis=2)
        self._members = np.resize(order, (groups, _GROUP))

    def touching(self, area: Box) -> Indexes:
        """In rising order."""
        left, top, right, bottom = area
        limits = np.array([[right], [bottom], [-left], [-top]])
        groups = (self._group_edges <= limits).all(axis=0)
        return np.sort(self._members[groups][(self._edges[:, groups] <= limits[:, :, None]).all(axis=0)])


def nearest_toward(boxes: Floats, box: int, dx: int, dy: int, first: int = 0) -> int | None:
    """The nearest box in a direction, from number `first` on, preferring one straight ahead."""
    corners = boxes[first:, :2] - boxes[box, :2]
    ahead, aside = corners @ (dx, dy), np.abs(corners @ (dy, dx))
    cost = np.where(ahead > 20, ahead + 3 * aside, np.inf)
    return int(cost.argmin()) + first if np.isfinite(cost).any() else None
