"""Playing a log on a story, and telling where the two part."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.answers import RecordedAnswers
from tarinoi_debugger.session.playlog.comparing import changes, in_words, name_card, offered, paired_options, same_flow
from tarinoi_debugger.session.playlog.reading import PlayLog
from tarinoi_debugger.session.playlog.relocating import relocated
from tarinoi_debugger.session.playlog.save import Resumed, resume
from tarinoi_debugger.session.playlog.turns import Turn, Turns
from tarinoi_debugger.session.playlog.writing import shown
from tarinoi_debugger.session.run.edits import Command, Edit, SetSeen, SetVariable
from tarinoi_debugger.session.run.script import format_command
from tarinoi_debugger.session.run.session import Session, past_silent_cards
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.world_file import mistyped
from tarinoi_debugger.story.commands import Answer, Choose, Move, Next, PickPin, Reconsider, Start
from tarinoi_debugger.story.events import OPEN_VERDICTS, AnswerNeeded, Asked, Called, Ended, refusal_in
from tarinoi_debugger.story.phrases import call_text, leaf
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import same, show, tidy_value

_NEXT = Next()
_TURNS_A_REPORT = 256
_MOST_NOTES = 200
_MOST_NEW_LINES = 1000  # Lines can lead in a circle.
_Part = TypeVar("_Part")


class Difference(Struct, frozen=True):
    """`step` made the decision that went another way, at `card`. `line` is the log's, or 0 if there was no file."""

    step: int
    line: int
    card: str | None
    recorded: str
    actual: str
    message: str


class Replay(Struct, frozen=True):
    """`session` stands at the log's end, or where Why explains the `difference`. It can be played on."""

    session: Session
    difference: Difference | None
    notes: list[str]
    whole: bool = True  # Whether a carried run lost nothing, on any branch.


def replay(story: Story, log: PlayLog, progress: Progress = no_progress) -> Replay:
    """`progress` is told the turns done and their total, and cancels by raising."""
    log = relocated(story, log)
    replayer = Replayer(story, log.world, log.resumed, str(log.path))
    if log.cut_off:
        replayer.note(f"The log is cut off in line {log.cut_off}, as by a crash. It plays as far as it goes.")
    if log.fingerprint and log.fingerprint != story.fingerprint:
        replayer.note("The project has changed since this log was recorded.")
    difference = _until_difference(replayer, replayer.play, log.entries, progress)
    if difference:
        _face_decision(replayer.session, difference)
        for sentence in _mistyped(story, log):
            replayer.note(sentence)
    last = log.entries[-1] if log.entries else Turn()
    if isinstance(last.command, Move) and not (last.stop or difference or log.cut_off):
        replayer.note(f"The log does not say how its last step (line {last.line}) ended. It plays as far as it goes.")
    return Replay(replayer.session, difference, list(replayer.notes))


def _until_difference(
    replayer: "Replayer", give: Callable[[_Part], object], parts: Sequence[_Part], progress: Progress
) -> Difference | None:
    """Play is left standing at the decision that went another way."""
    for done, part in enumerate(parts):
        if done % _TURNS_A_REPORT == 0:
            progress(done=done, total=len(parts))
        give(part)
        if replayer.differences:
            session, first = replayer.session, replayer.differences[0]
            session.go_to(min(first.step, session.now.number))
            session.now.rested = True
            return first
    return None


class _Diverged(Exception):
    """Carries what was recorded and what happens instead, in words."""


class Replayer:
    """Follows a log a record or a turn at a time. It never looks ahead, and never changes a step that it has made.

    After a difference it is astray, and gives each command that still fits. It lists the next difference once it is
    back in step: when it shows what the log shows, or has made the log's next start, choice or pick.
    `left_out` holds each turn whose command could not be given, with the reason if it was an edit.
    """

    def __init__(self, story: Story, world: FakeWorld, resumed: Resumed | None = None, where: str = "") -> None:
        self.session = resume(story, world, resumed, where) if resumed else Session(story, world)
        self.differences: list[Difference] = []
        self.left_out: list[tuple[Turn, str]] = []
        self.notes: dict[str, None] = {}
        self._story = story
        self._turns = Turns(world, where)
        self._answers = RecordedAnswers(story)
        self._after_command = {0: self.session.now}
        self._choices: dict[tuple[str | None, Choose], Choose] = {}  # By menu: what a recorded choice is now.
        self._astray = False
        self._owed_answer = False
        self._last_stop: records.Stop | None = None

    def note(self, sentence: str) -> None:
        self.notes[sentence if len(self.notes) < _MOST_NOTES else "Further changes are not listed."] = None

    def take(self, record: records.Record | None, line: int = 0) -> None:
        """Any record after the header, and None at the end. A command is played when the log says what came of it."""
        for turn in self._turns.add(record, line) if record else self._turns.finish():
            self.play(turn)

    def play(self, *turns: Turn) -> None:
        """Turns that are given together share their answers, for a line added or removed moves calls between them."""
        if self._astray and turns[0].decides:
            self.catch_up()
        placed = [self._with_reactions_placed(turn) if turn.after else turn for turn in turns]
        afresh = not self._astray or turns[0].interrupts
        self._answers.expect([call for turn in placed for call in turn.calls], afresh=afresh)
        self._owed_answer &= not afresh
        for turn in placed:
            began = self.session.now
            try:
                self._turn(turn)
            except _Diverged as divergence:
                if not self._astray:
                    self.differences.append(self._difference(turn, began, *divergence.args))
                self._astray = True
            self._last_stop = turn.stop or (None if turn.decides else self._last_stop)
            if turn.number:
                self._after_command[turn.number] = self.session.now

    def catch_up(self) -> bool:
        """Pass new lines, up to what the log showed last. False if play does not come to it."""
        stop, self._last_stop = self._last_stop, None
        for _ in range(_MOST_NEW_LINES):
            state = self.session.now.state
            if not isinstance(stop, records.Shown | records.Error) or same_flow(stop, state.prompt):
                return True
            if state.phase is not Phase.LINE:
                break
            with suppress(_Diverged):
                self._move(_NEXT, Turn(stop=stop))
        return False

    def _turn(self, turn: Turn) -> None:
        command, session = turn.command, self.session
        unknown = [read for read in turn.first_reads if read.name not in session.now.world.variables]
        for edit in (*unknown, *turn.before):
            self._impose(edit)
        if isinstance(command, Move | records.Resume):
            before = session.now
            try:
                self._move(command, turn)
            finally:
                self.left_out += [(turn, "")] if session.now is before else []
        elif isinstance(command, records.GoTo):
            session.stand_at(self._after_command[command.command])
            self._astray = False
        elif isinstance(command, SetVariable) and command.by_game:
            self._step(command)
            session.now.rested = False
        elif command and (objection := self._step(command)):
            self.left_out.append((turn, objection))
            self.note(f"An edit was left out. {objection}")

    def _with_reactions_placed(self, turn: Turn) -> Turn:
        """A step cannot be interrupted, so a change right after a call of the game's own counts as that call's."""
        calls, rest = list(turn.calls), []
        for made, edit in turn.after:
            if made and not self._story.function((call := calls[made - 1]).function).builtin:
                calls[made - 1] = replace(call, writes={**(call.writes or {}), edit.name: edit.value})
            else:
                rest.append((made, edit))
        return replace(turn, calls=calls, after=rest)

    def _impose(self, edit: Edit) -> None:
        """What the game did is no action of the user's, so Back does not stop there."""
        needless = isinstance(edit, SetVariable) and same(self.session.value(edit.name), edit.value)
        if not (needless or self._step(edit)):
            self.session.now.rested = False

    def _move(self, command: Move | records.Resume, turn: Turn) -> None:
        session, before = self.session, self.session.now
        if isinstance(command, Choose) and command.pin:
            command = self._choices.get((before.state.card, command), Choose(command.card))
        if isinstance(command, Start) and turn.seen is not None:
            start, seen = command.seen_as or command.card, set(turn.seen)
            for card in sorted(seen.symmetric_difference(session.seen(start)) - {records.SYSTEM_LINE}):
                self._impose(SetSeen(start, card, card in seen))
        if isinstance(command, records.Resume):
            if before.state.phase is Phase.PAUSED:
                self._step(_NEXT)
        elif self._owed_answer and command == _NEXT:
            self._owed_answer = False  # With a line removed, the call came a turn before its record.
        elif objection := self._step(command):
            # A game goes on sending commands to a dialogue that is over, and an edit may have removed a question.
            over = isinstance(before.state.prompt, Ended) and not isinstance(command, Start)
            if over and not isinstance(turn.stop, records.Shown):
                return
            if not isinstance(command, Reconsider):
                sent = format_command(command) if isinstance(command, Start | Choose | PickPin) else "next"
                raise _Diverged(f"the command “{sent}”", f"a refusal: {objection.rstrip('.')}")
        elif isinstance(command, Reconsider) and isinstance(before.command, Edit):
            before.rested = False
        self._astray &= not turn.decides
        for _, edit in turn.after:
            self._impose(edit)
        if self._run_on(turn.stop):
            self._compare(turn.stop)
        else:
            session.now.rested = True

    def _run_on(self, stop: records.Stop | None) -> bool:
        """Pass silent cards and answer questions. False if play rests at the recorded pause or question instead."""
        pauses = [stop.card] * (2 if stop.again else 1) if isinstance(stop, records.Paused) else []
        while True:
            for move in past_silent_cards(lambda: self.session.now.state):
                if self.session.now.state.card in pauses:
                    pauses.pop()
                    if not pauses:
                        return False
                self._step(move)
            if not isinstance(question := self.session.now.state.prompt, AnswerNeeded):
                return True
            if not self._answer(question, stop):
                return False

    def _answer(self, question: AnswerNeeded, stop: records.Stop | None) -> bool:
        call = self._answers.find(question.function, question.args)
        if call is None:
            if stop is None or (isinstance(stop, records.AnswerNeeded) and stop.function == question.function):
                return False
            text = call_text(question.function, question.args)
            if not (call := self._answers.earlier(question.function, question.args)):
                self._owed_answer = True
                raise _Diverged(in_words(self._story, stop), f"a call of {text}, which the log has no answer for")
            self.note(f"Card {question.card} has a new call of {text}. It got its earlier answer, {show(call.result)}.")
        self._answers.answering = True
        objection = self._step(Answer(tidy_value(call.result), assumed=bool(call.assumed)))
        self._answers.answering = False
        if objection:
            raise _Diverged(f"the answer {show(call.result)}", f"a refusal: {objection.partition('. ')[0]}")
        return True

    def _step(self, command: Command) -> str:
        """Why the command was refused, or nothing."""
        session, known = self.session, self.session.following
        session.game = self._answers
        events = session.step(command)
        session.game = None
        if session.now is known:
            for event in events:
                if isinstance(event, Called) and event.origin != "builtin":
                    self._answers.take(event.function, event.args)
        return refusal_in(events)

    def _compare(self, stop: records.Stop | None) -> None:
        actual = self.session.now.state.prompt
        if stop is None or actual is None:
            return
        if isinstance(stop, records.Paused | records.AnswerNeeded):
            self.note(f"Play no longer comes to {in_words(self._story, stop)}, and went on to what is shown next.")
            return
        if isinstance(stop, records.Asked) and isinstance(actual, Asked) and actual.options[0].pin:
            for old, new in paired_options(stop, actual):
                self._choices[self.session.now.state.card, Choose(old.card, old.pin or "")] = new.choice
        if not same_flow(stop, actual):
            raise _Diverged(in_words(self._story, stop), in_words(self._story, shown(actual)))
        self._astray = False
        for change in changes(stop, actual):
            self.note(change)
        for function in self._answers.unused():
            if not self._story.function(function).pure:
                self.note(f"A recorded call of {leaf(function)} is no longer made.")
        for function, card in self._answers.new_effects:
            self.note(f"Card {card} calls {leaf(function)}, which the log does not have there.")

    def _difference(self, turn: Turn, began: Step, recorded: str, actual: str) -> Difference:
        session = self.session
        steps = list(takewhile(lambda step: step is not began, session.now.backward()))
        culprit = deciding_step(steps, turn.stop) if session.now.state.phase is not Phase.QUESTION else None
        number = culprit.number if culprit else session.now.number + (not steps)
        card = culprit.decision.card if culprit and culprit.decision else session.now.state.card
        if not steps and isinstance(turn.command, Start | Choose):
            card = turn.command.card
        place = f", at {name_card(self._story, card)}" if card else ""
        message = f"Step {number}{place}: the log has {recorded}, but now comes {actual}."
        return Difference(number, turn.stop_line if steps and turn.stop else turn.line, card, recorded, actual, message)


def _mistyped(story: Story, log: PlayLog) -> list[str]:
    """A recorder that writes every value as text makes a difference where the project has none."""
    edits = (edit for turn in log.entries for edit in (turn.command, *turn.before, *(edit for _, edit in turn.after)))
    calls = [call for turn in log.entries for call in turn.calls]
    values = [
        *log.world.variables.items(),
        *((edit.name, edit.value) for edit in edits if isinstance(edit, SetVariable)),
        *(write for call in calls for write in (call.writes or {}).items()),
    ]
    return mistyped("The log", story, values, ((call.function, call.result) for call in calls))


def _face_decision(session: Session, difference: Difference) -> None:
    """At a line Why leads with what comes next. So stand one step earlier, if the decision can be foreseen there."""
    now = session.now
    if now.number == difference.step and now.decision and now.state.phase in (Phase.LINE, Phase.PAUSED):
        session.go_to(now.number - 1)
        if session.forecast() != now.decision:
            session.go_to(now.number)
        session.now.rested = True


def deciding_step(latest_first: list[Step], stop: records.Stop | None) -> Step | None:
    """The decision that turned down a wire to what was recorded; failing that, the last one."""
    wanted = offered(stop) if isinstance(stop, records.Asked) else [getattr(stop, "card", None)]
    decided = [(step, decision) for step in latest_first if (decision := step.decision)]
    for step, decision in decided:
        if any(each.wire.target in wanted and each.verdict not in OPEN_VERDICTS for each in decision.rulings):
            return step
    return decided[0][0] if decided else None
