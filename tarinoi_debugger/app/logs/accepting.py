"""Rewriting a changed log as the dialogue plays now, as far as the user has allowed."""

from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from tarinoi_debugger.app.logs.results import LogResult
from tarinoi_debugger.base.errors import file_errors
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.session.playlog import PlayLog, Replay, read_log, records, replay, write_log
from tarinoi_debugger.session.playlog.accepting import accept_changes, with_changes_at
from tarinoi_debugger.session.playlog.differences.comparing import name_card
from tarinoi_debugger.session.playlog.finding import ORIGINAL
from tarinoi_debugger.session.playlog.incidents import dead_end_of
from tarinoi_debugger.session.run.session import Session


class Acceptance(Struct, frozen=True):
    """With `cards`, only the changes at those. A new dead end is taken only with `dead_ends`."""

    cards: frozenset[str] = frozenset()
    dead_ends: bool = False


def accept(log: PlayLog, outcome: Replay, allowed: Acceptance, result: LogResult) -> Session | None:
    """The run that the log now holds, if all of its changes were taken. `result` is told what was done."""
    changed = _changed_cards(outcome)
    suspected = [each for each in result.renames if each.new and not each.certain]
    if suspected and not allowed.cards:
        result.notes += [
            f"Not accepted: {each.old} may have been renamed to {each.new}, and the log would take the wrong way for "
            "good. Carry it over first. If it is no renaming, accept each change with --accept-at."
            for each in suspected
        ]
        return None
    if allowed.cards and not changed <= allowed.cards:
        if changed & allowed.cards:
            _accept_some(log, outcome, allowed, result)
        return None
    accepted = accept_changes(outcome.session.story, log)
    if _has_new_dead_end(accepted.session, outcome, allowed, result):
        return None
    if losses := [*accepted.losses, *_lost_errors(log)]:
        result.notes += losses
        _keep_original(log.path, result)
    write_log(log.path.resolve(), accepted.session)
    result.status, result.steps = "accepted", accepted.session.now.number
    return accepted.session


def _accept_some(log: PlayLog, outcome: Replay, allowed: Acceptance, result: LogResult) -> None:
    """The new log is replayed first, and kept only if it differs in just the other ways."""
    story, taken = outcome.session.story, sorted(allowed.cards & _changed_cards(outcome))
    named = ", ".join(name_card(story, card) for card in taken)
    refusal = f"Not accepted: the change at {named} cannot be told apart from this log's others. Take them together."
    if (content := with_changes_at(story, log, outcome, allowed.cards)) is None:
        result.notes.append(refusal)
        return
    with TemporaryDirectory() as folder:
        write_atomically(trial := Path(folder, log.path.name), content)
        after = replay(story, read_log(trial, log.renames))
    if _changed_cards(after) != _changed_cards(outcome) - allowed.cards:
        result.notes.append(refusal)
        return
    known = {(each.card, each.cause) for each in outcome.incidents}
    new = [each for each in after.incidents if each.stops_play and (each.card, each.cause) not in known]
    if new and not allowed.dead_ends:
        result.notes.append(_dead_end_refusal(name_card(story, new[0].card or ""), new[0].message))
        return
    if len(after.incidents) < len(outcome.incidents) and (losses := _lost_errors(log)):
        result.notes += losses
        _keep_original(log.path, result)
    write_atomically(log.path.resolve(), content)
    result.status = "changed" if after.difference else "same"
    result.notes.append(f"Accepted the change at {named}. The log's other changes are left as they were recorded.")


def _lost_errors(log: PlayLog) -> list[str]:
    thrown = any(isinstance(each, records.Thrown) for turn in log.entries for _, each in turn.troubles)
    return ["The exceptions that the game met are not carried over."] if thrown else []


def _changed_cards(outcome: Replay) -> set[str]:
    return {each.card or "" for each in outcome.differences} | {each.card or "" for each in outcome.effects}


def _has_new_dead_end(run: Session, outcome: Replay, allowed: Acceptance, result: LogResult) -> bool:
    known = {(each.card, each.cause) for each in outcome.incidents if each.stops_play}
    endings = {(each.card, each.cause.value): each for each in map(dead_end_of, run.steps) if each}
    new = [ending for key, ending in endings.items() if key not in known]
    for ending in new:
        named = name_card(run.story, ending.card)
        taken = f"Accepted a new dead end at {named}. {ending.message}"
        result.notes.append(taken if allowed.dead_ends else _dead_end_refusal(named, ending.message))
    return bool(new) and not allowed.dead_ends


def _dead_end_refusal(named: str, why: str) -> str:
    return f"Not accepted: play now comes to a new dead end at {named}. {why} Only --accept-dead-ends takes it."


def _keep_original(path: Path, result: LogResult) -> None:
    names = (path.with_name(f"{path.name}{f'.{n}' if n > 1 else ''}{ORIGINAL}") for n in count(1))
    original = next(name for name in names if not name.exists())
    with file_errors(original, "write"):
        write_atomically(original, path.read_bytes())
    result.notes.append(f"The log as it was is kept as {original.name}.")
    result.written.append(str(original))
