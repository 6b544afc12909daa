"""Playing a log through its differences, so that it can be written down again as the story plays now."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct

from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.comparing import same_flow
from tarinoi_debugger.session.playlog.reading import PlayLog
from tarinoi_debugger.session.playlog.relocating import relocated
from tarinoi_debugger.session.playlog.replaying import Diverged, Replayer
from tarinoi_debugger.session.playlog.turns import Turn
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.run.script import format_command
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Choose, Move, Next, PickPin, Start
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story

# Lines can lead in a circle.
_MOST_NEW_LINES = 1000


class Accepted(Struct, frozen=True):
    """`losses` tell of each part of the log that `session` does not hold."""

    session: Session
    losses: list[str]


def accept_changes(story: Story, log: PlayLog) -> Accepted:
    """Every recorded start, choice, pin and edit that still fits, however the lines between them have changed."""
    log = relocated(story, log)
    accepter = _Accepter(story, log)
    turns = _last_branch(log.entries)
    if len(turns) < len(log.entries):
        accepter.losses.append("The log goes back in time, and only the branch that it ends on is carried over.")
    accepter.play_through(turns)
    return Accepted(accepter.session, accepter.losses)


def _last_branch(turns: Sequence[Turn]) -> list[Turn]:
    parents: dict[int, int] = {}
    of_command, tip = {0: -1}, -1
    for index, turn in enumerate(turns):
        if isinstance(turn.command, records.GoTo):
            tip = of_command[turn.command.command]
        else:
            parents[index], tip = tip, index
            of_command.setdefault(turn.number, index)
    branch = []
    while tip >= 0:
        branch.append(turns[tip])
        tip = parents[tip]
    return branch[::-1]


def _split(turns: Sequence[Turn], begins: Callable[[Turn], bool]) -> Iterator[list[Turn]]:
    part: list[Turn] = []
    for turn in turns:
        if begins(turn) and part:
            yield part
            part = []
        part.append(turn)
    yield part


def _decides(turn: Turn) -> bool:
    return isinstance(turn.command, Start | Choose | PickPin)


def _interrupts(turn: Turn) -> bool:
    """Whether the user stepped in, so that later answers say nothing of earlier calls."""
    return not (isinstance(turn.command, Next) or (isinstance(turn.command, SetVariable) and turn.command.by_game))


class _Accepter(Replayer):
    def __init__(self, story: Story, log: PlayLog) -> None:
        super().__init__(story, log.world, log.resumed, str(log.path))
        self.losses: list[str] = []

    def play_through(self, turns: Sequence[Turn]) -> None:
        self.session.game = self._answers
        for stretch in _split(turns, _decides):
            self._play_stretch(stretch)
        self.session.game = None

    def _play_stretch(self, turns: list[Turn]) -> None:
        unplayed = []
        for passage in _split(turns, _interrupts):
            # A line added or removed moves the calls after it to another turn.
            self._answers.begin([call for turn in passage for call in turn.calls])
            unplayed += [turn for turn in passage if not self._try(turn)]
        stop = next((turn.stop for turn in reversed(turns) if turn.stop), None)
        for _ in range(_MOST_NEW_LINES):
            if self._shows(stop) or self.session.now.state.phase is not Phase.LINE:
                break
            self._try(Turn(Next(), stop=stop))
        for turn in unplayed:
            if isinstance(turn.command, Start | Choose | PickPin):
                self.losses.append(
                    f"Line {turn.line}: “{format_command(turn.command)}” no longer fits, and is left out."
                )
                return
        if not self._shows(stop) and (unplayed or self.session.now.state.phase is Phase.QUESTION):
            line = (unplayed or turns)[0].line
            self.losses.append(f"Line {line}: play no longer gets to what the log shows from here to the next choice.")

    def _shows(self, stop: records.Stop | None) -> bool:
        return not isinstance(stop, records.Shown | records.Error) or same_flow(stop, self.session.now.state.prompt)

    def _try(self, turn: Turn) -> bool:
        """False if the turn's command cannot be given here."""
        for edit in turn.before:
            self.impose(edit)
        before, command = self.session.now, turn.command
        if isinstance(command, Move | records.Resume):
            with suppress(Diverged):
                self.move(command, turn)
            return self.session.now is not before
        if command and not isinstance(command, records.GoTo) and (objection := self.step(command)):
            self.losses.append(f"Line {turn.line}: an edit is left out. {objection}")
        return True
