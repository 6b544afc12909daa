"""Records gathered into turns: a command, the world's answers, and what was then shown."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieSet

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.stored import stored_world
from tarinoi_debugger.session.run.edits import Command, Edit, ForgetSeen, LoadWorld, SetSeen, SetStub, SetVariable
from tarinoi_debugger.session.world.fake_world import FakeWorld, Stub
from tarinoi_debugger.session.world.world_file import world_from_json
from tarinoi_debugger.story.commands import Choose, Move, Next, PickPin, Reconsider, Start
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.phrases import leaf
from tarinoi_debugger.story.values import Value, bare_value, is_number, same, tidy_value

_NEXT = Next()
_NONE: list[Any] = []
_MOST_TROUBLES = 20  # In one turn. A broken script may fail in every frame.


class Reaction(Struct, gc=False):
    """The game's `edit` within a turn, after so many `writes` of its variable. `call` counts to one just before it."""

    edit: SetVariable | SetSeen
    call: int = 0
    writes: int = 0


class Turn(Struct, gc=False):
    """`line` is the command's line and `stop_line` the stop's; `number` counts the file's commands up to this one.

    The game made the `before` edits ahead of the command, and each of `after` in reaction to it.
    `first_reads` are variables that the log had said nothing of. With no `stop`, it does not say what came of the turn.
    `written` is where the turn left each variable that it wrote. `troubles` are its errors, with their lines.
    It is `aborted` if the game ended the visit, or `abandoned` if it began another, before anything was shown.
    """

    command: Command | records.Resume | records.GoTo | None = None
    line: int = 0
    number: int = 0
    seen: list[str] | None = None
    first_reads: list[SetVariable] = []
    before: list[Edit] = []
    after: list[Reaction] = []
    calls: list[records.Called] = []
    stop: records.Stop | None = None
    stop_line: int = 0
    written: dict[str, Value] | None = None
    troubles: tuple[tuple[int, records.Thrown | records.Error], ...] = ()
    system_line: bool = False
    aborted: bool = False
    abandoned: bool = False

    @property
    def last_line(self) -> int:
        return max(self.line, self.stop_line, *(line for line, _ in self.troubles))

    @property
    def decides(self) -> bool:
        return isinstance(self.command, Start | Choose | PickPin)

    @property
    def interrupts(self) -> bool:
        """Whether the user stepped in, so that later answers say nothing of earlier calls."""
        return not (isinstance(self.command, Next) or (isinstance(self.command, SetVariable) and self.command.by_game))


def starting_world(world: FakeWorld, turns: Iterable[Turn]) -> FakeWorld:
    """A whole log tells how the game began: by each variable's first read, and each dialogue's first seen set."""
    variables, seen, started = world.variables, world.seen, set()
    for turn in turns:
        for read in turn.first_reads:
            variables = variables.insert(read.name, read.value)
        if isinstance(turn.command, Start) and (owner := turn.command.seen_as or turn.command.card) not in started:
            started.add(owner)
            seen = seen.insert(owner, HashTrieSet(turn.seen)) if turn.seen else seen
    return replace(world, variables=variables, seen=seen)


class Turns:
    """Takes records one at a time. A turn is handed on as soon as it is complete, and never changes afterwards."""

    def __init__(self, world: FakeWorld, where: str = "") -> None:
        self._where = where
        self._turns: list[Turn] = []
        self._open = Turn()
        self._commands = 0
        self.known: dict[str, Value] = dict(world.variables.items())
        self._touched: set[str] = set()
        self._unbound: set[str] = set()
        self._system_line = False
        self._writes: Counter[str] = Counter()
        self._written_since_call: set[str] = set()
        self._thrown: records.Thrown | None = None  # Since the command, with no sign of life after it.
        self._shows_lines = False

    def add(self, record: records.Record, line: int = 0) -> list[Turn]:
        self._turns = []
        looked = isinstance(record, records.Read) and record.looked
        if (looked and self._open.stop) or (
            self._open.aborted and (looked or isinstance(record, records.Set | records.MarkSeen))
        ):
            self._close()
        turn = self._open
        match record:
            case records.Next():
                if self._system_line:
                    self._system_line = False
                else:
                    self._begin(_NEXT, line)
            case records.Said(card=records.SYSTEM_LINE):
                self._system_line, turn.system_line, self._thrown = True, True, None
            case records.Ended(aborted=True):
                # The turn stays open, since Godot's walk goes on after an abort and may yet show something.
                turn.aborted, self._system_line = bool(turn.command and not turn.stop), False
                if not turn.aborted:
                    self._close()
            case records.Said() | records.Asked() | records.Ended() | records.PinNeeded() | records.Halted():
                self._stop(record, line)
            case records.Choose(card, pin):
                self._begin(Choose(card, pin or ""), line)
            case records.Called():
                self._call(record, line)
            case records.Read(variable, value):
                self._observe(variable, tidy_value(value))
                if not looked:  # Or else it was an attached debugger that asked, and not the dialogue.
                    self._touched.add(variable)
            case records.Wrote(variable, value):
                self._note_write(variable, value)
                self._writes[variable] += 1
                self._written_since_call.add(variable)
            # After an error the step is over, though its turn is still open.
            case records.Set(variable, value, by_game=True) if not turn.stop and (
                turn.command or turn.calls or self._touched
            ):
                self._game_set(variable, tidy_value(value), by_user=bool(record.by_user))
            case records.Set(variable, value, by_game, assumed):
                self.known[variable] = value
                edit = SetVariable(variable, tidy_value(value), bool(by_game), bool(assumed), bool(record.by_user))
                self._edit(edit, line)
            case records.MarkSeen(start, card, seen) if turn.command and not turn.stop and self._shows_lines:
                turn.after.append(Reaction(SetSeen(start, card, seen)))  # The game is held.
            case records.Start(card, seen, seen_as):
                turn.abandoned = bool(turn.command and not turn.stop)
                self._begin(Start(card, seen_as if seen is None else seen_as or card), line)
                self._open.seen = seen
            case records.Pin(pin, assumed):
                self._begin(PickPin(pin, bool(assumed)), line)
            case records.Unbound(function) if function not in self._unbound:
                self._unbound.add(function)
                turn.before.append(SetStub(function, Stub(unbound=True)))
            case records.Error() | records.Thrown() | records.Hung():
                self._trouble(record, line)
            case _:
                self._add_debuggers(record, line)
        return self._turns

    @property
    def open(self) -> Turn:
        """The turn that is not complete yet."""
        return self._open

    def between_commands(self) -> list[Turn]:
        """The changes that the game has made since the last turn, if no command has followed them."""
        turn = self._open
        waiting = (turn.before or turn.first_reads) and not (turn.command or turn.calls or self._system_line)
        return self.finish() if waiting else []

    def finish(self) -> list[Turn]:
        self._turns = []
        self._close()
        return self._turns

    def _trouble(self, record: records.Error | records.Thrown | records.Hung, line: int) -> None:
        turn = self._open
        if not isinstance(record, records.Hung) and len(turn.troubles) < _MOST_TROUBLES:
            turn.troubles += ((line, record),)
        if isinstance(record, records.Thrown):
            self._thrown = record if turn.command or record.function else None
        elif isinstance(record, records.Hung):
            if not turn.stop:
                self._stop(record, line)
        elif turn.command:
            turn.stop, turn.stop_line, turn.aborted = record, line, False

    def _add_debuggers(self, record: records.Record, line: int) -> None:
        where = f"{self._where}, line {line}"
        match record:
            case records.Paused() | records.AnswerNeeded():
                self._stop(record, line)
            case records.Resume():
                self._begin(record, line)
            case records.Reconsider():
                self._begin(Reconsider(), line)
            case records.Stub(function, stub, assumed):
                stubs = world_from_json({"stubs": {function: stub}}, where).stubs
                self._edit(SetStub(function, stubs.get(function), bool(assumed)), line)
            case records.MarkSeen(start, card, seen):
                self._edit(SetSeen(start, card, seen), line)
            case records.ForgetSeen(start):
                self._edit(ForgetSeen(start), line)
            case records.LoadWorld(world, name):
                self._edit(LoadWorld(stored_world(world, where), name or ""), line)
            case records.GoTo(command):
                if command > self._commands:
                    raise InputError(f"{where}: it goes to command {command}, but only {self._commands} come before.")
                self._close()
                self._turns.append(Turn(record, line))

    def _begin(self, command: Command | records.Resume, line: int) -> None:
        if self._open.command:
            self._close()
        elif not (self._open.calls or self._open.written):
            self._touched = set()  # Reads alone are no part of the command: the game itself may have made them.
        self._commands, self._thrown = self._commands + 1, None
        self._open.command, self._open.line, self._open.number = command, line, self._commands

    def _edit(self, edit: Edit, line: int) -> None:
        self._begin(edit, line)
        self._close()

    def _stop(self, stop: records.Stop, line: int) -> None:
        turn = self._open
        if turn.command is None:
            turn.command, turn.line = _NEXT, line
        turn.stop, turn.stop_line, turn.aborted = stop, line, False
        self._shows_lines = True
        self._close()

    def _close(self) -> None:
        turn = self._open
        if self._thrown and not self._thrown.function and isinstance(turn.command, Move) and not turn.stop:
            # A plugin goes on after one of the game's functions fails, but not after a failure of its own.
            turn.stop, turn.stop_line, turn.aborted = records.Hung(t=self._thrown.t), turn.troubles[-1][0], False
        if turn.command or turn.before or turn.first_reads or turn.troubles:
            # Most turns have none of these, and a long log would keep four empty lists for each.
            turn.first_reads, turn.before = turn.first_reads or _NONE, turn.before or _NONE
            turn.after, turn.calls = turn.after or _NONE, turn.calls or _NONE
            self._turns.append(turn)
        self._open, self._system_line, self._thrown = Turn(), False, None
        if self._touched:
            self._touched, self._writes, self._written_since_call = set(), Counter(), set()

    def _call(self, call: records.Called, line: int) -> None:
        if call.function == DRAW and isinstance(call.result, str):
            call.result = bare_value(call.result.strip())
            if not is_number(call.result):
                raise InputError(f'{self._where}, line {line}: a draw\'s "result" must be the number of an arm.')
        if (thrown := self._thrown) and thrown.function and leaf(thrown.function) == leaf(call.function):
            call.failure = call.failure or thrown.message
        self._open.calls.append(call)
        self._written_since_call.clear()
        self._thrown = None
        for variable, value in (call.writes or {}).items():
            self._note_write(variable, value)
        if call.function in self._unbound:
            self._unbound.remove(call.function)
            self._open.before.append(SetStub(call.function, None))

    def _note_write(self, variable: str, value: Value) -> None:
        if self._open.written is None:
            self._open.written = {}
        self._open.written[variable] = tidy_value(value)
        self.known[variable] = value
        self._touched.add(variable)

    def _observe(self, variable: str, value: Value) -> None:
        # Only a surprise is imposed on the replay. Imposing every read would undo an edit to the dialogue's effects.
        if variable not in self.known:
            self._open.first_reads.append(SetVariable(variable, value, by_game=True))
        elif not same(self.known[variable], value):
            self._game_set(variable, value)
        self.known[variable] = value

    def _game_set(self, variable: str, value: Value, *, by_user: bool = False) -> None:
        """Until the turn has used the variable, it makes no difference to change it ahead of the command."""
        turn, edit = self._open, SetVariable(variable, value, by_game=True, by_user=by_user)
        if variable in self._touched and (turn.command or turn.calls):
            call = 0 if variable in self._written_since_call else len(turn.calls)
            turn.after.append(Reaction(edit, call, self._writes[variable]))
            self._note_write(variable, value)
        else:
            turn.before.append(edit)
        self.known[variable] = value
