"""Where the panels lie, in a window of each size and when Play has most of it."""

from dataclasses import dataclass
from enum import StrEnum

from PySide6.QtCore import QSize, Qt

Area = Qt.DockWidgetArea


@dataclass(frozen=True)
class Slot:
    """A place in a layout. Panels in the same slot are tabs. Sizes are shares of the window's."""

    area: Area
    width: float
    height: float


UPPER_LEFT = Slot(Area.LeftDockWidgetArea, 0.18, 0.36)
LOWER_LEFT = Slot(Area.LeftDockWidgetArea, 0.18, 0.54)
UPPER_RIGHT = Slot(Area.RightDockWidgetArea, 0.27, 0.46)
LOWER_RIGHT = Slot(Area.RightDockWidgetArea, 0.27, 0.44)
BOTTOM = Slot(Area.BottomDockWidgetArea, 0.55, 0.25)

_LEAST_ROOMY, _LEAST_SMALL = QSize(1100, 600), QSize(720, 420)


class Arrangement(StrEnum):
    """Each is remembered apart, in the setting that its value names. `BARE` shows no panel, and is not remembered."""

    ROOMY = "layout/docks"
    SMALL = "layout/small"
    TINY = "layout/tiny"
    READING = "layout/reading"
    BARE = "layout/bare"

    @staticmethod
    def fitting(size: QSize) -> "Arrangement":
        """`size` is the window's, as it would be with text of the normal size."""
        if size.expandedTo(_LEAST_ROOMY) == size:
            return Arrangement.ROOMY
        return Arrangement.SMALL if size.expandedTo(_LEAST_SMALL) == size else Arrangement.TINY

    def place(self, slot: Slot) -> Slot:
        """Where the panels go that have this slot in a roomy window."""
        match self:
            case Arrangement.ROOMY:
                return slot
            case Arrangement.TINY:
                return Slot(Area.RightDockWidgetArea, 0.6, 0.9)
        play = 0.66 if self is Arrangement.READING else 0.4
        if slot == UPPER_RIGHT:
            return Slot(Area.RightDockWidgetArea, play, 0.9)
        return Slot(Area.BottomDockWidgetArea, 1 - play, 0.4)

    def rank(self, slot: Slot) -> int:
        """Where slots are merged, Play's tabs come first, and then Why's."""
        return 0 if self is Arrangement.ROOMY else {UPPER_RIGHT: 0, LOWER_RIGHT: 1}.get(slot, 2)

    def shows(self, slot: Slot) -> bool:
        return self is not Arrangement.READING or slot in (UPPER_RIGHT, LOWER_RIGHT)
