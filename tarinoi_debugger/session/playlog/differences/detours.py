"""Lining up what a log shows with what play showed while the two were apart."""

from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher

from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.differences.comparing import offered
from tarinoi_debugger.session.playlog.turns import Turn
from tarinoi_debugger.session.playlog.writing import shown
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Move
from tarinoi_debugger.story.events import AnswerNeeded

_MOST_LINED_UP = 500  # Lining up is quadratic.


def met_again(turns: Sequence[Turn], steps: Sequence[Step]) -> Iterator[tuple[Turn, Sequence[Step]]]:
    """Each turn that follows a line which both sides show, with the steps that play made from that line on."""
    passages: list[tuple[Hashable, Sequence[Step]]] = []
    first = 0
    for index, step in enumerate(steps, 1):
        prompt = step.state.prompt
        answered = isinstance(prompt, AnswerNeeded) and index < len(steps)
        if prompt and isinstance(step.command, Move) and not answered:
            passages.append((_key(shown(prompt)), steps[first:index]))
            first = index
    recorded = [_key(turn.stop) for turn in turns[:_MOST_LINED_UP]]
    actual = [key for key, _ in passages[:_MOST_LINED_UP]]
    for old, new, size in SequenceMatcher(None, recorded, actual, autojunk=False).get_matching_blocks():
        for turn, (_, passage) in zip(turns[old + 1 : old + 1 + size], passages[new + 1 :], strict=False):
            yield turn, passage


def _key(stop: records.Stop | None) -> Hashable:
    if isinstance(stop, records.Asked):
        return frozenset(offered(stop))
    return stop.card if isinstance(stop, records.Said) else (type(stop).__name__,)
