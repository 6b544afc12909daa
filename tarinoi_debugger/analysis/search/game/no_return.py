"""The point of no return: the first step of a playthrough after which a goal is out of reach for good."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.exact.refinement import Loss
from tarinoi_debugger.analysis.search.game.model.machine import YES
from tarinoi_debugger.analysis.search.game.questions import Question, answer_along, answer_at
from tarinoi_debugger.analysis.search.game.routes import shortened
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.explorer import MID_LEG, Picker, Picks, Reached, every_picker, preferring
from tarinoi_debugger.story.phrases import quote_card
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.values import same, show

_MOST_CHANGES = 3
_Node = TypeVar("_Node")


def point_of_no_return(answers: Answers, question: Question, loss: Loss, clock: Clock) -> Reached:
    """On a short way to the loss."""

    def arrival(nodes: Sequence[Reached]) -> Reached | None:
        lost = next((index for index, node in enumerate(nodes) if loss.is_lost(node)), None)
        if lost is None or (not question.ends and answer_along(answers.steering, question, nodes[: lost + 1])):
            return None
        return nodes[lost]

    route = shortened(answers.play, loss.node, arrival, answers.play.root).route()
    if question.ends:
        route = [node for node in route if node.visit == route[-1].visit]
    if not route:
        return loss.node
    return route[first_lost(route, lambda node: loss.is_lost(node) or is_lost(answers, question, node, clock))]


def with_decisive_answers(answers: Answers, question: Question, node: Reached, clock: Clock) -> Reached:
    """The lost node, less the answers in its last step that came when no answer could have helped."""
    play, before, move = answers.play, node.parent, node.move
    if before is None or move is None:
        return node
    earlier = before.picks if before.state.phase in MID_LEG else {}
    slots, decisive = [slot for slot in node.picks if slot[0] and slot not in earlier], node
    if before.state.in_visit:
        before = replace(before, settled=play.all_inputs)
    for index in reversed([index for index, slot in enumerate(slots) if not slot[3]]):
        picks = {slot: value for slot, value in node.picks.items() if slot not in slots[index:]}
        for picker in every_picker():
            after = play.advance(before, move, _keeping(picks, picker))
            if after and (answer_at(answers.steering, question, after) or way_on(answers, question, after, clock)):
                return decisive
        decisive = replace(node, picks=picks)
    return decisive


def _keeping(picks: Picks, otherwise: Picker) -> Picker:
    """Only calls that are not among the picks are left to the other picker."""
    kept = preferring(picks)
    return lambda slot, values: (otherwise if slot[0] and slot not in picks else kept)(slot, values)


def first_lost(route: Sequence[_Node], lost: Callable[[_Node], bool]) -> int:
    """The last is known to be lost. The first is mostly close to it, so the strides back begin small."""
    high, stride = len(route) - 1, 1
    while high - stride >= 0 and lost(route[high - stride]):
        high, stride = high - stride, stride * 2
    return bisect_left(route, True, lo=max(0, high - stride + 1), hi=high, key=lost)


def is_lost(answers: Answers, question: Question, node: Reached, clock: Clock) -> bool:
    return way_on(answers, question, node, clock) is None


def way_on(answers: Answers, question: Question, node: Reached, clock: Clock) -> Reached | None:
    """An answer that goes on from the node. The game can set nothing more until the visit is over."""
    play = answers.play
    if node.state.in_visit and play.scope.inputs:
        node = replace(node, settled=play.all_inputs)
    if node.state.phase not in (*MID_LEG, Phase.QUESTION):
        return answers.ask(question, clock, node)
    outcomes = [
        after for move in play.moves(node) for picker in every_picker() if (after := play.advance(node, move, picker))
    ]
    answers.memory.note(outcomes)
    for after in outcomes:
        found = answer_at(answers.steering, question, after)
        if found := found or (None if after.state.phase in MID_LEG else answers.find(question, clock, after)):
            return found
    return next(filter(None, (way_on(answers, question, after, clock) for after in outcomes)), None)


def what_changed(answers: Answers, question: Question, node: Reached) -> str:
    """What the last step spent or overwrote that the goal depends on, as the end of a sentence. It may be empty."""
    changes = list(_changes(answers, question, node))[:_MOST_CHANGES]
    return " and ".join(changes)


def _changes(answers: Answers, question: Question, node: Reached) -> Iterator[str]:
    story, before = answers.scope.story, node.parent
    for key in answers.keys.get(question, ()) if before else ():
        assert before
        name = str(key[1]) if len(key) > 1 else ""
        if key[0] == "variable":
            old, new = before.world.value(name, story), node.world.value(name, story)
            if not same(old, new):
                yield f"changes {name} from {show(old)} to {show(new)}"
        elif key[0] == "seen" and answers.steering.mask(before, key) != answers.steering.mask(node, key) == YES:
            yield f"spends {quote_card(story, name)}, which is shown only once"
        elif key[0] == "started" and name in node.started and name not in before.started:
            yield f"uses up the only visit to {quote_card(story, name)}"
