"""A run that follows a game record by record, wherever the game goes."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from tarinoi_debugger.session.live.overruling import as_the_game_did
from tarinoi_debugger.session.live.wording import menu_difference
from tarinoi_debugger.session.playlog import Difference, records
from tarinoi_debugger.session.playlog.differences.effects import as_good_as
from tarinoi_debugger.session.playlog.replaying import Replayer
from tarinoi_debugger.session.playlog.turns import Reaction, Turn
from tarinoi_debugger.session.run.edits import Edit, SetSeen, SetVariable
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.commands import Move, Next
from tarinoi_debugger.story.events import Warned
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import same, show, tidy_value


class Parting(NamedTuple):
    """`expected` is what the debugger would have played, which stays as a branch. `actual` is the game's step."""

    difference: Difference
    expected: Step
    actual: Step


class Follower(Replayer):
    """`tip` is where the game stands. `session.now` is where the user looks, and only moves along if it is the tip.

    Give records within `at_tip`.
    """

    stops_where_the_game_broke = False  # It shows the hang as the game's own step.

    def __init__(self, story: Story, world: FakeWorld, where: str, engine: str | None) -> None:
        super().__init__(story, world, where=where, engine=engine)
        self.tip = self.session.now
        self.partings: list[Parting] = []
        self.held = False
        self._wrote: set[str] = set()  # By the dialogue, in the turn that is open.
        self._meddled = False  # Whether the world was edited during a hold, which no log places exactly.
        self._lost = False  # Whether the game is at a card that the project lacks.
        self._sketched_from: Step | None = None

    @contextmanager
    def at_tip(self) -> Iterator[None]:
        session = self.session
        viewed, tip, game = session.now, self.tip, session.game
        session.stand_at(tip)
        sketch = session.steps[self._sketched_from.number + 1 :] if self._sketched_from else []
        try:
            yield
        finally:
            self.tip, session.game = session.now, game
            if viewed is not tip and viewed not in sketch:
                session.stand_at(viewed)

    def take(self, record: records.Record | None, line: int = 0) -> None:
        if isinstance(record, records.Wrote):
            self._wrote.add(record.variable)
        if self.held and isinstance(record, records.Set | records.MarkSeen):
            self._meddled = True
        if self.held and isinstance(record, records.MarkSeen):
            self._turns.open.after.append(Reaction(SetSeen(record.start, record.card, record.seen)))
        else:
            super().take(record, line)

    def settle(self) -> None:
        """Show what the game has changed between two commands, without waiting for the second."""
        for turn in self._turns.between_commands():
            self.play(turn)

    @property
    def settled(self) -> Step:
        """The last step that is no sketch."""
        return self._sketched_from or self.session.now

    @property
    def after_error(self) -> bool:
        """Only a silence tells that an error was a stall. `take(None)` then says so."""
        return self._turns.open.stop is not None

    def sketch(self, held_at: str | None = None) -> Step | None:
        """Show how far the open turn has come. These steps give way to the real ones when it ends.

        Returns the step that would enter the card, which is not kept.
        """
        self._rub_out()
        session, turn = self.session, self._turns.open
        self._sketched_from = began = session.now
        scratch = Replayer(self._story, began.world)
        scratch.session = session
        command = turn.command or (Next() if began.state.phase is Phase.LINE else None)
        scratch.play(replace(turn, command=command, stop=None))
        ahead = (step for step in session.steps[began.number + 1 :] if not isinstance(step.command, Edit))
        beyond = next(
            (each for each in ahead if each.state.phase is not Phase.PAUSED or each.state.card == held_at), None
        )
        if beyond:
            self._cut_back_to(beyond.parent or began)
        for reaction in turn.after:
            self._impose(reaction.edit)
        session.now.rested = True
        return beyond if beyond and beyond.state.card == held_at else None

    def play(self, *turns: Turn) -> None:
        self._rub_out()
        for turn in turns:
            began, known = self.session.now, len(self.differences)
            super().play(turn)
            if len(self.differences) > known:
                self._overrule(turn, began, self.differences[known])
            elif turn.stop:
                self._lost = False
                self._check_writes(turn)
            if isinstance(turn.command, Move):
                self._wrote, self._meddled = set(), False

    def _rub_out(self) -> None:
        if self._sketched_from:
            self._cut_back_to(self._sketched_from)
            self._sketched_from = None

    def _cut_back_to(self, step: Step) -> None:
        del self.session.steps[step.number + 1 :]
        self.session.now = step

    def _overrule(self, turn: Turn, began: Step, found: Difference) -> None:
        session, expected = self.session, self.session.now
        made = [*takewhile(lambda step: step is not began, expected.backward())][::-1]
        moves = [step for step in made if isinstance(step.command, Move)]
        culprit = next((step for step in moves if step.number >= found.step), None)
        while culprit and culprit.parent and culprit.parent.state.pending and culprit.parent in moves:
            culprit = culprit.parent
        base = culprit.parent if culprit and culprit.parent else expected
        move = culprit.command if culprit else turn.command
        passed = [step.state.card for step in moves if step.state.card and self._story.card(step.state.card)]
        actual = None
        if turn.stop and isinstance(move, Move):
            actual = as_the_game_did(self._story, base, move, turn.stop, self._turns.known, passed)
        if actual:
            session.now = base
            session.add(actual)
        if not (self._meddled or self._lost):
            self._part(
                replace(found, step=session.now.number),
                expected,
                menu_difference(self._story, turn.stop, expected.state),
            )
        self._lost = not actual or isinstance(actual.events[-1], Warned)
        self._astray, self._owed_answer, self._detour = False, False, None

    def _check_writes(self, turn: Turn) -> None:
        session, expected = self.session, self.session.now
        for name in sorted(self._wrote):
            ours, theirs = session.value(name), tidy_value(self._turns.known[name])
            if same(ours, theirs):
                continue
            self._impose(SetVariable(name, theirs, by_game=True))
            session.now.rested = True
            if not (as_good_as(ours, theirs) or self._meddled or self._lost or turn.before or turn.after):
                sides = f"{name} set to {show(theirs)}", show(ours)
                self._part(Difference(session.now.number, turn.stop_line, expected.state.card, *sides, ""), expected)

    def _part(self, found: Difference, expected: Step, sentence: str = "") -> None:
        sentence = sentence or f"In the game comes {found.recorded}, but the debugger expected {found.actual}."
        sentence = f"{sentence} {found.cause}".strip()
        self.partings.append(Parting(replace(found, message=sentence), expected, self.session.now))
        self.session.changes.setdefault(self.session.now, []).append("The game went another way")
