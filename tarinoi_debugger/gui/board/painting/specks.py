"""Very many cards of a few pixels each, set straight into an image: no Python runs for any one of them."""

from math import ceil

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from tarinoi_debugger.gui.board.geometry.boxes import Indexes
from tarinoi_debugger.gui.board.geometry.layout import Layout


def paint_specks(
    painter: QPainter,
    layout: Layout,
    numbers: Indexes,
    area: QRectF,
    zoom: float,
    size: tuple[int, int],
    colors: list[QColor],
) -> None:
    """`size` is a speck's, in pixels."""
    wide, high = size
    cards = np.asarray(numbers, np.intp)
    width, height = ceil(area.width() * zoom) + 2 * wide, ceil(area.height() * zoom) + 2 * high
    xs = np.floor((np.asarray(layout.lefts)[cards] - area.left()) * zoom).astype(np.intp) + wide
    ys = np.floor((np.asarray(layout.tops)[cards] - area.top()) * zoom).astype(np.intp) + high
    corners = ys.clip(0, height - high) * width + xs.clip(0, width - wide)
    speck = (np.arange(high)[:, None] * width + np.arange(wide)).ravel()
    inks = np.array([color.rgba() for color in colors], np.uint32)
    pixels = np.zeros(width * height, np.uint32)
    pixels[corners[:, None] + speck] = inks[np.frombuffer(layout.tones, np.uint8)[cards], None]
    image = QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
    painter.drawImage(QRectF(area.left() - wide / zoom, area.top() - high / zoom, width / zoom, height / zoom), image)
