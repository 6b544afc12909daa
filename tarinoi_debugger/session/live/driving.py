"""Playing a run in a game, and telling where the game does something else."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tarinoi_debugger.session.live import messages
from tarinoi_debugger.session.live.orders import Passage, passages
from tarinoi_debugger.session.live.wording import menu_difference
from tarinoi_debugger.session.playlog import Difference, records
from tarinoi_debugger.session.playlog.differences.comparing import changes, in_words, name_card, same_flow
from tarinoi_debugger.session.playlog.differences.effects import as_good_as
from tarinoi_debugger.session.playlog.replaying import deciding_step
from tarinoi_debugger.session.playlog.writing import shown
from tarinoi_debugger.session.run.edits import Edit
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.events import AnswerNeeded, Ended
from tarinoi_debugger.story.phrases import full_stop, shorten
from tarinoi_debugger.story.values import show

if TYPE_CHECKING:
    from tarinoi_debugger.session.live.connection import Game, Reply

_MOST_SYSTEM_LINES = 100
_MOST_NOTES = 200


class Drive:
    """It stops at the first difference. Raises `InputError` if no game could play the run."""

    def __init__(self, run: Session) -> None:
        self.difference: Difference | None = None
        self.notes: dict[str, None] = {}
        self.begun = self.over = False
        self.done = 0
        self._story = run.story
        self._apart: set[str] = set()
        self._passages = passages(run)
        self.total = len(self._passages) - 1
        self._finished: Callable[[], object] = lambda: None

    def begin(self, game: "Game", finished: Callable[[], object] = lambda: None) -> None:
        self.begun, self._finished = True, finished
        game.order(messages.Abort())  # What the game does as a visit ends must not undo the world that follows.
        self._play(game)

    def stop(self, game: "Game") -> None:
        """Leave the game where it is, with its own functions answering again."""
        self.over = True
        game.order(messages.Answers([]))

    def _play(self, game: "Game") -> None:
        passage = self._passages[self.done]
        for order in passage.before:
            game.order(order, partial(self._prepared, order))
        if passage.move:
            game.order(passage.move, partial(self._moved, game, passage, 0))
        else:
            game.order(messages.Answers([]), lambda _reply: self._finish())

    def _finish(self) -> None:
        if not self.over:
            self.over = True
            self._finished()

    def _note(self, sentence: str) -> None:
        self.notes[sentence if len(self.notes) < _MOST_NOTES else "Further notes are not listed."] = None

    def _prepared(self, order: messages.Order, reply: "Reply") -> None:
        if reply.refusal:
            what = f"set {order.variable}" if isinstance(order, messages.Set) else "take a seen set or an answer"
            self._note(full_stop(f"The game would not {what}: {reply.refusal}"))

    def _moved(self, game: "Game", passage: Passage, dismissed: int, reply: "Reply") -> None:
        if self.over:
            return
        for record in reply.caused:
            if isinstance(record, records.Thrown):
                self._note(
                    f"The game met an exception at step {passage.steps[0].number}: {shorten(record.message or '', 200)}"
                )
        stop, expected = _outcome(reply.caused), passage.steps[-1].state.prompt
        if isinstance(stop, records.Said) and stop.card == records.SYSTEM_LINE and dismissed < _MOST_SYSTEM_LINES:
            game.order(messages.Next(), partial(self._moved, game, passage, dismissed + 1))
            return
        if reply.refusal:
            self._differ(passage, None, f"a refusal: {reply.refusal.rstrip('.')}")
        elif expected is None or isinstance(expected, AnswerNeeded):
            self._note(f"The run stops inside a move, at step {passage.steps[-1].number}. The game finished that move.")
        elif stop is None:
            if not (isinstance(expected, Ended) and expected.stalled):
                self._differ(passage, None, "nothing at all")
        elif same_flow(stop, expected):
            for change in changes(stop, expected):
                self._note(f"Since the game's copy was made: {change}")
            self._compare_writes(passage, reply.caused)
        else:
            self._differ(passage, stop, in_words(self._story, stop))
        if self.difference:
            game.order(messages.Answers([]), lambda _reply: self._finish())
        else:
            self.done += 1
            self._play(game)

    def _compare_writes(self, passage: Passage, caused: Sequence[records.Record]) -> None:
        """Only a variable's first wrong value is told, since the later ones follow from it."""
        if any(isinstance(step.command, Edit) for step in passage.steps):
            return
        last, wrote = passage.steps[-1], {}
        for record in caused:
            if isinstance(record, records.Wrote):
                wrote[record.variable] = record.value
            elif isinstance(record, records.Called):
                wrote.update(record.writes or {})
        for name, theirs in wrote.items():
            if name not in self._apart and not as_good_as(ours := last.world.value(name, self._story), theirs):
                self._apart.add(name)
                self._note(
                    f"By step {last.number} the game has set {name} to {show(theirs)}, and the run to {show(ours)}."
                )

    def _differ(self, passage: Passage, stop: records.Stop | None, actual: str) -> None:
        last = passage.steps[-1]
        step = (stop and deciding_step(passage.steps[::-1], stop)) or passage.steps[0]
        card = step.decision.card if step.decision else step.state.card
        expected = in_words(self._story, shown(last.state.prompt)) if last.state.prompt else "play going on"
        place = f", at {name_card(self._story, card)}" if card else ""
        contrast = menu_difference(self._story, stop, last.state)
        message = f"Step {step.number}{place}. " + (
            contrast or f"The run has {expected}, but in the game comes {actual}."
        )
        self.difference = Difference(step.number, 0, card, expected, actual, message)


def _outcome(caused: Sequence[records.Record]) -> records.Stop | None:
    """What was shown first, since a game may itself go on from there. An error counts only if nothing was."""
    stops = [each for each in caused if isinstance(each, records.Stop) and not getattr(each, "aborted", False)]
    return next((each for each in stops if isinstance(each, records.Shown)), stops[-1] if stops else None)
