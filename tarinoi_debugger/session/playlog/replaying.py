"""Playing a log's turns on a story, up to the first difference in flow."""

from collections.abc import Sequence
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.answers import RecordedAnswers
from tarinoi_debugger.session.playlog.comparing import changes, in_words, name_card, offered, paired_options, same_flow
from tarinoi_debugger.session.playlog.reading import PlayLog
from tarinoi_debugger.session.playlog.relocating import new_ids, relocated, renamed
from tarinoi_debugger.session.playlog.save import Resumed, resume, resumed_from
from tarinoi_debugger.session.playlog.turns import Turn, Turns
from tarinoi_debugger.session.playlog.writing import Scribe, shown
from tarinoi_debugger.session.run.edits import Command, Edit, SetSeen, SetVariable
from tarinoi_debugger.session.run.script import format_command
from tarinoi_debugger.session.run.session import Session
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


def replay(story: Story, log: PlayLog, progress: Progress = no_progress) -> Replay:
    """`progress` is told the turns done and their total, and cancels by raising."""
    log = relocated(story, log)
    replayer = Replayer(story, log.world, log.resumed, str(log.path))
    if log.cut_off:
        replayer.note(f"The log is cut off in line {log.cut_off}, as by a crash. It plays as far as it goes.")
    if log.fingerprint and log.fingerprint != story.fingerprint:
        replayer.note("The project has changed since this log was recorded.")
    difference = replayer.play(log.entries, progress)
    if difference:
        _face_decision(replayer.session, difference)
        for sentence in _mistyped(story, log):
            replayer.note(sentence)
    last = log.entries[-1] if log.entries else Turn()
    if isinstance(last.command, Move) and not (last.stop or difference or log.cut_off):
        replayer.note(f"The log does not say how its last step (line {last.line}) ended. It plays as far as it goes.")
    return Replay(replayer.session, difference, list(replayer.notes))


def carry_over(session: Session, story: Story, progress: Progress = no_progress) -> Replay:
    """The current branch on another story, standing at the same place or at the first step that no longer holds.

    The steps after the place come along as far as they hold.
    """
    origin, place = session.steps[0], session.now
    scribe, ids = Scribe(origin), new_ids(story, session.story.places.outline)

    def turns_to(goal: Step) -> list[Turn]:
        turns = Turns(origin.world)
        for record in (*scribe.reach(goal), *scribe.rest()):
            turns.add(record)
        return renamed(turns.finish(), ids)

    past, future = turns_to(place), turns_to(session.steps[-1])
    try:
        resumed = renamed(resumed_from(session), ids)
        replayer = Replayer(story, origin.world, resumed, "The save that this run began from")
    except InputError as error:
        lost = Difference(0, 0, origin.state.card, "the saved place", "no such place", str(error))
        return Replay(Session(story, origin.world), lost, [])
    carried, difference = replayer.session, replayer.play(past, progress)
    if difference is None:
        step = carried.now.number
        if later := replayer.play(future, progress):
            replayer.note(f"The steps ahead hold only as far as step {later.step - 1}.")
        carried.go_to(step)
        carried.now.rested = True
    carried.game = session.game
    return Replay(carried, difference, list(replayer.notes))


class Diverged(Exception):
    """Carries what was recorded and what happens instead, in words."""


class Replayer:
    def __init__(self, story: Story, world: FakeWorld, resumed: Resumed | None, where: str) -> None:
        self.session = resume(story, world, resumed, where) if resumed else Session(story, world)
        self.notes: dict[str, None] = {}
        self._story = story
        self._answers = RecordedAnswers(story)
        self._after_command = {0: self.session.now}
        self._choices: dict[tuple[str | None, Choose], Choose] = {}  # By menu: what a recorded choice is now.

    def note(self, sentence: str) -> None:
        self.notes[sentence if len(self.notes) < _MOST_NOTES else "Further changes are not listed."] = None

    def play(self, turns: Sequence[Turn], progress: Progress) -> Difference | None:
        session = self.session
        session.game = self._answers
        try:
            for done, turn in enumerate(turns):
                if done % _TURNS_A_REPORT == 0:
                    progress(done=done, total=len(turns))
                began = session.now
                try:
                    self._turn(turn)
                except Diverged as divergence:
                    return self._difference(turn, began, *divergence.args)
                if turn.number:
                    self._after_command[turn.number] = session.now
        finally:
            session.game = None
        return None

    def _turn(self, turn: Turn) -> None:
        command, session = turn.command, self.session
        turn = self._with_reactions_placed(turn) if turn.after else turn
        self._answers.begin(turn.calls)
        for edit in turn.before:
            self.impose(edit)
        if isinstance(command, Move | records.Resume):
            self.move(command, turn)
        elif isinstance(command, records.GoTo):
            session.stand_at(self._after_command[command.command])
        elif isinstance(command, SetVariable) and command.by_game:
            self.step(command)
            session.now.rested = False
        elif command and (objection := self.step(command)):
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

    def impose(self, edit: Edit) -> None:
        """What the game did is no action of the user's, so Back does not stop there."""
        needless = isinstance(edit, SetVariable) and same(self.session.value(edit.name), edit.value)
        if not (needless or self.step(edit)):
            self.session.now.rested = False

    def move(self, command: Move | records.Resume, turn: Turn) -> None:
        session, before = self.session, self.session.now
        if isinstance(command, Choose) and command.pin:
            command = self._choices.get((before.state.card, command), Choose(command.card))
        if isinstance(command, Start) and turn.seen is not None:
            start, seen = command.seen_as or command.card, set(turn.seen)
            for card in sorted(seen.symmetric_difference(session.seen(start)) - {records.SYSTEM_LINE}):
                self.impose(SetSeen(start, card, card in seen))
        if isinstance(command, records.Resume):
            if before.state.phase is Phase.PAUSED:
                self.step(_NEXT)
        elif objection := self.step(command):
            # A game goes on sending commands to a dialogue that is over, and an edit may have removed a question.
            over = isinstance(before.state.prompt, Ended) and not isinstance(command, Start)
            if over and not isinstance(turn.stop, records.Shown):
                return
            if not isinstance(command, Reconsider):
                sent = format_command(command) if isinstance(command, Start | Choose | PickPin) else "next"
                raise Diverged(f"the command “{sent}”", f"a refusal: {objection.rstrip('.')}")
        elif isinstance(command, Reconsider) and isinstance(before.command, Edit):
            before.rested = False
        for _, edit in turn.after:
            self.impose(edit)
        if self._run_on(turn.stop):
            self._compare(turn.stop)
        else:
            session.now.rested = True

    def _run_on(self, stop: records.Stop | None) -> bool:
        """Pass silent cards and answer questions. False if play rests at the recorded pause or question instead."""
        passes = 2 if isinstance(stop, records.Paused) and stop.again else 1
        while True:
            state = self.session.now.state
            if state.phase is Phase.PAUSED:
                if isinstance(stop, records.Paused) and stop.card == state.card and not (passes := passes - 1):
                    return False
                self.step(_NEXT)
            elif not isinstance(state.prompt, AnswerNeeded):
                return True
            elif not self._answer(state.prompt, stop):
                return False

    def _answer(self, question: AnswerNeeded, stop: records.Stop | None) -> bool:
        call = self._answers.find(question.function, question.args)
        if call is None:
            if stop is None or (isinstance(stop, records.AnswerNeeded) and stop.function == question.function):
                return False
            text = call_text(question.function, question.args)
            if not (call := self._answers.earlier(question.function, question.args)):
                raise Diverged(in_words(self._story, stop), f"a call of {text}, which the log has no answer for")
            self.note(f"Card {question.card} has a new call of {text}. It got its earlier answer, {show(call.result)}.")
        self._answers.answering = True
        objection = self.step(Answer(tidy_value(call.result)))
        self._answers.answering = False
        if objection:
            raise Diverged(f"the answer {show(call.result)}", f"a refusal: {objection.partition('. ')[0]}")
        return True

    def step(self, command: Command) -> str:
        """Why the command was refused, or nothing."""
        session, known = self.session, self.session.following
        events = session.step(command)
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
            raise Diverged(in_words(self._story, stop), in_words(self._story, shown(actual)))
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
        culprit = _culprit(steps, turn.stop) if session.now.state.phase is not Phase.QUESTION else None
        number = culprit.number if culprit else session.now.number + (not steps)
        card = culprit.decision.card if culprit and culprit.decision else session.now.state.card
        if not steps and isinstance(turn.command, Start | Choose):
            card = turn.command.card
        session.go_to(culprit.number if culprit else session.now.number)
        session.now.rested = True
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


def _culprit(latest_first: list[Step], stop: records.Stop | None) -> Step | None:
    """The decision that turned down a wire to what was recorded; failing that, the last one."""
    wanted = offered(stop) if isinstance(stop, records.Asked) else [getattr(stop, "card", None)]
    decided = [(step, decision) for step in latest_first if (decision := step.decision)]
    for step, decision in decided:
        if any(each.wire.target in wanted and each.verdict not in OPEN_VERDICTS for each in decision.rulings):
            return step
    return decided[0][0] if decided else None
