"""Attaching to a running game, or to its growing log: following it, holding it and giving it the user's commands."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tarinoi_debugger.app.live.game_run import GameRun
from tarinoi_debugger.app.opening import OpenProject
from tarinoi_debugger.app.playing.play import Play
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.debug.breakpoints import BreakpointHit
from tarinoi_debugger.session.live import messages
from tarinoi_debugger.session.live.driving import Drive
from tarinoi_debugger.session.live.following import Follower
from tarinoi_debugger.session.live.holding import HoldJudge, hold_order
from tarinoi_debugger.session.live.orders import orders_for
from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.run.edits import Command
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.phrases import full_stop
from tarinoi_debugger.story.values import same

if TYPE_CHECKING:
    from tarinoi_debugger.session.live.connection import Game, Listener, Reply
    from tarinoi_debugger.session.live.growing_log import GrowingLog

_READING_SECONDS = 0.01
_DIGESTING_SECONDS = 0.06
_VARIABLES_AN_ORDER = 1000


class Attachment:
    """Nothing happens by itself: call `poll` often, and `digest` whenever there is `news` and time to show it.

    `run` outlasts the connection, so that the user can go on looking. `held_at` is the card at which the game is
    held for the user, and `hit` the breakpoint, unless they stepped there. `drive` is the latest run played in it.
    """

    def __init__(self, play: Play, opened: Callable[[], OpenProject], tell: Callable[[str], object]) -> None:
        self.listener: Listener | None = None
        self.log: GrowingLog | None = None
        self.run: GameRun | None = None
        self.drive: Drive | None = None
        self.held_at: str | None = None
        self.hit: BreakpointHit | None = None
        self.trouble = ""
        self._play, self._opened, self._tell = play, opened, tell
        self._told = ""
        self._forget_game()
        play.running_game = self

    def _forget_game(self) -> None:
        self._changed = True
        self._begun = self._caught_up = self._stepping = False
        self._hold: str | None = None
        self.held_at = self.hit = None
        self._holds_sent = messages.HoldAt([])
        self._judge = HoldJudge()
        self._looked_at_start = -1
        self._users_sets: list[messages.Set] = []  # Sent, and not yet answered.

    @property
    def game(self) -> "Game | None":
        """The game, once it can be given commands."""
        return self.listener.game if self.listener and self._caught_up else None

    @property
    def follower(self) -> Follower | None:
        return self.run.follower if self.run else None

    @property
    def live(self) -> bool:
        """Whether more may yet be added to `run`."""
        return self._begun

    @property
    def news(self) -> bool:
        return self._changed or (self.run is not None and self.run.has_news)

    @property
    def urgent(self) -> bool:
        """The game is held, and waits to hear whether that was wanted."""
        return self._hold is not None and self.held_at is None

    def listen(self, port: int) -> None:
        from tarinoi_debugger.session.live.connection import Listener

        listener = Listener(port, self)
        self.stop()
        self.listener = listener

    def follow_log(self, path: Path) -> None:
        from tarinoi_debugger.session.live.growing_log import GrowingLog

        self.stop()
        self.log = GrowingLog(path)

    def stop(self) -> None:
        if self.listener:
            self.listener.close()
        self._end_run()
        self.listener = self.log = self.drive = None
        self.trouble = ""

    def poll(self) -> None:
        deadline = time.monotonic() + _READING_SECONDS
        while self.listener and not (self.run and self.run.full) and time.monotonic() < deadline:
            if not self.listener.poll():
                break
        if self.log and not (self.run and self.run.full):
            try:
                for message in self.log.read():
                    self.heard(message)
            except InputError as error:
                self._fail(error)
        self._steer()

    def digest(self) -> None:
        """Bring the game's run up to date, or as near as a moment allows."""
        self._changed = False
        if not (self.run and (follower := self.follower)):
            return
        try:
            with follower.at_tip():
                self.run.digest(_DIGESTING_SECONDS)
                if self._hold and not self.run.behind:
                    self._consider_hold(follower, self._hold)
                elif not self._holds_sent.all:
                    self._judge.begin_at(follower.settled)
        except InputError as error:
            self._fail(error)
        self._steer()

    def play_on(self, opened: OpenProject, *, as_the_game_does: bool) -> None:
        """The project was read again, or another was opened."""
        if self.run:
            self.run.play_on(opened, as_the_game_does=as_the_game_does)
            self._changed, self._looked_at_start = True, -1

    def play_in_game(self, run: Session) -> None:
        """Now, or as soon as a game attaches. Raises `InputError` if no game could play the run."""
        drive = Drive(run)
        self.stop_driving()
        self.drive, self._changed = drive, True

    def stop_driving(self) -> None:
        if self.drive and self.drive.begun and not self.drive.over and self.game:
            self.drive.stop(self.game)
        self.drive, self._changed = None, True

    def release(self, *, step: bool = False) -> None:
        """With `step`, the game is held again at the next card."""
        if self.game and self._hold:
            self._hold = self.held_at = self.hit = None
            self._changed, self._stepping = True, step
            self._steer()
            self.game.order(messages.Release(), self._answered)

    def owns(self, session: Session) -> bool:
        follower = self.follower
        return follower is not None and follower.session is session and (self.live or self.news)

    def takes(self, commands: Sequence[Command], *, single: bool) -> bool:
        follower, game = self.follower, self.game
        if not (follower and game and follower.session.now is follower.tip):
            return False
        orders = orders_for(follower.session, commands)
        if orders is None:
            return False
        if self.drive and not self.drive.over:
            self._tell("A run is being played in the game. Stop that first.")
        elif self.held_at and orders == [messages.Next()]:
            self.release(step=single)
        else:
            if not self.drive or not self.drive.difference:
                self.drive = None
            self._stepping = single
            self._steer()
            for order in orders:
                if isinstance(order, messages.Set):
                    self._users_sets.append(order)
                game.order(order, partial(self._carried_out, order))
        return True

    def attached(self, game: "Game") -> None:
        self._changed, self.trouble = True, ""

    def heard(self, message: messages.FromGame) -> None:
        if isinstance(message, records.Header):
            self.run, self._begun = GameRun(message, self._opened()), True
            self._changed = True
            return
        if not (self.run and self._begun):
            raise InputError("it does not begin with the header of a play log")
        if isinstance(message, records.Set) and any(
            each.variable == message.variable and same(each.value, message.value) for each in self._users_sets
        ):
            message = replace(message, by_user=True)
        self.run.tell(message)
        if isinstance(message, messages.CaughtUp):
            self._caught_up = self._changed = True
        elif isinstance(message, messages.Held | messages.Released):
            self._hold, self.held_at, self.hit = getattr(message, "card", None), None, None
            self._changed = True

    def left(self, reason: str) -> None:
        if self.drive and self.drive.begun and not self.drive.over:
            self.drive, reason = None, reason or "The game left while a run was being played in it."
        self.trouble = reason
        self._end_run()

    def turned_away(self, reason: str) -> None:
        if reason != self._told:  # It tries again every second.
            self._told = reason
            self._tell(reason)

    def _end_run(self) -> None:
        if self.run and self._begun:
            self.run.tell(messages.Released())
        self._forget_game()

    def _fail(self, error: InputError) -> None:
        reason = full_stop(str(error))
        if self.listener:
            self.listener.drop(f"The game was disconnected: {reason}")
        elif self.log:
            reason = reason if str(self.log.path) in reason else f"{self.log.path}: {reason}"
            self.stop()
            self.trouble = f"The log is no longer followed. {reason}"

    def _carried_out(self, order: messages.Order, reply: "Reply") -> None:
        self._users_sets = [each for each in self._users_sets if each is not order]
        self._answered(reply)

    def _answered(self, reply: "Reply") -> None:
        if reply.refusal:
            self._tell(full_stop(f"The game refused: {reply.refusal}"))
        if not self._hold and self.game and not self.game.busy:
            self._stepping = False

    def _consider_hold(self, follower: Follower, card: str) -> None:
        entering = follower.sketch(card)
        if self.held_at is None:
            self.hit = self._judge.hit(self._play.breakpoints, follower.session, follower.settled, card, entering)
            if self.hit or self._stepping:
                self.held_at, self._stepping = card, False
            else:
                self.release()

    def _steer(self) -> None:
        """Send the game whatever it does not know yet of the user's wishes."""
        if not ((game := self.game) and self.run):
            return
        drive = self.drive if self.drive and not self.drive.over else None
        holds = messages.HoldAt([]) if drive or not self.follower else hold_order(self._play.breakpoints)
        holds.all |= self._stepping
        if holds != self._holds_sent:
            self._holds_sent = holds
            game.order(holds, partial(self._warn, "Breakpoints do not hold this game"))
        if drive and not drive.begun:
            drive.begin(game, lambda: setattr(self, "_changed", True))
        elif not drive and self.follower and self._looked_at_start != self.run.starts and not game.busy:
            self._looked_at_start, names = self.run.starts, list(self.run.opened.story.variables)
            for first in range(0, len(names), _VARIABLES_AN_ORDER):
                game.order(messages.Look(names[first : first + _VARIABLES_AN_ORDER]))

    def _warn(self, what: str, reply: "Reply") -> None:
        if reply.refusal:
            self._tell(full_stop(f"{what}: {reply.refusal}"))
