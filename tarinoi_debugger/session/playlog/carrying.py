"""Playing a user's own run on a changed story. Unlike a replay, it goes on wherever their choices still can."""

from collections.abc import Iterator, Sequence

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.answers import RecordedAnswers
from tarinoi_debugger.session.playlog.differences.comparing import (
    in_words,
    name_card,
    offered,
    paired_options,
    same_flow,
)
from tarinoi_debugger.session.playlog.reading import PlayLog
from tarinoi_debugger.session.playlog.relocating import new_ids, relocated, renamed
from tarinoi_debugger.session.playlog.replaying import Difference, Replay
from tarinoi_debugger.session.playlog.save import Origin, resume, resumed_from
from tarinoi_debugger.session.playlog.turns import Turn, Turns
from tarinoi_debugger.session.playlog.writing import Scribe, shown
from tarinoi_debugger.session.run.edits import Command, Edit, SetVariable
from tarinoi_debugger.session.run.history import calls_in
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.commands import Answer, Choose, Next, PickPin, Reconsider, Start
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Option, Said, refusal_in
from tarinoi_debugger.story.phrases import call_text, count, full_stop, shorten
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import same, show, tidy_value

_NEXT = Next()
_MOST_LINES_CHANGED = 500  # In one place. Lines can lead in a circle.
_STEPS_A_REPORT = 256
_MOST_NOTES = 200
_LEAD_IN = 12


def carry_over(session: Session, story: Story, progress: Progress = no_progress) -> Replay:
    """Every branch on another story, standing at the same place, or where a choice on the way to it is gone."""
    origin, ids = session.steps[0], new_ids(story, session.story.places.outline)
    gathering = Turns(origin.world)
    turns = [turn for record in Scribe(origin).whole(session) for turn in gathering.add(record)] + gathering.finish()
    result = _carry(story, origin.world, renamed(resumed_from(session), ids), renamed(turns, ids), progress)
    result.session.game = session.game
    return result


def carry_log(log: PlayLog, story: Story, progress: Progress = no_progress) -> Replay:
    """The same for a run that the debugger itself wrote down."""
    log = relocated(story, log)
    return _carry(story, log.world, log.resumed, log.entries, progress)


def _carry(story: Story, world: FakeWorld, resumed: Origin | None, turns: list[Turn], progress: Progress) -> Replay:
    try:
        session = resume(story, world, resumed, "The save that this run began from") if resumed else None
    except InputError as error:
        lost = Difference(0, 0, None, "the saved place", "no such place", str(error))
        return Replay(Session(story, world), lost, [], whole=False)
    return _Follower(session or Session(story, world), progress, len(turns)).follow(turns)


def _stretches(turns: Sequence[Turn]) -> Iterator[list[Turn]]:
    """What the user did, with the reading on that followed it. Lines and calls can move within one stretch."""
    stretch: list[Turn] = []
    for turn in turns:
        reads_on = isinstance(turn.command, Next | records.Resume)
        if stretch and not (reads_on and isinstance(stretch[-1].stop, records.Said | records.Paused)):
            yield stretch
            stretch = []
        stretch.append(turn)
    if stretch:
        yield stretch


class _Follower:
    """`_cut` is the difference that ended the branch being followed. Its later turns are passed over."""

    def __init__(self, session: Session, progress: Progress, total: int) -> None:
        self._session, self._story = session, session.story
        self._progress, self._total, self._done, self._steps = progress, total, 0, 0
        self._answers = RecordedAnswers(session.story)
        self._after_turn: dict[int, tuple[Step, Difference | None]] = {0: (session.now, None)}
        self._cut: Difference | None = None
        self._cuts: list[Step] = []
        self._turn_ends: set[Step] = set()
        self._whole = True
        self._menus: dict[Step, records.Asked] = {}  # What was offered there before.
        self._stand_ins: set[Step] = set()  # Lines that show in place of those that the run stood at.
        self._chosen: str | None = None  # Rule sets differ in whether a chosen option is also shown as a line.
        self._is_new = False  # Whether the latest step was made, and not just followed.

    def follow(self, turns: Sequence[Turn]) -> Replay:
        session = self._session
        for stretch in _stretches(turns):
            if isinstance(back := stretch[0].command, records.GoTo):
                step, self._cut = self._after_turn[back.command]
                session.stand_at(step)
            elif not self._cut:
                self._play(stretch)
            for turn in stretch:
                self._after_turn.setdefault(turn.number, (session.now, self._cut))
            self._done += len(stretch)
        session.now.rested = True
        return Replay(session, self._cut, self._notes(), whole=self._whole)

    def _play(self, stretch: list[Turn]) -> None:
        session, command, before = self._session, stretch[0].command, self._session.now
        self._answers.expect([call for turn in stretch for call in turn.calls], afresh=True)
        if isinstance(command, Edit):
            if objection := self._step(command):
                self._whole = False
                self._mark(f"An edit after this was left out. {objection}")
            elif isinstance(command, SetVariable) and command.by_game:
                session.now.rested = False
            self._turn_ends.add(session.now)
            return
        if isinstance(command, Start | Choose | PickPin):
            if not self._decide(command):
                return
        elif isinstance(command, Reconsider):
            if not self._step(command) and isinstance(before.command, Edit):
                before.rested = False
        elif before not in self._stand_ins:
            self._step(_NEXT)
        at = self._come_to(stretch, 0)
        while at < len(stretch):
            self._step(_NEXT)
            at = self._come_to(stretch, at)

    def _decide(self, command: Start | Choose | PickPin) -> bool:
        now, given = self._session.now, command
        menu, prompt = self._menus.get(now), now.state.prompt
        self._chosen = command.card if isinstance(command, Choose) and not command.pin else None
        if isinstance(prompt, Said) and prompt.card == self._chosen:
            return True
        gone = False
        if isinstance(command, Choose) and command.pin and menu and isinstance(prompt, Asked):
            choices = {Choose(old.card, old.pin or ""): new.choice for old, new in paired_options(menu, prompt)}
            given, gone = choices.get(command, command), command not in choices
        if not gone and not (objection := self._step(given)):
            return True
        card = now.state.card if isinstance(command, PickPin) else command.card
        if isinstance(command, Start):
            did, instead = f"your start at {name_card(self._story, command.card)}", objection.rstrip(".")
        else:
            instead = self._showing()
            if isinstance(command, PickPin):
                did = f"your pick of pin {show(command.pin)}"
            else:
                mine = (old for old in (menu.options if menu else ()) if Choose(old.card, old.pin or "") == command)
                did = f"your choice {name_card(self._story, command.card, next((old.text for old in mine), None))}"
        message = f"Step {now.number}: the run goes on with {did}, but now comes {instead}."
        known = card if card and self._story.card(card) else now.state.card
        self._cut, self._whole = Difference(now.number, 0, known, did, instead, message), False
        self._cuts.append(now)
        self._mark(f"Cut here: {did} is gone")
        return False

    def _come_to(self, stretch: list[Turn], first: int) -> int:
        """Read on until play shows what one of the turns from `first` showed. Gives the index of the next turn."""
        session, last = self._session, stretch[-1].stop
        passed: list[tuple[Step, bool]] = []
        for _ in range(_MOST_LINES_CHANGED):
            self._run_on(stretch[first].stop)
            now, ahead = session.now, range(first, min(len(stretch), first + _MOST_LINES_CHANGED))
            found = next((index for index in ahead if self._shows(stretch[index].stop)), None)
            if found is not None:
                self._mark_new(passed)
                self._arrive(stretch[first : found + 1], stretch[first:found])
                self._compare(stretch[found].stop)
                return found + 1
            if option := self._option_among([stretch[index].stop for index in ahead]):
                self._chosen = option.card
                if len(now.state.open_options) > 1:
                    self._mark(f"Now a menu, where you had only {_quoted(option.text)}")
                self._step(option.choice)
            elif now.state.phase is Phase.LINE or len(now.state.open_options) == 1:
                passed.append((now, self._is_new))
                if isinstance(now.state.prompt, Asked):
                    self._chosen = now.state.open_options[0]
                self._step(Choose(now.state.open_options[0]) if now.state.open_options else _NEXT)
            else:
                break
        if passed and (isinstance(last, records.Said | records.Paused) or session.now.state.phase is Phase.LINE):
            # The run stood at a line that no longer comes. The first to come instead takes its place.
            session.now, is_new = passed[0]
            if is_new:
                del session.steps[session.now.number + 1 :]
            self._stand_ins.add(session.now)
        else:
            self._mark_new(passed)
        self._arrive(stretch[first:], stretch[first:])
        if isinstance(last, records.Asked) and session.now.state.phase is Phase.MENU:
            self._compare(last)
        elif last and not isinstance(last, records.Said | records.Paused):
            self._mark(f"Before, this was {in_words(self._story, last)}")
        self._whole &= session.now not in session.changes
        return len(stretch)

    def _shows(self, stop: records.Stop | None) -> bool:
        state = self._session.now.state
        match stop, state.prompt:
            case None, _:
                return True
            case records.Paused(card), None:
                return card == state.card
            case records.AnswerNeeded(function), AnswerNeeded() as question:
                return function == question.function
            case records.Asked() as menu, Asked() as actual:
                return bool(paired_options(menu, actual)) or same_flow(menu, actual)
            case records.Asked() as menu, Said(card):
                return card in offered(menu) and not menu.options[0].pin
        return stop is not None and same_flow(stop, state.prompt)

    def _option_among(self, stops: Sequence[records.Stop | None]) -> Option | None:
        """The option of an open menu that the run had as a plain line."""
        prompt = self._session.now.state.prompt
        options = {each.card: each for each in prompt.options if each.available} if isinstance(prompt, Asked) else {}
        return next((options[s.card] for s in stops if isinstance(s, records.Said) and s.card in options), None)

    def _run_on(self, stop: records.Stop | None) -> None:
        """Pass silent cards, as far as a recorded pause, and give the answers that were given before."""
        pauses = [stop.card] * (2 if stop.again else 1) if isinstance(stop, records.Paused) else []
        while True:
            state = self._session.now.state
            if state.phase is Phase.PAUSED:
                if state.card in pauses and pauses.pop() and not pauses:
                    return
                self._step(_NEXT)
            elif not (isinstance(state.prompt, AnswerNeeded) and self._answer(state.prompt, stop)):
                return

    def _answer(self, question: AnswerNeeded, stop: records.Stop | None) -> bool:
        call = self._answers.find(question.function, question.args)
        if call is None:
            waited = stop is None or (isinstance(stop, records.AnswerNeeded) and stop.function == question.function)
            if waited or not (call := self._answers.earlier(question.function, question.args)):
                return False
            asked = call_text(question.function, question.args)
            self._mark(f"New call of {asked}, which got its earlier answer, {show(call.result)}")
        self._answers.answering = True
        objection = self._step(Answer(tidy_value(call.result), assumed=bool(call.assumed)))
        self._answers.answering = False
        return not objection

    def _step(self, command: Command) -> str:
        """Why the command was refused, or nothing."""
        session, known = self._session, self._session.following
        if self._steps % _STEPS_A_REPORT == 0:
            self._progress(done=self._done, total=self._total)
        self._steps += 1
        if known and (known in self._turn_ends or self._was_answered_otherwise(known)):
            session.outdate(known)  # Branches can be alike, or part only because the bindings changed.
        session.game = self._answers
        events = session.step(command)
        session.game = None
        if session.now is known:
            for call in calls_in(known):
                if call.origin != "builtin":
                    self._answers.take(call.function, call.args)
        if not (objection := refusal_in(events)):
            self._is_new = session.now is not known
        return objection

    def _was_answered_otherwise(self, step: Step) -> bool:
        call = next((call for call in calls_in(step) if call.origin != "builtin"), None)
        due = call and self._answers.find(call.function, call.args)
        return bool(call and due and not (due.origin == call.origin and same(tidy_value(due.result), call.result)))

    def _arrive(self, turns: Sequence[Turn], missed: Sequence[Turn]) -> None:
        now = self._session.now
        now.rested = True
        self._turn_ends.add(now)
        for turn in turns:
            self._after_turn[turn.number] = now, None
        gone = [turn.stop for turn in missed if isinstance(turn.stop, records.Said) and turn.stop.card != self._chosen]
        if gone:
            more = f" and {count(len(gone) - 1, 'more line')}" if gone[1:] else ""
            self._mark(f"No longer said: {_quoted(gone[0].text)}{more}")

    def _mark_new(self, passed: Sequence[tuple[Step, bool]]) -> None:
        for step, _ in passed:
            if step.state.phase is Phase.MENU or not (step in self._menus or _echoes(step)):
                self._mark("New line", step)

    def _compare(self, stop: records.Stop | None) -> None:
        now = self._session.now
        match stop, now.state.prompt:
            case records.Said(_, text, speaker), Said() as said:
                if text not in (None, said.text):
                    self._mark(f"Reworded from {_quoted(_from_the_change(text or '', said.text))}")
                if speaker not in (None, said.speaker):
                    self._mark(f"Was said by {speaker}")
            case records.Asked() as menu, Said() as said:
                self._menus[now] = menu
                for old in menu.options:
                    if old.available is not False and old.card != said.card:
                        self._mark(f"Option gone: {_quoted(old.text)}")
            case records.Asked() as menu, Asked() as actual:
                self._menus[now], pairs = menu, paired_options(menu, actual)
                kept, still = {id(old) for old, _ in pairs}, {id(new) for _, new in pairs}
                for new in actual.options:
                    if new.available and id(new) not in still:
                        self._mark(f"New option: {_quoted(new.text)}")
                for old in menu.options:
                    if old.available is not False and id(old) not in kept:
                        self._mark(f"Option gone: {_quoted(old.text)}")
                for old, new in pairs:
                    if old.text not in (None, new.text):
                        self._mark(f"Option reworded from {_quoted(_from_the_change(old.text or '', new.text))}")

    def _showing(self) -> str:
        prompt = self._session.now.state.prompt
        return in_words(self._story, shown(prompt)) if prompt else "nothing to choose"

    def _mark(self, change: str, step: Step | None = None) -> None:
        marks = self._session.changes.setdefault(step or self._session.now, [])
        if change not in marks:
            marks.append(change)

    def _notes(self) -> list[str]:
        """A change that a run meets again and again is told once."""
        session = self._session
        marked = sorted(filter(session.is_on_branch, session.changes), key=lambda step: step.number)
        first: dict[tuple[str | None, str], int] = {}
        for step in marked:
            for change in session.changes[step]:
                first.setdefault((step.state.card, change), step.number)
        notes = [full_stop(f"Step {number:,}: {change}") for (_, change), number in first.items()][:_MOST_NOTES]
        cuts = sorted({step.number for step in self._cuts})
        if len(self._cuts) > bool(self._cut):
            where = f"step {cuts[0]:,}" if len(cuts) == 1 else f"steps {', '.join(f'{cut:,}' for cut in cuts[:9])}"
            notes.append(f"Where a choice is gone, its branch stops: at {where}.")
        return notes


def _echoes(step: Step) -> bool:
    """Whether the line is the option that was just chosen."""
    return isinstance(step.command, Choose) and not step.command.pin and step.command.card == step.state.card


def _from_the_change(old: str, new: str) -> str:
    """A long line from just before the first word that differs, since its beginning might show no change."""
    alike = next((at for at, letter in enumerate(old) if letter != new[at : at + 1]), len(old))
    begins = old.rfind(" ", 0, max(0, alike - _LEAD_IN))
    return old if begins < 0 or shorten(old) == old else f"…{old[begins + 1 :]}"


def _quoted(text: str | None) -> str:
    return show(shorten(text or ""))
