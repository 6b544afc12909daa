"""Which part of a board is in view."""

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QTransform

MAX_ZOOM = 3.0


class Camera:
    """A board point `p` is shown at `p * zoom - offset`."""

    def __init__(self) -> None:
        self.zoom = 1.0
        self.offset = QPointF()
        self.size = QSizeF(800, 600)

    @property
    def transform(self) -> QTransform:
        return QTransform(self.zoom, 0, 0, self.zoom, -self.offset.x(), -self.offset.y())

    @property
    def area(self) -> QRectF:
        return QRectF(self.offset / self.zoom, self.size / self.zoom)

    @property
    def middle(self) -> QPointF:
        return QPointF(self.size.width() / 2, self.size.height() / 2)

    def to_board(self, point: QPointF) -> QPointF:
        return (point + self.offset) / self.zoom

    def zoom_about(self, point: QPointF, zoom: float) -> None:
        anchor = self.to_board(point)
        self.zoom = zoom
        self.offset = anchor * zoom - point

    def centre_on(self, point: QPointF) -> None:
        self.offset = point * self.zoom - self.middle

    def zoom_to_hold(self, rect: QRectF) -> float:
        return min(self.size.width() / rect.width(), self.size.height() / rect.height())

    def bring_in(self, rect: QRectF) -> None:
        """Move no further than it takes. Of something too large, show the top left."""
        shown = self.transform.mapRect(rect)
        self.offset += QPointF(
            min(shown.left(), max(0, shown.right() - self.size.width())),
            min(shown.top(), max(0, shown.bottom() - self.size.height())),
        )

    def keep_near(self, bounds: QRectF) -> None:
        """The board cannot be dragged out of sight."""
        centre, (x, y) = self.area.center(), (self.area.width() * 0.4, self.area.height() * 0.4)
        allowed = bounds.adjusted(-x, -y, x, y)
        if not allowed.contains(centre):
            x = min(max(centre.x(), allowed.left()), allowed.right())
            self.centre_on(QPointF(x, min(max(centre.y(), allowed.top()), allowed.bottom())))
