"""A few rows above or below the board, as high as they need to be. It never takes the keyboard, as a dialog would."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent

from tarinoi_debugger.gui.widgets.page import Page
from tarinoi_debugger.gui.widgets.rows import Row

_HIGHEST = 150


class Banner(Page):
    def __init__(self, name: str) -> None:
        super().__init__(name, headed=True)
        self._make_rows: Callable[[], Sequence[Row]] = tuple
        self.arranged.connect(lambda height: self.setFixedHeight(min(height, _HIGHEST)))
        self.hide()

    def tell(self, make_rows: Callable[[], Sequence[Row]]) -> None:
        """The rows are made again when the theme changes, since they hold colours."""
        self._make_rows = make_rows
        self.show_rows(make_rows())
        self.show()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self.show_rows(self._make_rows())
