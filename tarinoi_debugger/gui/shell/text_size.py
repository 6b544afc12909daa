"""The size of the window's text, as a percentage of the system's. The board has its own zoom."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QTableView

from tarinoi_debugger.gui.shell.application import widgets_kept

TEXT_SIZES = (90, 100, 115, 130, 150, 175, 200)


def text_size() -> int:
    application = QApplication.instance()
    return (application and application.property("text_size")) or 100


@widgets_kept()
def apply_text_size(application: QApplication, percent: int) -> None:
    """Widgets learn of a change by `QEvent.FontChange`."""
    if (ratio := percent / text_size()) == 1:
        return
    application.setProperty("text_size", percent)
    own = [
        (each, each.font()) for each in application.allWidgets() if each.testAttribute(Qt.WidgetAttribute.WA_SetFont)
    ]
    # Under a style sheet, a widget keeps the font that it was styled with.
    sheet = application.styleSheet()
    application.setStyleSheet("")
    application.setFont(_scaled(application.font(), ratio))
    for widget, font in own:
        widget.setFont(_scaled(font, ratio))
    application.setStyleSheet(sheet)


class RowHeight(QObject):
    """Keeps a table's rows as high as `lines` of its text and some `padding`."""

    def __init__(self, table: QTableView, padding: int, lines: int = 1) -> None:
        super().__init__(table)
        self._padding, self._lines = padding, lines
        table.installEventFilter(self)
        self._fit(table)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FontChange and isinstance(watched, QTableView):
            self._fit(watched)
        return False

    def _fit(self, table: QTableView) -> None:
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() * self._lines + self._padding)


def _scaled(font: QFont, ratio: float) -> QFont:
    if font.pointSizeF() > 0:
        font.setPointSizeF(font.pointSizeF() * ratio)
    else:
        font.setPixelSize(round(font.pixelSize() * ratio))
    return font
