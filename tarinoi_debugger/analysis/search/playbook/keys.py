"""The values that a playbook's keys are tried at, and sets of such values as BDDs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import Cases, Guard, Space, merge
from tarinoi_debugger.formats.playbook import document as doc
from tarinoi_debugger.formats.playbook.cards import key_uses
from tarinoi_debugger.formats.playbook.keys import DEFAULT_WEIGHT, answer_as
from tarinoi_debugger.formats.playbook.story import PlaybookStory
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.values import Value

WHOLE = 100
_SLIVER = 0.001


class Keys:
    """Only those that steer play. A key's first value is the world's, and unless it is `free` it has no other.

    A mask is a set of keys, as the bits of a number.
    """

    def __init__(self, story: PlaybookStory, nodes: Sequence[doc.Node], world: FakeWorld, *, free: bool) -> None:
        self.space = Space()
        self.true, self.false = self.space.true, self.space.false
        uses: defaultdict[str, set[str]] = defaultdict(set)
        for node in nodes:
            for key, kind in key_uses(story.playbook, node):
                if kind != "string":
                    uses[key].add(kind)
        small = DEFAULT_WEIGHT if all(map(_leaves_auto_a_share, nodes)) else _SLIVER
        self._names = list(uses)
        self._masks = {key: 1 << index for index, key in enumerate(uses)}
        self._cases: dict[str, Cases] = {}
        for key, kinds in uses.items():
            own = world.value(key, story)
            telling: list[Value] = [*([True, False] if "boolean" in kinds else []), 0, small, WHOLE]
            distinct: dict[tuple[Value, ...], Value] = {}
            for value in [own, *telling] if free else [own]:
                distinct.setdefault(tuple(answer_as(kind, key, value) for kind in kinds), value)
            self._cases[key] = self.space.choice((key,), 0, list(distinct.values()))
        self.own = {key: cases[0][0] for key, cases in self._cases.items()}

    def holds(self, condition: doc.Condition | None) -> Guard:
        if condition is None:
            return self.true
        return self.any_of(guard for answer, guard in self.answers("boolean", condition.key) if answer)

    def answers(self, kind: str, key: str) -> Cases:
        return merge((answer_as(kind, key, value), guard) for value, guard in self._cases[key])

    def any_of(self, guards: Iterable[Guard]) -> Guard:
        return reduce(or_, guards, self.false)

    def mask(self, keys: Iterable[str]) -> int:
        return reduce(or_, (self._masks.get(key, 0) for key in keys), 0)

    def forget(self, states: Guard, mask: int) -> Guard:
        """The same states, with these keys at any value."""
        bits = [bit for key in self._named(mask) for bit in self.space.choice_bits[key,]]
        return states.exists(self.space.cube(bits)) if bits else states

    def nearest(self, states: Guard, values: dict[str, Value], mask: int) -> dict[str, Value]:
        """The keys of the mask that must change from `values` to come among the states, with their new values."""
        changes = {}
        for key in self._named(mask):
            cases = sorted(self._cases[key], key=lambda case: case[0] is not values[key])
            value, states = next((value, both) for value, guard in cases if (both := states & guard).satisfiable())
            if value is not values[key]:
                changes[key] = value
        return changes

    def as_they_are(self, mask: int) -> Guard:
        states = self.true
        for key in reversed(self._named(mask)):
            states &= self._cases[key][0][1]
        return states

    def _named(self, mask: int) -> list[str]:
        names = []
        while mask:
            names.append(self._names[(mask & -mask).bit_length() - 1])
            mask &= mask - 1
        return names


def _leaves_auto_a_share(node: doc.Node) -> bool:
    """With each weight that is a key at its default."""
    weights = [arm.weight for arm in node.arms if isinstance(arm, doc.RandomOption)]
    if not {doc.AutoWeight, doc.QueryWeight} <= set(map(type, weights)):
        return True
    fixed = sum(weight.percentage for weight in weights if isinstance(weight, doc.NumberWeight))
    return fixed + DEFAULT_WEIGHT * sum(isinstance(weight, doc.QueryWeight) for weight in weights) < WHOLE
