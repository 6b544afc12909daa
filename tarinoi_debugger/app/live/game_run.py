"""All that one run of a game has told, and the run that the debugger makes of it."""

import time

from tarinoi_debugger.app.opening import OpenProject
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.live import messages
from tarinoi_debugger.session.live.following import Follower
from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.recording import rules_of
from tarinoi_debugger.session.playlog.stored import stored_world
from tarinoi_debugger.story.phrases import shorten

_STALL_SECONDS = 1.0
_MOST_BEHIND = 20_000


class GameRun:
    """What is `told` waits until `digest` plays it. It is all kept, to be played again if the project changes.

    `follower` is None while `opened` is no project that a game plays. `mishap` is the latest thing to tell of the game.
    """

    def __init__(self, header: records.Header, opened: OpenProject) -> None:
        self.header = header
        self.starts = 0
        self.mishap = ""
        self._world = stored_world(header.world, "The log's header")
        self._told: list[messages.FromGame] = []
        self._told_at = time.monotonic()
        self.play_on(opened, as_the_game_does=True)

    def play_on(self, opened: OpenProject, *, as_the_game_does: bool) -> None:
        self.opened, self._taken, self._system_line = opened, 0, False
        self.follower: Follower | None = None
        if opened.story.format.has_plugins:
            if as_the_game_does:
                self.opened = _as_recorded(opened, self.header)
            self.follower = Follower(self.opened.story, self._world, "The game's log", rules_of(self.header))

    @property
    def title(self) -> str:
        engine = shorten((self.header.engine or "").title(), 20)
        return f"the {engine} game" if engine else "the game"

    @property
    def behind(self) -> int:
        return len(self._told) - self._taken if self.follower else 0

    @property
    def full(self) -> bool:
        return self.behind > _MOST_BEHIND

    @property
    def has_news(self) -> bool:
        return bool(self.behind) or self._stalled

    @property
    def _stalled(self) -> bool:
        follower = self.follower
        waiting = follower is not None and follower.after_error and not follower.held
        return waiting and time.monotonic() - self._told_at > _STALL_SECONDS

    def tell(self, message: messages.FromGame) -> None:
        self._told.append(message)
        self._told_at = time.monotonic()
        self.starts += isinstance(message, records.Start)

    def digest(self, seconds: float) -> None:
        """Call it within `follower.at_tip`. Raises `InputError` for a record that cannot be played."""
        assert self.follower
        follower, deadline = self.follower, time.monotonic() + seconds
        while self._taken < len(self._told):
            message = self._told[self._taken]
            self._taken += 1
            if isinstance(message, messages.Message):
                follower.held = isinstance(message, messages.Held) or (
                    follower.held and not isinstance(message, messages.Released)
                )
            else:
                self._note(message)
                follower.take(message)
            if time.monotonic() > deadline and self.behind:
                return
        if self._stalled:
            follower.take(None)
        elif self._system_line:
            follower.sketch()
        elif not follower.held:
            follower.settle()

    def _note(self, record: records.Record) -> None:
        if isinstance(record, records.Stop | records.Next | records.Start):
            self._system_line = isinstance(record, records.Said) and record.card == records.SYSTEM_LINE
        match record:
            case records.Start():
                self.mishap = ""
            case records.Ended(aborted=True):
                self.mishap = "The game has cut this dialogue short."
            case records.Thrown(message, where=where):
                self.mishap = f"The game met an exception{f' at {where}' if where else ''}: {message}"


def _as_recorded(opened: OpenProject, header: records.Header) -> OpenProject:
    if (rules := rules_of(header)) not in opened.project.rule_sets:
        raise InputError(f"this project has no rule set “{shorten(header.rules)}”")
    return opened.under(rules, opened.committed_only or bool(header.committed_only), header.history_store is not False)
