"""Unusable input is an exception; an authoring mistake is a problem, an event or a finding."""

import difflib
import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

CR_ENDINGS = "its lines end in a lone carriage return (CR), as on old Macs. Save the file with LF or CRLF line endings"


class InputError(Exception):
    """Input that cannot be used. The message names the file, the place and the cure."""


class Problem(Struct, frozen=True):
    """Something wrong with one document, while the rest of the project still opens."""

    message: str
    place: str = ""
    card: str | None = None
    severity: str = "error"

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


@contextmanager
def file_errors(path: Path, verb: str = "read") -> Iterator[None]:
    """Turn what the system says about a file into an `InputError`."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        if error.errno == errno.EINVAL and set(path.name) & set('<>"|?*'):
            cause = "No such file" if verb == "read" else 'On Windows, a name cannot have any of < > " | ? *'
        raise InputError(f"{path}: cannot {verb} it: {cause}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from error


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append that names the nearest known spelling, or nothing."""
    spellings = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name.casefold(), spellings, n=1, cutoff=0.75)
    return f" Did you mean {spellings[close[0]]}?" if close else ""
