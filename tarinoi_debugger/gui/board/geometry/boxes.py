"""Finding the few boxes, among very many, that touch an area."""

from collections.abc import Sequence

Box = tuple[float, float, float, float]
"""Left, top, right, bottom."""
Indexes = Sequence[int]

MOST_ONE_BY_ONE = 1000
"""More boxes than this are left to NumPy. For fewer it gains little, and it takes as long to import as Qt."""


class BoxIndex:
    def __init__(self, boxes: Sequence[Box]) -> None:
        self._boxes, self._groups = boxes, None
        if len(boxes) > MOST_ONE_BY_ONE:
            from tarinoi_debugger.gui.board.geometry.box_groups import BoxGroups

            self._boxes, self._groups = (), BoxGroups(boxes)

    def touching(self, area: Box) -> Indexes:
        """In rising order."""
        if self._groups:
            return self._groups.touching(area)
        left, top, right, bottom = area
        return [
            number
            for number, (x1, y1, x2, y2) in enumerate(self._boxes)
            if x1 <= right and x2 >= left and y1 <= bottom and y2 >= top
        ]


def enclose(boxes: Sequence[Box]) -> Box:
    """Their corners may be in any order."""
    if not boxes:
        return 0, 0, 1, 1
    xs, ys = [x for box in boxes for x in box[0::2]], [y for box in boxes for y in box[1::2]]
    return min(xs), min(ys), max(xs), max(ys)


def enclose_points(points: Sequence[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def nearest_toward(boxes: Sequence[Box], box: int, dx: int, dy: int, first: int = 0) -> int | None:
    """The nearest box in a direction, from number `first` on, preferring one straight ahead."""
    left, top, _, _ = boxes[box]
    costs = [
        (ahead + 3 * abs((x - left) * dy + (y - top) * dx), number)
        for number, (x, y, _, _) in enumerate(boxes[first:], first)
        if (ahead := (x - left) * dx + (y - top) * dy) > 20
    ]
    return min(costs)[1] if costs else None
