"""Playing a log through its differences, so that it can be written down again as the story plays now."""

from collections.abc import Callable, Collection, Iterator, Sequence
from operator import attrgetter

import msgspec
from msgspec import Struct

from tarinoi_debugger.base.errors import file_errors
from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.differences.effects import ChangedEffect
from tarinoi_debugger.session.playlog.reading import PlayLog
from tarinoi_debugger.session.playlog.relocating import relocated
from tarinoi_debugger.session.playlog.replaying import Difference, Replay, Replayer
from tarinoi_debugger.session.playlog.reviewing import replayer_for
from tarinoi_debugger.session.playlog.turns import Turn
from tarinoi_debugger.session.playlog.writing import Scribe
from tarinoi_debugger.session.run.script import format_command
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Choose, PickPin, Start
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story


class Accepted(Struct, frozen=True):
    """`losses` tell of each part of the log that `session` does not hold."""

    session: Session
    losses: list[str]


def accept_changes(story: Story, log: PlayLog) -> Accepted:
    """Every recorded start, choice, pin and edit that still fits, however the lines between them have changed."""
    log = relocated(story, log)
    replayer, losses = replayer_for(story, log), []
    turns = _last_branch(log.entries)
    if len(turns) < len(log.entries):
        losses.append("The log goes back in time, and only the branch that it ends on is carried over.")
    for stretch in _split(turns, attrgetter("decides")):
        losses += _play_stretch(replayer, stretch)
    return Accepted(replayer.session, losses)


def with_changes_at(story: Story, log: PlayLog, outcome: Replay, cards: Collection[str]) -> bytes | None:
    """The log's file, rewritten from choice to choice wherever it meets these cards and has no other change.

    None if it has branches, or cards whose ids do not last.
    """
    if log.outline or any(isinstance(turn.command, records.GoTo) for turn in log.entries):
        return None
    changes: list[Difference | ChangedEffect] = [*outcome.differences, *outcome.effects]
    others = {each.line for each in changes if each.card not in cards}
    variables = {each.variable for each in outcome.effects if each.card in cards}
    with file_errors(log.path):
        lines = log.path.read_bytes().split(b"\n")
    replayer, done = replayer_for(story, log), next(number for number, line in enumerate(lines, 1) if line.strip())
    parts = lines[:done]
    for stretch in _split(log.entries, attrgetter("decides")):
        began, last = replayer.session.now, max(done, *(turn.last_line for turn in stretch))
        lost = _play_stretch(replayer, stretch)
        steps = replayer.session.steps[began.number + 1 : replayer.session.now.number + 1]
        concerned = any(step.state.card in cards for step in steps) or any(
            not variables.isdisjoint(turn.written or ()) for turn in stretch
        )
        if concerned and not lost and others.isdisjoint(range(done + 1, last + 1)):
            parts += map(msgspec.json.encode, _records_of(stretch, began, replayer.session.now, log.has_writes))
        else:
            parts += lines[done:last]
        done = last
    return b"\n".join([*parts, *lines[done:]])


def _records_of(stretch: list[Turn], began: Step, end: Step, has_writes: bool) -> Iterator[records.Record]:
    """The steps between the two, with what only the game's log knew of the world."""
    yield from (records.Read(read.name, read.value) for turn in stretch for read in turn.first_reads)
    scribe = Scribe(began)
    for record in (*scribe.reach(end), *scribe.rest()):
        if isinstance(record, records.Start):
            record.seen = stretch[0].seen
        if has_writes or not isinstance(record, records.Wrote):
            yield record


def _play_stretch(replayer: Replayer, turns: list[Turn]) -> list[str]:
    """From one choice up to the next. Returns the losses."""
    replayer.left_out.clear()
    for passage in _split(turns, attrgetter("interrupts")):
        replayer.play(*passage)
    caught_up = replayer.catch_up()
    losses = [f"Line {turn.line}: an edit is left out. {why}" for turn, why in replayer.left_out if why]
    unplayed = [turn for turn, why in replayer.left_out if not why]
    first = (unplayed or turns)[0]
    if unplayed and isinstance(first.command, Start | Choose | PickPin):
        losses.append(f"Line {first.line}: “{format_command(first.command)}” no longer fits, and is left out.")
    elif not caught_up and (unplayed or replayer.session.now.state.phase is Phase.QUESTION):
        losses.append(f"Line {first.line}: play no longer gets to what the log shows from here to the next choice.")
    return losses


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
    if part:
        yield part
