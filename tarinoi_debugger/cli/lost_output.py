"""Output that cannot be written: a full disk, or a reader that has gone."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO, cast

# Windows says EINVAL of a pipe that its reader has closed.
_READER_GONE = (errno.EPIPE, errno.EINVAL, errno.ECONNRESET)


class OutputLost(BaseException):
    """No `OSError`, which would be blamed on whatever file the command is reading at the time."""

    def __init__(self, error: OSError) -> None:
        super().__init__(f"Standard output cannot be written: {error.strerror or error}.")
        self.reader_gone = error.errno in _READER_GONE


class _Watched:
    def __init__(self, stream: TextIO, *, needed: bool) -> None:
        self._stream, self._needed = stream, needed

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
        except OSError as error:
            self._give_up(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        # Python flushes once more as it exits, and would complain there.
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), self._stream.fileno())
        if self._needed:
            raise OutputLost(error) from error


@contextmanager
def watching(name: str, *, needed: bool) -> Iterator[None]:
    """While `sys.stdout` or `sys.stderr` is watched, a failure to write it is `OutputLost`, or else passed over."""
    stream = getattr(sys, name) or open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
    watched = cast(TextIO, _Watched(stream, needed=needed))
    setattr(sys, name, watched)
    try:
        yield
    finally:
        setattr(sys, name, stream)
        watched.flush()
