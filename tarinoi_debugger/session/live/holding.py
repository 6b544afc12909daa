"""Which of the user's breakpoints hold a running game, and whether a hold is one of them."""

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.debug.breakpoints import BreakpointHit, Breakpoints, On
from tarinoi_debugger.session.live import messages
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Move


def hold_order(breakpoints: Breakpoints) -> messages.HoldAt:
    """A game can hold only at a card. For a variable or a function it holds at each, and most holds are let go."""
    enabled = [each for each in breakpoints if each.enabled]
    cards = [each.target for each in enabled if each.on is On.CARD]
    return messages.HoldAt(cards, any(each.on in (On.VARIABLE, On.FUNCTION) for each in enabled))


class HoldJudge:
    """It remembers how far it has looked, so that one change holds the game once."""

    def __init__(self) -> None:
        self._since = 0
        self._judged: set[tuple[BreakpointHit, str | None]] = set()

    def begin_at(self, step: Step) -> None:
        self._since, self._judged = step.number, set()

    def hit(
        self, breakpoints: Breakpoints, run: Session, settled: Step, card: str, entering: Step | None
    ) -> BreakpointHit | None:
        """The steps after `settled` will be played again. `entering` is the card's own step, if it can be foreseen."""
        changes = Breakpoints(each for each in breakpoints if each.on in (On.VARIABLE, On.FUNCTION))
        moves = (step for step in run.steps[self._since + 1 : run.now.number + 1] if isinstance(step.command, Move))
        hits = [(hit, step) for step in moves if (hit := changes.hit(run, step))]
        new = next((hit for hit, step in hits if (hit, step.state.card) not in self._judged), None)
        self._since = settled.number
        self._judged = {(hit, step.state.card) for hit, step in hits if step.number > settled.number}
        if (found := breakpoints.get(On.CARD, card)) and found.enabled:
            try:
                if breakpoints.holds(found, run, entering or run.now):
                    return BreakpointHit(found)
            except InputError as error:
                return BreakpointHit(found, str(error))
        return new
