"""Answers one question at a time about a whole game, by the cheapest method that can."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import islice
from typing import TypeVar

from tarinoi_debugger.analysis.search.game.edits import Edit, is_an_edit
from tarinoi_debugger.analysis.search.game.exact.projection import starts_concerned
from tarinoi_debugger.analysis.search.game.exact.refinement import Blurred, Keys, Loss, Refiner
from tarinoi_debugger.analysis.search.game.model.bounds import Bounds, Edited
from tarinoi_debugger.analysis.search.game.model.machine import COARSE, FINE, Machine, arrivals, gate
from tarinoi_debugger.analysis.search.game.model.transitions import NO_NEEDS, Arc, Needs, after
from tarinoi_debugger.analysis.search.game.playing.planner import Planner
from tarinoi_debugger.analysis.search.game.playing.playthroughs import Playthroughs
from tarinoi_debugger.analysis.search.game.playing.steering import Steering
from tarinoi_debugger.analysis.search.game.questions import Question, answer_along, answer_at
from tarinoi_debugger.analysis.search.game.scope import GameScope
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import Domains
from tarinoi_debugger.story.expressions import Variable, walk

METHODS = ("projection", "fine")
"""What a test can force: the projection's own routes with no planner, and that on the finer cells."""

EFFORT = 3000
_ARCS_TRIED = 3
_Result = TypeVar("_Result")


class Answers:
    """`clock` bounds the work that all questions share. `keys` has what the last proof of each question tracked."""

    def __init__(
        self, scope: GameScope, clock: Clock, method: str | None = None, earlier: "Answers | None" = None
    ) -> None:
        self.scope, self._clock, self._plans, began = scope, clock, method is None, clock.left
        domains = Domains(scope)
        self.play = Playthroughs(scope, domains)
        self.memory = self.play.memory
        self.keys: dict[Question, Keys] = {}
        detail = FINE if method == "fine" else COARSE
        steering = earlier and self._model_after(earlier, Machine(scope, domains, detail))
        self.steering = steering or self._model(Machine(scope, domains, detail))
        self.bounds = self.steering.bounds
        _ = self.bounds.starts_at  # It can run out of time, which must not happen while a result is put into words.
        self.planner = Planner(self.steering)
        self._unplanned: set[Question] = set()
        self._seconds_to_model: float = earlier._seconds_to_model if earlier and steering else began - clock.left

    def aside(self) -> "Answers":
        """The same model with playthroughs of its own, for a `find` that is to leave no trace in the search."""
        other = copy(self)
        other.play = Playthroughs(self.scope, self.play.domains)
        other.play.root, other.memory = self.play.root, other.play.memory
        other.steering = Steering(other.play, self.bounds)
        other.planner = Planner(other.steering)
        return other

    def ask(self, question: Question, clock: Clock, since: Reached | None = None) -> Reached | None:
        """A playthrough that answers the question, or None if there is proved to be none. Else raises `GaveUp`."""
        if since:
            return self.find(question, clock, since) or self.decide(question, clock, since)
        return self.memory.recall(question, lambda: self.plan(question, clock) or self.decide(question, clock))

    def plan(self, question: Question, clock: Clock) -> Reached | None:
        """As `find`, but what has failed once, or is already answered, is not tried again."""
        if question in self._unplanned or question in self.memory.results:
            return None
        self._unplanned.add(question)
        with suppress(GaveUp):
            if found := self.find(question, clock.share(0.5)):
                self._unplanned.remove(question)
                return found
        return None

    def find(
        self, question: Question, clock: Clock, since: Reached | None = None, effort: int = EFFORT
    ) -> Reached | None:
        """Quick, and None proves nothing. The marks count from `since`."""
        found = self._find(question, clock, since, effort)
        self.memory.note([found], keys=_tested(question))
        return found

    def decide(self, question: Question, clock: Clock, since: Reached | None = None) -> Reached | None:
        """The exact method alone."""
        keys, roots, found = self.keys.setdefault(question, {}), [since or self.play.root], None
        if not question.places or any(place in self.bounds.facts for place in question.places):
            found = self._exactly(lambda refiner: refiner.reach(question, keys, clock, roots), clock)
        if found is None:
            self._note_proof(question, [since.state.start or ""] if since else [])
        self.memory.note([found], keys=_tested(question))
        return found

    def lose(self, question: Question, clock: Clock, traps: Collection[str] = ()) -> Loss | None:
        """A playthrough after which the question can no longer be answered, or None if there is none."""
        keys = self.keys.setdefault(question, {})
        loss = self._exactly(lambda refiner: refiner.lose(question, keys, clock, traps), clock)
        self._note_proof(question, traps)
        return loss

    def _find(self, question: Question, clock: Clock, since: Reached | None, effort: int) -> Reached | None:
        root = since or self.play.root
        if question.condition and (found := answer_at(self.steering, question, root)):
            return found
        for node in self._candidates(question, clock, since, effort) if self._plans else ():
            if not question.marks and (found := answer_at(self.steering, question, node)):
                return found
            if found := answer_along(self.steering, question, node.route(root)):
                return found
        return None

    def _note_proof(self, question: Question, whole: Collection[str]) -> None:
        keys = self.keys[question]
        starts = [*starts_concerned(self.bounds, question, keys, ()), *whole]
        self.memory.note((), starts, keys, question.places)

    def _model_after(self, earlier: "Answers", machine: Machine) -> Steering | None:
        old = earlier.bounds.machine
        if old.detail != machine.detail or not is_an_edit(old, machine):
            return None
        edit = Edit(old, machine)
        if (changed := machine.build_on(old, edit.cards, edit.starts, self._clock)) is None:
            return None
        bounds = Bounds(machine, self._clock, Edited(earlier.bounds, changed, edit.keys))
        edit.carry_over(earlier.play, self.play, bounds)
        return Steering(self.play, bounds)

    def _exactly(self, work: Callable[[Refiner], _Result], clock: Clock) -> _Result:
        try:
            return work(Refiner(self.steering, self.planner if self._plans else None))
        except Blurred as blurred:
            if not blurred.curable or self.steering.machine.detail == FINE:
                raise
            if "_fine" not in vars(self) and clock.left < self._seconds_to_model:
                raise GaveUp(str(blurred)) from None  # A later round may have the time for the finer model.
        # The finer bounds are not kept up to date, so a proof that rests on them does not outlast an edit.
        self.memory.note(starts=self.scope.starts)
        return work(self._fine)

    @cached_property
    def _fine(self) -> Refiner:
        steering = self._model(Machine(self.scope, self.play.domains, FINE))
        return Refiner(steering, Planner(steering) if self._plans else None)

    def _model(self, machine: Machine) -> Steering:
        machine.build(self._clock)
        return Steering(self.play, Bounds(machine, self._clock))

    def _candidates(self, question: Question, clock: Clock, since: Reached | None, effort: int) -> Iterator[Reached]:
        play, start = self.play, question.start
        if question.ends:
            left = self.steering.leave(since, NO_NEEDS) if since else None
            yield from [left] if left else []
            return
        avoiding = frozenset() if question.marked else arrivals(question.marks)
        known = [] if since else [play.ended.get((start or "", place)) for place in question.places]
        known += [] if since else [play.shown.get(place.card) for place in question.places if place.stage == "enter"]
        yield from filter(None, known)
        bases: list[Reached | None] = [since or play.root] if since or question.marks else [None]
        if question.marked:
            first = self.find(Question(places=arrivals(question.marks)), clock, since, effort)
            bases = [first] if first else []
        for base in bases:
            for arc, visit, needs in islice(self._last_hops(question), _ARCS_TRIED):
                planner = self.planner.attempt(clock, effort, avoiding)
                if node := planner.take_from(base, arc, visit, needs) if base else planner.take(arc, visit, needs):
                    yield node

    def _last_hops(self, question: Question) -> Iterator[tuple[Arc, str, Needs]]:
        """The arcs that may end an answer, the easiest first. For a condition, they write what it needs."""
        bounds, machine = self.bounds, self.steering.machine
        hops = [(arc, NO_NEEDS) for place in question.places for arc in bounds.entering.get(place, ())]
        for test in machine.test(question.condition).arcs if question.condition else ():
            for needs in test.alternatives:
                for key, mask in needs.items():
                    for place in bounds.writers.get(key, ()):
                        if after(machine.transitions[place].effects.tables[key], bounds.at(place, key)) & mask:
                            hops += [(arc, needs) for arc in bounds.leaving[place][:1]]
        stands = self.play.stands
        hops.sort(key=lambda hop: (hop[0].source not in stands, bounds.waves[hop[0]], hop[0].source.card))
        for arc, needs in hops:
            if question.start is None:
                yield arc, bounds.starts_at[arc.source][0], needs
            elif arc.source in bounds.region(question.start) or arc.source == gate(question.start):
                yield arc, question.start, needs


def _tested(question: Question) -> list[BitKey]:
    return [("variable", node.name) for node in walk(question.condition) if isinstance(node, Variable)]
