"""The two errors that need no set-up: a dead end, and a conversation that can never end."""

from tarinoi_debugger.analysis.findings import DEAD_END, NO_WAY_OUT, Finding
from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.no_return import point_of_no_return
from tarinoi_debugger.analysis.search.game.questions import Question
from tarinoi_debugger.analysis.search.game.routes import replayed, way_to
from tarinoi_debugger.analysis.search.game.wording import assuming, dead_end_in_words, trapped_in_words
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.story.events import Ended


def dead_end(answers: Answers, start: str, place: Position, clock: Clock) -> Finding | None:
    """None if no visit of the start card ends there. Raises `GaveUp`."""
    question = Question(places=frozenset([place]), start=start)
    if (found := answers.ask(question, clock)) is None:
        return None
    node = way_to(answers, question, found, clock)
    witness = replayed(answers.play, node)
    ending = witness.prompt
    assert isinstance(ending, Ended)
    message = assuming(dead_end_in_words(answers.scope.story, node, ending), witness)
    return Finding(DEAD_END, "error", ending.card, message, ending.cause.value, start, witness)


def no_way_out(answers: Answers, start: str, clock: Clock) -> Finding | None:
    """None if every visit of the start card can end. Raises `GaveUp`."""
    question = Question(ends=True, start=start)
    if (loss := answers.lose(question, clock)) is None:
        return None
    node = point_of_no_return(answers, question, loss, clock)
    witness = replayed(answers.play, node, whole=True)
    message = assuming(trapped_in_words(answers.scope.story, node), witness)
    return Finding(NO_WAY_OUT, "error", node.state.card or start, message, None, start, witness)
