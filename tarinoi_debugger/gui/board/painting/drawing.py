"""What a canvas needs of the thing that it shows: a board, or the map."""

from typing import Protocol

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter


class Drawing(Protocol):
    """Everything is in board units: the caller sets up the painter's transform and fills the ground."""

    bounds: QRectF

    @property
    def empty(self) -> bool: ...

    def paint(self, painter: QPainter, area: QRectF, zoom: float = 1) -> None:
        """Paint all that touches `area`, with the detail that suits `zoom`."""

    def paint_rough(self, painter: QPainter, area: QRectF, zoom: float) -> None:
        """Quickly, to stand in during a zoom."""

    def paint_tiny(self, painter: QPainter, zoom: float) -> None:
        """All of it, for the minimap."""
