"""Copying out the files that make a game write play logs and attach."""

from functools import partial
from itertools import takewhile
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import resource, write_atomically
from tarinoi_debugger.gui.shell.actions import action, fill, show_error
from tarinoi_debugger.gui.shell.text_dialog import TextDialog
from tarinoi_debugger.gui.shell.theme import mono_font
from tarinoi_debugger.gui.widgets.file_dialogs import ask_for_folder

# Each engine's main file. The recorder is that and the scripts beside it, and goes in a folder of the same name.
_RECORDERS = {"Godot": "godot/addons/tarinoi_play_log/tarinoi_play_log.gd", "Unity": "unity/TarinoiPlayLog.cs"}


def recorder_menu(window: QWidget) -> QMenu:
    entries = [action(window, f"For &{engine}…", partial(_ask, window, engine)) for engine in _RECORDERS]
    return fill(QMenu("Get the &recorder", window), entries)


def _ask(window: QWidget, engine: str) -> None:
    recorder = resource("recorders", _RECORDERS[engine])
    ask_for_folder(window, f"Choose a folder in your {engine} project", partial(_copy, window, recorder))


def _copy(window: QWidget, recorder: Path, folder: Path) -> None:
    target = folder if folder.name == recorder.stem else folder / recorder.stem
    try:
        for script in recorder.parent.glob(f"*{recorder.suffix}"):
            write_atomically(target / script.name, script.read_bytes(), make_folder=True)
    except InputError as error:
        show_error(window, "The recorder was not saved", str(error))
        return
    lines = _instructions(recorder)
    dialog = TextDialog(window, "Add the recorder to your game", f"Saved in {target}", "The lines to add", lines)
    dialog.text.setObjectName("Recorder lines")
    dialog.text.setFont(mono_font())
    dialog.resize(900, 330)
    dialog.show()


def _instructions(recorder: Path) -> str:
    """The file's opening comment, so that the window cannot disagree with it."""
    comment = takewhile(lambda line: line.startswith(("##", "//")), recorder.read_text(encoding="utf-8").splitlines())
    return "\n".join("" if "codeblock]" in line else line[3:] for line in comment)
