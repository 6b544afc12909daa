"""Where the product keeps things, and how it writes them."""

import os
import tempfile
from pathlib import Path

import platformdirs

from tarinoi_debugger.base.errors import file_errors


def resource(*parts: str) -> Path:
    """A file shipped with the product: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "resources"
    return (installed if installed.is_dir() else package.parent / "resources").joinpath(*parts)


def data_folder(*parts: str) -> Path:
    """A folder for settings, logs and local copies, created on demand."""
    home = os.environ.get("TARINOI_DEBUGGER_HOME") or platformdirs.user_data_dir("tarinoi-debugger", appauthor=False)
    folder = Path(home, *parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write_atomically(path: Path, content: str | bytes, *, make_folder: bool = False) -> None:
    """Replace a file in one move, so that a crash leaves either the old content or the new. Raises `InputError`."""
    with file_errors(path, "write"):
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as scratch:
            draft = Path(scratch, "draft")
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
