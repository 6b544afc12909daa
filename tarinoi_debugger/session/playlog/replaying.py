"""Playing a log on a story, and telling where the two part."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.answers import RecordedAnswers
from tarinoi_debugger.session.playlog.differences.comparing import (
    both_in_words,
    changes,
    in_words,
    name_card,
    offered,
    paired_options,
    same_flow,
)
from tarinoi_debugger.session.playlog.differences.detours import met_again
from tarinoi_debugger.session.playlog.differences.effects import ChangedEffect, Effects
from tarinoi_debugger.session.playlog.differences.quirks import godot_quirks
from tarinoi_debugger.session.playlog.incidents import Incident, ending_incident, games_own_hang, incidents_in
from tarinoi_debugger.session.playlog.save import Resumed, resume
from tarinoi_debugger.session.playlog.turns import Reaction, Turn, Turns
from tarinoi_debugger.session.playlog.writing import shown
from tarinoi_debugger.session.run.edits import Command, Edit, SetSeen, SetVariable
from tarinoi_debugger.session.run.script import format_command
from tarinoi_debugger.session.run.session import Session, past_silent_cards
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.commands import Answer, Choose, Move, Next, PickPin, Reconsider, Start
from tarinoi_debugger.story.events import OPEN_VERDICTS, AnswerNeeded, Asked, Called, Cause, Ended, refusal_in
from tarinoi_debugger.story.phrases import call_text, leaf
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import same, show

_NEXT = Next()
_MOST_NOTES = 200
_MOST_NEW_LINES = 1000  # Lines can lead in a circle.


class Difference(Struct, frozen=True):
    """`step` made the decision that went another way, at `card`. `line` is the log's, or 0 if there was no file.

    `cause` is what the engine does differently there, if that is known. It `follows` from the change at another card
    if it rests on a variable or a `shown_once` line which that change has left in another state.
    """

    step: int
    line: int
    card: str | None
    recorded: str
    actual: str
    message: str
    cause: str = ""
    follows: str | None = None


class Replay(Struct, frozen=True):
    """`session` stands at the log's end, or where Why explains the `difference`. It can be played on.

    `played_through` went on past all the `differences`, each listed with the step at which it showed. The steps of
    the `incidents` are its own too.
    """

    session: Session
    difference: Difference | None
    notes: list[str]
    whole: bool = True  # Whether a carried run lost nothing, on any branch.
    differences: dict[Difference, Step] = {}
    incidents: dict[Incident, Step] = {}
    effects: list[ChangedEffect] = []
    played_through: Session | None = None


class _Diverged(Exception):
    """Carries what was recorded and what happens instead, in words."""


class Replayer:
    """Follows a log a record or a turn at a time. It never looks ahead, and never changes a step that it has made.

    After a difference it is astray, and gives each command that still fits. It lists the next difference once it is
    back in step: when it shows what the log shows, or has made the log's next start, choice or pick.
    `left_out` holds each turn whose command could not be given, with the reason if it was an edit.
    """

    stops_where_the_game_broke = True

    def __init__(
        self,
        story: Story,
        world: FakeWorld,
        resumed: Resumed | None = None,
        where: str = "",
        engine: str | None = None,
        *,
        has_writes: bool = False,
    ) -> None:
        self.session = resume(story, world, resumed, where) if resumed else Session(story, world)
        self.differences: list[Difference] = []
        self.differed_at: list[Step] = []
        self.incidents: dict[Incident, Step] = {}
        self.effects = Effects(self.session, complete=has_writes)
        self.left_out: list[tuple[Turn, str]] = []
        self.notes: dict[str, None] = {}
        self._story = story
        self._turns = Turns(world, where)
        self._answers = RecordedAnswers(story)
        self._engine = engine or story.rules
        self._after_command = {0: (self.session.now, self.effects.apart)}
        self._detour: tuple[Step, list[Turn]] | None = None  # Where play went astray, and the log's turns since.
        self._reactions: list[Reaction] = []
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
        if self._astray and (turns[0].decides or isinstance(turns[0].command, records.GoTo)):
            self.catch_up()
        placed = [self._with_reactions_placed(turn) if turn.after else turn for turn in turns]
        afresh = not self._astray or turns[0].interrupts
        self._answers.expect([call for turn in placed for call in turn.calls], afresh=afresh)
        self._owed_answer &= not afresh
        for turn in placed:
            if isinstance(turn.command, records.GoTo):
                now, self.effects.apart = self._after_command[turn.command.command]
                self.session.stand_at(now)
                self._astray = False
                continue
            self._follow(turn)
            self._last_stop = turn.stop or (None if turn.decides else self._last_stop)
            if turn.number:
                self._after_command[turn.number] = self.session.now, self.effects.apart

    def _follow(self, turn: Turn) -> None:
        began, was_astray, divergence = self.session.now, self._astray and not turn.decides, None
        began_astray = self._astray
        try:
            self._turn(turn)
        except _Diverged as error:
            divergence = error.args
        broke = bool(divergence) and self._broke_in_the_game(turn, began)
        if broke:
            divergence, self._owed_answer = None, False
            self._take_back(turn, began)
        steps = _since(began, self.session.now)
        expected = self.session.now.state.prompt if divergence and not self._astray else None
        quirks = list(godot_quirks(self._story, turn, expected)) if self._engine == "godot" else []
        for quirk in quirks:
            self.note(quirk)
        if divergence and not self._astray:
            recorded, actual = divergence
            self._differ(turn, steps, recorded, actual, cause=" ".join(quirks))
            self._astray, self._detour = True, (began, [])
        if self._detour and turn.stop:
            self._detour[1].append(turn)
        agreed = not (self._astray or was_astray or broke)
        if began_astray and not agreed:
            self.effects.lineage.miss(turn)
        self.effects.compare(replace(turn, stop=None) if broke else turn, steps, in_step=agreed)
        if turn.troubles or isinstance(turn.stop, records.Hung) or self.session.now.state.phase is Phase.ENDED:
            self.incidents.update(incidents_in(turn, began, steps, agreed=agreed, quirk=" ".join(quirks)))
        if self._detour and not self._astray:
            self._end_detour()

    def _broke_in_the_game(self, turn: Turn, began: Step) -> bool:
        """The game's own code failed where the dialogue still leads. That play would go on is then no change."""
        if not (self.stops_where_the_game_broke and games_own_hang(turn, self._engine)):
            return False
        is_moved = any(isinstance(step.command, Move) for step in _since(began, self.session.now))
        return is_moved and not self._answers.unused()

    def catch_up(self) -> bool:
        """Pass new lines, up to what the log showed last. False if play does not come to it."""
        stop, self._last_stop, began = self._last_stop, None, self.session.now
        arrived = False
        for _ in range(_MOST_NEW_LINES):
            state = self.session.now.state
            arrived = not isinstance(stop, records.Shown | records.Error) or same_flow(stop, state.prompt)
            if arrived or not self._astray or state.phase is not Phase.LINE:
                break
            with suppress(_Diverged):
                self._move(_NEXT, Turn(stop=stop))
        self.effects.compare(Turn(stop=stop), _since(began, self.session.now), in_step=False)
        self._end_detour()
        return arrived

    def _end_detour(self) -> None:
        """Play kept time with the log's commands and not with its lines, so one change could hide the next."""
        if self._detour is None:
            return
        (began, turns), self._detour = self._detour, None
        for turn, steps in met_again(turns, _since(began, self.session.now)):
            stop, actual = turn.stop, steps[-1].state.prompt
            if stop and actual and not same_flow(stop, actual):
                self._differ(turn, steps, *both_in_words(self._story, stop, shown(actual)))
            elif stop:
                for change in changes(stop, actual):
                    self.note(change)
                if not isinstance(stop, records.Hung) and (incident := ending_incident(turn, steps[-1])):
                    self.incidents[incident] = steps[-1]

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
            if turn.aborted or turn.abandoned:
                self._take_back_unfinished(turn, before)
        elif isinstance(command, SetVariable) and command.by_game:
            self._step(command)
            session.now.rested = False
        elif isinstance(command, Edit) and (objection := self._step(command)):
            self.left_out.append((turn, objection))
            self.note(f"An edit was left out. {objection}")

    def _with_reactions_placed(self, turn: Turn) -> Turn:
        """A step cannot be interrupted, so a change right after a call of the game's own counts as that call's."""
        calls, rest = list(turn.calls), []
        for reaction in turn.after:
            call, edit = calls[reaction.call - 1] if reaction.call else None, reaction.edit
            if call and isinstance(edit, SetVariable) and not self._story.function(call.function).builtin:
                calls[reaction.call - 1] = replace(call, writes={**(call.writes or {}), edit.name: edit.value})
            else:
                rest.append(reaction)
        return replace(turn, calls=calls, after=rest)

    def _react(self, since: Step) -> None:
        """Make each of the game's edits whose variable has now been written as often as before it in the log."""
        made = Counter(
            write.variable
            for step in _since(since, self.session.now)
            if isinstance(step.command, Move)
            for write in step.writes()
        )
        waiting, self._reactions = self._reactions, []
        for reaction in waiting:
            if isinstance(reaction.edit, SetVariable) and made[reaction.edit.name] < reaction.writes:
                self._reactions.append(reaction)
            else:
                self._impose(reaction.edit)

    def _take_back_unfinished(self, turn: Turn, began: Step) -> None:
        """The game left the visit before this turn had shown anything, so play must not get further than it did."""
        state = self.session.now.state
        hangs = isinstance(state.prompt, Ended) and state.prompt.cause is Cause.HANG
        if turn.system_line or state.pending or (turn.aborted and not hangs):
            self._take_back(turn, began)

    def _take_back(self, turn: Turn, began: Step) -> None:
        session = self.session
        steps = [step for step in _since(began, session.now) if isinstance(step.command, Move)]
        if steps:
            first = steps[0]
            keeps = isinstance(turn.command, Start | Choose) and first.state.phase is Phase.PAUSED
            if isinstance(turn.command, Start) and not keeps:
                return
            session.now = first if keeps else first.parent or began
            del session.steps[session.now.number + 1 :]
            session.now.rested = True
            for name, value in (turn.written or {}).items():
                self._impose(SetVariable(name, value, by_game=True))

    def _impose(self, edit: Edit) -> None:
        """What the game did is no action of the user's, so Back does not stop there."""
        needless = isinstance(edit, SetVariable) and same(self.session.value(edit.name), edit.value)
        if not (needless or self._step(edit)):
            self.session.now.rested = False

    def _move(self, command: Move | records.Resume, turn: Turn) -> None:
        session, before = self.session, self.session.now
        if isinstance(command, Choose) and command.pin:
            command = self._choices.get((before.state.card, command), Choose(command.card))
        if isinstance(command, Start) and turn.seen is not None and self._story.history_store:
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
        self._reactions = turn.after
        try:
            arrived = self._run_on(turn.stop, before)
        finally:
            for reaction in self._reactions:
                self._impose(reaction.edit)
        if arrived:
            self._compare(turn)
        else:
            session.now.rested = True

    def _run_on(self, stop: records.Stop | None, since: Step) -> bool:
        """Pass silent cards and answer questions. False if play rests at the recorded pause or question instead."""
        pauses = [stop.card] * (2 if stop.again else 1) if isinstance(stop, records.Paused) else []
        while True:
            if self._reactions:
                self._react(since)
            for move in past_silent_cards(lambda: self.session.now.state):
                if self.session.now.state.card in pauses:
                    pauses.pop()
                    if not pauses:
                        return False
                self._step(move)
                if self._reactions:
                    self._react(since)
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
        objection = self._step(Answer(self._answers.result_of(call), assumed=bool(call.assumed)))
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

    def _compare(self, turn: Turn) -> None:
        stop, actual = turn.stop, self.session.now.state.prompt
        if stop is None or actual is None:
            return
        if isinstance(stop, records.Paused | records.AnswerNeeded):
            self.note(f"Play no longer comes to {in_words(self._story, stop)}, and went on to what is shown next.")
            return
        if isinstance(stop, records.Asked) and isinstance(actual, Asked) and actual.options[0].pin:
            for old, new in paired_options(stop, actual):
                self._choices[self.session.now.state.card, Choose(old.card, old.pin or "")] = new.choice
        if not same_flow(stop, actual):
            raise _Diverged(*both_in_words(self._story, stop, shown(actual)))
        was_astray, self._astray = self._astray, False
        for change in changes(stop, actual):
            self.note(change)
        dropped = [each for each in self._answers.unused() if not self._story.function(each).pure]
        calls = [(each, None) for each in dropped] + self._answers.new_effects
        for function, card in calls:
            if card:
                self.note(sentence := f"Card {card} calls {leaf(function)}, which the log does not have there.")
            else:
                self.note(sentence := f"A recorded call of {leaf(function)} is no longer made.")
            if not was_astray:
                self.effects.note_call(turn, function, card or self.session.now.state.card, sentence, is_new=bool(card))

    def _differ(self, turn: Turn, steps: Sequence[Step], recorded: str, actual: str, cause: str = "") -> None:
        last = steps[-1] if steps else self.session.now
        culprit = deciding_step(steps[::-1], turn.stop) if last.state.phase is not Phase.QUESTION else None
        number = culprit.number if culprit else last.number + (not steps)
        card = culprit.decision.card if culprit and culprit.decision else last.state.card
        if not steps and isinstance(turn.command, Start | Choose):
            card = turn.command.card
        place = f", at {name_card(self._story, card)}" if card else ""
        message = f"Step {number}{place}: the log has {recorded}, but now comes {actual}. {cause}".strip()
        line = turn.stop_line if steps and turn.stop else turn.line
        lineage = self.effects.lineage
        origin = lineage.origin(culprit, turn.stop, last.state.prompt, self.effects.apart)
        lineage.astray_since = origin or card
        follows = None if origin == card else origin
        self.differences.append(Difference(number, line, card, recorded, actual, message, cause, follows))
        self.differed_at.append(last)


def _since(began: Step, now: Step) -> list[Step]:
    return [*takewhile(lambda step: step is not began, now.backward())][::-1]


def deciding_step(latest_first: Sequence[Step], stop: records.Stop | None) -> Step | None:
    """The decision that turned down a wire to what was recorded; failing that, the last one."""
    wanted = offered(stop) if isinstance(stop, records.Asked) else [getattr(stop, "card", None)]
    decided = [(step, decision) for step in latest_first if (decision := step.decision)]
    for step, decision in decided:
        if any(each.wire.target in wanted and each.verdict not in OPEN_VERDICTS for each in decision.rulings):
            return step
    return decided[0][0] if decided else None
