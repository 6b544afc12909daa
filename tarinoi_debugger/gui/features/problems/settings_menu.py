"""What the search tries, in a writer's words."""

from ast import literal_eval
from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu, QWidget

from tarinoi_debugger.gui.features.problems.checker import Checking
from tarinoi_debugger.gui.shell.actions import ChoiceMenu

_VARIABLES = {
    "fixed": "Only cards set them",
    "inputs": "The game may set those that no card sets",
    "any": "The game may set any",
}
_VISITS = {
    "None": "Any number of times, in any order",
    "1": "Alone, once",
    "2": "Alone, up to twice",
    "3": "Alone, up to 3 times",
    "5": "Alone, up to 5 times",
}
_BUDGETS = {"5.0": "5 seconds", "60.0": "1 minute", "300.0": "5 minutes", "1800.0": "30 minutes"}
_LIMITS = {"60.0": "1 minute", "600.0": "10 minutes", "3600.0": "1 hour"}


class SettingsMenu(QMenu):
    def __init__(self, checking: Checking, parent: QWidget) -> None:
        super().__init__("Search se&ttings", parent)
        self._checking = checking
        self._add("Variables", "variables", _VARIABLES)
        self._add("Talk to each character", "visits", _VISITS)
        self._add("Give up on a dialogue after", "budget", _BUDGETS)
        self._add("Give up on the whole game after", "time_limit", _LIMITS)

    def _add(self, title: str, field: str, labels: Mapping[str, str]) -> None:
        menu = ChoiceMenu(title, partial(self._choose, field), self)
        menu.offer(labels, str(getattr(self._checking.settings, field)))
        self.addMenu(menu)

    def _choose(self, field: str, choice: str) -> None:
        settings = self._checking.settings
        value = choice if field == "variables" else literal_eval(choice)
        self._checking.use_settings(replace(settings, **{field: value}))
