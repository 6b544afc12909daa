"""Copying out the file that makes a game write play logs."""

from functools import partial
from itertools import takewhile
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import resource, write_atomically
from tarinoi_debugger.gui.shell.actions import action, fill, show_error
from tarinoi_debugger.gui.shell.text_dialog import TextDialog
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
        write_atomically(target, recorder.read_bytes())
    except InputError as error:
        show_error(window, "The recorder was not saved", str(error))
        return
    lines = _instructions(recorder)
    dialog = TextDialog(window, "Add the recorder to your game", f"Saved as {target}", "The lines to add", lines)
    dialog.text.setObjectName("Recorder lines")
    dialog.text.setFont(mono_font())
    dialog.resize(900, 330)
    dialog.show()


def _instructions(recorder: Path) -> str:
    """The file's opening comment, so that the window cannot disagree with it."""
    comment = takewhile(lambda line: line.startswith(("##", "//")), recorder.read_text(encoding="utf-8").splitlines())
    return "\n".join("" if "codeblock]" in line else line[3:] for line in comment)
