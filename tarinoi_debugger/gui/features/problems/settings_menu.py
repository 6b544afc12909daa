"""What the search tries, in a writer's words."""

from ast import literal_eval
from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu, QWidget

from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.app.headline import whole_game_in_words
from tarinoi_debugger.gui.features.problems.checker import Checking
from tarinoi_debugger.gui.shell.actions import ChoiceMenu
from tarinoi_debugger.story.phrases import count

_VARIABLES = {
    "fixed": "Only as they are in this world",
    "inputs": "Also vary those that the dialogue reads but never sets",
    "any": "Vary them all",
}
_VISITS = {
    "None": "Any number of times, in any order",
    "1": "Once",
    "2": "Up to twice",
    "3": "Up to 3 times",
    "5": "Up to 5 times",
}
_BUDGETS = {"5.0": "5 seconds", "60.0": "1 minute", "300.0": "5 minutes", "1800.0": "30 minutes"}
_STUBS = "A game function answers as its stub says. With no stub, it may answer anything."
_ASSUMED = {
    "fixed": "Variables begin as they are in this world.",
    "inputs": "Variables begin as in this world, but those that a dialogue reads and never sets may hold any value "
    "that its conditions test for.",
    "any": "When a visit begins, variables may hold any value that the dialogue's conditions test for.",
}


def assumptions(settings: Settings, rules: str) -> list[str]:
    """What a proof under these settings takes for granted."""
    if settings.visits is None:
        return [f"Play follows the {rules} rules, {whole_game_in_words(settings)}.", _STUBS]
    return [
        f"Play follows the {rules} rules. Each dialogue gets up to {count(settings.visits, 'visit')} in a row, "
        "with no other dialogue between.",
        _ASSUMED[settings.variables],
        _STUBS,
    ]


class SettingsMenu(QMenu):
    def __init__(self, checking: Checking, parent: QWidget) -> None:
        super().__init__("Search se&ttings", parent)
        self._checking = checking
        self._add("Variables", "variables", _VARIABLES)
        self._add("Talk to each character", "visits", _VISITS)
        self._add("Give up on a dialogue after", "budget", _BUDGETS)

    def _add(self, title: str, field: str, labels: Mapping[str, str]) -> None:
        menu = ChoiceMenu(title, partial(self._choose, field), self)
        menu.offer(labels, str(getattr(self._checking.settings, field)))
        self.addMenu(menu)

    def _choose(self, field: str, choice: str) -> None:
        settings = self._checking.settings
        value = choice if field == "variables" else literal_eval(choice)
        self._checking.use_settings(replace(settings, **{field: value}))
