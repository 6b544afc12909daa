"""The dialog that exports a board."""

import re
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLabel, QPlainTextEdit, QWidget

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.export.boards import FORMATS, WRITERS, check_destination, format_of, is_within
from tarinoi_debugger.gui.board.painting.pictures import PicturedRun, picture
from tarinoi_debugger.gui.shell.actions import named
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.widgets.labels import plain_label
from tarinoi_debugger.gui.widgets.work_dialog import WorkDialog
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.phrases import shorten

_PURPOSES = {
    ".svg": "The board as it looks here. It stays sharp at any size, and its words can be searched.",
    ".png": "The board as it looks here, for a chat or a bug tracker.",
    ".dot": "Every card with all its words, for Graphviz to lay out.",
    ".mmd": "Every card with all its words, for a wiki or a README.",
    ".yarn": "A script for Yarn Spinner. You are told what it could not carry over.",
}


class ExportDialog(WorkDialog):
    """It closes once the file is written, unless there is something to tell about it."""

    def __init__(self, workspace: Workspace, board: str, project: Path | None, parent: QWidget) -> None:
        super().__init__("Export board", "Export…", self._export, parent)
        self._workspace, self._story, self._board, self._project = workspace, workspace.story, board, project
        self._play = PicturedRun(workspace.session.now, workspace.explanations)
        self.format = QComboBox()
        for suffix, name in FORMATS.items():
            self.format.addItem(f"{name} ({suffix})", suffix)
        self.format.setCurrentIndex(max(0, self.format.findData(settings().value("export/format"))))
        self.with_play = QCheckBox("Show the current &path and verdicts")
        self.with_play.setChecked(self._play.now.state.card is not None)
        self._purpose = plain_label()
        self.notes = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Notes on the exported file")
        label = shorten(self._story.boards[board].label, 60)
        self.form.addRow("Board", QLabel(label, textFormat=Qt.TextFormat.PlainText))
        self.form.addRow("&Format", self.format)
        self.form.addRow("", self._purpose)
        self.form.addRow("", self.with_play)
        self.form.addRow(self.notes)
        self.notes.hide()
        self.format.currentIndexChanged.connect(self._show_format)
        self._show_format()
        self.format.setFocus()

    def _show_format(self) -> None:
        suffix = self.format.currentData()
        self._purpose.setText(_PURPOSES[suffix])
        self.with_play.setEnabled(suffix not in WRITERS and self._play.now.state.card is not None)

    def _choose_file(self) -> Path | None:
        suffix = self.format.currentData()
        folder = Path(str(settings().value("export/folder") or Path.home()))
        if not folder.is_dir() or is_within(folder, self._project):
            folder = Path.home()
        name = re.sub(r"[^\w -]+", "", self._story.boards[self._board].label)[:60].strip() or "board"
        dialog = QFileDialog(self, "Export board", str(folder), f"{FORMATS[suffix]} (*{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        # The dialog adds the suffix itself, so that it asks before replacing the file that is really meant.
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile(name + suffix)
        chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return chosen

    def _export(self) -> None:
        if (path := self._choose_file()) is None:
            return
        self.notes.hide()
        try:
            suffix = format_of(path)
            check_destination(path, self._project)
        except InputError as error:
            self.say(str(error), failure=True)
            return
        self.format.setCurrentIndex(self.format.findData(suffix))
        settings().setValue("export/format", suffix)
        settings().setValue("export/folder", str(path.parent))
        story, board, play = self._story, self._board, self._play if self.with_play.isChecked() else None

        def work(report: Progress) -> list[str]:
            report("Exporting…", 0, 0)
            made = WRITERS[suffix](story, board) if suffix in WRITERS else picture(story, board, suffix, play, report)
            report("Saving…", 0, 0)  # A cancelled export stops here, and leaves no file.
            write_atomically(path, made[0])
            return made[1]

        self.run(work, lambda notes: self._tell(path, notes))

    def _tell(self, path: Path, notes: list[str]) -> None:
        self._workspace.notice.emit(f"{path} was written.")
        if not notes:
            self.accept()
            return
        self.notes.setPlainText("\n\n".join(f"• {each}" for each in notes))
        self.notes.show()
        self.cancel.setText("Close")
        self.cancel.setFocus()
        self.say(f"{path} was written. Please read the notes above.")
