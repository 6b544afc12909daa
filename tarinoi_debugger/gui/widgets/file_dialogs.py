"""Asking where logs, saves and transcripts come from and go to."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from tarinoi_debugger.gui.shell.settings import settings

_LAST_FOLDER = "logs/folder"


def ask_to_open(
    window: QWidget, title: str, kinds: str, then: Callable[[Path], object], folder: Path | None = None
) -> None:
    dialog = _dialog(window, title, then, folder)
    dialog.setNameFilters([kinds, "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def ask_for_folder(window: QWidget, title: str, then: Callable[[Path], object], folder: Path | None = None) -> None:
    dialog = _dialog(window, title, then, folder)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def ask_to_save(
    window: QWidget, title: str, name: str, kinds: Mapping[str, str], then: Callable[[Path], object]
) -> None:
    """`kinds` holds what each suffix is called. A name typed without a suffix gets that of the kind picked."""
    suffixes = {f"{label} (*.{suffix})": suffix for suffix, label in kinds.items()}
    dialog = _dialog(window, title, then, None)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda picked: dialog.setDefaultSuffix(suffixes[picked]))
    dialog.selectFile(name)
    dialog.open()


def _dialog(window: QWidget, title: str, then: Callable[[Path], object], folder: Path | None) -> QFileDialog:
    """It starts where the user last picked such a file, or in Documents: never in the project unasked."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    places = (folder, settings().value(_LAST_FOLDER), documents)
    start = next((str(place) for place in places if place and Path(str(place)).is_dir()), str(Path.home()))
    dialog = QFileDialog(window, title, start)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def picked(file: str) -> None:
        if folder is None:
            settings().setValue(_LAST_FOLDER, str(Path(file).parent))
        then(Path(file))

    dialog.fileSelected.connect(picked)
    return dialog
