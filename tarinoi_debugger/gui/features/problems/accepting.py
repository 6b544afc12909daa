"""Accepting a problem as meant, with a reason, in the baseline file that `check --baseline` also reads."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from tarinoi_debugger.analysis.baseline import Baseline, entry_for, read_baseline, write_baseline
from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.features.problems.checker import Checking
from tarinoi_debugger.gui.shell.actions import action, ask_for_words, show_error
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.widgets.file_dialogs import ask_to_open, ask_to_save
from tarinoi_debugger.gui.workspace.workspace import Workspace


class Accepting(QObject):
    """Each project remembers its file. It is read again before each change, since a team shares it."""

    def __init__(self, workspace: Workspace, checking: Checking, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace, self._checking, self._parent = workspace, checking, parent
        self._key = ""
        self._path: Path | None = None
        kinds = "Baseline files (*.json)"
        self._drop = action(self, "Stop using the baseline &file", lambda: self._use(None))
        self.entries = (
            action(self, "&Use a baseline file…", lambda: ask_to_open(parent, "Use a baseline", kinds, self._open)),
            self._drop,
        )

    def recall(self, source: str) -> None:
        self._key = f"baselines/{hashlib.sha256(os.fsencode(source)).hexdigest()[:16]}"
        stored = settings().value(self._key)
        self._path = Path(str(stored)) if stored else None
        self.read_again()

    def read_again(self) -> None:
        try:
            self._apply(read_baseline(self._path, self._workspace.story) if self._path else {})
        except InputError as error:
            self._apply({})
            self._workspace.notice.emit(f"Accepted problems are listed too. {error}")

    def ask(self, *findings: Finding) -> None:
        question = "Why is it fine as it is? Your team will read this in the baseline file."
        ask_for_words(self._parent, "Accept this problem", question, "Accept", partial(self._take_reason, findings))

    def _take_reason(self, findings: Sequence[Finding], reason: str) -> None:
        add: Callable[[Path], None] = partial(self._add, findings, reason.strip())
        if self._path:
            add(self._path)
        else:
            ask_to_save(self._parent, "Keep accepted problems in", "baseline", {"json": "Baseline file"}, add)

    def _add(self, findings: Sequence[Finding], reason: str, path: Path) -> None:
        try:
            baseline = read_baseline(path, self._workspace.story) if os.path.lexists(path) else {}
            for finding in findings:
                baseline[finding.identity] = entry_for(self._workspace.story, finding, reason)
            write_baseline(path, baseline.values())
        except InputError as error:
            show_error(self._parent, "The problem was not accepted", str(error))
            return
        self._workspace.notice.emit(f"Accepted in {path}")
        self._use(path)

    def _open(self, path: Path) -> None:
        try:
            read_baseline(path, self._workspace.story)
        except InputError as error:
            show_error(self._parent, "The baseline was not opened", str(error))
        else:
            self._use(path)

    def _use(self, path: Path | None) -> None:
        self._path = path
        settings().setValue(self._key, str(path or ""))
        self.read_again()

    def _apply(self, baseline: Baseline) -> None:
        self._drop.setEnabled(self._path is not None)
        self._checking.leave_out({identity for identity, entry in baseline.items() if entry.accepts})
