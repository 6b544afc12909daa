"""What a node asks of the world, and what it makes of the answers. The protocol and the debugger both play by these."""

import math
from collections.abc import Iterable, Mapping, Sequence

from tarinoi_debugger.formats.playbook import document as doc
from tarinoi_debugger.formats.playbook.speech import line_segments, query_keys

Answers = Mapping[str, object]
Needs = dict[str, list[str]]
"""Keys by the type that they are needed as: `boolean`, `text` or `number`. No group is empty."""


class Refusal(Exception):
    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


def needs(
    conditions: Iterable[doc.Condition | None] = (), texts: Iterable[doc.Speech] = (), numbers: Iterable[str] = ()
) -> Needs:
    groups = {
        "boolean": [condition.key for condition in conditions if condition],
        "text": [key for speech in texts for key in query_keys(speech)],
        "number": numbers,
    }
    return {kind: distinct for kind, keys in groups.items() if (distinct := list(dict.fromkeys(keys)))}


def needs_on_arrival(node: doc.Node) -> Needs:
    """Raises `Refusal` if one key is needed as two types."""
    if isinstance(node, doc.Line):
        _check_one_way(node, needs([node.condition], [node.speech]))
        return needs([node.condition], [line_segments(node)[0].words])
    if not isinstance(node, doc.Choice | doc.RandomChoice):
        return needs([doc.own_condition(node)])
    arms = node.arms
    weights = [arm.weight for arm in arms if isinstance(arm, doc.RandomOption)]
    needed = needs(
        [arm.condition for arm in arms],
        [arm.label for arm in arms if isinstance(arm, doc.Option)],
        [weight.key for weight in weights if isinstance(weight, doc.QueryWeight)],
    )
    _check_one_way(node, needed)
    return needed


def needs_on_leaving(node: doc.Node) -> Needs:
    return needs(arm.condition for arm in node.arms)


def passes(condition: doc.Condition | None, answers: Answers) -> bool:
    return condition is None or answers[condition.key] is True


def way_out(node: doc.Node, answers: Answers) -> doc.Edge | doc.Arm:
    """From a line, a control or a branch: the first arm that passes, else the fall-through."""
    return next((arm for arm in node.arms if passes(arm.condition, answers)), None) or fall_through(node)


def fall_through(node: doc.Node) -> doc.Edge:
    if node.fall_through is None:
        raise Refusal("leads-nowhere", f"No edge of node {node.id} can be taken.")
    return node.fall_through


def shares(node: doc.RandomChoice, answers: Answers) -> list[float]:
    """One for each arm. They are not normalised."""
    arms = [arm for arm in node.arms if isinstance(arm, doc.RandomOption)]
    fixed: list[float | None] = []
    for arm in arms:
        if not passes(arm.condition, answers):
            fixed.append(0.0)
        elif isinstance(arm.weight, doc.AutoWeight):
            fixed.append(None)
        else:
            fixed.append(
                arm.weight.percentage if isinstance(arm.weight, doc.NumberWeight) else _weight(arm.weight, answers)
            )
    taken = total(share for share in fixed if share is not None)
    each_auto = max(0.0, 100 - taken) / max(1, fixed.count(None))
    result = [each_auto if share is None else share for share in fixed]
    if not math.isfinite(total(result)):
        raise Refusal("invalid-weight", f"The weights of node {node.id} add up to infinity.")
    return result


def drawn_arm(shares: Sequence[float], drawn: float) -> int:
    """A boundary belongs to the later arm."""
    threshold, running = drawn * total(shares), 0.0
    for index, share in enumerate(shares):
        running += share
        if running > threshold:
            return index
    return max(index for index, share in enumerate(shares) if share > 0)


def total(shares: Iterable[float]) -> float:
    """One at a time from the left, as other runtimes add; `sum` compensates for rounding."""
    running = 0.0
    for share in shares:
        running += share
    return running


def _weight(weight: doc.QueryWeight, answers: Answers) -> float:
    answer = answers[weight.key]
    if not isinstance(answer, int | float) or not 0 <= answer <= 1.7976931348623157e308:
        raise Refusal("invalid-weight", f"The weight {weight.key} is negative or not finite.")
    return float(answer)


def _check_one_way(node: doc.Node, needed: Needs) -> None:
    kinds: dict[str, str] = {}
    for kind, keys in needed.items():
        for key in keys:
            if kinds.setdefault(key, kind) != kind:
                raise Refusal("key-needed-both-ways", f"Node {node.id} needs {key} as {kinds[key]} and as {kind}.")
