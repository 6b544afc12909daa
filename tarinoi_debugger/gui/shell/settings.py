"""What the window remembers from one run to the next."""

from PySide6.QtCore import QSettings

from tarinoi_debugger.base.files import data_folder


def settings() -> QSettings:
    """Cheap to call. The file's name carries the version of its layout."""
    return QSettings(str(data_folder() / "window-v1.ini"), QSettings.Format.IniFormat)
