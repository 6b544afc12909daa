"""The index of very many boxes."""

from collections.abc import Sequence
from math import isqrt

import numpy as np

_GROUP = 128


class BoxGroups:
    """Neighbours are packed into groups, so that a search tests the groups and then only their members."""

    def __init__(self, listed: Sequence[Sequence[float]]) -> None:
        boxes = np.array(listed, float)
        groups = -(-len(boxes) // _GROUP)
        strip = boxes[:, 0].argsort().argsort() // (_GROUP * (isqrt(groups) + 1))
        order = np.lexsort((boxes[:, 1], strip))
        # With the far edges negated, touching is one comparison. The padding touches nothing.
        edges = np.full((groups * _GROUP, 4), np.inf)
        edges[: len(boxes)] = boxes[order] * (1, 1, -1, -1)
        self._edges = edges.reshape(groups, _GROUP, 4).transpose(2, 0, 1).copy()
        self._group_edges = self._edges.min(axis=2)
        self._members = np.resize(order, (groups, _GROUP))

    def touching(self, area: Sequence[float]) -> Sequence[int]:
        """In rising order. It reads as plain numbers, and becomes an array again without a copy."""
        left, top, right, bottom = area
        limits = np.array([[right], [bottom], [-left], [-top]])
        groups = (self._group_edges <= limits).all(axis=0)
        return np.sort(self._members[groups][(self._edges[:, groups] <= limits[:, :, None]).all(axis=0)]).data
