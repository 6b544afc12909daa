"""A whole board as SVG or PNG, painted as the window paints it. It needs an application, but no particular thread."""

import re
from collections.abc import Callable, Sequence
from math import ceil, sqrt
from typing import NamedTuple
from unicodedata import bidirectional

from PySide6.QtCore import QBuffer, QRect, QRectF, QSize
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgGenerator

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.board.geometry.layout import DETOUR, TAG_WIDTH, Layout, WireEnd
from tarinoi_debugger.gui.board.painting.faces import WORDS_ZOOM
from tarinoi_debugger.gui.board.painting.overlay import Overlay
from tarinoi_debugger.gui.board.painting.scene import Scene
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.session.explain.why import Explanation
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Story

MOST_SVG_CARDS = 5_000
LONGEST_SIDE, MOST_PIXELS = 16_000, 48_000_000
_SHARPEST = 2.0
_MARGIN = 24
_STRIP_PIXELS = 1024
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TEXT = re.compile("(?<=>)[^<>]+(?=</text>)")


class PicturedRun(NamedTuple):
    """Where a run stands, and the decisions that led there."""

    now: Step
    explanations: Sequence[Explanation]


class _WholeOverlay(Overlay):
    def affordable(self, links: list[int], area: QRectF) -> list[int]:
        """A picture has no frame rate to keep, so it shows the path however long it is."""
        return links


def picture(
    story: Story, board: str, suffix: str, play: PicturedRun | None, report: Progress
) -> tuple[bytes, list[str]]:
    """The file, and what to tell the user about it."""
    total = len(story.boards[board].cards)
    if suffix == ".svg" and total > MOST_SVG_CARDS:
        raise InputError(
            f"This board has {total:,} cards, and an SVG picture holds up to {MOST_SVG_CARDS:,}. "
            "Export PNG for an overview, or DOT for every word."
        )
    for done, _ in enumerate(story.cards(board)):
        report("Reading the cards…", done, total)
    report("Drawing…", 0, 0)
    scene = Scene(Layout(story, board))
    overlay = _WholeOverlay(scene, *play) if play else None
    sheet = Sheet("board", _extent(scene, overlay), scene.paint, *([overlay.paint] if overlay else []))
    content, notes = sheet.file(suffix, story.boards[board].label, report)
    if overlay and overlay.current is None and not any(map(overlay.walked, range(len(scene.layout.links)))):
        notes.append("The run has not been on this board, so the picture shows no path.")
    return content, notes


class Sheet:
    """An area of a board or of the map, painted in `layers`. `noun` is what to call it."""

    def __init__(self, noun: str, area: QRectF, *layers: Callable[[QPainter, QRectF, float], None]) -> None:
        self._noun, self._area, self._layers = noun, area, layers

    def file(self, suffix: str, title: str, report: Progress) -> tuple[bytes, list[str]]:
        return (self.svg(title), []) if suffix == ".svg" else self.png(report)

    def svg(self, title: str) -> bytes:
        file, size = QBuffer(), self._size(1)
        generator = QSvgGenerator()
        generator.setOutputDevice(file)
        generator.setSize(size)
        generator.setResolution(96)
        generator.setViewBox(QRect(0, 0, size.width(), size.height()))
        generator.setTitle(shorten(title, 200))
        generator.setDescription(f"A {self._noun}, exported by Tarinoi Debugger")
        with QPainter(generator) as painter:
            self._paint(painter, QRect(0, 0, size.width(), size.height()), 1)
        # Qt escapes markup, but lets through the characters that XML has no way to hold.
        svg = _NOT_IN_XML.sub("\ufffd", bytes(file.data().data()).decode(errors="replace"))
        return _TEXT.sub(_directed, svg).encode()

    def png(self, report: Progress) -> tuple[bytes, list[str]]:
        width, height = self._area.width(), self._area.height()
        scale = min(_SHARPEST, LONGEST_SIDE / max(width, height), sqrt(MOST_PIXELS / (width * height)))
        image = QImage(self._size(scale), QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            for top in range(0, image.height(), _STRIP_PIXELS):
                report("Drawing…", top, image.height())
                strip = QRect(0, top, image.width(), _STRIP_PIXELS)
                painter.setClipRect(strip)
                self._paint(painter, strip, scale)
        report("Compressing…", 0, 0)
        file = QBuffer()
        writer = QImageWriter(file, b"png")
        if not writer.write(image):
            raise InputError(f"The picture could not be made: {writer.errorString()}.")
        notes = []
        if scale < 1:
            loss = ", too small to show all its words. DOT keeps them all" if scale < WORDS_ZOOM else ""
            size = f"{image.width():,} × {image.height():,}"
            notes.append(f"To fit {size} pixels, the {self._noun} is at {scale:.1%}{loss}.")
        return bytes(file.data().data()), notes

    def _size(self, scale: float) -> QSize:
        return QSize(ceil(self._area.width() * scale - 1e-6), ceil(self._area.height() * scale - 1e-6))

    def _paint(self, painter: QPainter, pixels: QRect, scale: float) -> None:
        painter.fillRect(pixels, colors().canvas)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        painter.translate(-self._area.topLeft())
        area = painter.transform().inverted()[0].mapRect(QRectF(pixels))
        for layer in self._layers:
            layer(painter, area, min(scale, 1))
        painter.restore()


def _extent(scene: Scene, overlay: Overlay | None) -> QRectF:
    """Back wires, tags and verdicts reach beyond the cards."""
    area = QRectF(scene.bounds)
    if len(scene.layout.cards) > MOST_SVG_CARDS:
        return area.adjusted(-_MARGIN, -DETOUR, TAG_WIDTH, DETOUR)
    for number, link in enumerate(scene.layout.links):
        area |= scene.wires.path(number).boundingRect()
        if link.reach is not WireEnd.CARD:
            area |= scene.wires.tag_rect(number)
    if overlay:
        for number in overlay.labels:
            area |= overlay.pill_rect(number, 1)
    return area.adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)


def _directed(run: re.Match[str]) -> str:
    """Qt does not say which runs go from right to left, so a viewer would put their punctuation at the wrong end."""
    return f"\u200f{run[0]}\u200f" if {"R", "AL"} & set(map(bidirectional, run[0])) else run[0]
