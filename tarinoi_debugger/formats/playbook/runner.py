"""A playbook behind the runner's interface: which moves are legal, questions, and forecasts."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tarinoi_debugger.base.errors import did_you_mean
from tarinoi_debugger.formats.playbook.traversal import PlaybookState, PlaybookTraversal
from tarinoi_debugger.story.commands import Answer, Choose, Move, Next, Reconsider, Start
from tarinoi_debugger.story.evaluation import Question
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Decision, Event, Invalidated, Option, Refused
from tarinoi_debugger.story.replies import Tape
from tarinoi_debugger.story.runner import Host, Pending, Phase, Runner, State, refusal
from tarinoi_debugger.story.values import same, show

if TYPE_CHECKING:
    from tarinoi_debugger.formats.playbook.story import PlaybookStory


class PlaybookRunner(Runner):
    initial = PlaybookState()

    def __init__(self, story: "PlaybookStory") -> None:
        self._story = story

    def step(self, state: State, move: Move, host: Host) -> tuple[State, list[Event]]:
        if reason := refusal(state, move) or self._objection(state, move):
            return state, [Refused(reason)]
        tape, reported = Tape(host), 0
        if (waiting := state.pending) and not isinstance(move, Start):
            # A draw that is reconsidered reads its weights afresh. Nothing but reads came before it.
            if not (isinstance(move, Reconsider) and _is_draw(state)):
                tape = Tape(host, waiting.replies, (move.value,) if isinstance(move, Answer) else None)
                reported = waiting.reported
            state, move = waiting.before, waiting.move
        assert isinstance(state, PlaybookState)
        walk = PlaybookTraversal(self._story, state, tape)
        try:
            self._make(move, walk)
        except Question as question:
            pending = Pending(state, move, tuple(tape.replies), len(walk.events))
            walk.show(Phase.QUESTION, question.prompt)
            return replace(walk.state, pending=pending), walk.events[reported:]
        return walk.state, walk.events[reported:]

    def forecast(self, state: State, spare_host: Callable[[], Host]) -> Decision | None:
        if state.phase not in (Phase.PAUSED, Phase.LINE) and not _is_draw(state):
            return None
        assert isinstance(state, PlaybookState)
        return PlaybookTraversal(self._story, state, spare_host()).forecast()

    def _make(self, move: Move, walk: PlaybookTraversal) -> None:
        if isinstance(move, Start):
            card = self._story.card_id(move.card)
            walk.begin(card, move.seen_as or self._story.nearest_start(card))
        elif isinstance(move, Choose):
            walk.choose(_options(walk.state, move)[0])
        elif isinstance(move, Next) and walk.state.phase is Phase.HALTED:
            walk.play()
        else:
            if isinstance(move, Reconsider):
                walk.events.append(Invalidated())
            walk.leave()

    def _objection(self, state: State, move: Move) -> str:
        if isinstance(move, Start) and self._story.card_id(move.card) not in self._story.nodes:
            return f"There is no card or anchor {move.card}.{did_you_mean(move.card, self._story.playbook.anchors)}"
        if isinstance(move, Choose):
            options = _options(state, move)
            if not (options and options[0].available):
                return f"Card {move.card} is {'ruled out' if options else 'not among the options'}."
        if isinstance(move, Answer) and isinstance(state.prompt, AnswerNeeded) and _is_draw(state):
            arms = state.prompt.choices
            if move.value is not None and not any(same(move.value, arm) for arm in arms):
                listed = ", ".join(map(show, arms))
                return f"Arm {show(move.value)} cannot be drawn. Answer one of {listed}, or null to draw."
        return ""


def _is_draw(state: State) -> bool:
    return isinstance(state.prompt, AnswerNeeded) and bool(state.prompt.shares)


def _options(state: State, choice: Choose) -> list[Option]:
    """Those that the choice may mean, the available ones first."""
    options = state.prompt.options if isinstance(state.prompt, Asked) else ()
    meant = [option for option in options if option.card == choice.card and choice.pin in ("", option.pin)]
    return sorted(meant, key=lambda option: not option.available)
