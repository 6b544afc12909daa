"""Every way on from every node of a playbook, each with the values of the keys under which play takes it."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import Literal, NamedTuple

from msgspec import Struct

from tarinoi_debugger.analysis.lint.flow import cycles
from tarinoi_debugger.analysis.search.goals import Clock, Goal
from tarinoi_debugger.analysis.search.playbook.keys import WHOLE, Keys
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import Cases, Guard, merge
from tarinoi_debugger.formats.playbook import document as doc
from tarinoi_debugger.formats.playbook import rules
from tarinoi_debugger.formats.playbook.cards import card_id, pinned_edges
from tarinoi_debugger.formats.playbook.story import PlaybookStory
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.events import Cause
from tarinoi_debugger.story.graph import DEFAULT_PIN


class NodeStage(NamedTuple):
    card: str
    name: Literal["starting", "arriving", "skipped"]


class Marked(NamedTuple):
    """A place, together with what a question has to remember of the way there."""

    place: NodeStage | Goal
    mark: str

    @property
    def card(self) -> str:
        return self.place.card


StageOrGoal = NodeStage | Goal | Marked
"""A goal with no cause is the place where a card has been played, and is about to be left."""


class GuardedEdge(Struct, eq=False):
    """`guard` depends only on the keys of `mask`. Under `quiet`, nothing on this way could break a loop.

    Once it is taken, the keys may change if it `frees` them.
    """

    source: StageOrGoal
    target: StageOrGoal
    guard: Guard
    quiet: Guard
    mask: int
    pin: str = ""
    frees: bool = False


class GuardedEdges:
    def __init__(self, story: PlaybookStory, world: FakeWorld, start: str, mode: str, clock: Clock) -> None:
        self._story, self._mode = story, mode
        nodes = [story.nodes[card.id] for card in story.reached_from([start])]
        self.keys = keys = Keys(story, nodes, world, free=mode != "fixed")
        self.root = NodeStage(start, "starting")
        self.leaving: dict[StageOrGoal, list[GuardedEdge]] = {}
        self._add(GuardedEdge(self.root, NodeStage(start, "arriving"), keys.true, keys.false, 0))
        for node in nodes:
            clock.check()
            for way in self._of_node(node):
                self._add(way)
        self._add_loops(clock)

    def rewired(self, ways: Iterable[GuardedEdge]) -> "GuardedEdges":
        """The same keys and root, with other ways."""
        other = copy(self)
        other.leaving = {self.root: []}
        for way in ways:
            other._add(way)
        return other

    def __iter__(self) -> Iterator[GuardedEdge]:
        return (way for ways in self.leaving.values() for way in ways)

    def _add(self, way: GuardedEdge) -> None:
        if way.guard.satisfiable():
            self.leaving.setdefault(way.source, []).append(way)

    def _of_node(self, node: doc.Node) -> Iterator[GuardedEdge]:
        keys, card = self.keys, self._story[card_id(node.id)]
        arriving, played, skipped = NodeStage(card.id, "arriving"), Goal(card.id), NodeStage(card.id, "skipped")
        try:
            weights = rules.needs_on_arrival(node).get("number", [])
        except rules.Refusal:
            yield GuardedEdge(arriving, Goal(card.id, Cause.KEY_NEEDED_BOTH_WAYS), keys.true, keys.false, 0)
            return
        own = doc.own_condition(node)
        holds, mask = keys.holds(own), keys.mask([own.key] if own else [])
        frees = self._mode != "fixed" and (bool(card.effects) or (self._mode == "any" and card.kind == "line"))
        yield GuardedEdge(
            arriving, played, holds, keys.false if frees or card.kind == "line" else holds, mask, frees=frees
        )
        yield GuardedEdge(arriving, skipped, ~holds, ~holds, mask)
        targets = {pin: NodeStage(card_id(edge.target), "arriving") for pin, edge in pinned_edges(node)}
        if own:
            yield GuardedEdge(skipped, targets[DEFAULT_PIN], keys.true, keys.true, 0)
        mask = keys.mask([*(arm.condition.key for arm in node.arms if arm.condition), *weights])
        guards, invalid, loud = self._arms(node)
        for pin, guard in zip((pin for pin in targets if pin != DEFAULT_PIN), guards, strict=True):
            yield GuardedEdge(played, targets[pin], guard, guard & ~loud, mask, pin)
        yield GuardedEdge(played, Goal(card.id, Cause.INVALID_WEIGHT), invalid, keys.false, mask)
        if not isinstance(node, doc.End):
            none = ~keys.any_of([*guards, invalid])
            yield GuardedEdge(played, targets.get(DEFAULT_PIN) or Goal(card.id, Cause.LEADS_NOWHERE), none, none, mask)

    def _arms(self, node: doc.Node) -> tuple[list[Guard], Guard, Guard]:
        """When each arm can be taken, when a weight is invalid, and when the player or a draw has a say."""
        keys = self.keys
        guards = [keys.holds(arm.condition) for arm in node.arms]
        if isinstance(node, doc.Choice):
            return guards, keys.false, keys.true
        invalid, earlier, several = keys.false, keys.false, keys.false
        if isinstance(node, doc.RandomChoice):
            guards, invalid = self._drawable(node, guards)
        for index, guard in enumerate(guards):
            if isinstance(node, doc.RandomChoice):
                several |= earlier & guard
            else:
                guards[index] = guard & ~earlier
            earlier |= guard
        return guards, invalid, several

    def _drawable(self, node: doc.RandomChoice, included: list[Guard]) -> tuple[list[Guard], Guard]:
        keys = self.keys
        weights = [arm.weight for arm in node.arms if isinstance(arm, doc.RandomOption)]
        has_auto = any(isinstance(weight, doc.AutoWeight) for weight in weights)
        totals: Cases = [(0.0, keys.true)]
        invalid, drawable = keys.false, {}
        for index, (weight, taking_part) in enumerate(zip(weights, included, strict=True)):
            if isinstance(weight, doc.AutoWeight):
                continue
            values: Cases = (
                keys.answers("number", weight.key)
                if isinstance(weight, doc.QueryWeight)
                else [(weight.percentage, keys.true)]
            )
            shares = merge([(0, ~taking_part), *((value, guard & taking_part) for value, guard in values)])
            drawable[index] = keys.any_of(guard for share, guard in shares if share > 0)
            invalid |= keys.any_of(guard for share, guard in shares if share < 0)
            if has_auto:
                totals = merge((min(WHOLE, so_far + share), a & b) for so_far, a in totals for share, b in shares)
        spare = keys.any_of(guard for total, guard in totals if total < WHOLE)
        return [drawable.get(index, guard & spare) & ~invalid for index, guard in enumerate(included)], invalid

    def _add_loops(self, clock: Clock) -> None:
        """Play ends at the card by which it came into a loop, since that is the first that it comes back to."""
        keys = self.keys
        quiet = {place: [way for way in ways if way.quiet.satisfiable()] for place, ways in self.leaving.items()}
        circling: dict[StageOrGoal, tuple[Guard, int]] = {}
        for group in cycles({place: [way.target for way in ways] for place, ways in quiet.items()}):
            inside = {place: [way for way in quiet[place] if way.target in group] for place in group}
            mask = 0
            for place in group:
                for way in inside[place]:
                    mask |= way.mask
            circling |= {place: (self._comes_back(place, inside, clock), mask) for place in group}
        for way in list(self):
            if way.target in circling and isinstance(way.target, NodeStage) and way.target.name == "arriving":
                loops, mask = circling[way.target]
                already, more = circling.get(way.source, (keys.false, 0))
                guard, ending = way.guard & loops & ~already, Goal(way.target.card, Cause.LOOP)
                self._add(GuardedEdge(way.source, ending, guard, keys.false, way.mask | mask | more, way.pin))

    def _comes_back(self, origin: StageOrGoal, inside: dict[StageOrGoal, list[GuardedEdge]], clock: Clock) -> Guard:
        false = self.keys.false
        reached: dict[StageOrGoal, Guard] = {}
        fresh = {origin: self.keys.true}
        while fresh:
            clock.check()
            states = fresh.pop(place := next(iter(fresh)))
            for way in inside[place]:
                known = reached.get(way.target, false)
                if (more := states & way.quiet & ~known).satisfiable():
                    reached[way.target] = known | more
                    if way.target != origin:
                        fresh[way.target] = fresh.get(way.target, false) | more
        return reached.get(origin, false)
