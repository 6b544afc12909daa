"""The designers' expectations, each as a question for the search."""

from functools import partial

from tarinoi_debugger.analysis.findings import EXPECTATION_BROKEN, Finding
from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.conditions import card_condition
from tarinoi_debugger.analysis.search.game.explain.causes import obstacles
from tarinoi_debugger.analysis.search.game.no_return import point_of_no_return, what_changed, with_decisive_answers
from tarinoi_debugger.analysis.search.game.questions import Question, showing
from tarinoi_debugger.analysis.search.game.results import Judgement
from tarinoi_debugger.analysis.search.game.routes import replayed, way_to
from tarinoi_debugger.analysis.search.game.wording import assuming, breaking_step, broken_in_words, lost_in_words
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.session.world.game_file import Expectation
from tarinoi_debugger.story.expressions import Not
from tarinoi_debugger.story.story import Story

_MOST_CAUSES = 2


def question_of(story: Story, expectation: Expectation) -> Question:
    """An answer to it shows that `reachable` holds, or that another kind is broken, `stays_reachable` aside."""
    cards = expectation.cards
    match expectation.kind:
        case "always":
            return Question(condition=Not(card_condition(story, expectation.holds)))
        case "before":
            return showing(cards, expectation.first)
        case "at_most_once":
            return showing(cards, cards, marked=True)
    return showing(cards)


def judge(
    answers: Answers, expectation: Expectation, traps: list[str], clock: Clock
) -> tuple[Judgement, Finding | None]:
    """Raises `GaveUp`. A visit of any start card but the `traps` is known to be able to end."""
    story, kind = answers.scope.story, expectation.kind
    question = question_of(story, expectation)
    if found := answers.ask(question, clock):
        work = partial(_judge_by_way, answers, expectation, question, found, traps, clock)
        return answers.memory.recall((expectation, frozenset(traps if kind == "stays_reachable" else ())), work)
    if kind not in ("reachable", "stays_reachable"):
        return Judgement(expectation, "holds"), None
    barring = obstacles(answers, expectation.cards, clock.share(0.5))[:_MOST_CAUSES]
    message = " ".join([broken_in_words(story, expectation, None), *(each.message for each in barring)])
    return _broken(expectation, None, message, Witness((), ()) if kind == "stays_reachable" else None)


def _judge_by_way(
    answers: Answers, expectation: Expectation, question: Question, found: Reached, traps: list[str], clock: Clock
) -> tuple[Judgement, Finding | None]:
    story, play, kind = answers.scope.story, answers.play, expectation.kind
    answers.ask(question, clock)  # Known by now, but the verdict rests on it.
    if kind == "stays_reachable":
        if (loss := answers.lose(question, clock, traps)) is None:
            return Judgement(expectation, "holds"), None
        node = point_of_no_return(answers, question, loss, clock)
        witness = replayed(play, with_decisive_answers(answers, question, node, clock), whole=True, asking=True)
        message = lost_in_words(story, expectation, node, what_changed(answers, question, node))
        return _broken(expectation, node.state.card or node.state.start, message, witness)
    node = way_to(answers, question, found, clock)
    witness, card = replayed(play, node, whole=True), node.state.card
    if kind == "reachable":
        return Judgement(expectation, "holds", witness), None
    node = breaking_step(story, expectation, node) if kind == "always" else node
    return _broken(expectation, node.state.card or card, broken_in_words(story, expectation, node), witness)


def _broken(
    expectation: Expectation, card: str | None, message: str, witness: Witness | None
) -> tuple[Judgement, Finding]:
    card, message = card or next(iter(expectation.cards), None), assuming(message, witness) if witness else message
    finding = Finding(EXPECTATION_BROKEN, "error", card, message, witness=witness, detail=expectation.name)
    return Judgement(expectation, "broken", witness), finding
