"""Rows and columns of widgets, made in one line each."""

from collections.abc import Iterable

from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

Part = QWidget | QLayout | tuple[QWidget, int] | None
"""A widget, a layout, a widget with its share of the spare room, or None for a gap that takes the spare room."""

Margins = tuple[int, int, int, int] | None
"""Left, top, right and bottom. None leaves them to the style, as a dialog should."""

_FLUSH = (0, 0, 0, 0)


def stacked(*parts: Part, on: QWidget | None = None, margins: Margins = _FLUSH, spacing: int = -1) -> QBoxLayout:
    return _filled(QBoxLayout(QBoxLayout.Direction.TopToBottom, on), parts, margins, spacing)


def side_by_side(*parts: Part, on: QWidget | None = None, margins: Margins = _FLUSH, spacing: int = -1) -> QBoxLayout:
    return _filled(QBoxLayout(QBoxLayout.Direction.LeftToRight, on), parts, margins, spacing)


def _filled(layout: QBoxLayout, parts: Iterable[Part], margins: Margins, spacing: int) -> QBoxLayout:
    if margins:
        layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addWidget(*part)
    return layout
