"""The speakers' pictures. Each is read once, in the background, when it is first wanted."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QImage, QPixmap

from tarinoi_debugger.gui.shell.drawing import clear_pixmap, draw_pill, smooth_painter
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.workspace.avatar_files import AvatarIndex, files_of, index_folder, read_first
from tarinoi_debugger.story.declarations import Speaker
from tarinoi_debugger.story.phrases import initials


class Picture:
    def __init__(self, image: QImage) -> None:
        self._image = image
        self._sizes: dict[tuple[int, float], QPixmap] = {}

    def disc(self, side: int, ratio: float) -> QPixmap:
        """Round, and with a pixel for each of the screen's."""
        if (side, ratio) not in self._sizes:
            disc = self._sizes[side, ratio] = clear_pixmap(QSize(side, side) * ratio, 1)
            with smooth_painter(disc) as painter:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(self._image.scaled(disc.size(), mode=Qt.TransformationMode.SmoothTransformation))
                painter.drawEllipse(disc.rect())
            disc.setDevicePixelRatio(ratio)
        return self._sizes[side, ratio]


def initials_disc(speaker: Speaker, color: QColor, side: int, ratio: float) -> QPixmap:
    disc, font = clear_pixmap(QSize(side, side) * ratio, ratio), QFont()
    font.setBold(True)
    font.setPixelSize(side // 3)
    with smooth_painter(disc) as painter:
        painter.setFont(font)
        draw_pill(painter, QRect(0, 0, side, side), initials(speaker.label), color)
    return disc


class Avatars(QObject):
    """`changed`: `picture` has other answers now. `indexed`: the folder has been looked through."""

    changed = Signal()
    indexed = Signal()
    notice = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folder: Path | None = None
        self._index: AvatarIndex = {}
        self._pictures: dict[tuple[str, ...], Picture | None] = {}

    def use(self, folder: Path | None) -> None:
        for task in self.findChildren(Task):
            task.cancel()
        self.folder = folder
        if self._index:
            self._take({})
        if folder:
            task = Task(partial(index_folder, folder), self, self._take)
            task.succeeded.connect(self.indexed)
            task.failed.connect(lambda error: self.notice.emit(f"No avatars are shown. {error}"))

    def has_file(self, speaker: Speaker) -> bool:
        return bool(files_of(self._index, speaker.avatars))

    def picture(self, speaker: Speaker | None) -> Picture | None:
        """None also while it is being read."""
        links = speaker.avatars if speaker else ()
        if links not in self._pictures:
            self._pictures[links] = None
            if paths := files_of(self._index, links):
                Task(lambda _: read_first(paths), self, partial(self._keep, links))
        return self._pictures[links]

    def _take(self, index: AvatarIndex) -> None:
        self._index, self._pictures = index, {}
        self.changed.emit()

    def _keep(self, links: tuple[str, ...], found: tuple[QImage | None, list[Path]]) -> None:
        image, unreadable = found
        if unreadable:
            self.notice.emit(f"The avatar {unreadable[0].name} is not shown: it is damaged or too large.")
        if image is not None:
            self._pictures[links] = Picture(image)
            self.changed.emit()
