"""What all panels share: they follow the workspace, but only while somebody can see them."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from tarinoi_debugger.gui.workspace.workspace import Workspace


class Panel(QWidget):
    """Neither `reset` nor `refresh` is called before the panel is first shown, so a subclass need not call them."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._needs_reset = self._needs_refresh = True
        workspace.story_changed.connect(self._note_new_story)
        workspace.moved.connect(self.request_refresh)

    def reset(self) -> None:
        """There is a new story. `refresh` follows."""

    def refresh(self) -> None:
        """Show the step at which the session stands, in the theme's colours."""

    def request_refresh(self) -> None:
        """Refresh now if visible, or else when next shown. Connect further signals to this."""
        self._needs_refresh = True
        if self.isVisible():
            self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.request_refresh()

    def _note_new_story(self) -> None:
        self._needs_reset = True
        if self.isVisible():
            self._needs_reset = False
            self.reset()

    def _catch_up(self) -> None:
        if self._needs_reset:
            self._needs_reset = False
            self.reset()
        if self._needs_refresh:
            self._needs_refresh = False
            self.refresh()
