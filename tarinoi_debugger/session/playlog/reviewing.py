"""Replaying a whole log, for all that went wrong in it and all that has changed."""

from collections.abc import Callable

from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.playlog.reading import PlayLog
from tarinoi_debugger.session.playlog.relocating import relocated
from tarinoi_debugger.session.playlog.replaying import Difference, Replay, Replayer
from tarinoi_debugger.session.playlog.turns import Turn
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.world_file import mistyped
from tarinoi_debugger.story.commands import Move
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story

_TURNS_A_REPORT = 256


def replay(story: Story, log: PlayLog, progress: Progress = no_progress) -> Replay:
    """`progress` is told the turns done and their total, and cancels by raising."""
    log = relocated(story, log)
    whole = replayer_for(story, log)
    if log.cut_off:
        whole.note(f"The log is cut off in line {log.cut_off}, as by a crash. It plays as far as it goes.")
    if edited := log.fingerprint and log.fingerprint != story.fingerprint:
        whole.note("The project has changed since this log was recorded.")
    _play(whole, log, progress, until=lambda: False)
    whole.catch_up()
    session, first = whole.session, next(iter(whole.differences), None)
    if edited and not log.has_writes and any(isinstance(s.command, Move) and any(s.writes()) for s in session.steps):
        whole.note("This log does not hold what the dialogue wrote, so a changed value cannot show. Record it anew.")
    last = log.entries[-1] if log.entries else Turn()
    hung = any(at is session.now and incident.stops_play for incident, at in whole.incidents.items())
    if first:
        # The user plays on from the first difference, and must not find the rest of the log lying ahead.
        again = replayer_for(story, log)
        _play(again, log, progress, until=lambda: again.differences)
        face_decision(session := again.session, first)
        for sentence in _mistyped(story, log):
            whole.note(sentence)
    elif isinstance(last.command, Move) and not (last.stop or last.aborted or log.cut_off or hung):
        whole.note(f"The log does not say how its last step (line {last.line}) ended. It plays as far as it goes.")
    return Replay(
        session,
        first,
        list(whole.notes),
        differences=dict(zip(whole.differences, whole.differed_at, strict=True)),
        incidents=whole.incidents,
        effects=whole.effects.changes(with_endings=not first),
        played_through=whole.session,
    )


def replayer_for(story: Story, log: PlayLog) -> Replayer:
    return Replayer(story, log.world, log.resumed, str(log.path), log.recording.engine, has_writes=log.has_writes)


def _play(replayer: Replayer, log: PlayLog, progress: Progress, until: Callable[[], object]) -> None:
    for done, turn in enumerate(log.entries):
        if done % _TURNS_A_REPORT == 0:
            progress(done=done, total=len(log.entries))
        replayer.play(turn)
        if until():
            return


def face_decision(session: Session, difference: Difference) -> None:
    """At a line Why leads with what comes next. So stand one step earlier, if the decision can be foreseen there."""
    session.go_to(min(difference.step, session.now.number))
    now = session.now
    now.rested = True
    if now.number == difference.step and now.decision and now.state.phase in (Phase.LINE, Phase.PAUSED):
        session.go_to(now.number - 1)
        if session.forecast() != now.decision:
            session.go_to(now.number)
        session.now.rested = True


def _mistyped(story: Story, log: PlayLog) -> list[str]:
    """A recorder that writes every value as text makes a difference where the project has none."""
    edits = (edit for turn in log.entries for edit in (turn.command, *turn.before, *(e.edit for e in turn.after)))
    calls = [call for turn in log.entries for call in turn.calls]
    values = [
        *log.world.variables.items(),
        *((edit.name, edit.value) for edit in edits if isinstance(edit, SetVariable)),
        *(write for call in calls for write in (call.writes or {}).items()),
    ]
    return mistyped("The log", story, values, ((call.function, call.result) for call in calls))
