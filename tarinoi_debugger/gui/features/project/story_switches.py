"""The Rules and Drafts switches, each a menu with a toolbar button."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from tarinoi_debugger.gui.shell.actions import ChoiceMenu, MenuButton
from tarinoi_debugger.gui.workspace.opening import Opener

_LAYERS = {"drafts": "Drafts included", "committed": "Committed only"}


class StorySwitches(QObject):
    def __init__(self, opener: Opener, window: QWidget) -> None:
        super().__init__(window)
        self._opener = opener
        self.rules = ChoiceMenu("R&ules", self.use_rules, window)
        self.drafts = ChoiceMenu(
            "&Drafts", lambda layer: opener.switch(opener.opened.story.rules, layer == "committed"), window
        )
        self.rules_button = MenuButton(self.rules, "Whose rules decide which wire is taken")
        self.drafts_button = MenuButton(self.drafts, "Whether changes that are not yet committed are played")
        opener.changed.connect(self._show)
        # After a switch that was cancelled or failed, the tick goes back.
        opener.started.connect(lambda task: task.finished.connect(self._show))
        self._show()

    def use_rules(self, rules: str) -> None:
        self._opener.switch(rules, self._opener.opened.committed_only)

    def _show(self) -> None:
        opened = self._opener.opened
        project, layer = opened.project, "committed" if opened.committed_only else "drafts"
        self.rules.offer(dict(project.rule_sets), opened.story.rules)
        self.drafts.offer(_LAYERS, layer)
        self.rules_button.show_setting(f"Rules: {opened.story.rules}")
        self.drafts_button.show_setting(_LAYERS[layer] if project.has_drafts else "No drafts")
        for switch in (self.rules.menuAction(), self.rules_button):
            switch.setEnabled(len(project.rule_sets) > 1)
        for switch in (self.drafts.menuAction(), self.drafts_button):
            switch.setEnabled(project.has_drafts)
