"""Reading a play log while a game still writes it."""

import os
from pathlib import Path

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.session.live import messages
from tarinoi_debugger.session.live.connection import LineSplitter, decoded

_READ_BYTES = 256 * 1024
_KNOWN_BY_BYTES = 512


class GrowingLog:
    """The file is open only while it is read, so that a game on Windows can replace it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._offset = 0
        self._last_read = b""
        self._lines = LineSplitter(limits.LOG_LINE_BYTES)
        self._count = 0

    def read(self) -> list[messages.FromGame]:
        """Some of the lines that have become whole. If the file was begun again, they start with its new header."""
        with file_errors(self.path), self.path.open("rb") as file:
            limits.check_size(self.path, limits.LOG_BYTES)
            file.seek(self._offset - len(self._last_read), os.SEEK_SET)
            if file.read(len(self._last_read)) != self._last_read:
                file.seek(0)
                self._lines, self._last_read, self._count = LineSplitter(limits.LOG_LINE_BYTES), b"", 0
            data = file.read(_READ_BYTES)
            self._offset, self._last_read = file.tell(), (self._last_read + data)[-_KNOWN_BY_BYTES:]
        found = []
        try:
            for line in self._lines.feed(data):
                found.append(decoded(line))
                self._count += 1
        except InputError as error:
            raise InputError(f"{self.path}, after {self._count:,} records: {error}.") from error
        return found
