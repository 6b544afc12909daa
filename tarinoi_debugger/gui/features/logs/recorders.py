"""Copying out the file that makes a game write play logs."""

from functools import partial
from itertools import takewhile
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLabel, QMenu, QPlainTextEdit, QWidget

from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.files import resource, write_atomically
from tarinoi_debugger.gui.shell.actions import action, fill, show_error
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.theme import mono_font
from tarinoi_debugger.gui.widgets.file_dialogs import ask_to_save

_RECORDERS = {"Godot": "tarinoi_play_log.gd", "Unity": "TarinoiPlayLog.cs"}


def recorder_menu(window: QWidget) -> QMenu:
    entries = [action(window, f"For &{engine}…", partial(_ask, window, engine)) for engine in _RECORDERS]
    return fill(QMenu("Get the &recorder", window), entries)


def _ask(window: QWidget, engine: str) -> None:
    recorder = resource("recorders", _RECORDERS[engine])
    kinds = {recorder.suffix[1:]: f"{engine} script"}
    ask_to_save(window, f"Save the recorder for {engine}", recorder.name, kinds, partial(_copy, window, recorder))


def _copy(window: QWidget, recorder: Path, target: Path) -> None:
    try:
        with file_errors(target, "write"):
            write_atomically(target, recorder.read_bytes())
    except InputError as error:
        show_error(window, "The recorder was not saved", str(error))
        return
    dialog = QDialog(window)
    dialog.setWindowTitle("Add the recorder to your game")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    lines = QPlainTextEdit(_instructions(recorder), readOnly=True, tabChangesFocus=True)
    lines.setObjectName("Recorder lines")
    lines.setAccessibleName("The lines to add")
    lines.setFont(mono_font())
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.close)
    saved = QLabel(f"Saved as {target}", textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    stacked(saved, lines, buttons, on=dialog, margins=None)
    dialog.resize(900, 330)
    dialog.show()


def _instructions(recorder: Path) -> str:
    """The file's opening comment, so that the window cannot disagree with it."""
    comment = takewhile(lambda line: line.startswith(("##", "//")), recorder.read_text(encoding="utf-8").splitlines())
    return "\n".join("" if "codeblock]" in line else line[3:] for line in comment)
