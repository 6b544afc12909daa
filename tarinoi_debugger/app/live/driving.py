"""Playing logs in a running game, with no window. What goes wrong with one log is that log's result."""

import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from tarinoi_debugger.app.logs.batch import Batch
from tarinoi_debugger.app.logs.results import LogResult, take_in
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.live import messages
from tarinoi_debugger.session.live.connection import Game, Listener
from tarinoi_debugger.session.live.driving import Drive
from tarinoi_debugger.session.playlog import PlayLog, Replay, replay
from tarinoi_debugger.session.playlog.replaying import Replayer
from tarinoi_debugger.story.story import Story

_POLL_SECONDS = 0.2


class Driver:
    """`patience` is how many seconds the game may take to attach, and to answer a command."""

    def __init__(self, batch: Batch, port: int, patience: float, tell: Callable[[str], object]) -> None:
        self._batch, self._patience, self._tell = batch, patience, tell
        self._caught_up = False
        self._gave_up = False
        self._parting = ""
        self._told: set[str] = set()
        self.listener = Listener(port, self)

    def attached(self, game: Game) -> None:
        self._caught_up = False

    def heard(self, message: messages.FromGame) -> None:
        self._caught_up |= isinstance(message, messages.CaughtUp)

    def left(self, reason: str) -> None:
        self._caught_up, self._parting = False, reason

    def turned_away(self, reason: str) -> None:
        if reason not in self._told:
            self._told.add(reason)
            self._tell(reason)

    def run(self, path: Path) -> LogResult:
        result = LogResult(str(path))
        try:
            log = self._batch.read(path)
            outcome = replay(self._batch.story(log), log)
            if outcome.difference:
                outcome.notes.append("This is the debugger's own replay. The log was not played in the game.")
            else:
                outcome = self._in_game(log, outcome)
            take_in(result, log, outcome)
        except InputError as error:
            result.status, result.error = "unusable", str(error)
        return result

    def _in_game(self, log: PlayLog, replayed: Replay) -> Replay:
        run = replayed.session
        try:
            drive = Drive(run)
            self._play(drive, self._game())
        except InputError as error:
            raise InputError(f"{log.path}: {error}") from error
        notes = [*replayed.notes, *drive.notes]
        if run.branches:
            notes.append("The log goes back in time. Only the branch that it ends on was played in the game.")
        if found := drive.difference:
            found = replace(found, line=_line_of(run.story, log, found.step))
            run.go_to(found.step)
        return Replay(run, found, notes)

    def _game(self) -> Game:
        deadline = time.monotonic() + (0 if self._gave_up else self._patience)
        while not (self.listener.game and self._caught_up):
            if time.monotonic() >= deadline:
                self._gave_up = True
                where = f"{messages.HOST}:{self.listener.port}"
                raise InputError(f"No game attached at {where} in {self._patience:g} seconds. {self._parting}".strip())
            self.listener.poll(_POLL_SECONDS)
        return self.listener.game

    def _play(self, drive: Drive, game: Game) -> None:
        game.answered_at = time.monotonic()
        drive.begin(game)
        while not drive.over:
            self.listener.poll(_POLL_SECONDS)
            if time.monotonic() - game.answered_at > self._patience:
                self.listener.drop(f"It did not answer for {self._patience:g} seconds, and may have frozen.")
            if self.listener.game is not game and not drive.over:
                move = f"move {min(drive.done + 1, drive.total):,} of {drive.total:,}"
                raise InputError(f"The game was lost at {move}. {self._parting}".strip())


def _line_of(story: Story, log: PlayLog, step: int) -> int:
    """The line that says what came of the step."""
    replayer, line = Replayer(story, log.world, log.resumed, str(log.path)), 0
    for turn in log.entries:
        before = replayer.session.now.number
        replayer.play(turn)
        if before < step <= replayer.session.now.number and (turn.stop or not line):
            line = turn.stop_line or turn.line
    return line
