"""Where the product keeps things, and how it writes them."""

import errno
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import platformdirs

from tarinoi_debugger.base.errors import InputError, file_errors

_PATIENCE_SECONDS = 2.0


def resource(*parts: str) -> Path:
    """A file shipped with the product: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "resources"
    return (installed if installed.is_dir() else package.parent / "resources").joinpath(*parts)


def data_folder(*parts: str) -> Path:
    """A folder for settings, logs and local copies, created on demand. Raises `InputError`."""
    home = os.environ.get("TARINOI_DEBUGGER_HOME") or platformdirs.user_data_dir("tarinoi-debugger", appauthor=False)
    folder = Path(home, *parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "A file of that name is in the way" if isinstance(error, FileExistsError) else error.strerror or error
        raise InputError(
            f"{folder}: the debugger keeps its data here, and cannot make the folder: {cause}. "
            "Mend that, or name another folder in the environment variable TARINOI_DEBUGGER_HOME."
        ) from error
    return folder


def write_atomically(path: Path, content: str | bytes, *, make_folder: bool = False) -> None:
    """Replace a file in one move, so that a crash leaves either the old content or the new. Raises `InputError`."""
    with file_errors(path, "write"):
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        # Beside the file, and not by `tempfile`, so that it gets the rights of any new file in that folder.
        draft = path.parent / f".saving-{os.urandom(6).hex()}"
        try:
            with draft.open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            move_into_place(draft, path)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise


def move_into_place(draft: Path, path: Path) -> None:
    """Windows refuses while another program has either one open, as virus scanners and indexers briefly do."""
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            draft.replace(path)
            return
        except PermissionError as error:
            if sys.platform != "win32":
                raise
            if path.is_dir():
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR)) from error
            if time.monotonic() > give_up:
                raise PermissionError(error.errno, "it is read-only, or another program has it open") from error
            time.sleep(0.05)
