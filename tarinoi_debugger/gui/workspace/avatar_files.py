"""Avatar images in a folder: finding, reading and drawing placeholders. All of it may run in a task."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from PySide6.QtCore import QBuffer, QRect, Qt
from PySide6.QtGui import QColor, QFont, QImage, QImageReader, QPainter

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.story.declarations import Speaker
from tarinoi_debugger.story.phrases import initials, shorten

PLACEHOLDER_SIDE = 320
KEPT_SIDE = 192
_TYPES = ("png", "webp", "jpg", "jpeg", "gif", "bmp")
_MOST_FILES = 200_000
_MOST_BYTES = 64 * 2**20
_MOST_PIXELS = 40_000_000
_OUR_MARK = "TarinoiDebuggerPlaceholder"
# What some file system refuses, hides or takes for a path, and the escape sign itself.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f\\/:*?"<>|%]|^\.|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.IGNORECASE)

AvatarIndex = Mapping[str, Sequence[Path]]


def index_folder(folder: Path, report: Progress) -> AvatarIndex:
    """The images by name, the shallowest first. A link is only ever looked up here, so it cannot lead outside."""
    if not os.path.isdir(folder):  # noqa: PTH112 - `Path.is_dir` raises where there is no permission.
        raise InputError(f"The folder {folder} is not there, or cannot be read.")
    index: dict[str, list[Path]] = {}
    walked = 0
    for parent, folders, files in os.walk(folder):
        report("Looking for avatars", 0, 0)
        folders[:] = [name for name in folders if not name.startswith(".")]
        walked += 1 + len(files)
        if walked > _MOST_FILES:
            raise InputError(f"{folder} holds more than {_MOST_FILES:,} files. Choose a folder nearer to the images.")
        for name in files:
            stem, _, suffix = name.rpartition(".")
            if suffix.lower() in _TYPES:
                index.setdefault(_fold(stem), []).append(Path(parent, name))
    for paths in index.values():
        paths.sort(key=lambda path: (len(path.parts), path))
    return index


def files_of(index: AvatarIndex, links: Iterable[str]) -> list[Path]:
    return [path for link in links for path in index.get(_fold(_stem(link)), ())]


def read_first(paths: Sequence[Path]) -> tuple[QImage | None, list[Path]]:
    """The first image that can be read, as a small square, and the files that cannot. Real art beats a placeholder."""
    placeholder, unreadable = None, []
    for path in paths:
        image = _read(path)
        if image is None:
            unreadable.append(path)
        elif not image.text(_OUR_MARK):
            return _square(image), unreadable
        elif placeholder is None:
            placeholder = _square(image)
    return placeholder, unreadable


def write_placeholders(folder: Path, speakers: Iterable[Speaker], report: Progress) -> tuple[list[str], list[str]]:
    """The names written, and a line for each link that was skipped."""
    index = dict(index_folder(folder, report))
    wanted = {link: speaker for speaker in speakers for link in speaker.avatars}
    written, skipped = [], []
    for done, (link, speaker) in enumerate(wanted.items()):
        report("Writing placeholders", done, len(wanted))
        if existing := files_of(index, [link]):
            skipped.append(f"{shorten(link)}: {existing[0].relative_to(folder)} is already there")
            continue
        path = folder / f"{_stem(link)}.png"
        try:
            _create(path, _placeholder(speaker, link))
        except OSError as error:
            skipped.append(f"{shorten(link)}: {error.strerror}")
        else:
            written.append(path.name)
            index[_fold(path.stem)] = [path]
    return written, skipped


def _stem(link: str) -> str:
    return _UNSAFE.sub(lambda odd: f"%{ord(odd[0]):02X}" if odd[0].isascii() else quote(odd[0]), link.strip())


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _read(path: Path) -> QImage | None:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= _MOST_BYTES:
            reader = QImageReader(str(path))
            reader.setDecideFormatFromContent(True)
            reader.setAutoTransform(True)
            if bytes(reader.format().data()).decode() in _TYPES:
                size = reader.size()
                if size.width() * size.height() <= _MOST_PIXELS and not (image := reader.read()).isNull():
                    return image
    return None


def _square(image: QImage) -> QImage:
    """The middle of a wide image; the top of a tall one, where the face is."""
    side = min(image.width(), image.height())
    square = image.copy((image.width() - side) // 2, 0, side, side)
    return square.scaled(KEPT_SIDE, KEPT_SIDE, mode=Qt.TransformationMode.SmoothTransformation)


def _create(path: Path, content: bytes) -> None:
    """Not `write_atomically`, which would replace a file that has appeared in the meantime."""
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except OSError:
        path.unlink()
        raise


def _placeholder(speaker: Speaker, link: str) -> bytes:
    side = PLACEHOLDER_SIDE
    image = QImage(side, side, QImage.Format.Format_RGB32)
    image.fill(QColor.fromHsv(sum(map(ord, speaker.name)) * 47 % 360, 120, 125))
    image.setText(_OUR_MARK, "1")
    painter, font = QPainter(image), QFont()
    painter.setPen(QColor("white"))
    for words, size, rect in ((initials(speaker.label), 130, image.rect()), (link, 18, QRect(20, 235, side - 40, 30))):
        font.setPixelSize(size)
        painter.setFont(font)
        fitted = painter.fontMetrics().elidedText(shorten(words), Qt.TextElideMode.ElideMiddle, rect.width())
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, fitted)
    painter.end()
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
