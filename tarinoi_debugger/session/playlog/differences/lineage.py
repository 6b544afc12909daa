"""Which earlier change a later difference follows from."""

from collections.abc import Collection, Iterator

from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.differences.comparing import offered
from tarinoi_debugger.session.playlog.turns import Turn
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Choose
from tarinoi_debugger.story.events import OPEN_VERDICTS, Asked, Prompt
from tarinoi_debugger.story.expressions import Check, Variable
from tarinoi_debugger.story.story import Story


class Lineage:
    """A change is known by its card. `astray_since` is the one that last led play away from the log."""

    def __init__(self, story: Story) -> None:
        self.astray_since: str | None = None
        self._story = story
        self._of_variable: dict[str, str | None] = {}
        self._of_missed_card: dict[str, str | None] = {}

    def set_apart(self, variable: str, card: str | None = None) -> None:
        """It now has another value than in the log: through that card's effect, or else because play went astray."""
        self._of_variable[variable] = card or self.astray_since

    def miss(self, turn: Turn) -> None:
        """Play was astray during this turn, so it may not have spent what the log did."""
        for each in (turn.command, turn.stop):
            if isinstance(each, Choose | records.Said) and (card := self._story.card(each.card)) and card.once:
                self._of_missed_card[card.id] = self.astray_since

    def origin(
        self, step: Step | None, recorded: records.Stop | None, actual: Prompt | None, apart: Collection[str]
    ) -> str | None:
        """None unless an earlier change accounts for the step's decision: in a menu, for each option that differs."""
        if not (step and (decision := step.decision)):
            return None

        def behind(cards: Collection[str | None], *more: Check | None) -> str | None:
            rulings = [each for each in decision.rulings if each.wire.target in cards]
            names = _tested((*more, *(check for each in rulings for check in each.checks)))
            origins = [self._of_variable.get(name) for name in names if name in apart]
            origins += [self._of_missed_card.get(each.wire.target) for each in rulings if each.verdict in OPEN_VERDICTS]
            return next(filter(None, origins), None)

        wanted = offered(recorded) if isinstance(recorded, records.Asked) else [getattr(recorded, "card", "")]
        if isinstance(recorded, records.Asked) and isinstance(actual, Asked):
            differing = {option.card for option in actual.options if option.available}.symmetric_difference(wanted)
            origins = [behind([card], decision.selector) for card in sorted(differing)]
            return origins[0] if origins and all(origins) else None
        taken = [each.wire.target for each in decision.rulings if each.verdict in OPEN_VERDICTS]
        return behind({*wanted, *taken}, decision.selector)


def _tested(checks: Collection[Check | None]) -> Iterator[str]:
    for check in checks:
        parts = check.trace.walk() if check and check.trace else ()
        yield from (part.node.name for part in parts if isinstance(part.node, Variable))
