"""Writing a run down: all at once, or as it happens."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from threading import Timer

import msgspec

from tarinoi_debugger import __version__
from tarinoi_debugger.base.errors import file_errors
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.save import resumed_from
from tarinoi_debugger.session.run.edits import Edit, ForgetSeen, LoadWorld, SetSeen, SetStub, SetVariable, is_assumed
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.world_file import stub_to_json, world_to_json
from tarinoi_debugger.story.commands import Answer, Choose, Next, PickPin, Reconsider, Start
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Called, Ended, Halted, PinNeeded, Prompt, Said
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story

_SECONDS_BEFORE_HASHING = 0.2
_CARDS_HASHED_AT_ONCE = 2000
_encode_lines = msgspec.json.Encoder().encode_lines


class Scribe:
    """Turns a walk through a run's steps into records.

    A pause or a question is only written once something interrupts it, so Step and Next give the same log.
    With a `story`, the first write of a variable names its document, by which it is known after a renaming.
    """

    def __init__(self, origin: Step, story: Story | None = None) -> None:
        self._story = story
        self._named: set[str] = set()
        self._at = origin
        self._after_command = {origin: 0}
        self._commands = 0
        self._passed: list[str | None] = []

    def reach(self, goal: Step) -> Iterator[records.Record]:
        way = []
        while goal is not self._at and goal not in self._after_command and goal.parent:
            way.append(goal)
            goal = goal.parent
        if goal is not self._at:
            yield from self.rest()
            yield records.GoTo(self._after_command[goal])
            self._at = goal
        for step in reversed(way):
            yield from self._step(step)

    def whole(self, run: Session) -> Iterator[records.Record]:
        """Every branch, the current one last, and then the way back to where play stands."""
        ways, stops, known = [], {run.now}, {self._at}
        for end in (*run.branches, run.steps[-1]):
            way = [*takewhile(lambda step: step not in known, end.backward())][::-1]
            known.update(way)
            stops.update((end, way[0].parent or end) if way else (end,))
            ways.append(way or [end])
        for goal in (*(step for way in ways for step in way if step in stops), run.now):
            yield from self.reach(goal)
            yield from self.rest()

    def rest(self) -> Iterator[records.Record]:
        """Say where play stands, if the last command has shown nothing yet."""
        if self._passed:
            state = self._at.state
            if isinstance(state.prompt, AnswerNeeded):
                yield records.AnswerNeeded(state.prompt.function)
            else:
                yield records.Paused(state.card or "", self._passed.count(state.card) > 1 or None)
            self._end_turn()

    def _step(self, step: Step) -> Iterator[records.Record]:
        command, state = step.command, step.state
        goes_on = isinstance(command, Answer) or (isinstance(command, Next) and self._at.state.phase is Phase.PAUSED)
        if not (goes_on and self._passed):
            yield from self.rest()
            record = records.Resume() if goes_on else _command(step)
            if isinstance(record, records.Set):
                record.document = self._document(record.variable)
            yield record
            self._commands += 1
        self._at = step
        for event in step.events:
            if isinstance(event, Called) and event.origin != "builtin":
                yield _call(event, assumed=event.origin == "asked" and is_assumed(command))
            elif isinstance(event, Called):
                for write in event.writes:
                    yield records.Wrote(write.variable, write.new, self._document(write.variable))
        if isinstance(command, Edit):
            self._end_turn()
        elif state.prompt is None or isinstance(state.prompt, AnswerNeeded):
            self._passed.append(None if state.prompt else state.card)
        else:
            yield shown(state.prompt)
            self._end_turn()

    def _document(self, variable: str) -> str | None:
        if self._story is None or variable in self._named:
            return None
        self._named.add(variable)
        return _documents(self._story, [variable]).get(variable)

    def _end_turn(self) -> None:
        self._after_command[self._at] = self._commands
        self._passed = []


class Recorder:
    """Appends to a new log whatever `session` has done since the last `sync`.

    With `so_far`, the log begins with every branch of that run: the session itself, or a snapshot of it.
    """

    def __init__(self, path: Path, session: Session, so_far: Session | None = None) -> None:
        self.path = path
        self._session = session
        self._scribe = Scribe(session.steps[0], session.story)
        story = session.story
        small = story.card_count <= _CARDS_HASHED_AT_ONCE
        with file_errors(path, "write"):
            self._file = path.open("wb")
        self._hashing: Timer | None = None
        self._append([_header(session, story.fingerprint if small else None)])
        if not small:
            # Hashing a large project takes seconds, which the first step must not wait for or compete with.
            self._hashing = Timer(_SECONDS_BEFORE_HASHING, lambda: story.fingerprint)
            self._hashing.daemon = True
            self._hashing.start()
        if so_far:
            self._append(self._scribe.whole(so_far))
        self.sync()

    @property
    def is_hashing(self) -> bool:
        return self._hashing is not None and self._hashing.is_alive()

    def sync(self) -> None:
        self._append(self._scribe.reach(self._session.now))
        if self._hashing and not self._hashing.is_alive():
            self._hashing = None
            self._append([records.Fingerprint(self._session.story.fingerprint)])

    def close(self) -> None:
        if self._file.closed:
            return
        with file_errors(self.path, "write"), self._file:
            if self._hashing:
                self._hashing.join()
            self.sync()
            self._append(self._scribe.rest())

    def _append(self, lines: Iterable[records.Record]) -> None:
        with file_errors(self.path, "write"):
            self._file.write(_encode_lines(lines))
            self._file.flush()


def write_log(path: Path, session: Session) -> None:
    """The current branch, up to where play stands."""
    scribe = Scribe(session.steps[0], session.story)
    lines = [_header(session, session.story.fingerprint), *scribe.reach(session.now), *scribe.rest()]
    write_atomically(path, _encode_lines(lines))


def shown(prompt: Prompt) -> records.Stop:
    match prompt:
        case Said(card, speaker, text):
            return records.Said(card, text, speaker)
        case Asked(options):
            return records.Asked(
                [
                    records.Option(each.card, each.text, None if each.available else False, each.pin or None)
                    for each in options
                ]
            )
        case PinNeeded(card, pins):
            return records.PinNeeded(list(pins), card)
        case Halted(card):
            return records.Halted(card)
        case Ended(card, cause, stalled):
            return records.Ended(card, cause.value, stalled)
    return records.AnswerNeeded(prompt.function)


def _header(session: Session, fingerprint: str | None) -> records.Header:
    story = session.story
    return records.Header(
        records.VERSION,
        story.rules,
        story.committed_only,
        fingerprint,
        story.title,
        f"tarinoi-debugger {__version__}",
        world_to_json(session.steps[0].world),
        msgspec.to_builtins(resumed_from(session)),
        list(story.places.outline) or None,
        history_store=None if story.history_store else False,
        has_writes=True,
        documents=_documents(story, session.steps[0].world.variables) or None,
    )


def _documents(story: Story, variables: Iterable[str]) -> dict[str, str]:
    declared = filter(None, map(story.variables.get, sorted(variables)))
    return {each.name: each.document for each in declared if each.document}


def _command(step: Step) -> records.Command:
    match step.command:
        case Choose(card, pin):
            return records.Choose(card, pin or None)
        case Start(card, seen_as):
            return records.Start(card, seen_as=seen_as)
        case PickPin(pin, assumed):
            return records.Pin(pin, assumed or None)
        case Reconsider():
            return records.Reconsider()
        case SetVariable(name, value, by_game, assumed, by_user):
            return records.Set(name, value, by_game or None, assumed or None, by_user=by_user or None)
        case SetStub(function, stub, assumed):
            return records.Stub(function, stub_to_json(stub) if stub else None, assumed or None)
        case SetSeen(start, card, seen):
            return records.MarkSeen(start, card, seen)
        case ForgetSeen(start):
            return records.ForgetSeen(start)
        case LoadWorld(world, name):
            return records.LoadWorld(world_to_json(world), name or None)
    return records.Next()


def _call(call: Called, *, assumed: bool) -> records.Called:
    args = msgspec.to_builtins(list(call.args))
    writes = {write.variable: write.new for write in call.writes}
    return records.Called(
        call.function, args, call.result, writes or None, call.failure or None, call.card, call.origin, assumed or None
    )
