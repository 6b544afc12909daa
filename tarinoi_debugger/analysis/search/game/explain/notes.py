"""Notes on numbers: one that a player can raise for ever, and one that goes below zero.

Each rests on real play alone. They prove nothing absent, so they stop when their time is up.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from tarinoi_debugger.analysis.findings import BELOW_ZERO, ENDLESS_REWARD, Finding
from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.conditions import core_call
from tarinoi_debugger.analysis.search.game.explain.endless_laps import endless_lap
from tarinoi_debugger.analysis.search.game.explain.writes import Write, writes_on
from tarinoi_debugger.analysis.search.game.model.cells import number_span
from tarinoi_debugger.analysis.search.game.questions import Question, showing
from tarinoi_debugger.analysis.search.game.routes import replayed, shortened, way_to
from tarinoi_debugger.analysis.search.game.wording import assuming
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.story import operations
from tarinoi_debugger.story.expressions import Literal, Variable
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import full_stop, quote_card
from tarinoi_debugger.story.values import is_number, show

_SECONDS_EACH = 0.5
_MOST_REPEATS = 40
_LONGEST_REPLY = 12


def notes(answers: Answers, cards: Iterable[Card], clock: Clock) -> Iterator[Finding]:
    """About what these cards do. The likeliest come first."""
    scope = answers.scope
    writes = [
        each for card in cards if card.effects and card.id in answers.play.shown for each in writes_on(scope, card)
    ]
    lowering: dict[str, list[Write]] = {}
    for write in writes:
        first, result = scope.starting_value(write.variable), write.result[0] if write.result else write.amount
        if is_number(first) and first >= 0 and is_number(result) and (result < 0 or not (result or write.result)):
            lowering.setdefault(write.variable, []).append(write)
    yield from _endless_rewards(answers, writes, clock.share(0.5))
    for variable in sorted(lowering, key=lambda name: not _seen_below_zero(answers, name)):
        if clock.left > 0:
            with suppress(GaveUp):
                yield from _below_zero(answers, variable, lowering[variable], clock.share(1, _SECONDS_EACH))


def _endless_rewards(answers: Answers, writes: list[Write], clock: Clock) -> Iterator[Finding]:
    paying = {write.card for write in writes if write.amount < 0}
    rewards: dict[tuple[str, str], list[str]] = {}
    for write in writes:
        if write.amount > 0 and (reply := _since_the_option(answers, write.card)):
            rewards[write.variable, reply[-1]] = reply
    endless: set[str] = set()
    for (variable, option), reply in sorted(rewards.items(), key=lambda each: not paying.isdisjoint(each[1])):
        if clock.left <= 0:
            return
        with suppress(GaveUp):
            work = partial(_endless_reward, answers, variable, reply, clock.share(1, _SECONDS_EACH))
            finding, spends = answers.memory.recall((ENDLESS_REWARD, variable, option, reply[0]), work)
            # What is bought with an endless reward is no second one.
            if finding and endless.isdisjoint(spends):
                endless.add(variable)
                yield finding


def _endless_reward(
    answers: Answers, variable: str, reply: list[str], clock: Clock
) -> tuple[Finding | None, frozenset[str]]:
    """With the numbers that its lap spends."""
    story, question, first = answers.scope.story, showing(reply[:1]), answers.play.shown[reply[0]]
    answers.memory.note([first], keys=[("variable", variable)], places=question.places)
    if (lap := endless_lap(answers, first, question, variable, clock)) is None:
        return None, frozenset()
    with suppress(GaveUp):
        lap = endless_lap(answers, way_to(answers, question, first, clock), question, variable, clock) or lap
    witness = replayed(answers.play, lap.end, whole=True)
    message = (
        f"The player can choose {quote_card(story, reply[-1])} again and again, and raise "
        f"{story.short_name(variable)} by {show(lap.gain)} each time, without limit. "
        "If that is not meant, show the option only once, or give it a condition."
    )
    finding = Finding(ENDLESS_REWARD, "note", reply[-1], assuming(message, witness), witness=witness, detail=variable)
    return finding, lap.spends


def _since_the_option(answers: Answers, card: str) -> list[str]:
    """The cards from this one back to the option that it answers. Empty if one is shown only once.

    Also empty if several ways meet in between, or none is an option, as with a counter of visits.
    """
    story, cards = answers.scope.story, [card]
    while len(cards) <= _LONGEST_REPLY and not story[cards[-1]].once:
        if story[cards[-1]].role == "player":
            return cards
        sources = story.usage.sources.get(cards[-1], ())
        if len(sources) != 1:
            break
        cards += sources
    return []


def _seen_below_zero(answers: Answers, variable: str) -> Reached | None:
    held = answers.play.holding.get(variable, {}).items()
    return min((node for (_, value), node in held if is_number(value) and value < 0), key=_depth, default=None)


def _depth(node: Reached) -> int:
    return node.depth


def _below_zero(answers: Answers, variable: str, writes: list[Write], clock: Clock) -> Iterator[Finding]:
    story, play = answers.scope.story, answers.play

    def arrival(nodes: Sequence[Reached]) -> Reached | None:
        return next((node for node in nodes if _number(answers, node, variable) < 0), None)

    found = _seen_below_zero(answers, variable) or _driven_below_zero(answers, variable, writes, clock)
    if not (found and (found := arrival(found.route()))):
        return
    node = shortened(play, found, arrival, play.root)
    witness, card = replayed(play, node, whole=True), node.state.card
    if (
        card
        and node.parent
        and not any(type(each) is SetVariable and each.name == variable for each in witness.commands)
    ):
        old, new = (show(each.world.value(variable, story)) for each in (node.parent, node))
        fall = full_stop(
            f"{story.short_name(variable)} can go below zero: from {old} to {new} at {quote_card(story, card)}"
        )
        message = assuming(f"{fall} If that is not meant, check first that there is enough.", witness)
        yield Finding(BELOW_ZERO, "note", card, message, witness=witness, detail=variable)


def _driven_below_zero(answers: Answers, variable: str, writes: list[Write], clock: Clock) -> Reached | None:
    """The model follows only what conditions can tell apart, so any other number is lowered by playing on."""
    scope, key = answers.scope, ("variable", variable)
    if variable in scope.relevant and variable not in answers.play.domains.limits and variable not in scope.inputs:
        below = core_call(scope.story, operations.LESS, Variable(variable), Literal(0))
        values = answers.bounds.machine.cells(key).within(answers.bounds.possible(key))
        return answers.ask(Question(condition=below), clock) if any(number_span(v).low < 0 for v in values) else None
    node = answers.play.shown[writes[0].card]
    for write in writes:
        for _ in range(_MOST_REPEATS):
            further = answers.find(showing([write.card]), clock, node)
            if further is None or _number(answers, further, variable) >= _number(answers, node, variable):
                break
            if _number(answers, node := further, variable) < 0:
                return node
    return None


def _number(answers: Answers, node: Reached, variable: str) -> float:
    return number_span(node.world.value(variable, answers.scope.story)).low
