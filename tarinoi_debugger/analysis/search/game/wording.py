"""What the search found, in a writer's words."""

from collections.abc import Iterable, Sequence

from tarinoi_debugger.analysis.search.game.conditions import card_condition
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.session.world.game_file import Expectation
from tarinoi_debugger.story.commands import Choose, Start
from tarinoi_debugger.story.events import Cause, Ended
from tarinoi_debugger.story.expressions import Node, Variable, walk
from tarinoi_debugger.story.phrases import full_stop, quote_card, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import same, show

_MOST_ASSUMPTIONS = 4
_MOST_CARDS = 3
_MOST_VALUES = 6


def assuming(message: str, witness: Witness) -> str:
    assumptions = list(witness.assumptions)
    if len(assumptions) > _MOST_ASSUMPTIONS + 1:
        assumptions[_MOST_ASSUMPTIONS:] = [f"and {len(assumptions) - _MOST_ASSUMPTIONS:,} more, which the replay shows"]
    return full_stop(f"{message} This run assumes that {'; '.join(assumptions)}") if assumptions else message


def dead_end_in_words(story: Story, node: Reached, ending: Ended) -> str:
    """Where conditions close every way, the values that they met are the cause."""
    card = story.card(ending.card)
    if card is None or ending.cause not in (Cause.CONDITIONS_FALSE, Cause.SPENT):
        return ending.message
    targets = filter(None, map(story.card, card.targets()))
    conditions = [*card.pins.values(), *(target.condition for target in targets)]
    names = _variables(each.tree for each in conditions if each)
    values = [f"{name} is {shorten(show(node.world.value(name, story)))}" for name in names[:_MOST_VALUES]]
    return f"{ending.message} {full_stop('By then ' + ', '.join(values))}" if values else ending.message


def breaking_step(story: Story, expectation: Expectation, node: Reached) -> Reached:
    """An `always` is judged where play rests, which may be some cards after the one that broke it."""
    names = _variables([card_condition(story, expectation.holds)])
    step = node
    while step.parent and all(same(*(n.world.value(name, story) for n in (step, step.parent))) for name in names):
        step = step.parent
    card = story.card(step.state.card or "")
    return step if step.move and card and card.effects else node


def _variables(trees: Iterable[Node | None]) -> list[str]:
    return list({node.name: None for tree in trees for node in walk(tree) if type(node) is Variable})


def step_in_words(story: Story, node: Reached) -> str:
    """To follow 'after'."""
    if isinstance(node.move, Choose):
        return f"choosing {quote_card(story, node.move.card)}"
    if isinstance(node.move, Start):
        return f"starting {quote_card(story, node.move.card)}"
    return quote_card(story, node.state.card) if node.move and node.state.card else "this step"


def trapped_in_words(story: Story, node: Reached) -> str:
    return f"After {step_in_words(story, node)}, this conversation can never end: every way on leads back into it."


def lost_in_words(story: Story, expectation: Expectation, node: Reached, changes: str) -> str:
    lost = f"after {step_in_words(story, node)}, no way is left to {any_of(story, expectation.cards)}"
    return is_broken(expectation, lost) + (f" That step {full_stop(changes)}" if changes else "")


def broken_in_words(story: Story, expectation: Expectation, node: Reached | None) -> str:
    """`node` is where it breaks. There is none if what breaks it is that no playthrough shows its cards."""
    if node is None:
        return is_broken(expectation, f"no playthrough shows {any_of(story, expectation.cards)}")
    if expectation.kind == "always":
        names = _variables([card_condition(story, expectation.holds)])
        values = ", ".join(f"{name} is {show(node.world.value(name, story))}" for name in names)
        when = "at the outset" if not node.parent else "once the game sets it"
        when = f"after {step_in_words(story, node)}" if node.move else when
        return is_broken(expectation, f"{values or 'it is false'} {when}")
    return shown_in_words(story, expectation, node.state.card or "")


def shown_in_words(story: Story, expectation: Expectation, card: str) -> str:
    """For the kinds that are broken by showing the card."""
    how = {
        "never": "can be shown",
        "before": f"can be shown before {any_of(story, expectation.first)}",
        "at_most_once": "can be shown twice" if len(expectation.cards) == 1 else "can be the second of them shown",
    }
    return is_broken(expectation, f"{quote_card(story, card)} {how[expectation.kind]}")


def is_broken(expectation: Expectation, how: str) -> str:
    return full_stop(f"“{shorten(expectation.name, 80)}” is broken: {how}")


def any_of(story: Story, cards: Sequence[str]) -> str:
    more = [f"{len(cards) - _MOST_CARDS:,} more"] * (len(cards) > _MOST_CARDS)
    return " or ".join([*(quote_card(story, card) for card in cards[:_MOST_CARDS]), *more])
