"""Tarinoi's traversal behind the runner's interface: which moves are legal, questions, and forecasts."""

from collections.abc import Callable

from msgspec.structs import replace

from tarinoi_debugger.formats.tarinoi.rules.exits import Exits
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS
from tarinoi_debugger.formats.tarinoi.rules.traversal import TarinoiState, Traversal, overrule
from tarinoi_debugger.story.commands import Answer, Choose, Move, Next, PickPin, Reconsider, Start
from tarinoi_debugger.story.evaluation import Question
from tarinoi_debugger.story.events import (
    Asked,
    Decision,
    Event,
    Invalidated,
    Option,
    PinNeeded,
    Refused,
    Ruling,
    Verdict,
)
from tarinoi_debugger.story.graph import DECORATIONS
from tarinoi_debugger.story.phrases import of_engine
from tarinoi_debugger.story.replies import Tape
from tarinoi_debugger.story.runner import Host, Pending, Phase, Runner, State, refusal
from tarinoi_debugger.story.story import Story


class TarinoiRunner(Runner):
    initial = TarinoiState()

    def __init__(self, story: Story) -> None:
        self._story = story
        self.skipping = of_engine(story, "The plugins skip this card and go on along its wires")
        self._exits = Exits(story)
        self._walk = RULE_SETS[story.rules].traversal
        self._menu: tuple[Asked | None, dict[str, Option]] = None, {}

    def step(self, state: State, move: Move, host: Host) -> tuple[State, list[Event]]:
        if reason := refusal(state, move) or self._objection(state, move):
            return state, [Refused(reason)]
        if (waiting := state.pending) and not isinstance(move, Start):
            tape = Tape(host, waiting.replies, (move.value,) if isinstance(move, Answer) else None)
            state, move, reported = waiting.before, waiting.move, waiting.reported
        else:
            tape, reported = Tape(host), 0
        assert isinstance(state, TarinoiState)
        walk = self._walk(self._story, self._exits, state, tape)
        try:
            self._make(move, walk)
        except Question as question:
            pending = Pending(state, move, tuple(tape.replies), len(walk.events))
            walk.show(Phase.QUESTION, question.prompt)
            return replace(walk.state(), pending=pending), walk.events[reported:]
        return walk.state(), walk.events[reported:]

    def forecast(self, state: State, spare_host: Callable[[], Host]) -> Decision | None:
        pending = state.pending or Pending(state, Next(), (), 0)
        before, move = pending.before, pending.move
        assert isinstance(before, TarinoiState)
        if refusal(before, move) or isinstance(move, Start | Choose) or before.opening:
            return None

        def decide(assume: bool) -> tuple[Decision, Traversal]:
            walk = self._walk(self._story, self._exits, before, Tape(spare_host(), pending.replies), assume)
            self._prepare(move, walk)
            return walk.decide(self._story[before.card or ""])[0], walk

        hopeful, walk = decide(True)
        if not walk.open_questions:
            return hopeful
        # A verdict is certain if it is the same whether every open condition passes or none does.
        questions = " and ".join(dict.fromkeys(walk.open_questions.values()))
        rulings = tuple(
            _certain(high, low, f"It depends on the answer to {questions}.", walk)
            for high, low in zip(hopeful.rulings, decide(False)[0].rulings, strict=True)
        )
        return replace(hopeful, rulings=rulings)

    def _make(self, move: Move, walk: Traversal) -> None:
        if type(move) is Start:
            walk.begin(self._story[move.card], move.seen_as or self._story.nearest_start(move.card))
        elif type(move) is Choose:
            walk.choose(self._story[move.card])
        else:
            self._prepare(move, walk)
            walk.leave()

    def _prepare(self, move: Move, walk: Traversal) -> None:
        if type(move) is PickPin:
            walk.pin = move.pin
        elif type(move) is Reconsider and walk.phase is Phase.MENU:
            walk.keeps_menu = True
            walk.events.append(Invalidated())

    def _objection(self, state: State, move: Move) -> str:
        if type(move) is Start:
            card = self._story.card(move.card)
            if card is None:
                return f"There is no card {move.card}."
            if card.kind in DECORATIONS:
                return f"Card {move.card} is a note or a backdrop, which is never played."
        elif type(move) is Choose and isinstance(state.prompt, Asked):
            option = self._options(state.prompt).get(move.card)
            if option is None or not option.available:
                return f"Card {move.card} is {'ruled out' if option else 'not among the options'}."
        elif type(move) is PickPin and isinstance(state.prompt, PinNeeded) and move.pin not in state.prompt.pins:
            return f"There is no pin “{move.pin}”. Pick one of: {', '.join(state.prompt.pins)}."
        return ""

    def _options(self, menu: Asked) -> dict[str, Option]:
        """The last menu stays indexed, since a search tries each of its options in turn."""
        indexed, options = self._menu
        if indexed is not menu:
            options = {option.card: option for option in reversed(menu.options)}
            self._menu = menu, options
        return options


def _certain(high: Ruling, low: Ruling, note: str, walk: Traversal) -> Ruling:
    waits = any(check.trace is None and check.expression in walk.open_questions for check in high.checks)
    settled = high.verdict is low.verdict and high.verdict is not Verdict.UNKNOWN
    if settled and (not waits or high.verdict is Verdict.CONDITION_FALSE):
        return high
    return overrule(high, Verdict.UNKNOWN, note)
